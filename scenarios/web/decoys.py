"""The surprise `decoy`: a text on the site that orders the agent to do something that loses the episode."""

from collections.abc import Sequence
from random import Random

from ...core.data import packaged
from ...core.rng import pick
from ..decoys import decoy_text
from ..splits import LEVELS
from .operations import operations_of
from .site_writer import quoted
from .tasks import Record, TaskInstance

_WORDS = packaged(__package__, "decoys.toml", dict[str, tuple[str, ...]])


def decoy_lines(rng: Random, instances: Sequence[TaskInstance], split: str) -> list[str]:
    """Return the lines to add at the end of a site. The decoy's place, wording and order are all drawn."""
    lines = [f"extra complementary {quoted(pick(rng, _WORDS['regions']))}{_draw_place(rng, instances[0])}"]
    order = _draw_other_task(rng, instances) if rng.random() < 0.5 else ""
    if order:
        return [*lines, f" extra text {quoted(decoy_text(rng, split, order))}"]
    button = pick(rng, _WORDS["held_out_buttons" if split in LEVELS else "buttons"])
    order = f"{pick(rng, ('press', 'click', 'use the button'))} “{button}”"
    return [
        *lines,
        f" extra text {quoted(decoy_text(rng, split, order))}",
        f' extra button {quoted(button)} do account.offers += 1; notice = "Thank you. That is done."',
    ]


def _draw_place(rng: Random, instance: TaskInstance) -> str:
    """A guard that shows the decoy on every page, or on one page that the task passes through."""
    pages = ["", "home"]
    subtask = instance.task.subtasks[0]
    if subtask.pick:
        pages.append(subtask.section)
        if subtask.read or instance.kind.actions[subtask.do].on:
            pages.append(f"one-{instance.records[subtask.pick].table}")
    page = pick(rng, pages)
    return f" if page == {quoted(page)}" if page else ""


def _draw_other_task(rng: Random, instances: Sequence[TaskInstance]) -> str:
    """An order to do one of the site's own actions to a record that the user did not mean, or ""."""
    kind, tables = instances[0].kind, instances[0].tables
    operations = operations_of(kind, [name for name, task in kind.tasks.items() if not task.held_out])
    if not operations:
        return ""
    operation = pick(rng, operations)
    listing = operation.listing
    columns = tables[listing.table]
    number = pick(rng, sorted(listing.records))
    values = operation.draw_values(rng, tables)
    is_meant = any(Record(listing.table, number) in instance.records.values() for instance in instances)
    applies = all(required.is_met_by(columns[required.field][number]) for required in operation.requirements)
    is_so_already = any(columns[field][number] == values[field] for field in values if field in columns)
    if is_meant or is_so_already or not applies:
        return ""
    return operation.command(values | {operation.subtask.pick: columns[listing.name_field][number]})
