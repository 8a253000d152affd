"""Places the agent, doors, keys, furniture, clutter and the mission's things in a layout.

Things stand only where they are in nobody's way, and never touch. Each key lies on the near side of its lock.
No other thing looks like one of the mission's. If something does not fit, `draft.has_failed` is set.
"""

from ....core.jit import Array, Records, helper, inlined, inlined_or_python
from ....core.kernel_rng import below, between, shuffle
from ....envs.navigation.bits import bit, count_bits, first_bits, has_bit
from ....envs.navigation.cells import (
    COLOURS,
    EMPTY,
    GOAL,
    CellType,
    is_portable,
    pack_cell,
    type_of,
    unpack_cell,
    with_type,
)
from ....envs.navigation.geometry import DX, DY, TURNS_BY_SIDE_NUMBER, turned
from ..placement import FAR_SHARE, FAR_SHARE_OUTDOORS
from ..terrain import DOORWAY, DomainNumber, is_outdoors
from .flood import add_source, flood, start_flood
from .furniture_codes import FURNITURE_CODES, FURNITURE_COUNTS, SUITES
from .missions import draw_portable, is_named
from .records import BESIDE, NO_CELL, NO_CODE, WHAT, Site

_NEAR_SHARE_OUTDOORS = 0.7
"""Outdoors, other things keep to this share of the cells, so that a walk to one does not show the goal."""
_SIZE_PER_OUTDOOR_SET = 16
_SIZE_OF_FIRST_OUTDOOR_SET = 4
_MAX_ATTEMPTS_FOR_DISTANCE = 300
"""After this many, any cell counts as far. In a tiny maze, the far cells may all be another split's goals."""
NO_TYPE = -1
_ALL_COLOURS = first_bits(len(COLOURS))


@helper
def place_agent_and_goal(draft: Records, outline: Records, layout: Records, tiles: Records) -> None:
    """Start a draft, and list its cells by their distance from the agent. Add any goal square, far away."""
    draft.size = layout.size
    draft.has_failed = False
    draft.thing_count = draft.lock_count = 0
    cells, is_taken = draft.cells, draft.is_taken
    for cell in range(layout.size * layout.size):
        cells[cell] = tiles[cell].code
        is_taken[cell] = False
    draft.start = NO_CELL
    while cells[draft.start] != EMPTY:
        draft.start = below(outline.rng, layout.size * layout.size)
    draft.start_heading = below(outline.rng, len(DX))
    is_taken[draft.start] = True

    _flood_from_start(draft)
    free_count = doorway_count = 0
    free, queue, in_the_way = draft.free, draft.queue, Site.IN_THE_WAY.value
    for index in range(draft.queue_length):
        cell = queue[index]
        free[free_count] = cell
        free_count += tiles[cell].site != in_the_way
        if cells[cell] == DOORWAY:
            draft.doorways[doorway_count] = cell
            doorway_count += 1
    draft.free_count, draft.doorway_count = free_count, doorway_count

    far_share = FAR_SHARE_OUTDOORS if is_outdoors(layout.domain) else FAR_SHARE
    draft.first_far = int(free_count * (1 - far_share)) if outline.attempt < _MAX_ATTEMPTS_FOR_DISTANCE else 0
    draft.goal = NO_CELL
    if outline.clause_count == 0:
        draft.goal = _draw_cell(draft, outline.rng, draft.free, draft.first_far, free_count)
        occupy(draft, draft.goal, GOAL)


@helper
def place_things(
    draft: Records, outline: Records, layout: Records, tiles: Records, parameters: Records, clutter: int
) -> None:
    """Add all the things. `clutter` is how many keys, balls and boxes to have, besides the locks' keys."""
    draft.lone_type = _lone_type(outline)
    _add_named_things(draft, outline, tiles)
    named_portables = draft.thing_count - (draft.doorway_count - _open_doorways(draft))
    if layout.domain == DomainNumber.ROOMS:
        _add_locks(draft, outline, parameters)
    _add_other_doors(draft, outline)
    _add_keys(draft, outline)
    if layout.domain == DomainNumber.FLAT:
        _furnish_rooms(draft, outline, layout, tiles)
    elif is_outdoors(layout.domain):
        _furnish_outdoors(draft, outline, layout)

    for count in range(named_portables, clutter):
        cell = _draw_cell(draft, outline.rng, draft.free, 0, _end_of_near(draft, layout))
        if cell == NO_CELL:  # The grid is full, which will do if it has the least clutter that was asked for.
            draft.has_failed |= count < parameters.min_clutter
            return
        code = draw_portable(outline.rng)
        while type_of(code) == draft.lone_type or is_named(outline, code):
            code = draw_portable(outline.rng)
        _add_thing(draft, cell, code)


@inlined
def _lone_type(outline: Records) -> int:
    """Return the type of the mission's first thing if the instruction gives only its kind, or NO_TYPE."""
    first = outline.names[0, WHAT]
    if not (outline.wants_kind_alone and outline.clause_count > 0 and is_portable(first)):
        return NO_TYPE
    is_only_one_named = count_bits(_named_colours(outline, type_of(first))) == 1
    return type_of(first) if is_only_one_named else NO_TYPE


@helper
def _add_named_things(draft: Records, outline: Records, tiles: Records) -> None:
    """Add the mission's doors, keys, balls and boxes. Its doors and its last thing are far from the start."""
    for clause in range(outline.clause_count):
        last_role = WHAT if outline.names[clause, BESIDE] == NO_CODE else BESIDE
        for role in range(last_role + 1):
            code = outline.names[clause, role]
            if type_of(code) == CellType.CLOSED_DOOR:
                first = max(0, min(draft.doorway_count * 2 // 3, _open_doorways(draft) - 1))
                cell = _draw_cell(draft, outline.rng, draft.doorways, first, draft.doorway_count)
            elif not is_portable(code):
                continue
            elif role == WHAT and outline.sides[clause] > 0:
                count = _list_cells_on_side(draft, tiles, outline.sides[clause])
                cell = _draw_cell(draft, outline.rng, draft.choices, 0, count)
            else:
                is_last = clause == outline.clause_count - 1 and role == last_role
                first = draft.first_far if is_last else 0
                cell = _draw_cell(draft, outline.rng, draft.free, first, draft.free_count)
            _add_thing(draft, cell, code)


@helper
def _list_cells_on_side(draft: Records, tiles: Records, side: int) -> int:
    """List in `choices` the free cells of the starting room on one side of the agent. Return how many."""
    heading = turned(draft.start_heading, TURNS_BY_SIDE_NUMBER[side])
    count = 0
    for index in range(draft.free_count):
        cell = draft.free[index]
        east = cell % draft.size - draft.start % draft.size
        south = cell // draft.size - draft.start // draft.size
        if east * DX[heading] + south * DY[heading] > 0 and tiles[cell].room == tiles[draft.start].room:
            draft.choices[count] = cell
            count += 1
    return count


@helper
def _add_locks(draft: Records, outline: Records, parameters: Records) -> None:
    """Put locked doors, each of another colour, in some of the doorways."""
    named = _named_colours(outline, CellType.KEY.value) | _named_colours(outline, CellType.CLOSED_DOOR.value)
    colours = _ALL_COLOURS & ~named
    wanted = between(outline.rng, parameters.min_locks, parameters.max_locks)
    count = min(wanted, _open_doorways(draft), count_bits(colours))
    # A lock's key would make "the key" ambiguous.
    if count < parameters.min_locks or (count > 0 and draft.lone_type == CellType.KEY):
        draft.has_failed = True
    for _ in range(count):
        colour = draw_member(outline.rng, colours)
        colours &= ~bit(colour)
        cell = _draw_cell(draft, outline.rng, draft.doorways, 0, draft.doorway_count)
        _add_thing(draft, cell, pack_cell(CellType.LOCKED_DOOR.value, colour))


@helper
def _add_other_doors(draft: Records, outline: Records) -> None:
    """Put a closed door in each doorway that is still open."""
    colours = _ALL_COLOURS & ~_named_colours(outline, CellType.CLOSED_DOOR.value)
    for index in range(draft.doorway_count):
        cell = draft.doorways[index]
        if not draft.is_taken[cell]:
            _add_thing(draft, cell, pack_cell(CellType.CLOSED_DOOR.value, draw_member(outline.rng, colours)))


@helper
def _add_keys(draft: Records, outline: Records) -> None:
    """List the locks, and add each one's key where the agent can reach it once the nearer locks are open."""
    cells = draft.cells
    # Rooms form a tree, so no other lock is on the way to the nearest lock.
    for doorway in range(draft.doorway_count):
        door = draft.doorways[doorway]
        if type_of(cells[door]) != CellType.LOCKED_DOOR:
            continue
        _flood_from_start(draft)
        count = 0
        for index in range(draft.free_count):
            draft.choices[count] = draft.free[index]
            count += draft.steps[draft.free[index]] > 0
        key = with_type(cells[door], CellType.KEY.value)
        _add_thing(draft, _draw_cell(draft, outline.rng, draft.choices, 0, count), key)
        cells[door] = with_type(key, CellType.CLOSED_DOOR.value)
        draft.locks[draft.lock_count] = door
        draft.lock_count += 1
    for lock in range(draft.lock_count):
        door = draft.locks[lock]
        cells[door] = with_type(cells[door], CellType.LOCKED_DOOR.value)


@helper
def _furnish_rooms(draft: Records, outline: Records, layout: Records, tiles: Records) -> None:
    """Give each room of a flat a suite, along its walls. A piece that does not fit is left out.

    A far room gets the first suite, which has any furniture that the mission seeks.
    """
    _order_suites(draft, outline)
    far_cell = draft.free[between(outline.rng, draft.first_far, draft.free_count - 1)]
    for room in range(layout.room_count):
        draft.pieces_by_room[room] = 0
    count = 0
    for index in range(draft.free_count):
        draft.choices[count] = draft.free[index]
        count += tiles[draft.free[index]].site == Site.FREE_ALONG_WALL.value
    shuffle(outline.rng, draft.choices[:count])
    for index in range(count):
        cell = draft.choices[index]
        if draft.is_taken[cell]:
            continue
        room = tiles[cell].room
        rank = (layout.room_count + room - tiles[far_cell].room) % layout.room_count
        code = SUITES[draft.suites[rank % len(SUITES)], draft.pieces_by_room[room]]
        if code != NO_CODE:
            _add_thing(draft, cell, code)
            draft.pieces_by_room[room] += 1


@inlined
def _order_suites(draft: Records, outline: Records) -> None:
    """Shuffle the suites, and bring to the front the one that has the mission's furniture, if any does."""
    suites = draft.suites
    for index in range(len(suites)):
        suites[index] = index
    shuffle(outline.rng, suites[:])
    for index in range(len(suites)):
        for code in SUITES[suites[index]]:
            if code != NO_CODE and outline.clause_count > 0 and code == outline.names[0, WHAT]:
                suites[0], suites[index] = suites[index], suites[0]


@helper
def _furnish_outdoors(draft: Records, outline: Records, layout: Records) -> None:
    """Scatter the domain's furniture. What the mission seeks is far away."""
    for _ in range(outdoor_sets(layout.size)):
        for index in range(FURNITURE_COUNTS[layout.domain]):
            code = FURNITURE_CODES[layout.domain, index]
            first, end = 0, _end_of_near(draft, layout)
            if is_named(outline, code):
                first, end = draft.first_far, draft.free_count
            _add_thing(draft, _draw_cell(draft, outline.rng, draft.free, first, end), code)


@inlined_or_python
def outdoor_sets(size: int) -> int:
    """Return how many there are of each kind of furniture in an outdoor grid."""
    return 2 + (size - _SIZE_OF_FIRST_OUTDOOR_SET) // _SIZE_PER_OUTDOOR_SET


@inlined
def _end_of_near(draft: Records, layout: Records) -> int:
    """Return the index in `free` before which things stand if the mission does not name them."""
    return int(draft.free_count * (_NEAR_SHARE_OUTDOORS if is_outdoors(layout.domain) else 1.0))


@helper
def _flood_from_start(draft: Records) -> None:
    start_flood(draft)
    add_source(draft, draft.start)
    flood(draft, NO_CELL)


@helper
def _open_doorways(draft: Records) -> int:
    """Return how many doorways have no door yet."""
    count = 0
    for index in range(draft.doorway_count):
        count += not draft.is_taken[draft.doorways[index]]
    return count


@helper
def _named_colours(outline: Records, cell_type: int) -> int:
    """Return the set of the colours in which the mission names things of a type."""
    colours = 0
    for clause in range(outline.clause_count):
        for role in range(BESIDE + 1):
            named_type, colour = unpack_cell(outline.names[clause, role])
            if named_type == cell_type:
                colours |= bit(colour)
    return colours


@helper
def draw_member(rng: Array, members: int) -> int:
    """Draw from a set of numbers below 8, which is kept as bits and is not empty."""
    while True:
        number = below(rng, 8)
        if has_bit(members, number):
            return number


@helper
def _draw_cell(draft: Records, rng: Array, cells: Array, first: int, end: int) -> int:
    """Draw a cell of `cells[first:end]` or, if that is taken, the next that is not. NO_CELL if all are."""
    index = first + below(rng, max(1, end - first))
    for _ in range(end - first):
        if not draft.is_taken[cells[index]]:
            return int(cells[index])
        index = index + 1 if index + 1 < end else first
    return NO_CELL


@helper
def _add_thing(draft: Records, cell: int, code: int) -> None:
    draft.thing_codes[draft.thing_count] = code
    draft.thing_cells[draft.thing_count] = cell
    draft.thing_count += 1
    occupy(draft, cell, code)


@helper
def occupy(draft: Records, cell: int, code: int) -> None:
    """Put a code in a cell, and keep other things away from it. NO_CELL fails the draft."""
    if cell == NO_CELL:
        draft.has_failed = True
        return
    is_doorway = draft.cells[cell] == DOORWAY
    draft.cells[cell] = code
    draft.is_taken[cell] = True
    if not is_doorway:  # Things that touch could block a way together.
        for middle in (cell - draft.size, cell, cell + draft.size):
            for neighbour in range(middle - 1, middle + 2):
                draft.is_taken[neighbour] |= draft.cells[neighbour] == EMPTY
