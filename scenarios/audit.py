"""Measures how much of one set of scenarios, such as a test set, is already in another.

The first set is what was trained on, and the second set is what is tested on. A measure is one respect in
which two scenarios can be the same, such as their layout.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import fmean, median
from typing import Any, NamedTuple

from ..core.errors import InputError, PathLike, did_you_mean
from ..core.rng import stable_hash
from ..envs.scenario import BY_HASH, Scenario, each_scenario
from .files import load_scenarios
from .holdouts import FIELDS, HoldOuts, load_hold_outs
from .ontology import UNTAGGED, Labels, category_of, labels_of, labels_of_parts, split_of
from .splits import CUSTOM, LEVELS

MEASURES = (
    "scenario",  # The scenario's id.
    "situation",  # The place and the goal, whatever the instruction's wording.
    "sentence",  # The instruction's words.
    "pattern",  # The instruction with its names and numbers blanked out.
    "phrasing",  # The tag "phrasing", or the pattern if there is no such tag.
    "task",  # The task type.
    "composition",  # The tag "composition": how the goal is put together, whatever things it is about.
    "combination",  # The tag "combination", or else the task type with the names in the instruction.
    "layout",
    "domain",
    "names",  # The words in the names of things. They count as shared if the first set has them all.
)
"""The respects in which a scenario of the second set can be the same as a scenario of the first."""
_MUST_BE_NEW = {
    "instruction": ("scenario", "phrasing", "sentence"),
    "task": ("scenario", "composition", "combination", "situation"),
    "environment": ("scenario", "layout", "situation"),
    "domain": ("scenario", "domain", "situation"),
}
"""For each test split, the measures that its scenarios may not share with the first set.

The first and last come from the scenario's content, so they find a leak even if its tags are wrong. Those
between are what the split holds out.
"""
_MAX_EXAMPLES = 5
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r'"((?:[^\W\d_]+[ _-]?){1,3}+)\d*"(?!:)')
"""Finds the names in a scenario's JSON: string values of up to three words, such as "coffee table 2".

The group leaves out the final number. A string that is followed by a colon is a key, and does not match.
"""
Scenarios = PathLike | Iterable[object]


class _Measured(NamedTuple):
    """The values by which one scenario is compared with others."""

    hashes: dict[str, int]
    """A hash for each measure that the scenario has a value for. The measure "names" is kept in `names`."""
    names: set[tuple[str, str]]
    """A (world, word) pair for each word in the names of the scenario's things."""


@dataclass
class _Tally:
    """The running figures of the first set, or of one split of the second."""

    witness_lengths: Counter[int] = field(default_factory=Counter)
    layouts: set[int] = field(default_factory=set)
    measured: Counter[str] = field(default_factory=Counter)
    """For each measure, how many scenarios have a value for it. An untagged scenario may have none."""
    shared: Counter[str] = field(default_factory=Counter)
    """For each measure, how many scenarios have a value that the first set has too."""
    leaks: int = 0
    examples: list[dict[str, str]] = field(default_factory=list)

    def count(self, scenario: Scenario) -> None:
        """Count one more scenario."""
        self.witness_lengths[len(scenario.witness)] += 1
        self.layouts.add(stable_hash(scenario.layout_id))

    def count_leak(self, scenario: Scenario, shares: str) -> None:
        """Count a scenario as a leak, because of what it `shares`."""
        self.leaks += 1
        if len(self.examples) < _MAX_EXAMPLES:
            self.examples.append({"id": scenario.id, "instruction": scenario.instruction, "shares": shares})

    def overlap(self) -> dict[str, int | None]:
        """Return how many scenarios share each measure, or None for a measure that no scenario has."""
        return {measure: self.shared[measure] if self.measured[measure] else None for measure in MEASURES}

    def figures(self) -> dict[str, Any]:
        """Return this tally's part of the audit's result."""
        lengths = [length for length in self.witness_lengths.elements() if length > 0]
        witness_length = None
        if lengths:
            witness_length = {
                "mean": fmean(lengths),
                "median": median(lengths),
                "least": min(lengths),
                "most": max(lengths),
            }
        return {
            "scenarios": self.witness_lengths.total(),
            "layouts": len(self.layouts),
            "witness_length": witness_length,
            "leaks": self.leaks,
            "examples": self.examples,
        }


@dataclass
class _FirstSet:
    """What the first set holds, whether as whole scenarios or as parts of their tasks."""

    hashes: set[int] = field(default_factory=set)
    names: set[tuple[str, str]] = field(default_factory=set)
    labels: set[Labels] = field(default_factory=set)
    _labels_by_fields: dict[tuple[str, ...], set[tuple[str, ...]]] = field(default_factory=dict)
    """A cache: for a tuple of field names, `labels` cut down to those fields."""

    def add(self, scenario: Scenario) -> None:
        """Take in a scenario, and each task that it contains."""
        measured = _measure(scenario)
        self.hashes.update(measured.hashes.values())
        self.names |= measured.names
        self.labels.add(labels_of(scenario))
        for part in labels_of_parts(scenario):
            self.labels.add(part)
            for measure in ("task", "combination", "phrasing"):
                self.hashes.add(stable_hash(scenario.world, measure, getattr(part, measure)))

    def has_what_is_held_out(self, scenario: Scenario) -> bool:
        """Whether the first set has the labels that put this scenario in the split `custom`.

        The scenario's tag "held_out" names the fields to compare, such as "task,phrasing". Without that tag,
        all four of `FIELDS` are compared.
        """
        tagged = scenario.tags.get("held_out", "").split(",")
        held_out_fields = [name for name in FIELDS if name in tagged] or list(FIELDS)
        fields = ("world", *held_out_fields)
        cut_down = attrgetter(*fields)
        if fields not in self._labels_by_fields:
            self._labels_by_fields[fields] = set(map(cut_down, self.labels))
        return cut_down(labels_of(scenario)) in self._labels_by_fields[fields]


def must_be_new(split: str) -> tuple[str, ...]:
    """Return the measures that a scenario of this split may not share with the first set."""
    return _MUST_BE_NEW.get(split, ("scenario", "situation"))


def audit(
    first: Scenarios,
    second: Scenarios,
    *,
    level: str | None = None,
    hold_out: PathLike | HoldOuts | None = None,
) -> dict[str, Any]:
    """Check that test scenarios are unseen: count what each split of the second set shares with the first.

    A leak is a scenario of the second set that is in the first, or shares with it what its split holds out.

    Args:
        first: What was trained on, as a path or a list of scenarios.
        second: What is tested on, as a path or a list.
        level: "instruction", "task", "environment" or "domain", to judge all of the second set as that split,
            whatever its tags say.
        hold_out: A TOML file of your own hold-outs. Each scenario of the first set that contains something
            held out is then a leak too.

    Returns:
        A dict with the `version`, the total of `leaks`, the figures of the `first` set, and under `second`
        the figures and the `overlap` of each split.

    Raises:
        InputError: If the level is unknown, a set is empty, or a file cannot be read.
    """
    if level is not None and level not in LEVELS:
        raise InputError(f"unknown level {level!r}{did_you_mean(str(level), LEVELS)}")
    hold_outs = hold_out if isinstance(hold_out, HoldOuts) else load_hold_outs(hold_out)
    first_set = _FirstSet()
    first_tally = _Tally()
    for scenario in _scenarios_in(first):
        first_tally.count(scenario)
        first_set.add(scenario)
        if hold_outs and hold_outs.holds(scenario):
            first_tally.count_leak(scenario, "held-out part")

    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for scenario in _scenarios_in(second):
        split = level or split_of(scenario)
        _compare(scenario, split, first_set, tallies[split])
    if not (first_tally.witness_lengths and tallies):
        raise InputError("an audit needs two sets of scenarios, and one is empty")
    return {
        "version": 1,
        "leaks": first_tally.leaks + sum(tally.leaks for tally in tallies.values()),
        "first": first_tally.figures(),
        "second": {split: tally.figures() | {"overlap": tally.overlap()} for split, tally in tallies.items()},
    }


def _compare(scenario: Scenario, split: str, first_set: _FirstSet, tally: _Tally) -> None:
    """Count a scenario of the second set in its split's tally."""
    measured = _measure(scenario)
    is_shared = {measure: value in first_set.hashes for measure, value in measured.hashes.items()}
    if measured.names:
        is_shared["names"] = measured.names <= first_set.names
    tally.count(scenario)
    tally.measured.update(is_shared.keys())
    tally.shared.update(measure for measure, shared in is_shared.items() if shared)
    leaked = [measure for measure in must_be_new(split) if is_shared.get(measure)]
    if leaked:
        tally.count_leak(scenario, leaked[0])
    elif split == CUSTOM and first_set.has_what_is_held_out(scenario):
        tally.count_leak(scenario, "held-out part")


def _scenarios_in(given: Scenarios) -> Iterator[Scenario]:
    if isinstance(given, str | os.PathLike):
        given = load_scenarios(given)
    return each_scenario(given)


def _measure(scenario: Scenario) -> _Measured:
    """Work out a scenario's value for each of `MEASURES`.

    Names are found in the scenario's JSON, so that this works in any world. If "mug" and "coffee table" are
    names, "put a mug on the coffee table" has the pattern "put a _ on the _".
    """
    situation = scenario.model_dump_json(
        exclude={"world", "instruction", "unquoted", "max_steps", "tags", "witness"},
        exclude_defaults=True,
        context=BY_HASH,
    )
    names = set(_NAME.findall(situation))
    name_words = set(_WORD.findall(" ".join(names).lower()))
    words = _WORD.findall(scenario.instruction.lower())
    blanked = " ".join("_" if word in name_words or word.isdigit() else word for word in words)
    pattern = re.sub("_( _)+", "_", blanked)  # A name of several words is one blank.
    _, domain, task = category_of(scenario)
    task_with_names = UNTAGGED
    if task != UNTAGGED:
        task_with_names = f"{task} {sorted(name_words.intersection(words))}"
    values = {
        "scenario": scenario.id,
        "situation": situation,
        "sentence": " ".join(words),
        "pattern": pattern,
        "phrasing": scenario.tags.get("phrasing", pattern),
        "task": task,
        "composition": scenario.tags.get("composition", ""),
        "combination": scenario.tags.get("combination", task_with_names),
        "layout": scenario.layout_id,
        "domain": domain,
    }
    hashes = {
        measure: stable_hash(scenario.world, measure, value)
        for measure, value in values.items()
        if value not in ("", UNTAGGED)
    }
    return _Measured(hashes, {(scenario.world, word) for word in name_words})
