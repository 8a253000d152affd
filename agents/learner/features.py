"""Describes each choice of an episode as lists of named features: one for the state, one for each option."""

from collections.abc import Sequence
from functools import lru_cache

from .commands import BLANK, Value
from .history import History, bucket
from .options import MAX_MATCHES, MAX_WORDS, Features, Option, describe_surroundings, outline, shape_of
from .text import STOP_WORDS, Words, words_of

_MAX_PICTURE_WIDTH = 16
_MAX_PICTURE_HEIGHT = 16
_NO_OPTION = Option("", "", "", (), [], [])


def describe_commands(history: History, commands: Sequence[str]) -> tuple[Features, list[Features]]:
    """Return the features of the present state, and those of each command."""
    history.offered = {command: history.option(command) for command in commands}
    described = [_describe_command(history, command, option) for command, option in history.offered.items()]
    return _describe_state(history), described


def describe_values(
    history: History, command: str, constants: Sequence[str], is_number: bool
) -> tuple[Features, dict[str, Features]]:
    """Return the features of a command's first blank, and those of each value that could fill it."""
    option = history.option(command)
    before, _, after = command.partition(BLANK)
    blank = f"blank {option.head} {' '.join(words_of(before)[-1:])} {after.count(BLANK)}"
    about_blank = (*option.words, *words_of(before)[-2:])
    state = [blank, *(f"~blank for {word}" for word in about_blank), *_describe_task(history)]
    state += _describe_picture(history)

    values: dict[str, Features] = {text: [f"constant {text}", f"{blank}|{text}"] for text in constants}
    for source, value in history.values():
        if value.text.isdigit() or not is_number:
            values.setdefault(value.text, []).extend(_describe_source(history, source, value, about_blank))
    for text, features in values.items():
        features += _describe_value(history, text)
    return state, values


def _describe_state(history: History) -> Features:
    features = ["state", *_describe_task(history), *_describe_page(history), *_describe_picture(history)]
    for age, option in enumerate(reversed(history.taken[-3:])):
        features.append(f"{age} ago {option.pattern}")
    if history.taken:
        features += [f"~last {word}" for word in history.taken[-1].words[:MAX_WORDS]]
    features += [f"done {pattern}" for pattern in history.patterns_in_sentence]
    features += dict.fromkeys(f"can {option.pattern}" for option in history.offered.values())
    return features


def _describe_task(history: History) -> Features:
    """Describe the instruction: its present sentence, and what of it is still unused."""
    instruction = history.instruction
    features = []
    present = history.sentence
    for position, word in enumerate(instruction.words):
        distance = instruction.sentence_of[position] - present
        if position in history.uses:
            features.append(f"used by {history.uses[position][-1]} {bucket(distance)}")
        elif word not in STOP_WORDS:
            features.append(f"task {bucket(distance)} {word}")
            if distance == 0:
                features.append(f"task {word}|{history.stage}")
    if history.focus >= 0:
        features += [f"focus after {instruction.word_at(history.focus - back)}" for back in (1, 2, 3)]
    unused = [start for start in instruction.quotations if start not in history.uses]
    features += [f"unused after {instruction.word_at(start - 1)}" for start in unused]
    features.append(f"unused quotations {bucket(len(unused))}")
    features.append(f"sentences left {max(instruction.sentence_of, default=0) - present}")
    return list(dict.fromkeys(features))


def _describe_page(history: History) -> Features:
    """Describe the observation by its first line, and by the first words that are new on it."""
    if not history.page.lines:
        return []
    title = words_of(history.page.lines[0].name)[: 2 * MAX_WORDS]
    features = [f"~title {word}" for word in title]
    for match in history.instruction.matches(title, history.sentence)[:MAX_MATCHES]:
        features.append(f"title has {history.use_of(match)} {min(match.length, 2)}")
        following = title[match.offset + match.length :][:4]
        features += [f"title then {match.length} {index} {word}" for index, word in enumerate(following)]

    old_lines = set(history.earlier_page.lines)
    new_lines = [line for line in history.page.lines[1:] if line not in old_lines]
    new_words: list[str] = []
    for line in new_lines:
        if len(new_words) < MAX_WORDS:
            new_words += words_of(line.name)[:MAX_WORDS]
    features += [f"~new {word}" for word in new_words]
    features.append(f"new lines {bucket(len(new_lines))}")
    return list(dict.fromkeys(features))


def _describe_picture(history: History) -> Features:
    """Describe the short lines with no spaces, which may be a map, by the place of each character."""
    rows = [line.name for line in history.page.lines if line.name == line.kind]
    features: Features = []
    for number, row in enumerate(reversed(rows[-_MAX_PICTURE_HEIGHT:])):
        features += _describe_row(number, row[:_MAX_PICTURE_WIDTH])
    return features


@lru_cache(2**12)
def _describe_row(number: int, row: str) -> Features:
    return [f"row {number} {row}", *(f"cell {number} {column} {mark}" for column, mark in enumerate(row))]


def _describe_command(history: History, command: str, option: Option) -> Features:
    head = option.head
    last = history.taken[-1] if history.taken else _NO_OPTION
    tries = min(history.tries.get(option.key, 0), 3)
    is_new = option.key not in history.earlier_keys
    names_the_same = option.words[-2:] == last.words[-2:]
    features = option.features + _describe_timing(
        head, option.pattern, tries, is_new, last.head, names_the_same
    )
    if tries:
        features += [f"{head}|showed {use}" for use in history.replies.get(option.key, ())]
    for role, match in option.matches:
        features.append(f"{role}|{history.use_of(match)}")
        features.append(f"{role}|from the focus {bucket(match.start - history.focus)}")

    number = history.line_number(command) if history.page.labelled else -1
    if number >= 0:
        features.append(f"{head}|from the last line {bucket(number - history.last_line)}")
        features.append(f"{head}|from the end {min(len(history.page.lines) - number, 8)}")
    elif option.words:
        features += _describe_mention(history, option)
    return features


@lru_cache(2**15)
def _describe_timing(
    head: str, pattern: str, tries: int, is_new: bool, last_head: str, names_the_same: bool
) -> Features:
    """Describe how often a command was tried, whether it is newly offered, and how it follows the last."""
    return [
        f"tried {tries}",
        f"{pattern}|tried {tries}",
        f"{head}|new {is_new} {tries}",
        f"{head}|follows {last_head} {names_the_same}",
    ]


def _describe_mention(history: History, option: Option) -> Features:
    """Describe what the observation says just after it names what a command names."""
    _, mention, rest = history.page.text.partition(" ".join(option.words[-2:]))
    if not mention:
        return []
    following = words_of(rest[:24])[:3]
    return [f"{option.head}|seen then {index} {word}" for index, word in enumerate(following)]


def _describe_source(history: History, source: str, value: Value, about_blank: Words) -> Features:
    before, after = words_of(value.before)[-3:], words_of(value.after)[:3]
    features = [f"from {source}", f"from {source} {shape_of(value.text)}"]
    features += [f"value after {word}" for word in before]
    features += [f"value before {word}" for word in after]
    for side, words in (("after", before), ("before", after)):
        for match in history.instruction.matches(words, history.sentence):
            features.append(f"{source} {side} {history.use_of(match)}")
        if set(words).intersection(about_blank) - STOP_WORDS:
            features.append(f"{source} {side} the blank's name")
    return features


def _describe_value(history: History, text: str) -> Features:
    words = words_of(text)
    matches = history.instruction.matches(words, history.sentence)[:MAX_MATCHES]
    features = [f"shape {shape_of(text)}", f"value {outline(history.instruction, words, matches)}"]
    for match in matches:
        features += [
            f"value {history.use_of(match)}",
            *describe_surroundings(history.instruction, "value", match),
        ]
    return features
