"""The tensor view: tables of what is in sight, and one action for each verb on each of their rows.

`places` has a row for each receptacle and door in the agent's room, `here` has a row for each of those that
is at hand (within reach), and `objects` has a row for each item that shows there.

The actions come in four blocks: those that take no row, and then those on a row of `places`, of `here` and of
`objects`. Within a block they go verb by verb, and for each verb row by row.
"""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np
from gymnasium import spaces

from ...core.errors import InputError
from ...core.jit import Array, hot_kernel, inlined
from .arrays import FIRST_OWN_TREATMENT, NOTHING, OVERLOOKED, Homes, Move, Verb, home_in, is_door
from .packing import KIND_NUMBERS
from .rules import Refusal, play, refusal
from .wording import load_wording

USUAL_ROWS = {"places": 56, "here": 8, "objects": 40, "goal": 6}
"""Enough rows for every generated home and every ALFWorld game, so that one network can play both."""
_COLUMNS = {"places": 2, "here": 2, "objects": 3, "goal": 6}
_AGENT_COLUMNS = 3

# The columns of `places` and `here`, of `objects`, and of `agent`. `goal` has `ConditionRow`'s fields.
_KIND, _LOOK = 0, 1
_STATES, _ROW_IN_HERE = 1, 2
_ROOM_KIND, _HELD_KIND, _HELD_STATES = 0, 1, 2

# How many verbs each block has. The spare verbs mean nothing, and are always refused.
PLAIN_VERBS = 8
"""Wait, ask, and six to spare."""
PLACE_VERBS = 2
"""Go to, and go through."""
HERE_VERBS = 8
"""Open, close, examine, put, each built-in treatment, and one verb for any treatment that a home adds."""
ITEM_VERBS = 4
"""Take, use, slice, and one to spare."""
_WAIT_ACTION, _ASK_ACTION = 0, 1
_NO_MOVE: Move = Verb.UNKNOWN.value, NOTHING, NOTHING


class Look(IntEnum):
    """How a place looks from where the agent stands."""

    AWAY = 1
    BARE = 2
    """At hand, with no lid."""
    OPEN = 3
    CLOSED = 4
    OPEN_DOOR = 5
    CLOSED_DOOR = 6


class HouseholdTensors:
    """The tensor view of a batch. Its spaces fit `USUAL_ROWS`, and grow to fit the `packed` homes."""

    def __init__(self, packed: Sequence[Homes]) -> None:
        needs = [USUAL_ROWS, *map(_rows_needed, packed)]
        self._rows = {table: max(need[table] for need in needs) for table in USUAL_ROWS}
        self._shapes: dict[str, tuple[int, ...]] = {"agent": (_AGENT_COLUMNS,)}
        for table, columns in _COLUMNS.items():
            self._shapes[table] = self._rows[table], columns
        self._block_rows = self._rows["places"], self._rows["here"], self._rows["objects"]
        self._action_count = (
            PLAIN_VERBS
            + PLACE_VERBS * self._rows["places"]
            + HERE_VERBS * self._rows["here"]
            + ITEM_VERBS * self._rows["objects"]
        )
        highest = max(KIND_NUMBERS - 1, self._rows["here"])
        self.observation_space = spaces.Dict(
            {name: spaces.Box(0, highest, shape, np.int16) for name, shape in self._shapes.items()}
        )
        self.action_space: spaces.Discrete[np.int64] = spaces.Discrete(self._action_count)
        wording = load_wording("afield")
        self.refusals: Sequence[str] = [
            wording.reason(why, "that", "that place", "that item") if why else "" for why in Refusal
        ]

    def admit(self, arrays: Homes) -> None:
        """Raise `InputError` if a packed scenario needs more rows than the spaces have."""
        for table, rows in _rows_needed(arrays).items():
            if rows > self._rows[table]:
                raise InputError(
                    f"it needs {rows} rows of '{table}', and the spaces have {self._rows[table]}; "
                    "include it in scenarios= when you make the environment"
                )

    def step(self, arrays: Homes, status: Array, actions: Array) -> None:
        """Take one action in each home of a batch."""
        _step(arrays, status, actions, *self._block_rows)

    def observe(self, arrays: Homes) -> tuple[dict[str, Array], Array]:
        """Return new int16 tables for a batch, and its (batch, actions) int8 action masks."""
        count = len(arrays.agent)
        tables = {name: np.zeros((count, *shape), np.int16) for name, shape in self._shapes.items()}
        masks = np.zeros((count, self._action_count), np.int8)
        self.observe_into(arrays, tables, masks)
        return tables, masks

    def observe_into(self, arrays: Homes, tables: Mapping[str, Array], masks: Array) -> None:
        """Write what `observe` would return into these arrays, which start as zeros."""
        _observe(
            arrays,
            tables["agent"],
            tables["places"],
            tables["here"],
            tables["objects"],
            tables["goal"],
            masks,
        )


def _rows_needed(homes: Homes) -> dict[str, int]:
    """How many rows of each table a batch of one needs at its start."""
    spot_of = homes.places["spot"][0]
    item_places = homes.placements["place"][0]
    item_places = np.where(item_places <= OVERLOOKED, OVERLOOKED - item_places, item_places)
    item_spots = spot_of[item_places[item_places >= 0]]
    return {
        "places": int(np.bincount(homes.places["room"][0]).max()),
        "here": int(np.bincount(spot_of).max()),
        "objects": int(np.bincount(item_spots, minlength=1).max()),
        "goal": homes.goal.shape[1],
    }


# Observations.


@hot_kernel
def _observe(
    homes: Homes, agent: Array, places: Array, here: Array, objects: Array, goal: Array, masks: Array
) -> None:
    """Fill a batch's tables and masks, which start as zeros."""
    for slot in range(len(masks)):
        home = home_in(homes, slot)
        agent[slot, _ROOM_KIND] = home.rooms[home.agent.room].kind
        if home.agent.held >= 0:
            agent[slot, _HELD_KIND] = home.items[home.agent.held].kind
            agent[slot, _HELD_STATES] = home.states[home.agent.held]
        masks[slot, _WAIT_ACTION] = True
        masks[slot, _ASK_ACTION] = home.about.has_user
        _observe_room(home, places[slot], masks[slot])
        _observe_spot(home, places[slot], here[slot], objects[slot], masks[slot])
        _observe_goal(home, goal[slot])


@inlined
def _observe_room(home: Homes, places: Array, mask: Array) -> None:
    """Fill `places` and its block of the mask, as they are from the middle of the room."""
    room = home.rooms[home.agent.room]
    first = room.first
    in_room = home.places[first : room.end]
    may_go = mask[PLAIN_VERBS:]
    may_enter = mask[PLAIN_VERBS + len(places) :]
    for row in range(len(in_room)):
        places[row, _KIND] = in_room[row].kind
        places[row, _LOOK] = Look.AWAY.value
        may_go[row] = True
    for row in range(len(in_room) - 1, -1, -1):  # Doors come last.
        far_side = in_room[row].far_side
        if far_side < 0:
            break
        places[row, _KIND] = home.rooms[home.places[far_side].room].kind
        places[row, _LOOK] = Look.CLOSED_DOOR.value if home.closed[first + row] else Look.OPEN_DOOR.value
        may_enter[row] = _is_legal(home, Verb.ENTER.value, first + row, NOTHING)


@inlined
def _observe_spot(home: Homes, places: Array, here: Array, objects: Array, mask: Array) -> None:
    """Fill `here`, `objects` and their blocks of the mask, and update the `places` that are at hand."""
    may_go = mask[PLAIN_VERBS:]
    here_mask = mask[PLAIN_VERBS + PLACE_VERBS * len(places) :]
    objects_mask = here_mask[HERE_VERBS * len(here) :]
    place = home.agent.spot
    row = 0
    shown = 0
    while place >= 0:
        row_in_places = place - home.rooms[home.agent.room].first
        if not is_door(home, place):
            places[row_in_places, _LOOK] = _look_from_close_by(home, place)
        may_go[row_in_places] = False
        here[row, _KIND] = places[row_in_places, _KIND]
        here[row, _LOOK] = places[row_in_places, _LOOK]
        _mask_place_at_hand(home, place, row, len(here), here_mask)
        if not home.closed[place]:
            shown = _observe_contents(home, place, row, objects, objects_mask, shown)
        place = home.places[place].next_here
        row += 1


@inlined
def _look_from_close_by(home: Homes, receptacle: int) -> int:
    if home.closed[receptacle]:
        return Look.CLOSED.value
    return Look.OPEN.value if home.places[receptacle].openable else Look.BARE.value


@inlined
def _mask_place_at_hand(home: Homes, place: int, row: int, rows: int, here_mask: Array) -> None:
    """Mark the legal actions on one row of `here`, a table that has `rows` rows."""
    held = home.agent.held
    for offset in range(Verb.PUT.value - Verb.OPEN.value + 1):
        here_mask[offset * rows + row] = _is_legal(home, Verb.OPEN.value + offset, place, held)
    treatment = home.places[place].treatment
    if held >= 0 and treatment:
        offset = min(treatment, FIRST_OWN_TREATMENT) - Verb.OPEN.value
        here_mask[offset * rows + row] = _is_legal(home, treatment, place, held)


@inlined
def _observe_contents(home: Homes, place: int, row: int, objects: Array, mask: Array, shown: int) -> int:
    """Add a place's items to `objects`, of which `shown` rows are filled. Return how many then are.

    `row` is the place's row in `here`, and `mask` is the block of the action mask for `objects`.
    """
    for index in range(home.about.placements):
        if home.placements[index].place == place and shown < len(objects):
            item = home.placements[index].item
            objects[shown, _KIND] = home.items[item].kind
            objects[shown, _STATES] = home.states[item]
            objects[shown, _ROW_IN_HERE] = row
            for offset in range(Verb.SLICE.value - Verb.TAKE.value + 1):
                mask[offset * len(objects) + shown] = _is_legal(home, Verb.TAKE.value + offset, place, item)
            shown += 1
    return shown


@inlined
def _observe_goal(home: Homes, goal: Array) -> None:
    """Fill `goal`, with a 0 in the cell that a vague instruction left out, until the agent asks."""
    for row in range(home.about.conditions):
        condition = home.goal[row]
        cells = goal[row]
        cells[0] = condition.kind
        cells[1] = condition.amount
        cells[2] = condition.states
        cells[3] = condition.where
        cells[4] = condition.place
        cells[5] = condition.room
    if home.agent.untold:
        row, column = divmod(home.agent.untold - 1, goal.shape[1])
        goal[row, column] = 0


@inlined
def _is_legal(home: Homes, verb: int, place: int, item: int) -> bool:
    return refusal(home, verb, place, item) == Refusal.NONE


# Actions.


@hot_kernel
def _step(
    homes: Homes, status: Array, actions: Array, place_rows: int, here_rows: int, object_rows: int
) -> None:
    for slot in range(len(actions)):
        home = home_in(homes, slot)
        verb, place, item = _move_of(home, actions[slot], place_rows, here_rows, object_rows)
        play(home, status[slot], verb, place, item)


@inlined
def _move_of(home: Homes, action: int, place_rows: int, here_rows: int, object_rows: int) -> Move:
    """The move that an action stands for."""
    if action == _WAIT_ACTION:
        return Verb.LOOK.value, NOTHING, NOTHING
    if action == _ASK_ACTION:
        return Verb.ASK.value, NOTHING, NOTHING
    if action < PLAIN_VERBS:
        return _NO_MOVE
    action -= PLAIN_VERBS
    if action < PLACE_VERBS * place_rows:
        return _move_to_place(home, action, place_rows)
    action -= PLACE_VERBS * place_rows
    if action < HERE_VERBS * here_rows:
        return _move_at_hand(home, action, here_rows)
    action -= HERE_VERBS * here_rows
    return _move_on_object(home, action, object_rows)


@inlined
def _move_to_place(home: Homes, action: int, rows: int) -> Move:
    """The move for an action of the `places` block. `action` counts from the block's start."""
    offset, row = _verb_offset_and_row(action, rows)
    room = home.rooms[home.agent.room]
    if room.first + row >= room.end:
        return _NO_MOVE
    return Verb.GO.value + offset, room.first + row, NOTHING


@inlined
def _move_at_hand(home: Homes, action: int, rows: int) -> Move:
    """The move for an action of the `here` block. `action` counts from the block's start."""
    offset, row = _verb_offset_and_row(action, rows)
    place = home.agent.spot
    while place >= 0 and row > 0:
        place = home.places[place].next_here
        row -= 1
    if place < 0:
        return _NO_MOVE
    verb = Verb.OPEN.value + offset
    if verb == FIRST_OWN_TREATMENT:
        if not home.about.has_own_treatments:
            return _NO_MOVE
        # An appliance does one treatment, so one action serves for every treatment that a home adds.
        verb = max(verb, home.places[place].treatment)
    return verb, place, home.agent.held


@inlined
def _move_on_object(home: Homes, action: int, rows: int) -> Move:
    """The move for an action of the `objects` block. `action` counts from the block's start."""
    offset, row = _verb_offset_and_row(action, rows)
    verb = Verb.TAKE.value + offset
    if verb > Verb.SLICE:
        return _NO_MOVE
    place = home.agent.spot
    while place >= 0:
        if not home.closed[place]:
            for index in range(home.about.placements):
                if home.placements[index].place == place:
                    if row == 0:
                        return verb, place, home.placements[index].item
                    row -= 1
        place = home.places[place].next_here
    return _NO_MOVE


@inlined
def _verb_offset_and_row(action: int, rows: int) -> tuple[int, int]:
    """`divmod(action, rows)`. Dividing 32 unsigned bits is several times faster than 64 signed ones."""
    offset = int(np.uint32(action) // np.uint32(rows))
    return offset, action - offset * rows
