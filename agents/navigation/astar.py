"""A* over whole states (pose, hands, doors, things and mission), by the world's own rules.

A node holds the agent's part of a state. The rest of the state is an *arrangement*: where the doors and
portable things are, and whether each door is open, closed or locked. Nodes that differ only by walking share
one arrangement. To try a move, the search loads a node into a single grid, and plays the move there.
"""

from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined
from ...envs.navigation.arrays import NOTHING, GridArrays, VerbNumber, code_at, grid_in_slot, verb_of
from ...envs.navigation.bits import bit, count_bits, has_bit
from ...envs.navigation.cells import EMPTY, CellType, type_of, unpack_cell
from ...envs.navigation.geometry import DX, DY
from ...envs.navigation.grid_search import UNREACHABLE
from ...envs.navigation.moves import MOVE_COUNT, Move, Refusal
from ...envs.navigation.rules import play_move, refusal_of
from ...envs.world import STATUS, Ending
from ...planners.heap import clear, pop, push, size
from .heuristic_tables import HeuristicTables

_ROOT = 0
"""The index of the first node, and of its arrangement."""
_NONE_SHORTER, _OUT_OF_MEMORY = -1, -2
"""What the kernel returns in place of a winning node."""
_NO_NODE = 0
"""Marks an empty slot of the hash table. A full slot holds a node's index plus 1."""
_NOT_LOADED = -1
_MAX_PLACEMENTS = 2**22
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D

_NODE = np.dtype(
    [
        ("key", "i8"),  # A hash of the whole state. States with the same key are taken to be the same.
        ("arrangement_key", "i8"),
        ("parent", "i4"),
        ("cost", "i4"),  # The moves from the root.
        ("arrangement", "i4"),
        *((field, "i2") for field in ("x", "y", "heading", "held", "done", "stage", "glitched")),
        ("move", "i2"),  # The move from the parent.
    ],
    align=True,
)
_PLACEMENT = np.dtype([(field, "i2") for field in ("x", "y", "last_x", "last_y", "code")])
"""One thing in an arrangement. `code` is the code of the thing's cell, or 0 if it is off the grid."""


class SearchResult(NamedTuple):
    """How a search ended."""

    moves: list[Move] | None
    """The winning moves that the search found, if any."""
    is_complete: bool
    """False if the search ran out of nodes. True with no moves proves that no win is within the bound."""


class _Workspace(NamedTuple):
    """The arrays that the kernel works in."""

    nodes: Records
    """_NODE (max_nodes,)."""
    arrangements: Records
    """_PLACEMENT (arrangements, things): the things are in the order of `HeuristicTables.roles`."""
    cheapest: Array
    """int32 (a power of two,): a hash table, with linear probing, of each state's cheapest node."""
    heap: Array
    """int64 (max_nodes + 2, 2): the open list."""
    status: Records
    """STATUS (1,), for the rules to write to."""


def search(
    grids: GridArrays, tables: HeuristicTables, bound: int, max_nodes: int, weight: int = 1
) -> SearchResult:
    """Search from a state for a win in fewer than `bound` moves.

    With a `weight` of 1 the win is a shortest one. More weight on the heuristic finds some win sooner.
    """
    thing_count = len(tables.roles)
    max_arrangements = min(max_nodes, _MAX_PLACEMENTS // (thing_count + 1))
    workspace = _Workspace(
        nodes=np.empty(max_nodes, _NODE),
        arrangements=np.empty((max_arrangements, thing_count), _PLACEMENT),
        cheapest=np.zeros(2 * 2 ** max_nodes.bit_length(), np.int32),  # Never more than half full.
        heap=np.empty((max_nodes + 2, 2), np.int64),
        status=np.ones(1, STATUS),  # Not zeros, since the reward divides by the step limit.
    )
    node = _search(GridArrays(*(array.copy() for array in grids)), tables, workspace, bound, weight)
    if node in (_NONE_SHORTER, _OUT_OF_MEMORY):
        return SearchResult(None, is_complete=node == _NONE_SHORTER)
    moves = []
    while node != _ROOT:
        moves.append(Move(workspace.nodes["move"].item(node)))
        node = workspace.nodes["parent"].item(node)
    return SearchResult(moves[::-1], is_complete=True)


@hot_kernel
def _search(
    grids: GridArrays, tables: HeuristicTables, workspace: _Workspace, bound: int, weight: int
) -> int:
    """Return the index of a winning node, `_NONE_SHORTER` or `_OUT_OF_MEMORY`."""
    grid = grid_in_slot(grids, 0)
    nodes, arrangements, status = workspace.nodes, workspace.arrangements, workspace.status[0]
    # The search does not use what the agent sees, and the rules run quickest with these settings.
    grid.settings.see_through = True
    grid.settings.noise = 0
    _add_root(grid, tables, workspace)
    node_count = 1
    arrangement_count = 1
    loaded_arrangement = _ROOT

    while size(workspace.heap):
        _, index = pop(workspace.heap)
        if not _is_cheapest(workspace, index):
            continue
        node = nodes[index]
        # Only the root tries waiting, which is the last move. Waiting can meet a clause only if the rules
        # have not yet checked the state, and every other node's state was checked by the move that made it.
        move_count = MOVE_COUNT if index == _ROOT else MOVE_COUNT - 1
        for move in range(move_count):
            if node_count == len(nodes) or arrangement_count == len(arrangements):
                return _OUT_OF_MEMORY
            if loaded_arrangement != node.arrangement:
                _load_arrangement(grid, tables.roles, arrangements[node.arrangement])
                loaded_arrangement = node.arrangement
            _copy_agent(node, grid.agent)
            if not _can_change_state(grid, move):
                continue
            status.ending = Ending.NONE.value
            play_move(grid, status, move)

            child = nodes[node_count]
            _copy_agent(grid.agent, child)
            child.parent = index
            child.move = move
            child.cost = node.cost + 1
            rearranges = move > Move.FORWARD
            if rearranges:
                child.arrangement = arrangement_count
                child.arrangement_key = _save_arrangement(grid, tables.roles, arrangements[arrangement_count])
                loaded_arrangement = _NOT_LOADED
            else:
                child.arrangement = node.arrangement
                child.arrangement_key = node.arrangement_key
            if status.ending == Ending.WON and child.cost < bound:
                return node_count
            if status.ending != Ending.NONE:
                continue

            # The search returns a win as soon as it generates one. That win is a shortest one only if
            # every state that is not won has an estimate of at least 1.
            estimate = max(1, _heuristic(grid, tables, child, arrangements))
            if estimate >= UNREACHABLE or child.cost + estimate >= bound:
                continue
            child.key = _key_of(child)
            if _record_if_cheapest(workspace, node_count):
                push(workspace.heap, _priority(child.cost + weight * estimate, estimate), node_count)
                node_count += 1
                if rearranges:
                    arrangement_count += 1
    return _NONE_SHORTER


@inlined
def _add_root(grid: GridArrays, tables: HeuristicTables, workspace: _Workspace) -> None:
    root = workspace.nodes[_ROOT]
    _copy_agent(grid.agent, root)
    root.cost = 0
    root.arrangement = _ROOT
    root.arrangement_key = _save_arrangement(grid, tables.roles, workspace.arrangements[_ROOT])
    root.key = _key_of(root)
    _record_if_cheapest(workspace, _ROOT)
    clear(workspace.heap)
    push(workspace.heap, 0, _ROOT)


@inlined
def _can_change_state(grid: GridArrays, move: int) -> bool:
    """Return whether a move is worth trying. A move that the rules would refuse usually is not."""
    if move == Move.DROP and grid.settings.minigrid:
        return True  # In MiniGrid even a refused drop changes where things count as being.
    agent = grid.agent
    front = code_at(grid, agent.x + DX[agent.heading], agent.y + DY[agent.heading])
    return refusal_of(grid, move, front) == Refusal.NONE


@inlined
def _priority(total: int, estimate: int) -> int:
    """Return a heap key that orders nodes by `total`, and breaks ties by the smaller `estimate`."""
    return total << 24 | estimate


@inlined
def _heuristic(grid: GridArrays, tables: HeuristicTables, node: Records, arrangements: Records) -> int:
    """Return a lower bound on the moves left: the walking, plus the toggles, pick-ups and drops.

    heuristic_tables.py explains the landmarks and the roles.
    """
    visited = 0  # Landmarks, as bits.
    toggles = 0
    keys_to_fetch = 0  # Colours, as bits.
    clauses_to_fetch_for = 0
    clauses_in_hand = 0  # The clause, as a bit, whose thing the agent holds.
    for index in range(len(tables.roles)):
        role = tables.roles[index]
        now = arrangements[node.arrangement, index]
        at_root = arrangements[_ROOT, index]
        if now.x != at_root.x or now.y != at_root.y or now.code != at_root.code:
            visited |= role.landmarks
        if role.must_open and type_of(now.code) != CellType.OPEN_DOOR:
            toggles += 1
            door_type, colour = unpack_cell(now.code)
            if door_type == CellType.LOCKED_DOOR:
                keys_to_fetch |= bit(colour)
        clauses_to_fetch_for |= role.fetched_for
        if role.thing == node.held:
            clauses_in_hand = role.fetched_for
    if node.held != NOTHING:
        held_type, colour = unpack_cell(grid.things[node.held].code)
        if held_type == CellType.KEY:
            keys_to_fetch &= ~bit(colour)

    # The last thing that is picked up must be dropped too only if every unmet clause is a "put".
    ends_empty_handed = clauses_to_fetch_for != 0
    for clause in range(grid.settings.clause_count):
        if has_bit(node.done, clause):
            visited |= tables.landmarks_of_clause[clause]
            clauses_to_fetch_for &= ~bit(clause)
        elif verb_of(grid, clause) != VerbNumber.PUT:
            ends_empty_handed = False
        elif has_bit(clauses_in_hand, clause):
            clauses_to_fetch_for &= ~bit(clause)

    pick_ups = count_bits(keys_to_fetch) + count_bits(clauses_to_fetch_for)
    drops = pick_ups
    if node.held != NOTHING:
        drops += 1
    if drops > 0 and not ends_empty_handed:
        drops -= 1
    walking: int = tables.walking_moves[visited, node.y, node.x, node.heading]
    return walking + toggles + pick_ups + drops


@inlined
def _copy_agent(source: Records, target: Records) -> None:
    """Copy the agent's part of a state from a node to a grid's agent, or the other way."""
    target.x, target.y, target.heading = source.x, source.y, source.heading
    target.held = source.held
    target.done = source.done
    target.stage = source.stage
    target.glitched = source.glitched


@inlined
def _save_arrangement(grid: GridArrays, roles: Records, arrangement: Records) -> int:
    """Write the grid's arrangement, and return a hash of it."""
    key = 0
    for index in range(len(roles)):
        thing = grid.things[roles[index].thing]
        saved = arrangement[index]
        saved.x, saved.y = thing.x, thing.y
        saved.last_x, saved.last_y = thing.last_x, thing.last_y
        saved.code = 0 if thing.x == NOTHING else grid.cells[thing.y, thing.x]
        key = _hash_in(key, _side_by_side(saved.last_x, saved.last_y, saved.x, saved.y))
        key = _hash_in(key, saved.code)
    return key


@inlined
def _load_arrangement(grid: GridArrays, roles: Records, arrangement: Records) -> None:
    """Take every thing that can change off the grid, and put each back where an arrangement has it."""
    for index in range(len(roles)):
        thing = grid.things[roles[index].thing]
        if thing.x != NOTHING:
            grid.cells[thing.y, thing.x] = EMPTY
    for index in range(len(roles)):
        thing = grid.things[roles[index].thing]
        saved = arrangement[index]
        thing.x, thing.y = saved.x, saved.y
        thing.last_x, thing.last_y = saved.last_x, saved.last_y
        if thing.x != NOTHING:
            grid.cells[thing.y, thing.x] = saved.code


@inlined
def _key_of(node: Records) -> int:
    """Return a hash of a node's whole state: its arrangement and the agent's part."""
    key = _hash_in(node.arrangement_key, _side_by_side(0, node.x, node.y, node.heading))
    return _hash_in(key, _side_by_side(node.held, node.done, node.stage, node.glitched))


@inlined
def _side_by_side(first: int, second: int, third: int, fourth: int) -> int:
    """Pack four small numbers into one, to be hashed in one go. All but the first get 12 bits."""
    return (first << 36) + (second << 24) + (third << 12) + fourth


@inlined
def _hash_in(key: int, value: int) -> int:
    """Mix one more number into the hash `key`, and return the new hash."""
    key = (key + int(np.int64(value)) + 2) * _HASH_MULTIPLIER
    return key ^ (key >> 29)


@inlined
def _slot_of(workspace: _Workspace, key: int) -> int:
    """Return the slot of the hash table that holds a state, or the empty one where it would go."""
    cheapest = workspace.cheapest
    wrap = len(cheapest) - 1  # The length is a power of two, so `& wrap` is a quick modulo.
    slot = key & wrap
    while cheapest[slot] != _NO_NODE and workspace.nodes[cheapest[slot] - 1].key != key:
        slot = (slot + 1) & wrap
    return slot


@inlined
def _is_cheapest(workspace: _Workspace, index: int) -> bool:
    """Return whether no cheaper way to a node's state was found after it joined the open list."""
    slot = _slot_of(workspace, workspace.nodes[index].key)
    return bool(workspace.cheapest[slot] == index + 1)


@inlined
def _record_if_cheapest(workspace: _Workspace, index: int) -> bool:
    """Enter a node in the hash table and return True, unless its state was reached as cheaply before."""
    node = workspace.nodes[index]
    slot = _slot_of(workspace, node.key)
    entry = workspace.cheapest[slot]
    if entry != _NO_NODE and workspace.nodes[entry - 1].cost <= node.cost:
        return False
    workspace.cheapest[slot] = index + 1
    return True
