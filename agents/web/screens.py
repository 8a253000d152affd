"""An observation's accessibility tree, read back into nodes, rows and forms."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

_STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_LINE = re.compile(rf"(\t*)(?:\[(\d+)\] )?(\w+) ({_STRING})(?: value=({_STRING}))?(?:, (\w+)=(.*))?")
CLICKABLE = ("link", "button", "menuitem", "tab", "checkbox", "radio")


@dataclass(eq=False)
class Node:
    id: str
    role: str
    name: str
    value: str = ""
    state: str = ""
    on: bool = False
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def below(self, *roles: str) -> Iterator["Node"]:
        for child in self.children:
            if child.role in roles:
                yield child
            yield from child.below(*roles)

    def above(self, *roles: str) -> "Node | None":
        return self.parent and (self.parent if self.parent.role in roles else self.parent.above(*roles))

    @property
    def unfolds(self) -> bool:
        """Whether it only shows more of the page."""
        return self.role == "tab" or self.state == "expanded"

    def __str__(self) -> str:
        return f"{self.role} '{self.name}' [{self.id}]"


@dataclass
class Row:
    node: Node
    name: str
    facts: dict[str, str]


class Screen:
    def __init__(self, observation: str) -> None:
        self.root = Node("", "RootWebArea", "")
        above = [self.root]
        for line in observation.split("\n"):
            if not (match := _LINE.fullmatch(line)):
                continue
            tabs, identifier, role, name, value, state, on = match.groups("")
            node = Node(identifier, role, _text(name), _text(value), state, "true" in on.lower())
            if role == "RootWebArea":
                self.root.name = node.name
            elif tabs:
                del above[len(tabs) :]
                node.parent = above[-1]
                above[-1].children.append(node)
                above.append(node)
        self.title = self.root.name
        self.controls = {
            node.id: node for node in self.root.below(*CLICKABLE, "textbox", "searchbox", "combobox")
        }
        self.key = (self.title, *self.controls, *(node.name for node in self.root.below("tab") if node.on))
        self.body = next(self.root.below("main", "dialog"), self.root)

    def message(self, role: str) -> str:
        return next((node.name for node in self.root.below(role)), "")

    @cached_property
    def facts(self) -> dict[str, str]:
        return _facts(self.body)

    @cached_property
    def rows(self) -> list[Row]:
        rows, headers = [], [node.name for node in self.body.below("columnheader")]
        for node in self.body.below("listitem", "row"):
            names = [one.name for one in node.below("link", "heading", "cell") if one.name]
            cells = [one.name for one in node.below("cell")]
            if names and any(node.below("link")):
                rows.append(Row(node, names[0], dict(zip(headers, cells, strict=False)) | _facts(node)))
        return rows


def _facts(node: Node) -> dict[str, str]:
    parts = (text.name.partition(": ") for text in node.below("StaticText"))
    return {label: value for label, _, value in parts if value}


def _text(literal: str) -> str:
    return str(ast.literal_eval(literal)) if "\\" in literal else literal[1:-1]
