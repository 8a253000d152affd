"""The text view: an accessibility tree out, BrowserGym's actions in."""

from functools import cached_property, lru_cache
from operator import attrgetter

import numpy as np

from ...core.jit import Array
from ..episode import pack
from ..scenario import Scenario
from . import rules
from .actions import USAGE, Call, read_call
from .answers import NOT_AN_ANSWER, AnswerReader
from .arrays import PHRASES, TYPED_BYTES, Register, SiteArrays
from .language import Role
from .packing import search
from .page import BOXES, Page, Reader
from .rules import Move
from .scenario import WebScenario
from .spelling import normal_form
from .values import is_count, value_of

Order = tuple[int, int, str]
"""A move, the position of its element on the page, and any text."""
QUESTION, DONE = "ask('Which do you mean?')", "send_msg_to_user('done')"
NOTHING_TO_ADD = "I have nothing to add."
NO_HISTORY = "There is no page to go back to."
_CLICK, _FILL, _BACK, _ASK, _SAY = map(int, (Move.CLICK, Move.FILL, Move.BACK, Move.ASK, Move.SAY))
_TEXTBOX, _SEARCHBOX, _COMBOBOX = map(int, (*BOXES, Role.COMBOBOX))
_VISITED, _ASKED = map(int, (Register.VISITED, Register.ASKED))
_SAYABLE = {Role.LINK, *range(Role.TEXT, Role.CELL + 1)}
_NO_ANSWER = -1
"""No text has this value."""
_COMMAND = attrgetter("command")


class RefusedError(Exception):
    pass


def tree(page: Page) -> str:
    """The page in BrowserGym's line format."""
    lines = [element.line for element in page.elements]
    for position in page.positions(_COMBOBOX):
        lines[position] += f" value={page.choice(position)!r}"
    if lines and (hidden := page.elements[0].depth):  # What a dialog is inside.
        lines = [line[hidden:] for line in lines]
    return "\n".join([f"RootWebArea {page.title!r}", *lines])


class TextView:
    def __init__(self, scenario: WebScenario) -> None:
        self.scenario, self.reader = scenario, Reader(scenario)

    def opening(self, sites: SiteArrays) -> str:
        task = f"Your task is to: {self.scenario.instruction}\nActions: {USAGE}."
        return f"{task}\n\n{tree(self.reader.page(sites))}"

    def phrases(self, sites: SiteArrays) -> list[str]:
        phrases, given = self.scenario.phrases
        return phrases if sites.memory.item(_ASKED) else phrases[:given]

    def clarification(self, sites: SiteArrays) -> str:
        """What the user has said, if asked."""
        asked = sites.memory.item(_ASKED)
        return f"The user says: {self.scenario.clarification or NOTHING_TO_ADD}" if asked else ""

    def commands(self, sites: SiteArrays) -> dict[str, Order]:
        """Any text can be typed or said. These list what the instruction quotes, and what the page shows."""
        page = self.reader.page(sites)
        # Backwards, so that of two options that read alike, the first is chosen.
        clicks = map(_COMMAND, reversed(page.elements))
        commands = dict(zip(clicks, _clicks_backwards(len(page.elements)), strict=True))
        commands.pop("", None)
        commands[QUESTION] = _ASK, 0, ""
        if sites.memory.item(_VISITED):
            commands["go_back()"] = _BACK, 0, ""
        for position in [*page.positions(_TEXTBOX), *page.positions(_SEARCHBOX)]:
            box = page.elements[position].id
            for phrase in self.phrases(sites):
                commands[f"fill('{box}', {phrase!r})"] = _FILL, position, phrase
        if self.scenario.answer is None:
            commands[DONE] = _SAY, 0, "done"
        else:
            commands |= {f"send_msg_to_user({value!r})": (_SAY, 0, value) for value in _sayable(page)}
        return commands

    def step(
        self, sites: SiteArrays, status: Array, command: str, admissible: dict[str, Order]
    ) -> tuple[str, str]:
        try:
            move = self.act(sites, status, command, admissible)
        except RefusedError as refusal:
            status["reward"] = 0
            return self.reply(sites, str(refusal)), str(refusal)
        if move == _SAY:
            return "You have told the user. The episode is over.", ""
        return self.reply(sites, self.clarification(sites) if move == _ASK else ""), ""

    def act(self, sites: SiteArrays, status: Array, command: str, admissible: dict[str, Order]) -> int:
        """Make the command's move and say which it was, or raise `RefusedError`."""
        move, position, text = admissible.get(command) or self._read(sites, command)
        value = 0
        if move == _FILL:
            value = self._typed(sites, position, text)
        elif move == _SAY:
            value = self._said(sites, text)
        rules.make_move(sites, status, move, position, value)
        self._forget(sites)
        return move

    def reply(self, sites: SiteArrays, remark: str) -> str:
        page = tree(self.reader.page(sites))
        return f"{remark}\n\n{page}" if remark else page

    def _read(self, sites: SiteArrays, command: str) -> Order:
        match read_call(command):
            case Call("ask", _):
                return _ASK, 0, ""
            case Call("send_msg_to_user", (message,)):
                return _SAY, 0, message
            case Call("go_back", _) if sites.memory.item(_VISITED):
                return _BACK, 0, ""
            case Call("go_back", _):
                raise RefusedError(NO_HISTORY)
            case Call(verb, (identifier, *text)):
                return _aimed(self.reader.page(sites), verb, identifier.strip("[] "), "".join(text))
        raise RefusedError(f"That is not an action. Give one of: {USAGE}.")

    def _typed(self, sites: SiteArrays, position: int, text: str) -> int:
        """Keep a text and what a search for it finds, and give its value."""
        text = " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())
        box = self.scenario.compiled.lines[sites.shown["node"].item(position)]
        if box.takes_text and is_count(normal_form(text)):  # "4." must count as 4 in sums too.
            text = normal_form(text)
        value, texts = value_of(text), sites.texts[0].tolist()
        if value and value not in texts:
            if len(encoded := text.encode()) > TYPED_BYTES:
                raise RefusedError(f"The box takes at most {TYPED_BYTES} bytes of text.")
            if 0 not in texts[PHRASES:]:
                raise RefusedError("The site holds as much typed text as it can. Clear another box first.")
            slot = texts.index(0, PHRASES)
            sites.texts[0, slot], sites.hits[0, slot, search(self.scenario, text)] = value, True
            sites.typed[0, slot - PHRASES, : len(encoded)] = np.frombuffer(encoded, np.uint8)
        return value

    def _forget(self, sites: SiteArrays) -> None:
        """Typed texts that nothing holds any more, so that equal states have equal arrays."""
        values = sites.texts[0, PHRASES:].tolist()
        for slot, value in enumerate(values, PHRASES) if any(values) else ():
            if value and value not in sites.memory[0, Register.ALERT :]:
                sites.texts[0, slot] = sites.hits[0, slot] = sites.typed[0, slot - PHRASES] = 0

    def _said(self, sites: SiteArrays, message: str) -> int:
        """The value that a message gives as the answer. One without a single reading is refused."""
        if self._answers is None:
            return _NO_ANSWER
        reading = self._answers.read(message, _sayable(self.reader.page(sites)))
        if reading is None:
            raise RefusedError(NOT_AN_ANSWER)
        return value_of(reading) if reading else _NO_ANSWER

    @cached_property
    def _answers(self) -> AnswerReader | None:
        scenario, asked = self.scenario, self.scenario.answer
        if asked is None:
            return None
        # A page shows a blank as 0.
        column = [" ".join(str(value).split()) or "0" for value in scenario.tables[asked.table][asked.field]]
        labels = scenario.compiled.labels_of(scenario.memory_schema.column(asked.table, asked.field))
        phrases, given = scenario.phrases
        return AnswerReader(asked.field, column, labels, phrases[:given])


def text_view_of(scenario: Scenario) -> TextView:
    """The one that its episodes share."""
    narrator = pack(scenario).text
    assert isinstance(narrator, TextView)
    return narrator


def _sayable(page: Page) -> list[str]:
    return [element.value for element in page.elements if element.value and element.role in _SAYABLE]


@lru_cache(maxsize=256)
def _clicks_backwards(count: int) -> list[Order]:
    return [(_CLICK, position, "") for position in reversed(range(count))]


def _aimed(page: Page, verb: str, identifier: str, text: str) -> Order:
    named = (index for index, one in enumerate(page.elements) if str(one.id) == identifier)
    if (position := next(named, None)) is None or page.elements[position].role is Role.TEXT:
        raise RefusedError(f"There is no element {identifier!a:.40} on this page.")
    role = page.elements[position].role
    fitting = "click" if role <= Role.OPTION else "fill" if role in BOXES else "select_option"
    if role > Role.COMBOBOX:
        raise RefusedError(f"Element {identifier} is not a control.")
    if verb != fitting:
        raise RefusedError(f"Element {identifier} has the role {role.name.lower()}: use {fitting}.")
    if verb != "select_option":
        return _CLICK if verb == "click" else _FILL, position, text
    for spelled in (str.strip, normal_form):  # Two options may differ only in letter case.
        for option in page.options(position):
            if spelled(page.elements[option].name) == spelled(text):
                return _CLICK, option, ""
    raise RefusedError(f"Element {identifier} has no option {text!a:.60}.")
