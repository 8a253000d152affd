"""What an office is made from: the built-in content, and whatever a user's applications add."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from ...envs.office.software import Software, Table, built_in, with_content
from ...envs.office.values import Field, Value, as_text, read_value
from ..content import ContentError, ContentFile
from .content import RECORDS, TASK_TYPES, WORDING, Attribute, AttributeType, Content, Kind, TaskType

_RECORD_COUNT = 10
_TYPES: dict[str, AttributeType] = {
    "choice": "choice",
    "integer": "number",
    "number": "number",
    "date": "date",
    "datetime": "moment",
    "email": "person",
}
"""How a field is drawn, by its type. A text is drawn only from its examples, and other types not at all."""


class _File(Content, frozen=True):
    """A user's content file."""

    applications: dict[str, Any]


class Catalogue(NamedTuple):
    """The applications, the kinds of record in them, and the task types."""

    software: Software
    kinds: Mapping[str, Kind]
    task_types: Mapping[str, TaskType]

    def describing_fields(self, task: TaskType) -> list[str]:
        """Return the fields that can describe a task type's records: none that it sets or asks for."""
        used = {*task.draws, *task.fixed, task.asks}
        attributes = self.kinds[task.kind].attributes
        return [name for name, attribute in attributes.items() if attribute.is_tested and name not in used]

    def without_held_out(self) -> "Catalogue":
        """Return it without the task types that only the `task` split has."""
        trained = {name: task for name, task in self.task_types.items() if not task.held_out}
        return self._replace(task_types=trained)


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
                if not _is_filled(new):
                    continue
                kinds[name] = _kind_of(new, _is_browsable(software, name))
                if _is_browsable(software, name):
                    for task_name, task in _task_types_of(software, name, kinds[name]):
                        is_taken = task_name in task_types
                        task_types[f"{name}_{task_name}" if is_taken else task_name] = task
    return Catalogue(software, kinds, task_types)


def _is_filled(table: Table) -> bool:
    """Whether a table gets records: it must be a plain list of records that a text names."""
    title = table.fields[table.title]
    return title.type == "text" and not (title.many or table.single or table.grid or table.listed_if)


def _is_browsable(software: Software, table: str) -> bool:
    """Whether a table's records can be both listed and read, as any task about them needs."""
    operations = software.applications[software.app_of(table)].operations.values()
    return {"search", "get"} <= {operation.kind for operation in operations if operation.table == table}


def _kind_of(table: Table, is_browsable: bool) -> Kind:
    attributes = {}
    for name, field in table.fields.items():
        attribute = _attribute_of(name, field, is_tested=is_browsable and field.type != "long_text")
        if attribute and name != table.title:
            attributes[name] = attribute
    titles = tuple(map(as_text, _examples_of(table.fields[table.title])))
    return Kind(
        noun=table.noun,
        plural=_plural_of(table.noun),
        count=_RECORD_COUNT,
        names=() if titles else ("{Topic}",),
        titles=titles,
        attributes=attributes,
    )


def _attribute_of(name: str, field: Field, is_tested: bool) -> Attribute | None:
    """How a field is drawn, or None if it is left at its default."""
    options = _examples_of(field)
    is_text_with_examples = field.type in ("text", "long_text") and bool(options)
    if field.many or not (is_text_with_examples or field.type in _TYPES):
        return None
    attribute_type = _TYPES.get(field.type, "choice")
    if attribute_type == "person" and options:  # These addresses are not those of colleagues.
        attribute_type = "choice"
    return Attribute(noun=name.replace("_", " "), type=attribute_type, options=options, is_tested=is_tested)


def _examples_of(field: Field) -> tuple[Value, ...]:
    """A field's examples as they are stored, less blanks and those that differ only in letter case."""
    values = [read_value(field, example) for example in field.examples]
    return tuple({as_text(value).casefold(): value for value in values if value != ""}.values())


def _plural_of(noun: str) -> str:
    if noun.endswith(("s", "x", "ch", "sh")):
        return f"{noun}es"
    if noun.endswith("y") and not noun.endswith(("ay", "ey", "oy")):
        return f"{noun[:-1]}ies"
    return f"{noun}s"


def _task_types_of(software: Software, table: str, kind: Kind) -> Iterator[tuple[str, TaskType]]:
    app = software.app_of(table)
    is_referred_to = any(
        field.table == table for other in software.tables.values() for field in other.fields.values()
    )
    for name, operation in software.applications[app].operations.items():
        if operation.table != table:
            continue
        if operation.kind == "delete" and not is_referred_to:
            yield name, TaskType(kind=table, operation=name, **_sayings("delete"))
        # An operation that also sets fields of its own does more than a task would say.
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
