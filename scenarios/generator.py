"""What all generators share: checked parameters, a split, and a stream of chance for each scenario."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from numbers import Integral
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator

from ..core.errors import InputError, did_you_mean, input_errors
from ..core.rng import seeded_rng
from ..envs.scenario import MAX_STEPS, Scenario
from .ontology import Labels, labels_of
from .splits import PAIRED, SPLITS

_MAX_REPEATS = 200
_TRIES_FOR_ROOM = 8
_SAMPLES_PER_SPLIT = 200
P = TypeVar("P", bound=BaseModel)


def _in_order(bounds: tuple[int, int]) -> tuple[int, int]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the fewest and then the most")
    return bounds


ONE_OR_TWO = BeforeValidator(lambda value: (value, value) if isinstance(value, Integral | str) else value)
ONE_OR_SEVERAL = BeforeValidator(lambda value: (value,) if isinstance(value, str) else value)
IN_ORDER = AfterValidator(_in_order)


class TaskLabels(NamedTuple):
    """The tags "task", "combination" and "phrasing" of a scenario, or of one part of its task."""

    task: str
    combination: str
    phrasing: str


class Vocabulary(NamedTuple):
    """The values that the tags "combination" and "phrasing" can have in one task type."""

    combinations: Collection[str]
    """Those that join several parts with " + " are too many to list: each part need only occur in one."""
    phrasings: Collection[str]


class NoParameters(BaseModel, extra="forbid"):
    """The parameters of a generator that takes none."""


class Generator(ABC, Generic[P]):
    """A function from a seed and an index to a scenario."""

    parameters_type: type[P] = NoParameters  # type: ignore[assignment]
    splits: ClassVar[Sequence[str]] = SPLITS
    """The splits that it keeps apart. `evaluate` plays these, and any other is refused."""
    version: ClassVar[int] = 1
    """It rises whenever a seed comes to give other scenarios, so that a run can record which ones it had."""
    ontology: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Each domain's task types, held out or not."""
    ladder: ClassVar[Sequence[Mapping[str, Any]]] = ({},)
    """Parameters, from the easiest scenarios to the hardest."""
    max_steps: int = MAX_STEPS
    """No scenario of these parameters has a higher step limit."""
    _has_room = False

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        self.split = str(split).lower()
        if self.split not in SPLITS:
            raise InputError(f"unknown split {split!r}{did_you_mean(self.split, SPLITS)}")
        if self.split not in self.splits:
            raise InputError(f"this world has no split {split!r}; it has only: {', '.join(self.splits)}")
        for name in parameters:
            if name not in (known := self.parameters_type.model_fields):
                raise InputError(f"unknown parameter {name!r}{did_you_mean(name, known)}")
        with input_errors("parameters"):
            self.parameters = self.parameters_type.model_validate(parameters)

    def __call__(self, seed: int, index: int) -> Scenario:
        """The `index`th scenario of a seed. Once one call has succeeded, none raises `InputError`."""
        address, retries = [seed, index], 0
        while True:
            try:
                return self._attempt(address)
            except InputError:
                self.check_feasible()
            retries += 1
            address = [seed, index, retries]

    def check_feasible(self) -> None:
        """Raise `InputError` unless these parameters allow a scenario. If they do, a failure is bad luck."""
        for attempt in range(_TRIES_FOR_ROOM):
            if self._has_room:
                return
            try:
                self._attempt([0, attempt])
            except InputError:
                if attempt == _TRIES_FOR_ROOM - 1:
                    raise

    def _attempt(self, address: Sequence[int]) -> Scenario:
        if self.split in PAIRED:
            tags = {"split": self.split, "pair": "/".join(map(str, address))}
            scenario = self.make(seeded_rng("validation", *address), tags)
        else:
            scenario = self.make(seeded_rng(self.split, *address), {"split": self.split})
        self._has_room = True
        return scenario

    @abstractmethod
    def make(self, random: Random, tags: dict[str, str]) -> Scenario:
        """A scenario with these tags, and with its "domain", "task", "combination" and "phrasing".

        A combination is the task type with the kinds of thing that it is about, and a phrasing names the
        instruction's pattern. Any "surprises" are joined by commas. Raise `InputError` if the draws
        leave no room for a scenario: it is then called again with other draws.
        """

    def mutate(self, scenario: Scenario, random: Random) -> Scenario:
        """A small edit of one of this generator's scenarios that is as valid, solvable and in its split."""
        raise InputError(f"scenarios of the {scenario.world} world cannot be mutated")

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        """The tasks that a scenario contains, each labelled as it would be if it stood alone.

        Hold-outs and audits look at these as well as at the scenario's own tags. By default there are none.
        """
        return []

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        """What a hold-out's patterns are checked against. By default, the tags in a sample of each split."""
        sample = [labels for labels in sampled_labels(cls) if (labels.domain, labels.task) == (domain, task)]
        return Vocabulary({labels.combination for labels in sample}, {labels.phrasing for labels in sample})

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
            if index - newest > _MAX_REPEATS:
                raise InputError(
                    f"these parameters are too narrow for {wanted}: after {len(met)}, only repeats come"
                )


@cache
def sampled_labels(generator_type: type[Generator[Any]]) -> set[Labels]:
    """The labels in a sample of each split, for a generator that does not list its own."""
    labels = set[Labels]()
    for split in SPLITS:
        with suppress(InputError):  # A generator need not have every split.
            generator = generator_type(split, {})
            labels.update(labels_of(generator(0, index)) for index in range(_SAMPLES_PER_SPLIT))
    return labels
