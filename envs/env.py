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
from .stored_snapshot import replayed


class Env(gymnasium.Env[Any, Any]):
    """What `gymnasium.make` returns for each of afield's ids.

    It plays the `scenarios` given, or those that a `curriculum` chooses, or else ones generated from a
    `split` with the generator's `parameters`. `max_steps` replaces each scenario's own step limit. Raises
    `InputError` for an argument that is unknown or wrong.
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
        self._setup = EnvConfig(world, view, split, scenarios, curriculum, max_steps, parameters)
        self._view = self._setup.view
        self.observation_space, self.action_space = self._view.observation_space, self._view.action_space
        self.render_mode = render_mode
        self._current: Episode | None = None
        self._seed: int | None = 0 if self._setup.pool or (curriculum and not curriculum.is_copy) else None
        self._drawn = 0
        self._reported = False

    @property
    def spec(self) -> EnvSpec | None:
        """Gymnasium's, with the step limit filled in, since wrappers such as `TimeAwareObservation` ask."""
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        if spec is not None and spec.max_episode_steps is None:
            spec = replace(spec, max_episode_steps=self._setup.longest_episode)
        self._spec = spec

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start the next scenario of the seed's sequence, and return the observation and info.

        `options["scenario"]` chooses another: a scenario, its dict, or the id of one in `scenarios`.
        """
        super().reset(seed=seed)
        if seed is not None:
            self._seed, self._drawn = seed, 0
        else:
            self._report_if_cut_short()
        chosen = known_options(options, "scenario").get("scenario")
        packed = self._next() if chosen is None else self._setup.admit(chosen)
        self._current, self._reported = Episode(packed, self._setup.max_steps), False
        observation, info = self._view.observe(self._current)
        info["scenario_id"] = ""
        if self._setup.curriculum:
            self._teach(self._setup.curriculum, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Act. Returns the observation, reward, terminated, truncated and an info with `reset`'s keys."""
        episode = self._episode
        self._view.step(episode, action)
        observation, info = self._view.observe(episode)
        reward, _, steps, limit, _, ending = episode.status.item()
        terminated, truncated = ending > 0, steps >= limit
        # An id is a hash of all that is hidden, so it is told only at the end.
        info["scenario_id"] = episode.packed.scenario.id if terminated or truncated else ""
        if self._setup.curriculum:
            self._teach(self._setup.curriculum, info)
        return observation, reward, terminated, truncated, info

    def render(self) -> Any:
        """The onlooker's picture, of the same size in every episode, or None without a `render_mode`."""
        return self._setup.frame(self._episode) if self.render_mode else None

    @property
    def scenario(self) -> Scenario:
        """The one being played. It holds all that is hidden, so it is not for agents."""
        return self._episode.packed.scenario

    @property
    def moves_made(self) -> int:
        """How much of the step limit is used. One command can make several moves."""
        return int(self._episode.steps[0])

    def snapshot(self) -> Snapshot:
        """This moment of the episode, for `restore`."""
        return self._episode.snapshot()

    def restore(self, snapshot: Snapshot | Mapping[str, Any] | str | bytes) -> None:
        """Return to the scenario, state, step count and step limit of a snapshot, or of its dict or JSON."""
        if isinstance(snapshot, Snapshot):
            self._setup.admit(snapshot.scenario)
            self._current = Episode.restored(snapshot)
        elif isinstance(snapshot, Mapping | str | bytes):
            self._current = replayed(snapshot, self._setup)
        else:
            raise InputError(f"expected what snapshot() returned, or its JSON, not {snapshot!r:.60}")
        self._reported = True  # A fork is no fair try.

    def state_key(self) -> bytes:
        """Equal for the same state of the same scenario, however many steps led there."""
        return self._episode.key()

    def _next(self) -> PackedScenario:
        if self._seed is None:
            self._seed = int(self.np_random.integers(2**63))
        packed = self._setup.draw(self._seed, self._drawn)
        self._drawn += 1
        return packed

    def _teach(self, curriculum: CurriculumProtocol, info: dict[str, Any]) -> None:
        info["replayed"] = self.scenario.tags.get("origin") == "replay"
        if info["scenario_id"] and not self._reported:
            curriculum.update([info["scenario_id"]], [info["success"]])
            self._reported = True

    def _report_if_cut_short(self) -> None:
        """A wrapper such as `TimeLimit` ends only episodes that are not won. Left out, all would seem won."""
        curriculum, episode = self._setup.curriculum, self._current
        if curriculum and episode and not self._reported and episode.steps[0]:
            curriculum.update([episode.packed.scenario.id], [False])
            self._reported = True

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current
