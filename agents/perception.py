"""Filters that shorten a page's accessibility tree to what bears on the goal. Other text passes whole."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .wording import words

SHOW_ALL = "show all"
"""A reasoner's request for what was dropped. It costs no step."""
_NODE = re.compile(r"""(\t+)(?:\[(\d+)\] )?(\w+) ('.*?'|".*?")(?= value=|, \w+=|$)(.*)""")
_QUOTED = re.compile(r'"([^"]+)"')
_COMPARING = re.compile(r"\b(\w{2,}est|most|least)\b")
_CHOSEN = re.compile("=True|='true'")
_CONTROLS = ("link", "button", "menuitem", "tab", "checkbox", "textbox", "searchbox", "combobox")
_CHOICES, _RECORDS, _MESSAGES = ("option", "radio"), ("row", "listitem"), ("alert", "status")
_ASIDES = ("contentinfo", "complementary")
_SHARE, _LEAST_ROOM, _LEAST_WORTH = 0.5, 600, 0.3


class Filtered(NamedTuple):
    text: str
    dropped: list[str]
    """The lines that are gone."""
    ids: set[str]
    """Their elements' numbers."""


@dataclass(eq=False)
class _Node:
    number: int
    line: str
    id: str
    role: str
    name: str
    state: str
    ancestors: list["_Node"]
    below: list["_Node"] = field(default_factory=list)

    def within(self, *roles: str) -> "_Node | None":
        return next((one for one in reversed([*self.ancestors, self]) if one.role in roles), None)


def filter_page(how: str, observation: str, goal: str, tell: bool = True) -> Filtered:
    lines = observation.split("\n")
    nodes = list(_read(lines))
    kept = (_relevant if how == "relevant" else _similar)(nodes, _Judge(nodes, goal))
    gone = {node.number: node for node in nodes if node not in kept}
    regions = Counter((node.ancestors or [node])[0].role for node in gone.values())
    notice = f"({', '.join(f'{count} {role}' for role, count in regions.items())} lines hidden: {SHOW_ALL})"
    if sum(len(node.line) for node in gone.values()) <= len(notice):
        return Filtered(observation, [], set())
    shown = [line for number, line in enumerate(lines) if number not in gone] + [notice] * tell
    return Filtered(
        "\n".join(shown), [node.line for node in gone.values()], {node.id for node in gone.values()}
    )


def _read(lines: list[str]) -> Iterator[_Node]:
    above: list[_Node] = []
    for number, line in enumerate(lines):
        if match := _NODE.fullmatch(line):
            tabs, identifier, role, name, state = match.groups("")
            del above[len(tabs) - 1 :]
            node = _Node(number, line, identifier, role, name[1:-1], state, list(above))
            for ancestor in above:
                ancestor.below.append(node)
            above.append(node)
            yield node


class _Judge:
    """How much each node of one page bears on the goal."""

    def __init__(self, nodes: list[_Node], goal: str) -> None:
        self._quoted = list(filter(None, map(words, _QUOTED.findall(goal))))
        self._unquoted = words(rest := _QUOTED.sub("", goal))
        self._compares = bool(_COMPARING.search(rest))
        title = next((node.name for node in nodes if node.role == "heading" and node.within("main")), None)
        self._is_form = any(node.role == "form" and node.name == title for node in nodes)
        records = [node for node in nodes if node.role in _RECORDS]
        self._records = {node for node in records if any(map(self._is_quoted, node.below))}
        if self._compares and any(self._is_quoted(node) and _CHOSEN.search(node.state) for node in nodes):
            self._records = set(records)  # The list is narrowed to those that are to be compared.

    def worth(self, node: _Node) -> float:
        """From 1 up it is relevant: its likeness to the goal, weighed by what it is and where it stands."""
        alike = self.similarity(node)
        if node.role in _MESSAGES:
            return 4
        if node.within(*_ASIDES):
            return 2 * alike * (node.role == "link")
        if record := node.within(*_RECORDS):
            is_wanted = record in self._records or (bool(self._records) and node.role == "columnheader")
            return (2 + alike) * (is_wanted and bool(node.name))
        if node.role in _CHOICES:
            return 3 * (self._is_quoted(node) or (self._compares and not node.within("form")))
        if node.role not in _CONTROLS:
            label = words(node.name.partition(": ")[0])
            return 2 * max(alike, label <= self._unquoted) * (node.role == "StaticText")
        if node.within("banner"):
            return alike / 2 + (0.25 if self._is_form else 1)
        return 2 + alike

    def similarity(self, node: _Node) -> float:
        """The share of its words that the goal has, or 1 if it holds a whole quoted phrase."""
        own = words(node.name)
        return 1 if self._is_quoted(node) else len(own & self._unquoted) / (len(own) or 1)

    def _is_quoted(self, node: _Node) -> bool:
        return any(phrase <= words(node.name) for phrase in self._quoted)


def _relevant(nodes: list[_Node], judge: _Judge) -> set[_Node]:
    """With their ancestors, and the siblings of any text, which are the rest of what it says."""
    kept = {node for node in nodes if judge.worth(node) >= 1}
    blocks = {node.ancestors[-1] for node in kept if node.role == "StaticText" and node.ancestors}
    kept.update(one for block in blocks if block.role == "group" for one in block.below)
    return kept.union(*(node.ancestors for node in kept))


def _similar(nodes: list[_Node], judge: _Judge) -> set[_Node]:
    """The best, each with its ancestors, for as long as there is room."""
    room, kept = max(_LEAST_ROOM, _SHARE * sum(len(node.line) for node in nodes)), set[_Node]()
    worth = {node: judge.worth(node) for node in nodes}
    for node in sorted(nodes, key=worth.__getitem__, reverse=True):
        more = {node, *node.ancestors} - kept
        if worth[node] < _LEAST_WORTH or (room := room - sum(len(one.line) for one in more)) < 0:
            break
        kept |= more
    return kept
