"""The text and facts views of a PDDL task: ground actions in, facts out."""

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.s_expressions import parse
from ...planners.semantics import Inapplicable, State
from ...planners.task import Fact, format_condition, format_fact
from .rules import States
from .scenario import PddlScenario

ONLY_SLOT = np.zeros(1, np.int64)


class FactsView:
    """The facts view: every fact that holds, a line each, and the goal."""

    def __init__(self, scenario: PddlScenario) -> None:
        self.scenario = scenario

    def opening(self, arrays: States) -> str:
        machine = arrays.machine
        facts = [*machine.static, *machine.true_facts(arrays.state)]
        return "\n".join([*map(format_fact, facts), f"(:goal {format_condition(machine.task.goal, {})})"])

    def commands(self, arrays: States) -> dict[str, int]:
        return {
            format_fact(arrays.machine.actions[number]): number
            for number in arrays.machine.legal(arrays.state)
        }

    def step(
        self, arrays: States, status: Array, command: str, admissible: dict[str, int]
    ) -> tuple[str, str]:
        action = read_step(command)
        number = admissible.get(format_fact(action), -1)
        why = "" if number >= 0 else _why_not(action, arrays)
        arrays.machine.step(arrays.state, status, ONLY_SLOT, np.array([number], np.int64))
        return self.reply(arrays, why), why

    def reply(self, arrays: States, refusal: str) -> str:
        return self.opening(arrays)


class TextView(FactsView):
    """The text view: first the domain and the problem, and after that only the facts that can change."""

    def opening(self, arrays: States) -> str:
        wholes = [parse(text, "") for text in (self.scenario.domain.text, self.scenario.problem)]
        tidy = ["(define " + "\n  ".join(map(str, whole[1:])) + ")" for whole in wholes]
        return "\n\n".join([*tidy, f"Your task is to: {self.scenario.instruction}"])

    def reply(self, arrays: States, refusal: str) -> str:
        return refusal or "Now: " + (
            " ".join(map(format_fact, arrays.machine.true_facts(arrays.state))) or "nothing"
        )


def _why_not(action: Fact, arrays: States) -> str:
    if not action or len(format_fact(action)) > 1000 or not format_fact(action).isprintable():
        return "Expected an action and its arguments, as in (name a b)."
    machine = arrays.machine
    try:
        State(machine.task, {*machine.static, *machine.true_facts(arrays.state)}, complete=True).after(action)
    except Inapplicable as why:
        return f"Cannot take {format_fact(action)}: {why}."
    except InputError:  # The grounder's joins cope with quantifiers that are too large to try value by value.
        return f"Cannot take {format_fact(action)}: its precondition does not hold."
    raise AssertionError(f"the grounder missed {format_fact(action)}")
