"""Reads a plan, as planners, people and language models write one, into the order in which it happens."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from ..core.errors import InputError, did_you_mean
from .s_expressions import Source, code_of
from .task import Fact, Task

TOLERANCE = 0.001
"""Steps this close in time are simultaneous, as they are for VAL with its default settings."""

_NUMBER = r"(?:[0-9]{1,18}(?:\.[0-9]{0,18})?|\.[0-9]{1,18})"
_STEP = re.compile(
    rf"""
    (?:
        (?:step[ \t]*)? (?P<time>{_NUMBER}) [ \t]* :        # "0.5:", or FF's "step 0:"
        | (?P<label>{_NUMBER}) (?:\)|(?=[\s(]))             # An item of a list: "1." or "1)"
        | [-*] (?=\s)
    )? \s*+
    (?:
        \( (?P<inside>[^()]*+) \)
        | (?P<bare>[^()\[\r\n]++) (?!\(|\))
    )
    (?:[ \t]*+ \[ [ \t]* {_NUMBER} [ \t]* \])?              # A duration, which VAL ignores too.
    [\s,]*+
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NAME = re.compile(r"[\w-]+")
_EXPECTED = "expected a step such as '(name a b)'"


@dataclass(frozen=True, slots=True)
class Step:
    action: Fact
    offset: int
    """Where it starts in the text."""
    time: float | None
    label: float | None
    """Its number in a numbered list."""
    has_parentheses: bool


def read_plan(text: str, name: str, task: Task) -> list[list[Step]]:
    """Return the plan's happenings in the order of time. A happening is the steps that are simultaneous.

    Raises `InputError`, with the line and column, for text that is not a step and for an unclear order.
    """
    source = Source(name, text)
    steps = list(_steps(source, task))
    timed = sorted((step for step in steps if step.time is not None), key=_time_of)
    if len(timed) < len(steps):
        _check_written_order(steps, source)
        return [[step] for step in steps]
    happenings: list[list[Step]] = []
    for step in timed:
        if happenings and _time_of(step) - _time_of(happenings[-1][0]) <= TOLERANCE:
            happenings[-1].append(step)
        else:
            happenings.append([step])
    return happenings


def _time_of(step: Step) -> float:
    assert step.time is not None
    return step.time


def _steps(source: Source, task: Task) -> Iterator[Step]:
    code = code_of(source)
    offset = len(code) - len(code.lstrip())
    while offset < len(code):
        match = _STEP.match(code, offset)
        if match is None:
            line = code[offset : offset + 60].splitlines()[0].strip()
            raise InputError(f"{source.place_of_character(offset)}: {_EXPECTED}, found {line!r}")
        has_parentheses = match["inside"] is not None
        words = match["inside"] if has_parentheses else match["bare"]
        action = tuple(words.lower().replace(",", " ").split())
        if doubt := _doubt_about(action, has_parentheses, task):
            raise InputError(f"{source.place_of_character(offset)}: {doubt}")
        yield Step(action, offset, _number(match["time"]), _number(match["label"]), has_parentheses)
        offset = match.end()


def _number(digits: str | None) -> float | None:
    return None if digits is None else float(digits)


def _doubt_about(action: Fact, has_parentheses: bool, task: Task) -> str:
    """Why these words cannot be judged as a step, or nothing if they can."""
    found = f"{_EXPECTED}, found {' '.join(action)[:60]!r}"
    if not action:
        return found
    name, *arguments = action
    schema = task.domain.actions.get(name)
    unknown = [word for word in arguments if word not in task.objects]
    if schema is None:
        unknown.append(name)
    elif schema.local_variables and len(arguments) == len(schema.parameters) - schema.local_variables:
        return f"give the values of the :vars of '{name}' too, after those of its parameters"
    if has_parentheses:  # A wrong name is the plan's fault, but stray punctuation is the layout's.
        return "" if all(map(_NAME.fullmatch, unknown)) else found
    # Without parentheses, only the task's own words tell a step from a remark.
    if schema is None:
        return found + did_you_mean(name, task.domain.actions)
    return found if unknown or len(arguments) != len(schema.parameters) else ""


def _check_written_order(steps: list[Step], source: Source) -> None:
    """Refuse a plan that lacks some time stamps, if any of its numbers contradict the order of its lines."""
    labelled = [(step.label, step) for step in steps if step.label is not None]
    for (earlier, _), (later, step) in pairwise(labelled):
        if later < earlier:
            place = source.place_of_character(step.offset)
            raise InputError(f"{place}: the steps are not numbered in order; a time stamp ends in ':'")

    times: list[tuple[float, Step]] = []
    unstamped = 0
    for step in steps:
        if step.time is not None:
            times.append((step.time, step))
            continue
        unstamped += 1
        if step.has_parentheses:  # VAL puts the nth step without a stamp at time n. It reads no bare step.
            times.append((float(unstamped), step))
    for (earlier, _), (later, step) in pairwise(times):
        if later - earlier <= TOLERANCE:
            place = source.place_of_character(step.offset)
            raise InputError(f"{place}: the order is unclear; give every step a time stamp, or none")


def read_step(line: str) -> Fact:
    """The action, if any, in an agent's command such as "(Pick A)", "pick a" or "3: (pick a) [1] ; why"."""
    code = line.partition(";")[0].lower()
    if "(" in code and ")" in code:
        before, _, rest = code.partition("(")
        inside, _, after = rest.partition(")")
        if not before.strip("0123456789.: \t") and not after.strip("[]0123456789. \t\r\n"):
            code = inside
    return tuple(code.split())
