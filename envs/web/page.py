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


class Page(NamedTuple):
    title: str
    elements: list[Shown]

    def options(self, position: int) -> range:
        end = position + 1
        while end < len(self.elements) and self.elements[end].role is Role.OPTION:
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
        self._kept: dict[Any, Shown] = {}
        self._last = b"", Page("", [])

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
        key, page = self._last
        if key == (key := sites.memory.tobytes()):
            return page
        if len(self._kept) > _MOST_KEPT:
            self._kept = {}
        memory, lines, kept, elements = sites.memory[0].tolist(), self.site.lines, self._kept, []
        count, title = memory[Register.SHOWN], ""
        for (at, row), seen in zip(
            sites.shown[0, :count].tolist(), sites.seen[0, :count, 2].tolist(), strict=True
        ):
            line, values = lines[at], ()
            if line.shows or line.held:
                memory[Register.ROW] = row
                places = [*line.shows, line.held] if line.held else line.shows
                values = tuple([memory[memory[base] + offset] for base, offset in places])
            if (element := kept.get(known := (at, row, seen, values))) is None:
                element = kept[known] = self._element(sites, at, row, bool(seen), values)
            if element.role >= Role.DIALOG:
                title = element.name
            elements.append(element)
        page = Page(title, elements)
        self._last = key, page
        return page

    def _element(self, sites: Sites, at: int, row: int, on: bool, values: tuple[int, ...]) -> Shown:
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
        return Shown(identifier, depth, role, name, value, state, on and bool(state), text)
