"""A composed task as data: what must be done to which things, once every description has been worked out."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.models import FailsFast
from .bits import has_bit
from .missions import NO_EXTRAS

MAX_ITEMS = 15
"""The items that are done are kept as the bits of the agent's `done`, which is an int16."""
Index = Annotated[int, Field(ge=0)]
StepNumber = Annotated[int, Field(ge=1, le=MAX_ITEMS)]


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Item:
    """One thing to do: open a box, or put a ball or a box next to a piece of furniture."""

    step: StepNumber
    """The step of the instruction that asks for it. One step's items may be done in any order."""
    verb: Literal["put", "open"]
    thing: Index | None
    """The index of the ball or box, or None if there is no such thing and the task is impossible."""
    beside: Index | None = None
    """For "put", the index of the piece of furniture."""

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

    def undone(self, done: int) -> list[int]:
        """Return the positions of the items that are left, in the order of their steps.

        `done` has a bit for each item that is done.
        """
        left = [position for position in range(len(self.items)) if not has_bit(done, position)]
        return sorted(left, key=lambda position: self.items[position].step)

    def due(self, done: int) -> list[int]:
        """Return the positions of the items that are left in the first unfinished step."""
        left = self.undone(done)
        return [position for position in left if self.items[position].step == self.items[left[0]].step]
