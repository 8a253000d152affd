"""The base class of generators: it checks parameters, and gives each scenario its own random numbers."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import count
from numbers import Integral
from random import Random
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator

from ..core.errors import InputError, did_you_mean, input_errors
from ..core.rng import seeded_rng, stable_hash
from ..envs.row_filler import Array, RowFiller
from ..envs.scenario import MAX_STEPS, Scenario
from ..envs.view_names import ALL_VIEWS, NUMBERED_VIEWS
from .ontology import Labels, labels_of
from .splits import PAIRED, SPLITS

_MAX_REPEATS_IN_A_ROW = 200
_FEASIBILITY_ATTEMPTS = 8
_SAMPLES_PER_SPLIT = 200
P = TypeVar("P", bound=BaseModel)


def _in_order(bounds: tuple[int, int]) -> tuple[int, int]:
    if bounds[0] > bounds[1]:
        raise ValueError("give the fewest and then the most")
    return bounds


def _as_range(value: Any) -> Any:
    return (value, value) if isinstance(value, Integral | str) else value


def _as_tuple(value: Any) -> Any:
    return (value,) if isinstance(value, str) else value


# Annotations for the fields of a generator's parameters.
NUMBER_OR_RANGE = BeforeValidator(_as_range)
"""Lets one number stand for a range: 3 means (3, 3)."""
ONE_OR_SEVERAL = BeforeValidator(_as_tuple)
"""Lets one name stand for a tuple: "maze" means ("maze",)."""
IN_ORDER = AfterValidator(_in_order)
"""Refuses a range whose minimum is above its maximum."""


class TaskLabels(NamedTuple):
    """The tags "task", "combination" and "phrasing" of a scenario, or of one part of its task."""

    task: str
    combination: str
    phrasing: str


class Vocabulary(NamedTuple):
    """The values that the tags "combination" and "phrasing" can have in one task type."""

    combinations: Collection[str]
    """Combinations that join several parts with " + " are too many to list, so a few examples will do.

    Each possible part must occur in at least one of the examples.
    """
    phrasings: Collection[str]


class Address(NamedTuple):
    """Names one attempt at one scenario of a seed's sequence."""

    seed: int
    position: int
    """The scenario's index in the sequence."""
    retry: int = 0
    """How many attempts at this scenario have failed before this one."""

    @property
    def text(self) -> str:
        """The numbers joined by slashes. A first attempt leaves out `retry`."""
        return "/".join(map(str, self if self.retry else self[:2]))


class NoParameters(BaseModel, extra="forbid"):
    """The parameters of a generator that takes none."""


class Generator(ABC, Generic[P]):
    """A function from a seed and an index to a scenario. A world's own subclass writes `make`.

    Args:
        split: The split that its scenarios are to be in.
        parameters: Values for the fields of `parameters_type`.

    Attributes:
        parameters_type: The pydantic model of its parameters.
        split: The split, in lower case.
        parameters: The checked parameters, as an instance of `parameters_type`.

    Raises:
        InputError: If the split or a parameter is unknown, or a value is wrong.
    """

    parameters_type: type[P] = NoParameters  # type: ignore[assignment]
    splits: ClassVar[Sequence[str]] = SPLITS
    """The splits that this generator can make. `evaluate` plays these, and any other is refused."""
    version: ClassVar[int] = 1
    """Increase this whenever a change makes a seed give different scenarios. A run records the version."""
    ontology: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Each domain's task types, held out or not."""
    ladder: Sequence[Mapping[str, Any]] = ({},)
    """The parameters for each rung of the `ladder` curriculum, from the easiest scenarios to the hardest.

    The last should be empty, so that the ladder ends on this generator's own parameters."""
    max_steps: int = MAX_STEPS
    """No scenario of these parameters has a higher step limit."""
    is_numbered = False
    """Whether its scenarios are for a view with numbered actions. See `for_view`."""
    _is_feasible = False
    """Whether this generator has made a scenario, which proves that its parameters allow one."""

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        self.split = str(split).lower()
        if self.split not in SPLITS:
            raise InputError(f"unknown split {split!r}{did_you_mean(self.split, SPLITS)}")
        if self.split not in self.splits:
            raise InputError(f"this world has no split {split!r}; it has only: {', '.join(self.splits)}")
        known = self.parameters_type.model_fields
        for name in parameters:
            if name not in known:
                raise InputError(f"unknown parameter {name!r}{did_you_mean(name, known)}")
        with input_errors("parameters"):
            self.parameters = self.parameters_type.model_validate(parameters)

    def for_view(self, view: str) -> Self:
        """Make only tasks that a view can express. Those that `Scenario.needs_words` are drawn again.

        Args:
            view: The view in which the scenarios will be played.

        Returns:
            This generator.

        Raises:
            InputError: If there is no such view.
        """
        if view not in ALL_VIEWS:
            raise InputError(f"unknown view {view!r}{did_you_mean(str(view), ALL_VIEWS)}")
        self.is_numbered = view in NUMBERED_VIEWS
        return self

    def __call__(self, seed: int, index: int) -> Scenario:
        """Make one scenario of a seed's sequence.

        Args:
            seed: Chooses the sequence.
            index: The scenario's position in it.

        Returns:
            The same scenario for the same arguments, in any process.

        Raises:
            InputError: If the parameters allow no scenario. After one call has succeeded, no call raises
                this.
        """
        retry = 0
        while True:
            try:
                return self._attempt(Address(seed, index, retry))
            except InputError:
                self.check_feasible()
            retry += 1

    def first_state(self, seed: int, index: int) -> tuple[Scenario, tuple[Any, Array] | None]:
        """Make one scenario of a seed's sequence, for an environment to play.

        Returns:
            The scenario, and the arrays and status that packing it would give if making it has left them at
            hand. By default, None for those.
        """
        return self(seed, index), None

    @property
    def stream(self) -> np.uint64:
        """The key of this split's random draws in kernels, for `kernel_rng.reseed`."""
        return np.uint64(stable_hash(self._drawing_split))

    @property
    def _drawing_split(self) -> str:
        """The split whose random numbers it uses. The `PAIRED` splits all use those of `validation`."""
        return "validation" if self.split in PAIRED else self.split

    def row_filler(self) -> RowFiller | None:
        """Make what writes this generator's scenarios straight into a batch, for the tensor view.

        Returns:
            A new filler, or None if these parameters need Python for each scenario, which is the default.
        """
        return None

    def check_feasible(self) -> None:
        """Raise `InputError` if these parameters seem to allow no scenario.

        One attempt may fail by bad luck, so several are made. A single success, now or earlier, is enough.
        """
        for attempt in range(_FEASIBILITY_ATTEMPTS):
            if self._is_feasible:
                return
            try:
                self._attempt(Address(0, attempt))
            except InputError:
                if attempt == _FEASIBILITY_ATTEMPTS - 1:
                    raise

    def _attempt(self, address: Address) -> Scenario:
        """Make one attempt. In the `PAIRED` splits, scenarios of the same address get the same tag "pair"."""
        tags = {"split": self.split}
        if self.split in PAIRED:
            tags["pair"] = address.text
        scenario = self.make_at(address, tags)
        if self.is_numbered and scenario.needs_words:
            raise InputError(f"numbered actions cannot express these tasks: {scenario.needs_words}")
        self._is_feasible = True
        return scenario

    def make_at(self, address: Address, tags: dict[str, str]) -> Scenario:
        """Call `make` with random numbers that are seeded by the split and the address.

        A generator that draws in kernels overrides this, and gives `kernel_rng.reseed` its `stream` and the
        address. Its `row_filler` can then make the same draws.
        """
        return self.make(seeded_rng(self._drawing_split, address.text), tags)

    @abstractmethod
    def make(self, rng: Random, tags: dict[str, str]) -> Scenario:
        """Make one scenario of `self.split`.

        Args:
            rng: The source of all its randomness.
            tags: Tags that the scenario must have. Add "domain", "task", "combination" (the task type with
                the kinds of thing that it is about), "phrasing" (the name of the instruction's pattern), and
                any "surprises", joined by commas. `goals.goal_tags` gives the tags of a composed task.

        Returns:
            The scenario.

        Raises:
            InputError: If the random draws leave no room for a scenario. `make` is then called again with
                other draws.
        """

    def mutate(self, scenario: Scenario, rng: Random) -> Scenario:
        """Make a small edit of a scenario. The curriculum `accel` needs this.

        Args:
            scenario: A scenario that this generator made.
            rng: The source of all its randomness.

        Returns:
            A scenario that is still valid, solvable and in the same split.

        Raises:
            InputError: If the generator cannot mutate, which is the default.
        """
        raise InputError(f"scenarios of the {scenario.world} world cannot be mutated")

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        """List the tasks that a scenario contains, such as each chore of three.

        Hold-outs and audits look at these as well as at the scenario's own tags.

        Args:
            scenario: Any scenario of this generator's world.

        Returns:
            Each task, labelled as it would be if it stood alone. By default there are none.
        """
        return []

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        """List the names that a hold-out's patterns are checked against.

        Args:
            domain: One of this generator's domains.
            task: One of that domain's task types.

        Returns:
            The combinations and phrasings of that task type. By default, those in a sample of each split.
        """
        sample = [labels for labels in sampled_labels(cls) if (labels.domain, labels.task) == (domain, task)]
        return Vocabulary({labels.combination for labels in sample}, {labels.phrasing for labels in sample})

    @classmethod
    def added_tasks(cls, parameters: Mapping[str, Any]) -> Mapping[tuple[str, str], Vocabulary]:
        """List the task types that a user's `content` adds to `ontology`, so that hold-outs can name them.

        Args:
            parameters: The generator's parameters, as the user gave them.

        Returns:
            The vocabulary of each added task type, by (domain, task type). By default there are none.
        """
        return {}

    def identity(self, scenario: Scenario) -> str:
        """Return the key by which `distinct` recognises a repeat. By default it is the scenario's id."""
        return scenario.id

    def distinct(self, seed: int, wanted: int) -> Iterator[Scenario]:
        """Yield the first `wanted` scenarios of a seed's sequence, less any repeats.

        Raises:
            InputError: If the parameters are so narrow that only repeats come.
        """
        seen: set[str] = set()
        last_new_index = 0
        for index in count():
            scenario = self(seed, index)
            identity = self.identity(scenario)
            if identity not in seen:
                seen.add(identity)
                last_new_index = index
                yield scenario
            if len(seen) == wanted:
                return
            if index - last_new_index > _MAX_REPEATS_IN_A_ROW:
                raise InputError(
                    f"these parameters are too narrow for {wanted}: after {len(seen)}, only repeats come"
                )


@cache
def sampled_labels(generator_type: type[Generator[Any]]) -> set[Labels]:
    """Return the labels in a sample of each split, for a generator that lists no ontology or vocabulary."""
    labels = set[Labels]()
    for split in SPLITS:
        with suppress(InputError):  # A generator need not have every split.
            generator = generator_type(split, {})
            labels.update(labels_of(generator(0, index)) for index in range(_SAMPLES_PER_SPLIT))
    return labels
