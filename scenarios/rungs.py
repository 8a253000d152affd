"""Works out a ladder's rungs, by easing a generator's parameters towards their simplest values."""

from collections.abc import Mapping
from math import ceil
from typing import Any

RUNGS = 5
Amount = int | tuple[int, int]
"""A parameter's value: a number, or a range as the fewest and the most."""


def rungs_between(simplest: Mapping[str, Amount], target: Mapping[str, Any]) -> list[dict[str, Amount]]:
    """Return rungs that lead in equal steps from the simplest parameters to the target.

    Values are rounded up, so that whatever the target has, such as a locked door, is there from the second
    rung, while the rest is still small. No value is ever above the target's.

    Args:
        simplest: The simplest value of each parameter that can be eased.
        target: The values that the generator uses. A parameter whose value is None is left alone.

    Returns:
        Up to `RUNGS` different dicts of parameters. The last is empty, and so stands for the target itself.
    """
    names = [name for name in simplest if target[name] is not None]
    rungs = []
    for number in range(RUNGS):
        rung = {name: _part_way(simplest[name], target[name], number / (RUNGS - 1)) for name in names}
        if rung not in rungs:
            rungs.append(rung)
    return [*rungs[:-1], {}]


def _part_way(simplest: Any, target: Any, share: float) -> Any:
    """Return the number, or the range, that lies this share of the way to the target."""
    if isinstance(target, tuple):
        return tuple(_part_way(start, end, share) for start, end in zip(simplest, target, strict=True))
    start = min(simplest, target)
    return ceil(start + share * (target - start))
