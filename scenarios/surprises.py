"""The surprises that any generator can put into a scenario. Each world gives them its own form."""

from collections.abc import Iterable
from random import Random
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator

from ..core.errors import did_you_mean

Surprise = Literal["fault", "glitch", "noise", "decoy", "ambiguity"]
"""The kinds of surprise.

- `fault`: something never works, and there is another way.
- `glitch`: something fails the first time.
- `noise`: observations have noise or omissions.
- `decoy`: text in the world gives misleading orders.
- `ambiguity`: the instruction needs an `ask`.
"""
SURPRISES: tuple[Surprise, ...] = get_args(Surprise)
_MIX_PROBABILITY = 0.4
"""The probability of each surprise in the standard mix, which is what `surprises=True` asks for."""


def _read_surprises(value: Any) -> Any:
    """Accept a boolean, None, a list of names, or any of those as typed on the command line."""
    word = str(value).lower()
    if word == "true":
        return True
    if word in ("false", "none"):
        return ()
    if isinstance(value, str):
        value = value.split(",")
    elif not isinstance(value, Iterable):
        value = [value]
    names = [str(name).strip().lower() for name in value]
    for name in names:
        if name not in SURPRISES:
            raise ValueError(f"unknown surprise {name!r:.60}{did_you_mean(name, SURPRISES)}")
    return names


Surprises = Annotated[tuple[Surprise, ...] | Literal[True], BeforeValidator(_read_surprises)]
"""The parameter `surprises`: those that every scenario is to have, or True for the standard mix."""


def draw_surprises(rng: Random, wanted: Surprises) -> tuple[Surprise, ...]:
    """Return one scenario's surprises: the wanted ones, or for the standard mix at least one at random.

    Call this after every other draw, so that a scenario is otherwise the same with and without surprises.
    """
    if wanted is not True:
        return tuple(name for name in SURPRISES if name in wanted)
    while True:
        drawn = tuple(name for name in SURPRISES if rng.random() < _MIX_PROBABILITY)
        if drawn:
            return drawn
