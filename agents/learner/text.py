"""Reads text with no knowledge of any world: its words, the instruction, and an observation's lines."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

QUOTED = re.compile(r"""(?<!\w)(?:'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)")""")
"""Text in single or double quotes. Use `unquoted` on a match."""
STOP_WORDS = frozenset(
    {"a", "an", "and", "at", "for", "from", "in", "is", "it", "of", "on", "the", "to", "with"}
)
MAX_INSTRUCTION_WORDS = 400

_WORD = re.compile(r"[^\W_]+")
_TASK = re.compile(r"Your task is to: (.*)")
_INSTRUCTION_TOKEN = re.compile(r'[^\W_]+|"|[.;!?](?=\s|$)')
_LINE = re.compile(r"(\s*)(?:\[(\w+)\] )?(.*)")
_CACHED_TEXTS = 2**15

Words = tuple[str, ...]


@lru_cache(_CACHED_TEXTS)
def words_of(text: str) -> Words:
    """Return a text's words, in lower case and without the "s" of a plural."""
    return tuple(map(_singular, _WORD.findall(text.lower())))


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > len("its") else word


def unquoted(quotation: re.Match[str]) -> str:
    """Return the text inside a match of `QUOTED`."""
    text = quotation[1] or quotation[2] or ""
    return re.sub(r"\\(.)", r"\1", text) if "\\" in text else text


class Match(NamedTuple):
    """A run of words that some text shares with the instruction."""

    start: int
    """Where the run starts among the instruction's words."""
    length: int
    offset: int
    """Where the run starts among the text's words."""

    @property
    def positions(self) -> range:
        """The positions of its words in the instruction."""
        return range(self.start, self.start + self.length)


class Instruction:
    """The task, as the first observation gives it. If no line there is marked as the task, all of it is."""

    def __init__(self, opening: str) -> None:
        task = _TASK.search(opening)
        self.text = task[1] if task else opening
        self.words: list[str] = []
        self.sentence_of: list[int] = []
        """The number of each word's sentence."""
        self.quotations: dict[int, int] = {}
        """The number of words in each quotation, by the position of its first word."""
        self._split_into_words()
        self._positions: dict[str, list[int]] = defaultdict(list)
        for position, word in enumerate(self.words):
            if word not in STOP_WORDS or position in self.quotations:
                self._positions[word].append(position)

    def _split_into_words(self) -> None:
        sentence = 0
        quotation_start = None
        for token in _INSTRUCTION_TOKEN.findall(self.text.lower())[:MAX_INSTRUCTION_WORDS]:
            if token == '"' and quotation_start is None:
                quotation_start = len(self.words)
            elif token == '"' and quotation_start is not None:
                self.quotations[quotation_start] = len(self.words) - quotation_start
                quotation_start = None
            elif token.isalnum():
                self.words.append(_singular(token))
                self.sentence_of.append(sentence)
            elif quotation_start is None:
                sentence += 1

    def word_at(self, position: int) -> str:
        """Return the word at a position, or "" beyond either end."""
        return self.words[position] if 0 <= position < len(self.words) else ""

    def matches(self, words: Words, near: int = 0) -> list[Match]:
        """Return the longest runs of these words that the instruction has too, from left to right.

        If the instruction has a run twice, the one that is nearest the sentence `near` is taken.
        """
        found: list[Match] = []
        if self._positions.keys().isdisjoint(words):
            return found
        offset = 0
        while offset < len(words):
            runs = [self._run(start, words, offset) for start in self._positions.get(words[offset], ())]
            runs = [run for run in runs if run.length > 1 or words[offset] not in STOP_WORDS]
            if runs:
                found.append(min(runs, key=lambda run: (-run.length, self._sentences_after(near, run))))
            offset += found[-1].length if runs else 1
        return found

    def _run(self, start: int, words: Words, offset: int) -> Match:
        length = 1
        while offset + length < len(words) and words[offset + length] == self.word_at(start + length):
            length += 1
        while length > 1 and words[offset + length - 1] in STOP_WORDS:
            length -= 1
        return Match(start, length, offset)

    def _sentences_after(self, sentence: int, run: Match) -> int:
        """How many sentences on from this one a run is, going round from the last to the first."""
        return (self.sentence_of[run.start] - sentence) % (self.sentence_of[-1] + 1)


class Line(NamedTuple):
    """A line of an observation, such as `[7] textbox 'Title' value='Notes'`."""

    depth: int
    """How far it is indented."""
    label: str
    """What commands call the line ("7"), if it starts with a word in square brackets."""
    kind: str
    """Its first word ("textbox")."""
    name: str
    """Its first quotation ("Title") or, if it has none, all its text."""
    state: str
    """What follows the name, without the text of any quotation ("value=")."""


@lru_cache(_CACHED_TEXTS)
def line_of(text: str) -> Line:
    """Split a line into its parts."""
    parts = _LINE.match(text)
    assert parts  # Every part of the pattern is optional.
    indent, label, rest = parts.groups("")
    kind, _, after_kind = rest.partition(" ")
    quotation = QUOTED.match(after_kind)
    if quotation:
        state = QUOTED.sub("", after_kind[quotation.end() :])
        return Line(len(indent), label, kind, unquoted(quotation), state)
    return Line(len(indent), label, kind, rest, "")


class Page:
    """An observation as lines, which may be nested by indenting and may have labels."""

    def __init__(self, observation: str) -> None:
        self.text = observation
        self.lines = [line_of(text) for text in observation.split("\n") if text]
        self.labelled = {line.label: number for number, line in enumerate(self.lines) if line.label}
        """The number of the line that has each label."""

    def heading_of(self, number: int) -> Line:
        """Return the nearest line with a name that a line is nested in, or else the first line."""
        depth = self.lines[number].depth
        for line in reversed(self.lines[:number]):
            if line.depth < depth:
                if line.name:
                    return line
                depth = line.depth
        return self.lines[0]
