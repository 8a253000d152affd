"""Works out a witness, the commands that win a task on a site, from how the site was written."""

from collections.abc import Mapping
from typing import NamedTuple

from ...envs.web.language import Role
from ...envs.web.text import DONE
from .kind import ACCOUNT, LOGIN, Subtask, Value
from .layouts import Layout
from .records import record_names
from .site_writer import ControlKey
from .tasks import TaskInstance, stated_filters


class Click(NamedTuple):
    """A click of a witness: the control, and the index of its command."""

    control: ControlKey
    step: int

    @property
    def purpose(self) -> Value:
        """The sort of control, such as "submit"."""
        return self.control[0]


class Witness:
    """The `commands` that do a task on a layout. If a control is `broken`, they take another way."""

    def __init__(
        self, layout: Layout, instance: TaskInstance, signed_in: bool, broken: ControlKey = ()
    ) -> None:
        self._writer = layout.writer
        self._controls = layout.writer.controls
        self._compiled = layout.compiled
        self._instance = instance
        self._broken = broken
        self.commands: list[str] = []
        self.clicks: list[Click] = []

        self._click_if_present("accept")
        self._click_if_present("decline")
        if instance.needs_login and not signed_in:
            self._sign_in()
        answer = instance.answer
        if answer is None:
            for subtask in instance.task.subtasks:
                self._do(subtask)
            self.commands.append(DONE)
            return

        # An answer must be on the page when it is sent, so the record that holds it is visited last.
        def holds_answer(subtask: Subtask) -> bool:
            return instance.records[subtask.pick].number == answer.record

        for subtask in sorted(instance.task.subtasks, key=holds_answer):
            self._read(subtask)
        self.commands.append(f"send_msg_to_user({str(instance.value_at(answer))!r})")

    def _sign_in(self) -> None:
        account = self._instance.tables[ACCOUNT]
        self._follow_link(LOGIN)
        self._fill_in_form(LOGIN, {name: account[name][0] for name in ("username", "password")})

    def _read(self, subtask: Subtask) -> None:
        table, number = self._instance.records[subtask.pick]
        self._bring_row_into_view(subtask, number)
        self._click("open", subtask.section, row=number)
        self._click_if_present("reveal", table, self._instance.fact)

    def _do(self, subtask: Subtask) -> None:
        action = self._instance.kind.actions[subtask.do]
        row = 0
        if subtask.pick:
            number = self._instance.records[subtask.pick].number
            self._bring_row_into_view(subtask, number)
            if action.within:
                row = number
            else:
                self._click("open", subtask.section, row=number)
        else:
            self._follow_link(action.below or subtask.do)
        self._click_if_present("more", subtask.do)
        self._click_if_present("start", subtask.do, row=row)
        self._fill_in_form(subtask.do, self._instance.values)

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
        searches = can_search and not subtask.measure
        if not (searches and ("header search", name) in self._controls):
            self._follow_link(name)
        if searches:
            listed = self._search(name, record_names(columns), listed, wanted)
        elif subtask.measure:
            listed = self._filter_and_sort(subtask, listed, wanted)
        for _ in range(listed.index(wanted) // self._writer.page_sizes[name]):
            self._click("next", name)

    def _search(self, section: str, names: list[Value], listed: list[int], wanted: int) -> list[int]:
        """Search for the wanted record's name, and return the records that are then listed."""
        query = str(names[wanted])
        self._click_if_present("search toggle", section)
        self._set(query, "searchbox", section)
        self._click("search", section)
        for word in query.casefold().split():
            listed = [number for number in listed if word in str(names[number]).casefold()]
        return listed

    def _filter_and_sort(self, subtask: Subtask, listed: list[int], wanted: int) -> list[int]:
        """Filter and sort for a task such as "the cheapest". Return the records then listed, in order."""
        name = subtask.section
        columns = self._instance.tables[self._instance.kind.sections[name].table]
        filters = stated_filters(self._instance, subtask)
        if filters:
            self._click_if_present("filters", name)
            for field in filters:
                self._set(columns[field][wanted], "filter", name, field)
                listed = [number for number in listed if columns[field][number] == columns[field][wanted]]
            self._click_if_present("apply", name)
        verb = "sort" if subtask.least else "reverse"
        order = f"{verb} {subtask.measure}"
        if ("sort", name, order) in self._controls and len(listed) > self._writer.page_sizes[name]:
            self._set(order, "sort", name)
            listed.sort(key=columns[subtask.measure].__getitem__, reverse=verb == "reverse")
        return listed

    def _fill_in_form(self, action: str, values: Mapping[str, Value]) -> None:
        for screen, fields in enumerate(self._writer.form_screens[action]):
            for name in fields:
                if name in values:
                    self._set(values[name], "field", action, name)
                elif self._instance.kind.fields[name].must_be_ticked:
                    self._click("field", action, name)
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
