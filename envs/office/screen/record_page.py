"""Adds one record to a screen: what can be done to it, its fields and, for a spreadsheet, its grid."""

from ...web.language import Role
from ...web.page import FITTED, LABELLED, MULTILINE, RULED
from .. import formulas
from ..cells import COLUMNS, cell_name, contents_of, size_of
from ..formula_functions import shown
from ..state import Office, ids_in
from ..values import Record, as_text
from .context import ScreenContext
from .desktop import Control, Desktop, Kind, Place, Verb
from .form_fields import NO, YES
from .listing import UNTITLED, add_page_links, count_pages, link_to
from .sections import SectionBuilder

UNFOLD_ACTIONS = Control(Verb.UNFOLD, "actions")
SHOWS_FORMULAS = "Formulas"
"""The key of a draft that says whether a grid shows formulas. No parameter has a capital letter."""
GRID_ROWS = 30
"""How many rows of a spreadsheet are shown at once."""


def add_actions(
    page: SectionBuilder, context: ScreenContext, desktop: Desktop, operations: list[str]
) -> None:
    """Add what leads to the forms of these operations, on the record that is in front if there is one."""
    if not operations:
        return
    role = Role.BUTTON
    if context.style.actions == "menu":
        role = Role.MENUITEM
        is_unfolded = desktop.unfolded == UNFOLD_ACTIONS.target
        page.add_control(Role.BUTTON, context.style.actions_name, UNFOLD_ACTIONS, is_unfolded)
        if not is_unfolded:
            return
    with page.add(Role.MENU if role is Role.MENUITEM else Role.GROUP):
        for operation in operations:
            form = Place(Kind.FORM, operation, desktop.place.record_id)
            label = context.labels.operation(desktop.app, operation)
            page.add_control(role, label, Control(Verb.OPEN, desktop.app, form))


def add_fields(
    page: SectionBuilder, context: ScreenContext, office: Office, app: str, table: str, record: Record
) -> None:
    """Add each field with a button that copies it, and links to the lists of what refers to the record."""
    described = context.software.tables[table]
    names = context.outlines[app].shown_fields(table)
    if not described.single:
        names = (*names, "id")
    with page.add(Role.LIST, "Details"), page.add(Role.LISTITEM):
        for name in names:
            text = as_text(record[name])
            with page.add(Role.GROUP, context.labels.field(name), LABELLED):
                if not text:
                    page.add(Role.TEXT, "(blank)")
                    continue
                if name != "id" and described.fields[name].table:
                    _add_references(
                        page, context, office, app, described.fields[name].table, ids_in(record[name])
                    )
                else:
                    _add_lines(page, text)
                page.add_control(Role.BUTTON, "Copy", Control(Verb.COPY, name, text))
    _add_related_lists(page, context, app, table, str(record["id"]))


def add_formula_switch(page: SectionBuilder, place: Place) -> None:
    """Add the checkbox that makes a grid show formulas in place of their values."""
    is_on = shows_formulas(place)
    page.add_control(
        Role.CHECKBOX, "Show formulas", Control(Verb.SET, SHOWS_FORMULAS, NO if is_on else YES), is_on
    )


def shows_formulas(place: Place) -> bool:
    """Whether a spreadsheet's place has that checkbox ticked."""
    return (SHOWS_FORMULAS, YES) in place.draft


def add_grid(
    page: SectionBuilder, context: ScreenContext, sheet: Record, page_number: int, *, as_typed: bool
) -> None:
    """Add some rows of a spreadsheet. A click on a filled cell puts it into the formula bar."""
    contents = contents_of(sheet)
    values = contents if as_typed else formulas.cell_values(sheet)
    column_count, row_count = size_of(sheet)
    page_count = count_pages(row_count, GRID_ROWS)
    number = min(page_number, page_count)
    columns = range(max(column_count, 1))
    with page.add(Role.TABLE, "Grid", FITTED):
        with page.add(Role.ROW, drawn=RULED):
            page.add(Role.COLUMNHEADER, "", RULED)
            for column in columns:
                page.add(Role.COLUMNHEADER, COLUMNS[column], RULED)
        for row in range((number - 1) * GRID_ROWS, min(number * GRID_ROWS, max(row_count, 1))):
            with page.add(Role.ROW, drawn=RULED):
                page.add(Role.CELL, str(row + 1), RULED)
                for column in columns:
                    cell = cell_name(column, row)
                    with page.add_grid_cell(cell):
                        if cell in contents:
                            control = Control(Verb.SELECT_CELL, cell, contents[cell])
                            page.add_control(Role.LINK, shown(values[cell]) or '""', control)
    add_page_links(page, context, number, page_count)


def _add_lines(page: SectionBuilder, text: str) -> None:
    """Add a text, with a paragraph for each line if it has several."""
    lines = [line for line in text.splitlines() if line.strip()]
    if len(lines) == 1:
        page.add(Role.TEXT, text)
        return
    for line in lines:
        page.add(Role.TEXT, line, MULTILINE)


def _add_references(
    page: SectionBuilder, context: ScreenContext, office: Office, app: str, target: str, ids: tuple[str, ...]
) -> None:
    viewer = context.viewer_of(target, app)
    for record_id in ids:
        title = office.title_of(target, record_id) or UNTITLED
        if viewer:
            single = context.software.tables[target].single
            page.add_control(Role.LINK, title, link_to(viewer, target, "" if single else record_id))
        else:
            page.add(Role.TEXT, title)


def _add_related_lists(
    page: SectionBuilder, context: ScreenContext, app: str, table: str, record_id: str
) -> None:
    """Add a link to each list that can be filtered by this record, such as a folder's files."""
    for searches in context.outlines[app].searches.values():
        for search in searches:
            for name, parameter in context.software.parameters(app, search).items():
                if parameter.table == table:
                    filters = ((name, record_id),)
                    place = Place(Kind.LIST, search, search=filters, draft=filters)
                    field = context.labels.field(name).lower()
                    label = f"{context.labels.operation(app, search)} with this {field}"
                    page.add_control(Role.LINK, label, Control(Verb.OPEN, app, place))
