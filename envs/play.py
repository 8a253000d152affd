"""What changes once a vector environment is reset: its slots, and the bank that they restart from."""

import copy
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.jit import Array
from .bank import Bank
from .episode import Episode
from .feed import Feed
from .setup import Setup, whole_number
from .slots import EpisodeSlots, TensorSlots
from .views import TensorView

MOST_ROWS = 1_000_000


class Stocking:
    """How large the bank is, and how often fresh scenarios enter it."""

    def __init__(self, setup: Setup, slots: int, bank_size: int | None, refresh: float | None) -> None:
        self.setup, self.slots, self.is_size_given = setup, slots, bank_size is not None
        is_native = type(setup.view) is TensorView
        if setup.pool and (self.is_size_given or refresh):
            raise InputError(
                "bank_size and refresh are for generated scenarios; given ones are the whole bank"
            )
        if bank_size is None:
            bank_size = len(setup.pool) or max(slots, 1024 if is_native else 64)
        # A fresh scenario costs as much as thousands of tensor steps, or tens of text steps.
        if refresh is None:
            refresh = 0 if setup.pool else 1 / 1000 if is_native else 1
        if not isinstance(refresh, int | float | np.number) or not 0 <= refresh <= 1:
            raise InputError(
                f"refresh is fresh scenarios for each finished episode, from 0 to 1, not {refresh!r}"
            )
        self.size, self.refresh = whole_number("bank_size", bank_size, 1, MOST_ROWS), float(refresh)


class Play:
    """It is also the environment's snapshot."""

    def __init__(
        self, stocking: Stocking, arguments: tuple[Any, ...], episodes: list[Episode], seed: int
    ) -> None:
        self._stocking, setup = stocking, stocking.setup
        self.arguments = arguments
        """Those that another environment must share to restore it."""
        self.feed = None
        if setup.curriculum:
            size = stocking.size if stocking.is_size_given else None
            self.feed = Feed(setup.curriculum, setup, size, stocking.slots)
            self.bank = self.feed.bank
            episodes = [Episode(self.bank.rows[0])] * stocking.slots  # Until the reset draws from the bank.
        else:
            # A given list keeps its order. A generated bank takes up the sequence where slot 0 left it.
            draws = [(0, row) if setup.pool else (seed, row + 1) for row in range(stocking.size)]
            self.bank = Bank([setup.draw(*draw) for draw in draws], setup.admit)
        view = setup.view
        self.slots = TensorSlots(view, episodes) if type(view) is TensorView else EpisodeSlots(view, episodes)
        self.slots.stock(self.bank, setup.max_steps)
        self.ended = np.zeros(stocking.slots, np.bool_)
        self._random, self._seed = np.random.default_rng(seed), seed
        self._drawn = len(self.bank)
        """How far along the seed's sequence of scenarios the bank is."""
        self._owed = 0.0
        """Fresh scenarios that the bank is due."""

    def restart(self, slots: Array) -> None:
        if not len(slots):
            return
        self._refresh(len(slots))
        self.slots.stock(self.bank, self._stocking.setup.max_steps)
        self.slots.restart(slots, rows := self.bank.draw(self._random, len(slots)))
        if self.feed:
            self.feed.replayed[slots] = self.feed.played[rows]

    def observe(self, slots: Array | None = None) -> tuple[Any, dict[str, Array]]:
        observations, infos = self.slots.observe(slots)
        if self.feed:
            infos["replayed"] = self.feed.replayed.copy() if slots is None else self.feed.replayed[slots]
        return observations, infos

    def copy(self, stocking: Stocking) -> "Play":
        """For the environment with this stocking, which may be another than its own."""
        setup = stocking.setup
        kept = {id(part): part for part in (setup, setup.view, setup.curriculum)}
        return copy.deepcopy(self, kept | {id(self._stocking): stocking})

    def _refresh(self, episodes: int) -> None:
        if self.feed or not self.bank.edited:
            self._owed += episodes * self._stocking.refresh
        if self.feed and self.feed.is_due:
            self.feed.report()
            self.feed.restock(int(self._owed))
            self._owed %= 1
        while self._owed >= 1 and not self.feed:  # The oldest row goes first.
            fresh = self._stocking.setup.draw(self._seed, self._drawn + 1)
            self.bank.put(self._drawn % len(self.bank), fresh)
            self._drawn += 1
            self._owed -= 1
