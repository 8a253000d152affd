"""The planner's use of the desktop. It opens a form to read what an unknown label stands for."""

from collections.abc import Mapping, Sequence

from ..web.screens import Node, Screen
from .desk import Steps, Stuck
from .fields import Entry, Field
from .lexicon import LEXICON, Purpose, plain, purpose_of, resemblance

_GO_BACK = "go_back()"
_BLANK = "(blank)"
_TRIES = 2


class ScreenDesk:
    """A `Desk` for a desktop. It knows controls by their roles and places, and not by their names."""

    def __init__(self, observation: str) -> None:
        self._screen = Screen(observation)
        self._nouns: dict[str, str] = {}
        """The kind of record that each application that has been opened is for, by its label."""
        self._app = ""
        self._open_entry: Entry | None = None
        """The record whose page is on the screen, if any is."""
        self._is_at_start = False
        """Whether the window shows the page that it opens at."""

    def entries(self, noun: str) -> Steps[list[Entry]]:
        yield from self._go_to_start(noun)
        entries = self._listed()
        while link := self._next_page_link():
            yield from self._click(link)
            entries += self._listed()
        return entries

    def read(self, noun: str, entry: Entry) -> Steps[list[Field]]:
        yield from self._open(noun, entry)
        details = self._screen.body.first("list")
        fields = []
        for group in details.descendants("group") if details else ():
            held = " ".join(node.name for node in group.descendants("StaticText", "link"))
            fields.append(Field(group.name, "" if held == _BLANK else held))
        return fields

    def begin(self, purpose: Purpose, entry: Entry | None) -> Steps[list[Field]]:
        yield from self._open(purpose.noun, entry) if entry else self._go_to_start(purpose.noun)
        labels = [action.name for action in (yield from self._actions())]
        for label in sorted(labels, key=lambda label: -_verb_resemblance(label, purpose.verb)):
            if (yield from self._open_form(label)) == purpose:
                return [field for field, _ in self._form_fields()]
            yield from self._do(_GO_BACK)
        raise Stuck(f"nothing on the screen seems to {purpose.verb} any {purpose.noun}")

    def finish(self, values: Mapping[str, str]) -> Steps[None]:
        for field, node in self._form_fields():
            if values.get(field.label, field.held) != field.held:
                yield from self._enter(node, values[field.label])
        yield from self._submit()

    def cells(self, sheet: Entry) -> Steps[dict[str, str]]:
        yield from self._open("spreadsheet", sheet)
        cells = self._screen.body.descendants("cell")
        return {cell.name: link.name for cell in cells for link in cell.descendants("link")}

    def set_cell(self, sheet: Entry, cell: str, content: str) -> Steps[None]:
        yield from self._open("spreadsheet", sheet)
        yield from self._fill_in_order([cell, content])

    def add_row(self, sheet: Entry, contents: Sequence[str]) -> Steps[None]:
        yield from self.begin(Purpose("add_row", "spreadsheet"), sheet)
        yield from self._fill_in_order(contents)

    def _do(self, command: str) -> Steps[None]:
        self._screen = Screen((yield command))
        self._is_at_start = False
        self._open_entry = None

    def _click(self, node: Node) -> Steps[None]:
        yield from self._do(f"click('{node.id}')")

    def _go_to_start(self, noun: str) -> Steps[None]:
        """Show the first page of the application for a kind of record."""
        known = [app for app, its_noun in self._nouns.items() if its_noun == noun]
        if not known:
            yield from self._find_application(noun)
        elif self._app != known[0]:
            yield from self._launch(known[0])
        if not self._is_at_start:
            yield from self._click(_found(self._screen.body.first("link"), "link to the application's start"))
            self._is_at_start = True

    def _find_application(self, noun: str) -> Steps[None]:
        """Open applications, the likeliest first, until one is for a kind of record."""
        labels = [node.name for node in (yield from self._launchers()) if node.name not in self._nouns]
        for label in sorted(labels, key=lambda label: -resemblance(label, noun, LEXICON.nouns)):
            yield from self._launch(label)
            if resemblance(label, noun, LEXICON.nouns) > 0:
                self._nouns[label] = noun
            else:
                self._nouns[label] = yield from self._noun_of_first_action()
            self._is_at_start = True
            if self._nouns[label] == noun:
                return
        raise Stuck(f"no application seems to have any {noun}")

    def _noun_of_first_action(self) -> Steps[str]:
        actions = yield from self._actions()
        if not actions:
            return ""
        purpose = yield from self._open_form(actions[0].name)
        yield from self._do(_GO_BACK)
        return purpose.noun

    def _launchers(self) -> Steps[list[Node]]:
        for button in self._banner().descendants("button"):
            if button.is_folded:
                yield from self._click(button)
        return [node for node in self._banner().descendants("button", "menuitem") if not node.unfolds]

    def _banner(self) -> Node:
        return _found(self._screen.root.first("banner"), "bar of applications")

    def _launch(self, label: str) -> Steps[None]:
        tabs = [tab for tab in self._screen.root.descendants("tab") if tab.name == label]
        controls = tabs or (yield from self._launchers())
        yield from self._click(_named(controls, label))
        self._app = label

    def _listed(self) -> list[Entry]:
        return [Entry(row.name, {"": row.name} | row.facts) for row in self._screen.rows]

    def _next_page_link(self) -> Node | None:
        """The link that follows a text such as "Page 1 of 3"."""
        for bar in self._screen.body.descendants("navigation"):
            if bar.first("StaticText") and bar.children[-1].role == "link":
                return bar.children[-1]
        return None

    def _open(self, noun: str, entry: Entry) -> Steps[None]:
        """Show a record's page."""
        if self._open_entry == entry:
            return
        if entry not in self._listed():
            yield from self._go_to_start(noun)
        while entry not in self._listed():
            yield from self._click(_found(self._next_page_link(), f"link to {entry.handle}"))
        row = self._screen.rows[self._listed().index(entry)]
        yield from self._click(_found(row.node.first("link"), f"link to {entry.handle}"))
        self._open_entry = entry

    def _actions(self) -> Steps[list[Node]]:
        """The controls that lead to the page's forms, with their menu unfolded."""
        for node in self._screen.body.children:
            if node.is_folded:
                yield from self._click(node)
        holders = [node for node in self._screen.body.children if node.role in ("group", "menu")]
        return [action for holder in holders for action in holder.descendants("button", "menuitem")]

    def _open_form(self, label: str) -> Steps[Purpose]:
        """Open an action's form, and read what it says that it does."""
        yield from self._click(_named((yield from self._actions()), label))
        description = self._form().first("StaticText")
        return purpose_of(description.name if description else "")

    def _form(self) -> Node:
        return _found(self._screen.body.first("form"), "form")

    def _form_fields(self) -> list[tuple[Field, Node]]:
        """Each field of the form, with its control or its group of radio buttons."""
        fields = []
        for group in self._form().descendants("group"):
            control = group.first("textbox", "combobox", "checkbox") or group
            options = list(group.descendants("option", "radio"))
            held = control.value or next((option.name for option in options if option.is_on), "")
            if control.role == "checkbox":
                held = "yes" if control.is_on else "no"
            hint = " ".join(text.name for text in group.descendants("StaticText"))
            fields.append((Field(control.name, held, hint, tuple(one.name for one in options)), control))
        return fields

    def _enter(self, control: Node, text: str) -> Steps[None]:
        match control.role:
            case "textbox":
                yield from self._do(f"fill('{control.id}', {text!r})")
            case "combobox":
                yield from self._do(f"select_option('{control.id}', {text!r})")
            case "checkbox":
                yield from self._click(control)
            case _:
                yield from self._click(_named(control.children, text))

    def _fill_in_order(self, texts: Sequence[str]) -> Steps[None]:
        for box, text in zip(list(self._form().descendants("textbox")), texts, strict=False):
            yield from self._enter(box, text)
        yield from self._submit()

    def _submit(self) -> Steps[None]:
        """Press the form's last button, again if an alert says that it failed."""
        for _ in range(_TRIES):
            yield from self._click(list(self._form().descendants("button"))[-1])
            if not self._screen.message("alert"):
                return
        raise Stuck(f"the form says: {self._screen.message('alert')}")


def _verb_resemblance(label: str, verb: str) -> int:
    return sum(resemblance(word, verb, LEXICON.verbs) for word in plain(label).split())


def _named(nodes: Sequence[Node], name: str) -> Node:
    return _found(next((node for node in nodes if node.name == name), None), repr(name))


def _found(node: Node | None, sought: str) -> Node:
    if node is None:
        raise Stuck(f"the screen has no {sought}")
    return node
