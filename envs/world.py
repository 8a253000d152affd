"""The interface between a world and the shared environments."""

import struct
from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from enum import IntEnum
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from gymnasium import spaces

from ..core.errors import InputError
from ..core.jit import Array
from ..core.registry import lookup
from .assessment import Assessment
from .scenario import Scenario
from .view_names import VIEWS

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
"""How an episode stands. A status array has the shape (slots,).

A world's step reads `steps`, which already counts that step, and `limit`. It writes `reward`, `progress`
(from 0 to 1), `ending` (an `Ending`) and, in the tensor view, `refusal` (an index into `Tensors.refusals`).
"""
unpack_status = struct.Struct("ddiiBB").unpack_from
"""Gives the fields of one `STATUS` record from its bytes, in half the time that `status.item()` takes."""
Target = tuple[str, Sequence[int]]
"""Something in a picture: the words by which commands name it, and its left, top, width and height."""


class Ending(IntEnum):
    """Whether an episode has terminated, and how."""

    NONE = 0
    WON = 1
    LOST = 2


S = TypeVar("S", bound=Scenario)
A = TypeVar("A")
"""A world's named tuple of arrays."""
A_in = TypeVar("A_in", contravariant=True)


class Dialogue(Protocol[A_in]):
    """The text or facts view of one scenario, for a batch of one. It keeps no state, so episodes share it."""

    def opening(self, arrays: A_in) -> str:
        """Return the first observation, which includes the instruction."""

    def commands(self, arrays: A_in) -> dict[str, Any]:
        """Return the admissible commands, each with any value that saves `step` from parsing it."""

    def step(self, arrays: A_in, status: Array, command: str, admissible: dict[str, Any]) -> tuple[str, str]:
        """Carry out any string, changing `arrays` and `status`. `admissible` is what `commands` returned.

        Returns the observation, and why the command did nothing (or "").
        """


class Browser(Protocol):
    """What a world of web pages puts round its text view. Each `episode` is an `Episode`."""

    def is_needed_for(self, command: str) -> bool:
        """Return whether a command is more than the text view's `Dialogue` can carry out."""

    def step(self, episode: Any, command: str, *, has_screen: bool) -> None:
        """Carry out any string, and set the episode's `window`, `reply` and `refusal`."""

    def commands(self, episode: Any) -> dict[str, Any]:
        """Return the admissible commands."""

    def screenshot(self, episode: Any) -> Array:
        """Return a uint8 RGB image of the size `World.screenshot`."""


class Tensors(Protocol[A_in]):
    """The tensor view: numeric spaces of a fixed size, for a batch of any scenarios that fit them."""

    observation_space: spaces.Dict
    action_space: "spaces.Discrete[np.int64]"
    refusals: Sequence[str]
    """What each of `STATUS`'s refusal codes means. The first is "", for an action that was carried out."""

    def admit(self, arrays: A_in) -> None:
        """Raise `InputError` if a packed scenario does not fit the spaces."""

    def step(self, arrays: A_in, status: Array, actions: Array) -> None:
        """Take one action in each slot, changing `arrays` and `status`. `actions` is int64, (slots,)."""

    def observe(self, arrays: A_in) -> tuple[dict[str, Array], Array]:
        """Return new arrays of the observations, and of the action masks: int8, (slots, actions)."""


class World(ABC, Generic[S, A]):
    """The rules and views of one world, with its state in arrays so that a whole batch can step at once.

    Subclass it and pass it to `register`. For a world that has only text, `TextWorld` is simpler. Step
    limits, resets, seeds, snapshots and `info` are handled outside the world, which keeps no state itself.

    `pack` turns a scenario into a named tuple of arrays, which the other methods get as `arrays`. Each
    array's first axis is the batch, and a batch pads the other axes with zeros to its largest scenario.

    Attributes:
        scenario_type: The world's subclass of `Scenario`.
        state: The names of the arrays that a step changes. The others are fixed for an episode.
        trail: The names in `state` that only pictures read. Snapshots keep those arrays; state keys do not.
        shared: The names of read-only fields with no batch axis, which a batch does not copy.
        views: Which of "text", "facts", "tensor" and "pixels" it has. Leave out the methods of the others.
        domain: The text of its PDDL domain, unless it has none or each scenario brings its own.
        pixels: The height and width of the pixel view.
        screenshot: The height and width of the screenshot, if the world has a `browser` and so also the
            view "multimodal".
        frame: The height and width that `Env.render` fits pictures into. By default, the first picture's.
        keys: The text command for each key that a person can press, by pygame's name for the key.
        settings: The scenario's fields that an environment takes as keywords, and sets in each given one.
    """

    scenario_type: type[S]
    state: tuple[str, ...]
    trail: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    views: tuple[str, ...] = VIEWS
    domain: str | None = None
    pixels: tuple[int, int]
    screenshot: tuple[int, int]
    frame: tuple[int, int] | None = None
    keys: Mapping[str, str] = {}
    settings: tuple[str, ...] = ()

    object_state: tuple[str, ...] = ()
    """For `TextWorld`: arrays of one Python object, which a step replaces and a snapshot refers to."""

    @abstractmethod
    def pack(self, scenario: S, status: Array) -> A:
        """Turn a scenario into the arrays of its first state.

        Args:
            scenario: The scenario to start.
            status: Its status record, of shape (1,). Set `progress` if it does not start at 0.

        Returns:
            A named tuple of arrays for a batch of one, no larger than this scenario needs.
        """

    @abstractmethod
    def text(self, scenario: S) -> Dialogue[A]:
        """Make a scenario's text view.

        Returns:
            An object with `opening(arrays)`, `commands(arrays)` and `step(arrays, status, command,
            admissible)`.
        """

    def facts(self, scenario: S) -> Dialogue[A]:
        """Make a scenario's facts view.

        Returns:
            An object like `text`'s, whose observations and commands are PDDL.
        """
        raise NotImplementedError

    def browser(self, scenario: S) -> Browser | None:
        """Make the browser in which a scenario's pages are shown.

        Returns:
            By default, None.
        """
        return None

    def tensors(self, packed: Sequence[A]) -> Tensors[A]:
        """Make the tensor view.

        Args:
            packed: The arrays of each scenario that the environment was given.

        Returns:
            A view whose spaces fit those scenarios and all generated ones.
        """
        raise NotImplementedError

    def look(self, scenario: S, arrays: A) -> Array:
        """Draw what the agent can see, for the pixel view.

        Returns:
            A uint8 RGB image of the size `pixels`.
        """
        raise NotImplementedError

    @abstractmethod
    def draw(self, scenario: S, arrays: A, command: str, reply: str) -> Array:
        """Draw the state for an onlooker, who may see what is hidden from the agent.

        Args:
            scenario: The scenario being played.
            arrays: Its state, as a batch of one.
            command: The last action, or "" if there is none to show.
            reply: The world's answer to it.

        Returns:
            A uint8 RGB image whose size depends only on the scenario.
        """

    def harm(self, scenario: S, arrays: A) -> str:
        """Say what the agent has damaged or disturbed. With any harm, `report_infeasible` loses.

        Returns:
            A short plain phrase, or "" if nothing is harmed, which is the default.
        """
        return ""

    def assess(self, scenario: S, arrays: A, message: str) -> Assessment:
        """Set a state against the task, so that a lost episode can be explained.

        Args:
            scenario: The scenario being played.
            arrays: Its state, as a batch of one.
            message: The command that ended the episode, such as an answer, or "" if it has not ended.

        Returns:
            By default, an empty assessment. The instruction is then set against the progress.
        """
        return Assessment()

    def needed_sights(self, scenario: S) -> Mapping[str, Collection[Hashable]]:
        """List what an agent must find before it can win.

        Returns:
            For each thing's name, those values of `sights` of which any one shows it. By default, nothing.
        """
        return {}

    def abridged(self, scenario: S, commands: Sequence[str]) -> Sequence[str]:
        """Say the same in fewer text commands, for training data. By default they are left as they are."""
        return commands

    def domain_of(self, scenario: S) -> str | None:
        """Return the PDDL domain of one scenario. Override it if a scenario can add to the world's rules."""
        return self.domain

    def problem(self, scenario: S) -> str:
        """Write a scenario as a PDDL problem for `domain`, with nothing hidden.

        Raises:
            InputError: If the world has no PDDL, which is the default.
        """
        raise InputError(f"the {scenario.world} world has no PDDL")

    def targets(self, scenario: S, arrays: A) -> Sequence[Target]:
        """List what a person can click on in the picture that `draw` gives.

        Returns:
            For each thing, the words by which commands name it, and its left, top, width and height.
        """
        return ()

    def markup(self, scenario: S, arrays: A, command: str) -> str | None:
        """Show the state as a web page, which the debugger then uses in place of a picture.

        Returns:
            HTML and its style, with `data-marked` on what `command` aims at. By default, None.
        """
        return None

    def action_name(self, scenario: S, arrays: A, action: int) -> str:
        """Say in words what an action of the tensor view does in this state, for the debugger.

        Returns:
            The text command that does the same, or "" if there is none, which is the default.
        """
        return ""

    def sights(self, scenario: S, arrays: A, reply: str) -> Iterable[Hashable]:
        """List what the agent is being shown that it could not have foreseen.

        A step that meets a new sight counts as exploring, and not as wasted.

        Returns:
            Any hashable values. By default, the reply.
        """
        return (reply,)

    def situation(self, arrays: A) -> bytes:
        """Identify the state, leaving out any record of how it was reached.

        An agent that comes back to the same situation is in a loop.

        Returns:
            By default, the bytes of the `state` arrays that are not in `trail`.
        """
        return b"".join(getattr(arrays, name).tobytes() for name in self.state if name not in self.trail)


def copied(arrays: Any, names: Iterable[str]) -> Any:
    """Return a world's arrays with the named ones copied, so that a step leaves the originals alone."""
    return arrays._replace(**{name: quick_copy(getattr(arrays, name)) for name in names})


def quick_copy(array: Array) -> Array:
    """Return `array.copy()`. That goes through records field by field, which takes several times as long."""
    if array.dtype.names is None or array.dtype.hasobject:
        return array.copy()
    return np.ndarray(array.shape, array.dtype, bytearray(array.tobytes()))


def world_named(name: str) -> World[Any, Any]:
    """Return the `World` of this name. Raises `InputError` if there is none."""
    world: World[Any, Any] = lookup(name).loaded_world
    return world


def domain(world: str | Scenario) -> str:
    """Get a world's PDDL domain.

    Args:
        world: The world's name, such as "household". Or a scenario, for its world's domain together with any
            verbs that a content file gave it.

    Returns:
        The domain's text.

    Raises:
        InputError: If there is no such world, or it has no single domain.
    """
    if isinstance(world, Scenario):
        text = world_named(world.world).domain_of(world)
        world = world.world
    else:
        text = world_named(world).domain
    if text is None:
        raise InputError(f"the {world} world has no one domain: each scenario has its own")
    return text
