"""Gives each parameter of an operation a form's field, and reads a filled form as a call's arguments."""

import re
from collections import Counter
from enum import Enum, auto
from typing import Any, NamedTuple

from ..state import Office
from ..values import Field, Value, as_text, read_value
from .context import ScreenContext
from .desktop import Kind, Place, Typed

_MAX_OPTIONS = 20
"""A reference to a table with more records than this is typed, and not chosen."""
_UNSHOWABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")
_FORMATS = {"date": "YYYY-MM-DD.", "datetime": "YYYY-MM-DD HH:MM.", "reference": "A name or an id."}
YES, NO = as_text(True), as_text(False)


class Widget(Enum):
    """How a field is filled."""

    BOX = auto()
    LONG_BOX = auto()
    LINES = auto()
    """A long box with an item of a list on each line, so that an item may hold a comma."""
    ROW = auto()
    """A box for each column of a spreadsheet."""
    CHOICE = auto()
    TICK = auto()
    TICKS = auto()
    """A checkbox for each choice."""


BOX_WIDGETS = (Widget.BOX, Widget.LONG_BOX, Widget.LINES)
"""The widgets that are one box."""


class FormField(NamedTuple):
    """A parameter, as a form shows it."""

    name: str
    label: str
    widget: Widget
    initial: Typed = ""
    """What it holds until it is changed."""
    hint: str = ""
    options: tuple[tuple[str, str], ...] = ()
    """For a choice, each option's label and value."""


def operation_of(context: ScreenContext, app: str, place: Place) -> str:
    """Return the operation that a place's form calls, or "" if it calls none."""
    if place.kind is Kind.RECORD:
        return context.outlines[app].cell_setters.get(place.name, "")
    return place.name if place.kind in (Kind.LIST, Kind.FORM) else ""


def fields_at(context: ScreenContext, office: Office, app: str, place: Place) -> list[FormField]:
    """Return the fields of a place's form."""
    form = (app, place.kind, place.name, place.record_id, office.tables)
    last_form, fields = context.last_fields
    if form != last_form:
        fields = _fields_of(context, office, app, place)
        context.last_fields = form, fields
    return fields


def _fields_of(context: ScreenContext, office: Office, app: str, place: Place) -> list[FormField]:
    if place.kind is Kind.OPENER:
        return [FormField("id", context.labels.field("id"), Widget.BOX)]
    name = operation_of(context, app, place)
    if not name:
        return []
    operation = context.software.operation(app, name)
    parameters = context.software.parameters(app, name)
    if place.kind is Kind.LIST:
        return [
            _filter(context, office, operation.table, key, parameter)
            for key, parameter in parameters.items()
            if key != "page"
        ]

    record = office.tables[operation.table].get(record_id_at(office, operation.table, place), {})
    described = context.software.tables[operation.table].fields
    fields = []
    for key, parameter in parameters.items():
        if operation.kind == "append_row" and key == "values":
            fields.append(FormField(key, context.labels.field(key), Widget.ROW, ()))
        elif operation.kind == "update" or key in operation.keeps:
            if key != "id":
                fields.append(_field(context, office, key, described[key], record.get(key, "")))
        elif key != "id":
            fields.append(_field(context, office, key, parameter, read_value(parameter, parameter.default)))
    return fields


def record_id_at(office: Office, table: str, place: Place) -> str:
    """Return the id of a place's record. A place leaves out that of a table's only record."""
    if office.software.tables[table].single:
        return next(iter(office.tables[table]))
    return place.record_id


def arguments_of(fields: list[FormField], place: Place) -> dict[str, Any]:
    """Return the arguments that a form sends, which are the fields that have been changed."""
    draft = dict(place.draft)
    arguments: dict[str, Any] = {}
    for field in fields:
        typed = draft.get(field.name, field.initial)
        if typed != field.initial:
            arguments[field.name] = str(typed).strip().split("\n") if field.widget is Widget.LINES else typed
    return arguments


def as_typed(widget: Widget, value: Value) -> Typed:
    """Return what a field holds when it stands for a value."""
    if widget in (Widget.ROW, Widget.TICKS):
        return value if isinstance(value, tuple) else ()
    if widget is Widget.LINES and isinstance(value, tuple):
        value = "\n".join(value)
    return tidied(as_text(value), is_long=widget in (Widget.LONG_BOX, Widget.LINES))


def tidied(text: str, *, is_long: bool) -> str:
    """Return a text as a box holds it: with no outer blanks or control codes, and on one line if short."""
    if not text.isprintable():
        text = _UNSHOWABLE.sub(" ", text.replace("\r\n", "\n"))
    return text.strip(" ") if is_long else text.replace("\n", " ").strip()


def _field(context: ScreenContext, office: Office, name: str, field: Field, value: Value) -> FormField:
    label = context.labels.field(name)
    if field.type == "boolean":
        return FormField(name, label, Widget.TICK, as_text(value), field.description)
    options = _options(context, office, field)
    if options and not field.many:
        if not (field.required and value):
            options = (("Choose" if field.required else "(none)", ""), *options)
        return FormField(name, label, Widget.CHOICE, as_text(value), field.description, options)
    if field.choices:
        return FormField(name, label, Widget.TICKS, as_typed(Widget.TICKS, value), field.description, options)

    widget = Widget.LONG_BOX if field.type == "long_text" else Widget.BOX
    hints = [field.description, _FORMATS.get(field.type, "")]
    if field.many and field.type == "text":
        widget = Widget.LINES
        hints.append("One on each line.")
    elif field.many:
        hints.append("Separate several with commas.")
    if field.required:
        hints.append("Required.")
    return FormField(name, label, widget, as_typed(widget, value), " ".join(filter(None, hints)))


def _filter(context: ScreenContext, office: Office, table: str, name: str, field: Field) -> FormField:
    label = context.labels.filter(table, name)
    options = _options(context, office, field)
    if field.type == "boolean":
        options = (("Yes", YES), ("No", NO))
    if options:
        return FormField(name, label, Widget.CHOICE, options=(("(any)", ""), *options))
    return FormField(name, label, Widget.BOX)


def _options(context: ScreenContext, office: Office, field: Field) -> tuple[tuple[str, str], ...]:
    """The labels and values that a field can be chosen from, or none if it must be typed."""
    if not field.table:
        return tuple([(choice, choice) for choice in field.choices])
    records = office.tables[field.table]
    is_listed = any(field.table in outline.searches for outline in context.outlines.values())
    if len(records) > _MAX_OPTIONS or not is_listed or context.software.tables[field.table].listed_if:
        return ()
    titles = {record_id: " ".join(office.title_of(field.table, record_id).split()) for record_id in records}
    counts = Counter(titles.values())
    options = [
        (title if title and counts[title] == 1 else f"{title} ({record_id})", record_id)
        for record_id, title in titles.items()
    ]
    return tuple(sorted(options))
