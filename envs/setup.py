"""The arguments that single and vector environments share, checked once."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any, Protocol, runtime_checkable

from ..core.errors import InputError, nearest
from ..core.jit import Array
from ..core.registry import lookup
from .episode import Packed, pack
from .scenario import MOST_STEPS, Scenario, as_scenario, as_scenarios
from .views import make_view
from .world import world_named

MOST_SEED = 2**64
METADATA = {"render_modes": ["rgb_array"], "render_fps": 2}


@runtime_checkable
class Teacher(Protocol):
    """What an environment needs of a curriculum."""

    world: str

    def sample(self, count: int) -> list[Scenario]: ...

    def update(self, ids: Sequence[str] | Array, successes: Any) -> None: ...

    def _stock(self, size: int | None, fresh: int) -> tuple[list[Scenario], Array, Array, Array]:
        """Fill a buffer of this size, then take so many new scenarios into it.

        Returns its scenarios and, for each: a number that changes when it is replaced, its weight, and
        whether it has been played.
        """


class Setup:
    def __init__(
        self,
        world: str,
        view: str,
        split: str | None,
        scenarios: Iterable[object] | None,
        curriculum: Teacher | None,
        max_steps: int | None,
        render_mode: str | None,
        parameters: Mapping[str, Any],
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"the only render_mode is 'rgb_array', not {render_mode!r}")
        self.world = world
        self.max_steps = None if max_steps is None else whole_number("max_steps", max_steps, 1, MOST_STEPS)
        self.pool: tuple[Scenario, ...] = ()
        self._generate: Callable[[int, int], Scenario]
        self.curriculum = curriculum
        if curriculum is not None:
            given = {"scenarios": scenarios, "split": split, **parameters}
            _check_curriculum(curriculum, world, [name for name, value in given.items() if value is not None])
        elif scenarios is None and lookup(world).builder:
            self.pool = _build(
                lookup(world).load("builder"), {**parameters, **({"split": split} if split else {})}
            )
        elif scenarios is None:
            self._generate = lookup(world).load("generator")(split or "train", parameters)
        elif unused := [*parameters, *(["split"] if split else [])]:
            raise InputError(
                f"'{unused[0]}' is not an argument of an environment that is given its scenarios"
            )
        else:
            self.pool = tuple(map(self._of_this_world, as_scenarios(scenarios)))
        self.view = make_view(view, world_named(world), self.pool)

    def draw(self, seed: int, index: int) -> Packed:
        """The scenario of the `index`th episode after a reset with `seed`."""
        if self.pool:
            return self.view.admit(pack(self.pool[(seed + index) % len(self.pool)]))
        return self.fit(self.curriculum.sample(1)[0] if self.curriculum else self._generate(seed, index))

    def fit(self, generated: Scenario) -> Packed:
        return self.view.admit(Packed(generated))

    def admit(self, scenario: object) -> Packed:
        return self.view.admit(pack(self._of_this_world(as_scenario(scenario))))

    def _of_this_world(self, scenario: Scenario) -> Scenario:
        if scenario.world != self.world:
            raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not {self.world}")
        return scenario


def _check_curriculum(curriculum: object, world: str, others: list[str]) -> None:
    if not isinstance(curriculum, Teacher):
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


def whole_number(name: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or not least <= int(value) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r:.60}")
    return int(value)


def known_options(options: Mapping[str, Any] | None, *names: str) -> Mapping[str, Any]:
    for name in options or {}:
        if name not in names:
            raise InputError(f"unknown reset option {name!r}{nearest(str(name), names)}")
    return options or {}
