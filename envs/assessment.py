"""What a world says of a state that does not win. Blame turns it into the cause of a lost episode."""

from collections.abc import Sequence
from typing import NamedTuple


class Shortfall(NamedTuple):
    """A part of the goal that is not met.

    Attributes:
        asked: What the task wants, as a phrase such as "the size of Green tea to be 'Large'".
        done: How it stands, as a phrase such as "it is 'Small'".
        is_wrong: Whether the agent gave a wrong value for it, rather than leaving it undone.
    """

    asked: str
    done: str
    is_wrong: bool = False


class Assessment(NamedTuple):
    """How a state differs from what the task asks for.

    Attributes:
        shortfalls: Each part of the goal that is not met.
        unasked: Each thing that was done and not asked for, as the names that an order to do it would have,
            such as ("mug", "fridge"). A decoy whose order has them all was obeyed.
    """

    shortfalls: Sequence[Shortfall] = ()
    unasked: Sequence[tuple[str, ...]] = ()
