"""Draws an instance of a task type: the records that it is about, its values and its goal."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import NamedTuple

from ...core.errors import InputError
from ...core.rng import pick
from ...envs.web.scenario import Cell, Change
from .kind import ACCOUNT, SiteKind, Value
from .records import Tables, draw_value
from .task_templates import Assignment, Pick, as_stored, template_of


class Record(NamedTuple):
    """Where one record is."""

    table: str
    number: int


_OWN_ACCOUNT = Record(ACCOUNT, 0)


class TaskInstance:
    """A task type of a kind, with particular records and values.

    Attributes:
        task: The task type.
        records: The records that the task is about, by the names that its statements give them.
        values: What the instruction gives, by its slot.
        fact: The field that a question is about.
        group: The group of the record that the task is about, such as a product's category.
        given: How the task's `given` statements have made `tables` differ from the records that were drawn.
    """

    def __init__(self, kind: SiteKind, name: str, tables: Tables, values: dict[str, Value]) -> None:
        self.kind = kind
        self.name = name
        self.template = template_of(kind, name)
        self.task = self.template.task
        self.tables = tables
        self.records = {ACCOUNT: _OWN_ACCOUNT}
        self.values = values
        self.fact = ""
        self.group: Value = ""
        self.given: list[Change] = []

    @property
    def combination(self) -> str:
        """The value of the scenario's tag "combination", such as "cart/Office"."""
        return combination_tag(self.name, self.group)

    @cached_property
    def goal(self) -> tuple[Change, ...]:
        """What must have changed in the tables at the end."""
        return tuple(map(self.change_of, self.template.goal))

    @cached_property
    def changes(self) -> list[Change]:
        """The part of the goal that does not hold at the start."""
        return [change for change in self.goal if self.value_at(change) != change.value]

    @property
    def is_partly_done(self) -> bool:
        """Whether some of the goal holds before the episode begins."""
        return len(self.changes) < len(self.goal)

    @property
    def answer(self) -> Cell | None:
        """The cell that answers the question, or None if the task is not a question.

        For a question about one record, that is the record's `fact`. For a comparison, it is the name of the
        record whose `fact` is the greatest.
        """
        if not self.fact:
            return None
        records = [self.records[name] for name in self.template.picks]
        if len(records) == 1:
            return _cell(*records[0], self.fact)
        table, number = max(records, key=lambda record: self.field_of(record, self.fact))
        return _cell(table, number, self.kind.tables[table].name_field)

    def value_at(self, cell: Cell) -> Value:
        """Return what a cell holds at the start."""
        return self.tables[cell.table][cell.field][cell.record]

    def field_of(self, record: Record, field_name: str) -> Value:
        """Return what a record's field holds at the start."""
        return self.tables[record.table][field_name][record.number]

    def change_of(self, assignment: Assignment) -> Change:
        """Return the change that a statement of `goal` or `given` makes, such as `item.cart = quantity`."""
        record_name, field_name, verb, source_record, source_name, value = assignment
        record = self.records[record_name]
        if source_record:
            value = as_stored(self.field_of(self.records[source_record], source_name))
        elif source_name:
            value = as_stored(self.values[source_name])
        if verb != "=":
            before, amount = _as_number(self.field_of(record, field_name)), _as_number(value)
            value = before + amount if verb == "+=" else max(before - amount, 0)
        return _change(*record, field_name, value)


def combination_tag(task: str, group: Value) -> str:
    """Return the tag of a task type on a group of records, such as "cart/Office"."""
    return f"{task}/{group}" if group else task


def draw_task(rng: Random, kind: SiteKind, name: str, tables: Tables) -> TaskInstance:
    """Draw an instance of the named task type. Raises `InputError` if no record suits it."""
    instance = TaskInstance(kind, name, tables, values={})
    template, values = instance.template, instance.values
    for subtask in template.subtasks:
        if subtask.pick:
            _pick_record(rng, instance, subtask.pick)
        if subtask.adds:  # A site adds to a table by filling its last blank record.
            instance.records[subtask.adds] = Record(subtask.adds, kind.tables[subtask.adds].count - 1)
        if subtask.read and not instance.fact:
            instance.fact = pick(rng, subtask.read)

    for slot, field in template.drawn_slots.items():
        values[slot] = tables[ACCOUNT][slot][0] if field.secret else draw_value(rng, kind, field, tables)
    for slot in template.group_slots:
        instance.group = instance.group or values[slot]

    for assignment in template.given:
        change = instance.change_of(assignment)
        instance.given.append(change)
        instance.tables = with_change(instance.tables, change)  # A copy, since instances share the tables.
    return instance


def _pick_record(rng: Random, instance: TaskInstance, wanted: Pick) -> None:
    """Draw the record that a subtask is about, and store it in `instance` with the values that name it."""
    columns = instance.tables[wanted.table]
    candidates = _candidates(instance, wanted)
    if not candidates:
        raise InputError(f"no record of {wanted.table} suits {wanted.name!r}")
    number = pick(rng, candidates)
    if wanted.measure:
        # For "the cheapest in Audio", the drawn record only supplies the filter's value, "Audio". The task's
        # record is the extreme among those that have that value.
        for field_name in wanted.stated_filters:
            column = columns[field_name]
            value = instance.values[field_name] = column[number]
            candidates = [other for other in candidates if column[other] == value]
        extreme = min if wanted.is_least else max
        number = extreme(candidates, key=columns[wanted.measure].__getitem__)
    else:
        instance.values[wanted.name] = columns[wanted.name_field][number]
    instance.records[wanted.name] = Record(wanted.table, number)
    if wanted.grouped and len(instance.template.picks) == 1:
        instance.group = columns[wanted.grouped][number]


def rivals_of(instance: TaskInstance, wanted: Pick) -> Sequence[int]:
    """Return the other records that a subtask's section lists, and that the subtask could have been about."""
    numbers = _candidates(instance, wanted)
    if wanted.having:
        return [number for number in numbers if instance.tables[wanted.table][wanted.having][number]]
    return numbers


def _candidates(instance: TaskInstance, wanted: Pick) -> Sequence[int]:
    """The numbers of the records that a subtask could be about, less those that earlier subtasks took."""
    numbers: Sequence[int] = range(wanted.count)
    for table, taken in instance.records.values():
        if table == wanted.table:
            numbers = [number for number in numbers if number != taken]
    for field_name, value, must_equal in wanted.conditions:
        column = instance.tables[wanted.table][field_name]
        numbers = [number for number in numbers if (column[number] == value) == must_equal]
    return numbers


def with_change(tables: Tables, change: Change) -> Tables:
    """Return a copy of the tables with one cell changed."""
    column = list(tables[change.table][change.field])
    column[change.record] = change.value
    return tables | {change.table: tables[change.table] | {change.field: tuple(column)}}


# Most cells and changes have been made before, and checking one takes longer than looking it up.
@lru_cache(maxsize=1024)
def _cell(table: str, record: int, field: str) -> Cell:
    return Cell(table=table, record=record, field=field)


@lru_cache(maxsize=4096)
def _change(table: str, record: int, field: str, value: Value) -> Change:
    return Change(table=table, record=record, field=field, value=value)


def _as_number(value: Value) -> int:
    """In a site's sums, text counts as 0."""
    stored = as_stored(value)
    return stored if isinstance(stored, int) else 0
