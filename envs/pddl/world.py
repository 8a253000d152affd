"""Puts the PDDL world's parts together as a `World`."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ...core.jit import Array
from ...planners.task import format_fact
from ..world import World
from .scenario import PddlScenario
from .simulator import NO_ACTION, PddlArrays, Simulator
from .tensors import PddlTensors
from .text import FactsView, TextView


class Pddl(World[PddlScenario, PddlArrays]):
    """Any classical PDDL task, played one ground action a step."""

    scenario_type = PddlScenario
    pixels = (384, 512)
    state = ("state",)
    shared = ("simulator",)

    def pack(self, scenario: PddlScenario, status: Array) -> PddlArrays:
        simulator = Simulator(scenario.task)
        arrays = PddlArrays(
            simulator=simulator,
            scenario_id=np.array([int(scenario.id, base=16)], np.uint64),
            state=simulator.initial_state.reshape(1, -1),
        )
        # A refused action changes nothing, but has the rules measure how much of the goal holds already.
        trial_status = status.copy()
        simulator.step_one(arrays.state, trial_status, NO_ACTION)
        status["progress"] = trial_status["progress"]
        return arrays

    def text(self, scenario: PddlScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: PddlScenario) -> FactsView:
        return FactsView(scenario)

    def tensors(self, packed: Sequence[PddlArrays]) -> PddlTensors:
        return PddlTensors(packed)

    def look(self, scenario: PddlScenario, arrays: PddlArrays) -> Array:
        from .draw import draw_facts  # Imported here, so that pygame loads only when something is drawn.

        return draw_facts(arrays, self.pixels)

    def draw(self, scenario: PddlScenario, arrays: PddlArrays, command: str, reply: str) -> Array:
        from .draw import draw_episode

        return draw_episode(arrays, command, reply)

    def action_name(self, scenario: PddlScenario, arrays: PddlArrays, action: int) -> str:
        return format_fact(arrays.simulator.actions[action]) if action < len(arrays.simulator.actions) else ""

    def sights(self, scenario: PddlScenario, arrays: PddlArrays, reply: str) -> Iterable[Hashable]:
        return ()  # Nothing is hidden, so nothing is ever discovered.


PDDL = Pddl()
