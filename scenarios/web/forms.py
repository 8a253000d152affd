"""Writes actions: the control that starts one, and its form as part of a page, a dialog or a wizard."""

from collections.abc import Sequence

from ...core.rng import shuffled
from .kinds import Action, Part
from .writer import Writer, quoted

SIGN_IN_FIRST = 'go "login-0" if user == 0; fail "Please sign in first." if user == 0; '
_NO_LONGER, _NO_ROOM = '"This can no longer be done."', '"You have reached the limit for today."'
_OPPOSITES = {"==": "!=", "!=": "=="}
MESSAGES = ('alert "{alert}" if alert != ""', 'status "{notice}" if notice != ""')


class Form:
    def __init__(self, site: Writer, name: str, action: Action) -> None:
        self.site, self.name, self.action = site, name, action
        self.label = site.say(action.labels)
        self._submit = site.say(action.submits or action.labels)
        self.host = quoted(f"one-{action.on}" if action.on else action.within or action.below or "home")
        self.fields = [field for step in action.steps for field in step.fields]
        if not action.steps:
            self.style = "dialog" if action.grave and site.chance(0.7) else "button"
        elif len(action.steps) > 1 or not (action.on or action.below):
            self.style = "pages"
        elif action.apart or action.edits:
            self.style = site.one_of("dialog", "pages")
        else:
            self.style = site.one_of("inline", "inline", "dialog", "pages")
        self.steps: Sequence[Part] = action.steps if action.ordered else shuffled(site.random, action.steps)
        self.at_once = len(self.steps) < 2 or site.chance(0.7 if action.ordered else 0.35)
        site.steps[name] = [self.fields] if self.at_once else [step.fields for step in self.steps]
        self._confirms = self.style == "pages" and name != "login" and site.chance(0.4)

    def start(self, role: str, *key: str) -> None:
        """Where the action begins."""
        action, site = self.action, self.site
        when = f" if {action.when}" if action.when else ""
        if action.within:  # Its record is not open yet.
            when = when.replace(f" {site.kind.sections[action.within].table}.", " row.")
        if self.style == "inline":
            with site.add(f"form {self.label}{when}"):
                self._fields(self.fields)
                site.add(f"button {self.label} do {self._commit(self.fields)}", "submit", self.name)
            return
        site.add(f"{role} {self.label}{when} do {self.opening()}", *(key or ("start", self.name)))

    def opening(self) -> str:
        if self.style == "button":
            return "open; " * bool(self.action.within) + self._commit(())
        edits = self.action.edits
        starts = [f"{field} = {f'{edits}.{field}' if edits else 0}" for field in self.fields]
        shows = f"dialog = {quoted(self.name)}" if self.style == "dialog" else f'go "{self.name}-0"'
        gate = SIGN_IN_FIRST * self.action.login + "open; " * bool(self.action.within)
        return gate + "; ".join([*starts, shows])

    def dialog(self) -> None:
        """Its own, if it has one."""
        site = self.site
        if self.style == "dialog":
            with site.add(f"dialog {self.label} if dialog == {quoted(self.name)}"):
                site.add(f"heading {self.label}").add(MESSAGES[0])
                if not self.fields:
                    site.add('text "This cannot be undone. Are you sure?"')
                self._fields(self.fields)
                label = self._submit if self.fields else site.say("confirm")
                site.add(f"button {label} do {self._commit(self.fields)}", "submit", self.name)
                site.add(f"button {site.say('cancel')} do dialog = 0")

    def pages(self) -> None:
        """Its own, if it has any."""
        site = self.site
        if self.style == "pages":
            screens = [self.steps] if self.at_once else [[step] for step in self.steps]
            reviews = len(self.steps) > 1 and not self.action.ordered and site.chance(0.3)
            for number, steps in enumerate(screens + [[]] * reviews):
                with site.add(f'page {self.label} = "{self.name}-{number}"'):
                    site.add(f"heading {self.label}")
                    self._screen(number, len(screens) + reviews, steps)

    def _screen(self, number: int, count: int, steps: Sequence[Part]) -> None:
        site, fields = self.site, [field for step in steps for field in step.fields]
        if count > 1:
            site.add(f'text "Step {number + 1} of {count}"')
        with site.add(f"form {self.label}"):
            for step in steps:
                if step.labels:
                    site.add(f"heading {site.say(step.labels)}")
                self._fields(step.fields)
            if not steps:
                site.add(f"heading {site.say('review')}")
                for field in self.fields:
                    if not site.kind.fields[field].tick:
                        site.add(f"text {site.fact(field, '')}")
            if number:
                site.add(f'button {site.say("back")} do go "{self.name}-{number - 1}"')
            if number + 1 < count:
                onward = "; ".join([*self._checks(fields), f'go "{self.name}-{number + 1}"'])
                site.add(f"button {site.say('continue')} do {onward}", "continue", self.name, number)
            else:  # Going back can bring a visitor here with any field blank.
                site.add(f"button {self._submit} do {self._commit(self.fields)}", "submit", self.name)
            site.add(f"link {site.say('cancel')} do go {self.host}")

    def _fields(self, names: Sequence[str]) -> None:
        site = self.site
        for name in names if self.action.ordered else shuffled(site.random, names):
            field = site.kind.fields[name]
            label, key = site.say(field.labels), ("field", self.name, name)
            counts = bool(field.options) and isinstance(field.options[0], int)
            style = site.one_of("combobox", "radio", *["textbox"] * counts) if field.options else "textbox"
            if field.tick or style == "textbox":
                site.add(f"{'checkbox' if field.tick else style} {label} as {name}", *key)
            else:
                options: dict[str, str | int] = {site.say("choose"): ""} if style == "combobox" else {}
                site.chooser(
                    style, label, name, options | {quoted(one): one for one in field.options}, "", *key
                )

    def _checks(self, names: Sequence[str]) -> list[str]:
        checks = []
        for name in names:
            field = self.site.kind.fields[name]
            counts = field.options and isinstance(field.options[0], int)
            message = quoted(f"“{self.site.plain(field.labels)}” is required.")
            checks += [f"fail {message} if {name} {'< 1' if counts else '== 0'}"] * (not field.optional)
        return checks

    def _conditions(self) -> list[str]:
        """The action's `when`, checked again. Going back can reach a form after it has ceased to hold."""
        if not self.action.when:
            return []
        left, comparison, right = self.action.when.split(" ", 2)
        check = f"fail {_NO_LONGER} if {left} {_OPPOSITES[comparison]} {right}"
        if left != "found":
            return [check]
        section = self.site.kind.sections[self.action.below]  # Its list may be on another page.
        return ["found = 0", f'each {section.table} found += 1 if row.{section.having} != ""', check]

    def _new_record(self) -> list[str]:
        """Opens a blank record, or fails when none is left, so that no earlier one is overwritten."""
        if not self.action.adds:
            return []
        name, table = self.action.adds, self.site.kind.tables[self.action.adds]
        key = (table.fields or table.blank)[0]
        return [f'each {name} open if row.{key} == ""', f'fail {_NO_ROOM} if {name}.{key} != ""']

    def _commit(self, fields: Sequence[str]) -> str:
        action = self.action
        checks = [*self._conditions(), *self._checks(fields), *self._new_record()]
        edits = [f"{action.edits}.{field} = {field}" for field in fields if action.edits]
        ending = 'go "thanks"' if self._confirms else f"go {self.host}"
        clears = [f"{field} = 0" for field in fields]
        done = f"notice = {self.site.say(action.done)}"
        statements = [*checks, *edits, *action.does, *clears, ending, done]
        return SIGN_IN_FIRST * action.login + "; ".join(statements)
