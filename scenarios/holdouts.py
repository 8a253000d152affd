"""A user's own hold-outs: rules that move scenarios out of every built-in split and into `custom`."""

import re
from collections.abc import Collection, Iterable, Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, PrivateAttr, ValidationInfo, model_validator

from ..core.data import read_toml
from ..core.errors import PathLike, did_you_mean, input_errors, path_of
from ..core.registry import lookup
from ..envs.scenario import ANY_CASE, Scenario
from .generator import ONE_OR_SEVERAL, Vocabulary, sampled_labels
from .ontology import Category, Labels, generated_worlds, labels_of, labels_of_parts

FORMAT_VERSION = 1
FIELDS = ("domain", "task", "combination", "phrasing")
Patterns = Annotated[tuple[Annotated[str, ANY_CASE], ...], Field(min_length=1), ONE_OR_SEVERAL] | None
AddedTasks = Mapping[Category, Vocabulary]
"""The task types that a user's content adds to the generators' own."""


class Rule(BaseModel, frozen=True, extra="forbid"):
    """One `[[hold_out]]` table. It holds out a scenario that matches some pattern in every field it gives.

    In a pattern, `*` is any text.
    """

    world: Annotated[str, ANY_CASE] | None = None
    domain: Patterns = None
    task: Patterns = None
    combination: Patterns = None
    phrasing: Patterns = None
    _added: AddedTasks = PrivateAttr(default={})

    @property
    def patterns(self) -> dict[str, tuple[str, ...]]:
        """The patterns of each field that is given."""
        return {field: getattr(self, field) for field in FIELDS if getattr(self, field)}

    @model_validator(mode="after")
    def _names_what_there_is(self, info: ValidationInfo) -> Self:
        """Refuse a rule that could match no scenario, since it probably has a typing mistake."""
        if info.context:
            self._added = info.context  # type: ignore[misc]  # Pydantic freezes only the fields.
        if not self.patterns:
            raise ValueError("name a domain, task, combination or phrasing to hold out")
        worlds = generated_worlds() if self.world is None else [self.world]
        categories = [category for world in worlds for category in _categories_of(world, self._added)]
        for field, patterns in self.patterns.items():
            for pattern in patterns:
                if not any(self._can_match_in(category, field, pattern) for category in categories):
                    hint = _hint(pattern, field, categories, self._added)
                    raise ValueError(f"there is no {field} {pattern!r}{hint}")
        if not any(self.applies_to(world) for world in worlds):
            raise ValueError(f"no scenario has this {' and '.join(self.patterns)} together")
        return self

    def fits(self, labels: Labels) -> bool:
        """Whether this rule holds out a scenario, or a part of a scenario, that has these labels."""
        if self.world not in (None, labels.world):
            return False
        for field, patterns in self.patterns.items():
            name = getattr(labels, field).lower()
            if not any(fnmatchcase(name, pattern) for pattern in patterns):
                return False
        return True

    def applies_to(self, world: str) -> bool:
        """Whether this rule could match any scenario that the world generates."""
        if self.world not in (None, world):
            return False
        return any(self._applies_to_category(category) for category in _categories_of(world, self._added))

    def _applies_to_category(self, category: Category) -> bool:
        """Whether each field of this rule has a pattern that could match in one task type of one domain."""
        for field, patterns in self.patterns.items():
            if not any(self._can_match_in(category, field, pattern) for pattern in patterns):
                return False
        return True

    def _can_match_in(self, category: Category, field: str, pattern: str) -> bool:
        return _can_match(pattern, _values_of(category, field, self._added))


class HoldOuts(BaseModel, frozen=True, extra="forbid"):
    """The rules of one file."""

    hold_out: Annotated[tuple[Rule, ...], Field(min_length=1, max_length=1000)]

    def holds(self, scenario: Scenario) -> bool:
        """Whether a scenario is held out, or contains a task that is."""
        whole_and_parts = [labels_of(scenario), *labels_of_parts(scenario)]
        return any(rule.fits(labels) for rule in self.hold_out for labels in whole_and_parts)

    def rule_for(self, scenario: Scenario) -> Rule | None:
        """Return the first rule that fits a scenario's own tags, and so puts it in the split `custom`.

        Unlike `holds`, this does not look at the tasks that the scenario contains.
        """
        labels = labels_of(scenario)
        for rule in self.hold_out:
            if rule.fits(labels):
                return rule
        return None

    def apply_to(self, world: str) -> bool:
        """Whether any rule names anything that the world generates."""
        return any(rule.applies_to(world) for rule in self.hold_out)


def load_hold_outs(
    path: PathLike | None, worlds: Iterable[str] = (), parameters: Mapping[str, Any] | None = None
) -> HoldOuts | None:
    """Read a TOML file of hold-outs, or return None if `path` is None.

    `worlds` and `parameters` say which generators will be used, so that the file may also name the task types
    that a `content` parameter adds. Raises `InputError` if a pattern matches nothing.
    """
    if path is None:
        return None
    table = read_toml(path_of(path), FORMAT_VERSION)
    added = {}
    for world in map(lookup, worlds):
        for (domain, task), vocabulary in world.load("generator").added_tasks(parameters or {}).items():
            added[Category(world.name, domain, task)] = vocabulary
    with input_errors(path):
        return HoldOuts.model_validate(table, context=added)


def _categories_of(world: str, added: AddedTasks) -> list[Category]:
    """Return each task type of each of a world's domains.

    If the generator lists no ontology, the task types are found in a sample of its scenarios.
    """
    generator = lookup(world).load("generator")
    if not generator.ontology:
        return sorted({Category(world, labels.domain, labels.task) for labels in sampled_labels(generator)})
    listed = [Category(world, domain, task) for domain, tasks in generator.ontology.items() for task in tasks]
    return listed + [category for category in added if category.world == world]


def _values_of(category: Category, field: str, added: AddedTasks) -> Collection[str]:
    """Return the values that a field can have in one task type of one domain."""
    if field in ("domain", "task"):
        return [getattr(category, field)]
    generator = lookup(category.world).load("generator")
    vocabulary = added.get(category) or generator.vocabulary(category.domain, category.task)
    names: Collection[str] = vocabulary.combinations if field == "combination" else vocabulary.phrasings
    return names


def _can_match(pattern: str, names: Collection[str]) -> bool:
    """Whether a pattern could match some scenario's tag, given the names that the generator lists.

    Names that join several parts with " + " are too many to list, so the generator lists only examples. The
    pattern is therefore cut at each `*` and " + ", and it is enough that each piece occurs in some example.
    """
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


def _hint(pattern: str, field: str, categories: Iterable[Category], added: AddedTasks) -> str:
    """Return the tail of the message about a pattern that matches nothing."""
    names: set[str] = set()
    for category in categories:
        names.update(name.lower() for name in _values_of(category, field, added) if " + " not in name)
    if field != "combination":
        return did_you_mean(pattern, names)
    containing = [name for name in names if pattern in name]
    if containing:
        return f"; a pattern must match a whole tag, such as {min(containing)!r}, so try '*{pattern}*'"
    return "; `afield generate` shows each scenario's tags"
