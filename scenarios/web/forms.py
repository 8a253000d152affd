"""Writes an action: the control that starts it, and its form as part of a page, a dialog or a wizard."""

from collections.abc import Sequence

from ...core.rng import shuffled
from .kind import LOGIN, Action, Field, FieldGroup, Value
from .site_writer import SiteWriter, quoted

REQUIRE_LOGIN = ('go "login-0" if user == 0', 'fail "Please sign in first." if user == 0')
ALERT_LINE = 'alert "{alert}" if alert != ""'
NOTICE_LINE = 'status "{notice}" if notice != ""'
NO_LONGER = '"This can no longer be done."'
_NO_ROOM = '"You have reached the limit for today."'
_OPPOSITES = {"==": "!=", "!=": "=="}


class Form:
    """One action as one site presents it. The constructor draws a style, and the methods write the lines."""

    def __init__(self, site: SiteWriter, name: str, action: Action) -> None:
        self.site = site
        self.name = name
        self.action = action
        self.label = site.label(action.labels)
        self._submit_label = site.label(action.submits or action.labels)
        self.style = self._draw_style()
        self._steps: Sequence[FieldGroup] = action.steps
        if not action.ordered:
            self._steps = shuffled(site.rng, action.steps)

        one_screen_probability = 0.7 if action.ordered else 0.35
        self._is_one_screen = len(self._steps) < 2 or site.with_probability(one_screen_probability)
        if self._is_one_screen:
            site.form_screens[name] = [action.fields]
        else:
            site.form_screens[name] = [step.fields for step in self._steps]
        self._ends_with_thanks = self.style == "pages" and name != LOGIN and site.with_probability(0.4)

    def _draw_style(self) -> str:
        """One of "button" (no form), "inline" (in the page that offers it), "dialog" and "pages"."""
        action = self.action
        if not action.steps:
            asks_first = action.confirm and self.site.with_probability(0.7)
            return "dialog" if asks_first else "button"
        if len(action.steps) > 1 or not (action.on or action.below):
            return "pages"
        if action.separate or action.edits:
            return self.site.one_of("dialog", "pages")
        return self.site.one_of("inline", "inline", "dialog", "pages")

    def write_start(self, role: str) -> None:
        """Write the "button" or "menuitem" that starts the action or, if the form is inline, the form."""
        site, action = self.site, self.action
        guard = f" if {action.when}" if action.when else ""
        if action.within:  # In a list, the record is not open yet.
            guard = guard.replace(f" {site.kind.table_of(action)}.", " row.")
        if self.style == "inline":
            with site.add(f"form {self.label}{guard}"):
                self._write_fields(action.fields)
                self._write_submit(self.label)
        else:
            site.add(f"{role} {self.label}{guard} do {self.start_statements()}", "start", self.name)

    def start_statements(self) -> str:
        """Return what the starting control does: it opens the form or, with no form, commits the action."""
        action = self.action
        open_row = ["open"] if action.within else []
        if self.style == "button":
            return "; ".join([*open_row, *self._commit()])
        statements = [*self._login_check(), *open_row]
        for field in action.fields:
            first_value = f"{action.edits}.{field}" if action.edits else "0"
            statements.append(f"{field} = {first_value}")
        if self.style == "dialog":
            statements.append(f"dialog = {quoted(self.name)}")
        else:
            statements.append(f'go "{self.name}-0"')
        return "; ".join(statements)

    def write_dialog(self) -> None:
        """Write the action's dialog, if that is its style."""
        if self.style != "dialog":
            return
        site = self.site
        with site.add(f"dialog {self.label} if dialog == {quoted(self.name)}"):
            site.add(f"heading {self.label}")
            site.add(ALERT_LINE)
            if self.action.fields:
                self._write_fields(self.action.fields)
                self._write_submit(self._submit_label)
            else:
                site.add('text "This cannot be undone. Are you sure?"')
                self._write_submit(site.label("confirm"))
            site.add(f"button {site.label('cancel')} do dialog = 0")

    def write_pages(self) -> None:
        """Write the action's own pages, if that is its style."""
        if self.style != "pages":
            return
        site = self.site
        screens = [self._steps] if self._is_one_screen else [[step] for step in self._steps]
        if len(self._steps) > 1 and not self.action.ordered and site.with_probability(0.3):
            screens.append([])  # A screen with no steps shows the answers for review.
        for number, steps in enumerate(screens):
            with site.add(f'page {self.label} = "{self.name}-{number}"'):
                site.add(f"heading {self.label}")
                self._write_screen(number, len(screens), steps)

    def _write_screen(self, number: int, screen_count: int, steps: Sequence[FieldGroup]) -> None:
        site = self.site
        if screen_count > 1:
            site.add(f'text "Step {number + 1} of {screen_count}"')
        with site.add(f"form {self.label}"):
            for step in steps:
                if step.labels:
                    site.add(f"heading {site.label(step.labels)}")
                self._write_fields(step.fields)
            if not steps:
                self._write_review()
            if number > 0:
                site.add(f'button {site.label("back")} do go "{self.name}-{number - 1}"')
            if number + 1 < screen_count:
                fields = [field for step in steps for field in step.fields]
                onward = "; ".join([*self._required_checks(fields), f'go "{self.name}-{number + 1}"'])
                site.add(f"button {site.label('continue')} do {onward}", "continue", self.name, number)
            else:
                self._write_submit(self._submit_label)
            site.add(f"link {site.label('cancel')} do go {self._home_page()}")

    def _write_review(self) -> None:
        site = self.site
        site.add(f"heading {site.label('review')}")
        for field in self.action.fields:
            if not site.kind.fields[field].checkbox:
                site.add(f"text {site.labelled_value(field, '')}")

    def _write_submit(self, label: str) -> None:
        self.site.add(f"button {label} do {'; '.join(self._commit())}", "submit", self.name)

    def _write_fields(self, names: Sequence[str]) -> None:
        site = self.site
        if not self.action.ordered:
            names = shuffled(site.rng, names)
        for name in names:
            field = site.kind.fields[name]
            label = site.label(field.labels)
            role = self._draw_role(field)
            key = ("field", self.name, name)
            if role in ("checkbox", "textbox"):
                site.add(f"{role} {label} as {name}", *key)
                continue
            options: dict[str, Value] = {}
            if role == "combobox":
                options[site.label("choose")] = ""
            options |= {quoted(option): option for option in field.options}
            site.add_chooser(role, label, name, options, "", *key)

    def _draw_role(self, field: Field) -> str:
        if field.has_number_options:
            return self.site.one_of("combobox", "radio", "textbox")
        if field.options:
            return self.site.one_of("combobox", "radio")
        return "checkbox" if field.checkbox else "textbox"

    def _home_page(self) -> str:
        """The quoted name of the page that offers the action."""
        action = self.action
        if action.on:
            return quoted(f"one-{action.on}")
        return quoted(action.within or action.below or "home")

    def _commit(self) -> list[str]:
        """The statements that carry the action out.

        `go_back()` can bring a visitor to the last screen signed out, with any field blank, or after the
        action has ceased to apply. So everything is checked again here.
        """
        action = self.action
        statements = [
            *self._login_check(),
            *self._condition_check(),
            *self._required_checks(action.fields),
            *self._open_new_record(),
        ]
        if action.edits:
            statements += [f"{action.edits}.{field} = {field}" for field in action.fields]
        statements += action.does
        statements += [f"{field} = 0" for field in action.fields]
        next_page = '"thanks"' if self._ends_with_thanks else self._home_page()
        return [*statements, f"go {next_page}", f"notice = {self.site.label(action.done)}"]

    def _login_check(self) -> Sequence[str]:
        return REQUIRE_LOGIN if self.action.login else ()

    def _condition_check(self) -> list[str]:
        """The statements that fail if the action's `when` no longer holds."""
        if not self.action.when:
            return []
        left, comparison, right = self.action.when.split(" ", 2)
        check = f"fail {NO_LONGER} if {left} {_OPPOSITES[comparison]} {right}"
        if left != "found":
            return [check]
        # `found` counts the section's list, which may be on another page, so count it again.
        section = self.site.kind.sections[self.action.below]
        return ["found = 0", f'each {section.table} found += 1 if row.{section.having} != ""', check]

    def _required_checks(self, names: Sequence[str]) -> list[str]:
        """For each of these fields that is not optional, a statement that fails if the field is blank."""
        checks = []
        for name in names:
            field = self.site.kind.fields[name]
            message = quoted(f"“{self.site.plain_label(field.labels)}” is required.")
            is_missing = "< 1" if field.has_number_options or field.range else "== 0"
            if not field.optional:
                checks.append(f"fail {message} if {name} {is_missing}")
        return checks

    def _open_new_record(self) -> list[str]:
        """The statements that open a blank record in the table that the action `adds` to, if there is one.

        They fail when no blank record is left, so that an earlier record is never overwritten.
        """
        table = self.action.adds
        if not table:
            return []
        name = self.site.kind.tables[table].name_field
        return [f'each {table} open if row.{name} == ""', f'fail {_NO_ROOM} if {table}.{name} != ""']
