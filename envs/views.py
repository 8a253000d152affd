"""The four ways in which an agent can meet an episode: text, facts, tensors and pixels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from ..core.errors import InputError, did_you_mean
from ..core.jit import Array
from .episode import Episode, PackedScenario, pack
from .scenario import Scenario
from .spaces import any_text
from .world import VIEWS as VIEWS
from .world import Ending, World

_INTEGERS = int, np.integer
_GOING_ON, _WON = Ending.NONE.value, Ending.WON.value
_OVER = "The episode is over."


class View(ABC):
    observation_space: Space[Any]
    action_space: Space[Any]
    signature: str
    """Equal for views in which each action means the same."""

    def admit(self, packed: PackedScenario) -> PackedScenario:
        """Return the scenario, unless it does not fit this view's spaces."""
        return packed

    @abstractmethod
    def _act(self, episode: Episode, action: Any) -> None: ...

    @abstractmethod
    def _see(self, episode: Episode) -> tuple[Any, dict[str, Any]]: ...

    def step(self, episode: Episode, action: Any) -> None:
        if episode.status.item()[-1] != _GOING_ON:
            episode.status["reward"], episode.reply, episode.refusal = 0, _OVER, _OVER
        else:
            self._act(episode, action)

    def observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        """The observation and info."""
        observation, info = self._see(episode)
        _, progress, _, _, _, ending = episode.status.item()
        info["success"], info["progress"], info["refusal"] = ending == _WON, progress, episode.refusal
        return observation, info


class WordView(View):
    """The text view or the facts view."""

    def __init__(self, name: str) -> None:
        self._name = self.signature = name
        self.observation_space, self.action_space = any_text(1 << 18), any_text(200)

    def _act(self, episode: Episode, action: Any) -> None:
        if not isinstance(action, str):
            raise InputError(f"an action in the {self._name} view is a string, not {action!r:.60}")
        episode.steps[0] += 1
        episode.moves.append((self.signature, action))
        episode.command = action
        dialogue = getattr(episode.packed, self._name)
        admissible, episode.admissible = episode.admissible or dialogue.commands(episode.arrays), None
        episode.reply, episode.refusal = dialogue.step(episode.arrays, episode.status, action, admissible)

    def _see(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        dialogue = getattr(episode.packed, self._name)
        text = episode.reply or dialogue.opening(episode.arrays)
        episode.admissible = dialogue.commands(episode.arrays)
        return text, {"admissible_commands": sorted(episode.admissible)}


class TensorView(View):
    def __init__(self, world: World[Any, Any], scenarios: Sequence[Scenario]) -> None:
        self.tensors = world.tensors([pack(scenario).arrays for scenario in scenarios])
        self.observation_space, self.action_space = self.tensors.observation_space, self.tensors.action_space
        self._each = np.arange(self.tensors.action_space.n, dtype=np.int64).reshape(-1, 1)
        self._count = int(self.tensors.action_space.n)
        sizes = [spaces.flatdim(part) for part in self.tensors.observation_space.values()]
        self.signature = " ".join(map(str, ["tensor", self._count, *sizes]))

    def admit(self, packed: PackedScenario) -> PackedScenario:
        try:
            self.tensors.admit(packed.arrays)
        except InputError as error:
            raise InputError(
                f"scenario {packed.scenario.id} does not fit this environment: {error}"
            ) from None
        return packed

    def checked(self, actions: Any, shape: tuple[int, ...]) -> Array:
        """Actions as kernels take them. Kernels check no bounds."""
        try:
            array = np.asarray(actions)
        except ValueError:  # Lists of unequal lengths.
            array = np.empty(0)
        if (
            array.shape != shape
            or array.dtype.kind not in "iu"
            or array.min() < 0
            or array.max() >= self._count
        ):
            wanted = f"{shape[0]} integers" if shape else "an integer"
            raise InputError(
                f"expected {wanted} from 0 to {self._count - 1} to act with, not {actions!r:.60}"
            )
        return np.array(array, np.int64, ndmin=1)

    def _act(self, episode: Episode, action: Any) -> None:
        plain = isinstance(action, _INTEGERS) and 0 <= action < self._count
        actions = self._each[int(action)] if plain else self.checked(action, ())
        episode.steps[0] += 1
        self.tensors.step(episode.arrays, episode.status, actions)
        episode.moves.append((self.signature, actions.item()))
        episode.command, episode.reply = f"action {action}", ""
        episode.refusal = self.tensors.refusals[episode.status.item()[-2]]

    def _see(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        observations, masks = self.tensors.observe(episode.arrays)
        return {name: array[0] for name, array in observations.items()}, {"action_mask": masks[0]}


class PixelView(TensorView):
    def __init__(self, world: World[Any, Any], scenarios: Sequence[Scenario]) -> None:
        super().__init__(world, scenarios)
        self.observation_space = spaces.Box(0, 255, (*world.pixels, 3), np.uint8)

    def _see(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        packed = episode.packed
        return packed.world.look(packed.scenario, episode.arrays), super()._see(episode)[1]


def make_view(name: str, world: World[Any, Any], scenarios: Sequence[Scenario]) -> View:
    if name not in VIEWS:
        raise InputError(f"unknown view {name!r}{did_you_mean(str(name), VIEWS)}")
    if name not in world.views:
        raise InputError(f"this world has no {name} view; it has only: {', '.join(world.views)}")
    if name in ("text", "facts"):
        return WordView(name)
    return (TensorView if name == "tensor" else PixelView)(world, scenarios)
