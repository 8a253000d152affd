"""The work that one part of a task takes: the witness's calls, and the records that they read and write."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...envs.office.calls import Call
from ...envs.office.goal import Answer
from ...envs.office.state import Address
from ...envs.office.values import Record, Value
from .content import Attribute
from .organisation import ROWS, Organisation
from .words import quoted

MEMBERSHIP = "id"
"""The field that counts as changed when a record is made or deleted, and as surveyed by any survey."""


class Named(NamedTuple):
    """A record that the instruction names."""

    kind: str
    record: Record
    name: str


@dataclass
class Work:
    """What one part of a task reads and writes.

    Attributes:
        calls: The witness's calls. A search stands for all of its pages.
        surveyed: Each kind and field that the part depends on across all records, as a count does.
        changed: Each kind and field that it changes in some record.
        named: The records that it names, and cannot be done without.
        people: The colleagues that it names as values.
        free: For each table, the fields of what it writes that are not judged.
        breadth: How many records an agent might open, one by one, if it used no filter.
    """

    calls: list[Call] = field(default_factory=list)
    read: set[Address] = field(default_factory=set)
    written: set[Address] = field(default_factory=set)
    surveyed: set[tuple[str, str]] = field(default_factory=set)
    changed: set[tuple[str, str]] = field(default_factory=set)
    named: list[Named] = field(default_factory=list)
    people: list[str] = field(default_factory=list)
    free: dict[str, tuple[str, ...]] = field(default_factory=dict)
    answer: Answer | None = None
    breadth: int = 0

    def disturbs(self, other: "Work") -> bool:
        """Whether doing this could change what the other finds, so that their order would matter."""
        return bool(self.written & (other.read | other.written) or self.changed & other.surveyed)

    def reserve(self, other: "Work") -> None:
        """Keep the rest of a task off what the other would touch, although the witness does not do it."""
        self.read |= other.read | other.written
        self.surveyed |= other.surveyed
        self.breadth += other.breadth


class Listing:
    """The records of one kind, and the calls that find and change them. Each method adds to `work`."""

    def __init__(self, organisation: Organisation, name: str, work: Work) -> None:
        self.organisation = organisation
        self.name = name
        self.work = work
        self.table = "sheets" if name == ROWS else name
        self.app = organisation.software.app_of(self.table)
        self.title_field = organisation.title_field(name)

    @property
    def records(self) -> list[Record]:
        """Every record that a search lists."""
        return self._listed(self.organisation.tables[self.name])

    @property
    def ordinary(self) -> list[Record]:
        """The records that a task may name."""
        return self._listed(self.organisation.ordinary[self.name])

    @property
    def scope(self) -> str:
        """The words after the kind's noun that say where its records are."""
        if self.name == ROWS:
            return f" in the spreadsheet {quoted(self.organisation.sheet['name'])}"
        return " in my inbox" if self.name == "emails" else ""

    def address_of(self, record: Record) -> Address:
        """Return where a record is stored. A row is stored in its spreadsheet."""
        stored = self.organisation.sheet if self.name == ROWS else record
        return self.table, str(stored["id"])

    def search(self, **arguments: Value) -> None:
        """List the records that fit."""
        self._call(self._operation_of("search"), arguments)

    def open(self, record: Record) -> None:
        """Read a record in full."""
        address = self.address_of(record)
        self.work.read.add(address)
        self._call(self._operation_of("get"), {"id": address[1]})

    def look_up(self, record: Record, fields: Iterable[str] = ()) -> None:
        """Find a record by its name, and see these of its fields."""
        self.work.read.add(self.address_of(record))
        self.search(query=self.organisation.sheet["name"] if self.name == ROWS else record[self.title_field])
        if not self.lists(fields):
            self.open(record)

    def survey(self, fields: Collection[str], filters: Mapping[str, Value] | None = None) -> None:
        """List all the records that have these values, on whose `fields` the part then depends."""
        filters = dict(filters or {})
        if self.name == ROWS:
            self.look_up(self.organisation.sheet)
            return
        if self.name == "emails":
            filters["mailbox"] = "Inbox"
        self.work.surveyed |= {(self.name, name) for name in [MEMBERSHIP, *fields, *filters]}
        self.work.breadth += len(self.records)
        self.search(**filters)

    def lists(self, fields: Iterable[str]) -> bool:
        """Whether a search shows these fields, so that no record needs opening."""
        listed = self.organisation.software.tables[self.table].listed_fields
        return self.name != ROWS and set(fields) <= set(listed)

    def can_filter_by(self, field: str) -> bool:
        """Whether a search takes a value for this field."""
        return field in self.organisation.software.parameters(self.app, self._operation_of("search"))

    def write(self, operation: str, arguments: Mapping[str, Any], record: Record | None = None) -> None:
        """Carry out an operation that makes, changes or deletes something, on a record if it has one."""
        schema = self.organisation.software.operation(self.app, operation)
        if record is not None:
            self.work.written.add(self.address_of(record))
        if schema.kind == "update":
            self.work.changed |= {(schema.table, name) for name in arguments if name != "id"}
        elif schema.kind == "delete" or (schema.kind in ("create", "copy") and schema.table != "emails"):
            self.work.changed.add((schema.table, MEMBERSHIP))  # An e-mail that is sent is not in the inbox.
        self._call(operation, arguments)

    def _listed(self, records: list[Record]) -> list[Record]:
        needed = self.organisation.software.tables[self.table].listed_if
        return [record for record in records if record[needed]] if needed else records

    def _operation_of(self, kind: str) -> str:
        operations = self.organisation.software.applications[self.app].operations
        return next(name for name, op in operations.items() if (op.kind, op.table) == (kind, self.table))

    def _call(self, operation: str, arguments: Mapping[str, Any]) -> None:
        call = Call(self.app, operation, dict(arguments))
        if call not in self.work.calls:
            self.work.calls.append(call)


def look_up_person(organisation: Organisation, work: Work, address: str) -> None:
    """Find a colleague's address from the name. No task changes either."""
    Listing(organisation, "contacts", work).search(query=organisation.names[address])


def look_up_value(organisation: Organisation, work: Work, attribute: Attribute, value: Value) -> None:
    """Find what a call needs in place of the words for a value: a colleague's address, or a folder's id."""
    if attribute.type in ("person", "people"):
        look_up_person(organisation, work, str(value))
    elif attribute.type == "folder":
        Listing(organisation, "folders", work).search()
