"""What the planner brings to every home: common sense, and priors on where things are."""

import json
import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from statistics import mean

from pydantic import BaseModel

from ...envs.household.scenario import State

_UNLIKELY = 0.002
"""The weight of a receptacle in which an item was never seen, against about 0.2 for its usual ones."""


class Sense(BaseModel, frozen=True, extra="forbid"):
    blades: tuple[str, ...]
    rooms: tuple[str, ...]
    looking: frozenset[str]
    switching: frozenset[str]
    fillers: str
    counts: dict[str, int]
    states: dict[State, tuple[str, ...]]
    appliances: dict[State, tuple[str, ...]]


class Priors(BaseModel, frozen=True, extra="forbid"):
    """Written by scripts/learn_from_alfworld.py."""

    weights: dict[str, dict[str, float]]
    any_item: dict[str, float]
    lids: dict[str, float]
    fits: dict[str, frozenset[str]]
    rooms: dict[str, dict[str, float]]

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


@cache
def sense() -> Sense:
    return Sense.model_validate(tomllib.loads(files(__package__).joinpath("sense.toml").read_text()))


@cache
def priors() -> Priors:
    return Priors.model_validate(json.loads(files(__package__).joinpath("priors.json").read_text()))


@lru_cache(maxsize=4096)
def stem(noun: str) -> str:
    """The same for a noun and its plural: "knife" and "knives", "battery" and "batteries"."""
    bare = noun.rstrip("es") or noun
    return re.sub("i$", "y", re.sub("v$", "f", bare))
