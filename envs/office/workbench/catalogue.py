"""WorkBench's applications and tools, as they are read from their data files."""

import tomllib
from functools import cache

from pydantic import BaseModel

from ....core.data import packaged, packaged_text
from ....core.errors import did_you_mean
from ...tool_listing import Tool
from ..call_syntax import SpelledCall, named_arguments
from ..calls import Refusal
from ..software import Software
from ..state import read_named
from ..values import Field, Record, Value, as_text

Arguments = dict[str, str]
"""A tool's arguments that were given, as text. WorkBench takes a blank for one that was not."""
DATE_FORMS = {"date": "YYYY-MM-DD", "datetime": "YYYY-MM-DD HH:MM:SS"}
_TEXT = Field()


class ToolEntry(BaseModel, frozen=True, extra="forbid"):
    """One tool, and its fixed replies."""

    description: str
    table: str
    parameters: list[str]
    missing: dict[str, str] = {}
    """For parameters that are required, with blanks between them, the reply if any is not given."""
    checks: list[str] = []
    """The fields whose value must be exactly one of those allowed."""
    done: str = "{id}"
    """The reply to a write, with the record's fields in braces."""


class Catalogue(BaseModel, frozen=True, extra="forbid"):
    """All of tools.toml."""

    columns: dict[str, dict[str, str]]
    not_found: dict[str, str]
    invalid: dict[str, str]
    tools: dict[str, ToolEntry]


CATALOGUE = packaged(__package__, "tools.toml", Catalogue)
SOFTWARE = Software.model_validate(tomllib.loads(packaged_text(__package__, "applications.toml")))


@cache
def columns_of(table: str) -> dict[str, str]:
    """Return WorkBench's columns of a table, each with its field."""
    renamed = CATALOGUE.columns.get(table, {})
    keys = ["id"] if renamed else []
    return {renamed.get(key, key): key for key in [*keys, *SOFTWARE.tables[table].fields]}


def as_cell(table: str, key: str, value: Value) -> str | bool | None:
    """Return a value as WorkBench gives it: text, with seconds in a time, or null if it is missing."""
    if isinstance(value, bool):
        return value
    if key != "id" and SOFTWARE.tables[table].fields[key].type == "datetime":
        return f"{value}:00"[: len(DATE_FORMS["datetime"])]
    return as_text(value) or None


def as_row(table: str, record: Record) -> dict[str, object]:
    """Return a record as a row of WorkBench's table."""
    return {column: as_cell(table, key, record[key]) for column, key in columns_of(table).items()}


def checked_arguments(spelled: SpelledCall) -> Arguments:
    """Return a call's arguments. Raises `Refusal` if its tool is unknown, or an argument wrong or missing."""
    if spelled.name not in CATALOGUE.tools:
        raise Refusal(f"there is no tool {spelled.name:.80}{did_you_mean(spelled.name, CATALOGUE.tools)}")
    entry = CATALOGUE.tools[spelled.name]
    arguments = {}
    for name, given in named_arguments(spelled, entry.parameters).items():
        if name not in entry.parameters:
            raise Refusal(
                f"{spelled.name} has no parameter {name!a:.40}{did_you_mean(name, entry.parameters)}"
            )
        text = str(read_named(name, _TEXT, given))
        if text:
            arguments[name] = text
    for names, reply in entry.missing.items():
        if not arguments.keys() >= set(names.split()):
            raise Refusal(reply)
    return arguments


@cache
def listed_tools() -> list[Tool]:
    """Return every tool, with its JSON Schema."""
    tools = []
    for name, entry in CATALOGUE.tools.items():
        schema = {
            "type": "object",
            "properties": {parameter: _schema(entry, parameter) for parameter in entry.parameters},
            "required": [*dict.fromkeys(" ".join(entry.missing).split())],
        }
        tools.append(Tool(name, entry.description, schema))
    return tools


def _schema(entry: ToolEntry, parameter: str) -> dict[str, object]:
    field = SOFTWARE.tables[entry.table].fields.get(parameter, _TEXT)
    choices = field.choices
    if parameter == "field":
        columns = columns_of(entry.table)
        choices = tuple(name for name in columns if columns[name] != "id")
    if choices:
        return {"type": "string", "enum": list(choices)}
    if field.type in DATE_FORMS:
        return {"type": "string", "description": DATE_FORMS[field.type]}
    return {"type": "string"}
