"""Works out a witness, the commands that win a task on a site, from how the site was written."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from ...envs.web.language import Role
from ...envs.web.scenario import Cell, Waypoint
from ...envs.web.text import DONE
from .kind import ACCOUNT, LOGIN, SiteKind, Subtask, Value
from .layouts import Layout
from .records import record_names
from .site_writer import ControlKey
from .statements import parse_statement, split_name
from .tasks import TaskInstance, stated_filters

_MAX_PAGES_TURNED = 2
"""If a described record is further down its list than this, the witness filters the list first."""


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
        clicks: Those of them that are clicks.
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
        self._compiled = layout.compiled
        self._instance = instances[0]
        self._broken = broken
        self.commands: list[str] = []
        self.clicks: list[Click] = []
        self.legs: list[list[Waypoint]] = []
        self.starts: list[int] = []

        for control, variable in (("accept", "consent"), ("decline", "promotion")):
            if (control,) in self._controls:
                self._click(control)
                self.legs.append([Waypoint(variable)])
        if not signed_in and any(instance.needs_login for instance in instances):
            self._sign_in()
        answer = self._instance.answer
        if answer:
            self._answer(answer)
            return
        for instance in instances:
            self._instance = instance
            self.starts.append(len(self.commands))
            for subtask in instance.task.subtasks:
                self._do(subtask)
        self.commands.append(DONE)

    def _answer(self, answer: Cell) -> None:
        instance = self._instance

        # An answer must be on the page when it is sent, so the record that holds it is visited last.
        def holds_answer(subtask: Subtask) -> bool:
            return instance.records[subtask.pick].number == answer.record

        self.legs.append([])
        for subtask in sorted(instance.task.subtasks, key=holds_answer):
            self.legs[-1].clear()  # Reading a record undoes the waypoints of the one before.
            self._read(subtask)
        self.commands.append(f"send_msg_to_user({str(instance.value_at(answer))!r})")

    def _sign_in(self) -> None:
        account = self._instance.tables[ACCOUNT]
        self.legs.append([])
        self._follow_link(LOGIN)
        self._fill_in_form(LOGIN, {name: account[name][0] for name in ("username", "password")})
        self._reach("user")

    def _read(self, subtask: Subtask) -> None:
        table, number = self._instance.records[subtask.pick]
        self._bring_row_into_view(subtask, number)
        self._click("open", subtask.section, row=number)
        self._reach_record(subtask)
        self._click_if_present("reveal", table, self._instance.fact)

    def _do(self, subtask: Subtask) -> None:
        action = self._instance.kind.actions[subtask.do]
        row = 0
        self.legs.append([])
        if subtask.pick:
            number = self._instance.records[subtask.pick].number
            self._bring_row_into_view(subtask, number)
            if action.within:
                row = number
            else:
                self._click("open", subtask.section, row=number)
            self._reach_record(subtask)
        else:
            self._follow_link(action.below or subtask.do)
            if action.below:
                self._reach(f"{action.below}_sheet")
        self._click_if_present("more", subtask.do)
        self._click_if_present("start", subtask.do, row=row)
        self._fill_in_form(subtask.do, self._instance.values)
        self.legs[-1] += _sign_of_completion(self._instance, subtask)

    def _reach(self, name: str, value: Value | None = None) -> None:
        """Add a waypoint to the present leg: a variable has this value or, with None, is not blank."""
        self.legs[-1].append(Waypoint(name, value))

    def _reach_in_list(self, name: str, value: Value) -> None:
        """Add a waypoint for a list's filter, order or page, unless an earlier leg may have left it so."""
        if not any(Waypoint(name, value) in leg for leg in self.legs):
            self._reach(name, value)

    def _reach_record(self, subtask: Subtask) -> None:
        table, number = self._instance.records[subtask.pick]
        if number > 0:  # Record 0 counts as open from the start.
            self._reach(f"open {table}", number)

    def _follow_link(self, name: str) -> None:
        """Go to a section, or start an action, by the site's navigation."""
        if self._broken == ("entry", name):  # The fault surprise adds another link, as the site's last line.
            self.commands.append(f"click('{self._compiled.ids[-1]}')")
        else:
            self._click_if_present("way to", name)
            self._click("entry", name)

    def _bring_row_into_view(self, subtask: Subtask, wanted: int) -> None:
        """Go to the subtask's section, and search, filter, sort or turn pages until record `wanted` shows."""
        name = subtask.section
        section = self._instance.kind.sections[name]
        columns = self._instance.tables[section.table]
        listed = list(range(len(record_names(columns))))
        if section.having:
            listed = [number for number in listed if columns[section.having][number]]

        can_search = ("search", name) in self._controls and self._broken != ("search", name)
        is_named = subtask.pick in self._instance.values
        searches = can_search and is_named
        if not (searches and ("header search", name) in self._controls):
            self._follow_link(name)
        self._reach(f"{name}_sheet")
        page_size = self._writer.page_sizes[name]
        if searches:
            listed = self._search(name, record_names(columns), listed, wanted)
        elif subtask.measure:
            listed = self._filter(name, stated_filters(self._instance, subtask), listed, wanted)
            listed = self._sort(subtask, listed)
        elif not is_named and listed.index(wanted) // page_size > _MAX_PAGES_TURNED:
            listed = self._filter(name, section.filters[:1], listed, wanted)
        pages_turned = listed.index(wanted) // page_size
        for _ in range(pages_turned):
            self._click("next", name)
        if pages_turned:
            self._reach_in_list(f"{name}_sheet", pages_turned + 1)

    def _search(self, section: str, names: Sequence[Value], listed: list[int], wanted: int) -> list[int]:
        """Search for the wanted record's name, and return the records that are then listed."""
        query = str(names[wanted])
        self._click_if_present("search toggle", section)
        self._set(query, "searchbox", section)
        self._click("search", section)
        self._reach(f"{section}_typed", query)
        self._reach(f"{section}_query", query)
        for word in query.casefold().split():
            listed = [number for number in listed if word in str(names[number]).casefold()]
        return listed

    def _filter(self, name: str, filters: Sequence[str], listed: list[int], wanted: int) -> list[int]:
        """Set a section's filters to the wanted record's values, and return the records then listed."""
        columns = self._instance.tables[self._instance.kind.sections[name].table]
        if filters:
            self._click_if_present("filters", name)
            for field in filters:
                self._set(columns[field][wanted], "filter", name, field)
                self._reach_in_list(f"{name}_{field}", columns[field][wanted])
                listed = [number for number in listed if columns[field][number] == columns[field][wanted]]
            self._click_if_present("apply", name)
        return listed

    def _sort(self, subtask: Subtask, listed: list[int]) -> list[int]:
        """Sort for a task such as "the cheapest", if that helps. Return the listed records in their order."""
        name = subtask.section
        columns = self._instance.tables[self._instance.kind.sections[name].table]
        verb = "sort" if subtask.least else "reverse"
        order = f"{verb} {subtask.measure}"
        if ("sort", name, order) in self._controls and len(listed) > self._writer.page_sizes[name]:
            self._set(order, "sort", name)
            self._reach_in_list(f"{name}_order", order)
            listed.sort(key=columns[subtask.measure].__getitem__, reverse=verb == "reverse")
        return listed

    def _fill_in_form(self, action: str, values: Mapping[str, Value]) -> None:
        for screen, fields in enumerate(self._writer.form_screens[action]):
            for name in fields:
                if name in values:
                    self._set(values[name], "field", action, name)
                    self._reach(name, values[name])
                elif self._instance.kind.fields[name].must_be_ticked:
                    self._click("field", action, name)
                    self._reach(name)
            self._click_if_present("continue", action, screen)
        self._click_if_present("submit", action)

    def _set(self, value: Value, *key: str) -> None:
        """Give a value to whichever widget this site uses for it."""
        if key not in self._controls:  # A group of radio buttons or links has only its options.
            self._click(*key, value)
            return
        line = self._controls[key]
        element_id = self._compiled.ids[line]
        if self._compiled.lines[line].element.role is Role.COMBOBOX:
            label = self._compiled.lines[self._controls[*key, value]].element.label
            self.commands.append(f"select_option('{element_id}', {label!r})")
        else:
            self.commands.append(f"fill('{element_id}', {str(value)!r})")

    def _click(self, *key: Value, row: int = 0) -> None:
        """Click the control recorded under `key`. In a list, the record's number `row` is added to the id."""
        self.clicks.append(Click(key, len(self.commands)))
        self.commands.append(f"click('{self._compiled.ids[self._controls[key]] + row}')")

    def _click_if_present(self, *key: Value, row: int = 0) -> None:
        if key in self._controls:
            self._click(*key, row=row)


@lru_cache(maxsize=1024)
def _written_fields(kind: SiteKind, name: str) -> list[tuple[str, str]]:
    """Each table and field that an action writes."""
    action = kind.actions[name]
    written = [split_name(parse_statement(text).target) for text in action.does]
    return written + [(action.edits, field) for field in action.fields]


def _sign_of_completion(instance: TaskInstance, subtask: Subtask) -> list[Waypoint]:
    """A waypoint that holds once a subtask's action has been done, or none if no such waypoint is known."""
    written = _written_fields(instance.kind, subtask.do)
    own = instance.records.get(subtask.pick)
    for change in instance.changes:
        is_another_record = own and own.table == change.table and own.number != change.record
        if (change.table, change.field) in written and not is_another_record:
            return [Waypoint(f"{change.table}.{change.field}", change.value, change.record)]
    # A later subtask undoes what this one writes, as checking out empties a cart.
    for table, field in written:
        if own and table == own.table and not instance.field_of(own, field):
            return [Waypoint(f"{table}.{field}", None, own.number)]
    return []
