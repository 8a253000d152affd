"""Describes a command by its words, the line that it names, and how they overlap the instruction.

The overlap carries over to things that the learner has never met: the pattern "take M # from u #" is any
command to take what the task mentions. A feature that starts with "~" rests instead on what a place calls
things, and training sometimes hides all of those.
"""

import re
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from .commands import BLANK, parts_of
from .text import STOP_WORDS, Instruction, Line, Match, Words, words_of

Features = list[str]

MAX_WORDS = 32
"""How many words of one text become features."""
MAX_MATCHES = 3


class Option(NamedTuple):
    """What can be said of a command without knowing what has been done before."""

    key: str
    """The command, with a line's name in place of its label. It is the same on every page."""
    head: str
    """Its first word, and the kind of line that it names."""
    pattern: str
    """Its head and the outline of its words: see `outline`."""
    words: Words
    """The words that follow the head."""
    matches: list[tuple[str, Match]]
    """The runs of words that it shares with the instruction, each with a name for its role in the command."""
    features: Features


def option_of(instruction: Instruction, sentence: int, command: str, line: Line, heading: Line) -> Option:
    """Describe a command that names `line`, which is nested in `heading`, while `sentence` is worked on."""
    frame, arguments = parts_of(command)
    value = " ".join(arguments[1:] if line.label else arguments)
    head, texts, features = _describe_wording(frame, line.kind, line.name, line.state, value)
    features = [*features, f"is {command}", *_describe_heading(head, heading.kind, heading.name)]

    matches = []
    outlines = []
    for part, words in enumerate(texts):
        found = instruction.matches(words, sentence)[:MAX_MATCHES]
        matches += [(f"{head} {part}.{index}", match) for index, match in enumerate(found)]
        outlines.append(outline(instruction, words, found))
    pattern = f"{head} {'/'.join(outlines)}{BLANK * (BLANK in command)}"
    features += [pattern, f"{pattern}|{line.state}", f"{pattern}|in {heading.kind}"]
    if instruction.matches(words_of(heading.name)):
        features.append(f"{head}|heading is in the task")
    for role, match in matches:
        features += describe_surroundings(instruction, role, match)
    if line.label and value and matches:
        features += _describe_fit(instruction, texts[1], matches[-1][1])
    words = tuple(word for text in texts for word in text)
    return Option(f"{frame} {line.kind} {line.name} {value}", head, pattern, words, matches, features)


def outline(instruction: Instruction, words: Words, matches: list[Match]) -> str:
    """Reduce words to Q (a whole quotation of the instruction), M (a match), # (a number) and u.

    Stop words stay as they are. A match of several words is MM.
    """
    marks = list(_unmatched_marks(words))
    for match in matches:
        mark = "M" * min(match.length, 2)
        if instruction.quotations.get(match.start) == match.length:
            mark = "Q"
        marks[match.offset : match.offset + match.length] = [mark] * match.length
    return " ".join([mark for mark, _ in groupby(marks)][:6])


def describe_surroundings(instruction: Instruction, role: str, match: Match) -> Features:
    """Describe the instruction's words on each side of a match."""
    word_at = instruction.word_at
    before, second_before = word_at(match.start - 1), word_at(match.start - 2)
    return [
        f"{role}|after {before}",
        f"{role}|two after {second_before}",
        f"{role}|three after {word_at(match.start - 3)}",
        f"{role}|before {word_at(match.start + match.length)}",
        f"after {second_before} {before}",
    ]


def _describe_fit(instruction: Instruction, name: Words, match: Match) -> Features:
    """Describe how a field's name goes with the words that lead up to a value in the instruction."""
    leading = [instruction.word_at(match.start - distance) for distance in range(1, 5)]
    features = [f"~{word} takes what follows {lead}" for word in name[:3] for lead in leading[:2]]
    for distance, lead in enumerate(leading):
        if lead in name and lead not in STOP_WORDS:
            features += [f"named {distance} before its value", "named before its value"]
    return features


@lru_cache(2**15)
def _describe_wording(
    frame: str, kind: str, name: str, state: str, value: str
) -> tuple[str, tuple[Words, ...], Features]:
    """Return a command's head; the words of its frame, its line's name and its value; and their features."""
    verb, *rest = words_of(frame) or ("",)
    head = f"{verb} {kind}".strip()
    texts = (tuple(rest[:MAX_WORDS]), words_of(name)[:MAX_WORDS], words_of(value)[:MAX_WORDS])
    features = [f"does {head}", f"{head}|{state}", f"~{head}|{' '.join(rest)} {name}"]
    for word in (*texts[0], *texts[1][:6]):
        if not word.isdigit():
            features += [f"~{head}|{word}", f"~word {word}"]
    for words in texts[1:]:
        if len(words) <= 2:  # A short name or value is often one of a few options, which a task may reword.
            features += [f"~option {word}" for word in words]
    if value:
        features.append(f"{head}|{shape_of(value)}")
    return head, texts, features


@lru_cache(2**12)
def _describe_heading(head: str, kind: str, name: str) -> Features:
    return [f"{head}|in {kind}", *(f"~in {word}" for word in words_of(name)[:3])]


@lru_cache(2**15)
def _unmatched_marks(words: Words) -> Words:
    marks = []
    for word in words:
        if word.isdigit():
            marks.append("#")
        else:
            marks.append(word if word in STOP_WORDS else "u")
    return tuple(marks)


@lru_cache(2**12)
def shape_of(text: str) -> str:
    """Reduce a text to its kinds of character: "Ada King" to "Aa Aa", and "12:30" to "0:0"."""
    for letters, mark in (("[a-z]+", "a"), ("[A-Z]+", "A"), (r"\d+", "0")):
        text = re.sub(letters, mark, text)
    return text[:8]
