"""What all generators share: checked parameters, splits, and a stream of chance for each scenario."""

import hashlib
from abc import ABC, abstractmethod
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, count
from numbers import Integral
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator

from ..core.errors import InputError, PathLike, nearest, reading
from ..core.registry import lookup
from ..envs.scenario import Scenario
from ..envs.setup import MOST_SEED, whole_number

LEVELS = ("instruction", "task", "environment", "domain")
"""The test splits. Each holds out the thing that it names."""
SPLITS = ("train", "validation", *LEVELS)
PAIRED = ("validation", "instruction", "task", "environment")
"""Those that draw on the same chance, so that each changes one thing in a `validation` scenario."""
MOST_SCENARIOS = 10_000_000
_MOST_REPEATS = 200
Choice = TypeVar("Choice")
P = TypeVar("P", bound=BaseModel)


def _in_order(bounds: tuple[int, int]) -> tuple[int, int]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the fewest and then the most")
    return bounds


ONE_OR_TWO = BeforeValidator(lambda value: (value, value) if isinstance(value, Integral | str) else value)
ONE_OR_SEVERAL = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
IN_ORDER = AfterValidator(_in_order)


class Generator(ABC, Generic[P]):
    """A function from a seed and an index to a scenario."""

    parameters_type: type[P]
    ontology: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Each domain's task types, held out or not."""
    ladder: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """Parameters, from the easiest scenarios to the hardest."""

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        self.split = str(split).lower()
        if self.split not in SPLITS:
            raise InputError(f"unknown split {split!r}{nearest(self.split, SPLITS)}")
        for name in parameters:
            if name not in (known := self.parameters_type.model_fields):
                raise InputError(f"unknown parameter {name!r}{nearest(name, known)}")
        with reading("parameters"):
            self.parameters = self.parameters_type.model_validate(parameters)

    def __call__(self, seed: int, index: int) -> Scenario:
        if self.split not in PAIRED:
            return self.make(chance(self.split, seed, index), {"split": self.split})
        return self.make(chance("validation", seed, index), {"split": self.split, "pair": f"{seed}/{index}"})

    @abstractmethod
    def make(self, random: Random, tags: dict[str, str]) -> Scenario:
        """A scenario with these tags, and with its "domain", "task", "combination" and "phrasing".

        A combination is the task type with the kinds of thing that it is about, and a phrasing names the
        instruction's pattern. Any "surprises" are joined by commas.
        """

    def mutate(self, scenario: Scenario, random: Random) -> Scenario:
        """A small edit of one of this generator's scenarios that is as valid, solvable and in its split."""
        raise InputError(f"scenarios of the {scenario.world} world cannot be mutated")

    def identity(self, scenario: Scenario) -> str:
        """What no two scenarios of a list may share."""
        return scenario.id

    def distinct(self, seed: int, wanted: int) -> Iterator[Scenario]:
        met: set[str] = set()
        newest = 0
        for index in count():
            if (identity := self.identity(scenario := self(seed, index))) not in met:
                met.add(identity)
                newest = index
                yield scenario
            if len(met) == wanted:
                return
            if index - newest > _MOST_REPEATS:
                raise InputError(
                    f"these parameters are too narrow for {wanted}: after {len(met)}, only repeats come"
                )


def is_unseen(layout_id: str) -> bool:
    """Half of all layouts belong to the `environment` split, and to no other."""
    return int(layout_id, 16) % 2 == 1


def is_validation(layout_id: str, goal: Iterable[str]) -> bool:
    """A quarter of each training layout's goals are kept for `validation`, whatever the seed."""
    return number_of(layout_id, *sorted(goal)) % 4 == 0


def pick(random: Random, choices: Sequence[Choice]) -> Choice:
    """`random.choice` at a third of its cost. Only `random()` itself is the same in every Python."""
    return choices[int(random.random() * len(choices))]


def pick_weighted(random: Random, choices: Sequence[Choice], weights: Sequence[float]) -> Choice:
    totals = list(accumulate(weights))
    return choices[bisect(totals, random.random() * totals[-1])]


def number_of(*parts: object) -> int:
    """A hash that is the same in every process."""
    return int.from_bytes(hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=8).digest())


def chance(*parts: object) -> Random:
    return Random(number_of(*parts))


def stream(
    world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Check the arguments now, and make the scenarios as they are asked for."""
    generator: Generator[Any] = lookup(world).load("generator")(split, parameters)
    whole_number("seed", seed, 0, MOST_SEED)
    return generator.distinct(seed, whole_number("count", count, 1, MOST_SCENARIOS))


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
    from .holdouts import load_hold_outs, stream_around

    return list(stream_around(load_hold_outs(hold_out), world, split, count, seed, parameters))
