"""Reads a `Page` from a site's arrays, turning values back into texts."""

import struct
from functools import lru_cache

import numpy as np

from .arrays import MAX_PHRASES, SHOWN, Register, SiteArrays
from .language import BOX_ROLES, CLICKABLE_ROLES, PLACEHOLDER, Role
from .page import Page, PageElement, describe
from .rules import WENT_WRONG
from .scenario import WebScenario
from .values import value_of

_MAX_CACHED_ELEMENTS = 4096
_BYTES_PER_CELL = np.dtype(np.int64).itemsize
_SHOWN_AS_BYTES = np.dtype((np.void, SHOWN.itemsize))
_unpack_shown = struct.Struct("=5h").unpack_from
"""Gives the fields of a `SHOWN` record from its bytes."""

# Every step uses these, and a module's constant is quicker to look up than an enum's.
_SHOWN_COUNT, _ROW = Register.SHOWN_COUNT.value, Register.ROW.value
_OPTION, _TEXT, _DIALOG, _PAGE = Role.OPTION.value, Role.TEXT.value, Role.DIALOG.value, Role.PAGE.value

_ElementCache = dict[bytes, PageElement]
"""Elements by the bytes of their `SHOWN` record, followed by the values of any variables that they show."""


class PageReader:
    """Reads the pages of one scenario.

    Most of a text step's time would go into wording elements, so each is worded once and cached. An element
    follows from its `SHOWN` record and the variables that it shows, for as long as the tables stay the same.
    """

    def __init__(self, scenario: WebScenario) -> None:
        self._site = scenario.compiled
        self._first_table_byte = _BYTES_PER_CELL * scenario.memory_schema.first_column
        self._texts: dict[int, int | str] = {value_of(text): text for text in (WENT_WRONG, *scenario.phrases)}
        self._texts.update(zip(scenario.first_values, scenario.first_contents, strict=True))
        self._last_read: tuple[bytes, Page, _ElementCache] = b"", Page("", [], b""), {}
        """The last memory read, its page, and the cache. Threads share a reader, so these change as one."""

    def page(self, arrays: SiteArrays) -> Page:
        """The page that a batch of one shows."""
        last_memory, page, cache = self._last_read
        memory = arrays.memory.tobytes()
        if memory == last_memory:
            return page
        last_tables = last_memory[self._first_table_byte :]
        if len(cache) > _MAX_CACHED_ELEMENTS:
            cache = {}
        elif not memory.endswith(last_tables):
            cache = self._without_placeholders(cache)

        count = arrays.memory.item(_SHOWN_COUNT)
        records = arrays.shown[0, :count].view(_SHOWN_AS_BYTES).tolist()
        elements = [cache.get(record) or self._read_element(arrays, record, cache) for record in records]
        roles = bytes([element.role for element in elements])
        titled = roles.find(_PAGE if _PAGE in roles else _DIALOG)
        title = elements[titled].name if titled >= 0 else ""
        page = Page(title, elements, roles)
        self._last_read = memory, page, cache
        return page

    def _without_placeholders(self, cache: _ElementCache) -> _ElementCache:
        """The cached elements that a change to the tables cannot affect."""
        lines = self._site.lines
        kept = {}
        for key, element in cache.copy().items():  # Another thread may be adding to it.
            _, _, _, node, _ = _unpack_shown(key)
            if not lines[node].shows:
                kept[key] = element
        return kept

    def _read_element(self, arrays: SiteArrays, record: bytes, cache: _ElementCache) -> PageElement:
        """The element for a `SHOWN` record whose bytes alone are not a key of the cache.

        An element that shows a variable, or a field of an open record, is cached under a longer key that
        includes those values. If the cache lacks the element, it is made and added.
        """
        role, _, shown_value, node, row = _unpack_shown(record)
        line = self._site.lines[node]
        is_on = shown_value != 0
        is_box = role in BOX_ROLES
        if not line.shows and not is_box:
            return cache.setdefault(record, self._make_element(node, row, is_on, line.element.label, ""))

        addresses = line.shows
        if is_box and line.held:
            addresses = (*addresses, line.held)
        cell = arrays.memory.item
        values = [cell(offset + (row if base == _ROW else cell(base))) for base, offset in addresses]
        key = record
        if not line.shows_only_row:
            key += repr(values).encode()
            if key in cache:
                return cache[key]

        texts = [self.text_of(arrays, value) for value in values]
        name = _label_template(line.element.label) % tuple(texts[: len(line.shows)])
        if not is_box:
            value = texts[0]
        elif values[-1] != 0:
            value = texts[-1]
        else:
            value = ""  # A label shows a blank as 0, and a box shows nothing.
        return cache.setdefault(key, self._make_element(node, row, is_on, name, value))

    def text_of(self, arrays: SiteArrays, value: int) -> str:
        """What a value stands for: a number, a text of the scenario, a constant of the site or typed text."""
        if value >= 0:
            return str(value)
        text = self._texts.get(value) or self._site.texts.get(value)
        if text:
            return str(text).strip()
        typed_index = arrays.texts[0].tolist().index(value) - MAX_PHRASES
        return str(arrays.typed[0, typed_index].tobytes().rstrip(b"\0").decode())

    def _make_element(self, node: int, row: int, is_on: bool, name: str, value: str) -> PageElement:
        site = self._site
        line = site.lines[node]
        role = line.element.role
        depth = site.depths[node]
        element_id = site.ids[node] + row

        name, state, description = describe(role, name, line.held is not None, is_on)
        if value and role in BOX_ROLES:
            description += f" value={value!r}"
        if role != _TEXT:
            description = f"[{element_id}] {description}"
        tree_line = "\t" * (depth + 1) + description

        command = ""
        if role == _OPTION:
            combobox = node
            while site.lines[combobox].element.role == _OPTION:
                combobox -= 1
            command = f"select_option('{site.ids[combobox] + row}', {name!r})"
        elif role in CLICKABLE_ROLES:
            command = f"click('{element_id}')"
        is_in_state = is_on and state != ""
        return PageElement(element_id, depth, role, name, value, state, is_in_state, tree_line, command)


@lru_cache(maxsize=4096)
def _label_template(label: str) -> str:
    """A label as a template for `%`, with `%s` for each placeholder."""
    return PLACEHOLDER.sub("%s", label.replace("%", "%%"))
