"""The strategies that only choose what to generate next: `uniform`, `ladder` and `failures`."""

from random import Random
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, Field

from ...core.errors import InputError
from ...core.jit import Array
from ...core.rng import pick_weighted
from ...envs.scenario import Scenario
from ..generator import Generator
from .buffer import Buffer
from .source import Source
from .traits import Traits

Share = Annotated[float, Field(ge=0, le=1)]
MAX_BUFFER = 1_000_000
_LOWER_RUNG = 0.05
"""The weight in a bank of a scenario from a rung that is passed."""
_LEAST_FOCUS, _MAX_FOCUS, _MAX_TRIES = 0.8, 0.95, 300
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Settings(BaseModel, frozen=True, extra="forbid"):
    buffer: Annotated[int, Field(ge=1, le=MAX_BUFFER)] = 4000


class Uniform:
    """Every scenario is a new one, and the oldest is the first to be forgotten."""

    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Any, source: Source, buffer: Buffer, traits: Traits) -> None:
        self.settings, self.source, self.buffer, self.traits = settings, source, buffer, traits
        self.rungs, self.rung = [source.generator], 0
        self.recent: list[float] = []
        """The latest outcomes on that rung."""

    def prepare(self) -> None:
        """Called before each sample or restocking. What it works out need not be saved."""

    def new(self, random: Random, number: int) -> Scenario:
        """The next scenario, after so many."""
        return self.source.make(self.rungs[self.rung])

    def replays(self, random: Random, count: int) -> list[int]:
        """The rows to be played again, in a sample of so many."""
        return []

    def weights(self) -> Array:
        """How often a vector environment is to draw each row."""
        return np.ones(len(self.buffer))

    def least_useful(self) -> int:
        return int(self.buffer["serial"].argmin())

    def observe(self, rows: Array, successes: Array) -> None:
        """Called once the buffer has counted these outcomes."""


class LadderSettings(Settings, frozen=True):
    threshold: Share = 0.7
    window: Annotated[int, Field(ge=1, le=1_000_000)] = 32
    rungs: Annotated[tuple[dict[str, Any], ...], Field(min_length=1, max_length=100)] | None = None


class Ladder(Uniform):
    settings_type = LadderSettings

    def __init__(self, settings: LadderSettings, source: Source, buffer: Buffer, traits: Traits) -> None:
        super().__init__(settings, source, buffer, traits)
        self.rungs = list(map(source.checked, settings.rungs)) if settings.rungs else _usual_rungs(source)

    def weights(self) -> Array:
        return np.where(self.buffer["rung"] == self.rung, 1, _LOWER_RUNG)

    def observe(self, rows: Array, successes: Array) -> None:
        window, latest = self.settings.window, successes[self.buffer["rung"][rows] == self.rung].tolist()
        # A report is judged whole, since its order may be that of success.
        self.recent = recent = (self.recent + latest)[-max(window, len(latest)) :]
        passed = len(recent) >= window and sum(recent) / len(recent) >= self.settings.threshold
        if passed and self.rung + 1 < len(self.rungs):
            self.rung, self.recent = self.rung + 1, []


def _usual_rungs(source: Source) -> list[Generator[Any]]:
    rungs: list[Generator[Any]] = []
    for rung in filter(None, map(source.variant, _rungs_up_to(source.generator))):
        if all(rung.parameters != lower.parameters for lower in rungs):
            rungs.append(rung)
    if not rungs:
        raise InputError("no rung of the ladder allows these parameters: give rungs of your own")
    return rungs


def _rungs_up_to(generator: Generator[Any]) -> list[dict[str, Any]]:
    """The world's ladder, ending at the ranges that the user gave and keeping their other parameters."""
    given = generator.parameters.model_dump(exclude_unset=True)
    rungs = []
    for rung in generator.ladder:
        changes = {name: value for name, value in rung.items() if name not in given}
        for name in sorted(rung.keys() & given.keys()):
            if isinstance(given[name], tuple) and set(map(type, given[name])) == {int}:
                changes[name] = tuple(np.minimum(rung[name], given[name]).tolist())
        rungs.append(changes)
    return [*rungs, {name: value for name, value in rungs[-1].items() if name not in given}]


class FailureSettings(Settings, frozen=True):
    focus: Share | None = None


class Failures(Uniform):
    """Most new scenarios have a trait that goes with failure. The rest keep watch for other weaknesses."""

    settings_type = FailureSettings

    def prepare(self) -> None:
        found = self.traits.weaknesses()
        total = sum(weakness.evidence for weakness in found)
        self._aims = {weakness.trait: weakness.evidence / total for weakness in found}
        if not found or self.settings.focus is not None:
            self._focus = self.settings.focus if found else 0
            return
        # Each side's share follows its failure rate: where little else fails, there is little left to find.
        rate = sum(weakness.failure_rate * self._aims[weakness.trait] for weakness in found)
        self._focus = min(max(rate / (rate + found[-1].other_failure_rate), _LEAST_FOCUS), _MAX_FOCUS)

    def new(self, random: Random, number: int) -> Scenario:
        # Those that keep watch are spaced evenly: left to chance, a round would often have none.
        if number * _GOLDEN_RATIO % 1 >= self._focus:
            return self.source.make()
        trait = pick_weighted(random, list(self._aims), list(self._aims.values()))
        # Asking for the trait, where a parameter can, is quicker than waiting for it to come up.
        asked = {"task": "tasks", "surprise": "surprises"}.get(trait.kind)
        generator = self.source.variant({asked: (trait.value,)}) if asked else None
        for _ in range(_MAX_TRIES):
            if trait in self.traits.of(scenario := self.source.make(generator)):
                break
        return scenario

    def weights(self) -> Array:
        weights = np.zeros(len(self.buffer))
        for trait, share in self._aims.items():
            if (has := self.traits.having(trait)).any():
                weights[has] += self._focus * share / has.sum()
        spread: Array = weights + max(0, 1 - weights.sum()) / len(weights)
        return spread
