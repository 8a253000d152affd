"""Tells which words of the demonstrations' commands are arguments, which the task decides."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from ...agents.skills.patterns import Token, tokens_of
from ...agents.wording import names_an_element
from .demonstration import Demonstration

Slot = tuple[str, int, int]
"""A place in a kind of command: the command's first word, its count of tokens, and the position."""
_END_OF_A_WORD = re.compile(r"(?:e?s)?(?!\w)")
_MIN_NAMED_SHARE = 0.8
_MIN_SHARE_OF_A_STOCK_TEXT = 0.4
ELEMENT_NAME = 2
"""The position of the name in a command such as `fill(textbox 'City', 'Oslo')`."""


class ArgumentFinder:
    """Finds arguments by how the demonstrations use each value.

    A value is an argument if the instruction names it nearly whenever it is used in that place. So "mug" is
    one in "take mug 1 from shelf 2", and "shelf" is not, though some tasks do name a shelf. Free text is an
    argument too, unless it is a stock phrase such as the 'done' that ends most episodes.
    """

    def __init__(self, demonstrations: Sequence[Demonstration]) -> None:
        self._used: defaultdict[Slot, Counter[str]] = defaultdict(Counter)
        self._named: defaultdict[Slot, Counter[str]] = defaultdict(Counter)
        self._episodes: Counter[Slot] = Counter()
        for demonstration in demonstrations:
            values = {
                (slot, token.kind) for move in demonstration.moves for slot, token in _values_in(move.command)
            }
            self._episodes.update({slot for slot, _kind in values})
            for slot, kind in values:
                self._used[slot][kind] += 1
                self._named[slot][kind] += is_named_in(demonstration.instruction, kind)

    def arguments_in(self, command: str, instruction: str) -> dict[int, Token]:
        """Return a command's arguments, by their positions."""
        arguments = {}
        for slot, token in _values_in(command):
            used = self._used[slot]
            if len(used) == 1 or not token.value:
                continue  # Such a word is part of the command, as "from" is.
            position = slot[2]
            is_free_text = token.is_text and not (names_an_element(command) and position == ELEMENT_NAME)
            is_stock = used[token.kind] >= max(2, _MIN_SHARE_OF_A_STOCK_TEXT * self._episodes[slot])
            is_mostly_named = self._named[slot][token.kind] >= _MIN_NAMED_SHARE * used[token.kind]
            if (is_mostly_named and is_named_in(instruction, token.kind)) or (is_free_text and not is_stock):
                arguments[position] = token
        return arguments


def is_named_in(text: str, value: str) -> bool:
    """Whether a text has the value as whole words, in any letter case, or has its plural."""
    text = text.lower()
    start = text.find(value.lower())
    while start >= 0:
        is_inside_a_word = start > 0 and text[start - 1].isalnum()
        if not is_inside_a_word and _END_OF_A_WORD.match(text, start + len(value)):
            return True
        start = text.find(value.lower(), start + 1)
    return False


def _values_in(command: str) -> list[tuple[Slot, Token]]:
    """Return the tokens that could be arguments. Of a command on an element, only the last could be."""
    tokens = tokens_of(command)
    first = len(tokens) - 1 if names_an_element(command) else 1
    return [
        ((tokens[0].kind, len(tokens), position), tokens[position]) for position in range(first, len(tokens))
    ]
