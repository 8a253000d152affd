"""Works out, once for each task type, all that its instances share. tasks.py then only draws and fills in."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ...envs.web.values import is_count
from .kind import SiteKind, Subtask, Task, Value
from .statements import parse_condition, parse_statement, split_name


class Condition(NamedTuple):
    """A value that a record's field must have, or must not have."""

    field: str
    value: Value
    must_equal: bool


class Assignment(NamedTuple):
    """A statement of a task's `goal` or `given`, such as `item.cart += quantity`.

    Its source is a record's field if it has a `source_record`, else a slot if it has a `source_name`, and
    else the `constant`.
    """

    record: str
    field: str
    verb: str
    source_record: str
    source_name: str
    constant: Value


@dataclass(frozen=True, slots=True)
class Pick:
    """How a subtask's record is chosen, and where it is listed."""

    name: str
    """What the task's phrasings and goal call the record."""
    section: str
    table: str
    count: int
    """How many of the table's records are in use."""
    name_field: str
    grouped: str
    """The field that has the record's group, or ""."""
    having: str
    """If not "", the section lists only the records in which this field is not blank."""
    conditions: tuple[Condition, ...]
    measure: str
    """The field in which the record has the least or the most, or "" if the instruction names the record."""
    is_least: bool
    stated_filters: tuple[str, ...]
    """The section's filters whose values the instruction gives, as in "the cheapest in Audio"."""


@dataclass(frozen=True, slots=True)
class SubtaskTemplate:
    """A subtask, with what it needs of its action."""

    pick: Pick | None
    read: tuple[str, ...]
    do: str
    within: str
    below: str
    adds: str
    written: tuple[tuple[str, str], ...]
    """Each table and field that its action writes."""


class TaskTemplate:
    """A task type of a kind, with its names looked up and its statements parsed.

    Attributes:
        picks: How each of its records is chosen, by the record's name.
        sections: The sections that the subtasks visit.
        needs_login: Whether any page or action on the way needs the user to be signed in.
        drawn_slots: The slots that no pick gives a value to.
        group_slots: The slots that can give a group, as they do in a task that adds a record.
        contained: Each other task type that it contains, with the name of the record that that is about.
    """

    def __init__(self, kind: SiteKind, name: str) -> None:
        task = kind.tasks[name]
        self.task = task
        self.subtasks = [_subtask_template(kind, task, subtask) for subtask in task.subtasks]
        self.picks = {subtask.pick.name: subtask.pick for subtask in self.subtasks if subtask.pick}
        self.sections = {subtask.section for subtask in task.subtasks if subtask.section}
        self.needs_login = any(_needs_login(kind, subtask) for subtask in task.subtasks)
        self.given = [_assignment(text) for text in task.given]
        self.goal = [_assignment(text) for text in task.goal]

        picked_slots: list[str] = []
        for pick in self.picks.values():
            picked_slots += pick.stated_filters if pick.measure else [pick.name]
        self.drawn_slots = {slot: kind.fields[slot] for slot in task.slots if slot not in picked_slots}
        self.group_slots = [table.grouped for table in kind.tables.values() if table.grouped in task.slots]
        self.contained = _types_within(kind, name)


@lru_cache(maxsize=1024)
def template_of(kind: SiteKind, name: str) -> TaskTemplate:
    """Return the template of a kind's task type."""
    return TaskTemplate(kind, name)


def as_stored(value: Value) -> Value:
    """Return a value as a site holds it: "" becomes 0, and "4" becomes 4."""
    if isinstance(value, int):
        return value
    if value == "0" or is_count(value):
        return int(value)
    return value or 0


def _subtask_template(kind: SiteKind, task: Task, subtask: Subtask) -> SubtaskTemplate:
    pick = _pick(kind, task, subtask) if subtask.pick else None
    action = kind.actions.get(subtask.do)
    if action is None:
        return SubtaskTemplate(pick, subtask.read, do="", within="", below="", adds="", written=())
    written = [split_name(parse_statement(text).target) for text in action.does]
    written += [(action.edits, field) for field in action.fields]
    return SubtaskTemplate(
        pick, subtask.read, subtask.do, action.within, action.below, action.adds, tuple(written)
    )


def _pick(kind: SiteKind, task: Task, subtask: Subtask) -> Pick:
    section = kind.sections[subtask.section]
    table = kind.tables[section.table]
    conditions = [Condition(field, value, must_equal=True) for field, value in subtask.where.items()]

    # The record must meet the action's `when`. A task such as "the cheapest" skips this, since it means the
    # cheapest of all that the instruction describes. So does a task whose `given` changes the records.
    action = kind.actions.get(subtask.do)
    if action and action.when and not subtask.measure and not task.given:
        left, comparison, right = parse_condition(action.when)
        condition_table, field = split_name(left)
        if condition_table == section.table:
            conditions.append(Condition(field, as_stored(str(right)), must_equal=comparison == "=="))
    return Pick(
        name=subtask.pick,
        section=subtask.section,
        table=section.table,
        count=table.filled_count,
        name_field=table.name_field,
        grouped=table.grouped,
        having=section.having,
        conditions=tuple(conditions),
        measure=subtask.measure,
        is_least=bool(subtask.least),
        stated_filters=tuple(name for name in section.filters if name in task.slots),
    )


def _assignment(text: str) -> Assignment:
    statement = parse_statement(text)
    source_record, source_name = split_name(statement.source)
    constant = 0 if source_name else as_stored(str(statement.source))
    return Assignment(*split_name(statement.target), statement.verb, source_record, source_name, constant)


def _needs_login(kind: SiteKind, subtask: Subtask) -> bool:
    action = kind.actions.get(subtask.do)
    if action and action.login:
        return True
    section = action.below if action and action.below else subtask.section
    return bool(section) and kind.sections[section].needs_login


def _types_within(kind: SiteKind, outer: str) -> list[tuple[str, str]]:
    """Each other task type that a task type contains, with the `pick` of the subtask that does it."""
    contained = []
    for name, task in kind.tasks.items():
        if name == outer or len(task.subtasks) > 1:
            continue
        for subtask in kind.tasks[outer].subtasks:
            if subtask.includes(task.subtasks[0]):
                contained.append((name, subtask.pick))
    return contained
