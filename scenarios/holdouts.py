"""A user's own hold-outs: parts of the ontology that leave every split and make one of their own."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from ..core.data import read_toml
from ..core.errors import PathLike, did_you_mean, input_errors, path_of
from ..core.registry import lookup
from ..envs.scenario import ANY_CASE, Scenario
from .generator import ONE_OR_SEVERAL, sampled_labels
from .ontology import Category, Labels, generated_worlds, labels_of, labels_of_parts

FORMAT_VERSION = 1
FIELDS = ("domain", "task", "combination", "phrasing")
Patterns = Annotated[tuple[Annotated[str, ANY_CASE], ...], Field(min_length=1), ONE_OR_SEVERAL] | None


class Rule(BaseModel, frozen=True, extra="forbid"):
    """It holds out what fits, in each field given, one of the patterns."""

    world: Annotated[str, ANY_CASE] | None = None
    domain: Patterns = None
    task: Patterns = None
    combination: Patterns = None
    phrasing: Patterns = None

    @property
    def patterns(self) -> dict[str, tuple[str, ...]]:
        """By field, for the fields that are given."""
        return {field: getattr(self, field) for field in FIELDS if getattr(self, field)}

    @model_validator(mode="after")
    def _names_what_there_is(self) -> Self:
        if not self.patterns:
            raise ValueError("name a domain, task, combination or phrasing to hold out")
        worlds = generated_worlds() if self.world is None else [self.world]
        places = [place for world in worlds for place in _places(world)]
        for field, patterns in self.patterns.items():
            for pattern in patterns:
                if not any(_can_match(pattern, _names(place, field)) for place in places):
                    raise ValueError(f"there is no {field} {pattern!r}{_hint(pattern, field, places)}")
        if not any(self.bears_on(world) for world in worlds):
            raise ValueError(f"no scenario has this {' and '.join(self.patterns)} together")
        return self

    def fits(self, labels: Labels) -> bool:
        """Whether it names a scenario, or a part of one, with these labels."""
        if self.world not in (None, labels.world):
            return False
        for field, patterns in self.patterns.items():
            name = getattr(labels, field).lower()
            if not any(fnmatchcase(name, pattern) for pattern in patterns):
                return False
        return True

    def bears_on(self, world: str) -> bool:
        """Whether it names anything that the world generates."""
        return self.world in (None, world) and any(map(self._bears_on_place, _places(world)))

    def _bears_on_place(self, place: Category) -> bool:
        for field, patterns in self.patterns.items():
            if not any(_can_match(pattern, _names(place, field)) for pattern in patterns):
                return False
        return True


class HoldOuts(BaseModel, frozen=True, extra="forbid"):
    """The rules of one file."""

    hold_out: Annotated[tuple[Rule, ...], Field(min_length=1, max_length=1000)]

    def holds(self, scenario: Scenario) -> bool:
        """Whether a scenario is held out, or contains a task that is."""
        labels = [labels_of(scenario), *labels_of_parts(scenario)]
        return any(rule.fits(one) for rule in self.hold_out for one in labels)

    def rule_for(self, scenario: Scenario) -> Rule | None:
        """The first rule that names a scenario as a whole, and so puts it in the split `custom`."""
        labels = labels_of(scenario)
        return next((rule for rule in self.hold_out if rule.fits(labels)), None)

    def apply_to(self, world: str) -> bool:
        """Whether any rule names anything that the world generates."""
        return any(rule.bears_on(world) for rule in self.hold_out)


def load_hold_outs(path: PathLike | None) -> HoldOuts | None:
    """The hold-outs in a TOML file, or None for no file. Raises `InputError` if a pattern matches nothing."""
    if path is None:
        return None
    table = read_toml(path_of(path), FORMAT_VERSION)
    with input_errors(path):
        return HoldOuts.model_validate(table)


def _places(world: str) -> list[Category]:
    """Each task type of each domain: those that the generator lists or, if it lists none, that it makes."""
    generator = lookup(world).load("generator")
    if not generator.ontology:
        return sorted({Category(world, labels.domain, labels.task) for labels in sampled_labels(generator)})
    return [Category(world, domain, task) for domain, tasks in generator.ontology.items() for task in tasks]


def _names(place: Category, field: str) -> Collection[str]:
    """The values that a field can have in one task type of one domain."""
    if field in ("domain", "task"):
        return [getattr(place, field)]
    vocabulary = lookup(place.world).load("generator").vocabulary(place.domain, place.task)
    names: Collection[str] = vocabulary.combinations if field == "combination" else vocabulary.phrasings
    return names


def _can_match(pattern: str, names: Collection[str]) -> bool:
    """Names that join parts with " + " are only examples, so each piece of the pattern may match another."""
    if _matches_any(pattern, names):
        return True
    pieces = re.split(r"\*| \+ ", pattern)
    if len(pieces) == 1:
        return False
    compounds = [name for name in names if " + " in name]
    first, *middle, last = pieces
    loose = [f"{first}*", *(f"*{piece}*" for piece in middle), f"*{last}"]
    return all(_matches_any(piece, compounds) for piece in loose)


def _matches_any(pattern: str, names: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for name in names)


def _hint(pattern: str, field: str, places: Iterable[Category]) -> str:
    """The tail of the message about a pattern that matches nothing."""
    names = {name.lower() for place in places for name in _names(place, field) if " + " not in name}
    if field != "combination":
        return did_you_mean(pattern, names)
    containing = [name for name in names if pattern in name]
    if containing:
        return f"; a pattern must match a whole tag, such as {min(containing)!r}, so try '*{pattern}*'"
    return "; `afield generate` shows each scenario's tags"
