"""Filters that shorten a page's accessibility tree to what bears on the goal. Other text passes whole."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .wording import words

SHOW_ALL = "show all"
"""The command by which a reasoner (the agent behind the filter) asks for the whole page. It costs no step."""

_NODE_LINE = re.compile(r"""(\t+)(?:\[(\d+)\] )?(\w+) ('.*?'|".*?")(?= value=|, \w+=|$)(.*)""")
"""A line of the tree, such as `[7] link 'Cart'`. The groups are indentation, id, role, name and state."""
_QUOTED_PHRASE = re.compile(r'"([^"]+)"')
_PROPER_NAME = re.compile(r"(?<![.?!] )(?<!^)\b[A-Z][\w']+(?: [A-Z0-9][\w']*)*")
"""Words with capitals, other than at the start of a sentence."""
_SUPERLATIVE = re.compile(r"\b(\w{2,}est|most|least)\b")
_NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGITS = {word: str(number) for number, word in enumerate(_NUMBER_WORDS, 1)}
_IS_SELECTED = re.compile("=True|='true'")

_CONTROL_ROLES = ("link", "button", "menuitem", "tab", "checkbox", "textbox", "searchbox", "combobox")
_CHOICE_ROLES = ("option", "radio")
_RECORD_ROLES = ("row", "listitem")
_MESSAGE_ROLES = ("alert", "status")
_ASIDE_ROLES = ("contentinfo", "complementary")

# Scores. A node that scores at least `_RELEVANT` is kept by the filter "relevant".
_MESSAGE_SCORE = 4
_CHOICE_SCORE = 3
_CONTROL_SCORE = 2
_RECORD_SCORE = 2
_RELEVANT = 1
_BANNER_SCORE_IN_A_FORM = 0.25
"""An agent that is filling in a form seldom needs the site's navigation."""
_TEXT_WEIGHT = 2
"""Text is relevant if half of its words are in the goal."""

# The filter "similar" keeps this share of a page or this many characters, whichever is more.
_KEPT_SHARE = 0.55
_MIN_KEPT_CHARACTERS = 600
_MIN_SCORE = 0.3


class FilteredPage(NamedTuple):
    """What is left of a page, and what was taken out of it."""

    text: str
    dropped_lines: list[str]
    dropped_ids: set[str]
    """The ids of the elements on the dropped lines."""


@dataclass(eq=False)
class _Node:
    """One line of an accessibility tree."""

    line_number: int
    line: str
    id: str
    role: str
    name: str
    state: str
    ancestors: list["_Node"]
    """The nodes that contain this node, the outermost first."""
    descendants: list["_Node"] = field(default_factory=list)

    def within(self, *roles: str) -> "_Node | None":
        """Return this node or its nearest ancestor that has one of these roles, or None."""
        for node in (self, *reversed(self.ancestors)):
            if node.role in roles:
                return node
        return None

    @property
    def region(self) -> str:
        """The role of the top-level part of the page that holds this node, such as "main"."""
        return self.ancestors[0].role if self.ancestors else self.role


def filter_page(method: str, page: str, goal: str) -> FilteredPage:
    """Shorten a page by the method "relevant" or "similar", and add a line that says what is hidden.

    The page stays whole if the added line would be at least as long as the hidden lines together.
    """
    lines = page.split("\n")
    nodes = _parse_tree(lines)
    choose = _relevant_nodes if method == "relevant" else _best_nodes_that_fit
    kept = choose(nodes, _Scorer(nodes, goal))
    dropped = [node for node in nodes if node not in kept]

    regions = Counter(node.region for node in dropped)
    counts = ", ".join(f"{count} {region}" for region, count in regions.items())
    notice = f"({counts} lines hidden: {SHOW_ALL})"
    if sum(len(node.line) for node in dropped) <= len(notice):
        return FilteredPage(page, [], set())
    dropped_numbers = {node.line_number for node in dropped}
    shown = [line for number, line in enumerate(lines) if number not in dropped_numbers]
    return FilteredPage(
        text="\n".join([*shown, notice]),
        dropped_lines=[node.line for node in dropped],
        dropped_ids={node.id for node in dropped},
    )


def _parse_tree(lines: list[str]) -> list[_Node]:
    """Return a node for each indented line of the tree. No other line is ever dropped."""
    nodes = []
    ancestors: list[_Node] = []
    for line_number, line in enumerate(lines):
        match = _NODE_LINE.fullmatch(line)
        if not match:
            continue
        indentation, element_id, role, quoted_name, state = match.groups("")
        del ancestors[len(indentation) - 1 :]
        node = _Node(line_number, line, element_id, role, quoted_name[1:-1], state, list(ancestors))
        for ancestor in ancestors:
            ancestor.descendants.append(node)
        ancestors.append(node)
        nodes.append(node)
    return nodes


class _Scorer:
    """Scores how much each node of one page bears on the goal.

    A *record* is a table's row or a list's item. A *name* is text that the goal has in double quotes or
    with capitals. A goal *compares* if it has a superlative, such as "cheapest".
    """

    def __init__(self, nodes: list[_Node], goal: str) -> None:
        unquoted = _QUOTED_PHRASE.sub("", goal)
        names = [words(name) for name in _QUOTED_PHRASE.findall(goal) + _PROPER_NAME.findall(unquoted)]
        self._names = [name for name in names if name]
        self._unquoted_words = words(_PROPER_NAME.sub("", unquoted))
        self._unquoted_words |= {_DIGITS[word] for word in self._unquoted_words & _DIGITS.keys()}
        self._goal_compares = bool(_SUPERLATIVE.search(unquoted))
        self._page_is_form = _is_form_page(nodes)
        self._page_is_list = any(node.role == "link" and node.within(*_RECORD_ROLES) for node in nodes)
        self._wanted_records = self._find_wanted_records(nodes)

    def score(self, node: _Node) -> float:
        """Return a node's similarity to the goal, weighed by its role and by where it stands."""
        if node.role in _MESSAGE_ROLES:
            return _MESSAGE_SCORE
        similarity = self._similarity(node)
        if node.within(*_ASIDE_ROLES):
            return _TEXT_WEIGHT * similarity if node.role == "link" else 0
        record = node.within(*_RECORD_ROLES)
        if record:
            return _RECORD_SCORE + similarity if self._is_wanted_field(node, record) else 0
        if node.role in _CHOICE_ROLES:
            return self._choice_score(node)
        if node.role == "StaticText":
            label, _, _ = node.name.partition(": ")  # As in "Price: $4".
            goal_names_label = words(label) <= self._unquoted_words
            return _TEXT_WEIGHT if goal_names_label else _TEXT_WEIGHT * similarity
        if node.role not in _CONTROL_ROLES:
            return 0
        if node.within("banner"):
            base = _BANNER_SCORE_IN_A_FORM if self._page_is_form else _RELEVANT
            return base + similarity / 2
        return _CONTROL_SCORE + similarity

    def _find_wanted_records(self, nodes: list[_Node]) -> set[_Node]:
        """Return the rows and list items that the goal is about."""
        records = [node for node in nodes if node.role in _RECORD_ROLES]
        if self._goal_compares and any(self._is_named_and_selected(node) for node in nodes):
            return set(records)  # The list is already narrowed to the records to compare.
        return {record for record in records if any(map(self._is_named, record.descendants))}

    def _is_wanted_field(self, node: _Node, record: _Node) -> bool:
        """Whether a node is text in a wanted record, or a column's header on a page with a wanted record."""
        if not node.name or not self._wanted_records:
            return False
        return record in self._wanted_records or node.role == "columnheader"

    def _choice_score(self, node: _Node) -> float:
        """Score an option. A goal that names none of a field's options may describe any of them."""
        may_sort_a_list = self._goal_compares and not node.within("form")
        if self._is_named(node) or may_sort_a_list:
            return _CHOICE_SCORE
        if self._page_is_list or not node.within("form"):
            return 0
        return 0 if any(map(self._is_named, node.ancestors[-1].descendants)) else _RELEVANT

    def _similarity(self, node: _Node) -> float:
        """Return the share of a node's words that the goal has, or 1 if the goal names the node."""
        if self._is_named(node):
            return 1
        node_words = words(node.name)
        return len(node_words & self._unquoted_words) / max(len(node_words), 1)

    def _is_named(self, node: _Node) -> bool:
        """Whether a node has all the words of one of the goal's names, or is an option that the goal says."""
        node_words = words(node.name)
        if node.role in _CHOICE_ROLES and node_words and node_words <= self._unquoted_words:
            return True
        return any(name <= node_words for name in self._names)

    def _is_named_and_selected(self, node: _Node) -> bool:
        return self._is_named(node) and bool(_IS_SELECTED.search(node.state))


def _is_form_page(nodes: list[_Node]) -> bool:
    """Whether the page has a form that is named like its first main heading."""
    for heading in nodes:
        if heading.role == "heading" and heading.within("main"):
            return any(node.role == "form" and node.name == heading.name for node in nodes)
    return False


def _relevant_nodes(nodes: list[_Node], scorer: _Scorer) -> set[_Node]:
    """The filter "relevant": return the nodes that score at least `_RELEVANT`, with their ancestors.

    Relevant text inside a "group" keeps the whole group, since the rest of the group is its context.
    """
    relevant = [node for node in nodes if scorer.score(node) >= _RELEVANT]
    kept = set(relevant)
    for node in relevant:
        if node.role == "StaticText" and node.ancestors:
            parent = node.ancestors[-1]
            if parent.role == "group":
                kept.update(parent.descendants)
    return kept.union(*(node.ancestors for node in kept))


def _best_nodes_that_fit(nodes: list[_Node], scorer: _Scorer) -> set[_Node]:
    """The filter "similar": take the best-scoring nodes, with their ancestors, while there is room."""
    room = max(_MIN_KEPT_CHARACTERS, _KEPT_SHARE * sum(len(node.line) for node in nodes))
    scores = {node: scorer.score(node) for node in nodes}
    kept: set[_Node] = set()
    for node in sorted(nodes, key=scores.__getitem__, reverse=True):
        additions = {node, *node.ancestors} - kept
        room -= sum(len(addition.line) for addition in additions)
        if scores[node] < _MIN_SCORE or room < 0:
            break
        kept |= additions
    return kept
