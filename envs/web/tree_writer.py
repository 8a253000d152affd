"""Writes a page's accessibility tree and commands straight from a site's arrays, for the text view's steps.

It gives what `text.accessibility_tree` gives for `PageReader.page`, but makes no `Page`. Most lines depend
only on the site, so they are worded once for all the scenarios that share it.
"""

from array import array
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .arrays import SHOWN, Register, SiteArrays
from .compiler import CompiledSite
from .language import BOX_ROLES, CLICKABLE_ROLES, PLACEHOLDER, TEXT_ROLES, Role
from .page_reader import PageReader
from .schema import Address

SAYABLE_ROLES = TEXT_ROLES | {Role.LINK}
"""The roles of the elements whose values are offered as answers."""
_ROLE_NAMES = {Role.TEXT: "StaticText", Role.PAGE: "main"}
_SELECTED = (", selected=False", ", selected=True")
_CHECKED = (", checked='false'", ", checked='true'")
_EXPANDED = (", expanded=False", ", expanded=True")
_STATELESS = ("", "")
_STATES = {Role.TAB: _SELECTED, Role.OPTION: _SELECTED, Role.CHECKBOX: _CHECKED, Role.RADIO: _CHECKED}
_NEVER_FIXED = {Role.COMBOBOX, Role.DIALOG, Role.PAGE, Role.EACH, Role.WHEN}
_MAX_CACHED_PAGES = 128
_ELEMENT_BYTES = SHOWN.itemsize
_FIELDS = list(SHOWN.names or ())
_WIDTH, _VALUE, _NODE, _RECORD = len(_FIELDS), *map(_FIELDS.index, ("value", "node", "row"))

# Every step uses these, and a module's constant is quicker to look up than an enum's.
_ZERO, _ROW, _SHOWN_COUNT = Register.ZERO.value, Register.ROW.value, Register.SHOWN_COUNT.value
_TEXT, _PAGE, _DIALOG, _OPTION, _COMBOBOX = Role.TEXT, Role.PAGE, Role.DIALOG, Role.OPTION, Role.COMBOBOX


class Tree(NamedTuple):
    """A page as the text view shows it."""

    text: str
    clicks: list[str]
    """For each position on the page, the command that clicks or selects its element, or ""."""
    boxes: list[tuple[int, int]]
    """The position and the id of each text box."""
    sayable: list[str]
    """The values that the page offers as answers."""


class _Wording(NamedTuple):
    """How a line's element is worded, whichever site has it."""

    role: Role
    role_name: str
    label: str
    """Its label. If that has placeholders, a template with `%s` for each."""
    shows: tuple[Address, ...]
    box: Address | None
    """For a text box, where its text is."""
    states: tuple[str, str]
    """What ends its line when it is off, and when it is on."""

    def line(self, depth: int, element_id: int, name: str) -> str:
        """The element's line in the tree, without its state or value."""
        indent = "\t" * (depth + 1)
        if self.role is _TEXT:
            return f"{indent}{self.role_name} {name!r}"
        shown_name = "" if self.role is _PAGE else name  # A page's name is the title instead.
        return f"{indent}[{element_id}] {self.role_name} {shown_name!r}"


class _FixedLines:
    """The tree's line and the command of each of a site's nodes, or "" where they vary from page to page."""

    def __init__(self, site: CompiledSite) -> None:
        self.wordings = [
            _wording_of(line.element.role, line.element.label, line.shows, line.held) for line in site.lines
        ]
        self.lines = [""] * len(site.lines)
        self.clicks = [""] * len(site.lines)
        for node, wording in enumerate(self.wordings):
            element_id = site.ids[node]
            is_repeated = site.ids[node + 1] > element_id + 1
            has_state = wording.shows or wording.box or wording.states is not _STATELESS
            if not (is_repeated or has_state or wording.role in _NEVER_FIXED):
                self.lines[node] = wording.line(site.depths[node], element_id, wording.label)
                self.clicks[node] = _click_on(element_id) if wording.role in CLICKABLE_ROLES else ""


_fixed_lines: WeakKeyDictionary[CompiledSite, _FixedLines] = WeakKeyDictionary()


class TreeWriter:
    """Writes the pages of one scenario, and keeps each while the cells that it shows stay the same."""

    def __init__(self, site: CompiledSite, reader: PageReader) -> None:
        self._site = site
        self._text_of = reader.text_of
        self._fixed = _fixed_lines.get(site) or _fixed_lines.setdefault(site, _FixedLines(site))
        self._pages: dict[bytes, tuple[Callable[[Sequence[int]], object], object, Tree]] = {}
        """By a page's `SHOWN` records: a getter of the cells that it shows, their values, and its tree."""
        self._last: tuple[bytes, Tree] = b"", Tree("", [], [], [])
        """The last memory, and its tree. Threads share a writer, so these change as one."""

    def tree(self, arrays: SiteArrays) -> Tree:
        """The page that a batch of one shows."""
        last_memory, tree = self._last
        memory_bytes = arrays.memory.tobytes()
        if memory_bytes == last_memory:
            return tree
        memory = memoryview(memory_bytes).cast("q")
        elements = arrays.shown.tobytes()[: memory[_SHOWN_COUNT] * _ELEMENT_BYTES]
        known = self._pages.get(elements)
        if known and known[0](memory) == known[1]:
            tree = known[2]
        else:
            tree, cells = self._write(arrays, memory, array("h", elements))
            if len(self._pages) >= _MAX_CACHED_PAGES:
                self._pages = {}
            read_cells = itemgetter(_ZERO, *cells)
            self._pages[elements] = read_cells, read_cells(memory), tree
        self._last = memory_bytes, tree
        return tree

    def _write(
        self, arrays: SiteArrays, memory: Sequence[int], fields: Sequence[int]
    ) -> tuple[Tree, list[int]]:
        """Word a page, given the fields of its `SHOWN` records. Also returns the cells that it has read."""
        fixed, ids, depths = self._fixed, self._site.ids, self._site.depths
        nodes, records, values = fields[_NODE::_WIDTH], fields[_RECORD::_WIDTH], fields[_VALUE::_WIDTH]
        fixed_lines, fixed_clicks = fixed.lines, fixed.clicks
        lines = [fixed_lines[node] for node in nodes]
        clicks = [fixed_clicks[node] for node in nodes]
        cells: list[int] = []
        boxes: list[tuple[int, int]] = []
        sayable: list[str] = []
        comboboxes: list[_Combobox] = []
        title = ""

        def value_at(address: Address, record: int) -> int:
            base, offset = address
            if base != _ROW:
                cells.append(base)
                record = memory[base]
            cells.append(offset + record)
            return memory[offset + record]

        for position in [position for position, line in enumerate(lines) if not line]:
            node, record, is_on = nodes[position], records[position], values[position] != 0
            wording = fixed.wordings[node]
            role, _, name, shows, box, states = wording
            element_id = ids[node] + record
            if shows:
                texts = tuple([self._text_of(arrays, value_at(address, record)) for address in shows])
                name = " ".join((name % texts).split())
                if role in SAYABLE_ROLES and texts[0]:
                    sayable.append(texts[0])
            lines[position] = wording.line(depths[node], element_id, name) + states[is_on]

            if role is _OPTION:
                clicks[position] = comboboxes[-1].add_option(name, is_on)
            elif role in CLICKABLE_ROLES:
                clicks[position] = _click_on(element_id)
            elif role is _COMBOBOX:
                comboboxes.append(_Combobox(position, element_id, [], []))
            elif box:
                boxes.append((position, element_id))
                typed = value_at(box, record)
                lines[position] += f" value={self._text_of(arrays, typed)!r}" if typed else ""
            elif role is _PAGE or role is _DIALOG:  # An open dialog hides the page.
                title = name

        for combobox in comboboxes:
            lines[combobox.position] += f" value={combobox.choice!r}"
        hidden_depth = depths[nodes[0]] if nodes else 0
        if hidden_depth:  # An open dialog is shown without its ancestors, so take off their indentation.
            lines = [line[hidden_depth:] for line in lines]
        return Tree("\n".join([f"RootWebArea {title!r}", *lines]), clicks, boxes, sayable), cells


class _Combobox(NamedTuple):
    """A combobox on a page, with the names of its options and of those that are selected."""

    position: int
    id: int
    options: list[str]
    selected: list[str]

    def add_option(self, name: str, is_selected: bool) -> str:
        """Take in the next option, and return the command that selects it."""
        self.options.append(name)
        if is_selected:
            self.selected.append(name)
        return f"select_option('{self.id}', {name!r})"

    @property
    def choice(self) -> str:
        """What it shows. As in a browser, that is its first option where none is selected."""
        return (self.selected or self.options or [""])[0]


@lru_cache(maxsize=1 << 14)
def _wording_of(role: Role, label: str, shows: tuple[Address, ...], held: Address | None) -> _Wording:
    label = PLACEHOLDER.sub("%s", label.replace("%", "%%")) if shows else " ".join(label.split())
    states = _EXPANDED if role is Role.BUTTON and held else _STATES.get(role, _STATELESS)
    box = held if role in BOX_ROLES else None
    return _Wording(role, _ROLE_NAMES.get(role, role.name.lower()), label, shows, box, states)


@lru_cache(maxsize=1 << 12)
def _click_on(element_id: int) -> str:
    return f"click('{element_id}')"
