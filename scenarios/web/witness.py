"""Works out a witness, the commands that win a task on a site, from how the site was written."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...envs.web.language import Role
from ...envs.web.scenario import Cell, Waypoint
from ...envs.web.text import DONE
from .kind import ACCOUNT, LOGIN, Value
from .layouts import Layout
from .site_writer import ControlKey
from .task_templates import Pick, SubtaskTemplate
from .tasks import TaskInstance

_MAX_PAGES_TURNED = 2
"""If a described record is further down its list than this, the witness filters the list first."""
_POP_UPS: dict[ControlKey, Waypoint] = {("accept",): Waypoint("consent"), ("decline",): Waypoint("promotion")}
"""The button that closes each pop-up that a site may open with, and what then holds."""
_SIGNED_IN = Waypoint("user")
_COMBOBOX = Role.COMBOBOX  # A module's constant is quicker to look up than an enum's.


class Click(NamedTuple):
    """A click of a witness: the control, and the index of its command."""

    control: ControlKey
    step: int

    @property
    def purpose(self) -> Value:
        """The sort of control, such as "submit"."""
        return self.control[0]


class Witness:
    """The commands that do some tasks on a layout, in turn. If a control is `broken`, they take another way.

    Attributes:
        commands: The commands, of which the last is the message to the user.
        legs: What holds along the way, for each piece of the work.
        starts: For each task, the index of its first command.
    """

    def __init__(
        self, layout: Layout, instances: Sequence[TaskInstance], signed_in: bool, broken: ControlKey = ()
    ) -> None:
        self.layout = layout
        self.instances = instances
        self.signed_in = signed_in
        self._writer = layout.writer
        self._controls = layout.writer.controls
        self._lines = layout.compiled.lines
        self._ids = layout.compiled.ids
        self._instance = instances[0]
        self._broken = broken
        self._clicked: dict[int, ControlKey] = {}
        """The control that each click is on, by the index of its command."""
        self._leg: list[Waypoint] = []
        self.commands: list[str] = []
        self.legs: list[list[Waypoint]] = []
        self.starts: list[int] = []

        for control, waypoint in _POP_UPS.items():
            if control in self._controls:
                self._click(control)
                self.legs.append([waypoint])
        if not signed_in and any(instance.template.needs_login for instance in instances):
            self._sign_in()
        answer = self._instance.answer
        if answer:
            self._answer(answer)
            return
        for instance in instances:
            self._instance = instance
            self.starts.append(len(self.commands))
            for subtask in instance.template.subtasks:
                self._do(subtask)
        self.commands.append(DONE)

    @property
    def clicks(self) -> list[Click]:
        """Those of the commands that are clicks."""
        return [Click(control, step) for step, control in self._clicked.items()]

    def _answer(self, answer: Cell) -> None:
        instance = self._instance

        # An answer must be on the page when it is sent, so the record that holds it is visited last.
        def holds_answer(pick: Pick) -> bool:
            return instance.records[pick.name].number == answer.record

        self._start_leg()
        for pick in sorted(instance.template.picks.values(), key=holds_answer):
            self._leg.clear()  # Reading a record undoes the waypoints of the one before.
            self._read(pick)
        self.commands.append(f"send_msg_to_user({str(instance.value_at(answer))!r})")

    def _sign_in(self) -> None:
        account = self._instance.tables[ACCOUNT]
        self._start_leg()
        self._follow_link(LOGIN)
        self._fill_in_form(LOGIN, {"username": account["username"][0], "password": account["password"][0]})
        self._leg.append(_SIGNED_IN)

    def _read(self, pick: Pick) -> None:
        number = self._bring_row_into_view(pick)
        self._click(("open", pick.section), number)
        self._reach_record(pick.table, number)
        self._click_if_present(("reveal", pick.table, self._instance.fact))

    def _do(self, subtask: SubtaskTemplate) -> None:
        pick, row = subtask.pick, 0
        self._start_leg()
        if pick:
            number = self._bring_row_into_view(pick)
            if subtask.within:
                row = number
            else:
                self._click(("open", pick.section), number)
            self._reach_record(pick.table, number)
        elif subtask.below:
            self._follow_link(subtask.below)
            self._leg.append(Waypoint(f"{subtask.below}_sheet"))
        else:
            self._follow_link(subtask.do)
        self._click_if_present(("more", subtask.do))
        self._click_if_present(("start", subtask.do), row)
        self._fill_in_form(subtask.do, self._instance.values)
        self._leg += _sign_of_completion(self._instance, subtask)

    def _start_leg(self) -> None:
        self._leg = []
        self.legs.append(self._leg)

    def _reach_in_list(self, name: str, value: Value) -> None:
        """Add a waypoint for a list's filter, order or page, unless an earlier leg may have left it so."""
        waypoint = Waypoint(name, value)
        if not any(waypoint in leg for leg in self.legs):
            self._leg.append(waypoint)

    def _reach_record(self, table: str, number: int) -> None:
        if number > 0:  # Record 0 counts as open from the start.
            self._leg.append(Waypoint(f"open {table}", number))

    def _follow_link(self, name: str) -> None:
        """Go to a section, or start an action, by the site's navigation."""
        if self._broken == ("entry", name):  # The fault surprise adds another link, as the site's last line.
            self.commands.append(f"click('{self._ids[-1]}')")
        else:
            self._click_if_present(("way to", name))
            self._click(("entry", name))

    def _bring_row_into_view(self, pick: Pick) -> int:
        """Go to a record's section, and search, filter, sort or turn pages to it. Return its number."""
        name = pick.section
        wanted = self._instance.records[pick.name].number
        columns = self._instance.tables[pick.table]
        listed: Sequence[int] = range(len(columns[pick.name_field]))
        if pick.having:
            listed = [number for number in listed if columns[pick.having][number]]

        can_search = ("search", name) in self._controls and self._broken != ("search", name)
        is_named = pick.name in self._instance.values
        searches = can_search and is_named
        if not (searches and ("header search", name) in self._controls):
            self._follow_link(name)
        self._leg.append(Waypoint(f"{name}_sheet"))
        page_size = self._writer.page_sizes[name]
        if searches:
            listed = self._search(name, columns[pick.name_field], listed, wanted)
        elif pick.measure:
            listed = self._filter(pick, pick.stated_filters, listed, wanted)
            listed = self._sort(pick, listed)
        elif not is_named and listed.index(wanted) // page_size > _MAX_PAGES_TURNED:
            listed = self._filter(pick, self._instance.kind.sections[name].filters[:1], listed, wanted)
        pages_turned = listed.index(wanted) // page_size
        for _ in range(pages_turned):
            self._click(("next", name))
        if pages_turned:
            self._reach_in_list(f"{name}_sheet", pages_turned + 1)
        return wanted

    def _search(
        self, section: str, names: Sequence[Value], listed: Sequence[int], wanted: int
    ) -> Sequence[int]:
        """Search for the wanted record's name, and return the records then listed, up to that one."""
        query = str(names[wanted])
        self._click_if_present(("search toggle", section))
        self._set(("searchbox", section), query)
        self._click(("search", section))
        self._leg += Waypoint(f"{section}_typed", query), Waypoint(f"{section}_query", query)
        listed = listed[: listed.index(wanted) + 1]
        for word in query.casefold().split():
            listed = [number for number in listed if word in str(names[number]).casefold()]
        return listed

    def _filter(
        self, pick: Pick, filters: Sequence[str], listed: Sequence[int], wanted: int
    ) -> Sequence[int]:
        """Set a section's filters to the wanted record's values, and return the records then listed."""
        if filters:
            self._click_if_present(("filters", pick.section))
            for field in filters:
                column = self._instance.tables[pick.table][field]
                self._set(("filter", pick.section, field), column[wanted])
                self._reach_in_list(f"{pick.section}_{field}", column[wanted])
                listed = [number for number in listed if column[number] == column[wanted]]
            self._click_if_present(("apply", pick.section))
        return listed

    def _sort(self, pick: Pick, listed: Sequence[int]) -> Sequence[int]:
        """Sort for a task such as "the cheapest", if that helps. Return the listed records in their order."""
        name = pick.section
        verb = "sort" if pick.is_least else "reverse"
        order = f"{verb} {pick.measure}"
        if ("sort", name, order) not in self._controls or len(listed) <= self._writer.page_sizes[name]:
            return listed
        self._set(("sort", name), order)
        self._reach_in_list(f"{name}_order", order)
        column = self._instance.tables[pick.table][pick.measure]
        return sorted(listed, key=column.__getitem__, reverse=not pick.is_least)

    def _fill_in_form(self, action: str, values: Mapping[str, Value]) -> None:
        for screen, fields in enumerate(self._writer.form_screens[action]):
            for name in fields:
                if name in values:
                    self._set(("field", action, name), values[name])
                    self._leg.append(Waypoint(name, values[name]))
                elif self._instance.kind.fields[name].must_be_ticked:
                    self._click(("field", action, name))
                    self._leg.append(Waypoint(name))
            self._click_if_present(("continue", action, screen))
        self._click_if_present(("submit", action))

    def _set(self, control: ControlKey, value: Value) -> None:
        """Give a value to whichever widget this site uses for it."""
        line = self._controls.get(control)
        if line is None:  # A group of radio buttons or links has only its options.
            self._click((*control, value))
        elif self._lines[line].element.role is _COMBOBOX:
            label = self._lines[self._controls[*control, value]].element.label
            self.commands.append(f"select_option('{self._ids[line]}', {label!r})")
        else:
            self.commands.append(f"fill('{self._ids[line]}', {str(value)!r})")

    def _click(self, control: ControlKey, row: int = 0) -> None:
        """Click a control. In a list, the record's number `row` is added to the id."""
        self._clicked[len(self.commands)] = control
        self.commands.append(f"click('{self._ids[self._controls[control]] + row}')")

    def _click_if_present(self, control: ControlKey, row: int = 0) -> None:
        if control in self._controls:
            self._click(control, row)


def _sign_of_completion(instance: TaskInstance, subtask: SubtaskTemplate) -> list[Waypoint]:
    """A waypoint that holds once a subtask's action has been done, or none if no such waypoint is known."""
    own = instance.records[subtask.pick.name] if subtask.pick else None
    for change in instance.changes:
        is_another_record = own and own.table == change.table and own.number != change.record
        if (change.table, change.field) in subtask.written and not is_another_record:
            return [Waypoint(f"{change.table}.{change.field}", change.value, change.record)]
    # A later subtask undoes what this one writes, as checking out empties a cart.
    for table, field in subtask.written:
        if own and table == own.table and not instance.field_of(own, field):
            return [Waypoint(f"{table}.{field}", None, own.number)]
    return []
