"""Adds forms to a screen: an operation's, a list's search, and a spreadsheet's formula bar."""

from ...web.language import Role
from ..cells import COLUMNS, size_of
from ..state import Office
from ..values import Record, as_text
from .context import ScreenContext
from .desktop import Control, Desktop, Kind, Typed, Verb
from .form_fields import NO, YES, FormField, Widget, fields_at, operation_of, record_id_at
from .listing import QUERY
from .sections import SectionBuilder

SUBMIT = Control(Verb.SUBMIT)
BACK = Control(Verb.BACK)
UNFOLD_FILTERS = Control(Verb.UNFOLD, "filters")
_BOXES_OF_A_FIRST_ROW = 8


class FormWriter:
    """Adds the form of the place that is in front. `Section.with_texts` puts in what has been typed."""

    def __init__(
        self, page: SectionBuilder, context: ScreenContext, office: Office, desktop: Desktop
    ) -> None:
        self._page = page
        self._context = context
        self._office = office
        self._desktop = desktop
        self._place = desktop.place
        self._draft = dict(self._place.draft)
        self._fields = fields_at(context, office, desktop.app, self._place)

    def add_form(self, title: str, *, can_cancel: bool) -> None:
        """Add a form that takes the whole window or a dialog, with each field on its own line."""
        page, style = self._page, self._context.style
        with page.add(Role.FORM, title):
            page.add(Role.HEADING, title)
            if self._place.kind is Kind.FORM:
                self._add_subject()
            for field in self._fields:
                with page.add(Role.GROUP, field.label if self._is_group(field) else ""):
                    self._add_field(field)
                    if field.hint:
                        page.add(Role.TEXT, field.hint)
            if can_cancel:
                page.add_control(Role.BUTTON, style.cancel_name, BACK)
            page.add_control(Role.BUTTON, style.submit_name, SUBMIT)

    def add_search(self) -> None:
        """Add a list's search box, filters and button."""
        page, style = self._page, self._context.style
        query, *filters = self._fields
        is_unfolded = self._desktop.unfolded == UNFOLD_FILTERS.target
        with page.add(Role.FORM, style.search_name):
            self._add_box(Role.SEARCHBOX, query.label, Control(Verb.TYPE, QUERY), "")
            if filters and style.filters == "folded":
                page.add_control(Role.BUTTON, style.filters_name, UNFOLD_FILTERS, is_unfolded)
            for field in filters if style.filters == "shown" or is_unfolded else ():
                if self._is_group(field):
                    with page.add(Role.GROUP, field.label):
                        self._add_field(field)
                else:
                    self._add_field(field)
            page.add_control(Role.BUTTON, style.search_name, SUBMIT)

    def add_formula_bar(self) -> None:
        """Add the boxes that write a spreadsheet's cell, if the application can."""
        app = self._desktop.app
        operation = operation_of(self._context, app, self._place)
        if not operation:
            return
        label = self._context.labels.operation(app, operation)
        with self._page.add(Role.FORM, label):
            for field in self._fields:
                self._add_field(field)
            self._page.add_control(Role.BUTTON, label, SUBMIT)

    def _add_subject(self) -> None:
        """Say what the operation does, and to which record."""
        operation = self._context.software.operation(self._desktop.app, self._place.name)
        table = self._context.software.tables[operation.table]
        subject = ""
        if self._place.record_id:
            title = self._office.title_of(operation.table, self._place.record_id)
            subject = f"The {table.noun} is “{title}”."
        self._page.add(Role.TEXT, f"{operation.description} {subject}")

    def _held(self, field: FormField) -> Typed:
        return self._draft.get(field.name, field.initial)

    def _is_group(self, field: FormField) -> bool:
        """Whether a field is several controls, which need a group to carry its label."""
        if field.widget is Widget.CHOICE:
            return self._context.style.choices == "radio"
        return field.widget in (Widget.TICKS, Widget.ROW)

    def _add_field(self, field: FormField) -> None:
        held = self._held(field)
        if field.widget is Widget.CHOICE:
            self._add_choice(field, held)
        elif field.widget is Widget.TICK:
            toggle = Control(Verb.SET, field.name, NO if held == YES else YES)
            self._page.add_control(Role.CHECKBOX, field.label, toggle, held == YES)
        elif field.widget is Widget.TICKS:
            for label, value in field.options:
                self._page.add_control(Role.CHECKBOX, label, toggle_of(field, held, value), value in held)
        elif field.widget is Widget.ROW:
            self._add_row(field, tuple(held))
        else:
            control = Control(Verb.TYPE, field.name)
            self._add_box(
                Role.TEXTBOX, field.label, control, str(field.initial), is_long=field.widget is not Widget.BOX
            )

    def _add_choice(self, field: FormField, held: Typed) -> None:
        if self._context.style.choices == "radio":
            self._add_options(Role.RADIO, field, held)
        else:
            with self._page.add_combobox(field.label):
                self._add_options(Role.OPTION, field, held)

    def _add_options(self, role: Role, field: FormField, held: Typed) -> None:
        for label, value in field.options:
            self._page.add_control(role, label, Control(Verb.SET, field.name, value), value == held)

    def _add_row(self, field: FormField, cells: tuple[str, ...]) -> None:
        """Add a box for each column of the sheet, and always one more than has been typed in."""
        table = self._context.table_of(self._desktop.app, self._place.name)
        sheet: Record = self._office.tables[table].get(record_id_at(self._office, table, self._place), {})
        column_count, _ = size_of(sheet)
        box_count = max(column_count or _BOXES_OF_A_FIRST_ROW, len(cells) + 1)
        for column, letter in enumerate(COLUMNS[:box_count]):
            heading = as_text(sheet.get(f"{letter}1", ""))
            label = f"{letter}: {heading}" if heading else letter
            text = cells[column] if column < len(cells) else ""
            self._add_box(Role.TEXTBOX, label, Control(Verb.TYPE, field.name, column), text)
        self._page.skip_ids(2 * (len(COLUMNS) - box_count))  # A further box must not move the buttons' ids.

    def _add_box(self, role: Role, label: str, control: Control, text: str, *, is_long: bool = False) -> None:
        self._page.add_box(role, label, control, text, is_long=is_long)
        if self._desktop.clipboard:
            self._page.add_control(Role.LINK, f"Paste into {label}", control._replace(verb=Verb.PASTE))
        else:
            self._page.skip_ids(1)


def toggle_of(field: FormField, held: Typed, choice: str) -> Control:
    """Return what the checkbox of one of several choices does, while the field holds what it does."""
    toggled = set(held) ^ {choice}
    return Control(Verb.SET, field.name, tuple([value for _, value in field.options if value in toggled]))
