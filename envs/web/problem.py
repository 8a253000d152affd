"""A scenario as a PDDL problem: the screens along its witness, with every way from one of them to another."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ...core.errors import InputError
from ...planners.task import Fact, format_fact
from ..world import STATUS, Ending, copied
from .arrays import STATE, Register, SiteArrays
from .facts import FactsView, allowing
from .packing import pack
from .scenario import WebScenario
from .text import TextView


def true_problem(scenario: WebScenario) -> str:
    """A site's states are too many to list, so only those that a known way to win passes are screens."""
    status, narrator, logician = np.zeros(1, STATUS), TextView(scenario), FactsView(scenario)
    sites, states = pack(scenario, status), []
    for command in scenario.witness:
        states.append(copied(sites, STATE))
        narrator.step(sites, status, command, {})
    if status["ending"].item() != Ending.WON:
        raise InputError(f"scenario {scenario.id} needs a witness that wins before it can be put in PDDL")

    screens = {_key(state): number for number, state in enumerate(states)}
    facts: list[Fact] = [("at", f"screen{screens[_key(states[0])]}")]
    for state in states:
        facts += _ways(logician, state, screens)
    said = next(fact[1] for fact in facts if fact[0] == "sayable")
    return format_problem(facts, [("said", said), *[("asked",)] * bool(scenario.clarification)], {})


def _key(sites: SiteArrays) -> bytes:
    """Of a state, whatever its history."""
    memory = sites.memory[0].copy()
    memory[[Register.VISITED, Register.ASKED]] = 0
    return bytes(memory)


def _ways(logician: FactsView, state: SiteArrays, screens: dict[bytes, int]) -> Iterator[Fact]:
    """The domain lets a control lead to one screen only, so each keeps the one that is nearest the end."""
    number, commands, ways = screens[_key(state)], logician.commands(state), []
    for action, _ in logician.actions(state):
        after, status = copied(state, STATE), np.zeros(1, STATUS)
        logician.act(after, status, format_fact(action), commands)
        if status["ending"].item() == Ending.WON:
            yield "sayable", action[1], f"screen{number}"
        elif action[0] in ("click", "fill", "select") and screens.get(_key(after), number) != number:
            ways.append((screens[_key(after)], (*action[:-1], f"screen{number}")))
    for control, (there, action) in {way[1][1]: way for way in sorted(ways)}.items():
        yield from [("on", control, action[-1]), ("leads", control, action[-1], f"screen{there}")]
        yield from filter(None, [allowing(action)])


_TYPES = {
    "at": "s", "on": "cs", "clickable": "c", "takes": "cts", "offers": "cts", "holds": "ct", "ticked": "c",
    "needs": "cct", "needs-tick": "cc", "leads": "css", "came-from": "s", "does": "cse", "done": "e",
    "sayable": "ts", "said": "t", "asked": "",
}  # fmt: skip


def format_problem(facts: Iterable[Fact], goal: Iterable[Fact], doubts: Mapping[str, int]) -> str:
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
