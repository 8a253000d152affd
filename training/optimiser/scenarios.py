"""The scenarios of an optimisation. No two of its stages share any."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from ...core.errors import InputError, PathLike
from ...core.registry import lookup
from ...envs.scenario import Scenario
from ...evaluation.running.suite import generated_suite
from ...scenarios.generate import MAX_SCENARIOS, stream_with_hold_outs
from ...scenarios.holdouts import load_hold_outs
from ...scenarios.splits import CUSTOM


class Scenarios:
    """Generates a world's scenarios for each stage. The arguments are those of `afield.optimise`.

    Attributes:
        world: The world's name.
        train: For the search.
        validation: For the choice. They follow those of `final`, so that none of them has a partner in a
            test split.
        final: For the measurement at the end: `episodes` of `validation`, and of each test split.
        sample: One more training scenario, for which agents are made as a check.

    Raises:
        InputError: If the world lacks a split, or an argument is wrong.
    """

    def __init__(
        self,
        world: str,
        splits: Sequence[str],
        episodes: int,
        seed: int,
        hold_out: PathLike | None,
        parameters: Mapping[str, Any],
    ) -> None:
        self.world = lookup(world).name
        hold_outs = load_hold_outs(hold_out, [self.world], parameters)

        def stream(split: str) -> Iterator[Scenario]:
            return stream_with_hold_outs(hold_outs, self.world, split, MAX_SCENARIOS, seed, parameters)

        self.train = stream("train")
        self.sample = next(self.train)
        if "train" in splits:
            raise InputError("`train` is for the search; name only the splits to test on")
        if not splits:
            splits = [split for split in lookup(world).load("generator").splits if split != "train"]
            if hold_outs and hold_outs.apply_to(self.world):
                splits.append(CUSTOM)
        final_splits = list(dict.fromkeys(["validation", *splits]))
        self.final = generated_suite([self.world], final_splits, episodes, seed, hold_out, parameters)
        self.validation = islice(stream("validation"), episodes, None)
