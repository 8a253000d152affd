"""Gives each place of the desktop an address, such as `/mail.search_emails?query=budget&page=2`."""

from functools import cached_property
from urllib.parse import parse_qsl, urlencode

from ...web.actions import RefusedError
from ...web.browser.addresses import HOME, tidy_address
from ..state import Office
from .context import ScreenContext
from .desktop import Control, Desktop, Kind, Place, Verb
from .form_fields import tidied

_MAX_PAGE_DIGITS = 6


class Addresses:
    """The addresses of one scenario's places. They use the names that its layout shows."""

    def __init__(self, context: ScreenContext) -> None:
        self._context = context

    def of(self, app: str, place: Place) -> str:
        """Return the address of a place in an application's window. What is being typed is no part of it."""
        if not app:
            return HOME
        parameters = {self._context.layout.word(name): str(typed) for name, typed in place.search}
        parameters["_id"] = place.record_id
        if place.page > 1:
            parameters["_page"] = str(place.page)
        return tidy_address(f"{self._path_of(app, place)}?{urlencode(parameters, errors='replace')}")

    def target_of(self, desktop: Desktop, control: Control) -> str:
        """Return the address that a link leads to, or "" if it leads to no other place."""
        if control.verb is Verb.OPEN:
            return self.of(control.target, control.value)
        if control.verb is Verb.START_AT:
            return self.of(desktop.app, control.value)
        if control.verb is Verb.TURN_TO:
            return self.of(desktop.app, desktop.place._replace(page=control.value))
        return ""

    def gone_to(self, office: Office, desktop: Desktop, url: str) -> Desktop:
        """Return the desktop at an address. Raises `RefusedError` if nothing is there.

        A place that its window has come through is gone back to, with whatever was typed there.
        """
        address = tidy_address(url)
        if address == HOME:
            return Desktop(desktop.windows, clipboard=desktop.clipboard)
        app, place = self._place_at(office, address)
        places = desktop.places_of(app) or self._context.outlines[app].sections[:1]
        for index in reversed(range(len(places))):
            if self.of(app, places[index]) == self.of(app, place):
                return desktop.showing(app, places[: index + 1])
        return desktop.showing(app, (*places, place))

    def _place_at(self, office: Office, address: str) -> tuple[str, Place]:
        nothing = RefusedError(f"Nothing is at {address!a:.80}. The desktop is at {HOME!r}.")
        path, _, query = address.partition("?")
        if path not in self._places:
            raise nothing
        app, place, table = self._places[path]
        parameters = dict(parse_qsl(query))
        record_id = parameters.pop("_id", "")
        page = parameters.pop("_page", "1")
        is_record_right = record_id in office.tables[table] if table else not record_id
        is_page_right = page.isdecimal() and len(page) <= _MAX_PAGE_DIGITS and int(page) > 0
        names = self._search_parameters(app, place)
        if not (is_record_right and is_page_right and parameters.keys() <= names.keys()):
            raise nothing
        search = tuple(
            sorted((names[word], tidied(text, is_long=False)) for word, text in parameters.items())
        )
        return app, place._replace(record_id=record_id, page=int(page), search=search, draft=search)

    def _search_parameters(self, app: str, place: Place) -> dict[str, str]:
        """The canonical name of each parameter that a place's address can have."""
        if place.kind is not Kind.LIST:
            return {}
        names = self._context.software.parameters(app, place.name)
        return {self._context.layout.word(name): name for name in names if name != "page"}

    def _path_of(self, app: str, place: Place) -> str:
        layout = self._context.layout
        if place.kind in (Kind.LIST, Kind.FORM):
            return f"/{layout.app(app)}.{layout.tool(app, place.name)}"
        return f"/{layout.app(app)}.{place.name}.{place.kind}"

    @cached_property
    def _places(self) -> dict[str, tuple[str, Place, str]]:
        """For each path: its application, its place, and the table of the record that it needs, or ""."""
        places: dict[str, tuple[str, Place, str]] = {}
        for app, outline in self._context.outlines.items():
            found = [(place, "") for place in outline.sections]
            for table, described in self._context.software.tables.items():
                needed = "" if described.single else table
                found += [(Place(Kind.FORM, name), "") for name in outline.creations.get(table, ())]
                found += [(Place(Kind.FORM, name), needed) for name in outline.changes.get(table, ())]
                if outline.has_records_of(table):
                    found.append((Place(Kind.RECORD, table), needed))
            places |= {self._path_of(app, place): (app, place, needed) for place, needed in found}
        return places
