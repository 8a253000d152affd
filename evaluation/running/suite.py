"""The scenarios of an evaluation: generated for each world and split, or given."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from ...core.checks import whole_number
from ...core.errors import InputError, PathLike
from ...core.registry import lookup
from ...envs.scenario import Scenario, as_scenarios, digest
from ...scenarios.generate import MAX_SCENARIOS, stream_around
from ...scenarios.holdouts import load_hold_outs
from ...scenarios.ontology import generated_worlds, in_split, split_of
from ...scenarios.splits import CUSTOM, SPLITS
from .runs import one_of_each_world

EPISODES_A_SPLIT = 100
Given = Iterable[object] | Mapping[str, Iterable[object]]


@dataclass(frozen=True)
class Suite:
    scenarios: Iterable[Scenario]
    count: int
    samples: list[Scenario]
    """One of each world."""
    configuration: dict[str, Any]
    """All that chose them."""


def generated_suite(
    worlds: Sequence[str],
    splits: Sequence[str],
    episodes: int | None,
    seed: int,
    hold_out: PathLike | None,
    parameters: Mapping[str, Any],
) -> Suite:
    count = EPISODES_A_SPLIT if episodes is None else whole_number("episodes", episodes, 1, MAX_SCENARIOS)
    held, names = load_hold_outs(hold_out), [lookup(world).name for world in worlds] or generated_worlds()
    streams: dict[str, Iterator[Scenario]] = {}
    samples = []
    for world in names:
        for split in splits or [*SPLITS, *([CUSTOM] if held and held.bear_on(world) else [])]:
            # Making the first of each now refuses at once what would otherwise stop the run halfway.
            samples.append(next(stream := stream_around(held, world, split, count, seed, parameters)))
            streams[f"{world}/{split}"] = chain(samples[-1:], stream)
    checked = {
        world: lookup(world).load("generator").parameters_type.model_validate(parameters) for world in names
    }
    configuration = {
        "splits": list(streams),
        "episodes": count,
        "parameters": {
            world: model.model_dump(mode="json", exclude_defaults=True) for world, model in checked.items()
        },
        "hold_out": held and held.model_dump(mode="json", exclude_defaults=True),
    }
    scenarios = chain.from_iterable(streams.values())
    return Suite(scenarios, count * len(streams), one_of_each_world(samples), configuration)


def given_suite(given: Given, episodes: int | None) -> Suite:
    """A list, in which tags tell the splits, or a list for each split."""
    if isinstance(given, Mapping) and "world" not in given:
        given = [in_split(one, split) for split, some in given.items() for one in as_scenarios(some)]
    splits: dict[tuple[str, str], list[Scenario]] = {}
    for scenario in as_scenarios(given):
        splits.setdefault((scenario.world, split_of(scenario)), []).append(scenario)
    if episodes is not None:
        whole_number("episodes", episodes, 1, MAX_SCENARIOS)
        for (_, split), some in splits.items():
            if len(some) < episodes:
                raise InputError(f"episodes is {episodes}, but '{split}' has only {len(some)} scenarios")
    chosen = [scenario for some in splits.values() for scenario in some[:episodes]]
    names = digest(" ".join(f"{split_of(scenario)}/{scenario.id}" for scenario in chosen))
    return Suite(chosen, len(chosen), one_of_each_world(chosen), {"scenarios": names})
