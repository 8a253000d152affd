"""A web scenario: a site, its records, and what they must be at the end."""

import re
from functools import cached_property
from itertools import chain
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from ...core.errors import InputError
from ..scenario import BY_KEY, Scenario, StepLimit, digest, spelled
from .arrays import PHRASES, TABLES
from .compiler import CompiledSite, compile_site
from .language import structure_of
from .schema import Schema, schema_of
from .spelling import without_accents
from .values import MAX_NUMBER, value_of

MAX_LINES, MAX_RECORDS = 20_000, 1000
QUOTED = re.compile(r'["“]([^"“”]+)["”]')
Word = Annotated[str, spelled(r"[A-Za-z_][A-Za-z0-9_]{0,39}", "a name of letters, digits and underscores")]
Text = Annotated[str, Field(max_length=2000)]
Value = Annotated[int, Field(ge=0, le=MAX_NUMBER)] | Text
Column = Annotated[tuple[Value, ...], Field(min_length=1, max_length=MAX_RECORDS)]
Table = Annotated[dict[Word, Column], Field(min_length=1), BY_KEY]
_WITHOUT_BLANKS = AfterValidator(lambda lines: tuple(filter(None, map(str.rstrip, lines))))


class Cell(BaseModel, frozen=True, extra="forbid"):
    table: Word
    record: Annotated[int, Field(ge=0)] = 0
    field: Word


class Change(Cell, frozen=True):
    value: Value


class WebScenario(Scenario, frozen=True):
    world: Literal["web"] = "web"
    max_steps: StepLimit = 60
    site: Annotated[tuple[Text, ...], Field(max_length=MAX_LINES), _WITHOUT_BLANKS]
    """Its elements, a line each. The episode starts on the first page."""
    variables: Annotated[dict[Word, Value], Field(max_length=1000), BY_KEY] = Field(default={})
    passing: Annotated[tuple[Word, ...], Field(max_length=1000)] = ()
    """Variables that are blank on each new page, such as which menu is open."""
    tables: Annotated[dict[Word, Table], Field(max_length=TABLES), BY_KEY] = Field(default={})
    """Column by column."""
    goal: Annotated[tuple[Change, ...], Field(max_length=1000)] = ()
    """Everything else in the tables must end as it began."""
    answer: Cell | None = None
    """Where the instruction is a question."""
    clarification: Text = ""
    """What the user says to an `ask`."""

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        for name, columns in self.tables.items():
            if name == "row" or len(set(map(len, columns.values()))) > 1:
                raise InputError(f"table {name!r} needs columns of one length, and a name other than 'row'")
        for cell in (*self.goal, *filter(None, [self.answer])):
            self.address(cell)
        if not (self.goal or self.answer):
            raise InputError("a web scenario needs a goal or an answer")
        if len({self.address(change) for change in self.goal}) < len(self.goal):
            raise InputError("the goal names a field twice")
        self.compiled  # noqa: B018
        return self

    @cached_property
    def memory_schema(self) -> Schema:
        tables = ((name, len(next(iter(one.values()))), tuple(one)) for name, one in self.tables.items())
        return schema_of(self.passing, tuple(self.variables), tuple(tables))

    @cached_property
    def compiled(self) -> CompiledSite:
        return compile_site(self.memory_schema, self.site)

    @cached_property
    def first_contents(self) -> list[int | str]:
        """Of the lasting variables and then of the tables, in memory's order."""
        columns = [column for table in self.tables.values() for column in table.values()]
        return [*self.variables.values(), *chain.from_iterable(columns)]

    @cached_property
    def first_values(self) -> list[int]:
        return [one if isinstance(one, int) else value_of(one) for one in self.first_contents]

    @cached_property
    def phrases(self) -> tuple[list[str], int]:
        """What the instruction quotes, and then the clarification; and how many are the instruction's."""
        given = dict.fromkeys(map(str.strip, QUOTED.findall(self.instruction)))
        later = dict.fromkeys(map(str.strip, QUOTED.findall(self.clarification)))
        return list(given | later)[:PHRASES], min(len(given), PHRASES)

    @cached_property
    def names(self) -> list[str]:
        """What searches look in: each record's first field that the site lists, as it began."""
        listed, columns, names = self.compiled.listed, self.memory_schema.columns, list[str]()
        for table, fields in self.tables.items():
            _, field = min((listed.get(columns[table, one], MAX_LINES), one) for one in fields)
            names += [without_accents(str(name)) for name in fields[field]]
        return names

    def address(self, cell: Cell) -> int:
        first = self.memory_schema.column(cell.table, cell.field)
        if cell.record >= self.memory_schema.counts[cell.table]:
            raise InputError(f"{cell.table} has no record {cell.record}; they are counted from 0")
        return first + cell.record

    @cached_property
    def layout_id(self) -> str:
        return digest(structure_of(self.site))
