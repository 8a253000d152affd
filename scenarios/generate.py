"""What all generators share: checked parameters, splits, and a stream of chance for each scenario."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from ..core.errors import InputError, nearest, reading
from ..core.registry import lookup
from ..envs.scenario import Scenario
from ..envs.setup import MOST_SEED, whole_number

MOST_SCENARIOS = 10_000_000
P = TypeVar("P", bound=BaseModel)


class Generator(ABC, Generic[P]):
    """A function from a seed and an index to a scenario."""

    parameters_type: type[P]
    splits: ClassVar[tuple[str, ...]] = ("train", "validation", "environment")

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        self.split = str(split).lower()
        if self.split not in self.splits:
            raise InputError(f"unknown split {split!r}{nearest(self.split, self.splits)}")
        for name in parameters:
            if name not in (known := self.parameters_type.model_fields):
                raise InputError(f"unknown parameter {name!r}{nearest(name, known)}")
        with reading("parameters"):
            self.parameters = self.parameters_type.model_validate(parameters)

    def __call__(self, seed: int, index: int) -> Scenario:
        return self.make(chance(self.split, seed, index))

    @abstractmethod
    def make(self, random: Random) -> Scenario: ...


def number_of(*parts: object) -> int:
    """A hash that is the same in every process."""
    return int.from_bytes(hashlib.blake2b("/".join(map(str, parts)).encode(), digest_size=8).digest())


def chance(*parts: object) -> Random:
    return Random(number_of(*parts))


def stream(
    world: str, split: str, count: int, seed: int, parameters: Mapping[str, Any]
) -> Iterator[Scenario]:
    """Check the arguments now, and make the scenarios as they are asked for."""
    generator = lookup(world).load("generator")(split, parameters)
    whole_number("seed", seed, 0, MOST_SEED)
    return (generator(seed, index) for index in range(whole_number("count", count, 1, MOST_SCENARIOS)))


def generate(
    world: str, split: str = "train", count: int = 1, seed: int = 0, **parameters: Any
) -> list[Scenario]:
    """New scenarios: the same that an environment plays, in order, after `reset(seed=seed)`."""
    return list(stream(world, split, count, seed, parameters))
