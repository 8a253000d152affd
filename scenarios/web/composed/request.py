"""What a composed task asks for: its words, and the steps that carry them out."""

from dataclasses import dataclass
from typing import NamedTuple

from ..kind import Value
from ..operations import Listing, Operation
from ..records import Tables
from ..tasks import Record, TaskInstance
from .descriptions import require
from .rulebook import Page


class Step(NamedTuple):
    """An operation on one record. `values` has those of its form, and the record's name if that is given."""

    operation: Operation
    record: int
    values: dict[str, Value]

    @property
    def place(self) -> Record:
        """Where its record is."""
        return Record(self.operation.listing.table, self.record)

    def on(self, tables: Tables) -> TaskInstance:
        """Return the step as a task of its own, on a site whose records are these."""
        operation = self.operation
        kind, table = operation.kind, operation.listing.table
        instance = TaskInstance(kind, operation.name, tables, self.values)
        instance.records[operation.subtask.pick] = self.place
        if kind.tables[table].grouped:
            instance.group = tables[table][kind.tables[table].grouped][self.record]
        added = operation.action.adds
        if added:  # A site adds to a table by filling its last blank record.
            names = tables[added][kind.tables[added].name_field]
            blanks = [number for number, name in enumerate(names) if not name]
            require(blanks)
            instance.records[added] = Record(added, blanks[-1])
        return instance


@dataclass
class Request:
    """All that a user asks for.

    Attributes:
        words: The instruction.
        revision: What the user says after the first change, or "".
        stages: The steps of each clause of the revised request.
        mentioned_steps: Those steps, and the steps of branches not taken and of clauses withdrawn.
        is_ordered: Whether each stage must be finished before the next begins.
        tables: The site's records at the start.
        pages: The pages of written rules that the site must have.
        consulted: The fields that an agent has to read.
    """

    words: str
    revision: str
    stages: list[list[Step]]
    mentioned_steps: list[Step]
    is_ordered: bool
    tables: Tables
    pages: list[Page]
    consulted: set[tuple[Listing, str]]

    @property
    def operations(self) -> set[Operation]:
        """The operations that it mentions."""
        return {step.operation for step in self.mentioned_steps}
