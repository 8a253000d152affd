"""Says which sections a state's screen has: the bar, messages, the window in front and the clipboard."""

from collections.abc import Callable, Hashable

from ...web.language import Role
from ..state import Office
from ..values import Record
from . import listing, record_page
from .context import ScreenContext
from .desktop import Control, Desktop, Fields, Kind, Place, Verb
from .form_fields import BOX_WIDGETS, fields_at, record_id_at
from .forms import BACK, FormWriter
from .sections import SectionBuilder

UNFOLD_LAUNCHER = Control(Verb.UNFOLD, "launcher")
_MAX_CLIPBOARD_LETTERS_SHOWN = 80
_NO_RECORD: Record = {}
Part = tuple[Callable[["Frame", SectionBuilder], None], int, Hashable]
"""The method that writes a section, the section's depth in the tree, and all else that it depends on."""


def is_in_dialog(context: ScreenContext, desktop: Desktop) -> bool:
    """Whether the screen shows only a form. A form that a window starts at is never a dialog."""
    is_form = desktop.place.kind is Kind.FORM and desktop.can_go_back
    return is_form and context.style.forms == "dialog"


class Frame:
    """Writes the sections of one state's screen.

    Records and tables are never changed in place, so a section's inputs name them by their identities.
    """

    def __init__(self, context: ScreenContext, office: Office, desktop: Desktop) -> None:
        self._context = context
        self._office = office
        self._desktop = desktop
        self._app = desktop.app
        self._place = place = desktop.place
        self._can_go_back = desktop.can_go_back
        self._table = place.name
        if place.kind in (Kind.LIST, Kind.FORM):
            self._table = context.table_of(self._app, place.name)
        self._record = _NO_RECORD
        if self._table:
            record_id = record_id_at(office, self._table, place)
            self._record = office.tables[self._table].get(record_id, _NO_RECORD)
        self._heading = self._heading_of(place)
        self.title = f"{self._heading} - {context.labels.app(self._app)}" if self._app else "Desktop"

    def parts(self) -> list[Part]:
        """Return the sections, from the top down."""
        desktop = self._desktop
        if is_in_dialog(self._context, desktop):
            return [(Frame._write_dialog, 0, (self.title, desktop.alert)), *self._content()]
        open_apps = tuple([window.app for window in desktop.windows])
        is_launching = desktop.unfolded == UNFOLD_LAUNCHER.target
        return [
            (Frame._write_bar, 0, (open_apps, self._app, is_launching, self._context.clock)),
            (Frame._write_messages, 0, (desktop.notice, desktop.alert)),
            (Frame._write_window, 0, (self._app, self.title, self._can_go_back)),
            *self._content(),
            (Frame._write_clipboard, 0, desktop.clipboard),
        ]

    def _content(self) -> list[Part]:
        """The sections inside the window or the dialog."""
        context, desktop, place, tables = self._context, self._desktop, self._place, self._office.tables
        if place.kind is Kind.EMPTY:
            return []
        where = (self._app, place.kind, place.name, place.record_id)
        rows = id(tables[self._table])
        record = rows if place.record_id and not self._record else id(self._record)
        referred = tuple([id(tables[table]) for table in context.referred_tables[self._table]])
        controls = (context.phrases, self._can_go_back, bool(desktop.clipboard), desktop.unfolded)
        form = (where, record, referred, controls, self._choices())
        if place.kind is Kind.LIST:
            return [
                (Frame._write_list_actions, 1, (where, desktop.unfolded)),
                (Frame._write_search, 1, form),
                (Frame._write_results, 1, (where, rows, referred, place.search, place.page)),
            ]
        if place.kind is not Kind.RECORD:
            return [(Frame._write_form, 1, form)]
        if not self._record:
            return [(Frame._write_missing, 1, None)]

        parts: list[Part] = [
            (Frame._write_record_actions, 1, (where, desktop.unfolded, self._heading)),
            (Frame._write_fields, 1, (where, record, referred)),
        ]
        if context.software.tables[self._table].grid:
            parts.append((Frame._write_formula_bar, 1, form))
            if self._table in context.outlines[self._app].getters:
                parts.append((Frame._write_grid, 1, (record, place.page, record_page.shows_formulas(place))))
        return parts

    def _choices(self) -> Fields:
        """The part of the draft that a form is built from: all but the texts of its boxes."""
        if not self._place.draft:
            return ()
        fields = fields_at(self._context, self._office, self._app, self._place)
        boxes = [field.name for field in fields if field.widget in BOX_WIDGETS]
        return tuple([(name, typed) for name, typed in self._place.draft if name not in boxes])

    def _heading_of(self, place: Place) -> str:
        if place.kind in (Kind.LIST, Kind.FORM):
            return self._context.labels.operation(self._app, place.name)
        if place.kind is Kind.EMPTY:
            return "Empty"
        table = self._context.software.tables[place.name]
        if place.kind is Kind.OPENER:
            return f"Open {table.noun}"
        if table.single:
            return table.noun.capitalize()
        return " ".join(self._office.title_of(place.name, place.record_id).split()) or listing.UNTITLED

    def _form_writer(self, page: SectionBuilder) -> FormWriter:
        return FormWriter(page, self._context, self._office, self._desktop)

    def _write_bar(self, page: SectionBuilder) -> None:
        style, labels = self._context.style, self._context.labels
        with page.add(Role.BANNER):
            if style.launcher == "dock":
                with page.add(Role.NAVIGATION, style.launcher_name):
                    self._add_launchers(page, Role.BUTTON)
            else:
                is_unfolded = self._desktop.unfolded == UNFOLD_LAUNCHER.target
                page.add_control(Role.BUTTON, style.launcher_name, UNFOLD_LAUNCHER, is_unfolded)
                if is_unfolded:
                    with page.add(Role.MENU, style.launcher_name):
                        self._add_launchers(page, Role.MENUITEM)
                else:
                    page.skip_ids(len(self._context.outlines) + 1)
            page.add(Role.TEXT, self._context.clock)
        if self._desktop.windows:
            with page.add(Role.TABLIST, "Windows"):
                for window in self._desktop.windows:
                    control = Control(Verb.LAUNCH, window.app)
                    page.add_control(Role.TAB, labels.app(window.app), control, window.app == self._app)

    def _add_launchers(self, page: SectionBuilder, role: Role) -> None:
        for app in self._context.outlines:
            page.add_control(role, self._context.labels.app(app), Control(Verb.LAUNCH, app))

    def _write_messages(self, page: SectionBuilder) -> None:
        if self._desktop.alert:
            page.add(Role.ALERT, self._desktop.alert)
        if self._desktop.notice:
            page.add(Role.STATUS, self._desktop.notice)

    def _write_window(self, page: SectionBuilder) -> None:
        style = self._context.style
        with page.add(Role.PAGE, self.title):
            if not self._app:
                page.add(Role.TEXT, "Open an application to begin.")
                return
            with page.add(Role.NAVIGATION, "Window"):
                for section in self._context.outlines[self._app].sections:
                    page.add_control(
                        Role.LINK, self._heading_of(section), Control(Verb.START_AT, value=section)
                    )
                if self._can_go_back:
                    page.add_control(Role.BUTTON, style.back_name, BACK)
                else:
                    page.skip_ids(1)
                page.add_control(Role.BUTTON, style.close_name, Control(Verb.CLOSE))

    def _write_dialog(self, page: SectionBuilder) -> None:
        with page.add(Role.DIALOG, self.title):
            if self._desktop.alert:
                page.add(Role.ALERT, self._desktop.alert)

    def _write_form(self, page: SectionBuilder) -> None:
        self._form_writer(page).add_form(self._heading, can_cancel=self._can_go_back)

    def _write_list_actions(self, page: SectionBuilder) -> None:
        creations = self._context.outlines[self._app].creations.get(self._table, [])
        record_page.add_actions(page, self._context, self._desktop, creations)

    def _write_search(self, page: SectionBuilder) -> None:
        self._form_writer(page).add_search()

    def _write_results(self, page: SectionBuilder) -> None:
        listing.add_results(page, self._context, self._office, self._app, self._place)

    def _write_record_actions(self, page: SectionBuilder) -> None:
        page.add(Role.HEADING, self._heading)
        changes = self._context.outlines[self._app].changes.get(self._place.name, [])
        record_page.add_actions(page, self._context, self._desktop, changes)

    def _write_missing(self, page: SectionBuilder) -> None:
        page.add(Role.TEXT, "This has been deleted.")

    def _write_fields(self, page: SectionBuilder) -> None:
        record_page.add_fields(page, self._context, self._office, self._app, self._table, self._record)

    def _write_grid(self, page: SectionBuilder) -> None:
        as_typed = record_page.shows_formulas(self._place)
        record_page.add_grid(page, self._context, self._record, self._place.page, as_typed=as_typed)

    def _write_formula_bar(self, page: SectionBuilder) -> None:
        self._form_writer(page).add_formula_bar()
        record_page.add_formula_switch(page, self._place)

    def _write_clipboard(self, page: SectionBuilder) -> None:
        text = self._desktop.clipboard
        if len(text) > _MAX_CLIPBOARD_LETTERS_SHOWN:
            text = f"{text[:_MAX_CLIPBOARD_LETTERS_SHOWN]}…"
        with page.add(Role.CONTENTINFO):
            page.add(Role.TEXT, f"Clipboard: {text or '(empty)'}")
