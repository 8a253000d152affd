"""The records that generation works on: the catalogue's `Tables`, a generator's `SETTINGS`, and a `DRAFT`.

A *kind* is a position in one of the tables. A *place* is a position in the draft's `receptacles`. `NOTHING`
stands for "none" where either is expected.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from ....core.jit import Array, Records
from ....core.kernel_digest import PADDING, SCRATCH_WORDS
from ....envs.household.arrays import MAX_TREATMENTS
from ....envs.household.scenario import MAX_CONDITIONS, MAX_ITEMS
from ....envs.household.tensors import USUAL_ROWS

MAX_ROOMS = 10
MAX_DOORS_A_ROOM = 3
MAX_PLACES_A_ROOM = USUAL_ROWS["places"]
"""The most receptacles and doors in a room, which is as many as the tensor view shows."""
MAX_RECEPTACLES = MAX_ROOMS * MAX_PLACES_A_ROOM
MAX_MOVES = 4096
_MAX_TASK_TYPES = 2**14
"""No two task types have the same goal, and there are fewer goals than this."""
MAX_NAME = 30
_MAX_LABEL = (MAX_NAME + 1) * (1 + MAX_PLACES_A_ROOM)
_KNOWN_LAYOUTS = 4096


class Ending(IntEnum):
    """Where a chore's items end up. `TaskType.shape` explains each."""

    PLACED = 0
    IN_ROOM = 1
    LIT = 2
    HELD = 3
    ANYWHERE = 4


class Subject(IntEnum):
    """Whether a task type can be about a kind of item, and in which splits."""

    UNSUITED = 0
    TRAINED = 1
    HELD_OUT = 2


class Change(IntEnum):
    """What a test split draws anew in its `validation` draft."""

    NONE = 0
    TASK = 1
    LAYOUT = 2


def _record(**fields: Any) -> np.dtype[np.void]:
    """The dtype of a record. A field is a type, or a (type, shape) pair. `int` has 64 bits."""
    return np.dtype(list(fields.items()), align=True)


# The catalogue. `tensor_kind` is a kind's number in the tensor view, and `name_hash` is a hash of its name.

_NAME = _record(length=int, letters=(np.uint8, MAX_NAME))
ROOM_KIND = _record(
    name=_NAME,
    name_hash=np.uint64,
    tensor_kind=int,
    weight=float,
    max_count=int,
    is_held_out=bool,
    may_have_lamp=bool,
    possible_treatments=int,  # A bit for each treatment that its furniture may do.
)
RECEPTACLE_KIND = _record(
    name=_NAME, name_hash=np.uint64, tensor_kind=int, lid=float, crowded=float, target=float, treatment=int
)
ITEM_KIND = _record(name_hash=np.uint64, tensor_kind=int, traits=int, is_lamp=bool)
TREATMENT = _record(needs_trait=int, gives_state=int, removes_states=int)
TASK_TYPE = _record(
    goal_hash=np.uint64,
    ending=int,
    count=int,
    states=int,
    chores=int,
    is_alone=bool,
    is_combinable=bool,  # Whether it can be one chore of several.
    occupied_target=float,  # `TaskPreferences` explains this.
    avoided_treatments=int,  # A bit for each treatment whose appliances its items neither start nor end in.
    needed_treatments=int,  # A bit for each of `treatments`.
    treatment_count=int,
    treatments=(int, MAX_TREATMENTS),  # In an order in which none undoes an earlier one.
)
PAIRING = _record(start_weight=float, start_states=np.int16, may_be_goal=bool)
COUNT_CHOICES = _record(first=np.int32, end=np.int32)
"""A stretch of `Tables.counts`, from which one entry is picked. If it is empty, the room has none."""


class Tables(NamedTuple):
    """A catalogue as arrays. Kinds of receptacle and of item are in alphabetical order."""

    rooms: Records
    """(room kinds,) of `ROOM_KIND`."""
    receptacles: Records
    """(receptacle kinds,) of `RECEPTACLE_KIND`."""
    items: Records
    """(item kinds,) of `ITEM_KIND`."""
    treatments: Records
    """(treatments,) of `TREATMENT`."""
    tasks: Records
    """(task types,) of `TASK_TYPE`."""
    opens_onto: Array
    """(room kinds, room kinds) bool: whether the first prefers to be joined to the second."""
    furniture_counts: Records
    """(room kinds, receptacle kinds) of `COUNT_CHOICES`."""
    item_counts: Records
    """(item kinds, room kinds) of `COUNT_CHOICES`."""
    counts: Array
    """int64."""
    pairings: Records
    """(item kinds, receptacle kinds) of `PAIRING`."""
    fits: Array
    """(item kinds, receptacle kinds + 1) bool: whether it can be put there. The last column is for doors."""
    subjects: Array
    """(task types, item kinds) uint8 of `Subject`."""
    room_shares: Array
    """(task types, room kinds) float: how often such a room is kept for the task type, once it is drawn."""


_TASK_SETTINGS = _record(
    weight=float,
    is_for_test=bool,  # Whether `Change.TASK` may choose it.
    is_held_out=bool,
)
SETTINGS = _record(
    min_rooms=int,
    max_rooms=int,
    layouts=float,  # How many training layouts there are, or 0 for a new layout each time.
    first_layout=int,
    is_workshop=bool,
    is_alfworld=bool,
    has_goal=bool,  # If not, only a furnished home is drawn.
    wants_validation_goal=bool,
    change=int,  # A `Change`.
    tasks=(_TASK_SETTINGS, _MAX_TASK_TYPES),
)


# The draft. Each room but the first has a door to an earlier room, its `parent`, so the doors form a tree.
# A door has the number of the later of its two rooms.

_ROOM = _record(
    kind=int,
    first=int,  # Its receptacles are those from `first` up to `end`.
    end=int,
    parent=int,
    starts_closed=bool,  # This and the next two are about the door to its parent.
    is_closed=bool,
    position_in_parent=int,  # How many of the parent's doors come before it.
    door_count=int,
    doors_before=int,  # The sum of the earlier rooms' `door_count`.
)
_RECEPTACLE = _record(
    kind=int,
    room=int,
    spot=int,  # The first place at its spot.
    treatment=int,
    item_count=int,  # For the first place at a spot, how many items start at that spot.
    has_lid=bool,
    is_closed=bool,
    is_broken=bool,
)
_STOCK = _record(kind=int, room=int)
_ITEM = _record(kind=int, start=int, place=int, traits=int, states=int, is_chosen=bool)
_GROUP = _record(kind=int, first=int, end=int)
_CHORE = _record(
    task=int,
    kind=int,
    place_kind=int,
    room_kind=int,
    lamp_kind=int,
    meant_item=int,  # Where the instruction is ambiguous, the only item or place that will do.
    meant_place=int,
)
_MOVE = _record(verb=int, target=int, item=int)
"""For `Verb.ENTER` the target is a room. Otherwise it is a place or, counting on past the places, a door."""
_KNOWN_LAYOUT = _record(is_set=bool, number=int, id=np.uint64, furnishing_seed=np.uint64)
_LABEL = _record(length=int, letters=(np.uint8, _MAX_LABEL))
_MESSAGE = _record(length=int, letters=(np.uint8, (1 + MAX_DOORS_A_ROOM) * _MAX_LABEL + PADDING))

DRAFT = _record(
    # The layout.
    layout_id=np.uint64,
    furnishing_seed=np.uint64,  # The state of `rng` from which the doors and furniture were drawn.
    treatments=int,  # A bit for each treatment that an appliance does.
    room_count=int,
    rooms=(_ROOM, MAX_ROOMS),
    receptacle_count=int,
    receptacles=(_RECEPTACLE, MAX_RECEPTACLES),
    # The items: first as stock, which has a room but no place. A group is all the items of one kind.
    stock_count=int,
    stock=(_STOCK, MAX_ITEMS),
    item_count=int,
    items=(_ITEM, MAX_ITEMS),
    group_count=int,
    groups=(_GROUP, MAX_ITEMS),
    # The task.
    start=int,
    task=int,
    chore_count=int,
    chores=(_CHORE, MAX_CONDITIONS),
    # The witness, and where it has taken the agent.
    move_count=int,
    moves=(_MOVE, MAX_MOVES),
    agent_room=int,
    agent_spot=int,
    # Training layouts whose ids are known already, since an id takes longer than all the rest.
    known_layouts=(_KNOWN_LAYOUT, _KNOWN_LAYOUTS),
    # Scratch space.
    candidates=(int, MAX_ITEMS),
    place_kinds=(np.uint32, MAX_RECEPTACLES + 8),
    weights=(float, MAX_RECEPTACLES),
    task_weights=(float, _MAX_TASK_TYPES),
    best_chores=(_CHORE, MAX_CONDITIONS),
    labels=(_LABEL, MAX_ROOMS),
    by_label=(int, MAX_ROOMS),
    digests=(np.uint64, MAX_ROOMS),
    message=_MESSAGE,
    digest_scratch=(int, SCRATCH_WORDS),
)
