"""A composed task as data: what must be done to which things, once every description has been worked out."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.models import FailsFast
from .missions import NO_EXTRAS

MAX_ITEMS = 100
Index = Annotated[int, Field(ge=0)]
StepNumber = Annotated[int, Field(ge=1, le=MAX_ITEMS)]


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Item:
    """One thing to do: open a box, or put a ball or a box next to a piece of furniture."""

    step: StepNumber
    """The step of the instruction that asks for it."""
    verb: Literal["put", "open"]
    thing: Index | None
    """The index of the ball or box, or None if there is no such thing and the task is impossible."""
    beside: Index | None = None
    """For "put", the index of the piece of furniture."""
    turn: Annotated[int, Field(ge=0, le=MAX_ITEMS)] = 0
    """Its place in the order of its step's items. Those of one turn may be done in any order."""

    @model_validator(mode="after")
    def _check_verb_fits(self) -> Self:
        if (self.verb == "put") != (self.beside is not None):
            raise ValueError("'put' needs a `beside`, and 'open' has none")
        return self


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Checklist(FailsFast):
    """All that a composed task asks for. Handling any other ball or box loses, and a key opens one door."""

    items: Annotated[tuple[Item, ...], Field(min_length=1, max_length=MAX_ITEMS)]
    revision: Annotated[str, Field(max_length=1000)] = ""
    """What the user says once the first step is done. The items already allow for it."""
