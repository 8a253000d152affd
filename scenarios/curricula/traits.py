"""What can be said of a scenario of any world, and which of those things go with failure."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from ...envs.episode import PackedScenario
from ...envs.scenario import Scenario
from .buffer import Buffer
from .source import Source

_REFERENCE, _RECENT, _MAX_TRAITS, _MAX_WEAKNESSES = 100, 500, 32, 3
_EVIDENCE = 11
"""The least G statistic. Chance gives one trait as much, in the direction of failure, once in 2,000 times."""
_WORDS = {
    "task": "tasks of the type {}",
    "surprise": "scenarios with the surprise {}",
    "domain": "scenarios in the domain {}",
    "needs": "scenarios that need the command {}",
    "combination": "the combination {}",
    "size": "the {} quarter of places",
    "length": "the {} quarter of solutions",
}
"""Of traits that explain the same failures equally well, the earlier kind is named."""


class Trait(NamedTuple):
    kind: str
    value: str

    def __str__(self) -> str:
        return _WORDS[self.kind].format(self.value if self.kind in ("size", "length") else f"'{self.value}'")


@dataclass(frozen=True)
class Weakness:
    trait: Trait
    scenarios: int
    """How many of those played lately have the trait."""
    failure_rate: float
    other_failure_rate: float
    """Among those with neither this trait nor that of a greater weakness."""
    evidence: float
    """The G statistic."""
    missed: str
    """The verb that was due at the first wrong step of most of these failures, if there is one."""

    def __str__(self) -> str:
        return (
            f"It fails on {self.trait}: {self.failure_rate:.0%} of {self.scenarios}, "
            f"against {self.other_failure_rate:.0%} of the others."
        ) + (f" Its first wrong step is mostly where '{self.missed}' was due." if self.missed else "")


def verb_of(command: str) -> str:
    found = re.search(r"[^\W\d]+", command)
    return found[0].lower() if found else ""


def _measures(scenario: Scenario) -> tuple[int, int]:
    """Its size, which in every world is that of its arrays, and its witness's length."""
    packed = PackedScenario(scenario)
    own = [array for name, array in packed.arrays._asdict().items() if name not in packed.world.shared]
    return sum(array.nbytes for array in own), len(scenario.witness)


class Traits:
    """Those of a buffer's rows, worked out only when they are asked for."""

    def __init__(self, source: Source, buffer: Buffer) -> None:
        self._source, self._buffer = source, buffer
        self._codes: dict[Trait | None, int] = {None: 0}
        self._table, self._serials = np.zeros((0, _MAX_TRAITS), np.int64), np.zeros(0, np.int64)

    def of(self, scenario: Scenario) -> list[Trait]:
        tags = scenario.tags
        traits = [Trait(kind, tags[kind]) for kind in ("task", "domain", "combination") if kind in tags]
        traits += [Trait("surprise", name) for name in tags.get("surprises", "").split(",") if name]
        extremes = ("size", "smallest", "largest"), ("length", "shortest", "longest")
        for (kind, least, most), measure, (low, high) in zip(
            extremes, _measures(scenario), self._quartiles, strict=True
        ):
            if not low <= measure <= high:
                traits.append(Trait(kind, least if measure < low else most))
        verbs = sorted(set(map(verb_of, set(scenario.witness))))
        return [*traits, *(Trait("needs", verb) for verb in verbs)][:_MAX_TRAITS]

    def having(self, trait: Trait) -> Array:
        """A mask of the buffer's rows."""
        mask: Array = (self._coded(np.arange(len(self._buffer))) == self._codes.get(trait, -1)).any(axis=1)
        return mask

    def weaknesses(self) -> list[Weakness]:
        """The trait that best parts failures from successes, then the best among the scenarios without it."""
        buffer = self._buffer
        rows = np.flatnonzero(buffer["tries"])
        rows = rows[np.argsort(buffer["seen"][rows], kind="stable")[-_RECENT:]]
        table, failures = self._coded(rows), 1 - buffer.rates[rows]
        found: list[Weakness] = []
        while len(rows) and len(found) < _MAX_WEAKNESSES:
            counts = np.bincount(table.ravel())
            failed = np.bincount(table.ravel(), failures.repeat(_MAX_TRAITS))
            counts[0] = failed[0] = 0
            evidence = _evidence(failed, counts, failures.sum(), len(rows)).round(6)
            if evidence.max() < _EVIDENCE:
                break
            traits = list(self._codes)
            tied = [trait for code in np.flatnonzero(evidence == evidence.max()) if (trait := traits[code])]
            has = (table == self._codes[min(tied, key=_plainness)]).any(axis=1)
            verb = self._usually_missed(rows[has & (failures > 0)])
            trait = min(tied, key=lambda one: (one != ("needs", verb), _plainness(one)))
            has = (table == self._codes[trait]).any(axis=1)
            rates = float(failures[has].mean()), float(failures[~has].mean())
            found.append(Weakness(trait, int(has.sum()), *rates, float(evidence.max()), verb))
            rows, table, failures = rows[~has], table[~has], failures[~has]
        return found

    def _usually_missed(self, rows: Array) -> str:
        verbs = Counter(map(self._buffer.missed.__getitem__, rows.tolist()))
        return next((verb for verb, count in verbs.items() if 2 * count > len(rows)), "")

    def _coded(self, rows: Array) -> Array:
        buffer = self._buffer
        if len(self._serials) != buffer.size:
            self._table = np.zeros((buffer.size, _MAX_TRAITS), np.int64)
            self._serials = np.full(buffer.size, -1)
        for row in rows[self._serials[rows] != buffer["serial"][rows]].tolist():
            codes = [self._codes.setdefault(one, len(self._codes)) for one in self.of(buffer.scenarios[row])]
            self._table[row] = codes + [0] * (_MAX_TRAITS - len(codes))
            self._serials[row] = buffer["serial"][row]
        return self._table.take(rows, axis=0)

    @cached_property
    def _quartiles(self) -> list[list[float]]:
        reference = [_measures(self._source.generator(0, index)) for index in range(_REFERENCE)]
        quartiles: list[list[float]] = np.quantile(reference, [0.25, 0.75], axis=0).T.tolist()
        return quartiles


def _plainness(trait: Trait) -> tuple[int, str]:
    return list(_WORDS).index(trait.kind), trait.value


def _evidence(failed: Array, counts: Array, all_failed: float, total: int) -> Array:
    """For each trait, the G statistic of its having a failure rate of its own, or 0 unless that is higher."""
    parted = _fit(failed, counts) + _fit(all_failed - failed, total - counts)
    whole = _fit(np.array(all_failed), np.array(total))
    return np.where(failed * total > all_failed * counts, 2 * (parted - whole), 0)


def _fit(failed: Array, counts: Array) -> Array:
    """The log likelihood of so many failures, at their own rate."""
    rate = np.clip(failed / np.maximum(counts, 1), 1e-12, 1 - 1e-12)
    fit: Array = failed * np.log(rate) + (counts - failed) * np.log1p(-rate)
    return fit
