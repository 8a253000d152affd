"""The PDDL world's planning agent and its expert. Nothing is hidden there, so they differ little."""

from typing import Any

from ..envs.pddl.rules import States
from ..envs.pddl.scenario import PddlScenario
from ..planners.lifted import show
from ..planners.planner import plan_repeatably
from .agent import Advice, Step

_WORK = 1e10


class PddlPlanner:
    """Plans for the domain and problem that the first observation shows."""

    sees_legal_actions = False

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        domain, problem, _ = observation.split("\n\n", 2)
        result = plan_repeatably(domain, problem, False, _WORK)
        self._actions = iter(result.actions)
        self._notes: dict[str, Any] = {"stuck": result.reason} if result.reason else {"plan": result.actions}

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        notes, self._notes = self._notes, {}
        return Step(next(self._actions, ""), **notes)


def advise(scenario: PddlScenario, arrays: States) -> Advice:
    machine = arrays.machine
    facts = [fact for fact in machine.true_facts(arrays.state) if fact[0] not in machine.task.domain.derived]
    state = list(map(show, [*machine.static, *facts]))
    return Advice.of(plan_repeatably(scenario.domain.text, scenario.problem, False, _WORK, state))
