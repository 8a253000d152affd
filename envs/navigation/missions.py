"""A mission as data: stages of clauses, each of which is a verb and descriptions of things."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.errors import InputError, did_you_mean
from ...core.jit import Array
from ...core.models import FailsFast
from ..scenario import ANY_CASE
from .cells import KIND_NUMBERS, PORTABLE, colour_of, kind_of
from .geometry import Cell, Pose, direction_of_side

Colour = Annotated[Literal["red", "green", "blue", "purple", "yellow", "grey"], ANY_CASE]
Side = Annotated[Literal["left", "right", "front", "behind"], ANY_CASE]
Verb = Annotated[Literal["go", "pick", "open", "put"], ANY_CASE]

NO_EXTRAS = ConfigDict(extra="forbid")
SIDES = {"left": "on your left", "right": "on your right", "front": "in front of you", "behind": "behind you"}
"""Each side in BabyAI's words."""
VERBS = {"go": "go to", "pick": "pick up", "open": "open", "put": "put"}
"""Each verb in BabyAI's words."""


def check_kind(kind: str) -> str:
    """Return the kind if a thing can be of it, and otherwise raise `InputError`."""
    if kind not in KIND_NUMBERS or kind in ("unknown", "empty"):
        raise InputError(f"unknown kind {kind!r}{did_you_mean(kind, KIND_NUMBERS)}")
    return kind


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Description(FailsFast):
    """Which things a clause is about, as in "red ball on your left". A field that is None allows any."""

    kind: Annotated[str, ANY_CASE] | None = None
    colour: Colour | None = None
    side: Side | None = None
    """Where the thing starts, as seen from the agent's starting pose. It must be in the starting room."""
    things: tuple[Annotated[int, Field(ge=0)], ...] | None = None
    """The things' indices, where an importer knows them better than the words do."""

    def __post_init__(self) -> None:
        if self.kind:
            check_kind(self.kind)

    def __str__(self) -> str:
        words = [self.colour, self.kind or "object"]
        if self.side:
            words.append(SIDES[self.side])
        return " ".join(filter(None, words))

    def fits(self, code: int, origin: Cell | None, start: Pose, start_room: Array | None) -> bool:
        """Return whether the words describe a thing.

        Args:
            code: The thing's code.
            origin: Where it stood at the start, or None if it was not on the grid.
            start: The agent's starting pose.
            start_room: The mask of the starting room. Only a description with a side needs it.
        """
        if self.kind not in (None, kind_of(code)) or self.colour not in (None, colour_of(code)):
            return False
        if self.side is None:
            return True
        if start_room is None or origin is None:
            return False
        x, y = origin
        start_x, start_y, heading = start
        dx, dy = direction_of_side(heading, self.side)
        return bool(start_room[y, x]) and (x - start_x) * dx + (y - start_y) * dy > 0


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Clause:
    """One thing to do: go to, pick up or open `what`, or put it next to `beside`."""

    verb: Verb
    what: Description
    beside: Description | None = None
    strict: bool = False
    """Whether picking up another thing, or toggling another door, loses the episode."""

    @model_validator(mode="after")
    def _check_verb_fits(self) -> Self:
        if (self.verb == "put") != (self.beside is not None):
            raise ValueError("'put' needs a `beside`, and no other verb has one")
        possible_kinds = ("door",) if self.verb == "open" else (None, *PORTABLE)
        if self.verb != "go" and self.what.kind not in possible_kinds:
            raise ValueError(f"one cannot {VERBS[self.verb]} a {self.what}")
        return self

    @property
    def descriptions(self) -> tuple[Description, ...]:
        """`what`, and then `beside` if there is one."""
        return (self.what, self.beside) if self.beside else (self.what,)


Mission = tuple[tuple[Clause, ...], ...]
"""Stages to do in order, each with clauses to do in any order. An empty mission means the goal square."""
Stages = Sequence[Sequence[Clause]]
"""A `Mission` in any kind of sequence."""


def clauses_of(stages: Stages) -> list[Clause]:
    """Return all of a mission's clauses. A clause's index in this list is its number everywhere."""
    return [clause for stage in stages for clause in stage]


def stage_numbers(stages: Stages) -> list[int]:
    """Return the stage of each clause, from 0."""
    return [number for number, stage in enumerate(stages) for _ in stage]


def descriptions_of(stages: Stages) -> list[Description]:
    """Return all of a mission's descriptions, in the order in which it names them."""
    return [description for stage in stages for clause in stage for description in clause.descriptions]
