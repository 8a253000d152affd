"""Where the planner expects things to be: by its built-in priors, or by a memory's counts."""

from collections.abc import Iterable, Mapping
from functools import cache
from statistics import mean

from pydantic import BaseModel

from ...core.data import packaged
from ..reasoner import Association

A_LOOK, A_VISIT = "a look", "a visit"
"""Findings such as (A_LOOK, "drawer") and (A_VISIT, "kitchen") count the searches that were made."""

_MIN_WEIGHT = 0.002
"""The weight of a receptacle in which an item was never seen. An item's usual places weigh about 0.2."""
_MIN_PRESENCE = 0.05
_UNKNOWN_PRESENCE = 0.3
_IMAGINED_FIRST_FIND = 0.05


class Priors(BaseModel, frozen=True, extra="forbid"):
    """The contents of priors.json, which scripts/learn_from_alfworld.py writes. All its keys are kinds."""

    weights: dict[str, dict[str, float]]
    """How likely an item is to be in a receptacle, by item and then by receptacle."""
    any_item: dict[str, float]
    """Each receptacle's weight for an item that `weights` lacks."""
    lids: dict[str, float]
    """The share of each kind of receptacle that has a lid."""
    fits: dict[str, frozenset[str]]
    """The receptacles that accept each item."""
    rooms: dict[str, dict[str, float]]
    """For each kind of room, the share of such rooms that have each kind of item or receptacle."""

    @property
    def kinds(self) -> Iterable[str]:
        """The kinds of item that the priors know of."""
        return self.weights

    def weight(self, item: str, place: str) -> float:
        """Return how likely an item is to be in one receptacle of a kind, relative to others in the room."""
        if place not in self.any_item:  # Unknown furniture is worth an early look.
            return 2 * mean(self.any_item.values())
        return _MIN_WEIGHT + self.weights.get(item, self.any_item).get(place, 0)

    def presence(self, kind: str, room: str) -> float:
        """Return how likely a kind of room is to have a kind of item or receptacle."""
        if room in self.rooms and any(shares.get(kind) for shares in self.rooms.values()):
            return _MIN_PRESENCE + self.rooms[room].get(kind, 0)
        return _UNKNOWN_PRESENCE


class LearnedPriors:
    """Has the methods of `Priors`, but uses counts of what was found where. With none, all guesses tie."""

    def __init__(self, counts: Mapping[Association, float]) -> None:
        self._counts = counts
        self._visits = {
            room: count for (what, room), count in counts.items() if what == A_VISIT and count > 0
        }
        self.kinds = sorted({kind for kind, _ in counts} - {A_LOOK, A_VISIT})

    def weight(self, item: str, place: str) -> float:
        """Return the share of looks into a kind of place that found a kind of item.

        One imagined look with a small find is added, so that the share is never 0.
        """
        finds = self._counts.get((item, place), 0) + _IMAGINED_FIRST_FIND
        looks = self._counts.get((A_LOOK, place), 0) + 1
        return finds / looks

    def presence(self, kind: str, room: str) -> float:
        """Return how often visits to a kind of room found a kind, relative to the best room for it."""
        shares = {
            other: self._counts.get((kind, other), 0) / visits for other, visits in self._visits.items()
        }
        if room in shares and any(shares.values()):
            return _MIN_PRESENCE + shares[room] / max(shares.values())
        return _UNKNOWN_PRESENCE


AnyPriors = Priors | LearnedPriors


@cache
def built_in_priors() -> Priors:
    """Return the priors that were learned from ALFWorld's training games."""
    return packaged(__package__, "priors.json", Priors)
