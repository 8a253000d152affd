"""What the desktop does when a control is used. Records change only by a canonical call."""

from collections.abc import Callable

from ..calls import Call, Refusal
from ..rules import Result
from ..state import Office
from .context import ScreenContext
from .desktop import Control, Desktop, Kind, Place, Verb
from .form_fields import Widget, arguments_of, fields_at, operation_of, tidied
from .listing import shown_value
from .record_page import SHOWS_FORMULAS

Perform = Callable[[Call], Result]
"""Carries out a call and keeps the new records, or raises `Refusal`."""


class Behaviour:
    """The desktop's response to one use of a control."""

    def __init__(self, context: ScreenContext, office: Office, desktop: Desktop, perform: Perform) -> None:
        self._context = context
        self._office = office
        self._desktop = desktop
        self._perform = perform

    def after(self, control: Control, text: str = "") -> Desktop:
        """Return the desktop after a control is clicked or, if it is a box, filled with `text`."""
        desktop = self._desktop
        verb, target, value = control
        match verb:
            case Verb.TYPE:
                return self._typed(target, value, text)
            case Verb.SET:
                return desktop.typed(target, value)
            case Verb.SUBMIT:
                return self._submitted()
            case Verb.OPEN:
                return self._opened(target, value)
            case Verb.LAUNCH:
                first_place = self._context.outlines[target].sections[0]
                return desktop.showing(target, desktop.places_of(target) or (first_place,))
            case Verb.UNFOLD:
                unfolded = "" if desktop.unfolded == target else target
                return desktop._replace(unfolded=unfolded)
            case Verb.START_AT:
                return desktop.showing(desktop.app, (value,))
            case Verb.BACK:
                return desktop.gone_back()
            case Verb.TURN_TO:
                return desktop.replaced(desktop.place._replace(page=value))
            case Verb.SELECT_CELL:
                return self._with_cell(target, value)
            case Verb.COPY:
                return desktop._replace(clipboard=value)
            case Verb.PASTE:
                return self._typed(target, value, desktop.clipboard)
            case Verb.CLOSE:
                return desktop.closed()

    def _typed(self, name: str, column: int | None, text: str) -> Desktop:
        desktop = self._desktop
        if column is not None:
            cells = list(dict(desktop.place.draft).get(name, ()))
            cells += [""] * (column + 1 - len(cells))
            cells[column] = tidied(text, is_long=False)
            return desktop.typed(name, tuple(cells))
        is_long = False
        if "\n" in text:
            fields = fields_at(self._context, self._office, desktop.app, desktop.place)
            is_long = any(field.name == name and field.widget is not Widget.BOX for field in fields)
        return desktop.typed(name, tidied(text, is_long=is_long))

    def _with_cell(self, cell: str, content: str) -> Desktop:
        return self._desktop.typed("cell", cell).typed("content", tidied(content, is_long=False))

    def _opened(self, app: str, place: Place) -> Desktop:
        """Go on to a place. Opening a record is a call to get it, which may meet a glitch."""
        getter = self._context.outlines[app].getters.get(place.name) if place.kind is Kind.RECORD else None
        if getter and f"{app}.{getter}" in self._office.glitches:
            return self._attempt(Call(app, getter, _subject_of(place)), lambda _: self._desktop)
        return self._desktop.pushed(app, place)

    def _submitted(self) -> Desktop:
        desktop = self._desktop
        place = desktop.place
        arguments = arguments_of(fields_at(self._context, self._office, desktop.app, place), place)
        if place.kind is Kind.OPENER:
            return self._opened_by_id(place.name, str(arguments.get("id", "")))
        call = Call(
            desktop.app, operation_of(self._context, desktop.app, place), _subject_of(place) | arguments
        )
        if place.kind is Kind.LIST:
            search = tuple(sorted(arguments.items()))
            return self._attempt(call, lambda _: desktop.replaced(place._replace(search=search, page=1)))
        return self._attempt(call, lambda result: self._after_writing(call, result))

    def _opened_by_id(self, table: str, record_id: str) -> Desktop:
        if record_id not in self._office.tables[table]:
            return self._failed(f"There is no {self._context.software.tables[table].noun} with that id.")
        return self._opened(self._desktop.app, Place(Kind.RECORD, table, record_id))

    def _attempt(self, call: Call, on_success: Callable[[Result], Desktop]) -> Desktop:
        """Make a call. If it fails, the form stays as it is, under an alert that names the cause."""
        try:
            result = self._perform(call)
        except Refusal as refusal:
            return self._failed(self._context.labels.refusal(self._context.table_of(*call[:2]), refusal))
        if result.failure:
            return self._failed(result.failure)
        return on_success(result)

    def _failed(self, alert: str) -> Desktop:
        return self._desktop._replace(alert=alert, notice="")

    def _after_writing(self, call: Call, result: Result) -> Desktop:
        """Leave the form, and say what was done. A record that was made is opened."""
        context, app, place = self._context, self._desktop.app, self._desktop.place
        operation = context.software.operation(app, call.operation)
        table = context.software.tables[operation.table]
        record_id = str(result.records[0]["id"])
        record_place = Place(Kind.RECORD, operation.table, record_id)

        places = self._desktop.places_of(app)[:-1]
        if place.kind is Kind.RECORD:  # The formula bar is emptied, and the sheet stays.
            switch = tuple([field for field in place.draft if field[0] == SHOWS_FORMULAS])
            places += (place._replace(draft=switch),)
        elif operation.kind == "delete":
            places = tuple([earlier for earlier in places if earlier.bare != record_place])
        elif operation.kind in ("create", "copy") and context.outlines[app].has_records_of(operation.table):
            places += (record_place,)

        notice = f"Done: {context.labels.operation(app, call.operation)}."
        if not table.single:
            title = shown_value(result.office, operation.table, result.records[0], table.title)
            notice += f" The {table.noun} is “{title}” ({record_id})."
        return self._desktop.showing(app, places or context.outlines[app].sections[:1])._replace(
            notice=notice
        )


def _subject_of(place: Place) -> dict[str, str]:
    """The argument that says which record a place's call is about, if it needs one."""
    return {"id": place.record_id} if place.record_id else {}
