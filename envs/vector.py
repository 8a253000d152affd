"""The one native vector environment, for every world and view."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ..core.errors import InputError, nearest
from ..core.jit import Array
from .bank import Bank
from .episode import Episode, Packed
from .play import MOST_ROWS, Play, Stocking
from .scenario import Scenario
from .setup import METADATA, MOST_SEED, Setup, Teacher, known_options, whole_number
from .world import Ending

_MODES = {mode.name.replace("_", "").lower(): mode for mode in AutoresetMode}


class VectorEnv(vector.VectorEnv[Any, Any, Any]):
    _current: Play | None = None  # Here, since Gymnasium 1.1 closes even one whose arguments were refused.

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        *,
        view: str = "text",
        split: str | None = None,
        scenarios: Iterable[object] | None = None,
        curriculum: Teacher | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        bank_size: int | None = None,
        refresh: float | None = None,
        **parameters: Any,
    ) -> None:
        self._setup = setup = Setup(
            world, view, split, scenarios, curriculum, max_steps, render_mode, parameters
        )
        self.num_envs = whole_number("num_envs", num_envs, 1, MOST_ROWS)
        self._mode = _autoreset_mode(autoreset_mode)
        self._stocking = Stocking(setup, self.num_envs, bank_size, refresh)

        self.metadata = {**METADATA, "autoreset_mode": self._mode}
        self.render_mode = render_mode
        self.single_observation_space = setup.view.observation_space
        self.single_action_space = setup.view.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._arguments = world, view, num_envs, max_steps, self._mode, self.single_action_space

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Restart every slot, or those in `options["reset_mask"]`.

        A slot takes its entry of `options["scenarios"]`. Failing that, after a seed it starts as a single
        environment with seed + slot would, and otherwise from the bank. A seed for all refills the bank too.
        """
        given = known_options(options, "scenario", "scenarios", "reset_mask")
        mask = np.array(given.get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if self._current is None and not mask.all():
            raise ResetNeeded("the first reset must be of every slot")
        if self._current is None and seed is None:
            seed = 0 if self._setup.pool else int(self.np_random.integers(2**62))
        seeds = self._seeds(seed)
        starts = self._chosen(given, mask)
        for slot in np.flatnonzero(mask).tolist() if seeds and not self._setup.curriculum else ():
            starts[slot] = starts.get(slot) or self._setup.draw(seeds[slot], 0)
        episodes = {slot: Episode(packed, self._setup.max_steps) for slot, packed in sorted(starts.items())}

        if seeds and mask.all():
            super().reset(seed=seeds[0])
            self._report()
            self._current = Play(self._stocking, self._arguments, list(episodes.values()), seeds[0])
        if not (seeds and mask.all()) or self._setup.curriculum:
            self._play.restart(
                np.array([slot for slot in np.flatnonzero(mask) if slot not in episodes], np.int64)
            )
            for slot, episode in episodes.items():
                self._play.slots[slot] = episode
                if self._play.feed:
                    self._play.feed.replayed[slot] = False
        self._play.ended[mask] = False
        observations, infos = self._play.observe()
        return observations, _masked(infos, np.ones(self.num_envs, np.bool_))

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        play = self._play
        slots, due = play.slots, np.flatnonzero(play.ended)
        if len(due) and self._mode is AutoresetMode.DISABLED:
            raise ResetNeeded(f"slot {due[0]} has ended: reset it with options={{'reset_mask': ...}}")
        slots.step(actions, play.ended)
        play.restart(due)

        status = slots.status
        rewards = status["reward"].copy()
        terminated, truncated = status["ending"] != 0, status["steps"] >= status["limit"]
        play.ended = terminated | truncated
        last: dict[str, Any] = {}
        if len(done := np.flatnonzero(play.ended)):
            last = _masked({"scenario_id": self._spread(slots.ids[done], done)}, play.ended)
            if play.feed:
                play.feed.record(slots.ids[done], status["ending"][done] == Ending.WON.value)
            if self._mode is AutoresetMode.SAME_STEP:
                last = self._finals(done, last)
                play.restart(done)
                play.ended[done] = False
        observations, infos = play.observe()
        return observations, rewards, terminated, truncated, _masked(infos, np.ones_like(terminated)) | last

    def render(self) -> Any:
        return tuple(episode.draw() for episode in self._episodes()) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._report()

    def _report(self) -> None:
        """Tell the curriculum, if there is one, the outcomes that it has not had."""
        if self._current and self._current.feed:
            self._current.feed.report()

    @property
    def bank(self) -> Bank:
        return self._play.bank

    @property
    def scenarios(self) -> list[Scenario]:
        """The one in each slot."""
        return [episode.packed.scenario for episode in self._episodes()]

    def snapshot(self) -> Play:
        """Every slot, the bank, and the chance that draws from it. A curriculum is saved by itself."""
        self._report()
        return self._play.copy(self._stocking)

    def restore(self, snapshot: Play) -> None:
        if not isinstance(snapshot, Play) or snapshot.arguments != self._arguments:
            raise InputError(
                "expected a snapshot of the same world, view, slots, step limit and autoreset mode"
            )
        if (snapshot.feed and snapshot.feed.teacher) is not self._setup.curriculum:
            raise InputError("the snapshot is of an environment with another curriculum")
        self._report()
        self._current = snapshot.copy(self._stocking)

    def state_keys(self) -> list[bytes]:
        return [episode.key() for episode in self._episodes()]

    def _finals(self, done: Array, last: dict[str, Any]) -> dict[str, Any]:
        """What Gymnasium's same-step mode reports of the episodes that it is about to replace."""
        observations, infos = self._play.observe(done)
        if isinstance(observations, dict):
            observations = [
                dict(zip(observations, row, strict=True)) for row in zip(*observations.values(), strict=True)
            ]
        final_info = _masked(
            {key: self._spread(column, done) for key, column in infos.items()}, self._play.ended
        )
        finals = {
            "final_obs": self._spread(np.fromiter(observations, object), done),
            "final_info": final_info | last,
        }
        return _masked(finals, self._play.ended)

    def _spread(self, values: Array, slots: Array) -> Array:
        shape = (self.num_envs, *values.shape[1:])
        column = np.empty(shape, object) if values.dtype == object else np.zeros(shape, values.dtype)
        column[slots] = values
        return column

    def _seeds(self, seed: int | Sequence[int] | None) -> list[int]:
        if seed is None:
            return []
        if not isinstance(seed, Sequence | np.ndarray):
            first = whole_number("seed", seed, 0, MOST_SEED)
            return list(range(first, first + self.num_envs))
        if len(seed) != self.num_envs:
            raise InputError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        return [whole_number("seed", one, 0, MOST_SEED) for one in seed]

    def _chosen(self, options: Mapping[str, Any], mask: Array) -> dict[int, Packed]:
        chosen = options.get("scenarios", [options.get("scenario")] * self.num_envs)
        if not isinstance(chosen, list | tuple) or len(chosen) != self.num_envs:
            raise InputError(
                f"options['scenarios'] must list {self.num_envs}: a scenario or None for each slot"
            )
        return {
            slot: self._setup.admit(one) for slot, one in enumerate(chosen) if one is not None and mask[slot]
        }

    def _episodes(self) -> list[Episode]:
        return [self._play.slots[slot] for slot in range(self.num_envs)]

    @property
    def _play(self) -> Play:
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current


def _masked(infos: dict[str, Any], mask: Array) -> dict[str, Any]:
    """Gymnasium marks the slots that have each key under the key's name with an underscore before it."""
    return infos | {f"_{key}": mask.copy() for key in infos}


def _autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    if (found := _MODES.get(str(mode).lower().replace("_", "").replace("-", ""))) is None:
        raise InputError(
            f"unknown autoreset_mode {mode!r}{nearest(str(mode), [m.value for m in AutoresetMode])}"
        )
    return found
