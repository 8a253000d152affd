"""What a page shows, as the elements that text, facts, HTML and pictures are all made from."""

from functools import cached_property
from typing import Any, NamedTuple

from .arrays import PHRASES, Register, Sites, value_of
from .language import PLACEHOLDER, Role
from .rules import WENT_WRONG
from .scenario import WebScenario

_STATES = {Role.TAB: "selected", Role.OPTION: "selected", Role.CHECKBOX: "checked", Role.RADIO: "checked"}
_TREE_ROLES = {role: role.name.lower() for role in Role} | {Role.TEXT: "StaticText", Role.PAGE: "main"}
BOXES = (Role.TEXTBOX, Role.SEARCHBOX)
_MOST_KEPT = 4096
# Looking up an enum's member is slow beside a step.
_SHOWN, _ROW, _OPTION, _DIALOG = map(int, (Register.SHOWN, Register.ROW, Role.OPTION, Role.DIALOG))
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


class Page(NamedTuple):
    title: str
    elements: list[Shown]
    roles: list[int]

    def positions(self, *roles: int) -> list[int]:
        return [position for position, role in enumerate(self.roles) if role in roles]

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
        self._last: tuple[bytes, Page, dict[Any, Shown]] = b"", Page("", [], []), {}
        """One tuple, since threads share a reader."""

    @cached_property
    def _texts(self) -> dict[int, str]:
        scenario = self.scenario
        texts = [WENT_WRONG, *scenario.phrases[0], *scenario.variables.values()]
        texts += [text for line in self.site.lines for text in line.texts]
        texts += [text for table in scenario.tables.values() for column in table.values() for text in column]
        return {value_of(text): text.strip() for text in texts if isinstance(text, str)}

    def text_of(self, sites: Sites, value: int) -> str:
        if value >= 0:
            return str(value)
        if value in self._texts:
            return self._texts[value]
        slot = sites.texts[0].tolist().index(value) - PHRASES
        return str(sites.typed[0, slot].tobytes().rstrip(b"\0").decode())

    def page(self, sites: Sites) -> Page:
        last, page, kept = self._last
        if (memory := sites.memory.tobytes()) == last:
            return page
        if len(kept) > _MOST_KEPT:
            kept = {}
        elif memory[self._tables :] != last[self._tables :]:
            kept = {key: one for key, one in kept.copy().items() if not self.site.lines[key[0]].shows}
        count = sites.memory.item(_SHOWN)
        seen = sites.seen[0, :count]
        keys = list(zip(*sites.shown[0, :count].T.tolist(), seen[:, 2].tolist(), strict=True))
        elements = [kept.get(key) or self._changing(sites, key, kept) for key in keys]
        roles = seen[:, 0].tolist()
        page = Page(
            elements[roles.index(max(roles))].name if roles and max(roles) >= _DIALOG else "", elements, roles
        )
        self._last = memory, page, kept
        return page

    def _changing(self, sites: Sites, key: tuple[int, int, int], kept: dict[Any, Shown]) -> Shown:
        """While the tables stay the same, most elements follow from their key. The rest show variables."""
        at, row, seen = key
        line, cell = self.site.lines[at], sites.memory.item
        places = [*line.shows, line.held] if line.held and line.element.role in BOXES else line.shows
        values = [cell(offset + (row if base == _ROW else cell(base))) for base, offset in places]
        known = (
            key if all(base == _ROW for base, _ in places) and not (places and line.held) else (*key, *values)
        )
        return kept.get(known) or kept.setdefault(known, self._element(sites, at, row, bool(seen), values))

    def _element(self, sites: Sites, at: int, row: int, on: bool, values: list[int]) -> Shown:
        line, depth = self.site.lines[at], self.site.depths[at]
        role, name, value, identifier = line.element.role, line.element.label, "", self.site.ids[at] + row
        if line.shows:
            texts = [self.text_of(sites, one) for one in values]
            value, left = texts[0], iter(texts)
            name = PLACEHOLDER.sub(lambda _: next(left), name)
        name = " ".join(name.split())
        state = "expanded" if role is Role.BUTTON and line.held else _STATES.get(role, "")
        text = f"{_TREE_ROLES[role]} {'' if role is Role.PAGE else name!r}"
        if role in BOXES:
            value = self.text_of(sites, values[-1]) if values[-1] else ""
            text += f" value={value!r}" * bool(value)
        elif state:  # Chromium reports a tick as a word, since it may be "mixed".
            text += f", {state}={str(on).lower()!r}" if state == "checked" else f", {state}={on}"
        text = text if role is Role.TEXT else f"[{identifier}] {text}"
        command = f"click('{identifier}')" if role < _OPTION else ""
        if role == _OPTION:
            while self.site.lines[at].element.role == _OPTION:
                at -= 1
            command = f"select_option('{self.site.ids[at] + row}', {name!r})"
        return Shown(
            identifier,
            depth,
            role,
            name,
            value,
            state,
            on and bool(state),
            "\t" * (depth + 1) + text,
            command,
        )
