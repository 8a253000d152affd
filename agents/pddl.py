"""The PDDL world's planning agent and its expert. That world hides nothing, so the two differ little."""

from typing import Any

from ..envs.pddl.scenario import PddlScenario
from ..envs.pddl.simulator import PddlArrays
from ..planners.parser import read_task
from ..planners.plan_parser import read_step
from ..planners.planner import plan_repeatably
from ..planners.semantics import Inapplicable, State
from ..planners.task import format_fact
from .agent import Advice, Step
from .solving import advice_from

_MAX_WORK = 1e10
"""The most work that one search may do. See `Limits.work`."""


class PddlPlanner:
    """Plans once, for the domain and problem that the first observation shows, and follows that plan."""

    sees_legal_actions = False
    declared_parts = ("planning",)

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Plan from the initial state or, when taking over, from the state after `info["past"]`."""
        domain, problem, _instruction = observation.split("\n\n", 2)
        state = None
        if info.get("past"):
            state = _facts_after(domain, problem, [command for command, _reply in info["past"]])
        result = plan_repeatably(domain, problem, _MAX_WORK, state=state)
        self._actions = iter(result.actions)
        self._notes: dict[str, Any] = {"plan": result.actions}
        if result.reason:
            self._notes = {"stuck": result.reason}

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Return the plan's next action, or "". The first step notes the plan, or why there is none."""
        step = Step(next(self._actions, ""), **self._notes)
        self._notes = {}
        return step


def _facts_after(domain: str, problem: str, commands: list[str]) -> list[str]:
    """Return the basic (not derived) facts that hold after these commands. A refused one changes nothing."""
    task = read_task(domain, problem)
    state = State(task, set(task.init))
    for command in commands:
        action = read_step(command)
        if not action:
            continue
        try:
            state, _cost = state.after(action)
        except Inapplicable:
            continue
    return sorted(map(format_fact, state.basic))


def advise(scenario: PddlScenario, arrays: PddlArrays) -> Advice:
    """The expert: return a plan from the true state of one episode, or say that there is none."""
    simulator = arrays.simulator
    derived = simulator.task.domain.derived
    basic_facts = [fact for fact in simulator.true_facts(arrays.state) if fact[0] not in derived]
    state = [format_fact(fact) for fact in simulator.static_facts + basic_facts]
    result = plan_repeatably(scenario.domain.text, scenario.problem, _MAX_WORK, state=state)
    return advice_from(result)
