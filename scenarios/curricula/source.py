"""Where a curriculum's new scenarios come from: the `train` split, less the user's own hold-outs."""

from collections.abc import Callable, Mapping
from functools import partial
from random import Random
from typing import Any

from pydantic import BaseModel

from ...core.errors import InputError
from ...core.registry import lookup
from ...envs.lazy_scenario import LazyScenario
from ...envs.scenario import Scenario
from ..generator import Generator
from ..holdouts import HoldOuts

_MAX_HELD_OUT_IN_A_ROW = 5000


class ScenarioSource:
    """Generates and mutates a world's training scenarios, and never gives one that is held out."""

    def __init__(
        self, world: str, seed: int, parameters: Mapping[str, Any], hold_outs: HoldOuts | None
    ) -> None:
        self.seed = seed
        self.drawn = 0
        """How many scenarios of the seed's sequence have been used."""
        self._hold_outs = hold_outs
        self._parameters = dict(parameters)
        self._generator_type: type[Generator[Any]] = lookup(world).load("generator")
        self._variants: dict[str, Generator[Any] | None] = {}
        self._view = "text"
        self._generators: list[Generator[Any]] = []
        self.generator = self.generator_with({})
        """The generator with the user's own parameters."""

    def generator_with(self, changes: Mapping[str, Any]) -> Generator[Any]:
        """Return a generator with some parameters changed. Raises `InputError` if they allow no scenario."""
        generator = self._generator_type("train", {**self._parameters, **changes}).for_view(self._view)
        generator.check_feasible()
        self._generators.append(generator)
        return generator

    def for_view(self, view: str) -> None:
        """From now on, give only tasks that this view can express."""
        self._view = view
        for generator in self._generators:
            generator.for_view(view)

    def variant(self, changes: Mapping[str, Any]) -> Generator[Any] | None:
        """Like `generator_with`, but cached. Returns None if there is no scenario, or all are held out."""
        key = repr(changes)
        if key not in self._variants:
            try:
                generator = self.generator_with(changes)
                self._first_allowed(partial(LazyScenario, generator, self.seed))
                self._variants[key] = generator
            except InputError:
                self._variants[key] = None
        return self._variants[key]

    def make(self, generator: Generator[Any] | None = None) -> LazyScenario:
        """Return the next scenario of the seed's sequence, from this generator or else the usual one."""

        def draw_next(_attempt: int) -> LazyScenario:
            self.drawn += 1
            return LazyScenario(generator or self.generator, self.seed, self.drawn - 1)

        return self._first_allowed(draw_next)

    def mutate(self, scenario: Scenario, rng: Random) -> Scenario:
        """Return a small edit of a scenario, or the scenario itself if that edit cannot be played."""
        mutant = self.generator.mutate(scenario, rng)
        if self.is_held_out(mutant) or (self.generator.is_numbered and mutant.needs_words):
            return scenario
        return mutant

    def is_held_out(self, scenario: Scenario) -> bool:
        """Whether the user's hold-outs keep this scenario from the learner."""
        return self._hold_outs is not None and self._hold_outs.holds(scenario)

    def _first_allowed(self, draw: Callable[[int], LazyScenario]) -> LazyScenario:
        """Call `draw(0)`, `draw(1)` and so on, and return the first scenario that is not held out."""
        for attempt in range(_MAX_HELD_OUT_IN_A_ROW):
            lazy = draw(attempt)
            if self._hold_outs is None or not self._hold_outs.holds(lazy.scenario):
                return lazy
        raise InputError(f"the hold-outs fit all of {_MAX_HELD_OUT_IN_A_ROW} scenarios of the split 'train'")


def with_tags(scenario: Scenario, **tags: str) -> Scenario:
    """Return a copy of a scenario with some more tags."""
    # Pydantic's own copy skips the scenario's checks. That is quick, and safe since no rule reads a tag.
    return BaseModel.model_copy(scenario, update={"tags": scenario.tags | tags})
