"""The ways in which an agent observes and acts on an episode: text, facts, tensors, pixels, multimodal."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from gymnasium import Space, spaces

from ..core.errors import InputError, did_you_mean
from ..core.jit import Array
from .episode import Episode, PackedScenario, pack
from .infeasible import is_report, judge_report
from .scenario import Scenario
from .spaces import any_text
from .view_names import ALL_VIEWS
from .world import STATUS, Browser, Ending, World, unpack_status

_MAX_OBSERVATION_LETTERS = 2**18
_MAX_SAMPLED_ACTION_LETTERS = 200
_EPISODE_IS_OVER = "The episode is over."
_INTEGER_TYPES = (int, np.integer)

# Each step reads the status as a plain tuple, which is several times quicker than by a field's name, and
# compares with plain integers, which is quicker than with an enum's members.
_REFUSAL_FIELD = list(STATUS.names or ()).index("refusal")
_ENDING_FIELD = list(STATUS.names or ()).index("ending")
_NOT_ENDED = Ending.NONE.value
_WON = Ending.WON.value


class View(ABC):
    """Turns actions into changes of an episode, and an episode into observations. It holds no episode."""

    observation_space: Space[Any]
    action_space: Space[Any]
    signature: str
    """A text that two views share if each action means the same in both, such as "text" or "facts"."""

    def admit(self, packed: PackedScenario) -> PackedScenario:
        """Return the scenario. Raises `InputError` if it does not fit this view's spaces."""
        return packed

    def step(self, episode: Episode, action: Any) -> None:
        """Take an action, unless the episode has terminated."""
        if unpack_status(episode.status.tobytes())[_ENDING_FIELD] == _NOT_ENDED:
            self._act(episode, action)
        else:
            episode.status["reward"] = 0
            episode.reply = episode.refusal = _EPISODE_IS_OVER

    def observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        """Return the observation and the info."""
        observation, info = self._observe(episode)
        _reward, progress, _steps, _limit, _refusal, ending = unpack_status(episode.status.tobytes())
        info["success"] = ending == _WON
        info["progress"] = progress
        info["refusal"] = episode.refusal
        return observation, info

    @abstractmethod
    def _act(self, episode: Episode, action: Any) -> None:
        """Check the action, count the step, carry it out and record it."""

    @abstractmethod
    def _observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        """Return the observation, and an info with just the legal actions."""


class WordView(View):
    """The text view or the facts view. Observations and actions are strings."""

    def __init__(self, name: str) -> None:
        """`name` is "text" or "facts", which is also the `PackedScenario` attribute with its dialogue."""
        self._name = name
        self.signature = name
        self.observation_space = any_text(_MAX_OBSERVATION_LETTERS)
        self.action_space = any_text(_MAX_SAMPLED_ACTION_LETTERS)

    def _act(self, episode: Episode, action: Any) -> None:
        if not isinstance(action, str):
            raise InputError(f"an action in the {self.signature} view is a string, not {action!r:.60}")
        episode.steps[0] += 1
        episode.command = action
        if is_report(action) and episode.packed.scenario.takes_reports:
            judge_report(episode)
        else:
            self._carry_out(episode, action)
        episode.moves.append((self.signature, action))

    def _carry_out(self, episode: Episode, command: str) -> None:
        dialogue = getattr(episode.packed, self._name)
        admissible = episode.admissible or dialogue.commands(episode.arrays)
        episode.admissible = None  # The step is about to make the cached commands stale.
        if episode.window or command not in admissible:
            browser = self._browser_of(episode)
            if browser and (episode.window or browser.is_needed_for(command)):
                browser.step(episode, command, has_screen=False)
                return
        episode.reply, episode.refusal = dialogue.step(episode.arrays, episode.status, command, admissible)

    def _observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        dialogue = getattr(episode.packed, self._name)
        text = episode.reply or dialogue.opening(episode.arrays)
        browser = self._browser_of(episode) if episode.window else None
        episode.admissible = browser.commands(episode) if browser else dialogue.commands(episode.arrays)
        return text, {"admissible_commands": sorted(episode.admissible)}

    def _browser_of(self, episode: Episode) -> Browser | None:
        return episode.packed.browser if self._name == "text" else None


class MultimodalView(WordView):
    """The text view with a screenshot beside it. Actions are strings, and may give a point on the screen."""

    def __init__(self, world: World[Any, Any]) -> None:
        super().__init__("text")
        self.signature = "multimodal"
        screenshots = spaces.Box(0, 255, (*world.screenshot, 3), np.uint8)
        self.observation_space = spaces.Dict(text=self.observation_space, screenshot=screenshots)

    def admit(self, packed: PackedScenario) -> PackedScenario:
        if packed.browser is None:
            raise InputError(f"scenario {packed.scenario.id} has no screen, and so no multimodal view")
        return packed

    def _carry_out(self, episode: Episode, command: str) -> None:
        assert episode.packed.browser
        episode.packed.browser.step(episode, command, has_screen=True)

    def _observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        assert episode.packed.browser
        text, info = super()._observe(episode)
        return {"text": text, "screenshot": episode.packed.browser.screenshot(episode)}, info


def text_of(observation: Any) -> str | None:
    """Return the text of an observation in any view, or None if it has none."""
    if isinstance(observation, dict):
        observation = observation.get("text")
    return observation if isinstance(observation, str) else None


@runtime_checkable
class ThreadSafeTensors(Protocol):
    """`Tensors` whose `step` and `observe_into` can run in several threads, on different rows of a batch."""

    def observe_into(self, arrays: Any, observations: Mapping[str, Array], masks: Array) -> None:
        """Write what `observe` would return into these arrays, which start as zeros."""


class TensorView(View):
    """Observations are dicts of integer arrays, and actions are numbers."""

    def __init__(self, world: World[Any, Any], scenarios: Sequence[Scenario]) -> None:
        """Make spaces that fit these scenarios and all generated ones."""
        self.tensors = world.tensors([pack(scenario).arrays for scenario in scenarios])
        self.observation_space = self.tensors.observation_space
        self.action_space = self.tensors.action_space
        self._action_count = int(self.tensors.action_space.n)
        self._action_arrays = np.arange(self._action_count, dtype=np.int64).reshape(-1, 1)
        """int64, (actions, 1): each action as a batch of one, so that a step need not make it."""
        sizes = [spaces.flatdim(part) for part in self.tensors.observation_space.values()]
        self.signature = " ".join(map(str, ["tensor", self._action_count, *sizes]))

    def admit(self, packed: PackedScenario) -> PackedScenario:
        try:
            if packed.scenario.needs_words:
                raise InputError(f"{packed.scenario.needs_words}, which numbered actions cannot express")
            self.tensors.admit(packed.arrays)
        except InputError as error:
            raise InputError(
                f"scenario {packed.scenario.id} does not fit this environment: {error}"
            ) from None
        return packed

    def blank_observations(self, slots: int) -> tuple[dict[str, Array], Array]:
        """Return arrays for a batch's observations and action masks, with no values set."""
        observations = {
            name: np.empty((slots, *(space.shape or ())), space.dtype)
            for name, space in self.tensors.observation_space.items()
        }
        return observations, np.empty((slots, self._action_count), np.int8)

    def checked_actions(self, actions: Any, shape: tuple[int, ...]) -> Array:
        """Return actions as kernels take them: int64, (slots,). `shape` is (slots,), or () for one action.

        Kernels check no bounds, so this raises `InputError` for anything outside the action space.
        """
        try:
            array = np.asarray(actions)
        except ValueError:  # Lists of unequal lengths.
            array = np.empty(0)
        if array.shape == shape and array.dtype.kind in "iu":
            checked = np.array(array, np.int64, ndmin=1)
            if checked.view(np.uint64).max() < self._action_count:  # Unsigned, a negative number is huge.
                return checked
        wanted = f"{shape[0]} integers" if shape else "an integer"
        raise InputError(
            f"expected {wanted} from 0 to {self._action_count - 1} to act with, not {actions!r:.60}"
        )

    def _act(self, episode: Episode, action: Any) -> None:
        if isinstance(action, _INTEGER_TYPES) and 0 <= action < self._action_count:
            actions = self._action_arrays[int(action)]
        else:
            actions = self.checked_actions(action, ())
        episode.steps[0] += 1
        self.tensors.step(episode.arrays, episode.status, actions)
        episode.moves.append((self.signature, actions.item()))
        episode.command = f"action {action}"
        episode.reply = ""
        episode.refusal = self.tensors.refusals[unpack_status(episode.status.tobytes())[_REFUSAL_FIELD]]

    def _observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        observations, masks = self.tensors.observe(episode.arrays)
        return {name: array[0] for name, array in observations.items()}, {"action_mask": masks[0]}


class PixelView(TensorView):
    """Observations are RGB images, and actions are those of the tensor view."""

    def __init__(self, world: World[Any, Any], scenarios: Sequence[Scenario]) -> None:
        super().__init__(world, scenarios)
        self.observation_space = spaces.Box(0, 255, (*world.pixels, 3), np.uint8)

    def _observe(self, episode: Episode) -> tuple[Any, dict[str, Any]]:
        packed = episode.packed
        picture = packed.world.look(packed.scenario, episode.arrays)
        _, info = super()._observe(episode)
        return picture, info


def make_view(name: str, world: World[Any, Any], scenarios: Sequence[Scenario]) -> View:
    """Return a world's view of this name, with spaces that fit these scenarios and all generated ones.

    Raises `InputError` if the world has no such view.
    """
    if name not in ALL_VIEWS:
        raise InputError(f"unknown view {name!r}{did_you_mean(str(name), ALL_VIEWS)}")
    if name not in world.views:
        raise InputError(f"this world has no {name} view; it has only: {', '.join(world.views)}")
    if name == "tensor":
        return TensorView(world, scenarios)
    if name == "pixels":
        return PixelView(world, scenarios)
    if name == "multimodal":
        return MultimodalView(world)
    return WordView(name)
