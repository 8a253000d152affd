"""What the planner needs of an interface. `tool_desk.py` and `screen_desk.py` each provide it."""

from collections.abc import Generator, Mapping, Sequence
from typing import Protocol, TypeAlias, TypeVar

from .fields import Entry, Field
from .lexicon import Purpose

T = TypeVar("T")
Steps: TypeAlias = Generator[str, str, T]
"""Yields commands, is sent the observation after each, and returns a result."""


class Stuck(Exception):
    """The planner cannot go on. The message says why."""


class Desk(Protocol):
    """An office's applications, as one interface shows them. Any method may raise `Stuck`."""

    def entries(self, noun: str) -> Steps[list[Entry]]:
        """List every record of a kind, page by page."""

    def read(self, noun: str, entry: Entry) -> Steps[list[Field]]:
        """Open a record, and return its fields."""

    def begin(self, purpose: Purpose, entry: Entry | None) -> Steps[list[Field]]:
        """Find the operation that has a purpose, for a record or for none, and return what it takes."""

    def finish(self, values: Mapping[str, str]) -> Steps[None]:
        """Carry out the operation that was begun, with these values by their fields' labels."""

    def cells(self, sheet: Entry) -> Steps[dict[str, str]]:
        """Open a spreadsheet, and return the value of each cell that is filled."""

    def set_cell(self, sheet: Entry, cell: str, content: str) -> Steps[None]:
        """Write one cell."""

    def add_row(self, sheet: Entry, contents: Sequence[str]) -> Steps[None]:
        """Write a row below the last."""
