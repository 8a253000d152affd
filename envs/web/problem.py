"""Writes PDDL problems for the web's domain: from any facts, or from a scenario and its witness."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from ...core.errors import InputError
from ...planners.task import Fact, format_fact
from ..world import STATUS, Ending, copied
from .arrays import STATE, Register, SiteArrays
from .facts import FactsView, enabling_fact
from .packing import pack
from .scenario import WebScenario
from .text import TextView

_TYPES = ("screen", "control", "text", "errand")
_ARGUMENT_TYPES = {
    "at": ("screen",),
    "on": ("control", "screen"),
    "clickable": ("control",),
    "takes": ("control", "text", "screen"),
    "offers": ("control", "text", "screen"),
    "holds": ("control", "text"),
    "ticked": ("control",),
    "needs": ("control", "control", "text"),
    "needs-tick": ("control", "control"),
    "leads": ("control", "screen", "screen"),
    "came-from": ("screen",),
    "does": ("control", "screen", "errand"),
    "done": ("errand",),
    "sayable": ("text", "screen"),
    "said": ("text",),
    "asked": (),
}
"""The types of the arguments of domain.pddl's predicates. A problem's objects get their types from these."""
_ACTIONS_ON_CONTROLS = ("click", "fill", "select")


def format_problem(facts: Iterable[Fact], goal: Iterable[Fact], click_costs: Mapping[str, int]) -> str:
    """The text of a problem with these initial facts and this goal.

    A click costs 1, unless `click_costs` has its control. The domain calls that cost `doubt`.
    """
    facts = list(dict.fromkeys(facts))
    goal = list(goal)
    objects: dict[str, dict[str, None]] = {type_name: {} for type_name in _TYPES}  # Sets that keep order.
    for predicate, *arguments in (*facts, *goal):
        for type_name, argument in zip(_ARGUMENT_TYPES[predicate], arguments, strict=True):
            objects[type_name][argument] = None
    declarations = [f"{' '.join(names)} - {type_name}" for type_name, names in objects.items() if names]
    costs = [f"(= (doubt {control}) {click_costs.get(control, 1)})" for control in objects["control"]]
    declared = "\n    ".join(declarations)
    init = "\n    ".join([*map(format_fact, facts), *costs, "(= (total-cost) 0)"])
    return (
        "(define (problem visit) (:domain web)\n"
        f"  (:objects\n    {declared})\n"
        f"  (:init\n    {init})\n"
        f"  (:goal (and {' '.join(map(format_fact, goal))}))\n"
        "  (:metric minimize (total-cost)))\n"
    )


def witness_problem(scenario: WebScenario) -> str:
    """A scenario as a PDDL problem. Raises `InputError` if the scenario's witness does not win.

    A site has too many states to list them all. So the problem's *screens* are only the states that the
    witness passes through, and its facts give the actions that lead from one screen to another.
    """
    if scenario.infeasible:
        raise InputError(f"scenario {scenario.id} cannot be done, so it has no PDDL problem")
    states = _states_along_witness(scenario)
    screens = {_screen_key(state): number for number, state in enumerate(states)}
    view = FactsView(scenario)
    first_screen = screens[_screen_key(states[0])]
    facts: list[Fact] = [("at", f"screen{first_screen}")]
    for state in states:
        facts += _facts_of_screen(view, state, screens)

    winning_texts = [arguments[0] for predicate, *arguments in facts if predicate == "sayable"]
    goal: list[Fact] = [("said", winning_texts[0])]
    if scenario.clarification:
        goal.append(("asked",))
    return format_problem(facts, goal, {})


def _states_along_witness(scenario: WebScenario) -> list[SiteArrays]:
    """The state before each of the witness's commands."""
    view = TextView(scenario)
    status = np.zeros(1, STATUS)
    arrays = pack(scenario, status)
    states = []
    for command in scenario.witness:
        states.append(copied(arrays, STATE))
        view.step(arrays, status, command, {})
    if status["ending"].item() != Ending.WON:
        raise InputError(f"scenario {scenario.id} needs a witness that wins before it can be put in PDDL")
    return states


def _screen_key(state: SiteArrays) -> bytes:
    """What tells one screen from another: memory, without the registers `VISITED` and `ASKED`."""
    memory = state.memory[0].copy()
    memory[[Register.VISITED, Register.ASKED]] = 0
    return bytes(memory)


def _facts_of_screen(view: FactsView, state: SiteArrays, screens: dict[bytes, int]) -> Iterator[Fact]:
    """Try every action in a state, and give the facts of those that win or lead to another screen."""
    number = screens[_screen_key(state)]
    screen = f"screen{number}"
    commands = view.commands(state)
    transitions = []
    for action, _ in view.actions(state):
        after = copied(state, STATE)
        status = np.zeros(1, STATUS)
        view.act(after, status, format_fact(action), commands)
        verb, *arguments = action
        destination = screens.get(_screen_key(after), number)
        if status["ending"].item() == Ending.WON:
            text, _ = arguments
            yield "sayable", text, screen
        elif verb in _ACTIONS_ON_CONTROLS and destination != number:
            action_on_screen = (*action[:-1], screen)  # The view calls every screen "here".
            transitions.append((destination, action_on_screen))

    # The domain lets a control lead to one screen only, so keep the screen that is latest in the witness.
    by_control = {}
    for destination, action in sorted(transitions):
        _, control, *_ = action
        by_control[control] = (destination, action)
    for control, (destination, action) in by_control.items():
        yield "on", control, screen
        yield "leads", control, screen, f"screen{destination}"
        fact = enabling_fact(action)
        if fact:
            yield fact
