"""Lists and streams of new scenarios, less whatever a user holds out."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError, PathLike
from ..core.registry import lookup
from ..envs.scenario import Scenario
from .generator import Generator
from .holdouts import HoldOuts, load_hold_outs
from .splits import CUSTOM

MAX_SCENARIOS = 10_000_000
_MAX_MISSES = 5000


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
    return list(stream_with_hold_outs(load_hold_outs(hold_out), world, split, count, seed, parameters))


def stream(
    world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Check the arguments now, and make the scenarios as they are asked for."""
    generator: Generator[Any] = lookup(world).load("generator")(split, parameters)
    whole_number("seed", seed, 0, MAX_SEED)
    return generator.distinct(seed, whole_number("count", count, 1, MAX_SCENARIOS))


def stream_with_hold_outs(
    held: HoldOuts | None, world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """`stream`, less what is or contains something held out; or for the split `custom`, what is held out."""
    custom = str(split).lower() == CUSTOM
    if held is None:
        if custom:
            raise InputError(f"the split '{CUSTOM}' needs a file of hold-outs")
        return stream(world, split, count, seed, parameters)
    if custom and not held.apply_to(lookup(world).name):
        raise InputError(f"the hold-outs name nothing in the {world} world")
    source = stream(world, "validation" if custom else split, MAX_SCENARIOS, seed, parameters)
    count = whole_number("count", count, 1, MAX_SCENARIOS)
    if custom:
        return islice(_sift(source, lambda scenario: _as_custom(scenario, held), "none"), count)
    return islice(_sift(source, lambda scenario: None if held.holds(scenario) else scenario, "all"), count)


def _as_custom(scenario: Scenario, held: HoldOuts) -> Scenario | None:
    """Its tag "held_out" names the fields of its rule, so that an audit knows what must be new."""
    rule = held.rule_for(scenario)
    if rule is None:
        return None
    tags = scenario.tags | {"split": CUSTOM, "held_out": ",".join(rule.patterns)}
    return scenario.model_copy(update={"tags": tags})


def _sift(
    scenarios: Iterable[Scenario], keep: Callable[[Scenario], Scenario | None], fitting: str
) -> Iterator[Scenario]:
    misses = 0
    for scenario in scenarios:
        kept = keep(scenario)
        if kept is not None:
            misses = 0
            yield kept
            continue
        misses += 1
        if misses == _MAX_MISSES:
            raise InputError(
                f"the hold-outs fit {fitting} of {misses} {scenario.world} scenarios "
                f"of the split '{scenario.tags['split']}'; `afield generate` shows its tags"
            )
