"""The navigation world's rules, as kernels: moves, the mission, and what is in sight."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined, kernel, slicer
from ..world import Ending
from .cells import ACROSS, DOWN, EMPTY, ENCODED, UNKNOWN, Sort

NOTHING = -1
VIEW = 7


class Move(IntEnum):
    """MiniGrid's actions."""

    LEFT = 0
    RIGHT = 1
    FORWARD = 2
    PICK_UP = 3
    DROP = 4
    TOGGLE = 5
    WAIT = 6


class Refusal(IntEnum):
    NONE = 0
    BLOCKED = 1
    NOTHING_TO_TAKE = 2
    HANDS_FULL = 3
    HANDS_EMPTY = 4
    NO_SPACE = 5
    NOTHING_TO_TOGGLE = 6
    LOCKED = 7


class Wants(IntEnum):
    """A clause's verb."""

    GO = 1
    PICK = 2
    OPEN = 3
    PUT = 4


class Trail(IntEnum):
    """The planes of bits in `Grids.trail`. A view's rows lie along rows or columns, so each has its own."""

    SEEN_BY_ROW = 0
    SEEN_BY_COLUMN = 1
    WALKED_EAST = 2
    WALKED_SOUTH = 3


ABOUT = np.dtype(
    [
        *((field, "i4") for field in ("things", "targets", "clauses", "see_through", "minigrid", "noise")),
        *((field, "i2") for field in ("jam_x", "jam_y", "glitch_x", "glitch_y")),
        ("strict", "u1", 4),
        ("mission", "u1", (4, 8)),
    ]
)
"""A row of `mission` is a clause: its stage, its verb, and the type, colour and side of two descriptions."""
TARGET = np.dtype([(field, "i2") for field in ("clause", "thing", "beside")])
THING = np.dtype([(field, "i2") for field in ("code", "x", "y", "last_x", "last_y", "contains")])
AGENT = np.dtype(
    [("sight", "u1", 8), *((field, "i2") for field in ("x", "y", "heading", "held", "done", "stage"))]
    + [(field, "u1") for field in ("glitched", "asked")]
)
"""`sight` has a bit for each visible cell, a byte a row from the agent's own. `done` has a bit a clause."""


class Grids(NamedTuple):
    about: Records
    targets: Records
    # What follows is state.
    agent: Records
    cells: Array
    things: Records
    """One that is off the grid has x = NOTHING. `last_x` and `last_y` are where "go to" takes it to be."""
    trail: Array


@slicer
def one(grids: Grids, slot: int) -> Grids:
    return Grids(
        grids.about[slot],
        grids.targets[slot],
        grids.agent[slot],
        grids.cells[slot],
        grids.things[slot],
        grids.trail[slot],
    )


def _light() -> Array:
    """For a row's lit and clear cells, as bits: all that is visible in it, and what that lights in the next.

    Light spreads to the right and then to the left, and from each clear cell into the row beyond.
    """
    lit, clear = np.indices((128, 128))
    beyond = np.zeros_like(lit)
    for source, target in [(i, i + 1) for i in range(VIEW - 1)] + [
        (i, i - 1) for i in range(VIEW - 1, 0, -1)
    ]:
        spreads = (lit & clear) >> source & 1
        lit |= spreads << target
        beyond |= spreads << target | spreads << source
    return np.stack([lit, beyond], axis=-1).astype(np.uint8)


_LIGHT = _light()
_MIRRORED = np.array([int(f"{bits:07b}"[::-1], 2) for bits in range(128)], np.uint8)


@inlined
def code_at(grid: Grids, x: int, y: int) -> int:
    # Unsigned indices need no check for wrapping round, and a signed code can be compared with a `Sort`.
    return int(np.int64(grid.cells[np.uint32(y), np.uint32(x)]))


@inlined
def _code_in_view(grid: Grids, x: int, y: int, heading: int, ahead: int, column: int) -> int:
    across, down = ACROSS[heading], DOWN[heading]
    return code_at(grid, x + ahead * across - (column - 3) * down, y + ahead * down + (column - 3) * across)


@inlined
def _mark(plane: Array, line: int, first: int, bits: int) -> None:
    shifted = bits << (first & 7)
    plane[np.uint32(line), np.uint32(first >> 3)] |= shifted & 0xFF
    plane[np.uint32(line), np.uint32((first >> 3) + 1)] |= shifted >> 8


@inlined
def _missed(seed: int) -> int:
    """Bits of which a quarter are set, by a multiplicative hash."""
    mixed = seed * 0x2545F4914F6CDD1D
    mixed = (mixed ^ mixed >> 32) * 0x2545F4914F6CDD1D
    return mixed >> 48 & mixed >> 56 & 127


@inlined
def _look(grid: Grids) -> None:
    agent = grid.agent
    x, y, heading, lit = agent.x, agent.y, agent.heading, 1 << 3
    for ahead in range(VIEW):
        visible = 127
        if not grid.about.see_through:
            clear = 0
            for column in range(VIEW):
                clear |= (_code_in_view(grid, x, y, heading, ahead, column) >> 3 > Sort.LOCKED) << column
            visible, lit = _LIGHT[lit, clear, 0], _LIGHT[lit, clear, 1]
        if grid.about.noise and ahead > 1:
            visible &= ~_missed(grid.about.noise + (((y << 10 | x) << 2 | heading) << 3 | ahead))
        agent.sight[ahead] = visible
        in_order = _MIRRORED[visible] if heading == 1 or heading == 2 else visible
        if heading & 1:
            _mark(grid.trail[Trail.SEEN_BY_ROW.value], y + ahead * DOWN[heading], x - 3, in_order)
        else:
            _mark(grid.trail[Trail.SEEN_BY_COLUMN.value], x + ahead * ACROSS[heading], y - 3, in_order)


@inlined
def refusal(grid: Grids, move: int, front: int) -> Refusal:
    sort, held = front >> 3, grid.agent.held
    if move == Move.FORWARD:
        return Refusal.NONE if Sort.EMPTY <= sort <= Sort.LAVA else Refusal.BLOCKED
    if move == Move.PICK_UP:
        if not Sort.KEY <= sort <= Sort.BOX:
            return Refusal.NOTHING_TO_TAKE
        return Refusal.HANDS_FULL if held >= 0 else Refusal.NONE
    if move == Move.DROP:
        return Refusal.HANDS_EMPTY if held < 0 else Refusal.NONE if sort == Sort.EMPTY else Refusal.NO_SPACE
    if move == Move.TOGGLE:
        if sort == Sort.LOCKED:
            return (
                Refusal.NONE
                if held >= 0 and grid.things[held].code == _as(Sort.KEY, front)
                else Refusal.LOCKED
            )
        if sort != Sort.CLOSED and sort != Sort.OPEN and sort != Sort.BOX:
            return Refusal.NOTHING_TO_TOGGLE
    return Refusal.NONE


@inlined
def _as(sort: Sort, code: int) -> int:
    """Of the same colour."""
    return sort.value << 3 | code & 7


@inlined
def _thing_at(grid: Grids, x: int, y: int) -> int:
    for index in range(grid.about.things):
        if grid.things[index].x == x and grid.things[index].y == y:
            return index
    return NOTHING


@inlined
def _place(grid: Grids, index: int, x: int, y: int) -> None:
    """Fill a cell with a thing, or with NOTHING."""
    grid.cells[y, x] = grid.things[index].code if index >= 0 else EMPTY
    if index >= 0:
        grid.things[index].x, grid.things[index].y = x, y


@inlined
def _carry_out(grid: Grids, move: int, front: int, x: int, y: int) -> None:
    agent = grid.agent
    if move <= Move.RIGHT:
        agent.heading = (agent.heading + 2 * move - 1) & 3
    elif move == Move.FORWARD:
        plane = Trail.WALKED_SOUTH.value if agent.heading & 1 else Trail.WALKED_EAST.value
        _mark(grid.trail[plane], min(y, agent.y), min(x, agent.x), 1)
        agent.x, agent.y = x, y
    elif move == Move.DROP:
        _place(grid, agent.held, x, y)
        agent.held = NOTHING
    elif front >> 3 < Sort.KEY:
        grid.cells[y, x] = _as(Sort.CLOSED if front >> 3 == Sort.OPEN else Sort.OPEN, front)
    else:
        index = _thing_at(grid, x, y)
        grid.things[index].x = grid.things[index].y = NOTHING
        _place(grid, grid.things[index].contains if move == Move.TOGGLE else NOTHING, x, y)
        agent.held = index if move == Move.PICK_UP else agent.held


@inlined
def _verify(grid: Grids, clause: int, move: int, held_before: int) -> Ending:
    """Whether this move met a clause, or broke a strict one."""
    agent, verb = grid.agent, np.int64(grid.about.mission[clause, 1])
    x, y = agent.x + ACROSS[agent.heading], agent.y + DOWN[agent.heading]
    met = holds_target = dropped_target = beside = False
    for index in range(grid.about.targets):
        target = grid.targets[index]
        if target.clause != clause:
            continue
        thing = grid.things[target.thing]
        if target.beside:
            beside |= abs(thing.x - x) + abs(thing.y - y) == 1
        elif verb == Wants.GO:
            met |= thing.last_x == x and thing.last_y == y
        elif verb == Wants.OPEN:
            met |= (
                move == Move.TOGGLE
                and thing.x == x
                and thing.y == y
                and code_at(grid, x, y) >> 3 == Sort.OPEN
            )
        else:
            holds_target |= target.thing == agent.held
            dropped_target |= target.thing == held_before and agent.held < 0
    met |= verb == Wants.PICK and move == Move.PICK_UP and held_before < 0 and holds_target
    if met or (verb == Wants.PUT and dropped_target and beside):
        return Ending.WON
    if not grid.about.strict[clause] or verb == Wants.GO:
        return Ending.NONE
    if verb == Wants.OPEN:
        sort = code_at(grid, x, y) >> 3
        broken = move == Move.TOGGLE and (sort == Sort.OPEN or sort == Sort.CLOSED or sort == Sort.LOCKED)
    else:
        broken = move == Move.PICK_UP and agent.held >= 0 and (verb == Wants.PICK or not holds_target)
    return Ending.LOST if broken else Ending.NONE


@inlined
def _follow_mission(grid: Grids, status: Records, move: int, held_before: int) -> None:
    agent, clauses, fresh = grid.agent, grid.about.clauses, False
    for clause in range(clauses):
        if grid.about.mission[clause, 0] > agent.stage:
            if agent.done != (1 << clause) - 1:
                break
            # The move that ends a stage counts for the next too. It cannot break that one, which also
            # knows nothing of what was held before.
            agent.stage, held_before, fresh = agent.stage + 1, NOTHING, True
        if not agent.done >> clause & 1:
            verdict = _verify(grid, clause, move, held_before)
            if verdict == Ending.WON:
                agent.done |= 1 << clause
                status.progress += 1 / clauses
            elif verdict == Ending.LOST and not fresh:
                status.ending = Ending.LOST.value
    if agent.done == (1 << clauses) - 1 and status.ending == Ending.NONE:
        status.ending = Ending.WON.value


@inlined
def _fails(grid: Grids, move: int, x: int, y: int) -> bool:
    """Whether a legal move comes to nothing. That is no refusal, or the mask would give it away."""
    about = grid.about
    if x == about.glitch_x and y == about.glitch_y and move >= Move.FORWARD and not grid.agent.glitched:
        grid.agent.glitched = 1
        return True
    return bool(x == about.jam_x and y == about.jam_y and move == Move.TOGGLE)


@inlined
def play(grid: Grids, status: Records, move: int) -> bool:
    """Return whether the move failed."""
    agent = grid.agent
    x, y, held_before = agent.x + ACROSS[agent.heading], agent.y + DOWN[agent.heading], agent.held
    front = code_at(grid, x, y)
    why = refusal(grid, move, front)
    status.refusal, status.reward = why.value, 0
    if why == Refusal.NONE and move != Move.WAIT:
        if _fails(grid, move, x, y):
            return True
        _carry_out(grid, move, front, x, y)
        _look(grid)
    if move == Move.FORWARD and (front >> 3 == Sort.GOAL or front >> 3 == Sort.LAVA):
        status.ending = Ending.WON.value if front >> 3 == Sort.GOAL else Ending.LOST.value
    if grid.about.clauses:
        if move == Move.DROP or not grid.about.minigrid:
            for index in range(grid.about.targets):
                thing = grid.things[grid.targets[index].thing]
                thing.last_x, thing.last_y = thing.x, thing.y
        _follow_mission(grid, status, move, held_before)
    if status.ending == Ending.WON:
        status.reward = 1 - 0.9 * (status.steps / status.limit) if grid.about.minigrid else 1
        status.progress = 1
    return False


@kernel
def begin(grids: Grids) -> None:
    _look(one(grids, 0))


@hot_kernel
def step(grids: Grids, status: Records, moves: Array) -> None:
    for slot in range(len(moves)):
        play(one(grids, slot), status[slot], moves[slot])


@hot_kernel
def follow(grids: Grids, status: Records, moves: Array) -> tuple[int, bool]:
    """Play moves until one fails or the episode ends. Return how many were played, and whether one failed.

    The first is counted already, and each further one costs a step.
    """
    grid, own = one(grids, 0), status[0]
    for index in range(len(moves)):
        if index and (own.ending or own.steps >= own.limit):
            return index, False
        own.steps += index > 0
        if play(grid, own, moves[index]):
            return index + 1, True
    return len(moves), False


@hot_kernel
def observe(grids: Grids, images: Array, headings: Array, missions: Array, masks: Array) -> None:
    """MiniGrid's images go by column, then by row from the farthest. The agent's cell shows what it holds."""
    for slot in range(len(images)):
        grid, image = one(grids, slot), images[slot]
        agent = grid.agent
        x, y, heading = agent.x, agent.y, agent.heading
        for ahead in range(VIEW):
            visible = agent.sight[ahead]
            for column in range(VIEW if visible else 0):
                code = _code_in_view(grid, x, y, heading, ahead, column) if visible >> column & 1 else UNKNOWN
                for part in range(3):
                    image[column, VIEW - 1 - ahead, part] = ENCODED[np.uint8(code), part]
        for part in range(3):
            image[3, VIEW - 1, part] = ENCODED[
                grid.things[agent.held].code if agent.held >= 0 else EMPTY, part
            ]
        headings[slot] = heading
        for clause in range(grid.about.clauses):
            for part in range(8):
                missions[slot, 8 * clause + part] = grid.about.mission[clause, part]
        front = _code_in_view(grid, x, y, heading, 1, 3)
        for move in range(Move.WAIT.value + 1):
            masks[slot, move] = refusal(grid, move, front) == Refusal.NONE
