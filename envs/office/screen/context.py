"""All that a scenario's screens are built from, apart from the records and the desktop."""

from datetime import datetime
from typing import Any

from ...web.phrases import QUOTED
from ..scenario import OfficeScenario
from .labels import Labels
from .outline import outlines_of
from .style import ScreenStyle

_MAX_PHRASES = 8


class ScreenContext:
    """What a scenario's episodes share.

    Attributes:
        clock: What the desktop's bar says: the time, and who the user is.
        key: A text that two contexts share if their screens differ only by `clock`, `phrases` and records.
        referred_tables: For each table, those that its fields refer to.
        last_fields: The last form whose fields were worked out, and those fields. Most steps are on it.
        phrases: The texts that the instruction quotes. The listed commands type them.
    """

    def __init__(self, scenario: OfficeScenario) -> None:
        self.software = scenario.apps
        self.layout = scenario.layout
        self.style = ScreenStyle(**scenario.layout.screen)
        self.labels = Labels(self.software, scenario.layout)
        self.outlines = outlines_of(scenario.software, scenario.outages)
        self.clock = f"{datetime.fromisoformat(scenario.now):%A} {scenario.now} | {scenario.me}"
        self.key = f"{scenario.software.hash} {scenario.layout_id} {scenario.outages}"
        self.referred_tables = {
            name: [field.table for field in table.fields.values() if field.table]
            for name, table in self.software.tables.items()
        }
        self.last_fields: tuple[Any, list[Any]] = None, []
        self.phrases = tuple(QUOTED.findall(scenario.instruction)[:_MAX_PHRASES])

    def table_of(self, app: str, operation: str) -> str:
        """Return the table that an operation works on."""
        return self.software.applications[app].operations[operation].table

    def viewer_of(self, table: str, app: str) -> str:
        """Return the application in which a link from `app` opens a record of a table, or "" if none can."""
        for viewer in (app, self.software.app_of(table), *self.outlines):
            if self.outlines[viewer].has_records_of(table):
                return viewer
        return ""
