"""How much of one set of scenarios is already in another, at each level."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from statistics import fmean, median
from typing import Any

from ..core.chance import number_of
from ..core.errors import InputError, PathLike, nearest
from ..envs.scenario import BY_HASH, Scenario, each_scenario
from .files import load_scenarios
from .ontology import UNTAGGED, place_of, split_of
from .splits import LEVELS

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
MUST_BE_NEW = {
    "instruction": ("phrasing", "sentence"),
    "task": ("combination", "situation"),
    "environment": ("layout",),
    "domain": ("domain", "situation"),
}
"""For each level, its tag's measure, and one of content that a wrong tag cannot deceive."""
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
        self.layouts.add(number_of(scenario.layout_id))

    def size(self) -> dict[str, Any]:
        lengths = [length for length in self.lengths.elements() if length]
        figures: dict[str, Any] = {"mean": fmean, "median": median, "least": min, "most": max}
        return {
            "scenarios": self.lengths.total(),
            "layouts": len(self.layouts),
            "witness_length": {name: of(lengths) for name, of in figures.items()} if lengths else None,
        }


def audit(first: Scenarios, second: Scenarios, *, level: str | None = None) -> dict[str, Any]:
    """For each split of the second set, how many of its scenarios share each measure with the first.

    A leak is one that shares what its split holds out; `level` says what that is, whatever the tags say.
    """
    if level is not None and level not in LEVELS:
        raise InputError(f"unknown level {level!r}{nearest(str(level), LEVELS)}")
    whole, met, vocabulary = _Tally(), set[int](), set[tuple[str, str]]()
    for scenario in _each(first):
        keys, names = _measure(scenario)
        whole.count(scenario)
        met.update(keys.values())
        vocabulary |= names
    splits: defaultdict[str, _Tally] = defaultdict(_Tally)
    for scenario in _each(second):
        keys, names = _measure(scenario)
        split = level or split_of(scenario)
        shared = {measure for measure, key in keys.items() if key in met}
        shared |= {"names"} if names and names <= vocabulary else set()
        tally = splits[split]
        tally.count(scenario)
        tally.known.update([*keys, *(["names"] if names else [])])
        tally.shared.update(shared)
        if leaked := [measure for measure in MUST_BE_NEW.get(split, ()) if measure in shared]:
            tally.leaks += 1
            example = {"id": scenario.id, "instruction": scenario.instruction, "shares": leaked[0]}
            tally.examples = [*tally.examples, example][:_EXAMPLES]
    if not (whole.lengths and splits):
        raise InputError("an audit needs two sets of scenarios, and one is empty")
    return {
        "version": 1,
        "leaks": sum(tally.leaks for tally in splits.values()),
        "first": whole.size(),
        "second": {
            split: tally.size()
            | {
                "overlap": {name: tally.shared[name] if tally.known[name] else None for name in MEASURES},
                "leaks": tally.leaks if split in MUST_BE_NEW else None,
                "examples": tally.examples,
            }
            for split, tally in splits.items()
        },
    }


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
    _, domain, task = place_of(scenario)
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
        measure: number_of(scenario.world, measure, value)
        for measure, value in values.items()
        if value not in ("", UNTAGGED)
    }
    return keys, {(scenario.world, name) for name in names}
