"""Plays a trace's actions again, and finds the first thing that comes out otherwise."""

from typing import NamedTuple

from ...core.errors import InputError
from ..traces.trace import Trace
from .session import Session

_SHOWN_BEFORE = 30
"""How many characters are shown before the first one that differs."""
_SHOWN_IN_ALL = 100


class Difference(NamedTuple):
    """Something that came out otherwise when a trace was played again."""

    step: int | None
    """Counted from 0. None is the start, before any step."""
    field: str
    recorded: object
    replayed: object

    def __str__(self) -> str:
        recorded, replayed = repr(self.recorded), repr(self.replayed)
        start = max(0, _shared_length(recorded, replayed) - _SHOWN_BEFORE)
        place = "at the start" if self.step is None else f"step {self.step}"
        before, now = _excerpt(recorded, start), _excerpt(replayed, start)
        return f"{place}: the {self.field} was {before}, and is now {now}"


def _shared_length(first: str, second: str) -> int:
    """Return the length of the two texts' common prefix."""
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return length


def _excerpt(text: str, start: int) -> str:
    end = start + _SHOWN_IN_ALL
    excerpt = text[start:end]
    if start > 0:
        excerpt = f"...{excerpt}"
    if end < len(text):
        excerpt = f"{excerpt}..."
    return excerpt


def first_difference(trace: Trace) -> Difference | None:
    """Play a trace's actions again. Return the first thing that differs, or None if nothing does."""
    session = Session(trace.scenario, trace.agent, **trace.env_arguments.model_dump())
    first_observation = session.trace().observation
    if first_observation != trace.observation:
        return Difference(None, "observation", trace.observation, first_observation)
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
