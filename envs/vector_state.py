"""All that changes in a vector environment: its slots, and which scenarios they restart with."""

import copy
from typing import Any

import numpy as np

from ..core.jit import Array
from .bank import Bank
from .curriculum_feed import CurriculumFeed
from .padded_batch import Outcomes
from .scenario_rows import ScenarioRows
from .slots import EpisodeSlots, Slots, TensorSlots
from .vector_config import VectorConfig


class VectorState:
    """The slots, and where their next scenarios come from. A copy of it is the environment's snapshot.

    A slot restarts in one of two ways. By default it takes a fresh scenario, from the generator or the
    curriculum. If the scenarios were given, `refresh` is below 1 or the user has edited the bank, it takes a
    row of the bank.
    """

    def __init__(self, config: VectorConfig, arguments: tuple[Any, ...], seed: int) -> None:
        """Make blank slots, each of which must then be restarted."""
        env = config.env
        self._config = config
        self.arguments = arguments
        """The arguments that another environment must share to restore this state."""
        self.ended = np.zeros(config.slots, np.bool_)
        """bool, (slots,): whether each slot's episode has ended, and is yet to be restarted."""
        self.step_calls = np.zeros(config.slots, np.int64)
        """int64, (slots,): the calls of `step` in each episode. Counted only with `max_episode_steps`."""

        self._seed = seed
        self._rng = np.random.default_rng(seed)
        # Given scenarios form one sequence, from which each slot has already taken a scenario. Generated
        # scenarios form a sequence for each seed, and only the first slot has taken from this seed's.
        self._scenarios_taken = config.slots if env.given else 1
        self._fresh_owed = 0.0
        """How many fresh scenarios the bank is due. Each finished episode adds `refresh`."""
        self._oldest_row = 0

        self.feed: CurriculumFeed | None = None
        if env.curriculum:
            self.feed = CurriculumFeed(env.curriculum, env, config.slots)
            if config.is_bank_size_given:
                env.curriculum.resize(config.bank_size)

        self._bank: Bank | None = None
        if config.refresh < 1 or (config.is_bank_size_given and not self.feed):
            self._bank = self._new_bank()
        self.slots: Slots = TensorSlots(config) if config.steps_in_kernels else EpisodeSlots(config)
        if self._restarts_from_bank:
            self.slots.use_bank(self.bank)

    @property
    def bank(self) -> Bank:
        """The bank. Where slots take fresh scenarios, it is made or updated only when it is asked for."""
        if self._bank is None:
            self._bank = self._new_bank()
        elif self.feed and not self._restarts_from_bank:
            self.feed.update_bank(self._bank, fresh=0)
        return self._bank

    def step(self, actions: Any, restarted: Array, is_observed_next: bool) -> Outcomes:
        """Take an action in each slot, but give the `restarted` slots their next scenarios instead.

        `is_observed_next` says that no slot will be restarted between this call and `observe`.
        """
        slots = self.slots
        if is_observed_next and isinstance(slots, TensorSlots) and self._restarts_in_threads:
            outcomes = slots.step_and_observe(actions, restart=lambda: self.restart(restarted))
        else:
            outcomes = slots.step(actions, self.ended)
            self.restart(restarted)
        if len(restarted):
            outcomes.rewards[restarted] = outcomes.terminated[restarted] = outcomes.truncated[restarted] = 0
        return outcomes

    def restart(self, slots: Array) -> None:
        """Give each of these slots its next scenario."""
        if not len(slots):
            return
        self.step_calls[slots] = 0
        if self._restarts_from_bank:
            self._restart_from_bank(slots)
        elif not self.feed:
            self.slots.start(slots, self._generate_into_bank(len(slots)))
        elif isinstance(self.slots, TensorSlots):
            self.slots.start_lazy(slots, self.feed.deal(slots))
        else:
            self.slots.start(slots, self.feed.sample(slots))

    def restart_with(self, slots: Array, scenarios: ScenarioRows) -> None:
        """Give each of these slots the matching scenario."""
        self.slots.start(slots, scenarios)
        self.step_calls[slots] = 0
        if self.feed:
            self.feed.replayed[slots] = False

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Any]]:
        """Return the batched observations and infos of these slots, or of all. An info may be a `Later`."""
        observations, infos = self.slots.observe(slots)
        if self.feed:
            infos["replayed"] = self.feed.replayed.copy() if slots is None else self.feed.replayed[slots]
        return observations, infos

    def copy_for(self, config: VectorConfig) -> "VectorState":
        """Return an independent copy for the environment with this config, which may be another one."""
        # `deepcopy` uses `memo[id(x)]` instead of copying x. So these are shared, and the config is swapped.
        env = config.env
        origin = self.slots.scenarios.config  # It made the scenarios, and may be another environment's.
        shared = (env, env.view, env.curriculum, origin, origin.view)
        memo: dict[int, Any] = {id(one): one for one in shared}
        memo[id(self._config)] = config
        return copy.deepcopy(self, memo)

    @property
    def _restarts_from_bank(self) -> bool:
        return self._bank is not None and (self._config.refresh < 1 or self._bank.is_edited)

    @property
    def _restarts_in_threads(self) -> bool:
        """Whether `restart` leaves each row as it is, for one of several threads' fillers to overwrite."""
        if self._config.workers.count == 1 or self.feed or self._restarts_from_bank:
            return False
        return self._config.can_fill(self._seed)

    def _restart_from_bank(self, slots: Array) -> None:
        bank = self.bank
        self._refresh_bank(bank, finished=len(slots))
        self.slots.use_bank(bank)
        rows = self._choose_rows(bank, len(slots))
        self.slots.start_from_bank(slots, rows)
        if self.feed:
            self.feed.replayed[slots] = self.feed.row_was_played[rows]

    def _new_bank(self) -> Bank:
        if self.feed:
            return self.feed.new_bank()
        if self._config.env.given:
            return Bank(self._config.sequence(seed=0, first=0, count=self._config.bank_size))
        return Bank(self._generate(self._config.bank_size))

    def _generate(self, count: int) -> ScenarioRows:
        scenarios = self._config.sequence(self._seed, self._scenarios_taken, count)
        self._scenarios_taken += count
        return scenarios

    def _generate_into_bank(self, count: int) -> ScenarioRows:
        """Generate the next scenarios. If there is a bank, they also replace its oldest rows."""
        scenarios = self._generate(count)
        if self._bank is not None:
            size = len(self._bank)
            kept = np.arange(max(0, count - size), count)  # Any earlier ones would be replaced at once.
            self._bank.put((self._oldest_row + kept) % size, scenarios.take(kept))
            self._oldest_row = (self._oldest_row + count) % size
        return scenarios

    def _refresh_bank(self, bank: Bank, finished: int) -> None:
        """Put in the fresh scenarios that are owed, now that `finished` more episodes have ended."""
        if self.feed or not bank.is_edited:
            self._fresh_owed += finished * self._config.refresh
        if self.feed and not self.feed.is_update_due(bank):
            return
        fresh = int(self._fresh_owed)
        self._fresh_owed -= fresh
        if self.feed:
            self.feed.update_bank(bank, fresh)
        elif fresh:
            self._generate_into_bank(fresh)

    def _choose_rows(self, bank: Bank, count: int) -> Array:
        """Return the bank's rows for `count` slots to restart from.

        Given scenarios are taken in turn, so that none repeats before all have been played. If the scenarios
        are generated or the user has edited the bank, rows are drawn by weight.
        """
        if bank.is_edited or not self._config.env.given:
            return bank.sample_rows(self._rng, count)
        first = (self._seed + self._scenarios_taken) % len(bank)
        self._scenarios_taken += count
        return np.arange(first, first + count, dtype=np.int64) % len(bank)
