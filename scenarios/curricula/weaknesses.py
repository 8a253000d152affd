"""Finds a learner's weaknesses: the traits of scenarios that go with its failures.

The evidence for a trait is its G statistic: twice the gain in log likelihood when the scenarios with the
trait and those without it have separate failure rates.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.jit import Array
from .buffer import Buffer
from .traits import MAX_TRAITS, NO_TRAIT, TRAIT_PHRASES, Trait, TraitTable

_MAX_RECENT_SCENARIOS = 500
_MAX_WEAKNESSES = 3
_MIN_EVIDENCE = 11
"""The least G statistic of a weakness. A harmless trait reaches it by luck about once in 2,000 times."""
_TIE_DECIMALS = 6
"""G statistics that agree to this many decimals are a tie."""
_EPSILON = 1e-12


@dataclass(frozen=True)
class Weakness:
    """A trait whose scenarios the learner fails more often than the rest. It prints as a sentence."""

    trait: Trait
    scenarios: int
    """How many of the scenarios played lately have the trait."""
    failure_rate: float
    """The failure rate on those scenarios."""
    other_failure_rate: float
    """The failure rate on the scenarios that have neither this trait nor a clearer weakness's trait."""
    evidence: float
    """The G statistic."""
    missed: str
    """The verb that should have been used at the first wrong step of most of these failures, or ""."""

    def __str__(self) -> str:
        text = (
            f"It fails on {self.trait}: {self.failure_rate:.0%} of {self.scenarios}, "
            f"against {self.other_failure_rate:.0%} of the others."
        )
        if self.missed:
            text += f" Its first wrong step is mostly where '{self.missed}' was due."
        return text


def is_sampled(serials: Any, stride: int) -> Any:
    """Return whether a serial number, or each of an array, is among the one in `stride` that is looked at."""
    return serials % stride == 0


def find_weaknesses(buffer: Buffer, traits: TraitTable, stride: int = 1) -> list[Weakness]:
    """Return the weaknesses that the recently played scenarios show, the clearest first.

    The first weakness is the trait that best separates failures from successes. Each further weakness is the
    best trait among the scenarios that have none of the earlier traits. It looks at one scenario in `stride`.
    """
    played = np.flatnonzero((buffer["tries"] > 0) & is_sampled(buffer["serial"], stride))
    oldest_first = np.argsort(buffer["seen"][played], kind="stable")
    rows = played[oldest_first[-_MAX_RECENT_SCENARIOS:]]
    codes = traits.codes_of_rows(rows)
    failures = 1 - buffer.success_rates[rows]

    weaknesses: list[Weakness] = []
    while len(rows) and len(weaknesses) < _MAX_WEAKNESSES:
        evidence = _evidence_by_code(codes, failures)
        best_evidence = float(evidence.max())
        if best_evidence < _MIN_EVIDENCE:
            break
        best_codes = set(np.flatnonzero(evidence == best_evidence).tolist())
        tied = [trait for trait, code in traits.codes.items() if code in best_codes]
        trait = min(tied, key=_naming_order)
        has_trait = (codes == traits.codes[trait]).any(axis=1)

        # Of the tied traits, prefer needing the verb that these episodes missed, since that explains most.
        verb = _usually_missed_verb(buffer, rows[has_trait & (failures > 0)])
        if Trait("needs", verb) in tied:
            trait = Trait("needs", verb)
            has_trait = (codes == traits.codes[trait]).any(axis=1)

        others = ~has_trait
        weakness = Weakness(
            trait=trait,
            scenarios=int(has_trait.sum()),
            failure_rate=float(failures[has_trait].mean()),
            other_failure_rate=float(failures[others].mean()),
            evidence=best_evidence,
            missed=verb,
        )
        weaknesses.append(weakness)
        rows, codes, failures = rows[others], codes[others], failures[others]
    return weaknesses


def _naming_order(trait: Trait) -> tuple[int, str]:
    """Return a sort key for tied traits: by their kind's place in `TRAIT_PHRASES`, then by value."""
    return list(TRAIT_PHRASES).index(trait.kind), trait.value


def _usually_missed_verb(buffer: Buffer, failed_rows: Array) -> str:
    """Return the verb that was missed in more than half of these rows, or ""."""
    verbs: Counter[str] = Counter(buffer.missed[row] for row in failed_rows.tolist())
    for verb, count in verbs.items():
        if count > len(failed_rows) / 2:
            return verb
    return ""


def _evidence_by_code(codes: Array, failures: Array) -> Array:
    """Return each trait's G statistic, or 0 for a trait whose scenarios fail no more often than the rest.

    `codes` has shape `(scenarios, MAX_TRAITS)` and `failures` `(scenarios,)`. The result is indexed by code.
    """
    counts = np.bincount(codes.ravel())
    failed = np.bincount(codes.ravel(), failures.repeat(MAX_TRAITS))
    counts[NO_TRAIT] = 0
    failed[NO_TRAIT] = 0
    total = len(failures)
    total_failed = failures.sum()

    with_two_rates = _log_likelihood(failed, counts) + _log_likelihood(total_failed - failed, total - counts)
    with_one_rate = _log_likelihood(np.array(total_failed), np.array(total))
    fails_more_often = failed * total > total_failed * counts
    evidence: Array = np.where(fails_more_often, 2 * (with_two_rates - with_one_rate), 0).round(_TIE_DECIMALS)
    return evidence


def _log_likelihood(failed: Array, counts: Array) -> Array:
    """Return the log likelihood of `failed` failures in `counts` scenarios, at the rate `failed / counts`."""
    rate = np.clip(failed / np.maximum(counts, 1), _EPSILON, 1 - _EPSILON)
    likelihood: Array = failed * np.log(rate) + (counts - failed) * np.log1p(-rate)
    return likelihood
