"""The facts view: what the agent is shown as PDDL facts, and the domain's actions as commands."""

from ...planners.plan_parser import read_step
from ...planners.task import format_fact
from .arrays import HomeArrays
from .dialogue import HomeDialogue
from .home import Home
from .pddl import VERBS, facts_of, goal_facts, goal_section, line_of
from .scenario import VirtualHomeScenario
from .script import ARITIES, DONE, Line, Refusal

_FORMS = {verb: f"({verb.lower()}{' {}' * ARITIES.get(verb, 0)})" for verb in [*VERBS, DONE]}


class FactsView(HomeDialogue):
    """Each observation has the goal and all the facts in sight. The rules are the text view's."""

    forms = _FORMS

    def __init__(self, scenario: VirtualHomeScenario) -> None:
        super().__init__(scenario, {node.id: node.pddl_name for node in scenario.nodes.values()})

    def read(self, command: str) -> Line | Refusal:
        return line_of(read_step(command))

    def opening(self, arrays: HomeArrays) -> str:
        return self.remark(arrays.get(), f"Your task is to: {self.task}")

    def reply(self, before: Home, line: Line, after: Home) -> str:
        return self._goal_and_facts(after)

    def remark(self, home: Home, text: str) -> str:
        return f"; {text}\n{self._goal_and_facts(home)}"

    def _goal_and_facts(self, home: Home) -> str:
        facts = facts_of(home, self.sight.shown(home))
        return "\n".join([goal_section(goal_facts(self.scenario)), *map(format_fact, facts)])
