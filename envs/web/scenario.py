"""A web scenario: a site, its records, and what the records must hold at the end."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, Field, PlainSerializer, model_validator

from ...core.errors import InputError
from ...core.jit import Array
from ...core.questions import is_about
from ..scenario import BY_KEY, Scenario, StepLimit, digest, spelled
from .arrays import MAX_PHRASES, MAX_TABLES
from .compiler import CompiledSite, compile_site
from .language import structure_of
from .phrases import QUOTED, Piece, split_at_phrases
from .schema import Schema, schema_of
from .spelling import without_accents
from .values import MAX_NUMBER, value_of

MAX_LINES = 20_000
MAX_RECORDS = 1000
MAX_TEXT_LENGTH = 2000
_WORD = re.compile(r"\w+")


def _without_blank_lines(lines: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(filter(None, map(str.rstrip, lines)))


Word = Annotated[str, spelled(r"[A-Za-z_][A-Za-z0-9_]{0,39}", "a name of letters, digits and underscores")]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH)]
Value = Annotated[int, Field(ge=0, le=MAX_NUMBER)] | Text
Column = Annotated[tuple[Value, ...], Field(min_length=1, max_length=MAX_RECORDS)]
Columns = Annotated[dict[Word, Column], Field(min_length=1), BY_KEY]
_AS_IT_IS = PlainSerializer(lambda value: value, return_type=Any)
"""Marks plain data to be written without testing each value against its union, which is slow."""


class Cell(BaseModel, frozen=True, extra="forbid"):
    """One field of one record in a site's tables. Records are counted from 0."""

    table: Word
    record: Annotated[int, Field(ge=0)] = 0
    field: Word


class Change(Cell, frozen=True):
    """A cell, and the value that it must hold at the end."""

    value: Value


class Waypoint(NamedTuple):
    """Something that holds on the way to the goal, and so counts towards the progress."""

    name: Text
    """A variable, a column as `table.field`, or `open table` for the number of a table's open record."""
    value: Value | None = None
    """What it must hold. With None, any value but a blank will do."""
    record: Annotated[int, Field(ge=0)] = 0
    """For a column, the record."""


Leg = Annotated[tuple[Waypoint, ...], Field(min_length=1, max_length=100)]
"""The waypoints of one piece of work, such as signing in. The piece is finished while the last one holds."""


class WebScenario(Scenario, frozen=True):
    """A site and a task on it. The task is a `goal`, a question with an `answer`, or both."""

    world: Literal["web"] = "web"
    max_steps: StepLimit = 60
    site: Annotated[tuple[Text, ...], Field(max_length=MAX_LINES), AfterValidator(_without_blank_lines)]
    """The site's elements, a line each. The episode starts on the first page."""
    variables: Annotated[dict[Word, Value], Field(max_length=1000), BY_KEY] = Field(default={})
    """The variables that last from page to page, with their first values."""
    passing: Annotated[tuple[Word, ...], Field(max_length=1000)] = ()
    """The variables that are blank on each new page, such as which menu is open."""
    tables: Annotated[dict[Word, Columns], Field(max_length=MAX_TABLES), BY_KEY, _AS_IT_IS] = Field(
        default={}
    )
    """The site's records. Each table maps a field's name to its column of values."""
    goal: Annotated[tuple[Change, ...], Field(max_length=1000)] = ()
    """The changes that the task asks for. Everything else in the tables must end as it began."""
    answer: Cell | None = None
    """The cell that holds the answer, if the instruction is a question."""
    unquoted: Annotated[dict[Text, Text], Field(max_length=100), BY_KEY] = Field(default={})
    """The values that the instruction gives without quotes: its words for each, and the site's text."""
    clarification: Text = ""
    """What the user says to an `ask`."""
    subjects: Annotated[tuple[Text, ...], Field(max_length=100)] | None = None
    """The names of the thing in doubt, of which a question must use one. With None, any question will do."""
    revision: Text = ""
    """What the user says, unasked, when a record first changes. The goal is that of the revised request."""
    waypoints: Annotated[tuple[Leg, ...], Field(max_length=100)] = ()
    """What counts towards the progress besides the goal, leg by leg. It has no effect on winning."""
    needs_reading: bool = False
    """Whether the task depends on sentences that the tensor view would cut short, or show as one code."""

    @classmethod
    def on_site(cls, site: CompiledSite, first_memory: Array, fields: Mapping[str, Any]) -> Self:
        """Make a scenario on a site that is compiled already, with no checks. Generators use it for speed.

        Args:
            site: The site, whose schema must be that of the variables and tables.
            first_memory: What `first_memory` would work out.
            fields: The fields other than `site`. Each must be valid and of its exact type, such as a tuple
                and not a list. `variables` must be sorted by name.
        """
        schema = site.schema
        values = {**_DEFAULTS, **fields}
        tables = fields["tables"]
        values["site"] = site.source
        values["tables"] = {name: dict(sorted(tables[name].items())) for name in schema.tables}
        values["unquoted"] = dict(sorted(fields["unquoted"].items()))
        values.update(compiled=site, memory_schema=schema, first_memory=first_memory)
        scenario = cls.__new__(cls)  # This is how pickle makes one, which is quicker than `model_construct`.
        scenario.__setstate__({"__dict__": values, "__pydantic_fields_set__": {"site", *fields}})
        return scenario

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        for name, columns in self.tables.items():
            lengths = set(map(len, columns.values()))
            if name == "row" or len(lengths) > 1:
                raise InputError(f"table {name!r} needs columns of one length, and a name other than 'row'")
        goal_cells = {self.address(change) for change in self.goal}
        if self.answer:
            self.address(self.answer)
        if not (self.goal or self.answer):
            raise InputError("a web scenario needs a goal or an answer")
        if len(goal_cells) < len(self.goal):
            raise InputError("the goal names a field twice")
        for leg in self.waypoints:
            for waypoint in leg:
                self.address_of_waypoint(waypoint)
        self.compiled  # noqa: B018  # Compiling the site checks its lines.
        return self

    @property
    def takes_reports(self) -> bool:
        """Always True: `report_infeasible` is a command on every site."""
        return True

    @property
    def needs_words(self) -> str:
        """Why a view with numbered actions cannot express this task, or "" if it can."""
        if self.revision:
            return "the user revises it in words"
        if self.needs_reading:
            return "it depends on reading whole sentences"
        return super().needs_words

    def is_clarified_by(self, question: str) -> bool:
        """Whether something is in doubt, and the question names it. See `subjects`."""
        if not self.clarification:
            return False
        is_wordless = question.strip() == "(ask)"  # The facts view has no other question.
        return self.subjects is None or is_wordless or is_about(question, self.subjects)

    @cached_property
    def memory_schema(self) -> Schema:
        """Where each variable and column is in the site's memory."""
        tables = []
        for name, columns in self.tables.items():
            first_column = next(iter(columns.values()))
            tables.append((name, len(first_column), tuple(columns)))
        return schema_of(self.passing, tuple(self.variables), tuple(tables))

    @cached_property
    def compiled(self) -> CompiledSite:
        """The site's lines, checked and compiled."""
        return compile_site(self.memory_schema, self.site)

    @cached_property
    def first_contents(self) -> list[int | str]:
        """What the lasting variables and then the tables hold at the start, in memory's order."""
        contents = list(self.variables.values())
        for columns in self.tables.values():
            for column in columns.values():
                contents += column
        return contents

    @cached_property
    def first_values(self) -> list[int]:
        """`first_contents` as the integers that memory holds."""
        values: list[int] = self.first_memory[self.memory_schema.first_lasting :].tolist()
        return values

    @cached_property
    def first_memory(self) -> Array:
        """int64 (memory size): `first_values` in their places in memory. The other cells are blank."""
        memory = np.zeros(self.memory_schema.size, np.int64)
        memory[self.memory_schema.first_lasting :] = list(map(value_of, self.first_contents))
        return memory

    @cached_property
    def pieces(self) -> list[Piece]:
        """The instruction, cut into its phrases and the words between them."""
        return split_at_phrases(self.instruction, self.unquoted)

    @cached_property
    def given_phrases(self) -> list[str]:
        """The names and values that the instruction gives, whether in quotes or in `unquoted`."""
        return _first_distinct([text for text, is_phrase in self.pieces if is_phrase])

    @cached_property
    def phrases(self) -> list[str]:
        """The instruction's phrases, and then those that the clarification adds."""
        if not self.clarification:
            return self.given_phrases
        return _first_distinct(self.given_phrases + QUOTED.findall(self.clarification))

    @cached_property
    def record_names(self) -> list[str]:
        """The name of each record of every table, in lower case and without accents. Searches look in these.

        A record's name is the value of its `name_field` at the start of the episode.
        """
        name_fields = self.compiled.name_fields
        names = [str(name) for table, columns in self.tables.items() for name in columns[name_fields[table]]]
        return [name.lower() if name.isascii() else without_accents(name) for name in names]

    def name_field(self, table: str) -> str:
        """The first of a table's fields that the site shows in a list."""
        return self.compiled.name_fields[table]

    @cached_property
    def _all_names(self) -> str:
        return " ".join(self.record_names)

    def search(self, query: str) -> list[int]:
        """The records, counted through all tables, whose name holds every word of the query."""
        *other_words, last_word = _query_words(query)
        if last_word not in self._all_names:  # Most of an instruction's phrases name no record.
            return []
        names = self.record_names
        records = [record for record, name in enumerate(names) if last_word in name]
        for word in other_words:
            records = [record for record in records if word in names[record]]
        return records

    def address(self, cell: Cell) -> int:
        """Where a cell is in the site's memory. Raises `InputError` if the tables have no such cell."""
        column = self.memory_schema.column(cell.table, cell.field)
        return column + self._checked_record(cell.table, cell.record)

    def address_of_waypoint(self, waypoint: Waypoint) -> int:
        """Where the value that a waypoint tests is. Raises `InputError` if the site has no such place."""
        first_cell, table = self.memory_schema.place_named(waypoint.name)
        if not table:
            return first_cell
        return first_cell + self._checked_record(table, waypoint.record)

    def _checked_record(self, table: str, record: int) -> int:
        if record >= self.memory_schema.record_counts[table]:
            raise InputError(f"{table} has no record {record}; they are counted from 0")
        return record

    @cached_property
    def layout_id(self) -> str:
        """A hash of the site's structure, without its words or surprises."""
        return digest(structure_of(self.site))


_DEFAULTS = {name: field.default for name, field in WebScenario.model_fields.items()}


@lru_cache(maxsize=4096)
def _query_words(query: str) -> list[str]:
    return _WORD.findall(without_accents(query)) or [query]


def _first_distinct(phrases: list[str]) -> list[str]:
    """The first `MAX_PHRASES` different phrases, without the blanks round them."""
    distinct = dict.fromkeys(map(str.strip, phrases))
    return list(distinct)[:MAX_PHRASES]
