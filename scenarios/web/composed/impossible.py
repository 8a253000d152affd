"""Makes a composed task impossible by one hidden change: a record that it asks for is locked, or missing."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ....core.rng import pick
from ..records import draw_value, record_names
from ..tasks import Record, TaskInstance
from ..witness import Witness
from .request import Step
from .site_edits import SiteEditor
from .wording import WORDING

_MAX_NAME_TRIES = 50


class Obstacle(NamedTuple):
    """Why a task cannot be done, and how many of the witness's commands it takes to find that out."""

    why: str
    command_count: int


def make_impossible(
    rng: Random, editor: SiteEditor, stages: Sequence[Sequence[Step]], witness: Witness
) -> Obstacle:
    """Put an obstacle in the way of the last step of one stage, so that the steps before it do no harm."""
    stage_number = pick(rng, range(len(stages)))
    step = stages[stage_number][-1]
    listing = step.operation.listing
    record = step.place
    name = record_names(editor.tables[record.table])[record.number]

    step_count = sum(len(stage) for stage in stages[: stage_number + 1])
    clicks = [click for click in witness.clicks if click.step >= witness.starts[step_count - 1]]
    is_named = step.operation.subtask.pick in step.values
    other_name = _draw_unused_name(rng, step.on(editor.tables), record, str(name)) if is_named else ""
    if other_name:
        editor.rename(record, other_name)
        on_record = next(click for click in clicks if click.purpose in ("open", "start"))
        return Obstacle(f"there is no {listing.noun} called {name}", on_record.step)
    editor.lock(record, pick(rng, WORDING.locked).format(noun=listing.noun))
    refused = next(click for click in clicks if click.purpose in ("start", "submit"))
    return Obstacle(f"the {listing.noun} {name} is locked", refused.step + 1)


def _draw_unused_name(rng: Random, instance: TaskInstance, record: Record, name: str) -> str:
    """Another name for a record, or "" if its own would still be found, or seen, on the site."""
    kind, tables = instance.kind, instance.tables
    words = name.lower().split()

    def resembles(value: object) -> bool:
        return all(word in str(value).lower() for word in words)

    values = [value for columns in tables.values() for column in columns.values() for value in column]
    if sum(map(resembles, values)) > 1:
        return ""
    name_field = kind.fields[kind.tables[record.table].name_field]
    for _ in range(_MAX_NAME_TRIES):
        other = draw_value(rng, kind, name_field, tables, instance.group)
        if other not in values and not resembles(other):
            return str(other)
    return ""
