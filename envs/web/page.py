"""What a page shows, as the elements that text, facts, HTML and pictures are all made from."""

import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from .arrays import PHRASES, SHOWN, Register, SiteArrays
from .language import PLACEHOLDER, Role
from .rules import WENT_WRONG
from .scenario import WebScenario
from .values import value_of

_STATES = {Role.TAB: "selected", Role.OPTION: "selected", Role.CHECKBOX: "checked", Role.RADIO: "checked"}
_TREE_ROLES = {role: role.name.lower() for role in Role} | {Role.TEXT: "StaticText", Role.PAGE: "main"}
BOXES = (Role.TEXTBOX, Role.SEARCHBOX)
_MAX_KEPT = 4096
# Looking up an enum's member is slow beside a step.
_SHOWN, _ROW = map(int, (Register.SHOWN, Register.ROW))
_OPTION, _TEXT, _DIALOG, _PAGE = map(int, (Role.OPTION, Role.TEXT, Role.DIALOG, Role.PAGE))
_WHOLE, _unpack = np.dtype((np.void, SHOWN.itemsize)), struct.Struct("=5h").unpack_from
_ACCENTS = ("#0b5cad", "#0a6e5a", "#6f42a8", "#a3315c", "#35536b", "#7a5200")


class Shown(NamedTuple):
    id: int
    depth: int
    role: Role
    name: str
    value: str
    """What a box holds; of anything else, the first value in its name."""
    state: str
    """"selected", "checked" or "expanded", where it can be."""
    on: bool
    line: str
    """In the accessibility tree, without a combobox's value."""
    command: str
    """The one that clicks or selects it, if any does."""


Kept = dict[bytes, Shown]
"""Elements by the bytes of their `SHOWN` record, then the values of any variables that they show."""


class Page(NamedTuple):
    title: str
    elements: list[Shown]
    roles: bytes

    def positions(self, role: int) -> Iterator[int]:
        position = -1
        while (position := self.roles.find(role, position + 1)) >= 0:
            yield position

    def options(self, position: int) -> range:
        end = position + 1
        while end < len(self.elements) and self.elements[end].role == _OPTION:
            end += 1
        return range(position + 1, end)

    def choice(self, position: int) -> str:
        """What a combobox shows. As in a browser, that is its first option where none is selected."""
        options = [self.elements[index] for index in self.options(position)]
        return next((one.name for one in options if one.on), options[0].name if options else "")


class Branch(NamedTuple):
    position: int
    element: Shown
    children: list["Branch"]


def branches(page: Page) -> list[Branch]:
    """The page's elements as a tree."""
    roots: list[Branch] = []
    above: list[Branch] = []
    for position, element in enumerate(page.elements):
        while above and above[-1].element.depth >= element.depth:
            above.pop()
        (above[-1].children if above else roots).append(branch := Branch(position, element, []))
        above.append(branch)
    return roots


def accent_of(scenario: WebScenario) -> str:
    return _ACCENTS[int(scenario.layout_id[:4], 16) % len(_ACCENTS)]


class Reader:
    def __init__(self, scenario: WebScenario) -> None:
        self.scenario, self.site = scenario, scenario.compiled
        self._tables = 8 * scenario.memory_schema.first_column
        """Where they begin in memory's bytes."""
        self._texts: dict[int, int | str] = {
            value_of(text): text for text in (WENT_WRONG, *scenario.phrases[0])
        }
        self._texts.update(zip(scenario.first_values, scenario.first_contents, strict=True))
        self._last: tuple[bytes, Page, Kept] = b"", Page("", [], b""), {}
        """One tuple, since threads share a reader."""

    def _text_of(self, sites: SiteArrays, value: int) -> str:
        if value >= 0:
            return str(value)
        if text := self._texts.get(value):
            return str(text).strip()
        for line in self.site.lines:
            if value in line.texts:
                return str(self._texts.setdefault(value, line.texts[value])).strip()
        slot = sites.texts[0].tolist().index(value) - PHRASES
        return str(sites.typed[0, slot].tobytes().rstrip(b"\0").decode())

    def page(self, sites: SiteArrays) -> Page:
        last, page, kept = self._last
        if (memory := sites.memory.tobytes()) == last:
            return page
        if len(kept) > _MAX_KEPT:
            kept = {}
        elif not memory.endswith(last[self._tables :]):
            lines = self.site.lines
            kept = {key: one for key, one in kept.copy().items() if not lines[_unpack(key)[3]].shows}
        shown = sites.shown[0, : sites.memory.item(_SHOWN)].view(_WHOLE)
        elements = [kept.get(key) or self._changing(sites, key, kept) for key in shown.tolist()]
        roles = bytes([element.role for element in elements])
        title = roles.find(_PAGE) if _PAGE in roles else roles.find(_DIALOG)
        page = Page(elements[title].name if title >= 0 else "", elements, roles)
        self._last = memory, page, kept
        return page

    def _changing(self, sites: SiteArrays, key: bytes, kept: Kept) -> Shown:
        """While the tables stay the same, most elements follow from their key. The rest show variables."""
        role, _, seen, at, row = _unpack(key)
        line = self.site.lines[at]
        if not line.shows and role not in BOXES:
            return kept.setdefault(key, self._element(at, row, seen != 0, line.element.label, ""))
        cell, places = sites.memory.item, [*line.shows, line.held] if role in BOXES else line.shows
        values = [cell(offset + (row if base == _ROW else cell(base))) for base, offset in places]
        if not line.is_of_row:
            key += repr(values).encode()
            if key in kept:
                return kept[key]
        texts = [self._text_of(sites, value) for value in values]
        name = _template(line.element.label) % tuple(texts[: len(line.shows)])
        value = texts[0] if role not in BOXES else texts[-1] if values[-1] else ""
        return kept.setdefault(key, self._element(at, row, seen != 0, name, value))

    def _element(self, at: int, row: int, on: bool, name: str, value: str) -> Shown:
        site = self.site
        line, depth, identifier = site.lines[at], site.depths[at], site.ids[at] + row
        role = line.element.role
        name, state, text = _wording(role, name, bool(line.held), on)
        if value and role in BOXES:
            text += f" value={value!r}"
        command = f"click('{identifier}')" if role < _OPTION else ""
        if role == _OPTION:
            while site.lines[at].element.role == _OPTION:
                at -= 1
            command = f"select_option('{site.ids[at] + row}', {name!r})"
        text = "\t" * (depth + 1) + (text if role == _TEXT else f"[{identifier}] {text}")
        return Shown(identifier, depth, role, name, value, state, on and bool(state), text, command)


@lru_cache(maxsize=4096)
def _template(label: str) -> str:
    return PLACEHOLDER.sub("%s", label.replace("%", "%%"))


@lru_cache(maxsize=1 << 14)
def _wording(role: Role, name: str, has_variable: bool, on: bool) -> tuple[str, str, str]:
    """An element's name, the state that it can be in, and its line without its id or value."""
    name = " ".join(name.split())
    state = "expanded" if role is Role.BUTTON and has_variable else _STATES.get(role, "")
    text = f"{_TREE_ROLES[role]} {'' if role is Role.PAGE else name!r}"
    if state:  # Chromium reports a tick as a word, since it may be "mixed".
        text += f", {state}={str(on).lower()!r}" if state == "checked" else f", {state}={on}"
    return name, state, text
