"""The facts view: the page as PDDL facts, and the domain's actions as moves."""

import re
from collections.abc import Iterable, Iterator, Mapping

from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from .arrays import Register, Sites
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
    def opening(self, sites: Sites) -> str:
        return f"; Your task is to: {' '.join(self.scenario.instruction.split())}\n{self.reply(sites, '')}"

    def actions(self, sites: Sites) -> Iterator[tuple[Fact, Order]]:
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

    def commands(self, sites: Sites) -> dict[str, Order]:
        return {format_fact(action): order for action, order in self.actions(sites)}

    def facts(self, sites: Sites) -> Iterator[Fact]:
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

    def reply(self, sites: Sites, remark: str) -> str:
        remarks = [f"; {' '.join(remark.split())}"] * bool(remark)
        return "\n".join([*remarks, *map(format_fact, self.facts(sites))])

    def step(
        self, sites: Sites, status: Array, command: str, admissible: dict[str, Order]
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


_TYPES = {
    "at": "s", "on": "cs", "clickable": "c", "takes": "cts", "offers": "cts", "holds": "ct", "ticked": "c",
    "needs": "cct", "needs-tick": "cc", "leads": "css", "came-from": "s", "does": "cse", "done": "e",
    "sayable": "ts", "said": "t", "asked": "",
}  # fmt: skip


def problem(facts: Iterable[Fact], goal: Iterable[Fact], doubts: Mapping[str, int]) -> str:
    """A problem for the domain. A click costs 1, unless its control has a doubt."""
    facts, goal = list(dict.fromkeys(facts)), list(goal)
    objects: dict[str, dict[str, None]] = {"screen": {}, "control": {}, "text": {}, "errand": {}}
    by_letter = {kind[0]: names for kind, names in objects.items()}
    for predicate, *names in (*facts, *goal):
        for letter, name in zip(_TYPES[predicate], names, strict=True):
            by_letter[letter][name] = None
    declared = "\n    ".join(f"{' '.join(names)} - {kind}" for kind, names in objects.items() if names)
    costs = [f"(= (doubt {control}) {doubts.get(control, 1)})" for control in objects["control"]]
    init = "\n    ".join([*map(format_fact, facts), *costs, "(= (total-cost) 0)"])
    return (
        f"(define (problem visit) (:domain web)\n  (:objects\n    {declared})\n  (:init\n    {init})\n"
        f"  (:goal (and {' '.join(map(format_fact, goal))}))\n  (:metric minimize (total-cost)))\n"
    )
