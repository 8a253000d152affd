"""Draws an instance of a task type: the records that it is about, its values and its goal."""

from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import NamedTuple

from ...core.errors import InputError
from ...core.rng import pick
from ...envs.web.language import Name
from ...envs.web.scenario import Cell, Change
from ...envs.web.values import is_count
from .kind import ACCOUNT, SiteKind, Subtask, Task, Value
from .records import Tables, draw_value
from .statements import parse_condition, parse_statement, split_name


class Record(NamedTuple):
    """Where one record is."""

    table: str
    number: int


@dataclass
class TaskInstance:
    """A task type of a kind, with particular records and values."""

    kind: SiteKind
    name: str
    tables: Tables
    records: dict[str, Record] = field(default_factory=lambda: {ACCOUNT: Record(ACCOUNT, 0)})
    """The records that the task is about, by the names that its statements give them."""
    values: dict[str, Value] = field(default_factory=dict)
    """What the instruction gives, by its slot."""
    fact: str = ""
    """The field that a question is about."""
    group: Value = ""
    """The group of the record that the task is about, such as a product's category."""
    given: list[Change] = field(default_factory=list)
    """How the task's `given` statements have made `tables` differ from the records that were drawn."""

    @property
    def task(self) -> Task:
        """The task type."""
        return self.kind.tasks[self.name]

    @property
    def combination(self) -> str:
        """The value of the scenario's tag "combination", such as "cart/Office"."""
        return combination_tag(self.name, self.group)

    @cached_property
    def goal(self) -> tuple[Change, ...]:
        """What must have changed in the tables at the end."""
        return tuple(self.change_of(statement) for statement in self.task.goal)

    @cached_property
    def changes(self) -> list[Change]:
        """The part of the goal that does not hold at the start."""
        return [change for change in self.goal if self.value_at(change) != change.value]

    @property
    def is_partly_done(self) -> bool:
        """Whether some of the goal holds before the episode begins."""
        return len(self.changes) < len(self.goal)

    @property
    def needs_login(self) -> bool:
        """Whether any page or action on the way needs the user to be signed in."""
        for subtask in self.task.subtasks:
            action = self.kind.actions.get(subtask.do)
            section = subtask.section
            if action and action.login:
                return True
            if action and action.below:
                section = action.below
            if section and self.kind.sections[section].needs_login:
                return True
        return False

    @cached_property
    def answer(self) -> Cell | None:
        """The cell that answers the question, or None if the task is not a question.

        For a question about one record, that is the record's `fact`. For a comparison, it is the name of the
        record whose `fact` is the greatest.
        """
        if not self.fact:
            return None
        records = [self.records[subtask.pick] for subtask in self.task.subtasks]
        table, number = max(records, key=lambda record: self.field_of(record, self.fact))
        if len(records) == 1:
            return Cell(table=table, record=number, field=self.fact)
        return Cell(table=table, record=number, field=self.kind.tables[table].name_field)

    def value_at(self, cell: Cell) -> Value:
        """Return what a cell holds at the start."""
        return self.tables[cell.table][cell.field][cell.record]

    def field_of(self, record: Record, field_name: str) -> Value:
        """Return what a record's field holds at the start."""
        return self.tables[record.table][field_name][record.number]

    def change_of(self, text: str) -> Change:
        """Return the change that a statement of `goal` or `given` makes, such as `item.cart = quantity`."""
        statement = parse_statement(text)
        record_name, field_name = split_name(statement.target)
        record = self.records[record_name]
        value = self._evaluate(statement.source)
        if statement.verb != "=":
            before, amount = _as_number(self.field_of(record, field_name)), _as_number(value)
            value = before + amount if statement.verb == "+=" else max(before - amount, 0)
        return Change(table=record.table, record=record.number, field=field_name, value=value)

    def _evaluate(self, operand: Name | str) -> Value:
        """The value of an operand, which is a record's field (`item.price`), a slot's name or a constant."""
        record_name, name = split_name(operand)
        if record_name:
            return _as_stored(self.field_of(self.records[record_name], name))
        if name:
            return _as_stored(self.values[name])
        return _as_stored(str(operand))


def combination_tag(task: str, group: Value) -> str:
    """Return the tag of a task type on a group of records, such as "cart/Office"."""
    return f"{task}/{group}" if group else task


def draw_task(rng: Random, kind: SiteKind, name: str, tables: Tables) -> TaskInstance:
    """Draw an instance of the named task type. Raises `InputError` if no record suits it."""
    instance = TaskInstance(kind, name, tables)
    for subtask in instance.task.subtasks:
        if subtask.pick:
            _pick_record(rng, instance, subtask)
        if subtask.do and kind.actions[subtask.do].adds:
            table = kind.actions[subtask.do].adds
            # A site adds to a table by filling its last blank record.
            instance.records[table] = Record(table, kind.tables[table].count - 1)
        if subtask.read and not instance.fact:
            instance.fact = pick(rng, subtask.read)

    for slot in instance.task.slots:
        if slot in instance.values:
            continue
        if kind.fields[slot].secret:
            instance.values[slot] = tables[ACCOUNT][slot][0]
        else:
            instance.values[slot] = draw_value(rng, kind, kind.fields[slot], tables)

    for table_model in kind.tables.values():  # A task that adds a record gives its group as a value.
        if not instance.group:
            instance.group = instance.values.get(table_model.grouped, "")
    if instance.task.given:
        _set_up_records(instance)
    return instance


def _pick_record(rng: Random, instance: TaskInstance, subtask: Subtask) -> None:
    """Draw the record that a subtask is about, and store it in `instance` with the values that name it."""
    section = instance.kind.sections[subtask.section]
    table = instance.kind.tables[section.table]
    columns = instance.tables[section.table]
    candidates = _candidates(instance, subtask)
    if not candidates:
        raise InputError(f"no record of {section.table} suits {subtask.pick!r}")
    number = pick(rng, candidates)
    if subtask.measure:
        # For "the cheapest in Audio", the drawn record only supplies the filter's value, "Audio". The task's
        # record is the extreme among those that have that value.
        for field_name in stated_filters(instance, subtask):
            value = instance.values[field_name] = columns[field_name][number]
            candidates = [other for other in candidates if columns[field_name][other] == value]
        extreme = min if subtask.least else max
        number = extreme(candidates, key=lambda other: columns[subtask.measure][other])
    else:
        instance.values[subtask.pick] = columns[table.name_field][number]
    instance.records[subtask.pick] = Record(section.table, number)
    if table.grouped and instance.task.picks == [subtask.pick]:
        instance.group = columns[table.grouped][number]


def stated_filters(instance: TaskInstance, subtask: Subtask) -> list[str]:
    """Return the section's filters whose values the instruction gives, as in "the cheapest in Audio"."""
    slots = instance.task.slots
    return [name for name in instance.kind.sections[subtask.section].filters if name in slots]


def rivals_of(instance: TaskInstance, subtask: Subtask) -> list[int]:
    """Return the other records that a subtask's section lists, and that the subtask could have been about."""
    section = instance.kind.sections[subtask.section]
    numbers = _candidates(instance, subtask)
    if section.having:
        return [number for number in numbers if instance.tables[section.table][section.having][number]]
    return numbers


def _candidates(instance: TaskInstance, subtask: Subtask) -> list[int]:
    """The numbers of the records that a subtask could be about, less those that earlier subtasks took."""
    table = instance.kind.sections[subtask.section].table
    columns = instance.tables[table]
    taken = {record.number for record in instance.records.values() if record.table == table}
    numbers = [number for number in range(instance.kind.tables[table].filled_count) if number not in taken]
    for field_name, value in subtask.where.items():
        numbers = [number for number in numbers if columns[field_name][number] == value]

    # Keep the records that meet the action's `when`. A task such as "the cheapest" skips this, since it means
    # the cheapest of all that the instruction describes. So does a task whose `given` changes the records.
    action = instance.kind.actions.get(subtask.do)
    if action and action.when and not subtask.measure and not instance.task.given:
        condition = parse_condition(action.when)
        condition_table, field_name = split_name(condition.left)
        if condition_table == table:
            column, constant = columns[field_name], _as_stored(str(condition.right))
            must_equal = condition.comparison == "=="
            numbers = [number for number in numbers if (column[number] == constant) == must_equal]
    return numbers


def _set_up_records(instance: TaskInstance) -> None:
    """Carry out the task's `given` statements, on a copy, since other instances share the tables."""
    for statement in instance.task.given:
        change = instance.change_of(statement)
        instance.given.append(change)
        instance.tables = with_change(instance.tables, change)


def with_change(tables: Tables, change: Change) -> Tables:
    """Return a copy of the tables with one cell changed."""
    column = list(tables[change.table][change.field])
    column[change.record] = change.value
    return tables | {change.table: tables[change.table] | {change.field: tuple(column)}}


def _as_stored(value: Value) -> Value:
    """A value as a site holds it: "" becomes 0, and "4" becomes 4."""
    if isinstance(value, int):
        return value
    if value == "0" or is_count(value):
        return int(value)
    return value or 0


def _as_number(value: Value) -> int:
    """In a site's sums, text counts as 0."""
    stored = _as_stored(value)
    return stored if isinstance(stored, int) else 0
