"""The strategies that play the most useful scenarios again: `plr`, `accel` and `learnability`.

Every array here is float64 of shape `(len(buffer),)`, unless it holds row numbers.
"""

from random import Random
from typing import Annotated

import numpy as np
from pydantic import Field

from ...core.jit import Array
from ...envs.lazy_scenario import LazyScenario
from .source import with_tags
from .strategy import RationedSettings, Settings, Share, Strategy

_UNSCORED_WEIGHT = 10
"""A bank draws a row without a score this many times as often as the average row with a score."""
_MIN_LEARNABILITY = 0.1
"""A score falls below this after three wins and no loss, or the reverse. A new scenario then teaches more."""


class ReplaySettings(Settings, frozen=True):
    """The settings of `plr`, which `accel` and `learnability` have too."""

    replay: Share = 0.8
    """The probability that a sampled scenario is a replay."""
    staleness: Share = 0.3
    """The share of a scenario's weight that comes from how long it has waited, and not from its score."""
    temperature: Annotated[float, Field(ge=0.02, le=100)] = 0.3
    """The lower it is, the more the highest scores are favoured."""


class Plr(Strategy):
    """Prioritized level replay: by the rank of a scenario's score, and by how long it has waited."""

    settings_type = ReplaySettings

    def scores(self) -> Array:
        """Return each row's score, or NaN where it has none yet.

        Until the learner gives scores of its own, the scores are the failure rates. Every scenario can be
        won, so a failure rate is the learner's regret: how far it falls short of the best possible play.
        """
        if np.isnan(self.buffer["score"]).all():
            return np.where(self.buffer["tries"] > 0, 1 - self.buffer.success_rates, np.nan)
        return self.buffer["score"]

    def rows_to_replay(self, rng: Random, count: int) -> list[int]:
        """Decide at random how many of `count` scenarios are replays, and draw that many different rows."""
        scores = self.scores()
        probabilities = self._replay_probabilities(scores)
        wanted = sum(rng.random() < self.settings.replay for _ in range(count))
        totals = probabilities.cumsum()
        rows = []
        for _ in range(min(wanted, np.count_nonzero(probabilities))):
            row = _draw_row(rng, totals)
            if not probabilities[row]:  # It was drawn before. Only now is it worth adding up the rest again.
                totals = probabilities.cumsum()
                row = _draw_row(rng, totals)
            rows.append(row)
            probabilities[row] = 0  # No scenario comes twice in one sample.
        return [row for row in rows if self._is_worth_replaying(scores[row])]

    def weights(self) -> Array:
        """Scale the replay probabilities to average 1, and give the rows without a score much more."""
        scores = self.scores()
        is_unscored = np.isnan(scores)
        scored_count = len(scores) - is_unscored.sum()
        return np.where(is_unscored, _UNSCORED_WEIGHT, self._replay_probabilities(scores) * scored_count)

    def row_to_evict(self) -> int:
        """Return the row with the lowest score or, if several tie, the one that has waited longest.

        A row is spared while its outcome is awaited: it has no score yet, or it is in the present sample. If
        most rows are awaited, the awaited row that has waited longest is returned instead.
        """
        scores = self.scores()
        seen = self.buffer["seen"]
        is_awaited = np.isnan(scores) | (seen > self.buffer.clock)
        if is_awaited.sum() > len(scores) / 2:
            rows = np.flatnonzero(is_awaited)
        else:
            rows = np.flatnonzero(~is_awaited)
            rows = rows[scores[rows] == scores[rows].min()]
        return int(rows[seen[rows].argmin()])

    def _replay_probabilities(self, scores: Array) -> Array:
        """Return each row's probability of being replayed. A row without a score gets 0.

        One distribution favours high scores, and another favours long waits. `staleness` mixes the two.
        """
        probabilities = np.zeros(len(scores))
        rows = np.flatnonzero(~np.isnan(scores))
        if len(rows):
            staleness = self.settings.staleness
            priority = self._priorities(scores[rows], power=1 / self.settings.temperature)
            waited = np.maximum(self.buffer.clock - self.buffer["seen"][rows], 0) + 1
            by_score = (1 - staleness) * priority / priority.sum()
            by_waiting = staleness * waited / waited.sum()
            probabilities[rows] = by_score + by_waiting
        return probabilities

    def _priorities(self, scores: Array, power: float) -> Array:
        """Return one over each score's rank, to a power. Equal scores share the middle of their ranks."""
        distinct, group_sizes = np.unique(-scores, return_counts=True)
        middle_ranks = group_sizes.cumsum() - (group_sizes - 1) / 2
        priorities: Array = (middle_ranks**-power)[distinct.searchsorted(-scores)]
        return priorities

    def _is_worth_replaying(self, score: float) -> bool:
        """Whether to keep a row that was drawn for a replay. If not, a new scenario takes its place."""
        return True


class AccelSettings(RationedSettings, ReplaySettings, frozen=True):
    """The settings of `accel`."""

    mutation: Share = 0.75
    """The share of new scenarios that are mutants."""
    edits: Annotated[int, Field(ge=1, le=100)] = 3
    """How many mutations make a mutant."""


class Accel(Plr):
    """ACCEL: like `plr`, but most new scenarios are mutants of those that would be replayed."""

    settings_type = AccelSettings

    def prepare(self, slots: int = 1) -> None:
        """Ration the mutants to the size of the batch."""
        self._mutant_share = self.settings.mutation / self.settings.stride(slots)

    def new_scenario(self, made: int) -> LazyScenario:
        """Return a mutant of a row that is drawn as for a replay, or else a fresh scenario."""
        rng = self.rng_for(made)
        if rng.random() >= self._mutant_share:
            return self.source.make()
        probabilities = self._replay_probabilities(self.scores())
        if not probabilities.any():
            return self.source.make()
        parent = self.buffer.scenarios[_draw_row(rng, probabilities.cumsum())].scenario
        mutant = parent
        for _ in range(self.settings.edits):
            mutant = self.source.mutate(mutant, rng)
        return LazyScenario.of(with_tags(mutant, parent=parent.id))


class LearnabilitySettings(ReplaySettings, frozen=True):
    """The settings of `learnability`."""

    staleness: Share = 0.1


class Learnability(Plr):
    """Replays by p(1 - p), where p is the probability of success. That is highest where p is a half."""

    settings_type = LearnabilitySettings

    def scores(self) -> Array:
        """Return the expected p(1 - p) of each row, or NaN for a row that has not been played.

        p has Jeffreys' prior, which adds half a win and half a loss, so one outcome does not settle a score.
        """
        tries = self.buffer["tries"]
        wins = self.buffer["wins"]
        expected = (wins + 0.5) * (tries - wins + 0.5) / ((tries + 1) * (tries + 2))
        return np.where(tries > 0, expected, np.nan)

    def _priorities(self, scores: Array, power: float) -> Array:
        return scores**power

    def _is_worth_replaying(self, score: float) -> bool:
        return score > _MIN_LEARNABILITY


def _draw_row(rng: Random, totals: Array) -> int:
    """Draw a row by weight, given the running totals of the weights."""
    return int(totals.searchsorted((1 - rng.random()) * totals[-1]))
