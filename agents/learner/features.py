"""Describes an episode's state, and each command that could be given in it, as lists of named features.

Many features say how a command overlaps the instruction, and not what its words are. Those carry over to
things that the learner has never met: "take M # from u #" is any command to take what the task mentions.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from .commands import BLANK, Value, parts_of, values_in_prose, values_on_page
from .text import STOP_WORDS, Instruction, Line, Match, Page, Words, words_of

Features = list[str]

_MAX_WORDS = 32
"""How many words of one text become features."""
_MAX_MATCHES = 3
_MAX_VALUES = 200
_MAX_PICTURE_WIDTH = 16
_MAX_PICTURE_HEIGHT = 16
_NO_LINE = Line(0, "", "", "", "")


class Option(NamedTuple):
    """What can be said of a command without knowing what has been done before."""

    key: str
    """The command, with a line's name in place of its label. It is the same on every page."""
    head: str
    """Its first word, and the kind of line that it names."""
    pattern: str
    """Its head and the outline of its words: see `_outline`."""
    words: Words
    """The words that follow the head."""
    matches: list[tuple[str, Match]]
    """The runs of words that it shares with the instruction, each with a name for its role in the command."""
    features: Features


class History:
    """What an agent has seen and done in one episode. Call `see`, describe the choices, and call `did`."""

    def __init__(self, opening: str) -> None:
        self.instruction = Instruction(opening)
        self.page = Page("")
        self._earlier_page = self.page
        self._earlier_pages: list[Page] = []
        self._taken: list[Option] = []
        self._tries: Counter[str] = Counter()
        self._uses: dict[int, list[str]] = {}
        """For each position in the instruction, the heads of the commands that have used its word."""
        self._focus = -1
        """The position in the instruction that was the last to be used for the first time."""
        self._patterns_in_sentence: dict[str, None] = {}
        self._replies: dict[str, Features] = {}
        """For each option's key, what the reply to it shared with the instruction."""
        self._offered: dict[str, Option] = {}
        self._earlier_keys: set[str] = set()
        self._last_line = -1
        self._options: dict[tuple[str, Line], Option] = {}

    @property
    def _sentence(self) -> int:
        """The instruction's sentence that the agent is working on."""
        return self.instruction.sentence_of[self._focus] if self._focus >= 0 else 0

    def see(self, page: Page) -> None:
        """Take in an observation."""
        self._earlier_pages.append(self.page)
        self._earlier_page, self.page = self.page, page
        self._earlier_keys = {option.key for option in self._offered.values()}
        self._offered = {}
        if self._taken and page.lines:
            matches = self.instruction.matches(words_of(page.lines[0].name), self._sentence)
            self._replies[self._taken[-1].key] = [self._use_of(match) for match in matches[:_MAX_MATCHES]]

    def did(self, command: str) -> None:
        """Take in the command that was given on the present page."""
        option = self._option(command)
        self._taken.append(option)
        self._tries[option.key] += 1
        self._last_line = self._line_number(command)
        sentence = self._sentence
        for _, match in reversed(option.matches):
            if match.start not in self._uses:
                self._focus = match.start
            for position in match.positions:
                self._uses.setdefault(position, []).append(option.head)
        if self._sentence != sentence:
            self._patterns_in_sentence = {}
            self._options = {}  # Words that the instruction has twice now match elsewhere.
        self._patterns_in_sentence[option.pattern] = None

    def describe_commands(self, commands: Sequence[str]) -> tuple[Features, list[Features]]:
        """Return the features of the present state, and those of each command."""
        self._offered = {command: self._option(command) for command in commands}
        described = [self._describe_command(command, option) for command, option in self._offered.items()]
        return self._describe_state(), described

    def describe_values(
        self, command: str, constants: Sequence[str], is_number: bool
    ) -> tuple[Features, dict[str, Features]]:
        """Return the features of a command's first blank, and those of each value that could fill it."""
        option = self._option(command)
        before, _, after = command.partition(BLANK)
        blank = f"blank {option.head} {' '.join(words_of(before)[-1:])} {after.count(BLANK)}"
        about_blank = (*option.words, *words_of(before)[-2:])
        state = [blank, *(f"blank for {word}" for word in about_blank), *self._describe_task()]
        state += self._describe_picture()

        values: dict[str, Features] = {text: [f"constant {text}", f"{blank}|{text}"] for text in constants}
        for source, value in self._values():
            if value.text.isdigit() or not is_number:
                values.setdefault(value.text, []).extend(self._describe_source(source, value, about_blank))
        for text, features in values.items():
            features += self._describe_value(text)
        return state, values

    # The state

    def _describe_state(self) -> Features:
        features = ["state", *self._describe_task(), *self._describe_page(), *self._describe_picture()]
        for age, option in enumerate(reversed(self._taken[-3:])):
            features.append(f"{age} ago {option.pattern}")
        if self._taken:
            features += [f"last {word}" for word in self._taken[-1].words[:_MAX_WORDS]]
        features += [f"done {pattern}" for pattern in self._patterns_in_sentence]
        features += dict.fromkeys(f"can {option.pattern}" for option in self._offered.values())
        return features

    def _describe_task(self) -> Features:
        """Describe the instruction: its present sentence, and what of it is still unused."""
        instruction = self.instruction
        features = []
        present = self._sentence
        for position, word in enumerate(instruction.words):
            distance = instruction.sentence_of[position] - present
            if position in self._uses:
                features.append(f"used by {self._uses[position][-1]} {_bucket(distance)}")
            elif word not in STOP_WORDS:
                features.append(f"task {_bucket(distance)} {word}")
        unused = [start for start in instruction.quotations if start not in self._uses]
        features += [f"unused after {instruction.word_at(start - 1)}" for start in unused]
        features.append(f"unused quotations {_bucket(len(unused))}")
        features.append(f"sentences left {max(instruction.sentence_of, default=0) - present}")
        return list(dict.fromkeys(features))

    def _describe_page(self) -> Features:
        """Describe the observation by its first line, and by the first words that are new on it."""
        if not self.page.lines:
            return []
        title = words_of(self.page.lines[0].name)[: 2 * _MAX_WORDS]
        features = [f"title {word}" for word in title]
        for match in self.instruction.matches(title, self._sentence)[:_MAX_MATCHES]:
            features.append(f"title has {self._use_of(match)} {min(match.length, 2)}")
            following = title[match.offset + match.length :][:4]
            features += [f"title then {match.length} {index} {word}" for index, word in enumerate(following)]

        old_lines = set(self._earlier_page.lines)
        new_lines = [line for line in self.page.lines[1:] if line not in old_lines]
        new_words: list[str] = []
        for line in new_lines:
            if len(new_words) < _MAX_WORDS:
                new_words += words_of(line.name)[:_MAX_WORDS]
        features += [f"new {word}" for word in new_words]
        features.append(f"new lines {_bucket(len(new_lines))}")
        return list(dict.fromkeys(features))

    def _describe_picture(self) -> Features:
        """Describe the short lines with no spaces, which may be a map, by the place of each character."""
        rows = [line.name for line in self.page.lines if line.name == line.kind]
        features: Features = []
        for number, row in enumerate(reversed(rows[-_MAX_PICTURE_HEIGHT:])):
            features += _describe_row(number, row[:_MAX_PICTURE_WIDTH])
        return features

    # Commands

    def _line_number(self, command: str) -> int:
        """Return the number of the line whose label is the command's first argument, or -1."""
        arguments = parts_of(command).arguments
        return self.page.labelled.get(arguments[0], -1) if arguments else -1

    def _option(self, command: str) -> Option:
        number = self._line_number(command)
        line = self.page.lines[number] if number >= 0 else _NO_LINE
        option = self._options.get((command, line))
        if option is None:
            option = self._new_option(command, line, self.page.heading_of(number) if number >= 0 else line)
            self._options[command, line] = option
        return option

    def _new_option(self, command: str, line: Line, heading: Line) -> Option:
        frame, arguments = parts_of(command)
        value = " ".join(arguments[1:] if line.label else arguments)
        head, texts, features = _describe_wording(frame, line.kind, line.name, line.state, value)
        features = [*features, f"is {command}", *_describe_heading(head, heading.kind, heading.name)]

        matches = []
        outlines = []
        for part, words in enumerate(texts):
            found = self.instruction.matches(words, self._sentence)[:_MAX_MATCHES]
            matches += [(f"{head} {part}.{index}", match) for index, match in enumerate(found)]
            outlines.append(self._outline(words, found))
        pattern = f"{head} {'/'.join(outlines)}{BLANK * (BLANK in command)}"
        features += [pattern, f"{pattern}|{line.state}", f"{pattern}|in {heading.kind}"]
        if self.instruction.matches(words_of(heading.name)):
            features.append(f"{head}|heading is in the task")
        for role, match in matches:
            features += self._describe_surroundings(role, match)
        if line.label and value and matches:
            features += self._describe_fit(texts[1], matches[-1][1])
        words = tuple(word for text in texts for word in text)
        return Option(f"{frame} {line.kind} {line.name} {value}", head, pattern, words, matches, features)

    def _outline(self, words: Words, matches: list[Match]) -> str:
        """Reduce words to Q (a whole quotation of the instruction), M (a match), # (a number) and u.

        Stop words stay as they are. A match of several words is MM.
        """
        marks = list(_unmatched_marks(words))
        for match in matches:
            mark = "M" * min(match.length, 2)
            if self.instruction.quotations.get(match.start) == match.length:
                mark = "Q"
            marks[match.offset : match.offset + match.length] = [mark] * match.length
        return " ".join([mark for mark, _ in groupby(marks)][:6])

    def _describe_surroundings(self, role: str, match: Match) -> Features:
        """Describe the instruction's words on each side of a match."""
        word_at = self.instruction.word_at
        before, second_before = word_at(match.start - 1), word_at(match.start - 2)
        return [
            f"{role}|after {before}",
            f"{role}|two after {second_before}",
            f"{role}|three after {word_at(match.start - 3)}",
            f"{role}|before {word_at(match.start + match.length)}",
            f"after {second_before} {before}",
        ]

    def _describe_fit(self, name: Words, match: Match) -> Features:
        """Describe how a field's name goes with the words that lead up to a value in the instruction."""
        leading = [self.instruction.word_at(match.start - distance) for distance in range(1, 5)]
        features = [f"{word} takes what follows {lead}" for word in name[:3] for lead in leading[:2]]
        for distance, lead in enumerate(leading):
            if lead in name and lead not in STOP_WORDS:
                features += [f"named {distance} before its value", "named before its value"]
        return features

    def _describe_command(self, command: str, option: Option) -> Features:
        head = option.head
        tries = min(self._tries.get(option.key, 0), 3)
        is_new = option.key not in self._earlier_keys
        features = [*option.features, f"{option.pattern}|tried {tries}", f"{head}|new {is_new} {tries}"]
        if tries:
            features.append(f"tried {tries}")
            features += [f"{head}|showed {use}" for use in self._replies.get(option.key, ())]
        if self._taken:
            last = self._taken[-1]
            repeats_last = option.words[-2:] == last.words[-2:]
            features.append(f"{head}|follows {last.head} {repeats_last}")
        for role, match in option.matches:
            features.append(f"{role}|{self._use_of(match)}")
            features.append(f"{role}|from the focus {_bucket(match.start - self._focus)}")

        number = self._line_number(command)
        if number >= 0:
            features.append(f"{head}|from the last line {_bucket(number - self._last_line)}")
        elif option.words and self.page.lines:
            features += self._describe_mention(option)
        return features

    def _describe_mention(self, option: Option) -> Features:
        """Describe what the observation says just after it names what a command names."""
        _, mention, rest = self.page.text.partition(" ".join(option.words[-2:]))
        if not mention:
            return []
        following = words_of(rest[:24])[:3]
        return [f"{option.head}|seen then {index} {word}" for index, word in enumerate(following)]

    def _use_of(self, match: Match) -> str:
        """Say how a part of the instruction has been used so far, and in which sentence it is."""
        distance = self.instruction.sentence_of[match.start] - self._sentence
        return f"{' '.join(self._uses.get(match.start, ['unused'])[-2:])} {_bucket(distance)}"

    # Values

    def _values(self) -> list[tuple[str, Value]]:
        """Return what could be copied, with its source. Of earlier pages, only what bears on the task."""
        values = [("task", value) for value in values_in_prose(self.instruction.text)]
        values += [("page", value) for value in values_on_page(self.page)]
        seen = {value for _, value in values}
        for page in reversed(self._earlier_pages[-12:]):
            for value in values_on_page(page):
                if value not in seen and self._bears_on_task(value):
                    values.append(("earlier", value))
                seen.add(value)
        return values[:_MAX_VALUES]

    def _bears_on_task(self, value: Value) -> bool:
        return any(match.length > 1 for match in self.instruction.matches(words_of(value.text)))

    def _describe_source(self, source: str, value: Value, about_blank: Words) -> Features:
        before, after = words_of(value.before)[-3:], words_of(value.after)[:3]
        features = [f"from {source}", f"from {source} {_shape_of(value.text)}"]
        features += [f"value after {word}" for word in before]
        features += [f"value before {word}" for word in after]
        for side, words in (("after", before), ("before", after)):
            for match in self.instruction.matches(words, self._sentence):
                features.append(f"{source} {side} {self._use_of(match)}")
            if set(words).intersection(about_blank) - STOP_WORDS:
                features.append(f"{source} {side} the blank's name")
        return features

    def _describe_value(self, text: str) -> Features:
        words = words_of(text)
        matches = self.instruction.matches(words, self._sentence)[:_MAX_MATCHES]
        features = [f"shape {_shape_of(text)}", f"value {self._outline(words, matches)}"]
        for match in matches:
            features += [f"value {self._use_of(match)}", *self._describe_surroundings("value", match)]
        return features


@lru_cache(2**15)
def _describe_wording(
    frame: str, kind: str, name: str, state: str, value: str
) -> tuple[str, tuple[Words, ...], Features]:
    """Return a command's head; the words of its frame, its line's name and its value; and their features."""
    verb, *rest = words_of(frame) or ("",)
    head = f"{verb} {kind}".strip()
    texts = (tuple(rest[:_MAX_WORDS]), words_of(name)[:_MAX_WORDS], words_of(value)[:_MAX_WORDS])
    features = [f"does {head}", f"{head}|{state}", f"{head}|{' '.join(rest)} {name}"]
    for word in (*texts[0], *texts[1][:6]):
        if not word.isdigit():
            features += [f"{head}|{word}", f"word {word}"]
    if value:
        features.append(f"{head}|{_shape_of(value)}")
    return head, texts, features


@lru_cache(2**12)
def _describe_heading(head: str, kind: str, name: str) -> Features:
    return [f"{head}|in {kind}", *(f"in {word}" for word in words_of(name)[:3])]


@lru_cache(2**12)
def _describe_row(number: int, row: str) -> Features:
    return [f"row {number} {row}", *(f"cell {number} {column} {mark}" for column, mark in enumerate(row))]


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
def _shape_of(text: str) -> str:
    """Reduce a text to its kinds of character: "Ada King" to "Aa Aa", and "12:30" to "0:0"."""
    for letters, mark in (("[a-z]+", "a"), ("[A-Z]+", "A"), (r"\d+", "0")):
        text = re.sub(letters, mark, text)
    return text[:8]


def _bucket(number: int) -> int:
    """Round a number to fewer values, on a logarithmic scale that keeps its sign."""
    size = min(number.bit_length(), 5)
    return size if number >= 0 else -size
