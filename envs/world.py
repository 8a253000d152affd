"""What a world gives to the shared environments. Limits, resets, seeds and snapshots are not its concern."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from gymnasium import spaces

from ..core.errors import InputError
from ..core.jit import Array
from ..core.registry import lookup
from .scenario import Scenario

STATUS = np.dtype(
    [
        ("reward", "f8"),
        ("progress", "f8"),
        ("steps", "i4"),
        ("limit", "i4"),
        ("refusal", "u1"),
        ("ending", "u1"),
    ],
    align=True,
)
"""A row a slot. A world's step reads `steps`, which counts that step, and `limit`, and writes the rest."""
VIEWS = ("text", "facts", "tensor", "pixels")
Target = tuple[str, Sequence[int]]
"""Something in a picture: the words by which commands name it, and its left, top, width and height."""


class Ending(IntEnum):
    NONE = 0
    WON = 1
    LOST = 2


S = TypeVar("S", bound=Scenario)
A = TypeVar("A")
"""A world's named tuple of arrays."""
A_in = TypeVar("A_in", contravariant=True)


class Dialogue(Protocol[A_in]):
    """One scenario in words, for a batch of one. It keeps no state, so episodes share it."""

    def opening(self, arrays: A_in) -> str: ...

    def commands(self, arrays: A_in) -> dict[str, Any]:
        """Those that would not be refused, each with whatever spares `step` from reading it again."""

    def step(self, arrays: A_in, status: Array, command: str, admissible: dict[str, Any]) -> tuple[str, str]:
        """Carry out any string. Return the observation, and why it did nothing (or "")."""


class Tensors(Protocol[A_in]):
    """Numeric spaces of a fixed size, for a batch of any scenarios that fit them."""

    observation_space: spaces.Dict
    action_space: "spaces.Discrete[np.int64]"
    refusals: Sequence[str]
    """What each of `STATUS`'s refusal codes means."""

    def admit(self, arrays: A_in) -> None:
        """Raise `InputError` if a packed scenario does not fit."""

    def step(self, arrays: A_in, status: Array, actions: Array) -> None: ...

    def observe(self, arrays: A_in) -> tuple[dict[str, Array], Array]:
        """New arrays of observations and of action masks, which are `int8` as Gymnasium samples with."""


class World(ABC, Generic[S, A]):
    scenario_type: type[S]
    domain: str | None = None
    """The PDDL domain's text, unless each scenario brings its own."""
    views: tuple[str, ...] = VIEWS
    """A world that lacks some leaves out their methods: `facts`, `tensors` and `look`."""
    pixels: tuple[int, int]
    """The height and width of the pixel view."""
    frame: tuple[int, int] | None = None
    """The height and width that `render` fits each of `draw`'s pictures into. By default, the first one's."""

    # Every array has a batch axis, and a batch pads them with zeros. Those not named here are fixed.
    state: tuple[str, ...]
    """The arrays that a step changes."""
    trail: tuple[str, ...] = ()
    """Those of them that only pictures read. Snapshots keep them, and state keys leave them out."""
    shared: tuple[str, ...] = ()
    """Read-only fields with no batch axis, which a batch does not copy."""
    keys: Mapping[str, str] = {}
    """Text commands for a person who plays, by pygame's names of keys that type nothing."""

    @abstractmethod
    def pack(self, scenario: S, status: Array) -> A:
        """The scenario's start as a batch of one, no larger than it needs. Sets the status's `progress`."""

    @abstractmethod
    def text(self, scenario: S) -> Dialogue[A]: ...

    def facts(self, scenario: S) -> Dialogue[A]:
        raise NotImplementedError

    def tensors(self, packed: Sequence[A]) -> Tensors[A]:
        """Spaces that fit these scenarios and all generated ones."""
        raise NotImplementedError

    def look(self, scenario: S, arrays: A) -> Array:
        """What the agent can see, as an RGB image of the size `pixels`."""
        raise NotImplementedError

    @abstractmethod
    def draw(self, scenario: S, arrays: A, command: str, reply: str) -> Array:
        """The episode so far for an onlooker, as an RGB image whose size depends only on the scenario."""

    def problem(self, scenario: S) -> str:
        """The scenario as a PDDL problem for `domain`, with nothing hidden."""
        raise InputError(f"the {scenario.world} world has no PDDL")

    def targets(self, scenario: S, arrays: A) -> Sequence[Target]:
        """What a person can click on in the picture that `draw` gives."""
        return ()

    def markup(self, scenario: S, arrays: A, command: str) -> str | None:
        """Where the state is a page: its HTML and style, with `data-marked` on what the command aims at."""
        return None

    def sights(self, scenario: S, arrays: A, reply: str) -> Iterable[Hashable]:
        """What the agent is shown that it could not have foreseen. To meet a new one is to explore."""
        return (reply,)

    def situation(self, arrays: A) -> bytes:
        """The state without any record of the way to it. To come back to one is to go in a circle."""
        return b"".join(getattr(arrays, name).tobytes() for name in self.state if name not in self.trail)


def copied(arrays: Any, names: Iterable[str]) -> Any:
    """A world's arrays with these ones copied, so that a step leaves the originals alone."""
    return arrays._replace(**{name: getattr(arrays, name).copy() for name in names})


def world_named(name: str) -> World[Any, Any]:
    world: World[Any, Any] = lookup(name).load("world")
    return world


def domain(world: str) -> str:
    """The text of a world's PDDL domain."""
    if (text := world_named(world).domain) is None:
        raise InputError(f"the {world} world has no one domain: each scenario has its own")
    return text
