"""The facts view: the page as PDDL facts, and the domain's actions as moves."""

import re
from collections.abc import Iterator

from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from .arrays import Register, SiteArrays
from .language import BOX_ROLES, CONTROL_ROLES, Role
from .page import Page
from .rules import Move
from .spelling import without_accents
from .text import TextView
from .tree import ParsedCommand

HERE, BEFORE = "here", "before"
"""The only two screens that the facts view names: the open page, and the page that `back` returns to."""
_MAX_NAME_LENGTH = 120
_NOT_APPLICABLE = "That is not an action of the domain whose precondition holds."


class FactsView(TextView):
    """One scenario's pages as facts of domain.pddl. Its commands are the text view's, as PDDL actions."""

    def opening(self, arrays: SiteArrays) -> str:
        """The first observation: the task as a comment, and the facts."""
        instruction = " ".join(self.scenario.instruction.split())
        return f"; Your task is to: {instruction}\n{self.reply(arrays, '')}"

    def reply(self, arrays: SiteArrays, remark: str) -> str:
        """A later observation: any remark as a comment, and the facts."""
        lines = [format_fact(fact) for fact in self.facts(arrays)]
        if remark:
            lines.insert(0, f"; {' '.join(remark.split())}")
        return "\n".join(lines)

    def facts(self, arrays: SiteArrays) -> Iterator[Fact]:
        """All that is true of the page."""
        yield "at", HERE
        if arrays.memory.item(Register.ASKED):
            yield ("asked",)
        page = self.reader.page(arrays)
        for position in range(len(page.elements)):
            yield from _facts_of_element(page, position)
        for action, _ in self.actions(arrays):
            fact = enabling_fact(action)
            if fact:
                yield fact

    def actions(self, arrays: SiteArrays) -> Iterator[tuple[Fact, ParsedCommand]]:
        """Each applicable action of the domain, with its move."""
        page = self.reader.page(arrays)
        for parsed in super().commands(arrays).values():
            yield _as_action(page, parsed), parsed

    def commands(self, arrays: SiteArrays) -> dict[str, ParsedCommand]:
        """The applicable actions, as text."""
        return {format_fact(action): parsed for action, parsed in self.actions(arrays)}

    def _misses(self, question: str) -> bool:
        return False  # The domain's `ask` has no words, so it always gets the answer.

    def step(
        self, arrays: SiteArrays, status: Array, command: str, admissible: dict[str, ParsedCommand]
    ) -> tuple[str, str]:
        """Carry out a PDDL action. Unlike the text view, this refuses whatever is not admissible."""
        action = read_step(command)
        if action[:1] == ("ask",):
            action = ("ask",)
        tidied = format_fact(action)
        if tidied in admissible:
            return super().step(arrays, status, tidied, admissible)
        status["reward"] = 0
        return self.reply(arrays, _NOT_APPLICABLE), _NOT_APPLICABLE


def text_name(text: str) -> str:
    """A text as a PDDL name, such as `t-green-tea`."""
    words = re.findall(r"\w+", without_accents(text))
    return "-".join(["t", *words])[:_MAX_NAME_LENGTH]


def enabling_fact(action: Fact) -> Fact | None:
    """The fact that an action needs, beyond its control being on the screen. `ask` needs none."""
    match action:
        case ("click", control, _):
            return "clickable", control
        case ("fill", control, text, screen):
            return "takes", control, text, screen
        case ("select", control, text, screen):
            return "offers", control, text, screen
        case ("say", text, screen):
            return "sayable", text, screen
        case ("back", _, screen):
            return "came-from", screen
    return None


def _facts_of_element(page: Page, position: int) -> Iterator[Fact]:
    element = page.elements[position]
    role = element.role
    if role is Role.OPTION:  # An option appears only in its combobox's `offers` facts.
        return
    name = f"e{element.id}"
    if element.name:
        yield "reads", name, role.name.lower(), text_name(element.name)
    if role in CONTROL_ROLES:
        yield "on", name, HERE
        if element.on:
            yield "ticked", name
    if role is Role.COMBOBOX:
        yield "holds", name, text_name(page.choice(position))
    elif role in BOX_ROLES and element.value:
        yield "holds", name, text_name(element.value)


def _as_action(page: Page, parsed: ParsedCommand) -> Fact:
    """A parsed command of the text view as an action of domain.pddl, such as `("click", "e12", "here")`."""
    move, position, text = parsed
    if move == Move.ASK:
        return ("ask",)
    if move == Move.BACK:
        return "back", HERE, BEFORE
    if move == Move.SAY:
        return "say", text_name(text), HERE
    element = page.elements[position]
    if move == Move.FILL:
        return "fill", f"e{element.id}", text_name(text), HERE
    if element.role is Role.OPTION:
        combobox = page.elements[page.roles.rindex(Role.COMBOBOX, 0, position)]
        return "select", f"e{combobox.id}", text_name(element.name), HERE
    return "click", f"e{element.id}", HERE
