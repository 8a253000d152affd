"""All that changes in a vector environment: its slots, and which scenarios they restart with."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.checks import whole_number
from ..core.errors import InputError
from ..core.jit import Array
from .bank import Bank
from .config import EnvConfig
from .curriculum_feed import CurriculumFeed
from .episode import Episode, PackedScenario
from .slots import EpisodeSlots, Slots, TensorSlots
from .views import TensorView

MAX_ROWS = 1_000_000
"""The most slots in a vector environment, and the most rows in its bank."""
_TENSOR_BANK_SIZE = 1024
_OTHER_BANK_SIZE = 64


class VectorConfig:
    """A vector environment's checked arguments: those that it shares with `Env`, and those for replay."""

    def __init__(self, env: EnvConfig, slots: int, bank_size: int | None, refresh: float | None) -> None:
        """`bank_size` and `refresh` are `VectorEnv`'s. Raises `InputError` if either is wrong."""
        self.env = env
        self.slots = slots
        self.steps_in_kernels = type(env.view) is TensorView  # Not `PixelView`, which draws slot by slot.
        self.is_bank_size_given = bank_size is not None
        if env.given and (self.is_bank_size_given or refresh):
            raise InputError(
                "bank_size and refresh are for generated scenarios; given ones are the whole bank"
            )

        if refresh is None:
            refresh = 0 if env.given else 1
        if not isinstance(refresh, int | float | np.number) or not 0 <= refresh <= 1:
            raise InputError(
                f"refresh is fresh scenarios for each finished episode, from 0 to 1, not {refresh!r}"
            )
        self.refresh = float(refresh)

        if bank_size is None:
            bank_size = self._default_bank_size()
        self.bank_size = whole_number("bank_size", bank_size, 1, MAX_ROWS)

    def _default_bank_size(self) -> int:
        if self.env.given:
            return len(self.env.given)
        if self.steps_in_kernels:
            return max(self.slots, _TENSOR_BANK_SIZE)
        return max(self.slots, _OTHER_BANK_SIZE)


class VectorState:
    """The slots, and where their next scenarios come from. A copy of it is the environment's snapshot.

    A slot restarts in one of two ways. By default it takes a fresh scenario, from the generator or the
    curriculum. If the scenarios were given, `refresh` is below 1 or the user has edited the bank, it takes a
    row of the bank.
    """

    slots: Slots

    def __init__(
        self,
        config: VectorConfig,
        arguments: tuple[Any, ...],
        starts: Mapping[int, PackedScenario],
        seed: int,
    ) -> None:
        """`starts` has the slots' first scenarios. A curriculum chooses for any slot not in `starts`."""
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
        self._start_slots(dict(starts))

    @property
    def bank(self) -> Bank:
        """The bank. Where slots take fresh scenarios, it is made or updated only when it is asked for."""
        if self._bank is None:
            self._bank = self._new_bank()
        elif self.feed and not self._restarts_from_bank:
            self.feed.update_bank(self._bank, fresh=0)
        return self._bank

    def restart(self, slots: Array) -> None:
        """Give each of these slots its next scenario."""
        if not len(slots):
            return
        self.step_calls[slots] = 0
        max_steps = self._config.env.max_steps
        if not self._restarts_from_bank:
            for slot, packed in zip(slots.tolist(), self._fresh_scenarios(slots), strict=True):
                self.slots[slot] = Episode(packed, max_steps)
            return

        bank = self.bank
        self._refresh_bank(bank, finished=len(slots))
        self.slots.use_bank(bank, max_steps)
        rows = self._choose_rows(bank, len(slots))
        self.slots.restart(slots, rows)
        if self.feed:
            self.feed.replayed[slots] = self.feed.row_was_played[rows]

    def restart_with(self, slot: int, packed: PackedScenario) -> None:
        """Give a slot this scenario."""
        self.slots[slot] = Episode(packed, self._config.env.max_steps)
        self.step_calls[slot] = 0
        if self.feed:
            self.feed.replayed[slot] = False

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        """Return the batched observations and infos of these slots, or of all."""
        observations, infos = self.slots.observe(slots)
        if self.feed:
            infos["replayed"] = self.feed.replayed.copy() if slots is None else self.feed.replayed[slots]
        return observations, infos

    def copy_for(self, config: VectorConfig) -> "VectorState":
        """Return an independent copy for the environment with this config, which may be another one."""
        # `deepcopy` uses `memo[id(x)]` instead of copying x. So these are shared, and the config is swapped.
        env = config.env
        memo: dict[int, Any] = {id(shared): shared for shared in (env, env.view, env.curriculum)}
        memo[id(self._config)] = config
        return copy.deepcopy(self, memo)

    @property
    def _restarts_from_bank(self) -> bool:
        return self._bank is not None and (self._config.refresh < 1 or self._bank.is_edited)

    def _start_slots(self, starts: dict[int, PackedScenario]) -> None:
        """Make the slots. Each starts on its scenario in `starts` or, if it has none, on the next one due."""
        env = self._config.env
        every_slot = range(self._config.slots)
        unchosen = np.array([slot for slot in every_slot if slot not in starts], np.int64)
        if self._restarts_from_bank:
            placeholder = self.bank.rows[0]  # The unchosen slots hold this until they restart, below.
            starts.update(dict.fromkeys(unchosen.tolist(), placeholder))
        elif len(unchosen):
            starts.update(zip(unchosen.tolist(), self._fresh_scenarios(unchosen), strict=True))

        episodes = [Episode(starts[slot], env.max_steps) for slot in every_slot]
        if self._config.steps_in_kernels:
            assert isinstance(env.view, TensorView)
            self.slots = TensorSlots(env.view, episodes)
        else:
            self.slots = EpisodeSlots(env.view, episodes)

        if self._restarts_from_bank:
            self.slots.use_bank(self.bank, env.max_steps)
            self.restart(unchosen)

    def _new_bank(self) -> Bank:
        if self.feed:
            return self.feed.new_bank()
        env = self._config.env
        if env.given:
            rows = [env.scenario_at(seed=0, index=row) for row in range(self._config.bank_size)]
        else:
            rows = [self._generate() for _ in range(self._config.bank_size)]
        return Bank(rows, env.pack_chosen)

    def _fresh_scenarios(self, slots: Array) -> list[PackedScenario]:
        if self.feed:
            return self.feed.sample(slots)
        return [self._generate_into_bank() for _ in slots]

    def _generate(self) -> PackedScenario:
        packed = self._config.env.scenario_at(self._seed, self._scenarios_taken)
        self._scenarios_taken += 1
        return packed

    def _generate_into_bank(self) -> PackedScenario:
        """Generate the next scenario. If there is a bank, it also replaces the oldest row."""
        packed = self._generate()
        if self._bank is not None:
            self._bank.put(self._oldest_row, packed)
            self._oldest_row = (self._oldest_row + 1) % len(self._bank)
        return packed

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
        else:
            for _ in range(fresh):
                self._generate_into_bank()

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
