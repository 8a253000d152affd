"""Lists and streams of new scenarios, less whatever a user holds out."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..core.errors import InputError, PathLike
from ..core.registry import lookup
from ..envs.scenario import Scenario
from ..envs.setup import MOST_SEED, whole_number
from .generator import Generator
from .holdouts import HoldOuts, load_hold_outs
from .ontology import in_split

MOST_SCENARIOS = 10_000_000
CUSTOM = "custom"
"""The split of those `validation` scenarios that are held out."""
_MOST_MISSES = 5000


def generate(
    world: str,
    split: str = "train",
    count: int = 1,
    seed: int = 0,
    *,
    hold_out: PathLike | None = None,
    **parameters: Any,
) -> list[Scenario]:
    """New scenarios: those that an environment plays after `reset(seed=seed)`, less any repeats."""
    return list(stream_around(load_hold_outs(hold_out), world, split, count, seed, parameters))


def stream(
    world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Check the arguments now, and make the scenarios as they are asked for."""
    generator: Generator[Any] = lookup(world).load("generator")(split, parameters)
    whole_number("seed", seed, 0, MOST_SEED)
    return generator.distinct(seed, whole_number("count", count, 1, MOST_SCENARIOS))


def stream_around(
    held: HoldOuts | None, world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """`stream`, less what is held out; or for the split `custom`, only that."""
    custom = str(split).lower() == CUSTOM
    if held is None:
        if custom:
            raise InputError(f"the split '{CUSTOM}' needs a file of hold-outs")
        return stream(world, split, count, seed, parameters)
    if custom and not held.bear_on(lookup(world).name):
        raise InputError(f"the hold-outs name nothing in the {world} world")
    source = stream(world, "validation" if custom else split, MOST_SCENARIOS, seed, parameters)
    return _sift(held, source, custom, whole_number("count", count, 1, MOST_SCENARIOS))


def _sift(held: HoldOuts, scenarios: Iterable[Scenario], wanted: bool, count: int) -> Iterator[Scenario]:
    misses = 0
    for scenario in scenarios:
        if held.holds(scenario) == wanted:
            yield in_split(scenario, CUSTOM) if wanted else scenario
            if not (count := count - 1):
                return
            misses = 0
        elif (misses := misses + 1) == _MOST_MISSES:
            raise InputError(
                f"the hold-outs fit {'none' if wanted else 'all'} of {misses} {scenario.world} scenarios "
                f"of the split '{scenario.tags['split']}'; `afield generate` shows its tags"
            )
