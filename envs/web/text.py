"""The text view: an accessibility tree out, BrowserGym's actions in."""

import itertools
from functools import cached_property, lru_cache

from ...core.jit import Array
from ..episode import pack
from ..scenario import Scenario
from . import user
from .actions import USAGE, Call, RefusedError, read_call
from .answers import NOT_AN_ANSWER, AnswerReader
from .arrays import Register, SiteArrays
from .language import BOX_ROLES, CLICKABLE_ROLES, CONTROL_ROLES, Role
from .page import Page
from .page_reader import PageReader
from .rules import Move, make_move
from .scenario import WebScenario
from .spelling import normal_form
from .tree import Box, ParsedCommand, Tree, tree_of
from .tree_writer import TreeWriter
from .typed_text import forget_unused_texts, store_typed_text
from .values import value_of

QUESTION = user.QUESTION
DONE = "send_msg_to_user('done')"
NO_HISTORY = "There is no page to go back to."
_NO_ANSWER_VALUE = -1
"""No text has this value, so it answers no question."""
PAGES_BEFORE_KERNEL = 5000
"""A process words its first pages in Python, so that a short run need not load or compile another kernel."""
_pages_worded = itertools.count()

# Every step uses these, and a module's constant is quicker to look up than an enum's.
_CLICK, _FILL, _BACK, _ASK, _SAY = map(int, (Move.CLICK, Move.FILL, Move.BACK, Move.ASK, Move.SAY))
_VISITED = Register.VISITED.value


class TextView:
    """One scenario's pages and commands as text. Its methods take the arrays of a batch of one."""

    def __init__(self, scenario: WebScenario) -> None:
        self.scenario = scenario
        self._can_be_revised = bool(scenario.revision)
        self._is_question = scenario.answer is not None
        self._last_tree: tuple[bytes, Tree] | None = None
        """The last memory that was shown, and its tree. Threads share a view, so these change as one."""

    @cached_property
    def reader(self) -> PageReader:
        """What reads the scenario's pages."""
        return PageReader(self.scenario)

    @cached_property
    def _writer(self) -> TreeWriter:
        return TreeWriter(self.scenario)

    @cached_property
    def _questions(self) -> dict[str, ParsedCommand]:
        return dict.fromkeys(user.questions(self.scenario), (_ASK, 0, ""))

    def opening(self, arrays: SiteArrays) -> str:
        """The first observation: the task, the actions that there are, and the page."""
        task = f"Your task is to: {self.scenario.instruction}\nActions: {USAGE}."
        return f"{task}\n\n{self._tree(arrays).text}"

    def reply(self, arrays: SiteArrays, remark: str) -> str:
        """A later observation: any remark, and then the page."""
        tree = self._tree(arrays).text
        return f"{remark}\n\n{tree}" if remark else tree

    def phrases(self, arrays: SiteArrays) -> list[str]:
        """The quoted phrases that the agent has been told so far."""
        return user.known_phrases(self.scenario, arrays)

    def clarification(self, arrays: SiteArrays) -> str:
        """What the user has said since the instruction, or ""."""
        return user.said_so_far(self.scenario, arrays)

    def commands(self, arrays: SiteArrays) -> dict[str, ParsedCommand]:
        """The admissible commands, each with its move.

        An agent may type or say any text, so not every command can be listed. The list has the commands that
        type a phrase that the task quotes, and those that answer with a value that the page shows.
        """
        _, clicks, boxes, sayable = self._tree(arrays)
        commands = clicks | self._questions
        if arrays.memory.item(_VISITED):
            commands["go_back()"] = _BACK, 0, ""
        if boxes:
            commands |= _fills_of(boxes, *self.phrases(arrays))
        if not self._is_question:
            commands[DONE] = _SAY, 0, "done"
        else:
            for value in sayable:
                commands[f"send_msg_to_user({value!r})"] = _SAY, 0, value
        return commands

    def _tree(self, arrays: SiteArrays) -> Tree:
        memory, last = arrays.memory.tobytes(), self._last_tree
        if last and last[0] == memory:
            return last[1]
        uses_kernel = next(_pages_worded) >= PAGES_BEFORE_KERNEL
        tree = self._writer.tree(arrays) if uses_kernel else None
        tree = tree or tree_of(self.reader.page(arrays))
        self._last_tree = memory, tree
        return tree

    def step(
        self, arrays: SiteArrays, status: Array, command: str, admissible: dict[str, ParsedCommand]
    ) -> tuple[str, str]:
        """Carry out any string. Returns the observation, and why the command did nothing (or "")."""
        awaits_revision = self._can_be_revised and not user.revision(self.scenario, arrays)
        try:
            move = self.act(arrays, status, command, admissible)
        except RefusedError as refusal:
            status["reward"] = 0
            return self.reply(arrays, str(refusal)), str(refusal)
        if move == _SAY:
            return "You have told the user. The episode is over.", ""
        if move == _ASK:
            remark = user.reply_to(self.scenario, self._misses(command))
        else:
            remark = user.revision(self.scenario, arrays) if awaits_revision else ""
        return self.reply(arrays, remark), ""

    def act(
        self, arrays: SiteArrays, status: Array, command: str, admissible: dict[str, ParsedCommand]
    ) -> int:
        """Make a command's move, with no observation. Returns the `Move`, or raises `RefusedError`.

        `admissible` only spares parsing, so it may be empty.
        """
        move, position, text = admissible.get(command) or self._parse(arrays, command)
        value = 0
        if move == _FILL:
            value = store_typed_text(self.scenario, arrays, position, text)
        elif move == _SAY:
            value = self.answer_value(arrays, text)
        elif move == _ASK:
            value = int(self._misses(command))
        make_move(arrays, status, move, position, value)
        forget_unused_texts(arrays)
        return move

    def _misses(self, question: str) -> bool:
        """Whether a question fails to name what is in doubt."""
        return user.misses(self.scenario, question)

    def _parse(self, arrays: SiteArrays, command: str) -> ParsedCommand:
        """The move that a command spells. Raises `RefusedError` if there is no such move on this page."""
        match read_call(command):
            case Call("ask", _):
                return _ASK, 0, ""
            case Call("send_msg_to_user", (message,)):
                return _SAY, 0, message
            case Call("go_back", _) if arrays.memory.item(_VISITED):
                return _BACK, 0, ""
            case Call("go_back", _):
                raise RefusedError(NO_HISTORY)
            case Call("click" | "fill" | "select_option" as verb, (element_id, *text)):
                return aim_at_element(self.reader.page(arrays), verb, element_id.strip("[] "), "".join(text))
        raise RefusedError(f"That is not an action. Give one of: {USAGE}.")

    def answer_value(self, arrays: SiteArrays, message: str) -> int:
        """The value that a message gives as its answer. Raises `RefusedError` if that is unclear."""
        if self._answer_reader is None:
            return _NO_ANSWER_VALUE
        reading = self._answer_reader.read(message, self._tree(arrays).sayable)
        if reading is None:
            raise RefusedError(NOT_AN_ANSWER)
        return value_of(reading) if reading else _NO_ANSWER_VALUE

    @cached_property
    def _answer_reader(self) -> AnswerReader | None:
        """The reader of answers, or None if the task is not a question."""
        scenario = self.scenario
        asked = scenario.answer
        if asked is None:
            return None
        column = [_as_shown(content) for content in scenario.tables[asked.table][asked.field]]
        labels = scenario.compiled.labels_of(scenario.memory_schema.column(asked.table, asked.field))
        return AnswerReader(asked.field, column, labels, scenario.given_phrases)


def text_view_of(scenario: Scenario) -> TextView:
    """The `TextView` that a scenario's episodes share."""
    view = pack(scenario).text
    assert isinstance(view, TextView)
    return view


@lru_cache(maxsize=64)
def _fills_of(boxes: tuple[Box, ...], *phrases: str) -> dict[str, ParsedCommand]:
    """The commands that type each phrase into each box."""
    return {
        f"fill('{box_id}', {phrase!r})": (_FILL, position, phrase)
        for position, box_id in boxes
        for phrase in phrases
    }


def _as_shown(content: int | str) -> str:
    """A cell's content as a page shows it, where a blank is 0."""
    return " ".join(str(content).split()) or "0"


def aim_at_element(page: Page, verb: str, element_id: str, text: str) -> ParsedCommand:
    """The move for a `click`, `fill` or `select_option`. Raises `RefusedError` if it does not fit."""
    position = position_of(page, element_id)
    role = page.elements[position].role
    if role not in CONTROL_ROLES:
        raise RefusedError(f"Element {element_id} is not a control.")
    fitting_verb = _verb_for(role)
    if verb != fitting_verb:
        raise RefusedError(f"Element {element_id} has the role {role.name.lower()}: use {fitting_verb}.")
    if verb == "click":
        return _CLICK, position, text
    if verb == "fill":
        return _FILL, position, text
    for normalise in (str.strip, normal_form):  # Exactly first, since two options may differ only in case.
        for option in page.options(position):
            if normalise(page.elements[option].name) == normalise(text):
                return _CLICK, option, ""
    raise RefusedError(f"Element {element_id} has no option {text!a:.60}.")


def position_of(page: Page, element_id: str) -> int:
    """The position of the element with an id. Raises `RefusedError` if the page has none."""
    element_id = element_id.strip("[] ")
    position = page.position_of(element_id)
    if position is None:
        raise RefusedError(f"There is no element {element_id!a:.40} on this page.")
    return position


def _verb_for(role: Role) -> str:
    if role in CLICKABLE_ROLES:
        return "click"
    if role in BOX_ROLES:
        return "fill"
    return "select_option"
