"""The one native vector environment, for every world and view."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ..core.errors import InputError, did_you_mean
from ..core.jit import Array
from .bank import Bank
from .config import MAX_SEED, METADATA, CurriculumProtocol, EnvConfig, known_options, whole_number
from .episode import Episode, PackedScenario
from .scenario import MAX_STEPS, Scenario
from .vector_state import MAX_ROWS, Play, Supply
from .world import Ending

_MODES = {mode.name.replace("_", "").lower(): mode for mode in AutoresetMode}
_RENDER_MODES = ("rgb_array", "human")


class VectorEnv(vector.VectorEnv[Any, Any, Any]):
    """What `gymnasium.make_vec` returns for each of afield's ids. It takes `Env`'s arguments, and its own.

    Each episode has a fresh scenario, unless `refresh` is below 1: slots then replay a bank of `bank_size`
    scenarios, which takes `refresh` fresh ones for each finished episode. `max_episode_steps` truncates as
    Gymnasium's `TimeLimit` does.
    """

    _current: Play | None = None  # Here, since Gymnasium 1.1 closes even one whose arguments were refused.

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        *,
        view: str = "text",
        split: str | None = None,
        scenarios: Iterable[object] | None = None,
        curriculum: CurriculumProtocol | None = None,
        max_steps: int | None = None,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        bank_size: int | None = None,
        refresh: float | None = None,
        **parameters: Any,
    ) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise InputError(f"render_mode is 'rgb_array' or 'human', not {render_mode!r}")
        self._setup = setup = EnvConfig(world, view, split, scenarios, curriculum, max_steps, parameters)
        self._max_calls = None
        if max_episode_steps not in (None, -1):  # To Gymnasium, -1 also means no limit.
            self._max_calls = whole_number("max_episode_steps", max_episode_steps, 1, MAX_STEPS)
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ROWS)
        self._every_slot = np.ones(self.num_envs, np.bool_)
        self._no_ids = np.full(self.num_envs, "", object)
        self._mode = _autoreset_mode(autoreset_mode)
        self._supply = Supply(setup, self.num_envs, bank_size, refresh)

        self.metadata = {**METADATA, "render_modes": list(_RENDER_MODES), "autoreset_mode": self._mode}
        self.render_mode = render_mode
        self.single_observation_space = setup.view.observation_space
        self.single_action_space = setup.view.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        limits = setup.max_steps, self._max_calls
        self._arguments = world, view, num_envs, limits, self._mode, self.single_action_space

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Restart every slot, or those in `options["reset_mask"]`, and return the observations and infos.

        A slot takes its entry of `options["scenarios"]`. Failing that, with a seed it starts as a single
        environment with seed + slot would, and without one it takes the next scenario. Seeds for all the
        slots decide the later episodes too.
        """
        given = known_options(options, "scenario", "scenarios", "reset_mask")
        mask = np.array(given.get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if self._current is None and not mask.all():
            raise ResetNeeded("the first reset must be of every slot")
        seeds = {slot: one for slot, one in self._seeds(seed).items() if mask[slot]}
        starts = self._chosen(given, mask)
        for slot, slot_seed in seeds.items():
            if slot not in starts and not self._setup.curriculum:
                starts[slot] = self._setup.draw(slot_seed, 0)

        if len(seeds) == self.num_envs:
            super().reset(seed=seeds[0])
            self._report()
            self._current = Play(self._supply, self._arguments, starts, seeds[0])
        else:
            self._play.restart(np.setdiff1d(np.flatnonzero(mask), list(starts)))
            for slot, packed in starts.items():
                self._play.begin(slot, packed)
            self._play.ended[mask] = False
        return self._observe()

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Take an action in each slot. Returns observations, rewards, terminated, truncated and infos."""
        play = self._play
        slots, due = play.slots, np.flatnonzero(play.ended)
        if len(due) and self._mode is AutoresetMode.DISABLED:
            raise ResetNeeded(f"slot {due[0]} has ended: reset it with options={{'reset_mask': ...}}")
        slots.step(actions, play.ended)
        if self._max_calls:
            play.calls += 1
        play.restart(due)

        status = slots.status
        rewards = status["reward"].copy()
        terminated, truncated = status["ending"] != 0, status["steps"] >= status["limit"]
        if self._max_calls:
            truncated |= play.calls >= self._max_calls
        play.ended = terminated | truncated
        done = np.flatnonzero(play.ended)
        finals: dict[str, Any] = {}
        if len(done) and play.feed:
            play.feed.record(slots.ids[done], status["ending"][done] == Ending.WON.value)
        if len(done) and self._mode is AutoresetMode.SAME_STEP:
            finals = self._finals(done)
            play.restart(done)
            play.ended[done] = False
        observations, infos = self._observe()
        return observations, rewards, terminated, truncated, infos | finals

    def render(self) -> Any:
        """With `render_mode="rgb_array"`, a picture of each slot, all of one size. Otherwise None."""
        if self.render_mode != "rgb_array":
            return None
        return tuple(self._setup.frame(episode) for episode in self._episodes())

    def close_extras(self, **kwargs: Any) -> None:
        self._report()
        if self.render_mode == "human":
            from .frames import close_window

            close_window()

    def _observe(self) -> tuple[Any, dict[str, Any]]:
        if self.render_mode == "human":
            from .frames import show  # pygame loads only for those who draw.

            show(self._episodes(), self.metadata["render_fps"])
        observations, infos = self._play.observe()
        return observations, _masked(infos, self._every_slot) | self._ended_ids()

    def _ended_ids(self) -> dict[str, Any]:
        """The info `scenario_id`. Its mask marks the slots that have ended, whose ids alone are told."""
        ids, ended = self._no_ids.copy(), self._play.ended
        ids[ended] = self._play.slots.ids[ended]
        return _masked({"scenario_id": ids}, ended)

    def _report(self) -> None:
        """Tell the curriculum, if there is one, the outcomes that it has not had."""
        if self._current and self._current.feed:
            self._current.feed.report()

    @property
    def bank(self) -> Bank:
        """The scenarios for replay. Once you change its rows or weights, slots restart from it."""
        return self._play.bank

    @property
    def scenarios(self) -> list[Scenario]:
        """The one in each slot."""
        return [episode.packed.scenario for episode in self._episodes()]

    def snapshot(self) -> Play:
        """Every slot, and what decides their next scenarios. A curriculum is saved by itself."""
        self._report()
        return self._play.copy(self._supply)

    def restore(self, snapshot: Play) -> None:
        """Return to a snapshot of this environment, or of one with the same arguments."""
        if not isinstance(snapshot, Play) or snapshot.arguments != self._arguments:
            raise InputError(
                "expected a snapshot of the same world, view, slots, step limit and autoreset mode"
            )
        if (snapshot.feed and snapshot.feed.teacher) is not self._setup.curriculum:
            raise InputError("the snapshot is of an environment with another curriculum")
        self._report()
        self._current = snapshot.copy(self._supply)

    def state_keys(self) -> list[bytes]:
        """`Env.state_key` for each slot."""
        return [episode.key() for episode in self._episodes()]

    def _finals(self, done: Array) -> dict[str, Any]:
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
            "final_info": final_info | self._ended_ids(),
        }
        return _masked(finals, self._play.ended)

    def _spread(self, values: Array, slots: Array) -> Array:
        shape = (self.num_envs, *values.shape[1:])
        column = np.empty(shape, object) if values.dtype == object else np.zeros(shape, values.dtype)
        column[slots] = values
        return column

    def _seeds(self, seed: int | Sequence[int | None] | None) -> dict[int, int]:
        """The seed of each slot that has one. At the first reset, those that were given none get one."""
        if seed is None:
            seeds = {}
        elif not isinstance(seed, Sequence | np.ndarray):
            seeds = self._counted_from(whole_number("seed", seed, 0, MAX_SEED))
        elif len(seed) != self.num_envs:
            raise InputError(f"expected one seed or {self.num_envs}, not {len(seed)}")
        else:
            given = {slot: one for slot, one in enumerate(seed) if one is not None}
            seeds = {slot: whole_number("seed", one, 0, MAX_SEED) for slot, one in given.items()}
        if self._current is None and len(seeds) < self.num_envs:
            first = 0 if self._setup.pool else int(self.np_random.integers(2**62))
            return self._counted_from(first) | seeds
        return seeds

    def _counted_from(self, first: int) -> dict[int, int]:
        return {slot: first + slot for slot in range(self.num_envs)}

    def _chosen(self, options: Mapping[str, Any], mask: Array) -> dict[int, PackedScenario]:
        chosen = options.get("scenarios", [options.get("scenario")] * self.num_envs)
        if not isinstance(chosen, list | tuple | np.ndarray) or len(chosen) != self.num_envs:
            raise InputError(
                f"options['scenarios'] must list {self.num_envs}: a scenario, an id or None for each slot"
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
            f"unknown autoreset_mode {mode!r}{did_you_mean(str(mode), [m.value for m in AutoresetMode])}"
        )
    return found
