"""What an office is made from: the built-in content, and the kinds and task types of a user's applications."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...envs.office.software import Software, Table, built_in, with_content
from ...envs.office.values import Field, as_text, read_value
from ..content import ContentError, ContentFile
from .content import RECORDS, TASK_TYPES, WORDING, Attribute, AttributeType, Content, Kind, TaskType

_RECORD_COUNT = 10
_SPARE_NAMES = 2
"""Names that no record gets, so that a task can be about a record that is missing."""
_TYPES: dict[str, AttributeType] = {
    "choice": "choice",
    "integer": "number",
    "number": "number",
    "date": "date",
    "datetime": "moment",
    "email": "person",
}
"""How a field that has no examples is drawn, by its type. Fields of other types are left blank."""


class _File(Content, frozen=True):
    """A user's content file."""

    applications: dict[str, Any]


class Catalogue(NamedTuple):
    """The applications, the kinds of record in them, and the task types."""

    software: Software
    kinds: Mapping[str, Kind]
    task_types: Mapping[str, TaskType]


@lru_cache(maxsize=16)
def catalogue_with(files: tuple[ContentFile, ...]) -> Catalogue:
    """Return the built-in content with a user's added. Raises `InputError`, naming the line of a mistake."""
    software = built_in()
    kinds = dict(RECORDS.kinds)
    task_types = dict(TASK_TYPES)
    for file in files:
        table = file.table("office")
        with file.mistakes():
            _File.model_validate(table)
            old_tables = software.tables
            software = with_content(software, table)
            added = {name: new for name, new in software.tables.items() if name not in old_tables}
            for name, new in added.items():
                if name in kinds:
                    keys = ["applications", software.app_of(name), "tables", name]
                    raise ContentError(keys, f"a table cannot be called {name!r}")
                if _is_filled(new):
                    kinds[name] = _kind_of(new)
                    task_types |= _task_types_of(software, name, kinds[name])
    return Catalogue(software, kinds, task_types)


def _is_filled(table: Table) -> bool:
    """Whether a table gets records: it must be a plain list of records that a text names."""
    title = table.fields[table.title]
    return title.type == "text" and not (title.many or table.single or table.grid or table.listed_if)


def _kind_of(table: Table) -> Kind:
    attributes = {}
    for name, field in table.fields.items():
        attribute = _attribute_of(name, field)
        if attribute and name != table.title:
            attributes[name] = attribute
    titles = tuple(dict.fromkeys(map(as_text, table.fields[table.title].examples)))
    return Kind(
        noun=table.noun,
        plural=_plural_of(table.noun),
        count=min(_RECORD_COUNT, max(1, len(titles) - _SPARE_NAMES)) if titles else _RECORD_COUNT,
        names=() if titles else ("{Topic}",),
        titles=titles,
        attributes=attributes,
    )


def _attribute_of(name: str, field: Field) -> Attribute | None:
    is_text_with_examples = field.type in ("text", "long_text") and bool(field.examples)
    if field.many or not (is_text_with_examples or field.type in _TYPES):
        return None
    attribute_type = _TYPES.get(field.type, "choice")
    if attribute_type == "person" and field.examples:  # These addresses are not those of colleagues.
        attribute_type = "choice"
    options = tuple(read_value(field, example) for example in field.examples)
    return Attribute(noun=name.replace("_", " "), type=attribute_type, options=options)


def _plural_of(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy")):
        return f"{noun[:-1]}ies"
    return f"{noun}s"


def _task_types_of(software: Software, table: str, kind: Kind) -> dict[str, TaskType]:
    """A table's task types. It has some only if its records can be both listed and read."""
    operations = software.applications[software.app_of(table)].operations
    kinds_of_operation = {operation.kind for operation in operations.values() if operation.table == table}
    if not {"search", "get"} <= kinds_of_operation:
        return {}
    return dict(_each_task_type(software, table, kind))


def _each_task_type(software: Software, table: str, kind: Kind) -> Iterator[tuple[str, TaskType]]:
    app = software.app_of(table)
    is_referred_to = any(
        field.table == table for other in software.tables.values() for field in other.fields.values()
    )
    for name, operation in software.applications[app].operations.items():
        if operation.table != table:
            continue
        if operation.kind == "delete" and not is_referred_to:
            yield name, TaskType(kind=table, operation=name, **_sayings("delete"))
        # An operation that sets fields of its own, such as one that approves, does more than a task would say.
        if operation.kind == "update" and not operation.sets:
            for field in sorted(software.parameters(app, name).keys() & kind.attributes.keys()):
                sayings = _sayings("set", kind.attributes[field].noun, field)
                yield f"set_{table}_{field}", TaskType(kind=table, operation=name, draws=(field,), **sayings)
    for field, attribute in kind.attributes.items():
        if attribute.type == "number":
            sayings = _sayings("ask", attribute.noun)
            yield f"ask_{table}_{field}", TaskType(kind=table, picks="one", asks=field, **sayings)


def _sayings(name: str, noun: str = "", field: str = "") -> dict[str, Any]:
    """The generic ways to say a command, for one field."""
    names = {"it": "{it}", "field": noun, "value": f"{{{field}}}"}
    return {key: [pattern.format(**names) for pattern in patterns] for key, patterns in WORDING.generic[name]}
