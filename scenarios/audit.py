"""How much of one set of scenarios is already in another, at each level."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from statistics import fmean, median
from typing import Any

from ..core.errors import InputError, PathLike, did_you_mean
from ..core.rng import stable_hash
from ..envs.scenario import BY_HASH, Scenario, each_scenario
from .files import load_scenarios
from .holdouts import FIELDS, load_hold_outs
from .ontology import UNTAGGED, Labels, category_of, labels_of, labels_of_parts, split_of
from .splits import CUSTOM, LEVELS

MEASURES = (
    "scenario",
    "situation",
    "sentence",
    "pattern",
    "phrasing",
    "task",
    "combination",
    "layout",
    "domain",
    "names",
)
_MUST_BE_NEW = {
    "instruction": ("scenario", "phrasing", "sentence"),
    "task": ("scenario", "combination", "situation"),
    "environment": ("scenario", "layout", "situation"),
    "domain": ("scenario", "domain", "situation"),
}
"""For each level, its tag's measure, and measures of content that a wrong tag cannot deceive."""
_EXAMPLES = 5
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(r'"((?:[^\W\d_]+[ _-]?){1,3}+)\d*"(?!:)')
"""In JSON, a value of up to three words, and perhaps a number."""
Scenarios = PathLike | Iterable[object]


@dataclass
class _Tally:
    lengths: Counter[int] = field(default_factory=Counter)
    layouts: set[int] = field(default_factory=set)
    shared: Counter[str] = field(default_factory=Counter)
    known: Counter[str] = field(default_factory=Counter)
    leaks: int = 0
    examples: list[dict[str, str]] = field(default_factory=list)

    def count(self, scenario: Scenario) -> None:
        self.lengths[len(scenario.witness)] += 1
        self.layouts.add(stable_hash(scenario.layout_id))

    def count_leak(self, scenario: Scenario, shares: str) -> None:
        self.leaks += 1
        if len(self.examples) < _EXAMPLES:
            self.examples.append({"id": scenario.id, "instruction": scenario.instruction, "shares": shares})

    def overlap(self) -> dict[str, int | None]:
        return {measure: self.shared[measure] if self.known[measure] else None for measure in MEASURES}

    def figures(self) -> dict[str, Any]:
        lengths = [length for length in self.lengths.elements() if length]
        statistics: dict[str, Any] = {"mean": fmean, "median": median, "least": min, "most": max}
        return {
            "scenarios": self.lengths.total(),
            "layouts": len(self.layouts),
            "witness_length": {name: of(lengths) for name, of in statistics.items()} if lengths else None,
            "leaks": self.leaks,
            "examples": self.examples,
        }


@dataclass
class _Contents:
    """What the first set holds, whether as whole scenarios or as parts of their tasks."""

    keys: set[int] = field(default_factory=set)
    names: set[tuple[str, str]] = field(default_factory=set)
    labels: set[Labels] = field(default_factory=set)
    _by_fields: dict[tuple[str, ...], set[tuple[str, ...]]] = field(default_factory=dict)

    def add(self, scenario: Scenario) -> None:
        keys, names = _measure(scenario)
        self.keys.update(keys.values())
        self.names |= names
        self.labels.add(labels_of(scenario))
        for part in labels_of_parts(scenario):
            self.labels.add(part)
            for measure in ("task", "combination", "phrasing"):
                self.keys.add(stable_hash(scenario.world, measure, getattr(part, measure)))

    def has_what_is_held_out(self, scenario: Scenario) -> bool:
        """Whether it has the labels for which a scenario is in `custom`; if no tag says which, all four."""
        named = scenario.tags.get("held_out", "").split(",")
        fields = ("world", *([name for name in FIELDS if name in named] or FIELDS))
        chosen = attrgetter(*fields)
        if fields not in self._by_fields:
            self._by_fields[fields] = set(map(chosen, self.labels))
        return chosen(labels_of(scenario)) in self._by_fields[fields]


def must_be_new(split: str) -> tuple[str, ...]:
    """The measures that a scenario of this split may not share with the first set."""
    return _MUST_BE_NEW.get(split, ("scenario", "situation"))


def audit(
    first: Scenarios, second: Scenarios, *, level: str | None = None, hold_out: PathLike | None = None
) -> dict[str, Any]:
    """For each split of the second set, how many of its scenarios share each measure with the first.

    Each set is a path or a list. A leak is a scenario of the second set that is in the first, or that shares
    with it what its split holds out; `level` says what that is, whatever the tags say. Given `hold_out`, a
    file, each scenario of the first set that contains something held out is a leak too.

    Raises `InputError` for an unknown level or an empty set.
    """
    if level is not None and level not in LEVELS:
        raise InputError(f"unknown level {level!r}{did_you_mean(str(level), LEVELS)}")
    held = load_hold_outs(hold_out)
    whole, contents = _Tally(), _Contents()
    for scenario in _each(first):
        whole.count(scenario)
        contents.add(scenario)
        if held and held.holds(scenario):
            whole.count_leak(scenario, "held-out part")
    splits: defaultdict[str, _Tally] = defaultdict(_Tally)
    for scenario in _each(second):
        split = level or split_of(scenario)
        _compare(scenario, split, contents, splits[split])
    if not (whole.lengths and splits):
        raise InputError("an audit needs two sets of scenarios, and one is empty")
    return {
        "version": 1,
        "leaks": whole.leaks + sum(tally.leaks for tally in splits.values()),
        "first": whole.figures(),
        "second": {split: tally.figures() | {"overlap": tally.overlap()} for split, tally in splits.items()},
    }


def _compare(scenario: Scenario, split: str, first: _Contents, tally: _Tally) -> None:
    keys, names = _measure(scenario)
    is_shared = {measure: key in first.keys for measure, key in keys.items()}
    if names:
        is_shared["names"] = names <= first.names
    tally.count(scenario)
    tally.known.update(is_shared.keys())
    tally.shared.update(measure for measure, shared in is_shared.items() if shared)
    leaked = [measure for measure in must_be_new(split) if is_shared.get(measure)]
    if leaked:
        tally.count_leak(scenario, leaked[0])
    elif split == CUSTOM and first.has_what_is_held_out(scenario):
        tally.count_leak(scenario, "held-out part")


def _each(scenarios: Scenarios) -> Iterator[Scenario]:
    return each_scenario(load_scenarios(scenarios) if isinstance(scenarios, str | os.PathLike) else scenarios)


def _measure(scenario: Scenario) -> tuple[dict[str, int], set[tuple[str, str]]]:
    """A hash for each measure that can be told, and the words of the scenario's names."""
    situation = scenario.model_dump_json(
        exclude={"world", "instruction", "max_steps", "tags", "witness"},
        exclude_defaults=True,
        context=BY_HASH,
    )
    names = set(_WORD.findall(" ".join(set(_NAME.findall(situation))).lower()))
    words = _WORD.findall(scenario.instruction.lower())
    blanked = " ".join("_" if word in names or word.isdigit() else word for word in words)
    pattern = re.sub("_( _)+", "_", blanked)
    _, domain, task = category_of(scenario)
    named = f"{task} {sorted(names.intersection(words))}" if task != UNTAGGED else UNTAGGED
    values = {
        "scenario": scenario.id,
        "situation": situation,
        "sentence": " ".join(words),
        "pattern": pattern,
        "phrasing": scenario.tags.get("phrasing", pattern),
        "task": task,
        "combination": scenario.tags.get("combination", named),
        "layout": scenario.layout_id,
        "domain": domain,
    }
    keys = {
        measure: stable_hash(scenario.world, measure, value)
        for measure, value in values.items()
        if value not in ("", UNTAGGED)
    }
    return keys, {(scenario.world, name) for name in names}
