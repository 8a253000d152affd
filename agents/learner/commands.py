"""Takes commands apart, and finds the ones that a world does not list because they must be typed."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pydantic import BaseModel

from ...core.models import FailsFast
from .text import QUOTED, Page, unquoted, words_of

BLANK = "\N{OPEN BOX}"
"""Stands for a value in a template."""
_LABEL = "\N{REFERENCE MARK}"
"""Stands for the label of a line in a template."""
_ARGUMENT = re.compile(rf"{QUOTED.pattern}|\b\d+\b")
_CAPITALISED_WORDS = r"(?<![\w\"])[A-Z][a-z'-]+(?: [A-Z][\w'-]+)*"
_WORD_WITH_A_DIGIT = r"(?<![\w@:/-])[\w@:/-]*\d(?:[\w@:/.-]*\w)?"
_UNQUOTED_VALUE = re.compile(f"{_CAPITALISED_WORDS}|{_WORD_WITH_A_DIGIT}")
_MAX_TEMPLATES = 64
_MAX_CONSTANTS = 12
_MAX_VALUE_LENGTH = 200
_NEIGHBOURHOOD = 40
"""How many characters on each side of a value describe it."""


class Command(NamedTuple):
    """A command such as `fill('7', 'Notes')`, in parts."""

    frame: str
    """Its text without the quotations: "fill(, )"."""
    arguments: tuple[str, ...]
    """The text of each quotation: ("7", "Notes")."""


@lru_cache(2**15)
def parts_of(command: str) -> Command:
    """Split a command into its frame and its quoted arguments."""
    return Command(QUOTED.sub("", command), tuple(map(unquoted, QUOTED.finditer(command))))


class Template(FailsFast, BaseModel, extra="forbid"):
    """A command that the teacher typed, with blanks for its values."""

    text: str
    kind: str = ""
    """The kind of line that the command names by its label, if it names one."""
    uses: int = 0
    values: list[Counter[str]] = []
    """For each blank, how often each value was put there."""

    def constants(self, blank: int) -> list[str]:
        """Return the values that are so common in a blank that they are worth trying unseen."""
        return [value for value, count in self.values[blank].most_common(_MAX_CONSTANTS) if count > 1]


class Typed(NamedTuple):
    """A command as a template's text and kind, and what fills the template."""

    text: str
    kind: str
    label: str
    values: list[str]

    @property
    def unfilled(self) -> str:
        """The command with its label, and with blanks for its values."""
        return self.text.replace(_LABEL, self.label)


def as_typed(command: str, page: Page) -> Typed:
    """Take the quotations and numbers out of a command. The first may be the label of a line."""
    label = ""
    values: list[str] = []

    def blanked(argument: re.Match[str]) -> str:
        nonlocal label
        if argument[0].isdigit():
            values.append(argument[0])
            return BLANK
        quote, text = argument[0][0], unquoted(argument)
        if not (label or values) and text in page.labelled and argument.end() < len(command) - len(")"):
            label = text
            return f"{quote}{_LABEL}{quote}"
        values.append(text)
        return f"{quote}{BLANK}{quote}"

    text = _ARGUMENT.sub(blanked, command.replace(BLANK, "").replace(_LABEL, ""))
    kind = page.lines[page.labelled[label]].kind if label else ""
    return Typed(text, kind, label, values)


class Templates:
    """The templates that a learner has met."""

    def __init__(self, templates: list[Template]) -> None:
        self.by_key = {(template.text, template.kind): template for template in templates}

    def add(self, typed: Typed) -> None:
        """Count a command that the teacher typed."""
        key = (typed.text, typed.kind)
        if key not in self.by_key:
            counts: list[Counter[str]] = [Counter() for _ in typed.values]
            self.by_key[key] = Template(text=typed.text, kind=typed.kind, values=counts)
        self.by_key[key].uses += 1
        for counter, value in zip(self.by_key[key].values, typed.values, strict=True):
            counter[value] += 1

    def for_episode(self, opening: str) -> list[Template]:
        """Return the most used templates. Those whose words are all in the first observation come first."""
        known = set(words_of(opening))
        templates = sorted(self.by_key.values(), key=lambda template: -template.uses)
        if len(templates) > _MAX_TEMPLATES:
            templates.sort(key=lambda template: not known.issuperset(words_of(template.text)))
        return templates[:_MAX_TEMPLATES]


def unfilled_commands(templates: list[Template], page: Page) -> dict[str, Template]:
    """Return the commands, still with their blanks, that the templates give on a page."""
    commands = {}
    for template in templates:
        if not template.kind:
            commands[template.text] = template
            continue
        for label, number in page.labelled.items():
            if page.lines[number].kind == template.kind:
                commands[template.text.replace(_LABEL, label)] = template
    return commands


def filled(command: str, value: str) -> str:
    """Put a value in a command's first blank, and escape it for the quotes that are round the blank."""
    before, _, after = command.partition(BLANK)
    if before.endswith(("'", '"')):
        value = value.replace("\\", "\\\\").replace(before[-1], f"\\{before[-1]}")
    return before + value.replace(BLANK, "") + after


def takes_a_number(command: str) -> bool:
    """Whether a command's first blank is outside quotes."""
    return not command.partition(BLANK)[0].endswith(("'", '"'))


class Value(NamedTuple):
    """Text that could be copied into a blank, and what stands on each side of it."""

    text: str
    before: str = ""
    after: str = ""


def values_in_prose(text: str) -> Iterator[Value]:
    """Yield a text's quotations, names and numbers."""
    for quotation in QUOTED.finditer(text):
        yield _value_at(text, quotation, unquoted(quotation))
    outside_quotations = QUOTED.sub(lambda quotation: " " * len(quotation[0]), text)
    for found in _UNQUOTED_VALUE.finditer(outside_quotations):
        yield _value_at(text, found, found[0])


def values_on_page(page: Page) -> Iterator[Value]:
    """Yield the name of each line, or the values within a line of prose. Of "Price: 5", the value is "5"."""
    names = [line.name for line in page.lines]
    for number, line in enumerate(page.lines):
        if line.name.startswith(f"{line.kind} "):
            yield from values_in_prose(line.name)
        elif 0 < len(line.name) <= _MAX_VALUE_LENGTH:
            key, _, text = line.name.rpartition(": ")
            yield Value(text, key or " ".join(names[max(0, number - 2) : number]), line.kind)


def _value_at(text: str, found: re.Match[str], value: str) -> Value:
    start, end = found.span()
    return Value(value, text[max(0, start - _NEIGHBOURHOOD) : start], text[end : end + _NEIGHBOURHOOD])
