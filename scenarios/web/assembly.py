"""Assembles a scenario of difficulty 1 or 2 from a task type and the seeds of its parts."""

from collections.abc import Callable
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, Self

from ...core.jit import Array
from ...envs.web.scenario import WebScenario
from ...envs.web.values import value_of
from ..difficulty import DEFAULT_DIFFICULTY
from ..goals import goal_tags, shape
from ..surprises import Surprises, draw_surprises
from .ambiguity import doubt_about
from .kind import PASSING_VARIABLES, SiteKind
from .labels import tasks_within
from .layouts import Layout, numbered_layout
from .quick_random import QuickRandom
from .sentences import write_instruction
from .step_limit import step_limit
from .surprises import SurprisedSite
from .table_drawer import SiteRecords, draw_records, schema_of_kind
from .tasks import TaskInstance, combination_tag, draw_task
from .witness import Witness

MAX_STEPS = 300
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


def witness_of(kind: SiteKind, seeds: Seeds, split: str) -> Witness:
    """Return the witness of the seeds' task on their site in a split, before any surprises."""
    return _cached_witness(kind, seeds, split == "environment")


def assemble(
    kind: SiteKind,
    seeds: Seeds,
    split: str,
    surprises: Surprises,
    tags: dict[str, str],
    difficulty: int = DEFAULT_DIFFICULTY,
) -> WebScenario:
    """Return the scenario that the seeds give in a split, with these surprises and further tags."""
    witness = witness_of(kind, seeds, split)
    layout = witness.layout
    (instance,) = witness.instances
    rng = QuickRandom(seeds.surprises)
    surprise_names = draw_surprises(rng, surprises)
    site = SurprisedSite(rng, surprise_names, witness, split)
    commands = site.commands()
    max_steps = step_limit(layout, len(commands), instance.template.sections)

    doubt = doubt_about(instance) if "ambiguity" in surprise_names else None
    vague = {}
    if doubt:
        vague[doubt.slot] = f'"{doubt.said}"'
        commands.insert(0, doubt.question)
    else:
        surprise_names = tuple(name for name in surprise_names if name != "ambiguity")
    instruction = write_instruction(rng, instance, seeds.phrasing, split, vague, bool(seeds.signed_in))

    tags = tags | _task_tags(kind, instance.name, instance.combination, difficulty)
    tags["phrasing"] = f"{instance.name}/{instruction.style}"
    tags[SEEDS_TAG] = seeds.to_tag()
    if surprise_names:
        tags["surprises"] = ",".join(surprise_names)
    if not kind.is_built_in:  # An audit must know the contained tasks even without the user's file.
        parts = contained_combinations(instance)
        if parts:
            tags[PARTS_TAG] = PARTS_SEPARATOR.join(parts)
    fields: dict[str, Any] = {
        "instruction": instruction.text,
        "unquoted": instruction.unquoted,
        "max_steps": min(max_steps, MAX_STEPS),
        "tags": tags,
        "witness": tuple(commands),
        "variables": {**kind.variables, "user": seeds.signed_in},
        "passing": PASSING_VARIABLES,
        "tables": instance.tables,
        "goal": instance.goal,
        "answer": instance.answer,
        "clarification": doubt.clarification if doubt else "",
        "subjects": doubt.subjects if doubt else (),
        "waypoints": site.waypoints,
    }
    if site.has_own_lines:  # A surprise has changed the site, so it must be compiled anew.
        return WebScenario(site=tuple(site.lines), **fields)
    return WebScenario.on_site(layout.compiled, _first_memory(instance, seeds), fields)


def _first_memory(instance: TaskInstance, seeds: Seeds) -> Array:
    """The site's variables and tables at the start, as `WebScenario.first_memory` has them."""
    schema = schema_of_kind(instance.kind)
    memory = records_of(instance.kind, seeds.records).memory.copy()
    memory[schema.variables["user"]] = seeds.signed_in
    for change in instance.given:
        memory[schema.column(change.table, change.field) + change.record] = value_of(change.value)
    return memory


def contained_combinations(instance: TaskInstance) -> list[str]:
    """Return the tag "combination" of each other task that an instance contains."""
    return [combination_tag(task, group) for task, group in tasks_within(instance)]


@lru_cache(maxsize=1024)
def _task_tags(kind: SiteKind, name: str, combination: str, difficulty: int) -> dict[str, str]:
    """The tags of a task type and its shape. The verb is the combination, which a split may hold out."""
    subtasks = kind.tasks[name].subtasks
    records = ["described" if subtask.measure else "named" for subtask in subtasks if subtask.pick]
    verb = f"{kind.name}/{combination}"
    if any(subtask.read for subtask in subtasks) and len(records) > 1:
        goal = shape(verb, shape("join", *records))
    else:
        goal = shape(verb, *records)
    return goal_tags(goal, difficulty) | {"domain": kind.name, "task": name, "combination": combination}


# Seeds are checked and then assembled, and those that are refused differ little from the next. So the last
# few of each part are kept.
records_of: Callable[[SiteKind, int], SiteRecords] = lru_cache(maxsize=8)(draw_records)


@lru_cache(maxsize=8)
def _cached_instance(kind: SiteKind, task: str, records_seed: int, seed: int) -> TaskInstance:
    return draw_task(QuickRandom(seed), kind, task, records_of(kind, records_seed).tables)


@lru_cache(maxsize=4)
def _cached_witness(kind: SiteKind, seeds: Seeds, unseen: bool) -> Witness:
    layout = numbered_layout(kind, seeds.layout, unseen=unseen)
    return Witness(layout, [instance_of(kind, seeds)], bool(seeds.signed_in))
