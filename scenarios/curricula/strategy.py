"""What a curriculum's strategy decides. The base class is also the strategy `uniform`."""

from math import ceil
from random import Random
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, Field

from ...core.jit import Array
from ...core.rng import seeded_rng
from ...envs.lazy_scenario import LazyScenario
from .buffer import MAX_BUFFER, Buffer
from .source import ScenarioSource
from .traits import TraitTable

Share = Annotated[float, Field(ge=0, le=1)]
_UNRATIONED_SLOTS = 64


class Settings(BaseModel, frozen=True, extra="forbid"):
    """The settings that every strategy has."""

    buffer: Annotated[int, Field(ge=1, le=MAX_BUFFER)] = 4000
    """How many scenarios are remembered, with their outcomes."""


class RationedSettings(Settings, frozen=True):
    """The settings of a strategy that works on scenarios in Python, which is far slower than a kernel."""

    ration: bool = True
    """Whether a tensor batch of more than 64 slots gets only as much of that work as 64 slots would."""

    def stride(self, slots: int) -> int:
        """Return n, where one in every n new scenarios gets that work."""
        return ceil(slots / _UNRATIONED_SLOTS) if self.ration else 1


class Strategy:
    """Chooses which scenarios are made, replayed and forgotten.

    Unless a subclass says otherwise, every scenario is a new one, and the oldest is forgotten first.
    """

    settings_type: ClassVar[type[Settings]] = Settings

    def __init__(self, settings: Any, source: ScenarioSource, buffer: Buffer, traits: TraitTable) -> None:
        self.settings = settings
        self.source = source
        self.buffer = buffer
        self.traits = traits
        self.rungs = [source.generator]
        """A generator for each level of difficulty. Only a ladder has more than one."""
        self.rung = 0
        """The index of the rung that new scenarios come from."""
        self.recent_outcomes: list[float] = []
        """The latest successes and failures on that rung."""

    def prepare(self, slots: int = 1) -> None:
        """Get ready for a call of `Curriculum.sample`, `deal` or `stock`. Nothing worked out need be saved.

        For `deal`, `slots` is the size of the batch that is dealt to.
        """

    def new_scenario(self, made: int) -> LazyScenario:
        """Return a scenario to add to the buffer. `made` is how many scenarios were offered to it before."""
        return self.source.make(self.rungs[self.rung])

    def rng_for(self, made: int) -> Random:
        """Return the random numbers for a call of `new_scenario`."""
        return seeded_rng("new", self.source.seed, made)

    def rows_to_replay(self, rng: Random, count: int) -> list[int]:
        """Return the buffer's rows that are to be played again in a sample of `count` scenarios."""
        return []

    def weights(self) -> Array:
        """Return how often a vector environment is to draw each row, as float64 of shape `(len(buffer),)`."""
        return np.ones(len(self.buffer))

    def row_to_evict(self) -> int:
        """Return the row of a full buffer that a new scenario is to replace."""
        return int(self.buffer["serial"].argmin())

    def observe(self, rows: Array, successes: Array) -> None:
        """Take note of some outcomes, which the buffer has already counted."""
