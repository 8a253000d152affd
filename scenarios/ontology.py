"""Where a scenario stands among all tasks: its world, domain and task type."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..core.registry import WORLDS, lookup
from ..envs.scenario import Scenario

UNTAGGED = "untagged"
GIVEN = "given"
"""The split of a scenario that names none, such as a typed one."""


class Place(NamedTuple):
    world: str
    domain: str
    task: str


def generated_worlds() -> list[str]:
    return [name for name, world in WORLDS.items() if world.generator]


def ontology(world: str) -> Mapping[str, Sequence[str]]:
    """Each domain's task types, held out or not."""
    domains: Mapping[str, Sequence[str]] = lookup(world).load("generator").ontology
    return domains


def place_of(scenario: Scenario) -> Place:
    """An imported benchmark is a domain of its own."""
    tags = scenario.tags
    return Place(scenario.world, tags.get("domain", tags.get("source", UNTAGGED)), tags.get("task", UNTAGGED))


def split_of(scenario: Scenario) -> str:
    """The scenario's `split` tag, or "given" if it has none."""
    return scenario.tags.get("split", GIVEN)


def is_test(scenario: Scenario) -> bool:
    """Whether nothing may learn from a scenario: it names a split, and that split is not `train`.

    That covers the generated splits, `custom`, and an imported benchmark's validation and test splits.
    """
    return split_of(scenario).lower() not in ("train", GIVEN)


def in_split(scenario: Scenario, split: str) -> Scenario:
    return scenario.model_copy(update={"tags": scenario.tags | {"split": split}})
