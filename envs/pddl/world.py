"""Puts the PDDL world's parts together as a `World`."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ...core.jit import Array
from ..world import World
from .rules import Machine, States
from .scenario import PddlScenario
from .tensors import PddlTensors
from .text import ONLY_SLOT, FactsView, TextView


class Pddl(World[PddlScenario, States]):
    scenario_type = PddlScenario
    pixels = (384, 512)
    state = ("state",)
    shared = ("machine",)

    def pack(self, scenario: PddlScenario, status: Array) -> States:
        machine = Machine(scenario.task)
        arrays = States(machine, np.array([int(scenario.id, 16)], np.uint64), machine.start.reshape(1, -1))
        machine.step(arrays.state, judged := status.copy(), ONLY_SLOT, np.array([-1], np.int64))
        status["progress"] = judged["progress"]
        return arrays

    def text(self, scenario: PddlScenario) -> TextView:
        return TextView(scenario)

    def facts(self, scenario: PddlScenario) -> FactsView:
        return FactsView(scenario)

    def tensors(self, packed: Sequence[States]) -> PddlTensors:
        return PddlTensors(packed)

    def look(self, scenario: PddlScenario, arrays: States) -> Array:
        from .draw import draw_facts  # pygame loads only for those who draw.

        return draw_facts(arrays, self.pixels)

    def draw(self, scenario: PddlScenario, arrays: States, command: str, reply: str) -> Array:
        from .draw import draw_episode

        return draw_episode(arrays, command, reply)

    def sights(self, scenario: PddlScenario, arrays: States, reply: str) -> Iterable[Hashable]:
        return ()  # Nothing is hidden.


PDDL = Pddl()
