"""Changes a site for one composed task: adds its written rules, judges its order, or locks a record.

No edit adds a line, so every element keeps its id. The columns that the edits add begin with `_`, which keeps
their statements out of the layout's id.
"""

import re
from collections.abc import Iterator, Sequence

from ....envs.web.scenario import Change
from ..kind import ACCOUNT
from ..layouts import Layout
from ..records import Tables, record_names
from ..site_writer import quoted
from ..tasks import Record
from .rulebook import Page

_STRING = r'"(?:[^"\\]|\\.)*"'
_UP_TO_STATEMENTS = re.compile(rf'(?:{_STRING}|[^"])*? do ')


class SiteEditor:
    """Edits `lines`, which are a layout's with any surprises, and a copy of the `tables`."""

    def __init__(self, layout: Layout, lines: Sequence[str], tables: Tables) -> None:
        self._kind = layout.writer.kind
        self._controls = layout.writer.controls
        self.lines = list(lines)
        self.tables = {name: dict(columns) for name, columns in tables.items()}

    def add_pages(self, pages: Sequence[Page]) -> None:
        """Put each page in the place of a filler page, and give the links to it its title."""
        for number, page in enumerate(pages):
            for index, line in enumerate(self.lines):
                if line.endswith(f'"filler-{number}"'):
                    self._relabel(index, page.title)
                if line.endswith(f'= "filler-{number}"'):  # A heading and a text follow the page's own line.
                    self._relabel(index + 1, page.title)
                    self._relabel(index + 2, page.text)

    def enforce_order(self, stages: Sequence[Sequence[Record]]) -> list[Change]:
        """Make an action on a record spoil the task while a record of an earlier stage is still waiting.

        A waiting record has its stage's number in `_turn`. Returns what this adds to the goal.
        """
        turns = {record: turn for turn, stage in enumerate(stages, 1) for record in stage}
        tables = sorted({record.table for record in turns})
        self.tables[ACCOUNT]["_out_of_turn"] = [0]
        for table in tables:
            self._add_column(table, "_turn", turns)
            checks = [
                f"each {other} {ACCOUNT}._out_of_turn = 1 if row._turn > 0 and row._turn < {table}._turn"
                for other in tables
            ]
            for action in self._actions_on(table):
                index = self._controls.get(("submit", action)) or self._controls["start", action]
                self.lines[index] += "; ".join(["", *checks, f"{table}._turn = 0"])
        return [Change(table=table, record=number, field="_turn", value=0) for table, number in turns]

    def lock(self, record: Record, message: str) -> None:
        """Make every action on a record fail with this message, at its first click."""
        self._add_column(record.table, "_locked", {record: 1})
        for action in self._actions_on(record.table):
            index = self._controls.get(("start", action)) or self._controls["submit", action]
            subject = "row" if self._kind.actions[action].within else record.table
            check = f"fail {quoted(message)} if {subject}._locked == 1; "
            start = _UP_TO_STATEMENTS.match(self.lines[index])
            assert start
            self.lines[index] = start[0] + check + self.lines[index][start.end() :]

    def rename(self, record: Record, name: str) -> None:
        """Give a record another name."""
        name_field = self._kind.tables[record.table].name_field
        names = self.tables[record.table][name_field] = list(self.tables[record.table][name_field])
        names[record.number] = name

    def _actions_on(self, table: str) -> Iterator[str]:
        return (name for name, action in self._kind.actions.items() if self._kind.table_of(action) == table)

    def _add_column(self, table: str, field: str, values: dict[Record, int]) -> None:
        count = len(record_names(self.tables[table]))
        self.tables[table][field] = [values.get(Record(table, number), 0) for number in range(count)]

    def _relabel(self, index: int, label: str) -> None:
        self.lines[index] = re.sub(_STRING, lambda _: quoted(label), self.lines[index], count=1)
