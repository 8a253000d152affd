"""The strategies that only choose what to generate next: `uniform`, `ladder` and `failures`."""

from random import Random
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, Field

from ...core.errors import InputError
from ...core.jit import Array
from ...envs.scenario import Scenario
from ..generate import Generator, pick_weighted
from .buffer import Buffer
from .source import Source
from .traits import Trait, Traits

Share = Annotated[float, Field(ge=0, le=1)]
MOST_BUFFER = 1_000_000
_LOWER_RUNG = 0.05
"""The weight in a bank of a scenario from a rung that is passed."""
_MOST_TRIES = 300


class Settings(BaseModel, frozen=True, extra="forbid"):
    buffer: Annotated[int, Field(ge=1, le=MOST_BUFFER)] = 4000


class Progress(BaseModel, extra="forbid"):
    """What a strategy remembers, beside the buffer."""

    rung: Annotated[int, Field(ge=0)] = 0
    recent: list[Share] = []
    """The latest outcomes on that rung."""
    aims: list[tuple[Trait, Annotated[float, Field(gt=0, le=1)]]] | None = None
    """The traits that go with failure, with their shares of the evidence. None after new outcomes."""


class Uniform:
    """Every scenario is a new one, and the oldest is the first to be forgotten."""

    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Any, source: Source, buffer: Buffer, traits: Traits) -> None:
        self.settings, self.source, self.buffer, self.traits = settings, source, buffer, traits
        self.progress = Progress()
        self.rungs = [source.generator]

    def new(self, random: Random) -> Scenario:
        return self.source.make(self.rungs[self.progress.rung])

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
        self.rungs = []
        for changes in settings.rungs or ():
            self.rungs.append(source.checked(changes))
        for changes in () if settings.rungs else _rungs_up_to(source.generator):
            rung = source.variant(changes)
            if rung and all(rung.parameters != lower.parameters for lower in self.rungs):
                self.rungs.append(rung)
        if not self.rungs:
            raise InputError("no rung of the ladder allows these parameters: give rungs of your own")

    def weights(self) -> Array:
        return np.where(self.buffer["rung"] == self.progress.rung, 1, _LOWER_RUNG)

    def observe(self, rows: Array, successes: Array) -> None:
        window, progress = self.settings.window, self.progress
        latest = successes[self.buffer["rung"][rows] == progress.rung].tolist()
        # A report is judged whole, since its order may be that of success.
        progress.recent = recent = (progress.recent + latest)[-max(window, len(latest)) :]
        passed = len(recent) >= window and sum(recent) / len(recent) >= self.settings.threshold
        if passed and progress.rung + 1 < len(self.rungs):
            self.progress = Progress(rung=progress.rung + 1)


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
    focus: Share = 0.8


class Failures(Uniform):
    """Most new scenarios have a trait that goes with failure. The rest keep watch for other weaknesses."""

    settings_type = FailureSettings

    def new(self, random: Random) -> Scenario:
        if not (aims := self._aims()) or random.random() >= self.settings.focus:
            return self.source.make()
        trait = pick_weighted(random, list(aims), list(aims.values()))
        # Asking for the trait, where a parameter can, is quicker than waiting for it to come up.
        asked = {"task": "tasks", "surprise": "surprises"}.get(trait.kind)
        generator = self.source.variant({asked: (trait.value,)}) if asked else None
        for _ in range(_MOST_TRIES):
            if trait in self.traits.of(scenario := self.source.make(generator)):
                break
        return scenario

    def weights(self) -> Array:
        weights = np.zeros(len(self.buffer))
        for trait, share in self._aims().items():
            if (has := self.traits.having(trait)).any():
                weights[has] += self.settings.focus * share / has.sum()
        spread: Array = weights + max(0, 1 - weights.sum()) / len(weights)
        return spread

    def observe(self, rows: Array, successes: Array) -> None:
        self.progress.aims = None

    def _aims(self) -> dict[Trait, float]:
        if self.progress.aims is None:
            found = self.traits.weaknesses()
            total = sum(weakness.evidence for weakness in found)
            self.progress.aims = [(weakness.trait, weakness.evidence / total) for weakness in found]
        return dict(self.progress.aims)
