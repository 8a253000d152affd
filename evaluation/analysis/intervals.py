"""95% confidence intervals for success rates and their differences, from a cluster bootstrap.

Episodes in one layout rise and fall together, so a layout is a cluster, and the bootstrap resamples whole
layouts. The bootstrap supplies only the standard error. Its percentiles would be too narrow with few layouts,
and would have no width at all for an agent that always wins.
"""

from collections.abc import Iterable
from math import hypot, sqrt
from statistics import NormalDist
from typing import TypedDict

import numpy as np

MIN_LAYOUTS = 10
"""Reports warn of an interval that rests on fewer layouts than this."""
FEW_LAYOUTS_WARNING = (
    f"Intervals are rough with fewer than {MIN_LAYOUTS} layouts, and with one they hold only for it."
)
_RESAMPLES = 2000
_RESAMPLES_AT_ONCE = 100
_NO_VARIANCE = 1e-12
_PRIOR_CLUSTERS = 0.5
"""How many clusters' worth of evidence it counts for, to suppose that a cluster's episodes all end alike."""
_SMALL_T_CRITICAL_VALUES = {1: 12.706, 2: 4.303, 3: 3.182}
"""Critical values for the few degrees of freedom at which the series in `t_critical_value` is inaccurate."""


class Estimate(TypedDict):
    """A value, its 95% interval, and the number of episodes or pairs that it rests on."""

    value: float
    interval: tuple[float, float]
    count: int


class ClusteredSample:
    """Weighted values, such as wins, summed within each cluster. An empty sample is falsy.

    Clusters with equal sums are counted rather than listed, so the memory used stays small. Such
    clusters are called one kind.

    Args:
        rows: For each kind of cluster: how many values it has, their total weight, their weighted sum, and
            how many clusters are of that kind.

    Attributes:
        count: The number of values.
        clusters: The number of clusters.
    """

    def __init__(self, rows: Iterable[tuple[int, float, float, int]]) -> None:
        # Each column is (kinds of cluster,) float64.
        sizes, weights, sums, frequencies = np.array(sorted(rows), float).reshape(-1, 4).T
        self._weights = weights
        self._sums = sums
        self._frequencies = frequencies
        self.count = int(sizes @ frequencies)
        self.clusters = int(frequencies.sum())

    def __bool__(self) -> bool:
        return self.count > 0

    @property
    def mean(self) -> float:
        """The weighted mean of all the values."""
        return float(self._sums @ self._frequencies / (self._weights @ self._frequencies))

    def bootstrap_variance(self) -> float:
        """Return the variance of the mean when clusters are resampled, with Bessel's correction."""
        rng = np.random.default_rng(0)
        probabilities = self._frequencies / self.clusters
        means = []
        for _ in range(_RESAMPLES // _RESAMPLES_AT_ONCE):
            # (resamples, kinds of cluster) int64: how many clusters of each kind a resample drew.
            drawn = rng.multinomial(self.clusters, probabilities, _RESAMPLES_AT_ONCE)
            means.append(drawn @ self._sums / (drawn @ self._weights))
        return float(np.concatenate(means).var() * self.clusters / (self.clusters - 1))

    def clusters_with_rarer_outcome(self) -> int:
        """Count the clusters that have a loss if most episodes are won, or else those that have a win."""
        rarer_weights = self._weights - self._sums if self.mean > 0.5 else self._sums
        return int(self._frequencies[rarer_weights > _NO_VARIANCE].sum())

    def estimate(self, low: float, high: float) -> Estimate:
        """Return the mean with this interval."""
        return Estimate(value=self.mean, interval=(low, high), count=self.count)


def wilson_interval(sample: ClusteredSample) -> Estimate:
    """Return a success rate with Wilson's score interval, for the effective sample size."""
    if sample.clusters < 2:
        return sample.estimate(0, 1)
    rate = min(1, sample.mean)
    bernoulli_variance = rate * (1 - rate)
    t_squared_over_n = t_critical_value(sample.clusters - 1) ** 2 / _effective_size(sample, rate)
    centre = rate + t_squared_over_n / 2
    half_width = sqrt(t_squared_over_n * bernoulli_variance + t_squared_over_n**2 / 4)
    low = (centre - half_width) / (1 + t_squared_over_n)
    high = (centre + half_width) / (1 + t_squared_over_n)
    # Rounding must not put the rate outside its interval, or the interval outside 0 to 1.
    return sample.estimate(max(0, min(low, rate)), min(1, max(high, rate)))


def _effective_size(sample: ClusteredSample, rate: float) -> float:
    """Return the number of independent episodes whose mean would vary as much as this sample's does.

    Near a rate of 0 or 1, a sample often misses the few clusters that differ most, and the bootstrap then
    finds too little variance. So the variance is moved towards what it would be if each cluster's episodes
    all ended alike. It moves further at a more extreme rate, or if fewer clusters have the rarer outcome.
    """
    bernoulli_variance = rate * (1 - rate)
    if bernoulli_variance < _NO_VARIANCE:  # All won or all lost, so it moves the whole way.
        return sample.clusters
    observed = max(sample.bootstrap_variance(), bernoulli_variance / sample.count)
    if_all_alike = max(observed, bernoulli_variance / sample.clusters)
    extremeness = (2 * rate - 1) ** 2
    doubt = extremeness * _PRIOR_CLUSTERS / (_PRIOR_CLUSTERS + sample.clusters_with_rarer_outcome())
    return bernoulli_variance / (observed + doubt * (if_all_alike - observed))


def paired_t_interval(differences: ClusteredSample) -> Estimate:
    """Return the mean of paired differences, plus or minus t standard errors."""
    if differences.clusters < 2:
        return differences.estimate(-1, 1)
    # As if half a pair disagreed each way, so that a sample with no disagreement does not look certain.
    adjustment = (differences.count + 2) ** -2
    standard_error = sqrt(differences.bootstrap_variance() + adjustment)
    half_width = t_critical_value(differences.clusters - 1) * standard_error
    return differences.estimate(max(-1, differences.mean - half_width), min(1, differences.mean + half_width))


def newcombe_interval(first: ClusteredSample, second: ClusteredSample) -> Estimate:
    """Return the first success rate less an independent second, with Newcombe's hybrid score interval."""
    first_low, first_high = wilson_interval(first)["interval"]
    second_low, second_high = wilson_interval(second)["interval"]
    difference = first.mean - second.mean
    low = difference - hypot(first.mean - first_low, second_high - second.mean)
    high = difference + hypot(first_high - first.mean, second.mean - second_low)
    return Estimate(value=difference, interval=(low, high), count=min(first.count, second.count))


def t_critical_value(degrees_of_freedom: int) -> float:
    """Return the 97.5th percentile of Student's t distribution, by Abramowitz and Stegun's series 26.7.5."""
    if degrees_of_freedom in _SMALL_T_CRITICAL_VALUES:
        return _SMALL_T_CRITICAL_VALUES[degrees_of_freedom]
    z = NormalDist().inv_cdf(0.975)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(sum(term / degrees_of_freedom**power for power, term in enumerate(terms)))
