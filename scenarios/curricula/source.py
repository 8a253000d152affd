"""Where a curriculum's new scenarios come from: the `train` split, less the user's own hold-outs."""

from collections.abc import Callable, Mapping
from random import Random
from typing import Any

from ...core.errors import InputError
from ...core.registry import lookup
from ...envs.scenario import Scenario
from ..generator import Generator
from ..holdouts import HoldOuts

_MAX_HELD = 5000


class Source:
    def __init__(self, world: str, seed: int, parameters: Mapping[str, Any], held: HoldOuts | None) -> None:
        self.seed, self.held, self.parameters = seed, held, dict(parameters)
        self._type: type[Generator[Any]] = lookup(world).load("generator")
        self.generator = self.checked({})
        self._variants: dict[str, Generator[Any] | None] = {}
        self.drawn = 0
        """How far along the seed's sequence it is."""

    def checked(self, changes: Mapping[str, Any]) -> Generator[Any]:
        """The generator with some parameters changed. It refuses those that allow no training scenario."""
        generator = self._type("train", {**self.parameters, **changes})
        generator.check_feasible()
        return generator

    def variant(self, changes: Mapping[str, Any]) -> Generator[Any] | None:
        """The generator with some parameters changed, unless they allow no scenario."""
        if (key := repr(changes)) not in self._variants:
            try:
                generator = self.checked(changes)
                self._allowed(lambda attempt: generator(self.seed, attempt))
                self._variants[key] = generator
            except InputError:
                self._variants[key] = None
        return self._variants[key]

    def make(self, generator: Generator[Any] | None = None) -> Scenario:
        def following(_: int) -> Scenario:
            self.drawn += 1
            return (generator or self.generator)(self.seed, self.drawn - 1)

        return self._allowed(following)

    def mutate(self, scenario: Scenario, random: Random) -> Scenario:
        mutant = self.generator.mutate(scenario, random)
        return scenario if self.held and self.held.holds(mutant) else mutant

    def _allowed(self, make: Callable[[int], Scenario]) -> Scenario:
        for attempt in range(_MAX_HELD):
            scenario = make(attempt)
            if not (self.held and self.held.holds(scenario)):
                return scenario
        raise InputError(f"the hold-outs fit all of {_MAX_HELD} scenarios of the split 'train'")
