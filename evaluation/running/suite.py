"""The scenarios of an evaluation: generated for each world and split, or given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, product
from typing import Any

from pydantic import BaseModel

from ...core.checks import whole_number
from ...core.errors import InputError, PathLike
from ...core.registry import lookup
from ...envs.scenario import Scenario, as_scenarios, digest
from ...envs.view_names import NUMBERED_VIEWS
from ...scenarios.generate import MAX_SCENARIOS, stream_with_hold_outs
from ...scenarios.holdouts import HoldOuts, load_hold_outs
from ...scenarios.ontology import generated_worlds, in_split, split_of
from ...scenarios.splits import CUSTOM
from .runs import one_of_each_world

EPISODES_A_SPLIT = 100
_LISTABLE = ("difficulty", "interface")
Given = Iterable[object] | Mapping[str, Iterable[object]]


@dataclass(frozen=True)
class Suite:
    """The scenarios that an evaluation plays."""

    scenarios: Iterable[Scenario]
    count: int
    samples: list[Scenario]
    """A scenario of each world, with which the agent is checked before any episode."""
    configuration: dict[str, Any]
    """The settings that selected the scenarios, as the run stores them."""


def generated_suite(
    worlds: Sequence[str],
    splits: Sequence[str],
    episodes: int | None,
    seed: int,
    hold_out: PathLike | None,
    parameters: Mapping[str, Any],
) -> Suite:
    """Return the suite of `episodes` generated scenarios for each split of each world.

    Empty `worlds` or `splits` means all of them. The parameters `difficulty` and `interface` may list several
    values, and each split then has `episodes` scenarios of each. The scenarios are made as they are played.
    """
    count = EPISODES_A_SPLIT
    if episodes is not None:
        count = whole_number("episodes", episodes, 1, MAX_SCENARIOS)
    world_names = [lookup(world).name for world in worlds] or generated_worlds()
    hold_outs = load_hold_outs(hold_out, world_names, parameters)
    levels = _for_each_listed(parameters)
    streams: dict[str, Iterator[Scenario]] = {}
    samples = []
    for world in world_names:
        for split in splits or _all_splits(world, hold_outs):
            parts: list[Iterable[Scenario]] = []
            for level in levels:
                stream = stream_with_hold_outs(hold_outs, world, split, count, seed, level)
                # Parameters that allow no scenario fail here, and not halfway through the run.
                first = next(stream)
                samples.append(first)
                parts += [[first], stream]
            streams[f"{world}/{split}"] = chain.from_iterable(parts)
    configuration = {
        "splits": list(streams),
        "episodes": count,
        "parameters": {world: _as_stored(world, levels) for world in world_names},
        "hold_out": hold_outs.model_dump(mode="json", exclude_defaults=True) if hold_outs else None,
    }
    scenarios = chain.from_iterable(streams.values())
    return Suite(scenarios, count * len(streams) * len(levels), one_of_each_world(samples), configuration)


def _for_each_listed(parameters: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return the parameters once for each combination of the difficulties and interfaces that they list."""
    listed = {}
    for name in _LISTABLE:
        values = parameters.get(name)
        if isinstance(values, list | tuple | range):
            if not values or len({str(value) for value in values}) < len(values):
                raise InputError(f"{name}: list each one once, not {values!r:.60}")
            listed[name] = values
    return [{**parameters, **dict(zip(listed, choice, strict=True))} for choice in product(*listed.values())]


def _all_splits(world: str, hold_outs: HoldOuts | None) -> list[str]:
    splits = list(lookup(world).load("generator").splits)
    if hold_outs and hold_outs.apply_to(world):
        splits.append(CUSTOM)
    return splits


def _as_stored(world: str, levels: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """Return a generator's parameters in a standard form, so that equal settings are stored alike."""
    view = levels[0].get("view", "text")
    parameters_type: type[BaseModel] = lookup(world).load("generator").parameters_type
    checked = []
    for level in levels:
        own = {name: value for name, value in level.items() if name != "view"}
        checked.append(parameters_type.model_validate(own))
    stored = checked[0].model_dump(mode="json", exclude_defaults=True)
    for name in _LISTABLE:
        values = list(dict.fromkeys(getattr(one, name, None) for one in checked))
        if len(values) > 1:
            stored[name] = values
    if view in NUMBERED_VIEWS:
        stored["view"] = view
    return stored


def given_suite(given: Given, episodes: int | None) -> Suite:
    """Return the suite of some given scenarios, or of the first `episodes` of each split.

    `given` is a list of scenarios whose tags name their splits, or a dict with a list for each split.
    """
    # A single scenario can be a dict too, and then has the key "world".
    is_by_split = isinstance(given, Mapping) and "world" not in given
    by_split: dict[tuple[str, str], list[Scenario]] = {}
    for scenario in as_scenarios(_tagged(given) if is_by_split else given):
        by_split.setdefault((scenario.world, split_of(scenario)), []).append(scenario)
    if episodes is not None:
        whole_number("episodes", episodes, 1, MAX_SCENARIOS)
        for (_, split), scenarios in by_split.items():
            if len(scenarios) < episodes:
                raise InputError(f"episodes is {episodes}, but '{split}' has only {len(scenarios)} scenarios")
    chosen = [scenario for scenarios in by_split.values() for scenario in scenarios[:episodes]]
    ids = " ".join(f"{split_of(scenario)}/{scenario.id}" for scenario in chosen)
    return Suite(chosen, len(chosen), one_of_each_world(chosen), {"scenarios": digest(ids)})


def _tagged(lists: Any) -> Iterator[Scenario]:
    """Yield the scenarios in a dict of lists, each tagged with its key as its split."""
    for split, scenarios in lists.items():
        for scenario in as_scenarios(scenarios):
            yield in_split(scenario, split)
