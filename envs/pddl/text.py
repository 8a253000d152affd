"""The text and facts views of a PDDL task: ground actions in, facts out."""

from ...core.errors import InputError
from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.s_expressions import parse
from ...planners.semantics import Inapplicable, State
from ...planners.task import Fact, format_condition, format_fact
from .scenario import PddlScenario
from .simulator import NO_ACTION, PddlArrays

FACTS_PREFIX = "Now:"
"""How the text view starts a list of the facts that hold."""
_MAX_QUOTED_ACTION = 1000
"""A command with more characters is refused without being repeated."""


class FactsView:
    """The facts view: every fact that holds, a line each, and the goal."""

    def __init__(self, scenario: PddlScenario) -> None:
        self.scenario = scenario

    def opening(self, arrays: PddlArrays) -> str:
        """Return the first observation."""
        simulator = arrays.simulator
        facts = [*simulator.static_facts, *simulator.true_facts(arrays.state)]
        goal = format_condition(simulator.task.goal, {})
        return "\n".join([*map(format_fact, facts), f"(:goal {goal})"])

    def commands(self, arrays: PddlArrays) -> dict[str, int]:
        """Return the actions that apply, as PDDL, each with its number."""
        simulator = arrays.simulator
        numbers = simulator.applicable_actions(arrays.state)
        return {format_fact(simulator.actions[number]): number for number in numbers}

    def step(
        self, arrays: PddlArrays, status: Array, command: str, admissible: dict[str, int]
    ) -> tuple[str, str]:
        """Take a command. `admissible` is what `commands` gave. Return the observation, and any refusal."""
        action = read_step(command)
        number = admissible.get(format_fact(action), NO_ACTION)
        refusal = _why_refused(action, arrays) if number == NO_ACTION else ""
        arrays.simulator.step_one(arrays.state, status, number)
        return self.reply(arrays, refusal), refusal

    def reply(self, arrays: PddlArrays, refusal: str) -> str:
        """Return the observation after a step. In this view a refusal does not show."""
        return self.opening(arrays)


class TextView(FactsView):
    """The text view: first the domain and the problem, and after that only the facts that can change."""

    def opening(self, arrays: PddlArrays) -> str:
        """Return the domain, the problem and the instruction, with a blank line between each two."""
        domain = _tidied(self.scenario.domain.text)
        problem = _tidied(self.scenario.problem)
        return f"{domain}\n\n{problem}\n\nYour task is to: {self.scenario.instruction}"

    def reply(self, arrays: PddlArrays, refusal: str) -> str:
        """Return the refusal if there is one, and otherwise the facts that hold and can change."""
        if refusal:
            return refusal
        facts = " ".join(map(format_fact, arrays.simulator.true_facts(arrays.state)))
        return f"{FACTS_PREFIX} {facts or 'nothing'}"


def _tidied(pddl: str) -> str:
    """A domain or problem in lower case, with a section a line, and no comments or blank lines."""
    _define, *sections = parse(pddl, "")
    return "(define " + "\n  ".join(map(str, sections)) + ")"


def _why_refused(action: Fact, arrays: PddlArrays) -> str:
    """Explain why an action is not among those that apply, by trying it on the lifted task."""
    written = format_fact(action)
    if not action or len(written) > _MAX_QUOTED_ACTION or not written.isprintable():
        return "Expected an action and its arguments, as in (name a b)."
    simulator = arrays.simulator
    facts = {*simulator.static_facts, *simulator.true_facts(arrays.state)}
    try:
        State(simulator.task, facts, includes_derived=True).after(action)
    except Inapplicable as why:
        return f"Cannot take {written}: {why}."
    except InputError:  # `State` tries a quantifier's values one by one, and there are too many.
        return f"Cannot take {written}: its precondition does not hold."
    raise AssertionError(f"the grounder missed {written}")
