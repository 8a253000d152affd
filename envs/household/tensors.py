"""The tensor view: tables of what is in sight, and one action for each verb on each of their rows."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array, inlined, kernel
from .packing import KIND_NUMBERS
from .rules import NOTHING, Homes, Refusal, Verb, at_hand, exposed, one, play, refusal
from .wording import load_wording

# Room enough for every generated home and every ALFWorld game, so that one network serves for both.
_USUAL = {"places": 56, "here": 8, "items": 40, "goal": 6}
# Verbs that take no row, and verbs for each row of a table. Those to spare are always refused.
PLAIN_VERBS, PLACE_VERBS, HERE_VERBS, ITEM_VERBS = 8, 2, 8, 4


class Looks(IntEnum):
    """The second column of `places` and `here`."""

    AWAY = 1
    BARE = 2
    OPEN = 3
    CLOSED = 4
    OPEN_DOOR = 5
    CLOSED_DOOR = 6


class HouseholdTensors:
    def __init__(self, packed: Sequence[Homes]) -> None:
        needs = [_USUAL, *map(_needs, packed)]
        self._rows = {table: max(need[table] for need in needs) for table in _USUAL}
        columns = {"places": 2, "here": 2, "items": 3, "goal": 6}
        self._shapes = {"agent": (3,)} | {table: (self._rows[table], columns[table]) for table in columns}
        self._sizes = self._rows["places"], self._rows["here"], self._rows["items"]
        self._actions = PLAIN_VERBS + int(np.dot((PLACE_VERBS, HERE_VERBS, ITEM_VERBS), self._sizes))
        highest = max(KIND_NUMBERS - 1, self._rows["here"])
        self.observation_space = spaces.Dict(
            {name: spaces.Box(0, highest, shape, np.int16) for name, shape in self._shapes.items()}
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(self._actions)
        wording = load_wording("afield")
        self.refusals: Sequence[str] = [
            wording.reason(why, "that", "that place", "that item") if why else "" for why in Refusal
        ]

    def admit(self, arrays: Homes) -> None:
        for table, rows in _needs(arrays).items():
            if rows > self._rows[table]:
                raise InputError(
                    f"it needs {rows} rows of '{table}', and the spaces have {self._rows[table]}; "
                    "include it in scenarios= when you make the environment"
                )

    def step(self, arrays: Homes, status: Array, actions: Array) -> None:
        _step(arrays, status, actions, *self._sizes)

    def observe(self, arrays: Homes) -> tuple[dict[str, Array], Array]:
        count = len(arrays.agent)
        tables = {name: np.zeros((count, *shape), np.int16) for name, shape in self._shapes.items()}
        masks = np.zeros((count, self._actions), np.bool_)
        _observe(arrays, tables["agent"], tables["places"], tables["here"], tables["items"], tables["goal"], masks)
        return tables, masks


def _needs(homes: Homes) -> dict[str, int]:
    spots, inside = homes.places["spot"][0], homes.placements["place"][0]
    return {
        "places": int(np.bincount(homes.places["room"][0]).max()),
        "here": int(np.bincount(spots).max()),
        "items": int(np.bincount(spots[inside[inside >= 0]], minlength=1).max()),
        "goal": homes.goal.shape[1],
    }


@inlined
def _looks(home: Homes, place: int) -> Looks:
    if home.places[place].far_side >= 0:
        return Looks.CLOSED_DOOR if home.closed[place] else Looks.OPEN_DOOR
    if not at_hand(home, place):
        return Looks.AWAY
    if not home.places[place].openable:
        return Looks.BARE
    return Looks.CLOSED if home.closed[place] else Looks.OPEN


@inlined
def _here_row(home: Homes, place: int) -> int:
    row = 0
    for other in range(home.rooms[home.agent.room].first, place):
        row += at_hand(home, other)
    return row


@inlined
def _observe_places(home: Homes, places: Array, here: Array, mask: Array) -> None:
    room, near = home.rooms[home.agent.room], 0
    for row in range(room.end - room.first):
        place = room.first + row
        far_side = home.places[place].far_side
        kind = home.places[place].kind if far_side < 0 else home.rooms[home.places[far_side].room].kind
        places[row, 0], places[row, 1] = kind, _looks(home, place).value
        mask[PLAIN_VERBS + row] = refusal(home, Verb.GO.value, place, NOTHING) == Refusal.NONE
        mask[PLAIN_VERBS + len(places) + row] = refusal(home, Verb.ENTER.value, place, NOTHING) == Refusal.NONE
        if at_hand(home, place):
            here[near, 0], here[near, 1] = places[row, 0], places[row, 1]
            first = PLAIN_VERBS + PLACE_VERBS * len(places) + near
            for verb in range(Verb.TAKE.value - Verb.OPEN.value):
                why = refusal(home, Verb.OPEN.value + verb, place, home.agent.held)
                mask[first + verb * len(here)] = why == Refusal.NONE
            near += 1


@inlined
def _observe_items(home: Homes, items: Array, mask: Array) -> None:
    row = 0
    for index in range(home.about.placements):
        place, item = home.placements[index].place, home.placements[index].item
        if exposed(home, place) and row < len(items):
            items[row, 0], items[row, 1] = home.items[item].kind, home.states[item]
            items[row, 2] = _here_row(home, place)
            for verb in range(Verb.EXAMINE.value - Verb.TAKE.value):
                why = refusal(home, Verb.TAKE.value + verb, place, item)
                mask[len(mask) - (ITEM_VERBS - verb) * len(items) + row] = why == Refusal.NONE
            row += 1


@kernel
def _observe(homes: Homes, agent: Array, places: Array, here: Array, items: Array, goal: Array, masks: Array) -> None:
    for slot in range(len(masks)):
        home = one(homes, slot)
        agent[slot, 0] = home.rooms[home.agent.room].kind
        if home.agent.held >= 0:
            agent[slot, 1], agent[slot, 2] = home.items[home.agent.held].kind, home.states[home.agent.held]
        masks[slot, Verb.LOOK.value] = True  # The other plain verbs would show nothing that the tables do not.
        _observe_places(home, places[slot], here[slot], masks[slot])
        _observe_items(home, items[slot], masks[slot])
        for part in range(home.about.conditions):
            condition, row = home.goal[part], goal[slot, part]
            row[0], row[1], row[2] = condition.kind, condition.count, condition.states
            row[3], row[4], row[5] = condition.where, condition.place, condition.room


@inlined
def _move(home: Homes, action: int, places: int, here: int, items: int) -> tuple[int, int, int]:
    """The verb, place and item that an action stands for."""
    unknown = Verb.UNKNOWN.value, NOTHING, NOTHING
    room = home.rooms[home.agent.room]
    if action < PLAIN_VERBS:
        return (Verb.LOOK.value, NOTHING, NOTHING) if action == Verb.LOOK.value else unknown
    action -= PLAIN_VERBS
    if action < PLACE_VERBS * places:
        place = room.first + action % places
        return (Verb.GO.value + action // places, place, NOTHING) if place < room.end else unknown
    action -= PLACE_VERBS * places
    if action < HERE_VERBS * here:
        verb, row = Verb.OPEN.value + action // here, action % here
        for place in range(room.first, room.end):
            row -= at_hand(home, place)
            if row < 0 and verb < Verb.TAKE.value:
                return verb, place, np.int64(home.agent.held)
        return unknown
    action -= HERE_VERBS * here
    verb, row = Verb.TAKE.value + action // items, action % items
    for index in range(home.about.placements):
        placement = home.placements[index]
        row -= exposed(home, placement.place)
        if row < 0 and verb < Verb.EXAMINE.value:
            return verb, np.int64(placement.place), np.int64(placement.item)
    return unknown


@kernel
def _step(homes: Homes, status: Array, actions: Array, places: int, here: int, items: int) -> None:
    for slot in range(len(actions)):
        home = one(homes, slot)
        verb, place, item = _move(home, actions[slot], places, here, items)
        play(home, status[slot], verb, place, item)
