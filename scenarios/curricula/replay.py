"""The strategies that play the most useful scenarios again: `plr`, `accel` and `learnability`."""

from random import Random
from typing import Annotated

import numpy as np
from pydantic import Field

from ...core.jit import Array
from ...envs.scenario import Scenario
from .strategies import Settings, Share, Uniform

_UNSCORED = 10
"""In a bank, a row without a score is drawn this many times as often as the average one."""


class ReplaySettings(Settings, frozen=True):
    replay: Share = 0.8
    staleness: Share = 0.3
    temperature: Annotated[float, Field(ge=0.02, le=100)] = 0.3


class Plr(Uniform):
    """Prioritized level replay: by the rank of a scenario's score, and by how long it has waited."""

    settings_type = ReplaySettings

    def scores(self) -> Array:
        """NaN where there is none yet. Every scenario can be won, so its failure rate is its regret."""
        if np.isnan(self.buffer["score"]).all():
            return np.where(self.buffer["tries"] > 0, 1 - self.buffer.rates, np.nan)
        return self.buffer["score"]

    def replays(self, random: Random, count: int) -> list[int]:
        scores = self.scores()
        chances = self._chances(scores)
        wanted = sum(random.random() < self.settings.replay for _ in range(count))
        rows = []
        for _ in range(min(wanted, np.count_nonzero(chances))):
            rows.append(row := _draw(random, chances))
            chances[row] = 0
        return [row for row in rows if self._is_worth_replay(scores[row])]

    def weights(self) -> Array:
        scores = self.scores()
        unscored = np.isnan(scores)
        return np.where(unscored, _UNSCORED, self._chances(scores) * (len(scores) - unscored.sum()))

    def least_useful(self) -> int:
        """The lowest score goes, but not while its outcome is awaited, unless most are."""
        scores = self.scores()
        awaited = np.isnan(scores) | (self.buffer["seen"] > self.buffer.clock)
        rows = np.flatnonzero(awaited if 2 * awaited.sum() > len(scores) else ~awaited)
        if not awaited[rows[0]]:
            rows = rows[scores[rows] == scores[rows].min()]
        return int(rows[self.buffer["seen"][rows].argmin()])

    def _chances(self, scores: Array) -> Array:
        chances, rows = np.zeros(len(scores)), np.flatnonzero(~np.isnan(scores))
        if len(rows):
            merit = self._merit(scores[rows]) ** (1 / self.settings.temperature)
            waited = np.maximum(self.buffer.clock - self.buffer["seen"][rows], 0) + 1
            staleness = self.settings.staleness
            chances[rows] = (1 - staleness) * merit / merit.sum() + staleness * waited / waited.sum()
        return chances

    def _merit(self, scores: Array) -> Array:
        """One over the rank. Equal scores share the middle of their ranks."""
        _, places, counts = np.unique(-scores, return_inverse=True, return_counts=True)
        merit: Array = (1 / (counts.cumsum() - (counts - 1) / 2))[places]
        return merit

    def _is_worth_replay(self, score: float) -> bool:
        return True


class AccelSettings(ReplaySettings, frozen=True):
    mutation: Share = 0.75
    edits: Annotated[int, Field(ge=1, le=100)] = 3


class Accel(Plr):
    """Most new scenarios are edits of those that would be replayed."""

    settings_type = AccelSettings

    def new(self, random: Random, number: int) -> Scenario:
        chances = self._chances(self.scores())
        if not chances.any() or random.random() >= self.settings.mutation:
            return self.source.make()
        scenario = parent = self.buffer.scenarios[_draw(random, chances)]
        for _ in range(self.settings.edits):
            scenario = self.source.mutate(scenario, random)
        return scenario.model_copy(update={"tags": scenario.tags | {"parent": parent.id}})


class LearnabilitySettings(ReplaySettings, frozen=True):
    staleness: Share = 0.1


class Learnability(Plr):
    """By p(1 - p), where p is the chance of success: most for a scenario that is won half the time."""

    settings_type = LearnabilitySettings

    def scores(self) -> Array:
        """Its expectation under Jeffreys' prior, so that one outcome does not settle the matter."""
        tries, wins = self.buffer["tries"], self.buffer["wins"]
        expected = (wins + 0.5) * (tries - wins + 0.5) / ((tries + 1) * (tries + 2))
        return np.where(tries > 0, expected, np.nan)

    def _merit(self, scores: Array) -> Array:
        return scores

    def _is_worth_replay(self, score: float) -> bool:
        """Not after three like outcomes: a new scenario is then the better bet."""
        return score > 0.1


def _draw(random: Random, chances: Array) -> int:
    totals = chances.cumsum()
    return int((totals / totals[-1]).searchsorted(random.random(), side="right"))
