"""The surprises that any generator can put into a scenario. Each world gives them its own form."""

from collections.abc import Iterable
from random import Random
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from ..core.errors import did_you_mean

Surprise = Literal["fault", "glitch", "noise", "decoy", "ambiguity"]
"""Something that never works, and has an alternative; something that fails the first time; observations with
noise or omissions; text in the world that gives misleading orders; an instruction that needs an `ask`."""
SURPRISES: tuple[Surprise, ...] = get_args(Surprise)
_STANDARD_CHANCE = 0.4


def _listed(value: Any) -> Any:
    if (word := str(value).lower()) in ("true", "false", "none"):
        return word == "true" or ()
    given = value.split(",") if isinstance(value, str) else value if isinstance(value, Iterable) else [value]
    names = [str(name).strip().lower() for name in given]
    for name in names:
        if name not in SURPRISES:
            raise ValueError(f"unknown surprise {name!r:.60}{did_you_mean(name, SURPRISES)}")
    return names


Surprises = Annotated[tuple[Surprise, ...] | Literal[True], BeforeValidator(_listed)]
"""A parameter: those that every scenario is to have, or True for the standard mix."""


def draw_surprises(random: Random, wanted: Surprises) -> tuple[Surprise, ...]:
    """Drawn last of all, so that a scenario is otherwise the same with and without them."""
    if wanted is not True:
        return tuple(name for name in SURPRISES if name in wanted)
    while not (drawn := tuple(name for name in SURPRISES if random.random() < _STANDARD_CHANCE)):
        pass
    return drawn
