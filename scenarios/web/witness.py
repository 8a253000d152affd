"""A way to do a job on a site, worked out from how the site was written."""

from ...envs.web.language import Role
from ...envs.web.text import DONE
from .kinds import Errand
from .records import Value
from .sites import Layout
from .tasks import Job
from .writer import Key


class Walker:
    def __init__(self, layout: Layout, job: Job, signed_in: bool, broken: Key = ()) -> None:
        self.plan, self.site, self.job, self._broken = layout.plan, layout.site, job, broken
        self.commands: list[str] = []
        self.clicks: list[tuple[Key, int]] = []
        """Each control that it clicks, with the place of that command."""
        self._click_any("accept")
        self._click_any("decline")
        if job.needs_login and not signed_in:
            account = job.tables["account"]
            self._enter("login")
            self._complete("login", {name: account[name][0] for name in ("username", "password")})
        answer = job.answer  # The record that holds it is visited last.
        for errand in sorted(
            job.task.errands, key=lambda one: bool(answer and job.records[one.pick][1] == answer.record)
        ):
            self._run(errand)
        said = answer and str(job.tables[answer.table][answer.field][answer.record])
        self.commands.append(f"send_msg_to_user({said!r})" if said else DONE)

    def _run(self, errand: Errand) -> None:
        kind, record = self.job.kind, 0
        action = kind.actions.get(errand.do)
        if errand.pick:
            table, record = self.job.records[errand.pick]
            self._list(errand, record)
            if not (action and action.within):
                self._click("open", errand.section, record=record)
                record = 0
            if errand.read:
                self._click_any("reveal", table, self.job.fact)
        elif action:
            self._enter(action.below or errand.do)
        if action:
            self._click_any("more", errand.do)
            self._click_any("start", errand.do, record=record)
            self._complete(errand.do, self.job.values)

    def _enter(self, name: str) -> None:
        if self._broken == ("entry", name):  # The other link is the site's last line.
            self.commands.append(f"click('{self.site.ids[-1]}')")
        else:
            self._click_any("way to", name)
            self._click("entry", name)

    def _list(self, errand: Errand, wanted: int) -> None:
        """Bring a record's row onto the page."""
        name, controls = errand.section, self.plan.controls
        section = self.job.kind.sections[name]
        columns = self.job.tables[section.table]
        names, measure = next(iter(columns.values())), errand.least or errand.most
        listed = [
            record for record in range(len(names)) if not section.having or columns[section.having][record]
        ]
        size = self.plan.sizes[name]
        searches = not measure and ("search", name) in controls and self._broken != ("search", name)
        if not (searches and ("everywhere", name) in controls):
            self._enter(name)
        if searches:
            self._click_any("search toggle", name)
            self._set(str(names[wanted]), "searchbox", name)
            self._click("search", name)
            for word in str(names[wanted]).casefold().split():
                listed = [one for one in listed if word in str(names[one]).casefold()]
        elif measure:
            self._click_any("filters", name)
            for key in section.filters:
                self._set(columns[key][wanted], "filter", name, key)
                listed = [one for one in listed if columns[key][one] == columns[key][wanted]]
            self._click_any("apply", name)
            order = f"{'sort' if errand.least else 'reverse'} {measure}"
            if ("sort", name, order) in controls and len(listed) > size:
                self._set(order, "sort", name)
                listed = [wanted]
        for _ in range(listed.index(wanted) // size):
            self._click("next", name)

    def _complete(self, name: str, values: dict[str, Value]) -> None:
        for number, fields in enumerate(self.plan.steps[name]):
            for key in fields:
                field = self.job.kind.fields[key]
                if key in values or (field.tick and not field.optional):
                    self._set(values.get(key, 1), "field", name, key)
            self._click_any("continue", name, number)
        self._click_any("submit", name)

    def _set(self, value: Value, *key: str) -> None:
        controls = self.plan.controls
        role = self.site.lines[controls[key]].element.role if key in controls else None
        if role is Role.COMBOBOX:
            label = self.site.lines[controls[*key, value]].element.label
            self.commands.append(f"select_option('{self.site.ids[controls[key]]}', {label!r})")
        elif role in (Role.TEXTBOX, Role.SEARCHBOX):
            self.commands.append(f"fill('{self.site.ids[controls[key]]}', {str(value)!r})")
        else:
            self._click(*key if role else (*key, value))

    def _click(self, *key: str | int, record: int = 0) -> None:
        self.clicks.append((key, len(self.commands)))
        self.commands.append(f"click('{self.site.ids[self.plan.controls[key]] + record}')")

    def _click_any(self, *key: str | int, record: int = 0) -> None:
        """If this site has such a control."""
        if key in self.plan.controls:
            self._click(*key, record=record)
