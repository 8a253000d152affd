"""The facts view: all that was seen so far as PDDL facts, with the domain's actions as commands."""

from ...core.jit import Array
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from .arrays import GridArrays
from .cells import FURNITURE, kind_of
from .missions import VERBS, Description, clauses_of
from .moves import Move
from .place_actions import applicable_actions, moves_for
from .place_graph import PlaceGraph, clause_name, goal_of
from .playing import ask_user, play_moves
from .scenario import NavigationScenario
from .unpacking import agent_state, seen_map

_FIRST_CLAUSE_WANTS = [(f"wants-{verb}", clause_name(0)) for verb in VERBS]
"""The first two words of each fact that names what the first clause is about, such as `wants-go clause0`."""


class FactsView:
    """The facts view of one scenario. The view keeps no state: the episode's state is all in the arrays."""

    def __init__(self, scenario: NavigationScenario) -> None:
        self.scenario = scenario

    def opening(self, arrays: GridArrays) -> str:
        """Return the known facts, one a line, and the goal. Every later observation has the same form."""
        _, facts = self._known(arrays)
        clause_count = len(clauses_of(self.scenario.stages))
        return "\n".join([*sorted(map(format_fact, facts)), goal_of(range(clause_count))])

    def commands(self, arrays: GridArrays) -> dict[str, list[Move]]:
        """Return the actions that can be taken, each with its moves."""
        graph, facts = self._known(arrays)
        commands = {}
        for action in applicable_actions(graph, facts):
            moves = moves_for(graph, action)
            if moves:
                commands[format_fact(action)] = moves
        if not self.scenario.minigrid:
            commands["(ask)"] = []
        return commands

    def step(
        self, arrays: GridArrays, status: Array, command: str, admissible: dict[str, list[Move]]
    ) -> tuple[str, str]:
        """Carry out any string. Return the observation, and why the command was refused (or "")."""
        action = read_step(command)
        if action[:1] == ("ask",) and "(ask)" in admissible:
            ask_user(arrays, status)
            return self.opening(arrays), ""
        moves = admissible.get(format_fact(action), [])
        play_moves(arrays, status, moves)
        refusal = "" if moves else "That is not an action that can be taken here."
        return self.opening(arrays), refusal

    def _known(self, grids: GridArrays) -> tuple[PlaceGraph, dict[Fact, None]]:
        """Return the places that the agent has seen, and the facts that it knows, as an ordered set.

        While an ambiguous instruction has not been asked about, the first clause wants every thing that its
        words fit. In a scenario with no `in_doubt`, `(unclear)` replaces what that clause wants.
        """
        grid_map = seen_map(self.scenario, grids)
        graph = PlaceGraph(grid_map)
        stages = self.scenario.stages
        is_unclear = self.scenario.clarification and not agent_state(grids).asked
        vague = stages[0][0].what if is_unclear and self.scenario.in_doubt and stages else None

        def meant_by(description: Description) -> list[int]:
            if description is not vague:
                return grid_map.meant_by(description)
            kinds = FURNITURE if description.kind in FURNITURE else (description.kind,)
            return [index for index, thing in grid_map.things.items() if kind_of(thing.code) in kinds]

        mission = list(graph.mission_facts(stages, meant_by))
        if is_unclear and not self.scenario.in_doubt:
            mission = [("unclear",), *(fact for fact in mission if fact[:2] not in _FIRST_CLAUSE_WANTS)]
        return graph, dict.fromkeys([*graph.facts(), *mission])
