"""What the planner brings to every home: common sense, and priors on where things are."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, lru_cache
from statistics import mean
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from ...core.data import packaged
from ...envs.household.scenario import State
from ..reasoner import Association

_UNLIKELY = 0.002
"""The weight of a receptacle in which an item was never seen, against about 0.2 for its usual ones."""
_HOPE = 0.05
A_LOOK, A_VISIT = "a look", "a visit"
"""Findings count these with each kind of receptacle and room, to set the other counts against."""
Words = Annotated[tuple[str, ...], BeforeValidator(str.split)]


class Sense(BaseModel, frozen=True, extra="forbid"):
    blades: tuple[str, ...]
    lamps: tuple[str, ...]
    rooms: tuple[str, ...]
    looking: frozenset[str]
    switching: frozenset[str]
    putting: Words
    discarding: frozenset[str]
    vague: frozenset[str]
    articles: Words
    fillers: Words
    prepositions: dict[Literal["to", "from", "by"], Words]
    counts: dict[str, int]
    states: dict[State, tuple[str, ...]]
    appliances: dict[State, tuple[str, ...]]
    items: dict[str, Words]
    places: dict[str, Words]

    @cached_property
    def roles(self) -> dict[str, str]:
        return {word: role for role, words in self.prepositions.items() for word in words}

    @cached_property
    def grammar(self) -> frozenset[str]:
        """The words that are no nouns."""
        lists = self.putting, self.discarding, self.articles, self.fillers, self.roles, self.counts
        return self.looking.union(self.switching, *lists, *self.states.values())


class Priors(BaseModel, frozen=True, extra="forbid"):
    """Written by scripts/learn_from_alfworld.py."""

    weights: dict[str, dict[str, float]]
    any_item: dict[str, float]
    lids: dict[str, float]
    fits: dict[str, frozenset[str]]
    rooms: dict[str, dict[str, float]]

    @property
    def kinds(self) -> Iterable[str]:
        return self.weights

    def weight(self, item: str, place: str) -> float:
        """How likely an item is to be in one receptacle of this kind, relative to others in the room."""
        if place not in self.any_item:
            return 2 * mean(self.any_item.values())
        return _UNLIKELY + self.weights.get(item, self.any_item).get(place, 0)

    def presence(self, kind: str, room: str) -> float:
        """How likely a room of this kind is to have an item or receptacle of that kind."""
        shares = [found.get(kind, 0) for found in self.rooms.values()]
        if room in self.rooms and any(shares):
            return 0.05 + self.rooms[room].get(kind, 0)
        return 0.3


class Experience:
    """Answers as `Priors` do, from counts of what was found where. With no counts, every guess is alike."""

    def __init__(self, counts: Mapping[Association, float]) -> None:
        self._counts = counts
        self._rooms = {room: count for (what, room), count in counts.items() if what == A_VISIT and count > 0}
        self.kinds = sorted({kind for kind, _ in counts} - {A_LOOK, A_VISIT})

    def weight(self, item: str, place: str) -> float:
        """The share of looks into such a place that found one, as if a first look had found a little."""
        return (self._counts.get((item, place), 0) + _HOPE) / (self._counts.get((A_LOOK, place), 0) + 1)

    def presence(self, kind: str, room: str) -> float:
        shares = {other: self._counts.get((kind, other), 0) / visits for other, visits in self._rooms.items()}
        if room in shares and any(shares.values()):
            return 0.05 + shares[room] / max(shares.values())
        return 0.3


Habits = Priors | Experience


@cache
def sense() -> Sense:
    return packaged(__package__, "sense.toml", Sense)


@cache
def priors() -> Priors:
    return packaged(__package__, "priors.json", Priors)


@lru_cache(maxsize=4096)
def stem(noun: str) -> str:
    """The same for a noun and its plural: "knife" and "knives", "battery" and "batteries"."""
    bare = noun.rstrip("es") or noun
    return re.sub("i$", "y", re.sub("v$", "f", bare))
