"""Plays a trace's actions again, and finds the first thing that comes out otherwise."""

from itertools import takewhile
from typing import NamedTuple

from ...core.errors import InputError
from ..traces.trace import Trace
from .session import Session

_BEFORE, _AFTER = 30, 70


class Difference(NamedTuple):
    step: int | None
    """Counted from 0. None is the start, before any step."""
    field: str
    recorded: object
    replayed: object

    def __str__(self) -> str:
        one, other = repr(self.recorded), repr(self.replayed)
        alike = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
        first = max(0, len(list(alike)) - _BEFORE)
        one, other = (
            "..." * bool(first)
            + text[first:][: _BEFORE + _AFTER]
            + "..." * bool(text[first + _BEFORE + _AFTER :])
            for text in (one, other)
        )
        place = "at the start" if self.step is None else f"step {self.step}"
        return f"{place}: the {self.field} was {one}, and is now {other}"


def first_difference(trace: Trace) -> Difference | None:
    session = Session(trace.scenario, trace.agent, **trace.env_arguments.model_dump())
    if (first := session.trace().observation) != trace.observation:
        return Difference(None, "observation", trace.observation, first)
    for step, turn in enumerate(trace.steps):
        if session.over:
            return Difference(step - 1, "episode", "going on", "over")
        try:
            again = session.step(turn.action)
        except InputError as error:
            return Difference(step, "action", turn.action, f"not one: {error}")
        for field in ("observation", "reward", "refusal"):
            if getattr(turn, field) != getattr(again, field):
                return Difference(step, field, getattr(turn, field), getattr(again, field))
    # An agent's error is not part of the world, so it is taken as recorded.
    ended = session.trace(error=trace.error)
    for field in ("outcome", "progress", "path_length"):
        if getattr(trace, field) != getattr(ended, field):
            last = len(trace.steps) - 1 if trace.steps else None
            return Difference(last, field.replace("_", " "), getattr(trace, field), getattr(ended, field))
    return None
