"""Turns canonical calls into the screen's commands, from any state of the desktop.

Each command is chosen from the state alone. So an expert that plans again after every step stays on course.
"""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any, NamedTuple

from ...web.actions import MAX_LENGTH
from .. import rules
from ..calls import USER, Call, Refusal, user_command
from ..scenario import OfficeScenario
from ..state import Office, ids_in
from ..values import Record, as_text
from .addresses import Addresses
from .behaviour import Behaviour
from .context import ScreenContext
from .desktop import EMPTY_DESKTOP, Control, Desktop, Fields, Kind, Place, Typed, Verb
from .display import sections_of
from .form_fields import FormField, Widget, arguments_of, as_typed, fields_at, tidied
from .forms import BACK, SUBMIT, UNFOLD_FILTERS, toggle_of
from .frame import UNFOLD_LAUNCHER, Frame, is_in_dialog
from .listing import QUERY, count_pages, search_call
from .record_page import UNFOLD_ACTIONS

_MAX_STEPS_PER_CALL = 2000
_STEPS_TO_SEARCH = 2
"""Typing a query and sending it. A record that is no more pages away than this is reached by turning them."""


def screen_commands(
    scenario: OfficeScenario,
    calls: Iterable[Call],
    office: Office | None = None,
    desktop: Desktop | None = None,
) -> list[str]:
    """Return the commands that make some calls on the screen, one after another.

    Args:
        scenario: What is played.
        calls: Canonical calls. One that reads is done when its list or record is on the screen. One that
            meets a glitch is tried again.
        office: The records to start from. By default, the scenario's first.
        desktop: The screen to start from, as `arrays.get_desktop()` gives it. By default, an empty one.

    Raises:
        Refusal: If the rules refuse a call.
    """
    player = _Player(scenario, office or scenario.first_office, desktop or EMPTY_DESKTOP)
    calls = list(calls)
    for call, following in zip(calls, [*calls[1:], None], strict=False):
        is_retried = call == following and call.name in player.office.glitches
        if call.app == USER:
            player.commands.append(user_command(call))
        elif not is_retried:
            player.make(call)
    return player.commands


class _Use(NamedTuple):
    """One step: a control with any text to type, or else an address to go to."""

    control: Control | None
    text: str = ""


class _Player:
    """Plays calls on a desktop of its own, and keeps the commands."""

    def __init__(self, scenario: OfficeScenario, office: Office, desktop: Desktop) -> None:
        self.office = office
        self.commands: list[str] = []
        self._desktop = desktop
        self._context = ScreenContext(scenario)
        self._has_written = False
        self._refusal: Refusal | None = None
        self._found_commands: dict[tuple[Control, str], str] = {}
        """What `_command_of` has given since the last step. A control is often looked for, and then used."""

    def make(self, call: Call) -> None:
        """Take the steps that make a call."""
        operation = self._context.software.operation(call.app, call.operation)
        arguments = rules.checked_arguments(self.office, call, operation)
        if operation.kind == "search":
            rules.apply(self.office, call)  # A page that does not exist is refused.
        place = self._place_of(call, arguments)
        self._has_written = False
        for _ in range(_MAX_STEPS_PER_CALL):
            use = self._towards(call.app, place)
            if use is None and operation.writes:
                use = self._form_step(arguments)
            if use is None:
                return
            self._take(use)
            if self._has_written:
                return
        raise AssertionError(f"the screen found no way to {call}")

    def _place_of(self, call: Call, arguments: Record) -> Place:
        """Where a call's results are shown, or where its form is."""
        operation = self._context.software.operation(call.app, call.operation)
        is_single = self._context.software.tables[operation.table].single
        record_id = "" if is_single else str(arguments.get("id", ""))
        if operation.kind == "search":
            page = int(str(arguments.get("page", 1)))
            search = {name: as_text(value) for name, value in arguments.items() if name != "page"}
            return Place(Kind.LIST, call.operation, search=_as_fields(search), page=page)
        is_formula_bar = self._context.outlines[call.app].cell_setters.get(operation.table) == call.operation
        if operation.kind == "get" or is_formula_bar:
            return Place(Kind.RECORD, operation.table, record_id)
        return Place(Kind.FORM, call.operation, record_id)

    def _take(self, use: _Use) -> None:
        control, text = use
        if control is None:
            self.commands.append(f"goto({text!r})")
            self._found_commands.clear()
            self._desktop = Addresses(self._context).gone_to(self.office, self._desktop, text)
            return
        command = self._command_of(control, text)
        assert command, f"the screen has no {control}"
        if len(command) > MAX_LENGTH:
            raise Refusal("the text is too long to type", control.target)
        self.commands.append(command)
        self._found_commands.clear()
        behaviour = Behaviour(self._context, self.office, self._desktop, self._perform)
        self._desktop = behaviour.after(control, text)
        if self._refusal:
            raise self._refusal

    def _perform(self, call: Call) -> rules.Result:
        writes = self._context.software.operation(call.app, call.operation).writes
        try:
            result = rules.apply(self.office, call)
        except Refusal as refusal:
            self._refusal = refusal  # The desktop only shows it, and the caller must hear of it too.
            raise
        self.office = result.office
        self._has_written = writes and not result.failure
        return result

    def _command_of(self, control: Control, text: str = "") -> str:
        """The command that uses a control, or "" if the screen does not show it."""
        if (control, text) not in self._found_commands:
            self._found_commands[control, text] = self._find_command(control, text)
        return self._found_commands[control, text]

    def _find_command(self, control: Control, text: str) -> str:
        frame = Frame(self._context, self.office, self._desktop)
        for section in sections_of(self._context, self.office, frame):
            if control in section.controls.values():
                element_id = list(section.controls)[list(section.controls.values()).index(control)]
                if control.verb is Verb.TYPE:
                    return f"fill('{element_id}', {text!r})"
                return next(element.command for element in section.elements if element.id == element_id)
        return ""

    def _is_linked(self, app: str, place: Place) -> bool:
        """Whether the screen has a control that opens a place. Most places can be ruled out unseen."""
        here = self._desktop.place
        if here.kind is Kind.LIST:
            table = self._context.table_of(self._desktop.app, here.name)
            is_listed = place.kind is Kind.RECORD and place.name == table
            is_creation = place.kind is Kind.FORM and not place.record_id
            is_possible = app == self._desktop.app and (is_listed or is_creation)
        else:
            is_other_records_form = place.kind is Kind.FORM and place.record_id != here.record_id
            is_possible = here.kind is Kind.RECORD and not is_other_records_form
        return is_possible and bool(self._command_of(Control(Verb.OPEN, app, place)))

    def _towards(self, app: str, place: Place) -> _Use | None:
        """The next step on the way to a place, or None if the screen is there."""
        desktop = self._desktop
        is_there = desktop.app == app and desktop.place.bare == place.bare
        if is_there:
            return self._list_step(place) if place.kind is Kind.LIST else None
        if is_in_dialog(self._context, desktop):
            return _Use(BACK)
        if self._is_linked(app, place):
            return _Use(Control(Verb.OPEN, app, place))
        if desktop.app != app:
            is_folded = self._context.style.launcher == "menu" and desktop.unfolded != UNFOLD_LAUNCHER.target
            has_tab = bool(desktop.places_of(app))
            return _Use(UNFOLD_LAUNCHER if is_folded and not has_tab else Control(Verb.LAUNCH, app))
        if place.bare in self._context.outlines[app].sections:
            return _Use(Control(Verb.START_AT, value=place.bare))
        if place.kind is Kind.RECORD:
            return self._towards_record(app, place)
        return self._towards_form(app, place)

    def _towards_form(self, app: str, form: Place) -> _Use:
        """Go to the record or list whose actions have the form, and unfold them."""
        operation = self._context.software.operation(app, form.name)
        if operation.kind != "create":
            parent = Place(Kind.RECORD, operation.table, form.record_id)
            return self._towards(app, parent) or _Use(UNFOLD_ACTIONS)
        searches = self._context.outlines[app].searches[operation.table]
        if self._desktop.place.kind is Kind.LIST and self._desktop.place.name in searches:
            return _Use(UNFOLD_ACTIONS)
        return _Use(Control(Verb.START_AT, value=Place(Kind.LIST, searches[0])))

    def _towards_record(self, app: str, place: Place) -> _Use:
        """Go to a list or a record that links to this one. If there is none, open it by its id or address."""
        outline = self._context.outlines[app]
        parent = self._list_with(app, place.name, place.record_id) or self._referrer_of(app, place)
        use = self._towards(app, parent) if parent else None
        if use:
            return use
        opener = Place(Kind.OPENER, place.name)
        if opener in outline.sections:
            return self._towards(app, opener) or self._field_step({"id": place.record_id}) or _Use(SUBMIT)
        return _Use(None, Addresses(self._context).of(app, place))

    def _list_with(self, app: str, table: str, record_id: str) -> Place | None:
        """The page of a list that shows a record: a near page of the list in front, or else of a search."""
        here = self._desktop.place
        searches = self._context.outlines[app].searches.get(table, [])
        title = tidied(self.office.title_of(table, record_id), is_long=False)
        by_title = _as_fields({QUERY: title})
        for name in sorted(searches, key=lambda name: name != here.name):
            start = here if here.kind is Kind.LIST and here.name == name else Place(Kind.LIST, name)
            near = self._page_with(app, start, record_id)
            if near and (abs(near.page - start.page) <= _STEPS_TO_SEARCH or start.search == by_title):
                return near
            for search in (by_title, ()):
                found = self._page_with(app, Place(Kind.LIST, name, search=search), record_id)
                if found:
                    return found
        return None

    def _page_with(self, app: str, listed: Place, record_id: str) -> Place | None:
        try:
            ids = [record["id"] for record in rules.matching(self.office, search_call(app, listed))]
        except Refusal:  # The search is out of service.
            return None
        if record_id not in ids:
            return None
        return listed._replace(page=ids.index(record_id) // self.office.page_size + 1)

    def _referrer_of(self, app: str, place: Place) -> Place | None:
        """A record that is in a list, and links to this one, as an e-mail does to its attachment."""
        for table, field in self._context.outlines[app].links_to(place.name):
            for record_id, record in self.office.tables[table].items():
                if place.record_id in ids_in(record[field]) and self._list_with(app, table, record_id):
                    return Place(Kind.RECORD, table, record_id)
        return None

    def _list_step(self, wanted: Place) -> _Use | None:
        """The next step that brings the list in front to a search and a page, or None if it shows them."""
        here = self._desktop.place
        if here.search != wanted.search:
            if not wanted.search:
                return _Use(Control(Verb.START_AT, value=here.bare))
            use = self._field_step(dict(wanted.search)) or _Use(SUBMIT)
            assert use.control
            return use if self._command_of(use.control) else _Use(UNFOLD_FILTERS)
        found = rules.matching(self.office, search_call(self._desktop.app, here))
        shown_page = min(here.page, count_pages(len(found), self.office.page_size))
        if shown_page == wanted.page:
            return None
        return _Use(Control(Verb.TURN_TO, value=shown_page + (1 if wanted.page > shown_page else -1)))

    def _form_step(self, arguments: dict[str, Any]) -> _Use | None:
        """The next step that fills and sends the form in front, or None if it would change nothing."""
        wanted = {
            field.name: as_typed(field.widget, arguments[field.name])
            for field in self._fields()
            if field.name in arguments
        }
        use = self._field_step(wanted)
        if use:
            return use
        place = self._desktop.place
        if place.kind is Kind.FORM:
            operation = self._context.software.operation(self._desktop.app, place.name)
            if operation.kind == "update" and not (operation.sets or arguments_of(self._fields(), place)):
                return None
        return _Use(SUBMIT)

    def _fields(self) -> list[FormField]:
        return fields_at(self._context, self.office, self._desktop.app, self._desktop.place)

    def _field_step(self, wanted: dict[str, Typed]) -> _Use | None:
        """The next step that gives the fields these values, and the others their first, or None."""
        draft = dict(self._desktop.place.draft)
        for field in self._fields():
            held = draft.get(field.name, field.initial)
            use = _correction(field, held, wanted.get(field.name, field.initial))
            if use:
                return use
        return None


def _correction(field: FormField, held: Typed, wanted: Typed) -> _Use | None:
    """A step that brings one field nearer to a value, or None if it has that value."""
    if field.widget is Widget.TICKS:
        wrong = sorted(set(held) ^ set(wanted))
        return _Use(toggle_of(field, held, wrong[0])) if wrong else None
    if field.widget is Widget.ROW:
        cells = [tidied(cell, is_long=False) for cell in wanted]
        for column, (has, needs) in enumerate(zip_longest(held, cells)):
            if (has or "") != (needs or "") or (has is None and any(cells[column:])):
                return _Use(Control(Verb.TYPE, field.name, column), needs or "")
        return None
    if held == wanted:
        return None
    if field.widget in (Widget.CHOICE, Widget.TICK):
        return _Use(Control(Verb.SET, field.name, wanted))
    return _Use(Control(Verb.TYPE, field.name), str(wanted))


def _as_fields(texts: dict[str, str]) -> Fields:
    """A search's arguments as its boxes hold them."""
    typed = {name: tidied(text, is_long=False) for name, text in texts.items()}
    return tuple(sorted((name, text) for name, text in typed.items() if text))
