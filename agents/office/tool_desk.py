"""The planner's use of tools, which it tells apart by their descriptions and not by their names."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from ...envs.tool_listing import Tool
from .desk import Steps, Stuck
from .fields import Entry, Field
from .lexicon import Purpose, purpose_of

_REFERENCE = re.compile(r"The (\S+)'s \w+\.")
_ALTERNATIVES = re.compile(r"[A-Z][\w ]*( or [A-Z][\w ]*)+\.")
_TRIES = 2


class ToolDesk:
    """A `Desk` for the tools that a first observation lists."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools: dict[Purpose, Tool] = {purpose_of(tool.description): tool for tool in reversed(tools)}
        self._begun: tuple[Tool, Entry | None, list[Field]]

    def entries(self, noun: str) -> Steps[list[Entry]]:
        tool = self._tool(Purpose("list", noun))
        pagers = [name for name, schema in _properties(tool).items() if "page" in _hint(schema)]
        entries: list[Entry] = []
        for page in count(1):
            reply = yield from self._call(tool, {pagers[0]: page} if page > 1 else {})
            entries += [_entry_of(row) for row in reply.get("results", reply.get("data", ()))]
            if not pagers or page >= reply.get("meta", reply).get("pages", 1):
                break
        return entries

    def read(self, noun: str, entry: Entry | None) -> Steps[list[Field]]:
        record = yield from self._record(noun, entry)
        return [Field(label, held) for label, held in _entry_of(record).values.items()]

    def begin(self, purpose: Purpose, entry: Entry | None) -> Steps[list[Field]]:
        tool = self._tool(purpose)
        fields = _fields_of(tool, entry)
        if purpose.verb == "change":
            present = yield from self.read(purpose.noun, entry)
            held = {field.label: field.held for field in present}
            fields = [field._replace(held=held.get(field.label, "")) for field in fields]
        self._begun = tool, entry, fields
        return fields

    def finish(self, values: Mapping[str, str]) -> Steps[None]:
        tool, entry, fields = self._begun
        texts = {}
        for field in fields:
            if field.label in values:
                texts[field.label] = yield from self._id_or_text(field, values[field.label])
        schemas = _value_schemas(tool, entry)
        if _takes_one_field(schemas):
            for pair in texts.items():
                yield from self._call_in_order(tool, entry, pair)
        else:
            arguments = {label: _typed(schemas[label], text) for label, text in texts.items()}
            yield from self._call(tool, _subject(tool, entry) | arguments)

    def cells(self, sheet: Entry) -> Steps[dict[str, str]]:
        record = yield from self._record("spreadsheet", sheet)
        return {
            f"{column}{row['row']}": _text_of(value)
            for row in record.get("rows", ())
            for column, value in row.items()
            if column != "row"
        }

    def set_cell(self, sheet: Entry, cell: str, content: str) -> Steps[None]:
        yield from self._call_in_order(self._tool(Purpose("set_cell", "spreadsheet")), sheet, [cell, content])

    def add_row(self, sheet: Entry, contents: Sequence[str]) -> Steps[None]:
        yield from self._call_in_order(self._tool(Purpose("add_row", "spreadsheet")), sheet, [contents])

    def _tool(self, purpose: Purpose) -> Tool:
        if purpose not in self._tools:
            raise Stuck(f"no tool seems to {purpose.verb} any {purpose.noun}")
        return self._tools[purpose]

    def _record(self, noun: str, entry: Entry | None) -> Steps[dict[str, Any]]:
        tool = self._tool(Purpose("read", noun))
        reply = yield from self._call(tool, _subject(tool, entry))
        record: dict[str, Any] = reply.get("data", reply)
        return record

    def _id_or_text(self, field: Field, text: str) -> Steps[str]:
        """The text itself or, if the field takes a record's id, the id of the record with that name."""
        reference = _REFERENCE.match(field.hint)
        if reference is None:
            return text
        for entry in (yield from self.entries(reference[1])):
            if text in list(entry.values.values())[:2]:  # Its id and its name, and not its parent's.
                return entry.handle
        raise Stuck(f"there is no {reference[1]} called {text}")

    def _call_in_order(self, tool: Tool, entry: Entry | None, values: Sequence[object]) -> Steps[None]:
        arguments = dict(zip(_value_schemas(tool, entry), values, strict=False))
        yield from self._call(tool, _subject(tool, entry) | arguments)

    def _call(self, tool: Tool, arguments: Mapping[str, object]) -> Steps[dict[str, Any]]:
        """Make a call, again if it fails, and return its reply."""
        for _ in range(_TRIES):
            observation = yield tool.command(arguments)
            reply, _ = json.JSONDecoder().raw_decode(observation)  # The user may say something after it.
            if isinstance(reply, dict) and "error" not in reply:
                return reply
        raise Stuck(f"{tool.name} replies {observation:.200}")


def _properties(tool: Tool) -> dict[str, dict[str, Any]]:
    properties: dict[str, dict[str, Any]] = tool.parameters["properties"]
    return properties


def _hint(schema: Mapping[str, Any]) -> str:
    return str(schema.get("description", ""))


def _subject(tool: Tool, entry: Entry | None) -> dict[str, object]:
    """The argument that names the record, which is a tool's first."""
    return {next(iter(_properties(tool))): entry.handle} if entry else {}


def _value_schemas(tool: Tool, entry: Entry | None) -> dict[str, dict[str, Any]]:
    """The schemas of a tool's other parameters."""
    return {name: schema for name, schema in _properties(tool).items() if name not in _subject(tool, entry)}


def _takes_one_field(schemas: Mapping[str, Mapping[str, Any]]) -> bool:
    """Whether a tool takes the name of a field, and then what that field is to hold."""
    return any("the field" in _hint(schema) for schema in schemas.values())


def _fields_of(tool: Tool, entry: Entry | None) -> list[Field]:
    schemas = _value_schemas(tool, entry)
    if not _takes_one_field(schemas):
        return [
            Field(name, hint=_hint(schema), choices=tuple(schema.get("enum", ())))
            for name, schema in schemas.items()
        ]
    selector = next(iter(schemas.values()))
    _, *parts = re.split(rf"\b({'|'.join(selector['enum'])}): ", _hint(selector))
    hints = {label: hint.strip() for label, hint in zip(parts[::2], parts[1::2], strict=True)}
    return [_field_with_hint(label, hints.get(label, "")) for label in selector["enum"]]


def _field_with_hint(label: str, hint: str) -> Field:
    """A field whose choices, if it has any, are in its hint: "Low or Normal or High."."""
    choices = hint.removesuffix(".").split(" or ") if _ALTERNATIVES.fullmatch(hint) else []
    return Field(label, hint=hint, choices=tuple(choices))


def _typed(schema: Mapping[str, Any], text: str) -> object:
    match schema["type"]:
        case "array":
            return text.split(", ")
        case "boolean":
            return text == "yes"
        case "integer" if text.isdecimal():
            return int(text)
    return text


def _entry_of(record: Mapping[str, object]) -> Entry:
    """A record of a reply, whose first value is its id."""
    values = {label: _text_of(value) for label, value in record.items()}
    return Entry(next(iter(values.values())), values)


def _text_of(value: object) -> str:
    """A value of a reply, as a screen would write it. A reference has an id and then a name."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case list():
            return ", ".join(map(_text_of, value))
        case dict():
            return _text_of(list(value.values())[-1:])
    return str(value)
