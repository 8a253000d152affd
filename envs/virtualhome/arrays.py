"""An episode's state in the form that the shared environments hold."""

from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from .home import Home
from .judge import actions_met, edges_met, states_met


class HomeArrays(NamedTuple):
    """A `Home`, as arrays for a batch of one."""

    home: Array
    """object, (1,): the state. It is replaced and never changed, so snapshots can share it."""
    key: Array
    """int64, (1,): its hash, which leaves out the past."""

    @classmethod
    def of(cls, home: Home, status: Array) -> "HomeArrays":
        """Return the arrays for a state, and write its progress into `status`."""
        arrays = cls(np.empty(1, object), np.zeros(1, np.int64))
        arrays.set(home, status)
        return arrays

    def get(self) -> Home:
        """Return the state."""
        home: Home = self.home[0]
        return home

    def set(self, home: Home, status: Array) -> None:
        """Replace the state. Its progress is the share of the goal's conditions that are met."""
        actions = actions_met(home) if home.verbs else 0
        self.home[0] = home
        self.key[0] = hash((home.graph_key, home.close, home.faced, home.room, actions))
        status["progress"][0] = (states_met(home) + edges_met(home) + actions) / (home.goal.size or 1)
