"""The facts view: the page as PDDL facts, and the domain's actions as moves."""

import re
from collections.abc import Iterator

from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from .arrays import Register, SiteArrays
from .language import Role
from .page import BOXES
from .rules import Move
from .spelling import without_accents
from .text import Order, TextView

HERE, BEFORE = "here", "before"
"""The facts view has no map, so these are its only screens."""


def text_name(text: str) -> str:
    return "-".join(["t", *re.findall(r"\w+", without_accents(text))])[:120]


class FactsView(TextView):
    def opening(self, sites: SiteArrays) -> str:
        return f"; Your task is to: {' '.join(self.scenario.instruction.split())}\n{self.reply(sites, '')}"

    def actions(self, sites: SiteArrays) -> Iterator[tuple[Fact, Order]]:
        page = self.reader.page(sites)
        choosers = {
            option: element.id
            for position, element in enumerate(page.elements)
            if element.role is Role.COMBOBOX
            for option in page.options(position)
        }
        for move, position, text in super().commands(sites).values():
            action: Fact = ("ask",) if move == Move.ASK else ("back", HERE, BEFORE)
            if move == Move.SAY:
                action = "say", text_name(text), HERE
            elif move == Move.FILL:
                action = "fill", f"e{page.elements[position].id}", text_name(text), HERE
            elif move == Move.CLICK and (element := page.elements[position]).role is not Role.OPTION:
                action = "click", f"e{element.id}", HERE
            elif move == Move.CLICK:
                action = "select", f"e{choosers[position]}", text_name(element.name), HERE
            yield action, (move, position, text)

    def commands(self, sites: SiteArrays) -> dict[str, Order]:
        return {format_fact(action): order for action, order in self.actions(sites)}

    def facts(self, sites: SiteArrays) -> Iterator[Fact]:
        yield "at", HERE
        yield from [("asked",)] * sites.memory.item(Register.ASKED)
        page = self.reader.page(sites)
        for position, element in enumerate(page.elements):
            name = f"e{element.id}"
            if element.role is not Role.OPTION and element.name:
                yield "reads", name, element.role.name.lower(), text_name(element.name)
            if element.role <= Role.COMBOBOX and element.role is not Role.OPTION:
                yield "on", name, HERE
                yield from [("ticked", name)] * element.on
            if element.role is Role.COMBOBOX:
                yield "holds", name, text_name(page.choice(position))
            elif element.role in BOXES and element.value:
                yield "holds", name, text_name(element.value)
        yield from filter(None, (allowing(action) for action, _ in self.actions(sites)))

    def reply(self, sites: SiteArrays, remark: str) -> str:
        remarks = [f"; {' '.join(remark.split())}"] * bool(remark)
        return "\n".join([*remarks, *map(format_fact, self.facts(sites))])

    def step(
        self, sites: SiteArrays, status: Array, command: str, admissible: dict[str, Order]
    ) -> tuple[str, str]:
        action = read_step(command)
        if (tidy := "(ask)" if action[:1] == ("ask",) else format_fact(action)) in admissible:
            return super().step(sites, status, tidy, admissible)
        status["reward"], why = 0, "That is not an action of the domain whose precondition holds."
        return self.reply(sites, why), why


def allowing(action: Fact) -> Fact | None:
    """The fact that lets an action be taken, beyond its control being on the screen."""
    match action:
        case ("click", control, _):
            return "clickable", control
        case ("fill" | "select" as verb, *arguments):
            return "takes" if verb == "fill" else "offers", *arguments
        case ("say", text, screen):
            return "sayable", text, screen
        case ("back", _, screen):
            return "came-from", screen
    return None
