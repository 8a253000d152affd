"""An office's operations as tools, with the names and shapes that its layout gives them."""

import json
from collections.abc import Collection, Sequence
from functools import cached_property, lru_cache
from typing import Any

from ...core.errors import did_you_mean
from ..asset import Asset
from ..tool_listing import Tool, listing_of, spell_call
from .call_syntax import SpelledCall, named_arguments, parse_call
from .calls import Call, Refusal
from .cells import COLUMNS, contents_of, position_of
from .formulas import cell_values, is_formula
from .goal import differences
from .layout import Layout
from .rules import Result
from .scenario import OfficeScenario
from .software import Operation, Software, software_of
from .state import Office, ids_in
from .tool_dialogue import ASK_TOOL, MESSAGE_TOOL, REPORT_TOOL
from .values import Field, Record, Value, as_text

_JSON_TYPES = {"integer": "integer", "number": "number", "boolean": "boolean"}
_DATE_TYPES = ("date", "datetime")
_DATE_FORMS = {
    "plain": ("YYYY-MM-DD", "YYYY-MM-DD HH:MM"),
    "iso": ("YYYY-MM-DD", "YYYY-MM-DDTHH:MM:SS"),
    "slashes": ("YYYY/MM/DD", "YYYY/MM/DD HH:MM"),
}
_NEW_VALUE = Field(required=True, description="What the field is to hold.")
_UPDATES = "A value replaces the old one whole, and a blank clears it. Fields that are not given stay."
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Toolbox:
    """Turns commands into canonical calls and back, and results into JSON."""

    def __init__(self, software: Software, layout: Layout) -> None:
        self._software = software
        self._layout = layout
        self._operations = {
            self.name_of(app_name, name): (app_name, name)
            for app_name, app in software.applications.items()
            for name in app.operations
        }
        self._canonical_names: dict[str, dict[str, str]] = {}

    def name_of(self, app: str, operation: str) -> str:
        """Return the full name of an operation's tool."""
        return f"{self._layout.app(app)}.{self._layout.tool(app, operation)}"

    @cached_property
    def listing(self) -> str:
        """Every tool with its JSON Schema, as a first observation lists them."""
        tools = [self._tool(name, *operation) for name, operation in self._operations.items()]
        return listing_of([*tools, ASK_TOOL, REPORT_TOOL, MESSAGE_TOOL])

    @cached_property
    def plain_calls(self) -> list[Call]:
        """The calls that read, and need no argument."""
        calls = []
        for app, name in self._operations.values():
            needs_id = "id" in self._software.parameters(app, name)
            if not (self._software.operation(app, name).writes or needs_id):
                calls.append(Call(app, name, {}))
        return calls

    def read(self, command: str) -> Call:
        """Return the canonical call that a command spells. Raises `Refusal` if it spells none."""
        spelled = parse_call(command)
        if spelled.name not in self._operations:
            raise Refusal(
                f"there is no tool {spelled.name:.80}{did_you_mean(spelled.name, self._operations)}"
            )
        app, operation = self._operations[spelled.name]
        arguments = self._canonical_arguments(spelled, app, operation)
        if self._takes_one_field(app, operation):
            arguments = self._with_field_by_name(arguments, app, operation)
        return Call(app, operation, arguments)

    def commands(self, call: Call) -> list[str]:
        """Return the commands that make a canonical call: one, or one for each field that it updates."""
        name = self.name_of(call.app, call.operation)
        word = self._layout.word
        fields = self._software.parameters(call.app, call.operation)
        arguments = {word(key): self._written(fields[key], value) for key, value in call.arguments.items()}
        if not self._takes_one_field(call.app, call.operation):
            return [spell_call(name, arguments)]
        subject = {word("id"): arguments.pop(word("id"))} if "id" in call.arguments else {}
        return [
            spell_call(name, {**subject, word("field"): key, word("new_value"): _as_typed(value)})
            for key, value in arguments.items()
        ]

    def reply(self, before: Office, call: Call, result: Result) -> str:
        """Return the JSON for a call that was carried out in the state `before`."""
        operation = self._software.operation(call.app, call.operation)
        is_bare = self._layout.envelope == "bare"
        if operation.kind != "search":
            data = self._outcome(before, operation, result)
            return _encode(data if is_bare else {"ok": True, "data": data})
        names = self._software.tables[operation.table].listed_fields
        rows = self._shown(before, operation.table, result.records, names)
        paging = {"total": result.total, self._layout.word("page"): result.page, "pages": result.pages}
        return _encode({"results": rows, **paging} if is_bare else {"ok": True, "data": rows, "meta": paging})

    def error(self, refusal: Refusal) -> tuple[str, str]:
        """Return the JSON for a refusal, and its cause, with the parameter under the layout's name."""
        cause = str(Refusal(refusal.cause, self._layout.word(refusal.parameter)))
        status = {} if self._layout.envelope == "bare" else {"ok": False}
        return _encode({**status, "error": cause}), cause

    def _takes_one_field(self, app: str, name: str) -> bool:
        operation = self._software.operation(app, name)
        return (
            self._layout.updates == "one_field"
            and operation.kind == "update"
            and bool(self._editable(app, name))
        )

    def _editable(self, app: str, name: str) -> dict[str, Field]:
        return {key: field for key, field in self._software.parameters(app, name).items() if key != "id"}

    def _parameters(self, app: str, name: str) -> dict[str, Field]:
        """A tool's parameters, under their canonical names."""
        parameters = self._software.parameters(app, name)
        if not self._takes_one_field(app, name):
            return parameters
        editable = {self._layout.word(key): field for key, field in self._editable(app, name).items()}
        hints = [f"{word}: {self._hint(field)}" for word, field in editable.items() if self._hint(field)]
        hints += [
            f"{word}: {' or '.join(field.choices)}." for word, field in editable.items() if field.choices
        ]
        choice = Field(type="choice", choices=tuple(editable), required=True, description=" ".join(hints))
        subject = {"id": parameters["id"]} if "id" in parameters else {}
        return {**subject, "field": choice, "new_value": _NEW_VALUE}

    def _canonical_arguments(self, spelled: SpelledCall, app: str, operation: str) -> dict[str, Any]:
        if spelled.name not in self._canonical_names:
            keys = self._parameters(app, operation)
            self._canonical_names[spelled.name] = {self._layout.word(key): key for key in keys}
        names = self._canonical_names[spelled.name]
        arguments = {}
        for word, value in named_arguments(spelled, list(names)).items():
            if word not in names:
                raise Refusal(f"{spelled.name} has no parameter {word!a:.40}{did_you_mean(word, names)}")
            if value is not None:
                arguments[names[word]] = value
        return arguments

    def _with_field_by_name(self, arguments: dict[str, Any], app: str, operation: str) -> dict[str, Any]:
        for key in ("field", "new_value"):
            if key not in arguments:
                raise Refusal("a value is required", key)
        keys = {self._layout.word(key): key for key in self._editable(app, operation)}
        word = str(arguments.pop("field"))
        if word not in keys:
            raise Refusal(f"{word!a:.40} cannot be changed here{did_you_mean(word, keys)}", "field")
        arguments[keys[word]] = arguments.pop("new_value")
        return arguments

    def _tool(self, name: str, app: str, operation_name: str) -> Tool:
        parameters = self._parameters(app, operation_name)
        word = self._layout.word
        schema = {
            "type": "object",
            "properties": {word(key): self._schema(field) for key, field in parameters.items()},
            "required": [
                word(key) for key, field in parameters.items() if field.required and not field.default
            ],
        }
        operation = self._software.operation(app, operation_name)
        is_partial = operation.kind == "update" and parameters.keys() - {"id"}
        return Tool(
            name, f"{operation.description} {_UPDATES}" if is_partial else operation.description, schema
        )

    def _schema(self, field: Field) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": _JSON_TYPES.get(field.type, "string")}
        if field.choices and not self._has_commas(field):
            schema["enum"] = list(field.choices)
        if field.many and not self._has_commas(field):
            schema = {"type": "array", "items": schema}
        if field.default != "":
            schema["default"] = self._written(field, field.default)
        hint = self._hint(field)
        if hint:
            schema["description"] = hint
        return schema

    def _has_commas(self, field: Field) -> bool:
        """Whether a list is written as one text. Free texts never are, since they may hold commas."""
        return field.many and field.type != "text" and self._layout.lists == "commas"

    def _hint(self, field: Field) -> str:
        """What a parameter's description says."""
        day, moment = _DATE_FORMS[self._layout.dates]
        hints = {"date": f"{day}.", "datetime": f"{moment}.", "email": "E-mail address."}
        if field.table:
            hints["reference"] = f"The {self._software.tables[field.table].noun}'s {self._layout.word('id')}."
        several = "Several are separated by commas." if self._has_commas(field) else ""
        return " ".join(filter(None, [hints.get(field.type), field.description, several]))

    def _written(self, field: Field, value: Any) -> object:
        """A value in the layout's form for lists and dates."""
        if isinstance(value, tuple | list):
            return ", ".join(value) if self._has_commas(field) else value
        if field.type in _DATE_TYPES and value:
            if self._layout.dates == "slashes":
                return value.replace("-", "/")
            if self._layout.dates == "iso" and " " in value:
                return f"{value}:00"[: len(_DATE_FORMS["iso"][1])].replace(" ", "T")
        return value

    def _outcome(self, before: Office, operation: Operation, result: Result) -> dict[str, object]:
        """What a call on one record replies."""
        (record,) = result.records
        if operation.kind == "delete":
            return {"deleted": record["id"]}
        table = self._software.tables[operation.table]
        (shown,) = self._shown(result.office, operation.table, result.records, table.fields)
        if table.grid:
            old = before.tables[operation.table].get(str(record["id"]), {}) if operation.writes else {}
            shown |= _grid(record, contents_of(differences(old, record)))
        return shown

    def _shown(
        self, office: Office, table: str, records: Sequence[Record], names: Collection[str]
    ) -> list[dict[str, object]]:
        """The id and some fields of each record, under the layout's names."""
        fields = self._software.tables[table].fields
        words = {name: self._layout.word(name) for name in ("id", *names)}
        rows: list[dict[str, object]] = [{word: one[name] for name, word in words.items()} for one in records]
        for name in names:
            field = fields[name]
            if field.table:
                for row, record in zip(rows, records, strict=True):
                    row[words[name]] = self._references(office, field, record[name])
            elif field.many or field.type in _DATE_TYPES:
                for row, record in zip(rows, records, strict=True):
                    row[words[name]] = self._written(field, record[name])
        return rows

    def _references(self, office: Office, field: Field, value: Value) -> object:
        """Each record that is referred to, as its id and its name."""
        id_word = self._layout.word("id")
        title_word = self._layout.word(self._software.tables[field.table].title)
        named = [{id_word: one, title_word: office.title_of(field.table, one)} for one in ids_in(value)]
        if field.many:
            return named
        return named[0] if named else None


def _as_typed(value: Any) -> str:
    return as_text(tuple(value) if isinstance(value, list) else value)


def _grid(sheet: Record, contents: dict[str, str]) -> dict[str, object]:
    """The values of some of a sheet's cells, row by row, and the formulas among them."""
    values = cell_values(sheet)
    rows: dict[int, dict[str, object]] = {}
    for (column, row), cell in sorted((position_of(cell), cell) for cell in contents):
        rows.setdefault(row, {"row": row + 1})[COLUMNS[column]] = values.get(cell, "")
    formulas = {cell: content for cell, content in contents.items() if is_formula(content)}
    return {"rows": [rows[row] for row in sorted(rows)], "formulas": formulas}


def toolbox(scenario: OfficeScenario) -> Toolbox:
    """Return a scenario's tools, which it shares with all that have the same applications and layout."""
    return _shared_toolbox(scenario.software, scenario.layout.model_dump_json())


@lru_cache(maxsize=512)  # There are 500 training layouts by default.
def _shared_toolbox(software: Asset, layout_json: str) -> Toolbox:
    return Toolbox(software_of(software), Layout.model_validate_json(layout_json))
