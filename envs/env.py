"""The one Gymnasium environment, for every world and view."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec
from gymnasium.error import ResetNeeded

from ..core.errors import InputError
from .config import METADATA, CurriculumProtocol, EnvConfig, known_options
from .episode import Episode, PackedScenario, Snapshot
from .scenario import Scenario
from .stored_snapshot import replay_snapshot
from .world import Ending, unpack_status

_NOT_ENDED = Ending.NONE.value


class Env(gymnasium.Env[Any, Any]):
    """What `gymnasium.make` returns for each of afield's ids.

    It plays the `scenarios` that it is given, or those that a `curriculum` chooses, or else a newly generated
    one in each episode. An episode is a pure function of its scenario and actions.

    Every `info`, at a reset and at each step, has these keys:

    - `admissible_commands` in the text and facts views, or `action_mask` in the others: the legal actions.
    - `success`: whether the episode is won.
    - `progress`: from 0 to 1. It can reveal hidden state, so do not show it to an agent.
    - `refusal`: why the action did nothing, or "". A refused action still costs a step.
    - `scenario_id`: the scenario's id on an episode's last step, and "" before.
    - `replayed`, only with a curriculum: whether the curriculum has given this scenario before.

    Args:
        world: The world's name. `gymnasium.make` fills it in from the id.
        view: "text", "facts", "tensor", "pixels" or, in the web world, "multimodal".
        split: Which split to generate scenarios from. By default, "train".
        scenarios: Scenarios, or their dicts, to play in turn instead of generated ones.
        curriculum: What `afield.curriculum` returns. It chooses each scenario, and is told each outcome.
        max_steps: A step limit to use in place of each scenario's own.
        render_mode: "rgb_array" makes `render` return pictures. `gymnasium.make` also takes "human".
        **parameters: The parameters of the world's generator, as `afield.generate` takes them.

    Raises:
        InputError: If an argument is unknown or wrong, or more than one source of scenarios is given.
    """

    metadata = METADATA
    _spec: EnvSpec | None = None

    def __init__(
        self,
        world: str,
        *,
        view: str = "text",
        split: str | None = None,
        scenarios: Iterable[object] | None = None,
        curriculum: CurriculumProtocol | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
        **parameters: Any,
    ) -> None:
        if render_mode not in (None, "rgb_array"):  # For "human", `gymnasium.make` adds a wrapper.
            raise InputError(
                f"render_mode is 'rgb_array' or, in gymnasium.make, 'human'; not {render_mode!r}"
            )
        self._config = EnvConfig(world, view, split, scenarios, curriculum, max_steps, parameters)
        self._view = self._config.view
        self.observation_space = self._view.observation_space
        self.action_space = self._view.action_space
        self.render_mode = render_mode

        self._current: Episode | None = None
        self._is_reported = False
        """Whether the curriculum has been told how the current episode went."""
        self._scenarios_taken = 0
        """How many scenarios have been taken from the seed's sequence."""
        self._seed: int | None = None
        """The seed of the sequence of scenarios. It is None until a reset is given a seed, or draws one."""
        if self._config.given or (curriculum and not curriculum.is_copy):
            self._seed = 0  # Unseeded, a list starts at its beginning, and a curriculum has its own seed.

    @property
    def spec(self) -> EnvSpec | None:
        """Gymnasium's spec, with the step limit filled in for wrappers such as `TimeAwareObservation`."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec is not None and spec.max_episode_steps is None:
            spec = replace(spec, max_episode_steps=self._config.longest_episode)
        self._spec = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode of the next scenario.

        Args:
            seed: Starts that seed's sequence of scenarios afresh. Later resets go on along it. With given
                scenarios, it is the index at which to start going round the list.
            options: Its one key, "scenario", chooses what to play instead: a scenario, its dict, or the id
                of one of the given `scenarios`.

        Returns:
            The first observation and the info.

        Raises:
            InputError: If an option is unknown, or the scenario is of another world or too large for the
                spaces.
        """
        super().reset(seed=seed)
        if seed is None:
            self._report_if_cut_short()
        else:
            self._seed = seed
            self._scenarios_taken = 0

        chosen = known_options(options, "scenario").get("scenario")
        packed = self._next_scenario() if chosen is None else self._config.pack_chosen(chosen)
        self._current = Episode(packed, self._config.max_steps)
        self._is_reported = False

        observation, info = self._view.observe(self._current)
        info["scenario_id"] = ""
        if self._config.curriculum:
            self._update_curriculum(self._config.curriculum, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Take an action. One that is not legal is refused: it costs a step, and changes nothing else.

        Args:
            action: Any string in the text and facts views, or an integer of the action space in the others.

        Returns:
            The observation, the reward, whether the episode is won or lost (terminated), whether the step
            limit is reached (truncated), and the info. After it has terminated, steps change nothing.

        Raises:
            InputError: If the action is not of the view's type, or is outside the action space.
            ResetNeeded: Before the first `reset`.
        """
        episode = self._episode
        self._view.step(episode, action)
        observation, info = self._view.observe(episode)
        reward, _progress, steps, limit, _refusal, ending = unpack_status(episode.status.tobytes())
        terminated = ending != _NOT_ENDED
        truncated = steps >= limit
        # An id is a hash of all that is hidden, so it is told only at the end.
        info["scenario_id"] = episode.packed.scenario.id if terminated or truncated else ""
        if self._config.curriculum:
            self._update_curriculum(self._config.curriculum, info)
        return observation, reward, terminated, truncated, info

    def render(self) -> Any:
        """Draw the state for an onlooker. The picture shows what is hidden, so it is not for agents.

        Returns:
            An RGB image, of the same size in every episode. None if there is no `render_mode`.
        """
        if not self.render_mode:
            return None
        return self._config.frame(self._episode)

    @property
    def scenario(self) -> Scenario:
        """The scenario being played. It holds all that is hidden, so it is not for agents."""
        return self._episode.packed.scenario

    @property
    def moves_made(self) -> int:
        """How much of the step limit is used. One command can make several moves."""
        return int(self._episode.steps[0])

    def snapshot(self) -> Snapshot:
        """Save this moment of the episode.

        Returns:
            A snapshot for `restore`. It pickles, and has `to_json()` and `to_dict()`.
        """
        return self._episode.snapshot()

    def restore(self, snapshot: Snapshot | Mapping[str, Any] | str | bytes) -> None:
        """Return to the scenario, state, step count and step limit of a snapshot.

        Args:
            snapshot: A snapshot from any environment of this world, in any view; or its dict or JSON.

        Raises:
            InputError: If it is not a snapshot, was changed, or has a scenario that cannot be played here.
        """
        if isinstance(snapshot, Snapshot):
            self._config.pack_chosen(snapshot.scenario)  # Refuses a scenario that cannot be played here.
            self._current = Episode.restored(snapshot)
        elif isinstance(snapshot, Mapping | str | bytes):
            self._current = replay_snapshot(snapshot, self._config)
        else:
            raise InputError(f"expected what snapshot() returned, or its JSON, not {snapshot!r:.60}")
        self._is_reported = True  # An episode that was rewound is no fair try, so a curriculum is not told.

    def state_key(self) -> bytes:
        """Identify the state, as a search needs to.

        Returns:
            Bytes that are equal for the same state of the same scenario, however many steps led there.
        """
        return self._episode.key()

    def _next_scenario(self) -> PackedScenario:
        if self._seed is None:
            self._seed = int(self.np_random.integers(2**63))
        packed = self._config.scenario_at(self._seed, self._scenarios_taken)
        self._scenarios_taken += 1
        return packed

    def _update_curriculum(self, curriculum: CurriculumProtocol, info: dict[str, Any]) -> None:
        """Add `replayed` to an info and, if it is an episode's last, tell the curriculum the outcome."""
        info["replayed"] = self.scenario.tags.get("origin") == "replay"
        if info["scenario_id"] and not self._is_reported:
            curriculum.update([info["scenario_id"]], [info["success"]])
            self._is_reported = True

    def _report_if_cut_short(self) -> None:
        """Tell the curriculum that an episode which was begun and then left has failed.

        A wrapper such as `TimeLimit` cuts short only episodes that are not won. If those went unreported,
        the curriculum would hear only of wins.
        """
        curriculum = self._config.curriculum
        episode = self._current
        if curriculum and episode and not self._is_reported and episode.steps[0] > 0:
            curriculum.update([episode.packed.scenario.id], [False])
            self._is_reported = True

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current
