"""The tensor view: tables of what is in sight, and one action for each verb on each of their rows."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array, hot_kernel, inlined
from .arrays import NOTHING, OVERLOOKED, Homes, Verb, one
from .packing import KIND_NUMBERS
from .rules import Refusal, play, refusal
from .wording import load_wording

# Room enough for every generated home and every ALFWorld game, so that one network serves for both.
_USUAL = {"places": 56, "here": 8, "objects": 40, "goal": 6}
# Verbs that take no row, and verbs for each row of a table. Those to spare are always refused.
PLAIN_VERBS, PLACE_VERBS, HERE_VERBS, ITEM_VERBS = 8, 2, 8, 4
_WAIT, _ASK = 0, 1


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
        columns = {"places": 2, "here": 2, "objects": 3, "goal": 6}
        self._shapes = {"agent": (3,)} | {table: (self._rows[table], columns[table]) for table in columns}
        self._sizes = self._rows["places"], self._rows["here"], self._rows["objects"]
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
        masks = np.zeros((count, self._actions), np.int8)
        _observe(
            arrays,
            tables["agent"],
            tables["places"],
            tables["here"],
            tables["objects"],
            tables["goal"],
            masks,
        )
        return tables, masks


def _needs(homes: Homes) -> dict[str, int]:
    spots, inside = homes.places["spot"][0], homes.placements["place"][0]
    inside = np.where(inside <= OVERLOOKED, OVERLOOKED - inside, inside)
    return {
        "places": int(np.bincount(homes.places["room"][0]).max()),
        "here": int(np.bincount(spots).max()),
        "objects": int(np.bincount(spots[inside[inside >= 0]], minlength=1).max()),
        "goal": homes.goal.shape[1],
    }


@inlined
def _observe_room(home: Homes, places: Array, mask: Array) -> None:
    room = home.rooms[home.agent.room]
    first, standing = room.first, home.places[room.first : room.end]
    may_go, may_enter = mask[PLAIN_VERBS:], mask[PLAIN_VERBS + len(places) :]
    for row in range(len(standing)):
        places[row, 0], places[row, 1], may_go[row] = standing[row].kind, Looks.AWAY.value, True
    for row in range(len(standing) - 1, -1, -1):  # Doors come last.
        if standing[row].far_side < 0:
            break
        places[row, 0] = home.rooms[home.places[standing[row].far_side].room].kind
        places[row, 1] = Looks.CLOSED_DOOR.value if home.closed[first + row] else Looks.OPEN_DOOR.value
        may_enter[row] = refusal(home, Verb.ENTER.value, first + row, NOTHING) == Refusal.NONE


@inlined
def _observe_here(home: Homes, places: Array, here: Array, items: Array, mask: Array) -> None:
    may_handle = mask[PLAIN_VERBS + PLACE_VERBS * len(places) :]
    may_touch = may_handle[HERE_VERBS * len(here) :]
    place, row, shown = home.agent.spot, 0, 0
    while place >= 0:
        in_room, closed = place - home.rooms[home.agent.room].first, home.closed[place]
        if home.places[place].far_side < 0:
            lid = Looks.CLOSED if closed else Looks.OPEN if home.places[place].openable else Looks.BARE
            places[in_room, 1] = lid.value
        here[row, 0], here[row, 1], mask[PLAIN_VERBS + in_room] = (
            places[in_room, 0],
            places[in_room, 1],
            False,
        )
        for verb in range((Verb.TAKE.value if home.agent.held >= 0 else Verb.PUT.value) - Verb.OPEN.value):
            why = refusal(home, Verb.OPEN.value + verb, place, home.agent.held)
            may_handle[verb * len(here) + row] = why == Refusal.NONE
        for index in range(0 if closed else home.about.placements):
            if home.placements[index].place == place and shown < len(items):
                item = home.placements[index].item
                items[shown, 0], items[shown, 1], items[shown, 2] = (
                    home.items[item].kind,
                    home.states[item],
                    row,
                )
                for verb in range(Verb.EXAMINE.value - Verb.TAKE.value):
                    why = refusal(home, Verb.TAKE.value + verb, place, item)
                    may_touch[verb * len(items) + shown] = why == Refusal.NONE
                shown += 1
        place, row = home.places[place].next_here, row + 1


@hot_kernel
def _observe(
    homes: Homes, agent: Array, places: Array, here: Array, items: Array, goal: Array, masks: Array
) -> None:
    for slot in range(len(masks)):
        home = one(homes, slot)
        agent[slot, 0] = home.rooms[home.agent.room].kind
        if home.agent.held >= 0:
            agent[slot, 1], agent[slot, 2] = home.items[home.agent.held].kind, home.states[home.agent.held]
        masks[slot, _WAIT], masks[slot, _ASK] = True, home.about.has_user
        _observe_room(home, places[slot], masks[slot])
        _observe_here(home, places[slot], here[slot], items[slot], masks[slot])
        for part in range(home.about.conditions):
            condition, row = home.goal[part], goal[slot, part]
            row[0], row[1], row[2] = condition.kind, condition.count, condition.states
            row[3], row[4], row[5] = condition.where, condition.place, condition.room
        if home.agent.unsure:
            part, column = divmod(home.agent.unsure - 1, goal.shape[2])
            goal[slot, part, column] = 0


@inlined
def _move(home: Homes, action: int, places: int, here: int, items: int) -> tuple[int, int, int]:
    """The verb, place and item that an action stands for."""
    unknown = Verb.UNKNOWN.value, NOTHING, NOTHING
    room = home.rooms[home.agent.room]
    if action < PLAIN_VERBS:
        verb = Verb.LOOK.value if action == _WAIT else Verb.ASK.value
        return (verb, NOTHING, NOTHING) if action <= _ASK else unknown
    action -= PLAIN_VERBS
    if action < PLACE_VERBS * places:
        verb, row = _verb_and_row(action, places)
        return (Verb.GO.value + verb, room.first + row, NOTHING) if room.first + row < room.end else unknown
    action -= PLACE_VERBS * places
    place = home.agent.spot
    if action < HERE_VERBS * here:
        verb, row = _verb_and_row(action, here)
        while place >= 0 and row:
            place, row = home.places[place].next_here, row - 1
        known = place >= 0 and Verb.OPEN.value + verb < Verb.TAKE.value
        return (Verb.OPEN.value + verb, place, home.agent.held) if known else unknown
    verb, row = _verb_and_row(action - HERE_VERBS * here, items)
    while place >= 0 and Verb.TAKE.value + verb < Verb.EXAMINE.value:
        for index in range(0 if home.closed[place] else home.about.placements):
            row -= home.placements[index].place == place
            if row < 0:
                return Verb.TAKE.value + verb, place, home.placements[index].item
        place = home.places[place].next_here
    return unknown


@inlined
def _verb_and_row(action: int, rows: int) -> tuple[int, int]:
    verb = int(np.uint32(action) // np.uint32(rows))  # Several times faster than 64 signed bits.
    return verb, action - verb * rows


@hot_kernel
def _step(homes: Homes, status: Array, actions: Array, places: int, here: int, items: int) -> None:
    for slot in range(len(actions)):
        home = one(homes, slot)
        verb, place, item = _move(home, actions[slot], places, here, items)
        play(home, status[slot], verb, place, item)
