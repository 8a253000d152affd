"""A scenario's traits: what can be said of it in any world, such as its task type or a command it needs."""

import re
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from ...envs.episode import PackedScenario, pack
from ...envs.lazy_scenario import LazyScenario
from ...envs.scenario import Scenario
from .buffer import Buffer
from .source import ScenarioSource

MAX_TRAITS = 32
NO_TRAIT = 0
"""The code that pads a scenario's list of traits."""
TRAIT_PHRASES = {
    "task": "tasks of the type '{}'",
    "surprise": "scenarios with the surprise '{}'",
    "hardness": "tasks with the hardness '{}'",
    "domain": "scenarios in the domain '{}'",
    "needs": "scenarios that need the command '{}'",
    "combination": "the combination '{}'",
    "size": "the {} quarter of places",
    "length": "the {} quarter of solutions",
}
"""The phrase for each kind of trait. If two traits explain the same failures, the earlier kind is named."""
_REFERENCE_SAMPLE = 100
"""How many scenarios are generated to find the usual range of sizes and of witness lengths."""


class Trait(NamedTuple):
    """Something that is true of a scenario, such as `Trait("needs", "heat")`. It prints as a phrase."""

    kind: str
    value: str

    def __str__(self) -> str:
        return TRAIT_PHRASES[self.kind].format(self.value)


class _Quartiles(NamedTuple):
    """The bounds of the middle half of a sample."""

    lower: float
    upper: float


class TraitTable:
    """The traits of a buffer's rows, as integer codes. A row's traits are worked out when first needed."""

    def __init__(self, source: ScenarioSource, buffer: Buffer) -> None:
        self._source = source
        self._buffer = buffer
        self.codes: dict[Trait, int] = {}
        """The code of each trait met so far. Codes count from 1, in the order that the traits were met."""
        self._table = np.zeros((0, MAX_TRAITS), np.int64)
        """int64 (buffer.size, MAX_TRAITS): each row's codes, padded with `NO_TRAIT`."""
        self._serials = np.zeros(0, np.int64)
        """int64 (buffer.size,): the serial number of the scenario that each row of `_table` describes."""

    def traits_of(self, scenario: Scenario) -> list[Trait]:
        """Return the traits of any scenario, whether or not it is in the buffer."""
        return self._traits_of_packed(pack(scenario))

    def traits_of_lazy(self, lazy: LazyScenario) -> list[Trait]:
        """Return the traits of a scenario that may not be made yet, which spares packing some."""
        return self._traits_of_packed(lazy.packed())

    def _traits_of_packed(self, packed: PackedScenario) -> list[Trait]:
        scenario = packed.scenario
        tags = scenario.tags
        traits = [Trait(kind, tags[kind]) for kind in ("task", "domain", "combination") if kind in tags]
        traits += [Trait("surprise", name) for name in tags.get("surprises", "").split(",") if name]
        traits += [Trait("hardness", name) for name in tags.get("hardness", "").split(",") if name]

        usual_sizes, usual_lengths = self._quartiles
        size = _size_of(packed)
        if size < usual_sizes.lower:
            traits.append(Trait("size", "smallest"))
        elif size > usual_sizes.upper:
            traits.append(Trait("size", "largest"))
        length = len(scenario.witness)
        if length < usual_lengths.lower:
            traits.append(Trait("length", "shortest"))
        elif length > usual_lengths.upper:
            traits.append(Trait("length", "longest"))

        verbs = {verb_of(command) for command in set(scenario.witness)}
        traits += [Trait("needs", verb) for verb in sorted(verbs)]
        return traits[:MAX_TRAITS]

    def rows_with(self, trait: Trait) -> Array:
        """Return a bool array of shape `(len(buffer),)` that marks the scenarios with this trait."""
        codes = self.codes_of_rows(np.arange(len(self._buffer)))
        if trait not in self.codes:
            return np.zeros(len(codes), bool)
        mask: Array = (codes == self.codes[trait]).any(axis=1)
        return mask

    def codes_of_rows(self, rows: Array) -> Array:
        """Return an int64 array of shape `(len(rows), MAX_TRAITS)` with these rows' codes."""
        buffer = self._buffer
        if len(self._serials) != buffer.size:
            self._table = np.zeros((buffer.size, MAX_TRAITS), np.int64)
            self._serials = np.full(buffer.size, -1)
        stale_rows = rows[self._serials[rows] != buffer["serial"][rows]]
        for row in stale_rows.tolist():
            traits = self.traits_of_lazy(buffer.scenarios[row])
            codes = [self.codes.setdefault(trait, len(self.codes) + 1) for trait in traits]
            self._table[row] = codes + [NO_TRAIT] * (MAX_TRAITS - len(codes))
            self._serials[row] = buffer["serial"][row]
        return self._table.take(rows, axis=0)

    @cached_property
    def _quartiles(self) -> tuple[_Quartiles, _Quartiles]:
        """The quartiles of size and of witness length, for the curriculum's parameters."""
        sample = [
            LazyScenario(self._source.generator, 0, index).packed() for index in range(_REFERENCE_SAMPLE)
        ]
        sizes = [_size_of(packed) for packed in sample]
        lengths = [len(packed.scenario.witness) for packed in sample]
        return _quartiles_of(sizes), _quartiles_of(lengths)


def verb_of(command: str) -> str:
    """Return a command's first word in lower case, or "" if it has none."""
    word = re.search(r"[^\W\d]+", command)
    return word[0].lower() if word else ""


def _size_of(packed: PackedScenario) -> int:
    """Return the bytes in a scenario's packed arrays, which is a measure of size that every world has.

    The arrays that the world shares between scenarios are not counted.
    """
    arrays = packed.arrays._asdict()
    return sum(array.nbytes for name, array in arrays.items() if name not in packed.world.shared)


def _quartiles_of(values: list[int]) -> _Quartiles:
    return _Quartiles(*np.quantile(values, [0.25, 0.75]).tolist())
