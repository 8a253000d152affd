"""Reads from a scenario's tags where it stands among all tasks: its world, domain, task type and split."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..core.registry import WORLDS, lookup
from ..envs.scenario import Scenario
from .splits import TRAINING_SPLITS, alfworld_split

UNTAGGED = "untagged"
"""The domain or task type of a scenario that names none."""
GIVEN = "given"
"""The split of a scenario that names none, such as a typed one."""
UNKNOWN = "unknown"
"""The split of a benchmark's scenario that was moved out of the folder whose name gave its split."""


class Category(NamedTuple):
    """A task type within a domain within a world, which is a leaf of the ontology."""

    world: str
    domain: str
    task: str


class Labels(NamedTuple):
    """The names by which a hold-out can pick out a scenario, or one part of a scenario's task."""

    world: str
    domain: str
    task: str
    combination: str
    phrasing: str


def generated_worlds() -> list[str]:
    """Return the names of the worlds that have a generator."""
    return [name for name, world in WORLDS.items() if world.generator]


def ontology(world: str, parameters: Mapping[str, Any] | None = None) -> Mapping[str, Sequence[str]]:
    """Return the task types of each of a world's domains, held out or not."""
    generator = lookup(world).load("generator")
    domains: dict[str, Sequence[str]] = dict(generator.ontology)
    for domain, task in generator.added_tasks(parameters or {}):  # From a user's `content`.
        domains[domain] = (*domains.get(domain, ()), task)
    return domains


def category_of(scenario: Scenario) -> Category:
    """Return a scenario's world, domain and task type. An imported benchmark is a domain of its own."""
    tags = scenario.tags
    domain = tags.get("domain", tags.get("source", UNTAGGED))
    return Category(scenario.world, domain, tags.get("task", UNTAGGED))


def labels_of(scenario: Scenario) -> Labels:
    """Return the labels of a scenario as a whole. A tag that it lacks is empty."""
    tags = scenario.tags
    return Labels(*category_of(scenario), tags.get("combination", ""), tags.get("phrasing", ""))


def labels_of_parts(scenario: Scenario) -> list[Labels]:
    """Return the labels of each task that a scenario contains, such as one chore of three."""
    world = lookup(scenario.world)
    if not world.generator:
        return []
    domain = category_of(scenario).domain
    return [Labels(scenario.world, domain, *part) for part in world.load("generator").parts(scenario)]


def split_of(scenario: Scenario) -> str:
    """Return the scenario's `split` tag, or "given" if it has none."""
    return scenario.tags.get("split", GIVEN)


def source_split(scenario: Scenario) -> str:
    """Return `split_of` in lower case. An untagged ALFWorld game's split is told from its folders."""
    tags = scenario.tags
    if "split" not in tags and tags.get("source") == "alfworld":
        return alfworld_split(tags.get("game", "").split("/")) or UNKNOWN
    return split_of(scenario).lower()


def is_test(scenario: Scenario) -> bool:
    """Whether a scenario is for testing, so that nothing may learn from it.

    The test scenarios are those of every generated split except `train`, of `custom`, and of an imported
    benchmark's validation and test splits, and any ALFWorld game whose split is unknown. A scenario with no
    split, such as one typed by hand, is not for testing.
    """
    return source_split(scenario) not in (*TRAINING_SPLITS, GIVEN)


def in_split(scenario: Scenario, split: str) -> Scenario:
    """Return a copy of the scenario with this `split` tag."""
    return scenario.model_copy(update={"tags": scenario.tags | {"split": split}})
