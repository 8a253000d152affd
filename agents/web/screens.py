"""Parses an observation's accessibility tree into a screen: its nodes, controls, list rows and facts."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LINE = re.compile(
    rf"(?P<indent>\t*)(?:\[(?P<id>\d+)\] )?(?P<role>\w+) (?P<name>{_STRING})"
    rf"(?: value=(?P<value>{_STRING}))?(?:, (?P<state>\w+)=(?P<state_value>.*))?"
)
TEXT_BOXES = ("textbox", "searchbox")
ROW_ROLES = ("listitem", "row")
_CONTROLS = ("link", "button", "menuitem", "tab", "checkbox", "radio", *TEXT_BOXES, "combobox")

ScreenKey = tuple[str, ...]
"""What tells screens apart: the title, the controls' ids and the open tabs."""


@dataclass(eq=False)
class Node:
    """An element of the accessibility tree."""

    id: str
    role: str
    name: str
    value: str = ""
    state: str = ""
    """The name of the element's state, if it has one: "checked", "selected" or "expanded"."""
    is_on: bool = False
    """Whether that state is true."""
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def descendants(self, *roles: str) -> Iterator["Node"]:
        """Yield the nodes of these roles that are below this node, in the page's order."""
        for child in self.children:
            if child.role in roles:
                yield child
            yield from child.descendants(*roles)

    def first(self, *roles: str) -> "Node | None":
        """Return the first of `descendants`, if there is one."""
        return next(self.descendants(*roles), None)

    def ancestor(self, *roles: str) -> "Node | None":
        """Return the nearest node of these roles that contains this node, if there is one."""
        node = self.parent
        while node is not None and node.role not in roles:
            node = node.parent
        return node

    @property
    def unfolds(self) -> bool:
        """Whether this control only shows more of the page, as a tab or a menu's button does."""
        return self.role == "tab" or self.state == "expanded"

    @property
    def is_folded(self) -> bool:
        """Whether clicking this control now would show more of the page."""
        return self.unfolds and not self.is_on

    def __str__(self) -> str:
        return f"{self.role} '{self.name}' [{self.id}]"


@dataclass
class Row:
    """One record in a table or a list."""

    node: Node
    name: str
    facts: dict[str, str]
    """The record's values, by their labels, such as `{"Price": "$4"}`."""


class Screen:
    """A page, with whatever tab, menu or dialog is open on it."""

    def __init__(self, observation: str) -> None:
        self.root = _parse_tree(observation)
        self.title = self.root.name
        self.controls = {node.id: node for node in self.root.descendants(*_CONTROLS)}
        open_tabs = [tab.name for tab in self.root.descendants("tab") if tab.is_on]
        self.key: ScreenKey = (self.title, *self.controls, *open_tabs)
        self.body = self.root.first("main", "dialog") or self.root
        """The page without the site's header, sidebar and footer."""

    def message(self, role: str) -> str:
        """Return the text of the page's "alert" or "status", or ""."""
        node = self.root.first(role)
        return node.name if node else ""

    @cached_property
    def facts(self) -> dict[str, str]:
        """The values that the body shows as "Label: value", by their labels."""
        return _labelled_values(self.body)

    @cached_property
    def rows(self) -> list[Row]:
        """The rows that have a link, and so stand for records."""
        headers = [node.name for node in self.body.descendants("columnheader")]
        rows = []
        for node in self.body.descendants(*ROW_ROLES):
            names = [part.name for part in node.descendants("link", "heading", "cell") if part.name]
            if names and node.first("link"):
                cells = [cell.name for cell in node.descendants("cell")]
                facts = dict(zip(headers, cells, strict=False)) | _labelled_values(node)
                rows.append(Row(node, names[0], facts))
        return rows

    def row_of(self, control: Node) -> Row | None:
        """Return the row that a control is in, if it is in one."""
        node = control.ancestor(*ROW_ROLES)
        return next((row for row in self.rows if row.node is node), None)


def _parse_tree(observation: str) -> Node:
    """Return the root of an observation's tree. Lines that are not elements are passed over."""
    root = Node("", "RootWebArea", "")
    ancestors = [root]
    for line in observation.split("\n"):
        match = _LINE.fullmatch(line)
        if match is None:
            continue
        indent, element_id, role, name, value, state, state_value = match.groups("")
        node = Node(element_id, role, _unquote(name), _unquote(value), state, "true" in state_value.lower())
        if role == "RootWebArea":
            root.name = node.name
        elif indent:
            del ancestors[len(indent) :]
            node.parent = ancestors[-1]
            node.parent.children.append(node)
            ancestors.append(node)
    return root


def _labelled_values(node: Node) -> dict[str, str]:
    """Return the values that the texts below a node show as "Label: value", by their labels."""
    values = {}
    for text in node.descendants("StaticText"):
        label, _, value = text.name.partition(": ")
        if value:
            values[label] = value
    return values


def _unquote(literal: str) -> str:
    if "\\" in literal:
        return str(ast.literal_eval(literal))
    return literal[1:-1]
