"""Assembles a scenario from a task type and the seeds of its layout, records, values and surprises."""

from functools import lru_cache
from random import Random
from typing import NamedTuple, Self

from ...envs.web.scenario import WebScenario
from ..surprises import Surprises, draw_surprises
from .kind import PASSING_VARIABLES, SiteKind
from .labels import tasks_within
from .layouts import Layout, numbered_layout
from .records import Tables, draw_tables
from .sentences import write_instruction
from .surprises import SurprisedSite
from .tasks import TaskInstance, combination_tag, draw_task

MAX_STEPS = 80
SEEDS_TAG, PARTS_TAG = "recipe", "parts"
PARTS_SEPARATOR = " | "
_SEED_LIMIT = 2**48


class Seeds(NamedTuple):
    """The choices and seeds that decide a scenario. The tag "recipe" keeps them, for use in mutation."""

    kind: str
    task: str
    layout: int
    records: int
    instance: int
    signed_in: int
    """1 if the user begins signed in, else 0."""
    phrasing: int
    surprises: int

    def to_tag(self) -> str:
        """Return the value of the scenario's tag."""
        return "/".join(map(str, self))

    @classmethod
    def from_tag(cls, tag: str) -> Self | None:
        """Read what `to_tag` wrote. Return None for any other text."""
        parts = tag.split("/")
        if len(parts) != len(cls._fields):
            return None
        kind, task, *numbers = parts
        if not all(number.isdecimal() for number in numbers):
            return None
        return cls(kind, task, *map(int, numbers))


def draw_seed(rng: Random) -> int:
    """Draw a number to seed another generator with."""
    return int(rng.random() * _SEED_LIMIT)


def instance_of(kind: SiteKind, seeds: Seeds) -> TaskInstance:
    """Return the records and the task that the seeds give."""
    return _cached_instance(kind, seeds.task, seeds.records, seeds.instance)


def layout_of(kind: SiteKind, seeds: Seeds, split: str) -> Layout:
    """Return the site that the seeds give in a split."""
    return numbered_layout(kind, seeds.layout, unseen=split == "environment")


def assemble(
    kind: SiteKind, seeds: Seeds, split: str, surprises: Surprises, tags: dict[str, str]
) -> WebScenario:
    """Return the scenario that the seeds give in a split, with these surprises and further tags."""
    instance = instance_of(kind, seeds)
    rng = Random(seeds.surprises)
    surprise_names = draw_surprises(rng, surprises)
    if not instance.values:  # The instruction has nothing to be vague about.
        surprise_names = tuple(name for name in surprise_names if name != "ambiguity")
    site = SurprisedSite(rng, surprise_names, layout_of(kind, seeds, split), instance, bool(seeds.signed_in))

    instruction = write_instruction(rng, instance, seeds.phrasing, split, site.vague, bool(seeds.signed_in))

    tags = tags | {
        "domain": kind.name,
        "task": instance.name,
        "combination": instance.combination,
        "phrasing": f"{instance.name}/{instruction.style}",
        SEEDS_TAG: seeds.to_tag(),
    }
    if surprise_names:
        tags["surprises"] = ",".join(surprise_names)
    if not kind.is_built_in:  # An audit must know the contained tasks even without the user's file.
        parts = contained_combinations(instance)
        if parts:
            tags[PARTS_TAG] = PARTS_SEPARATOR.join(parts)
    return WebScenario(
        instruction=instruction.text,
        unquoted=instruction.unquoted,
        max_steps=MAX_STEPS,
        tags=tags,
        witness=tuple(site.commands),
        site=tuple(site.lines),
        variables={**kind.variables, "user": seeds.signed_in},
        passing=PASSING_VARIABLES,
        tables=instance.tables,  # type: ignore[arg-type]  # Its lists become tuples.
        goal=instance.goal,
        answer=instance.answer,
        clarification=site.clarification,
    )


def contained_combinations(instance: TaskInstance) -> list[str]:
    """Return the tag "combination" of each other task that an instance contains."""
    return [combination_tag(task, group) for task, group in tasks_within(instance)]


@lru_cache(maxsize=8)
def _cached_tables(kind: SiteKind, seed: int) -> Tables:
    return draw_tables(Random(seed), kind)


@lru_cache(maxsize=8)
def _cached_instance(kind: SiteKind, task: str, records_seed: int, seed: int) -> TaskInstance:
    return draw_task(Random(seed), kind, task, _cached_tables(kind, records_seed))
