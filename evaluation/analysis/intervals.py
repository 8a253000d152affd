"""95% intervals from a bootstrap that resamples layouts, since episodes in one layout rise and fall together.

The bootstrap gives the standard error. Its own percentiles would be too narrow with few layouts, and would
have no width at all for an agent that always wins.
"""

from collections.abc import Iterable
from math import hypot, sqrt
from statistics import NormalDist
from typing import TypedDict

import numpy as np

FEW_LAYOUTS = 10
ROUGH = f"Intervals are rough with fewer than {FEW_LAYOUTS} layouts, and with one they hold only for it."
_DRAWS, _DRAWS_AT_ONCE = 2000, 100
Interval = tuple[float, float]


class Estimate(TypedDict):
    value: float
    interval: Interval
    count: int
    """Of episodes, or of pairs."""


class ClusteredSample:
    """Layouts that look alike are counted rather than listed, so that its size does not grow with theirs."""

    def __init__(self, rows: Iterable[tuple[int, float, float, int]]) -> None:
        """Each row is a layout's episodes, their weight, their weighted sum, and how many layouts are so."""
        table = np.array(sorted(rows), float).reshape(-1, 4)
        episodes, self._weights, self._sums, self._alike = table.T
        self.count, self.layouts = int(episodes @ self._alike), int(self._alike.sum())

    def __bool__(self) -> bool:
        return self.count > 0

    @property
    def mean(self) -> float:
        return float(self._sums @ self._alike / (self._weights @ self._alike))

    def variance(self) -> float:
        random, chances = np.random.default_rng(0), self._alike / self.layouts
        draws = (
            random.multinomial(self.layouts, chances, _DRAWS_AT_ONCE) for _ in range(_DRAWS // _DRAWS_AT_ONCE)
        )
        means = np.concatenate([drawn @ self._sums / (drawn @ self._weights) for drawn in draws])
        return float(means.var() * self.layouts / (self.layouts - 1))

    def estimate(self, low: float, high: float) -> Estimate:
        return Estimate(value=self.mean, interval=(low, high), count=self.count)


def wilson_interval(sample: ClusteredSample) -> Estimate:
    """Wilson's interval, for as many independent episodes as would have the bootstrap's error."""
    if sample.layouts < 2:
        return sample.estimate(0, 1)
    mean, variance = min(1, sample.mean), sample.variance()
    if (spread := mean * (1 - mean)) < 1e-12:
        size = float(
            sample.layouts
        )  # Nothing shows how alike one layout's episodes are, so assume the worst.
    else:
        size = spread / max(variance, spread / sample.count)
    slack = t_critical_value(sample.layouts - 1) ** 2 / size
    middle, half = mean + slack / 2, sqrt(slack * spread + slack**2 / 4)
    low, high = (middle - half) / (1 + slack), (middle + half) / (1 + slack)
    return sample.estimate(max(0, min(low, mean)), min(1, max(high, mean)))


def paired_t_interval(sample: ClusteredSample) -> Estimate:
    """Of a sample of differences. Half a disagreement each way is added, so that none is not certainty."""
    if sample.layouts < 2:
        return sample.estimate(-1, 1)
    half = t_critical_value(sample.layouts - 1) * sqrt(sample.variance() + (sample.count + 2) ** -2)
    return sample.estimate(max(-1, sample.mean - half), min(1, sample.mean + half))


def newcombe_interval(first: ClusteredSample, second: ClusteredSample) -> Estimate:
    """Of two independent rates, by Newcombe's rule."""
    (low, high), (other_low, other_high) = (
        wilson_interval(first)["interval"],
        wilson_interval(second)["interval"],
    )
    gap = first.mean - second.mean
    return Estimate(
        value=gap,
        interval=(
            gap - hypot(first.mean - low, other_high - second.mean),
            gap + hypot(high - first.mean, second.mean - other_low),
        ),
        count=min(first.count, second.count),
    )


def t_critical_value(freedom: int) -> float:
    """The 97.5th percentile of Student's t: Abramowitz and Stegun's series 26.7.5, where that is close."""
    if freedom < 4:
        return (12.706, 4.303, 3.182)[freedom - 1]
    z = NormalDist().inv_cdf(0.975)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))
