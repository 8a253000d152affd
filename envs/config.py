"""Checks the arguments that `Env` and `VectorEnv` share, and gives both their scenarios."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any, Protocol, runtime_checkable

from ..core.checks import whole_number
from ..core.errors import InputError, did_you_mean
from ..core.jit import Array
from ..core.registry import lookup
from .episode import Episode, PackedScenario, pack
from .lazy_scenario import LazyScenario
from .scenario import MAX_STEPS, Scenario, as_scenario, as_scenarios
from .view_names import NUMBERED_VIEWS
from .views import make_view
from .world import world_named

METADATA = {"render_modes": ["rgb_array"], "render_fps": 2}
_CACHED_IDS = 2**16


@runtime_checkable
class CurriculumProtocol(Protocol):
    """What an environment needs of a curriculum. `envs` may not import the `Curriculum` class itself."""

    world: str

    def sample(self, count: int) -> list[Scenario]:
        """Return `count` scenarios to play next."""

    def deal(self, count: int, slots: int) -> tuple[list[LazyScenario], list[bool]]:
        """`sample` for a tensor batch of `slots`: return scenarios, maybe unmade, and which are replays."""

    def update(self, ids: Sequence[str] | Array, successes: Any) -> None:
        """Learn whether the episode of each of these scenarios was won. A dealt one is its own id."""

    @property
    def is_copy(self) -> bool:
        """Whether this is a copy of the user's curriculum, as in each slot of an async vector environment."""

    def for_view(self, view: str) -> None:
        """From now on, make only tasks that this view can express."""

    def sample_for(self, seed: int) -> Scenario:
        """Return the next scenario for an environment with this seed. Other seeds get other scenarios."""

    def resize(self, size: int) -> None:
        """Set the size of the buffer, which is the curriculum's store of scenarios to replay."""

    def stock(self, fresh: int, size: int | None = None) -> tuple[list[Scenario], Array, Array, Array]:
        """Fill the buffer, at this size if one is given, and then take `fresh` new scenarios into it.

        Returns the buffer's scenarios and, for each: a serial number that changes when it is replaced,
        its weight, and whether it has been played.
        """


class EnvConfig:
    """An environment's world, view, step limit and source of scenarios.

    The source is exactly one of three: a curriculum, a fixed list (`given`) or the world's generator.
    """

    def __init__(
        self,
        world: str,
        view: str,
        split: str | None,
        scenarios: Iterable[object] | None,
        curriculum: CurriculumProtocol | None,
        max_steps: int | None,
        parameters: Mapping[str, Any],
    ) -> None:
        """The arguments are `Env`'s. Raises `InputError` if one is wrong, or they do not go together."""
        self.world = world
        self.max_steps = None
        if max_steps is not None:
            self.max_steps = whole_number("max_steps", max_steps, 1, MAX_STEPS)
        self.curriculum = curriculum
        self.given: tuple[Scenario, ...] = ()
        self.generator: Any = None
        """The world's `Generator`, if that is the source. `envs` may not import the class itself."""
        self._frame_size: tuple[int, int] | None = None

        registration = lookup(world)
        if curriculum is not None:
            _check_curriculum(curriculum, world, {"scenarios": scenarios, "split": split, **parameters})
            if view in NUMBERED_VIEWS:
                curriculum.for_view(view)
        elif scenarios is not None:
            self.given = self._with_settings(as_scenarios(scenarios), split, parameters)
        elif registration.builder:
            self.given = _build(registration.load("builder"), split, parameters)
        else:
            self.generator = registration.load("generator")(split or "train", parameters).for_view(view)
            self.generator.check_feasible()
        self.view = make_view(view, world_named(world), self.given)

    def scenario_at(self, seed: int, index: int) -> PackedScenario:
        """Return the scenario of the `index`th episode after a reset with `seed`."""
        if self.given:
            scenario = self.given[(seed + index) % len(self.given)]
            return self.view.admit(pack(scenario))
        if self.curriculum:
            return self.pack_generated(self.curriculum.sample_for(seed))
        return self.view.admit(PackedScenario(*self.generator.first_state(seed, index)))

    @cached_property
    def generated_id(self) -> Callable[[int, int], str]:
        """Gives the id of the generator's scenario of a seed and index. It caches, as a bank repeats them."""
        generator = self.generator
        return lru_cache(_CACHED_IDS)(lambda seed, index: generator(seed, index).id)

    def pack_generated(self, scenario: Scenario) -> PackedScenario:
        """Pack a generated scenario. It is seldom met again, so it is not cached."""
        return self.view.admit(PackedScenario(scenario))

    def pack_chosen(self, scenario: object) -> PackedScenario:
        """Pack a user's scenario, its dict or its id. Raises `InputError` if it cannot be played here."""
        if isinstance(scenario, str):
            scenario = self._find_by_id(scenario)
        checked = self._check_world(as_scenario(scenario))
        return self.view.admit(pack(checked))

    @property
    def longest_episode(self) -> int:
        """A number of steps that no episode's limit exceeds."""
        if self.max_steps:
            return self.max_steps
        if self.given:
            return max(scenario.max_steps for scenario in self.given)
        if self.generator:
            return int(self.generator.max_steps)
        return MAX_STEPS

    def frame(self, episode: Episode) -> Array:
        """Return an episode's picture, in the one size that all of this environment's pictures have."""
        from .frames import fitted, frame_size  # pygame loads only for those who draw.

        if self._frame_size is None:
            self._frame_size = frame_size(world_named(self.world), self.given, episode)
        return fitted(episode.draw(), self._frame_size)

    def _with_settings(
        self, scenarios: Iterable[Scenario], split: str | None, parameters: Mapping[str, Any]
    ) -> tuple[Scenario, ...]:
        """Check given scenarios, and set in each the fields that the world takes as keywords."""
        known = world_named(self.world).settings
        _refuse_generator_arguments(split, [name for name in parameters if name not in known])
        checked = tuple(map(self._check_world, scenarios))
        if not parameters:
            return checked
        return tuple(scenario.model_copy(update=parameters) for scenario in checked)

    @cached_property
    def _given_by_id(self) -> dict[str, Scenario]:
        """The given scenarios by id. Scenarios that differ only in tags share an id, and the first wins."""
        return {scenario.id: scenario for scenario in reversed(self.given)}

    def _find_by_id(self, scenario_id: str) -> Scenario:
        if not self.given:
            raise InputError(
                f"{scenario_id!r:.60}: an id chooses among given scenarios, and this environment has none; "
                "pass the scenario itself"
            )
        scenario = self._given_by_id.get(scenario_id.strip().lower())
        if scenario is None:
            raise InputError(f"none of this environment's scenarios has the id {scenario_id!r:.60}")
        return scenario

    def _check_world(self, scenario: Scenario) -> Scenario:
        if scenario.world != self.world:
            raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not {self.world}")
        return scenario

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in self.__dict__.items() if name != "generated_id"}


def known_options(options: Mapping[str, Any] | None, *names: str) -> Mapping[str, Any]:
    """Return `reset`'s options, or {} for None. Raises `InputError` for a key that is not in `names`."""
    if not options:
        return {}
    for name in options:
        if name not in names:
            raise InputError(f"unknown reset option {name!r}{did_you_mean(str(name), names)}")
    return options


def _check_curriculum(curriculum: object, world: str, other_arguments: Mapping[str, Any]) -> None:
    if not isinstance(curriculum, CurriculumProtocol):
        raise InputError(f"curriculum must be what afield.curriculum() returns, not {curriculum!r:.60}")
    if curriculum.world != world:
        raise InputError(f"the curriculum is of the {curriculum.world} world, not {world}")
    for name, value in other_arguments.items():
        if value is not None:
            raise InputError(f"'{name}' is not an argument of an environment that is given a curriculum")


def _refuse_generator_arguments(split: str | None, parameters: Iterable[str]) -> None:
    names = list(parameters)
    if split:
        names.append("split")
    if names:
        raise InputError(f"'{names[0]}' is not an argument of an environment that is given its scenarios")


def _build(
    builder: Callable[..., Any], split: str | None, parameters: Mapping[str, Any]
) -> tuple[Scenario, ...]:
    """Call a world's builder with an environment's arguments, and return the scenarios that it makes."""
    arguments = dict(parameters)
    if split:
        arguments["split"] = split
    signature = inspect.signature(builder)
    try:
        signature.bind(**arguments)
    except TypeError:
        named = [name for name, known in signature.parameters.items() if known.kind != known.VAR_KEYWORD]
        wanted = " and ".join(f"{name}=" for name in named)
        raise InputError(f"this environment takes scenarios=, or else {wanted}") from None
    return as_scenarios(builder(**arguments))
