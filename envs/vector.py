"""The one native vector environment, for every world and view."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import vector
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError, did_you_mean
from ..core.jit import Array
from .bank import Bank
from .config import METADATA, CurriculumProtocol, EnvConfig, known_options
from .episode import Episode, PackedScenario
from .lazy_dict import Later, LazyDict, worked_out
from .scenario import MAX_STEPS, Scenario
from .scenario_rows import ScenarioRows
from .vector_config import MAX_ROWS, VectorConfig
from .vector_state import VectorState
from .world import Ending

_RENDER_MODES = ("rgb_array", "human")
_NO_STEP_LIMIT = (None, -1)
"""The values of `max_episode_steps` that Gymnasium takes to mean none."""
_WON = Ending.WON.value


class VectorEnv(vector.VectorEnv[Any, Any, Any]):
    """What `gymnasium.make_vec` returns for each of afield's ids.

    Each of its `num_envs` sub-environments, called slots, plays as an `Env` does. In the tensor view it steps
    the whole batch in kernels, and in the others it loops over the slots.

    By default each episode has a fresh scenario. In the tensor view, navigation and the household generate
    those in kernels too, up to the default difficulty. Where generating needs Python, `refresh` below 1 is
    faster: slots then replay the scenarios in a `bank`.

    Args:
        world: The world's name. `gymnasium.make_vec` fills it in from the id.
        num_envs: How many slots it has.
        view: "text", "facts", "tensor", "pixels" or, in the web world, "multimodal".
        split: Which split to generate scenarios from. By default, "train".
        scenarios: Scenarios, or their dicts, to play instead. The slots go round the list together.
        curriculum: What `afield.curriculum` returns. It chooses each scenario, and is told each outcome.
        max_steps: A step limit to use in place of each scenario's own.
        max_episode_steps: Truncates an episode after so many calls of `step`, as Gymnasium's `TimeLimit`
            does.
        render_mode: "rgb_array" makes `render` return pictures. "human" shows the first slots in a window.
        autoreset_mode: "NextStep", "SameStep" or "Disabled", or Gymnasium's `AutoresetMode`.
        bank_size: How many scenarios are kept for replay. By default 1,024 in the tensor view and 64 in the
            others, and at least `num_envs`.
        refresh: How many fresh scenarios are generated for each finished episode, from 0 to 1. By default, 1.
        threads: How many threads share the slots in the tensor view. It changes no result. Where threads
            cannot help, it warns and uses one.
        **parameters: The parameters of the world's generator, as `afield.generate` takes them.

    Raises:
        InputError: If an argument is unknown or wrong, or more than one source of scenarios is given.
    """

    # Set on the class, since Gymnasium 1.1 closes even an environment whose arguments were refused.
    _current: VectorState | None = None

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
        threads: int = 1,
        **parameters: Any,
    ) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise InputError(f"render_mode is 'rgb_array' or 'human', not {render_mode!r}")
        self._config = EnvConfig(world, view, split, scenarios, curriculum, max_steps, parameters)
        self._max_step_calls = None
        if max_episode_steps not in _NO_STEP_LIMIT:
            self._max_step_calls = whole_number("max_episode_steps", max_episode_steps, 1, MAX_STEPS)
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ROWS)
        self._mode = _read_autoreset_mode(autoreset_mode)
        self._vector_config = VectorConfig(self._config, self.num_envs, bank_size, refresh, threads)

        self.metadata = {**METADATA, "render_modes": list(_RENDER_MODES), "autoreset_mode": self._mode}
        self.render_mode = render_mode
        self.single_observation_space = self._config.view.observation_space
        self.single_action_space = self._config.view.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

        self._every_slot = np.ones(self.num_envs, np.bool_)

        limits = (self._config.max_steps, self._max_step_calls)
        source = self._vector_config.kernel_source()
        self._arguments = (world, view, num_envs, limits, self._mode, self.single_action_space, source)
        """The arguments that another environment must share for this one to restore its snapshots."""

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Restart every slot, or some of them.

        A slot plays the scenario that the options choose for it. Failing that, with a seed it starts as a
        single environment with that seed would, and without one it takes the next scenario.

        Args:
            seed: A number, which gives slot `i` the seed `seed + i`; or a list with a seed or None for each
                slot. When every slot gets a seed, the first slot's also decides the later episodes.
            options: "scenarios" lists a scenario, a given one's id or None for each slot. "scenario" is the
                same one for all. "reset_mask" is a boolean array of the slots to restart.

        Returns:
            The observations and infos of all the slots.

        Raises:
            InputError: If a seed or an option is wrong.
            ResetNeeded: If the first reset leaves out a slot.
        """
        known = known_options(options, "scenario", "scenarios", "reset_mask")
        mask = self._read_reset_mask(known)
        seeds = {slot: slot_seed for slot, slot_seed in self._slot_seeds(seed).items() if mask[slot]}
        chosen = self._chosen_scenarios(known, mask)
        # A curriculum chooses for the seeded slots too.
        seeded = [] if self._config.curriculum else [slot for slot in seeds if slot not in chosen]
        first_scenarios = self._vector_config.first_scenarios([seeds[slot] for slot in seeded])

        if len(seeds) == self.num_envs:
            super().reset(seed=seeds[0])
            self._report_outcomes()
            state = VectorState(self._vector_config, self._arguments, seeds[0])
        else:
            state = self._state
        takes_next = mask.copy()
        takes_next[[*seeded, *chosen]] = False
        state.restart(np.flatnonzero(takes_next))
        state.restart_with(np.array(seeded, np.int64), first_scenarios)
        state.restart_with(np.array([*chosen], np.int64), ScenarioRows.of(self._config, [*chosen.values()]))
        state.ended[mask] = False
        self._current = state
        return self._observe({})

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Take an action in each slot, and restart slots as the autoreset mode says.

        Args:
            actions: A string for each slot in the text and facts views, or an integer for each in the others.

        Returns:
            The observations, rewards, terminated flags, truncated flags and infos. The infos have `Env`'s
            keys, each with Gymnasium's mask. `infos["_scenario_id"]` marks the slots that have just ended.
            An info is worked out when it is first read, so those that are not read cost nothing.

        Raises:
            InputError: If there is not one action of the right type for each slot.
            ResetNeeded: Before the first `reset` or, with autoreset disabled, if a slot has ended.
        """
        state = self._state
        (ended_before,) = state.ended.nonzero()
        if len(ended_before) and self._mode is AutoresetMode.DISABLED:
            raise ResetNeeded(
                f"slot {ended_before[0]} has ended: reset it with options={{'reset_mask': ...}}"
            )
        is_same_step = self._mode is AutoresetMode.SAME_STEP
        rewards, terminated, truncated = state.step(actions, ended_before, is_observed_next=not is_same_step)
        if self._max_step_calls:
            state.step_calls += ~state.ended  # For a slot that had ended, this call was only a restart.
            truncated |= state.step_calls >= self._max_step_calls
        state.ended = terminated | truncated

        (ended_now,) = state.ended.nonzero()
        final_infos: dict[str, Any] = {}
        if len(ended_now) and state.feed:
            are_won = state.slots.status["ending"][ended_now] == _WON
            state.feed.record(state.slots.scenarios.packed[ended_now], are_won)
        if len(ended_now) and is_same_step:
            final_infos = self._final_infos(ended_now)
            state.restart(ended_now)
            state.ended[ended_now] = False
        observations, infos = self._observe(final_infos)
        return observations, rewards, terminated, truncated, infos

    def render(self) -> Any:
        """Draw each slot for an onlooker.

        Returns:
            With `render_mode="rgb_array"`, a tuple of RGB images that are all of one size. Otherwise None.
        """
        if self.render_mode != "rgb_array":
            return None
        return tuple(self._config.frame(episode) for episode in self._episodes())

    def close_extras(self, **kwargs: Any) -> None:
        """Tell any curriculum the last outcomes, end the threads and close any window. `close` calls it."""
        self._report_outcomes()
        if self._current:
            self._vector_config.workers.close()
        if self.render_mode == "human":
            from .frames import close_window

            close_window()

    @property
    def bank(self) -> Bank:
        """The scenarios for replay. Once you change its rows or weights, slots restart from it."""
        return self._state.bank

    @property
    def scenarios(self) -> list[Scenario]:
        """The scenario in each slot. They hold all that is hidden, so they are not for agents."""
        return [self._state.slots.scenarios[slot].scenario for slot in range(self.num_envs)]

    def snapshot(self) -> VectorState:
        """Save every slot, and what decides their next scenarios. A curriculum is not included.

        Returns:
            A snapshot for `restore`. It pickles, and has no JSON form.
        """
        self._report_outcomes()
        return self._state.copy_for(self._vector_config)

    def restore(self, snapshot: VectorState) -> None:
        """Return every slot to a snapshot.

        Args:
            snapshot: A snapshot of this environment, or of another with the same arguments.

        Raises:
            InputError: If it is of an environment with other arguments, or another curriculum.
        """
        if not isinstance(snapshot, VectorState) or snapshot.arguments != self._arguments:
            raise InputError(
                "expected a snapshot of the same world, view, slots, step limit, autoreset mode, "
                "split and parameters"
            )
        curriculum = snapshot.feed.curriculum if snapshot.feed else None
        if curriculum is not self._config.curriculum:
            raise InputError("the snapshot is of an environment with another curriculum")
        self._report_outcomes()
        self._current = snapshot.copy_for(self._vector_config)

    def state_keys(self) -> list[bytes]:
        """Identify each slot's state.

        Returns:
            What `Env.state_key` would return, for each slot.
        """
        return [episode.key() for episode in self._episodes()]

    @property
    def _state(self) -> VectorState:
        if self._current is None:
            raise ResetNeeded("call reset() first")
        return self._current

    def _episodes(self) -> list[Episode]:
        return [self._state.slots[slot] for slot in range(self.num_envs)]

    def _report_outcomes(self) -> None:
        """Tell the curriculum, if there is one, the outcomes that it has not had."""
        if self._current and self._current.feed:
            self._current.feed.report()

    def _observe(self, final_infos: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The observations and infos of all the slots, with `final_infos` added."""
        observations, infos = self._state.observe()
        if self.render_mode == "human":
            from .frames import show  # pygame loads only for those who draw.

            show(self._episodes(), self.metadata["render_fps"])
        self._add_masks_and_ids(infos, self._every_slot)
        return observations, LazyDict(infos, **final_infos)

    def _add_masks_and_ids(self, infos: dict[str, Any], mask: Array) -> None:
        """Mark the slots in `mask` as having these infos. Add `scenario_id` for the slots that have ended."""
        state = self._state
        _add_masks(infos, mask)
        (ended,) = state.ended.nonzero()
        infos["scenario_id"] = Later(_id_column, state.slots.scenarios.take(ended), ended, self.num_envs)
        infos["_scenario_id"] = state.ended.copy()

    def _final_infos(self, slots: Array) -> dict[str, Any]:
        """The `final_obs` and `final_info` that same-step mode gives for the episodes it is replacing."""
        state = self._state
        observations, infos = state.observe(slots)
        final_obs = Later(_observation_column, observations, slots, self.num_envs)
        columns = {key: Later(_full_column, values, slots, self.num_envs) for key, values in infos.items()}
        self._add_masks_and_ids(columns, state.ended)
        final_infos = {"final_obs": final_obs, "final_info": LazyDict(columns)}
        _add_masks(final_infos, state.ended)
        return final_infos

    def _read_reset_mask(self, options: Mapping[str, Any]) -> Array:
        mask = np.array(options.get("reset_mask", self._every_slot))
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans")
        if self._current is None and not mask.all():
            raise ResetNeeded("the first reset must be of every slot")
        return mask

    def _slot_seeds(self, seed: int | Sequence[int | None] | None) -> dict[int, int]:
        """The seed of each slot that has one. At the first reset, every slot is given a seed."""
        seeds: dict[int, int] = {}
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise InputError(f"expected one seed or {self.num_envs}, not {len(seed)}")
            for slot, slot_seed in enumerate(seed):
                if slot_seed is not None:
                    seeds[slot] = whole_number("seed", slot_seed, 0, MAX_SEED)
        elif seed is not None:
            seeds = self._seeds_from(whole_number("seed", seed, 0, MAX_SEED))

        if self._current is None and len(seeds) < self.num_envs:
            first = 0 if self._config.given else int(self.np_random.integers(2**62))
            return self._seeds_from(first) | seeds
        return seeds

    def _seeds_from(self, first: int) -> dict[int, int]:
        return {slot: first + slot for slot in range(self.num_envs)}

    def _chosen_scenarios(self, options: Mapping[str, Any], mask: Array) -> dict[int, PackedScenario]:
        """The scenario that `reset`'s options choose for each slot in the mask, where they choose one."""
        chosen = options.get("scenarios", [options.get("scenario")] * self.num_envs)
        if not isinstance(chosen, list | tuple | np.ndarray) or len(chosen) != self.num_envs:
            raise InputError(
                f"options['scenarios'] must list {self.num_envs}: a scenario, an id or None for each slot"
            )
        starts = {}
        for slot, scenario in enumerate(chosen):
            if scenario is not None and mask[slot]:
                starts[slot] = self._config.pack_chosen(scenario)
        return starts


def _add_masks(infos: dict[str, Any], mask: Array) -> None:
    """Add Gymnasium's masks: under `_key`, the slots that have a value for `key`."""
    for key in list(infos):
        infos["_" + key] = mask.copy()


def _full_column(values: Array | Later, slots: Array, length: int) -> Array:
    """An array with a row for every slot: `values` for these `slots`, and None or zero for the rest."""
    array = worked_out(values)
    shape = (length, *array.shape[1:])
    column = np.empty(shape, object) if array.dtype == object else np.zeros(shape, array.dtype)
    column[slots] = array
    return column


def _observation_column(observations: Any, slots: Array, length: int) -> Array:
    """A `_full_column` with one object for each of a batch's observations."""
    if isinstance(observations, dict):
        rows = zip(*observations.values(), strict=True)
        observations = [dict(zip(observations, row, strict=True)) for row in rows]
    return _full_column(np.fromiter(observations, object), slots, length)


def _id_column(scenarios: ScenarioRows, slots: Array, length: int) -> Array:
    """An array with a row for every slot: the scenarios' ids for these `slots`, and "" for the rest."""
    column = np.full(length, "", object)
    column[slots] = scenarios.ids()
    return column


def _read_autoreset_mode(given: AutoresetMode | str) -> AutoresetMode:
    """The mode that is named, in any letter case and with or without underscores and hyphens."""
    if isinstance(given, AutoresetMode):
        return given
    letters = str(given).lower().replace("_", "").replace("-", "")
    for mode in AutoresetMode:
        if letters == mode.name.lower().replace("_", ""):
            return mode
    names = [mode.value for mode in AutoresetMode]
    raise InputError(f"unknown autoreset_mode {given!r}{did_you_mean(str(given), names)}")
