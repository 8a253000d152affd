"""Sorts an application's operations into the lists, records and forms that its window has."""

from functools import lru_cache

from ...asset import Asset
from ..software import Software, software_of
from .desktop import Kind, Place


class Outline:
    """Where each of one application's operations is on its screens. Each dict's key is a table.

    Attributes:
        searches: The searches of a table, each of which is a list.
        getters: The operation that reads a whole record, unless it is out of service.
        creations: The operations that make a record from nothing. They are above the table's lists.
        changes: The operations that work on one record. They are on its page.
        cell_setters: The operation that is a spreadsheet's formula bar.
        sections: The places that the window links to at all times. It opens at the first.
    """

    def __init__(self, software: Software, app: str, outages: tuple[str, ...]) -> None:
        self._software = software
        self.searches: dict[str, list[str]] = {}
        self.getters: dict[str, str] = {}
        self.creations: dict[str, list[str]] = {}
        self.changes: dict[str, list[str]] = {}
        self.cell_setters: dict[str, str] = {}
        operations = software.applications[app].operations
        for name, operation in operations.items():
            table = operation.table
            if operation.kind == "search":
                self.searches.setdefault(table, []).append(name)
            elif operation.kind == "get":
                if f"{app}.{name}" not in outages:
                    self.getters[table] = name
            elif operation.kind == "create":
                self.creations.setdefault(table, []).append(name)
            elif operation.kind == "set_cell" and table not in self.cell_setters:
                self.cell_setters[table] = name
            else:
                self.changes.setdefault(table, []).append(name)

        tables = dict.fromkeys(operation.table for operation in operations.values())
        sections = [place for table in tables for place in self._sections_of(table)]
        self.sections = tuple(sections) or (Place(Kind.EMPTY),)

    def has_records_of(self, table: str) -> bool:
        """Whether the application has a page for each record of a table."""
        groups = (self.searches, self.getters, self.changes, self.cell_setters)
        return any(table in group for group in groups)

    def shown_fields(self, table: str) -> tuple[str, ...]:
        """The fields on a record's page, which are those that the application's tools can read."""
        described = self._software.tables[table]
        if table in self.getters:
            return tuple(described.fields)
        return described.listed_fields if table in self.searches else ()

    def links_to(self, table: str) -> list[tuple[str, str]]:
        """Each table that the application lists, with a field of it that refers to the given table."""
        return [
            (source, name)
            for source in self.searches
            for name in self.shown_fields(source)
            if self._software.tables[source].fields[name].table == table
        ]

    def _sections_of(self, table: str) -> list[Place]:
        if table in self.searches:
            return [Place(Kind.LIST, name) for name in self.searches[table]]
        sections = [Place(Kind.FORM, name) for name in self.creations.get(table, ())]
        if self._software.tables[table].single:
            return [Place(Kind.RECORD, table)]
        if self.has_records_of(table) and not self.links_to(table):
            return [Place(Kind.OPENER, table), *sections]
        return sections


@lru_cache(maxsize=64)
def outlines_of(software: Asset, outages: tuple[str, ...]) -> dict[str, Outline]:
    """Return the outline of each application that a scenario carries."""
    apps = software_of(software)
    return {app: Outline(apps, app, outages) for app in apps.applications}
