"""What changes once a vector environment is reset: its slots, and the scenarios that they restart with."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.jit import Array
from .bank import Bank
from .config import EnvConfig, whole_number
from .curriculum_feed import Feed
from .episode import Episode, PackedScenario
from .slots import EpisodeSlots, TensorSlots
from .views import TensorView

MAX_ROWS = 1_000_000


class Supply:
    """A vector environment's arguments on replay: the bank's size, and the rate of fresh scenarios."""

    def __init__(self, setup: EnvConfig, slots: int, bank_size: int | None, refresh: float | None) -> None:
        self.setup, self.slots, self.is_size_given = setup, slots, bank_size is not None
        if setup.pool and (self.is_size_given or refresh):
            raise InputError(
                "bank_size and refresh are for generated scenarios; given ones are the whole bank"
            )
        if bank_size is None:
            bank_size = len(setup.pool) or max(slots, 1024 if type(setup.view) is TensorView else 64)
        if refresh is None:
            refresh = 0 if setup.pool else 1
        if not isinstance(refresh, int | float | np.number) or not 0 <= refresh <= 1:
            raise InputError(
                f"refresh is fresh scenarios for each finished episode, from 0 to 1, not {refresh!r}"
            )
        self.size, self.refresh = whole_number("bank_size", bank_size, 1, MAX_ROWS), float(refresh)


class Play:
    """The slots, and where their next scenarios come from. It is also the environment's snapshot.

    A slot restarts with a fresh scenario, unless replay was chosen or the scenarios were given. Then it
    takes a row of the bank.
    """

    def __init__(
        self, supply: Supply, arguments: tuple[Any, ...], starts: Mapping[int, PackedScenario], seed: int
    ) -> None:
        """`starts` has the slots' first scenarios. A curriculum chooses for the slots that it lacks."""
        self._supply, setup = supply, supply.setup
        self.arguments = arguments
        """Those that another environment must share to restore it."""
        self.ended = np.zeros(supply.slots, np.bool_)
        self.calls = np.zeros(supply.slots, np.int64)
        """Of `step`, in each slot's episode. They are counted only for `max_episode_steps`."""
        self._random, self._seed = np.random.default_rng(seed), seed
        self._drawn = supply.slots if setup.pool else 1
        """How far along the seed's sequence of scenarios the slots and the bank are."""
        self._owed = 0.0
        """Fresh scenarios that the bank is due."""
        self._oldest_row = 0
        self.feed = Feed(setup.curriculum, setup, supply.slots) if setup.curriculum else None
        if setup.curriculum and supply.is_size_given:
            setup.curriculum.resize(supply.size)
        has_bank = supply.refresh < 1 or (supply.is_size_given and not self.feed)
        self._bank = self._new_bank() if has_bank else None
        self._start(dict(starts))

    @property
    def bank(self) -> Bank:
        """Where slots take fresh scenarios, it is made only once it is asked for."""
        if self._bank is None:
            self._bank = self._new_bank()
        elif self.feed and not self._uses_bank:
            self.feed.restock(self._bank, 0)
        return self._bank

    def restart(self, slots: Array) -> None:
        """Give each of these slots its next scenario."""
        if not len(slots):
            return
        self.calls[slots] = 0
        max_steps = self._supply.setup.max_steps
        if not self._uses_bank:
            for slot, packed in zip(slots.tolist(), self._fresh(slots), strict=True):
                self.slots[slot] = Episode(packed, max_steps)
            return
        bank = self.bank
        self._refresh(bank, len(slots))
        self.slots.stock(bank, max_steps)
        rows = self._rows(bank, len(slots))
        self.slots.restart(slots, rows)
        if self.feed:
            self.feed.replayed[slots] = self.feed.played[rows]

    def begin(self, slot: int, packed: PackedScenario) -> None:
        """Give a slot this scenario."""
        self.slots[slot] = Episode(packed, self._supply.setup.max_steps)
        self.calls[slot] = 0
        if self.feed:
            self.feed.replayed[slot] = False

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        """Batched observations and infos, of all slots or of some."""
        observations, infos = self.slots.observe(slots)
        if self.feed:
            infos["replayed"] = self.feed.replayed.copy() if slots is None else self.feed.replayed[slots]
        return observations, infos

    def copy(self, supply: Supply) -> "Play":
        """For the environment with this supply, which may be another than its own."""
        setup = supply.setup
        kept = {id(part): part for part in (setup, setup.view, setup.curriculum)}
        return copy.deepcopy(self, kept | {id(self._supply): supply})

    @property
    def _uses_bank(self) -> bool:
        return self._bank is not None and (self._supply.refresh < 1 or self._bank.edited)

    def _start(self, starts: dict[int, PackedScenario]) -> None:
        setup, every_slot = self._supply.setup, range(self._supply.slots)
        waiting = np.array([slot for slot in every_slot if slot not in starts], np.int64)
        if self._uses_bank:
            starts |= dict.fromkeys(waiting.tolist(), self.bank.rows[0])  # Until they restart, below.
        elif len(waiting):
            starts |= zip(waiting.tolist(), self._fresh(waiting), strict=True)
        episodes = [Episode(starts[slot], setup.max_steps) for slot in every_slot]
        view = setup.view
        self.slots = TensorSlots(view, episodes) if type(view) is TensorView else EpisodeSlots(view, episodes)
        if self._uses_bank:
            self.slots.stock(self.bank, setup.max_steps)
            self.restart(waiting)

    def _new_bank(self) -> Bank:
        setup = self._supply.setup
        if self.feed:
            return self.feed.new_bank()
        if setup.pool:
            return Bank([setup.draw(0, row) for row in range(self._supply.size)], setup.admit)
        return Bank([self._generate() for _ in range(self._supply.size)], setup.admit)

    def _fresh(self, slots: Array) -> list[PackedScenario]:
        if self.feed:
            return self.feed.sample(slots)
        return [self._generate_into_bank() for _ in slots]

    def _generate(self) -> PackedScenario:
        packed = self._supply.setup.draw(self._seed, self._drawn)
        self._drawn += 1
        return packed

    def _generate_into_bank(self) -> PackedScenario:
        """The next scenario. If there is a bank, it replaces the oldest row."""
        packed = self._generate()
        if self._bank is not None:
            self._bank.put(self._oldest_row, packed)
            self._oldest_row = (self._oldest_row + 1) % len(self._bank)
        return packed

    def _refresh(self, bank: Bank, episodes: int) -> None:
        if self.feed or not bank.edited:
            self._owed += episodes * self._supply.refresh
        if self.feed and not self.feed.is_due(bank):
            return
        fresh = int(self._owed)
        self._owed -= fresh
        if self.feed:
            self.feed.restock(bank, fresh)
        else:
            for _ in range(fresh):
                self._generate_into_bank()

    def _rows(self, bank: Bank, count: int) -> Array:
        """Given scenarios are taken in turn, so that none comes again before all have. Others are drawn."""
        if bank.edited or not self._supply.setup.pool:
            return bank.draw(self._random, count)
        first = (self._seed + self._drawn) % len(bank)
        self._drawn += count
        return np.arange(first, first + count, dtype=np.int64) % len(bank)
