"""Applications as data: their tables, typed fields and operations."""

import re
import tomllib
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from typing import Any, Literal, Self

from pydantic import BaseModel, model_validator

from ...core.data import packaged_text
from ...core.errors import did_you_mean
from ...core.models import FailsFast
from ..asset import Asset
from .calls import USER, Refusal
from .values import ORDERED_TYPES, Field, Name, Record, read_value

Kind = Literal["search", "get", "create", "update", "delete", "copy", "set_cell", "append_row"]
PLACEHOLDER = re.compile(r"\{(\w+)\}")
"""In an operation's `sets`: `{me}`, `{now}`, `{today}`, or a field of the record that it works on."""
_RESERVED_FIELDS = ("id", "query", "page", "me", "now", "today")
_QUERY = Field(description="Words that must all be in the record.")
_PAGE = Field(type="integer", description="Which page of the results to give, from 1.")
_CELL = Field(required=True, description="A column's letter and a row's number, such as B7.")
_CONTENT = Field(description="A number, a text, or a formula that starts with =. Blank clears the cell.")
_ROW = Field(many=True, required=True, description="The row's cells, from column A on.")


class Table(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """One kind of record."""

    noun: str
    """What one record is called."""
    fields: dict[Name, Field]
    title: str
    """The field that names a record."""
    summary: tuple[str, ...] = ()
    """The fields that a list shows. By default, all but long texts."""
    order: tuple[str, ...] = ()
    """The fields by which a list is sorted. A "-" before one reverses it."""
    unique: tuple[str, ...] = ()
    """Fields in which no two records may agree all at once."""
    single: bool = False
    """Whether it has exactly one record, so that operations take no id."""
    grid: bool = False
    """Whether each record is a spreadsheet, with a key such as "B7" for each cell that is filled."""
    final: bool = False
    """Whether a record that the agent made can never be changed or deleted, as with a mail that was sent."""
    listed_if: str = ""
    """A field without which a record is in no list, and can only be read or copied."""
    id_prefix: str = ""

    @cached_property
    def listed_fields(self) -> tuple[str, ...]:
        """The fields that a list shows."""
        return self.summary or tuple(name for name, field in self.fields.items() if field.type != "long_text")

    @cached_property
    def references(self) -> dict[str, str]:
        """The fields that hold ids, each with the table that they are of."""
        return {name: field.table for name, field in self.fields.items() if field.table}

    @cached_property
    def defaults(self) -> Record:
        """What each field holds if it is not given."""
        return {name: read_value(field, field.default) for name, field in self.fields.items()}

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name in self.fields:
            if name in _RESERVED_FIELDS:
                raise ValueError(f"a field cannot be called {name!r}")
        sorted_by = [name.removeprefix("-") for name in self.order]
        _check_known([self.title, *self.summary, *sorted_by, *self.unique], self.fields, "field")
        _check_known(filter(None, [self.listed_if]), self.fields, "field")
        return self


class Operation(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """Something that an application does to one table. It is a tool, and a control on the screen."""

    kind: Kind
    table: str
    description: str
    fields: tuple[str, ...] | None = None
    """The fields that the caller gives or, in a search, filters by. See `Software.parameters` for None."""
    sets: dict[str, str] = {}
    """Fields that the operation fills in itself. See `PLACEHOLDER`."""
    keeps: tuple[str, ...] = ()
    """For a copy, the fields that are taken from the original unless the caller gives them."""

    @property
    def writes(self) -> bool:
        """Whether it changes records."""
        return self.kind not in ("search", "get")


class Application(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """A program of the office. Its operations may also work on another application's tables."""

    title: str
    tables: dict[Name, Table] = {}
    operations: dict[Name, Operation] = {}


class Software(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """All the applications of an office."""

    applications: dict[Name, Application]

    @cached_property
    def tables(self) -> dict[str, Table]:
        """Every application's tables, by name."""
        return {name: table for app in self.applications.values() for name, table in app.tables.items()}

    @cached_property
    def asset(self) -> Asset:
        """The form in which a scenario carries it. `software_of` reads that."""
        return Asset(self.model_dump_json(exclude_defaults=True))

    def app_of(self, table: str) -> str:
        """Return the application that has a table."""
        return next(name for name, app in self.applications.items() if table in app.tables)

    def only(self, apps: Collection[str]) -> "Software":
        """Return just these applications. Raises `ValueError` if they need a table of another."""
        return Software(applications={name: app for name, app in self.applications.items() if name in apps})

    def operation(self, app: str, name: str) -> Operation:
        """Return an operation. Raises `Refusal` if there is none."""
        if (app, name) not in self._parameters:
            raise Refusal(f"there is no operation {app}.{name}")
        return self.applications[app].operations[name]

    def parameters(self, app: str, name: str) -> dict[str, Field]:
        """Return what an operation takes.

        One that lists no `fields` takes, if it creates or updates, all that it does not set itself.
        """
        return self._parameters[app, name]

    @cached_property
    def _parameters(self) -> dict[tuple[str, str], dict[str, Field]]:
        return {
            (app_name, name): _parameters_of(operation, self.tables[operation.table])
            for app_name, app in self.applications.items()
            for name, operation in app.operations.items()
        }

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if USER in self.applications:
            raise ValueError(f"an application cannot be called {USER!r}")
        for app_name, app in self.applications.items():
            for name, table in app.tables.items():
                if self.app_of(name) != app_name:
                    raise ValueError(f"{app_name} and {self.app_of(name)} both have a table called {name!r}")
                _check_known(table.references.values(), self.tables, "table", f"{app_name}.tables.{name}: ")
            for name, operation in app.operations.items():
                _check_operation(operation, self.tables, f"{app_name}.operations.{name}: ")
        return self


def _check_known(names: Iterable[str], known: Collection[str], noun: str, place: str = "") -> None:
    for name in names:
        if name not in known:
            raise ValueError(f"{place}there is no {noun} {name!r}{did_you_mean(name, known)}")


def _check_operation(operation: Operation, tables: Mapping[str, Table], place: str) -> None:
    _check_known([operation.table], tables, "table", place)
    table = tables[operation.table]
    _check_known([*(operation.fields or ()), *operation.sets, *operation.keeps], table.fields, "field", place)
    placeholders = ["me", "now", "today", *(table.fields if operation.kind != "create" else ())]
    for template in operation.sets.values():
        _check_known(PLACEHOLDER.findall(template), placeholders, "placeholder", place)
    if operation.kind in ("set_cell", "append_row") and not table.grid:
        raise ValueError(f"{place}{operation.kind} needs a table with `grid = true`")
    if table.single and operation.kind not in ("get", "update"):
        raise ValueError(f"{place}a table with `single = true` can only be got and updated")
    if operation.kind in ("create", "copy"):
        filled = {*_parameters_of(operation, table), *operation.sets, *operation.keeps}
        for name, field in table.fields.items():
            if field.required and field.default == "" and name not in filled:
                raise ValueError(f"{place}nothing fills the required field {name!r}")


def _parameters_of(operation: Operation, table: Table) -> dict[str, Field]:
    names = operation.fields
    if names is None and operation.kind in ("create", "update"):
        names = tuple(name for name in table.fields if name not in operation.sets)
    fields = {name: table.fields[name] for name in names or ()}
    if operation.kind == "search":
        return {"query": _QUERY, **_filters(fields), "page": _PAGE}
    if operation.kind == "create":
        return fields

    parameters = {}
    if not table.single:
        parameters["id"] = Field(type="reference", table=operation.table, required=True)
    if operation.kind == "set_cell":
        return parameters | {"cell": _CELL, "content": _CONTENT}
    if operation.kind == "append_row":
        return parameters | {"values": _ROW}
    for name, field in fields.items():
        has_old_value = operation.kind == "update" or name in operation.keeps
        parameters[name] = _optional(field) if has_old_value else field
    return parameters


def _filters(fields: Mapping[str, Field]) -> dict[str, Field]:
    filters = {}
    for name, field in fields.items():
        one_value = _optional(field).model_copy(update={"many": False})
        if field.type in ORDERED_TYPES:
            filters[f"{name}_min"] = filters[f"{name}_max"] = one_value
        else:
            filters[name] = one_value
    return filters


def _optional(field: Field) -> Field:
    return field.model_copy(update={"required": False, "default": ""})


@cache
def built_in() -> Software:
    """Return the applications that come with afield."""
    return Software.model_validate(tomllib.loads(packaged_text(__package__, "applications.toml")))


@lru_cache(maxsize=64)
def software_of(asset: Asset) -> Software:
    """Return the applications that a scenario carries."""
    return Software.model_validate_json(asset.text)


def with_content(software: Software, content: Mapping[str, Any]) -> Software:
    """Add a content file's `applications`: tables are merged, lists grow, and other values are replaced.

    Raises:
        ValueError: If the result is not valid. pydantic's error has the keys of the wrong value.
    """
    added = {"applications": content.get("applications", {})}
    return Software.model_validate(_merged(software.model_dump(mode="json", exclude_defaults=True), added))


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    if isinstance(old, list) and isinstance(new, list):
        return old + [item for item in new if item not in old]
    return new
