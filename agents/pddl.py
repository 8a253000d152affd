"""The PDDL world's planning agent and its expert. Nothing is hidden there, so they differ little."""

from contextlib import suppress
from typing import Any

from ..envs.pddl.rules import States
from ..envs.pddl.scenario import PddlScenario
from ..planners.parser import read_task
from ..planners.plan_parser import read_step
from ..planners.planner import plan_repeatably
from ..planners.semantics import Inapplicable, State
from ..planners.task import format_fact
from .agent import Advice, Step
from .solving import advice_from

_WORK = 1e10


class PddlPlanner:
    """Plans for the domain and problem that the first observation shows."""

    sees_legal_actions = False

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        domain, problem, _ = observation.split("\n\n", 2)
        state = _after(domain, problem, info["past"]) if info.get("past") else None
        result = plan_repeatably(domain, problem, _WORK, state=state)
        self._actions = iter(result.actions)
        self._notes: dict[str, Any] = {"stuck": result.reason} if result.reason else {"plan": result.actions}

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        notes, self._notes = self._notes, {}
        return Step(next(self._actions, ""), **notes)


def _after(domain: str, problem: str, past: list[tuple[str, str]]) -> list[str]:
    """The facts that hold after the actions of the agent that it takes over from."""
    task = read_task(domain, problem)
    state = State(task, set(task.init))
    for action, _ in past:
        with suppress(Inapplicable):
            state = state.after(step)[0] if (step := read_step(action)) else state
    return sorted(map(format_fact, state.basic))


def advise(scenario: PddlScenario, arrays: States) -> Advice:
    machine = arrays.machine
    facts = [fact for fact in machine.true_facts(arrays.state) if fact[0] not in machine.task.domain.derived]
    state = list(map(format_fact, [*machine.static, *facts]))
    return advice_from(plan_repeatably(scenario.domain.text, scenario.problem, _WORK, state=state))
