"""Finds what composed tasks can do on a kind of site, and which of its records they can describe."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from typing import NamedTuple

from .kind import ACCOUNT, SLOT, Action, SiteKind, Subtask, Task, Value
from .records import Tables, draw_value
from .statements import parse_condition, parse_statement, split_name

_MANY_RECORDS = 12
_MIN_ROOM_FOR_BUDGET = 3
_MIN_LOG_LENGTH = 12
_PREPOSITION = "(?:about|and|as|at|by|for|from|in|into|of|on|to|under|with)"


class Requirement(NamedTuple):
    """A field's value that a record must have, or must not have, for an operation to apply to it."""

    field: str
    value: Value
    must_equal: bool

    def is_met_by(self, value: Value) -> bool:
        """Whether a record with this value in the field will do."""
        return (str(value) == str(self.value)) == self.must_equal


@dataclass(frozen=True)
class Listing:
    """A table whose records a section lists, as a visitor can read it."""

    kind: SiteKind
    section: str

    @cached_property
    def table(self) -> str:
        """The table's name."""
        return self.kind.sections[self.section].table

    @cached_property
    def records(self) -> frozenset[int]:
        """The numbers of the records that are in use at the start."""
        return frozenset(range(self.kind.tables[self.table].filled_count))

    @cached_property
    def name_field(self) -> str:
        """The field that names a record."""
        return self.kind.tables[self.table].name_field

    @property
    def noun(self) -> str:
        """What one record is called, such as "product"."""
        return self.kind.tables[self.table].noun or self.table.replace("_", " ")

    @property
    def plural(self) -> str:
        """What several records are called."""
        if re.search("[^aeiou]y$", self.noun):
            return f"{self.noun[:-1]}ies"
        return self.noun + ("es" if self.noun.endswith(("s", "x", "ch", "sh")) else "s")

    @cached_property
    def listed_fields(self) -> frozenset[str]:
        """The fields that can be learnt from the list, without opening any record."""
        section = self.kind.sections[self.section]
        return frozenset((self.name_field, *section.columns, *section.filters))

    @cached_property
    def fields(self) -> list[str]:
        """The fields, other than the name, that have a value and that the site shows."""
        table = self.kind.tables[self.table]
        shown = self.listed_fields.union(*(group.fields for group in table.facts))
        return [name for name in table.fields[1:] if name in shown]

    @cached_property
    def amounts(self) -> list[str]:
        """Those of `fields` that are numbers."""
        return [name for name in self.fields if self.kind.fields[name].range]


@dataclass(frozen=True)
class Operation:
    """A task type that does one action to one named record. A composed task does it to records of its own."""

    kind: SiteKind
    name: str

    @property
    def task(self) -> Task:
        """The task type."""
        return self.kind.tasks[self.name]

    @property
    def subtask(self) -> Subtask:
        """Its only subtask."""
        return self.task.subtasks[0]

    @property
    def action(self) -> Action:
        """The action that it does."""
        return self.kind.actions[self.subtask.do]

    @cached_property
    def listing(self) -> Listing:
        """The records that it is done to."""
        return Listing(self.kind, self.subtask.section)

    @cached_property
    def requirements(self) -> list[Requirement]:
        """What the task's `where` and the action's `when` demand of a record."""
        required = {name: Requirement(name, value, True) for name, value in self.subtask.where.items()}
        if self.action.when:
            left, comparison, right = parse_condition(self.action.when)
            table, field = split_name(left)
            is_drawn = table == self.listing.table and field in self.kind.tables[table].fields
            if is_drawn and (comparison, right) != ("!=", ""):  # A drawn field is never blank at the start.
                required.setdefault(field, Requirement(field, str(right), comparison == "=="))
        return list(required.values())

    @cached_property
    def written_fields(self) -> set[tuple[str, str]]:
        """Each table and field that it changes."""
        targets = [split_name(parse_statement(text).target) for text in self.task.goal]
        return {(self.listing.table if name == self.subtask.pick else name, field) for name, field in targets}

    @property
    def hides_its_record(self) -> bool:
        """Whether a record may leave its list, as an appointment does once it is booked."""
        return (self.listing.table, self.kind.sections[self.subtask.section].having) in self.written_fields

    @property
    def asks_for_a_number(self) -> bool:
        """Whether its form has a number, such as a quantity."""
        fields = [self.kind.fields[name] for name in self.action.fields]
        return any(field.range or field.has_number_options for field in fields)

    @property
    def adds_to_a_log(self) -> bool:
        """Whether it adds to a table that no page lists, such as one of receipts, which can be lengthened."""
        return bool(self.action.adds) and not self.kind.tables[self.action.adds].fields

    @property
    def room(self) -> int:
        """How many times it can be done. An action that adds a record needs a blank one each time."""
        if not self.action.adds:
            return len(self.listing.records)
        table = self.kind.tables[self.action.adds]
        return max(table.count, _MIN_LOG_LENGTH) if self.adds_to_a_log else table.spare

    @cached_property
    def steady_amounts(self) -> list[str]:
        """The numbers of its records that it does not change."""
        listing = self.listing
        return [name for name in listing.amounts if (listing.table, name) not in self.written_fields]

    @cached_property
    def expected_records(self) -> float:
        """How many records it applies to, on average."""
        expected = float(len(self.listing.records))
        for field, value, must_equal in self.requirements:
            options = list(map(str, self.kind.fields[field].options))
            share = options.count(str(value)) / len(options) if options else 0
            expected *= share if must_equal else 1 - share
        return expected

    @property
    def has_many_records(self) -> bool:
        """Whether it usually applies to enough records for written rules to choose among them."""
        return self.expected_records >= _MANY_RECORDS and self.room > 1

    @property
    def takes_a_budget(self) -> bool:
        """Whether it can be asked for on the best few of many records, under a limit."""
        return self.has_many_records and bool(self.steady_amounts) and self.room >= _MIN_ROOM_FOR_BUDGET

    def draw_values(self, rng: Random, tables: Tables) -> dict[str, Value]:
        """Draw what to put in its form."""
        values = {}
        for slot in self.task.slots:
            if slot == self.subtask.pick:
                continue
            field = self.kind.fields[slot]
            values[slot] = (
                tables[ACCOUNT][slot][0] if field.secret else draw_value(rng, self.kind, field, tables)
            )
        return values

    def command(self, values: Mapping[str, Value], pronoun: str = "") -> str:
        """Word the operation, as in 'add "Isley Tent" to the cart'. A `pronoun` replaces the record."""
        phrasing = self.task.phrasings[0].rstrip(".!")
        if pronoun:
            words_before = (
                rf"\b(?:the|my|our) (?:{self.listing.noun} of |(?:(?!{_PREPOSITION} )\w+ ){{1,2}})?"
            )
            phrasing = re.sub(rf"(?:{words_before})?\{{~?{self.subtask.pick}(?::\w+)?\}}", pronoun, phrasing)
        command = SLOT.sub(lambda slot: f'"{values[slot["name"]]}"', phrasing)
        return command[0].lower() + command[1:]


@lru_cache(maxsize=128)
def listings_of(kind: SiteKind) -> list[Listing]:
    """Return a listing of each table whose records are all in some section."""
    by_table: dict[str, Listing] = {}
    for name, section in kind.sections.items():
        if section.having not in kind.tables[section.table].blank:
            by_table.setdefault(section.table, Listing(kind, name))
    return list(by_table.values())


def operations_of(kind: SiteKind, tasks: Collection[str]) -> list[Operation]:
    """Return those of these task types that composed tasks can use."""
    return [operation for operation in _all_operations(kind) if operation.name in tasks]


@lru_cache(maxsize=128)
def _all_operations(kind: SiteKind) -> list[Operation]:
    operations = []
    for name, task in kind.tasks.items():
        subtask, *others = task.subtasks
        if others or task.given or not subtask.do or subtask.pick not in task.slots:
            continue
        operation = Operation(kind, name)
        if all(requirement.field in operation.listing.fields for requirement in operation.requirements):
            operations.append(operation)
    return operations
