"""Adds a page of a search's results to a screen, as a table or as cards."""

from ...web.language import Role
from ...web.page import FITTED
from .. import rules
from ..calls import Call, Refusal
from ..state import Office, ids_in
from ..values import Record, as_text
from .context import ScreenContext
from .desktop import Control, Kind, Place, Verb
from .sections import SectionBuilder

QUERY = "query"
"""The parameter of every search that takes words."""
UNTITLED = "(untitled)"


def search_call(app: str, place: Place) -> Call:
    """Return the search whose results a list shows, on all of its pages."""
    return Call(app, place.name, dict(place.search))


def link_to(app: str, table: str, record_id: str) -> Control:
    """Return the control that opens a record."""
    return Control(Verb.OPEN, app, Place(Kind.RECORD, table, record_id))


def shown_value(office: Office, table: str, record: Record, name: str) -> str:
    """Return a field as a screen writes it. A reference is the title of what it refers to."""
    target = office.software.tables[table].references.get(name)
    if target:
        return ", ".join([office.title_of(target, record_id) for record_id in ids_in(record[name])])
    return as_text(record[name])


def add_results(page: SectionBuilder, context: ScreenContext, office: Office, app: str, place: Place) -> None:
    """Add how many records a list's search finds, one page of them, and the links to other pages."""
    table = context.table_of(app, place.name)
    try:
        found = rules.matching(office, search_call(app, place))
    except Refusal as refusal:  # It is out of service, or what it filters by has been deleted.
        page.add(Role.TEXT, context.labels.refusal(table, refusal))
        return
    page_count = count_pages(len(found), office.page_size)
    number = min(place.page, page_count)
    records = found[(number - 1) * office.page_size : number * office.page_size]

    page.add(Role.TEXT, f"{len(found)} found{_search_in_words(context, office, app, place)}.")
    if place.search:
        page.add_control(Role.LINK, context.style.clear_name, Control(Verb.START_AT, value=place.bare))
    record_id = str(dict(place.search).get(QUERY, ""))
    if record_id in office.tables[table] and table in context.outlines[app].getters:  # No search finds ids.
        label = f"With this id: {office.title_of(table, record_id)}"
        page.add_control(Role.LINK, label, link_to(app, table, record_id))
    if records:
        add_records = _add_table if context.style.lists == "table" else _add_cards
        add_records(page, context, office, app, table, records)
    add_page_links(page, context, number, page_count)


def count_pages(item_count: int, page_size: int) -> int:
    """Return how many pages it takes to show some items. Even none take a page."""
    return max(1, -(-item_count // page_size))


def add_page_links(page: SectionBuilder, context: ScreenContext, number: int, page_count: int) -> None:
    """Add the links to the pages before and after, if there are any."""
    if page_count == 1:
        return
    with page.add(Role.NAVIGATION, "Pages"):
        if number > 1:
            page.add_control(Role.LINK, context.style.previous_name, Control(Verb.TURN_TO, value=number - 1))
        else:
            page.skip_ids(1)
        page.add(Role.TEXT, f"Page {number} of {page_count}")
        if number < page_count:
            page.add_control(Role.LINK, context.style.next_name, Control(Verb.TURN_TO, value=number + 1))


def _search_in_words(context: ScreenContext, office: Office, app: str, place: Place) -> str:
    """The filters that are in force, to follow "12 found", or ""."""
    table = context.table_of(app, place.name)
    parameters = context.software.parameters(app, place.name)
    terms = []
    for name, typed in place.search:
        target = parameters[name].table
        value = office.title_of(target, str(typed)) if target else typed
        terms.append(f"{context.labels.filter(table, name)} “{value}”")
    return f" with {', '.join(terms)}" if terms else ""


def _columns(context: ScreenContext, table: str) -> tuple[str, list[str]]:
    """The field that names a record, and the others that a list shows."""
    described = context.software.tables[table]
    return described.title, [name for name in described.listed_fields if name != described.title]


def _add_table(
    page: SectionBuilder, context: ScreenContext, office: Office, app: str, table: str, records: list[Record]
) -> None:
    title, others = _columns(context, table)
    with page.add(Role.TABLE, "Results", FITTED):
        with page.add(Role.ROW):
            for name in (title, *others):
                page.add(Role.COLUMNHEADER, context.labels.field(name))
        for record in records:
            with page.add(Role.ROW):
                with page.add(Role.CELL):
                    text = shown_value(office, table, record, title) or UNTITLED
                    page.add_control(Role.LINK, text, link_to(app, table, str(record["id"])))
                for name in others:
                    page.add(Role.CELL, shown_value(office, table, record, name))


def _add_cards(
    page: SectionBuilder, context: ScreenContext, office: Office, app: str, table: str, records: list[Record]
) -> None:
    title, others = _columns(context, table)
    labels = {name: context.labels.field(name) for name in others}
    with page.add(Role.LIST, "Results"):
        for record in records:
            with page.add(Role.LISTITEM):
                text = shown_value(office, table, record, title) or UNTITLED
                page.add_control(Role.LINK, text, link_to(app, table, str(record["id"])))
                for name, label in labels.items():
                    value = shown_value(office, table, record, name)
                    if value:
                        page.add(Role.TEXT, f"{label}: {value}")
