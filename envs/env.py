"""The one Gymnasium environment, for every world and view."""

from collections.abc import Iterable
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded

from ..core.errors import InputError
from .episode import Episode, Snapshot
from .scenario import Scenario
from .setup import METADATA, Setup, Teacher, known_options


class Env(gymnasium.Env[Any, Any]):
    metadata = METADATA

    def __init__(
        self,
        world: str,
        *,
        view: str = "text",
        split: str | None = None,
        scenarios: Iterable[object] | None = None,
        curriculum: Teacher | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
        **parameters: Any,
    ) -> None:
        self._setup = Setup(world, view, split, scenarios, curriculum, max_steps, render_mode, parameters)
        self._view = self._setup.view
        self.observation_space, self.action_space = self._view.observation_space, self._view.action_space
        self.render_mode = render_mode
        self._current: Episode | None = None
        self._seed: int | None = 0 if self._setup.pool else None
        self._drawn = 0
        self._reported = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start the next scenario of the seed's sequence, or the one in `options["scenario"]`."""
        super().reset(seed=seed)
        if seed is not None:
            self._seed, self._drawn = seed, 0
        if (chosen := known_options(options, "scenario").get("scenario")) is not None:
            packed = self._setup.admit(chosen)
        else:
            if self._seed is None:
                self._seed = int(self.np_random.integers(2**63))
            packed = self._setup.draw(self._seed, self._drawn)
            self._drawn += 1
        self._current, self._reported = Episode(packed, self._setup.max_steps), False
        observation, info = self._view.observe(self._current)
        if self._setup.curriculum:
            self._teach(self._setup.curriculum, info)
        return observation, info

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        self._view.step(episode, action)
        observation, info = self._view.observe(episode)
        reward, _, steps, limit, _, ending = episode.status.item()
        if ending or steps >= limit:
            info["scenario_id"] = episode.packed.scenario.id
        if self._setup.curriculum:
            self._teach(self._setup.curriculum, info)
        return observation, reward, ending > 0, steps >= limit, info

    def render(self) -> Any:
        return self._episode.draw() if self.render_mode else None

    @property
    def scenario(self) -> Scenario:
        """The one being played. It holds all that is hidden, so it is not for agents."""
        return self._episode.packed.scenario

    def snapshot(self) -> Snapshot:
        return self._episode.snapshot()

    def restore(self, snapshot: Snapshot) -> None:
        """Return to a snapshot's scenario, state, step count and step limit."""
        if not isinstance(snapshot, Snapshot):
            raise InputError(f"expected what snapshot() returned, not {snapshot!r:.60}")
        self._setup.admit(snapshot.scenario)
        self._current, self._reported = Episode.restored(snapshot), True  # A fork is no fair try.

    def state_key(self) -> bytes:
        """Equal for the same state of the same scenario, however many steps led there."""
        return self._episode.key()

    def _teach(self, curriculum: Teacher, info: dict[str, Any]) -> None:
        info["replayed"] = self.scenario.tags.get("origin") == "replay"
        if "scenario_id" in info and not self._reported:
            curriculum.update([info["scenario_id"]], [info["success"]])
            self._reported = True

    @property
    def _episode(self) -> Episode:
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current
