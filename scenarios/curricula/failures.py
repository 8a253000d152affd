"""The strategy `failures`: new scenarios that are aimed at the learner's weaknesses."""

from random import Random
from typing import Any

import numpy as np

from ...core.jit import Array
from ...core.rng import pick, pick_weighted
from ...envs.lazy_scenario import LazyScenario
from ..generator import Generator
from .strategy import RationedSettings, Share, Strategy
from .traits import Trait
from .weaknesses import Weakness, find_weaknesses, is_sampled

_MIN_FOCUS = 0.8
_MAX_FOCUS = 0.95
_MAX_DRAWS_FOR_A_TRAIT = 300
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_PARAMETER_FOR_TRAIT = {"task": "tasks", "surprise": "surprises"}
"""For a kind of trait, the generator's parameter that asks for it. That is quicker than random draws."""


class FailureSettings(RationedSettings, frozen=True):
    """The settings of `failures`."""

    focus: Share | None = None
    """The share of new scenarios that are aimed at a weakness. By default it follows the failure rates."""


class Failures(Strategy):
    """Aims most new scenarios at a weakness, by giving them a trait that goes with failure.

    The share that is aimed is called the focus. The other scenarios are ordinary, so that further weaknesses
    can show.
    """

    settings_type = FailureSettings

    def prepare(self, slots: int = 1) -> None:
        """Find the weaknesses, and give each a share of the aimed scenarios in proportion to its evidence."""
        self._stride = self.settings.stride(slots)
        weaknesses = find_weaknesses(self.buffer, self.traits, self._stride)
        total = sum(weakness.evidence for weakness in weaknesses)
        self._shares = {weakness.trait: weakness.evidence / total for weakness in weaknesses}
        self._focus = self._focus_for(weaknesses)
        self._known_rows: dict[Trait, Array] = {}

    def new_scenario(self, made: int) -> LazyScenario:
        """Return a scenario with one weakness's trait, or now and then an ordinary one."""
        # Multiples of the golden ratio space the unaimed scenarios evenly. With random draws, a round would
        # often have no unaimed scenario.
        is_aimed = made * _GOLDEN_RATIO % 1 < self._focus
        if not is_aimed:
            return self.source.make()
        rng = self.rng_for(made)
        trait = pick_weighted(rng, list(self._shares), list(self._shares.values()))
        if is_sampled(made + 1, self._stride):  # Its traits will be read anyway, so a search costs less.
            return self._scenario_with(trait)
        return self._without_search(trait, rng)

    def weights(self) -> Array:
        """Give each weakness's scenarios its share of the focus, and spread what is left over all rows."""
        weights = np.zeros(len(self.buffer))
        for trait, share in self._shares.items():
            has_trait = self.traits.rows_with(trait)
            if has_trait.any():
                weights[has_trait] += self._focus * share / has_trait.sum()
        weights += max(0, 1 - weights.sum()) / len(weights)
        return weights

    def _focus_for(self, weaknesses: list[Weakness]) -> float:
        """Return the share of new scenarios to aim at these weaknesses."""
        if not weaknesses:
            return 0
        if self.settings.focus is not None:
            return float(self.settings.focus)
        # Aimed and ordinary scenarios get shares in proportion to their failure rates. If ordinary scenarios
        # seldom fail, there are few weaknesses left to find.
        weak_rate = sum(weakness.failure_rate * self._shares[weakness.trait] for weakness in weaknesses)
        other_rate = weaknesses[-1].other_failure_rate
        return min(max(weak_rate / (weak_rate + other_rate), _MIN_FOCUS), _MAX_FOCUS)

    def _generator_of(self, trait: Trait) -> Generator[Any] | None:
        """Return a generator whose parameters ask for the trait, if there is one."""
        if trait.kind not in _PARAMETER_FOR_TRAIT:
            return None
        return self.source.variant({_PARAMETER_FOR_TRAIT[trait.kind]: (trait.value,)})

    def _without_search(self, trait: Trait, rng: Random) -> LazyScenario:
        """Return a new scenario if a generator can be asked for the trait, or else one known to have it."""
        generator = self._generator_of(trait)
        if generator:
            return self.source.make(generator)
        if trait not in self._known_rows:
            rows = np.flatnonzero(is_sampled(self.buffer["serial"], self._stride))
            has_trait = (self.traits.codes_of_rows(rows) == self.traits.codes[trait]).any(axis=1)
            self._known_rows[trait] = rows[has_trait]
        rows = self._known_rows[trait]
        return self.buffer.scenarios[rows.item(pick(rng, range(len(rows))))]

    def _scenario_with(self, trait: Trait) -> LazyScenario:
        """Draw scenarios until one has the trait. If it is too rare, return the last one drawn."""
        generator = self._generator_of(trait)
        for _ in range(_MAX_DRAWS_FOR_A_TRAIT):
            lazy = self.source.make(generator)
            if trait in self.traits.traits_of_lazy(lazy):
                break
        return lazy
