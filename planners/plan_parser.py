"""Parses a plan, as planners, people and language models write one, into the order in which it happens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..core.errors import InputError, did_you_mean
from .s_expressions import Source, code_of
from .task import Fact, Task

TOLERANCE = 0.001
"""Steps this close in time are simultaneous, as they are for the validator VAL with its default settings."""

_NUMBER = r"(?:[0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})"
_STEP = re.compile(
    rf"""
    (?:
        (?:step[ \t]*)? (?P<time>{_NUMBER}) [ \t]* :        # "0.5:", or FF's "step 0:"
        | (?P<label>{_NUMBER}) (?:\)|(?=[\s(]))             # An item of a numbered list: "1." or "1)"
        | [-*] (?=\s)                                       # An item of a bulleted list
    )? \s*+
    (?:
        \( (?P<inside>[^()]*+) \)                           # "(pick a)"
        | (?P<bare>[^()\[\r\n]++) (?!\(|\))                 # "pick a", to the end of the line
    )
    (?:[ \t]*+ \[ [ \t]* {_NUMBER} [ \t]* \])?              # A duration, which VAL ignores too.
    [\s,]*+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(r"[\w-]+")
_TIME_STAMP_CHARACTERS = "0123456789.: \t"
_DURATION_CHARACTERS = "[]0123456789. \t\r\n"
_MAX_QUOTED_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class PlanStep:
    """One ground action of a plan, and how it was written."""

    action: Fact
    offset: int
    """The offset in the plan's text at which the step starts."""
    time: float | None
    """Its time stamp, if it has one."""
    label: float | None
    """Its number, if it is in a numbered list."""
    has_parentheses: bool


def read_plan(text: str, name: str, task: Task) -> list[list[PlanStep]]:
    """Return the plan's happenings in the order of time. A happening is the steps that are simultaneous.

    `name` is what messages call the text. Raises `InputError`, with the line and column, for text that is
    not a step and for an unclear order.
    """
    source = Source(name, text)
    steps = list(_parse_steps(source, task))
    if any(step.time is None for step in steps):
        _check_labels_ascend(steps, source)
        _check_times_ascend(steps, source)
        return [[step] for step in steps]

    happenings: list[list[PlanStep]] = []
    happening_time = 0.0
    for step in sorted(steps, key=_time_of):
        if happenings and _time_of(step) - happening_time <= TOLERANCE:
            happenings[-1].append(step)
        else:
            happenings.append([step])
            happening_time = _time_of(step)
    return happenings


def read_step(line: str) -> Fact:
    """Return the words of the action in a command such as "(Pick A)", "pick a" or "3: (pick a) [1] ; why".

    It never raises: the words of any other text come back in lower case, for the caller to refuse.
    """
    code = line.partition(";")[0].lower()
    if "(" in code and ")" in code:
        before, _, rest = code.partition("(")
        inside, _, after = rest.partition(")")
        if not before.strip(_TIME_STAMP_CHARACTERS) and not after.strip(_DURATION_CHARACTERS):
            code = inside
    return tuple(code.split())


def _time_of(step: PlanStep) -> float:
    assert step.time is not None
    return step.time


def _parse_steps(source: Source, task: Task) -> Iterator[PlanStep]:
    """The steps in the order in which they are written."""
    code = code_of(source)
    offset = len(code) - len(code.lstrip())
    while offset < len(code):
        match = _STEP.match(code, offset)
        if match is None:
            line = code[offset : offset + _MAX_QUOTED_CHARACTERS].splitlines()[0].strip()
            raise InputError(f"{source.place_of_character(offset)}: {_expected_a_step(line)}")
        has_parentheses = match["inside"] is not None
        words = match["inside"] if has_parentheses else match["bare"]
        action = tuple(words.lower().replace(",", " ").split())
        complaint = _why_not_a_step(action, has_parentheses, task)
        if complaint:
            raise InputError(f"{source.place_of_character(offset)}: {complaint}")
        time = _optional_number(match["time"])
        label = _optional_number(match["label"])
        yield PlanStep(action, offset, time, label, has_parentheses)
        offset = match.end()


def _optional_number(digits: str | None) -> float | None:
    return None if digits is None else float(digits)


def _expected_a_step(found: str) -> str:
    return f"expected a step such as '(name a b)', found {found[:_MAX_QUOTED_CHARACTERS]!r}"


def _why_not_a_step(action: Fact, has_parentheses: bool, task: Task) -> str:
    """Why these words cannot be judged as a step, or "" if they can."""
    not_a_step = _expected_a_step(" ".join(action))
    if not action:
        return not_a_step
    name, *arguments = action
    schema = task.domain.actions.get(name)
    unknown_words = [word for word in arguments if word not in task.objects]
    if schema is None:
        unknown_words.append(name)
    elif schema.local_variables and len(arguments) == len(schema.parameters) - schema.local_variables:
        return f"give the values of the :vars of '{name}' too, after those of its parameters"

    if has_parentheses:
        # A step with an unknown name can be read, and makes the plan invalid. Stray punctuation cannot.
        if all(_NAME.fullmatch(word) for word in unknown_words):
            return ""
        return not_a_step

    # Without parentheses, only the task's own words tell a step from a remark.
    if schema is None:
        return not_a_step + did_you_mean(name, task.domain.actions)
    if unknown_words or len(arguments) != len(schema.parameters):
        return not_a_step
    return ""


def _check_labels_ascend(steps: list[PlanStep], source: Source) -> None:
    """Refuse a numbered list whose numbers contradict the order of its lines."""
    labelled = [(step.label, step) for step in steps if step.label is not None]
    for (earlier, _), (later, step) in pairwise(labelled):
        if later < earlier:
            place = source.place_of_character(step.offset)
            raise InputError(f"{place}: the steps are not numbered in order; a time stamp ends in ':'")


def _check_times_ascend(steps: list[PlanStep], source: Source) -> None:
    """Refuse a plan that lacks some time stamps, if the others contradict the order of its lines."""
    timed: list[tuple[float, PlanStep]] = []
    unstamped = 0
    for step in steps:
        if step.time is not None:
            timed.append((step.time, step))
            continue
        unstamped += 1
        if step.has_parentheses:  # VAL puts the nth step without a stamp at time n. It reads no bare step.
            timed.append((float(unstamped), step))
    for (earlier, _), (later, step) in pairwise(timed):
        if later - earlier <= TOLERANCE:
            place = source.place_of_character(step.offset)
            raise InputError(f"{place}: the order is unclear; give every step a time stamp, or none")
