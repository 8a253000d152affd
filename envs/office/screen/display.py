"""Puts a screen together from its sections: the bar, messages, the window in front and the clipboard."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from ...web.language import Role
from ...web.page import Page
from ..state import Office
from . import listing, record_page
from .context import ScreenContext
from .desktop import Control, Desktop, Fields, Kind, Place, Verb
from .form_fields import BOX_WIDGETS, fields_at, record_id_at
from .forms import BACK, FormWriter
from .sections import Commands, Section, SectionBuilder

UNFOLD_LAUNCHER = Control(Verb.UNFOLD, "launcher")
_MAX_CLIPBOARD_LETTERS_SHOWN = 80
_NO_SECTION = (None, None)
_Writer = Callable[[SectionBuilder], None]
_Part = tuple[str, int, Any, _Writer]
"""A section's name, its depth in the tree, all that it depends on, and what writes it."""


class Display:
    """What the screen shows in one state, and what each of its controls does."""

    def __init__(self, title: str, sections: list[Section]) -> None:
        self._sections = sections
        elements = []
        for section in sections:
            elements += section.elements
        self.page = Page(title, elements, b"".join([section.roles for section in sections]))

    @cached_property
    def commands(self) -> Commands:
        """Every click and choice, and the fills that type a phrase of the instruction."""
        commands: Commands = {}
        for section in self._sections:
            commands.update(section.commands)
        return commands

    @cached_property
    def controls(self) -> dict[int, Control]:
        """What each control does, by its id."""
        controls: dict[int, Control] = {}
        for section in self._sections:
            controls.update(section.controls)
        return controls


class DisplayBuilder:
    """Builds one scenario's screens. Most steps change one section, so the last of each kind is kept."""

    def __init__(self, context: ScreenContext) -> None:
        self._context = context
        self._last_sections: dict[str, tuple[Any, Section]] = {}
        self._last_display: tuple[Any, Display] | None = None

    def display(self, office: Office, desktop: Desktop) -> Display:
        """Return the screen of a state."""
        state = (desktop, office.tables)
        last = self._last_display
        if last and last[0] == state:
            return last[1]
        frame = _Frame(self._context, office, desktop)
        display = Display(frame.title, list(self._sections_of(frame, desktop.place.draft)))
        self._last_display = state, display
        return display

    def sections(self, office: Office, desktop: Desktop) -> Iterator[Section]:
        """Yield the sections of a screen with nothing typed, building each only when it is reached."""
        return self._sections_of(_Frame(self._context, office, desktop), ())

    def _sections_of(self, frame: "_Frame", draft: Fields) -> Iterator[Section]:
        first_id = 1
        for name, depth, inputs, write in frame.parts():
            key = (first_id, depth, inputs)
            last_key, section = self._last_sections.get(name, _NO_SECTION)
            if section is None or key != last_key:
                builder = SectionBuilder(first_id, depth, self._context.phrases)
                write(builder)
                section = builder.build()
                self._last_sections[name] = key, section
            yield section.with_texts(draft) if draft and section.boxes else section
            first_id = section.next_id


def is_in_dialog(context: ScreenContext, desktop: Desktop) -> bool:
    """Whether the screen shows only a form. A form that a window starts at is never a dialog."""
    is_form = desktop.place.kind is Kind.FORM and desktop.can_go_back
    return is_form and context.style.forms == "dialog"


class _Frame:
    """Writes the sections of one state's screen."""

    def __init__(self, context: ScreenContext, office: Office, desktop: Desktop) -> None:
        self._context = context
        self._office = office
        self._desktop = desktop
        self._app = desktop.app
        self._place = desktop.place
        self._can_go_back = desktop.can_go_back
        self._heading = self._heading_of(self._place)
        self.title = f"{self._heading} - {context.labels.app(self._app)}" if self._app else "Desktop"

    def parts(self) -> Iterator[_Part]:
        """Yield the sections, from the top down."""
        desktop, app, place, tables = self._desktop, self._app, self._place, self._office.tables
        form = (app, place.kind, place.name, place.record_id, self._can_go_back)
        form_inputs = (form, self._choices(), tables, bool(desktop.clipboard), desktop.unfolded)
        if is_in_dialog(self._context, desktop):
            yield "dialog", 0, (self.title, desktop.alert), self._write_dialog
            yield "form", 1, form_inputs, self._write_form
            return

        open_apps = [window.app for window in desktop.windows]
        yield "bar", 0, (open_apps, app, desktop.unfolded == UNFOLD_LAUNCHER.target), self._write_bar
        yield "messages", 0, (desktop.notice, desktop.alert), self._write_messages
        yield "window", 0, (app, self.title, self._can_go_back), self._write_window
        if place.kind is Kind.LIST:
            yield "actions", 1, (form, desktop.unfolded), self._write_list_actions
            yield "form", 1, form_inputs, self._write_search
            yield "results", 1, (app, place.name, place.search, place.page, tables), self._write_results
        elif place.kind is Kind.RECORD:
            yield from self._record_parts(form_inputs)
        elif place.kind is not Kind.EMPTY:
            yield "form", 1, form_inputs, self._write_form
        yield "clipboard", 0, desktop.clipboard, self._write_clipboard

    def _choices(self) -> list[tuple[str, Any]]:
        """The part of the draft that a form is built from: all but the texts of its boxes."""
        if not self._place.draft:
            return []
        fields = fields_at(self._context, self._office, self._app, self._place)
        boxes = [field.name for field in fields if field.widget in BOX_WIDGETS]
        return [(name, typed) for name, typed in self._place.draft if name not in boxes]

    def _record_parts(self, form_inputs: Any) -> Iterator[_Part]:
        app, place, table = self._app, self._place, self._place.name
        record = self._office.tables[table].get(record_id_at(self._office, table, place))
        if record is None:
            yield "missing", 1, None, lambda page: _add_text(page, "This has been deleted.")
            return
        context = self._context
        yield (
            "actions",
            1,
            (app, place.bare, self._desktop.unfolded, self._heading),
            self._write_record_actions,
        )
        yield (
            "fields",
            1,
            (app, place.bare, self._office.tables),
            lambda page: record_page.add_fields(page, context, self._office, app, table, record),
        )
        if context.software.tables[table].grid:
            yield "form", 1, form_inputs, self._write_formula_bar
        if context.software.tables[table].grid and table in context.outlines[app].getters:
            as_typed = record_page.shows_formulas(place)
            yield (
                "grid",
                1,
                (record, place.page, as_typed),
                lambda page: record_page.add_grid(page, context, record, place.page, as_typed=as_typed),
            )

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
        table = self._context.table_of(self._app, self._place.name)
        creations = self._context.outlines[self._app].creations.get(table, [])
        record_page.add_actions(page, self._context, self._desktop, creations)

    def _write_search(self, page: SectionBuilder) -> None:
        self._form_writer(page).add_search()

    def _write_results(self, page: SectionBuilder) -> None:
        listing.add_results(page, self._context, self._office, self._app, self._place)

    def _write_record_actions(self, page: SectionBuilder) -> None:
        page.add(Role.HEADING, self._heading)
        changes = self._context.outlines[self._app].changes.get(self._place.name, [])
        record_page.add_actions(page, self._context, self._desktop, changes)

    def _write_formula_bar(self, page: SectionBuilder) -> None:
        self._form_writer(page).add_formula_bar()
        record_page.add_formula_switch(page, self._place)

    def _write_clipboard(self, page: SectionBuilder) -> None:
        text = self._desktop.clipboard
        if len(text) > _MAX_CLIPBOARD_LETTERS_SHOWN:
            text = f"{text[:_MAX_CLIPBOARD_LETTERS_SHOWN]}…"
        with page.add(Role.CONTENTINFO):
            page.add(Role.TEXT, f"Clipboard: {text or '(empty)'}")


def _add_text(page: SectionBuilder, text: str) -> None:
    page.add(Role.TEXT, text)
