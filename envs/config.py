"""The arguments that single and vector environments share, checked once."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

from ..core.checks import MAX_SEED as MAX_SEED
from ..core.checks import whole_number as whole_number
from ..core.errors import InputError, did_you_mean
from ..core.jit import Array
from ..core.registry import lookup
from .episode import Episode, PackedScenario, pack
from .scenario import MAX_STEPS, Scenario, as_scenario, as_scenarios
from .views import make_view
from .world import world_named

METADATA = {"render_modes": ["rgb_array"], "render_fps": 2}


@runtime_checkable
class CurriculumProtocol(Protocol):
    """What an environment needs of a curriculum."""

    world: str

    def sample(self, count: int) -> list[Scenario]: ...

    def update(self, ids: Sequence[str] | Array, successes: Any) -> None: ...

    @property
    def is_copy(self) -> bool:
        """Whether it is a copy of the one that was made, as each slot of an async vector environment has."""

    def sample_for(self, seed: int) -> Scenario:
        """The next scenario for an environment with this seed. Other seeds get other scenarios."""

    def resize(self, size: int) -> None:
        """Let the buffer hold so many scenarios."""

    def stock(self, fresh: int, size: int | None = None) -> tuple[list[Scenario], Array, Array, Array]:
        """Fill the buffer, at this size if one is given, and then take so many new scenarios into it.

        Returns its scenarios and, for each: a number that changes when it is replaced, its weight, and
        whether it has been played.
        """


class EnvConfig:
    """An environment's world, view, step limit and source of scenarios."""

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
        self.world = world
        self.max_steps = None if max_steps is None else whole_number("max_steps", max_steps, 1, MAX_STEPS)
        self.pool: tuple[Scenario, ...] = ()
        self._generator: Any = None
        self._frame_size: tuple[int, int] | None = None
        self.curriculum = curriculum
        if curriculum is not None:
            given = {"scenarios": scenarios, "split": split, **parameters}
            _check_curriculum(curriculum, world, [name for name, value in given.items() if value is not None])
        elif scenarios is None and lookup(world).builder:
            self.pool = _build(
                lookup(world).load("builder"), {**parameters, **({"split": split} if split else {})}
            )
        elif scenarios is None:
            self._generator = lookup(world).load("generator")(split or "train", parameters)
            self._generator.check_feasible()
        elif parameters or split:
            unused = next(iter(parameters), "split")
            raise InputError(f"'{unused}' is not an argument of an environment that is given its scenarios")
        else:
            self.pool = tuple(map(self._of_this_world, as_scenarios(scenarios)))
        self.view = make_view(view, world_named(world), self.pool)

    def draw(self, seed: int, index: int) -> PackedScenario:
        """The scenario of the `index`th episode after a reset with `seed`."""
        if self.pool:
            return self.view.admit(pack(self.pool[(seed + index) % len(self.pool)]))
        if self.curriculum:
            return self.fit(self.curriculum.sample_for(seed))
        return self.fit(self._generator(seed, index))

    def fit(self, generated: Scenario) -> PackedScenario:
        """A generated scenario, packed. It is seldom met again, so it is not cached."""
        return self.view.admit(PackedScenario(generated))

    def admit(self, scenario: object) -> PackedScenario:
        """A user's scenario, its dict or its id, packed. Raises `InputError` if it cannot be played here."""
        if isinstance(scenario, str):
            scenario = self._with_id(scenario)
        return self.view.admit(pack(self._of_this_world(as_scenario(scenario))))

    @property
    def longest_episode(self) -> int:
        """A number of steps that no episode's limit exceeds."""
        if self.max_steps:
            return self.max_steps
        if self.pool:
            return max(scenario.max_steps for scenario in self.pool)
        return int(self._generator.max_steps) if self._generator else MAX_STEPS

    def frame(self, episode: Episode) -> Array:
        """An episode's picture, in the one size that all of this environment's have."""
        from .frames import fitted, frame_size  # pygame loads only for those who draw.

        if self._frame_size is None:
            self._frame_size = frame_size(world_named(self.world), self.pool, episode)
        return fitted(episode.draw(), self._frame_size)

    @cached_property
    def _pool_by_id(self) -> dict[str, Scenario]:
        return {scenario.id: scenario for scenario in reversed(self.pool)}

    def _with_id(self, scenario_id: str) -> Scenario:
        if not self.pool:
            raise InputError(
                f"{scenario_id!r:.60}: an id chooses among given scenarios, and this environment has none; "
                "pass the scenario itself"
            )
        found = self._pool_by_id.get(scenario_id.strip().lower())
        if found is None:
            raise InputError(f"none of this environment's scenarios has the id {scenario_id!r:.60}")
        return found

    def _of_this_world(self, scenario: Scenario) -> Scenario:
        if scenario.world != self.world:
            raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not {self.world}")
        return scenario


def _check_curriculum(curriculum: object, world: str, others: list[str]) -> None:
    if not isinstance(curriculum, CurriculumProtocol):
        raise InputError(f"curriculum must be what afield.curriculum() returns, not {curriculum!r:.60}")
    if curriculum.world != world:
        raise InputError(f"the curriculum is of the {curriculum.world} world, not {world}")
    if others:
        raise InputError(f"'{others[0]}' is not an argument of an environment that is given a curriculum")


def _build(builder: Callable[..., Any], arguments: Mapping[str, Any]) -> tuple[Scenario, ...]:
    try:
        (signature := inspect.signature(builder)).bind(**arguments)
    except TypeError:
        wanted = [f"{one.name}=" for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        raise InputError(f"this environment takes scenarios=, or else {' and '.join(wanted)}") from None
    return as_scenarios(builder(**arguments))


def known_options(options: Mapping[str, Any] | None, *names: str) -> Mapping[str, Any]:
    for name in options or {}:
        if name not in names:
            raise InputError(f"unknown reset option {name!r}{did_you_mean(str(name), names)}")
    return options or {}
