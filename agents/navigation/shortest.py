"""A* over whole states (pose, hands, doors, things and mission), by the world's own rules."""

from typing import NamedTuple

import numpy as np

from ...core.jit import Array, Records, hot_kernel, inlined
from ...envs.navigation.arrays import Grids, Move, Refusal, Wants, code_at, one
from ...envs.navigation.cells import ACROSS, DOWN, EMPTY, Sort
from ...envs.navigation.rules import play, refusal
from ...envs.navigation.search import FAR
from ...envs.world import STATUS, Ending
from ...planners.heap import clear, pop, push, size
from .estimates import Estimates

_NONE_SHORTER, _GAVE_UP = -1, -2
_NODE = np.dtype(
    [
        *((field, "i8") for field in ("key", "scene_key")),
        *((field, "i4") for field in ("parent", "cost", "scene")),
        *((field, "i2") for field in ("x", "y", "heading", "held", "done", "stage", "glitched", "move")),
    ],
    align=True,
)
_PLACING = np.dtype([(field, "i2") for field in ("x", "y", "last_x", "last_y", "code")])


class _Memory(NamedTuple):
    nodes: Records
    scenes: Records
    """How the things that can change stand. Nodes that differ only by walking share a row."""
    table: Array
    """The cheapest node of each state, plus 1, by its key."""
    heap: Array
    status: Records


def search(
    grids: Grids, estimates: Estimates, bound: int, most_nodes: int, greed: int = 1
) -> tuple[list[Move] | None, bool]:
    """A win in under `bound` moves, and whether the search ended of itself: then None proves there is none.

    Unless `greed` is more than 1, the win is a shortest one.
    """
    memory = _Memory(
        np.empty(most_nodes, _NODE),
        np.empty((min(most_nodes, (1 << 22) // (len(estimates.roles) + 1)), len(estimates.roles)), _PLACING),
        np.zeros(2 << most_nodes.bit_length(), np.int32),
        np.empty((most_nodes + 2, 2), np.int64),
        np.ones(1, STATUS),
    )
    node = _search(Grids(*(array.copy() for array in grids)), estimates, memory, bound, greed)
    if node < 0:
        return None, node == _NONE_SHORTER
    moves = []
    while node:
        moves.append(Move(memory.nodes["move"].item(node)))
        node = memory.nodes["parent"].item(node)
    return moves[::-1], True


@inlined
def _mixed(key: int, value: int) -> int:
    key = (key + int(np.int64(value)) + 2) * 0x2545F4914F6CDD1D
    return key ^ key >> 29


@inlined
def _save_scene(grid: Grids, roles: Records, scene: Records) -> int:
    """Return its key."""
    key = 0
    for index in range(len(roles)):
        thing, saved = grid.things[roles[index].thing], scene[index]
        saved.x, saved.y, saved.last_x, saved.last_y = thing.x, thing.y, thing.last_x, thing.last_y
        saved.code = grid.cells[thing.y, thing.x] if thing.x >= 0 else 0
        key = _mixed(key, (saved.x << 12) + saved.y + (saved.last_x << 36) + (saved.last_y << 24))
        key = _mixed(key, saved.code)
    return key


@inlined
def _load_scene(grid: Grids, roles: Records, scene: Records) -> None:
    for index in range(len(roles)):
        thing = grid.things[roles[index].thing]
        if thing.x >= 0:
            grid.cells[thing.y, thing.x] = EMPTY
    for index in range(len(roles)):
        thing, saved = grid.things[roles[index].thing], scene[index]
        thing.x, thing.y, thing.last_x, thing.last_y = saved.x, saved.y, saved.last_x, saved.last_y
        if thing.x >= 0:
            grid.cells[thing.y, thing.x] = saved.code


@inlined
def _copy_agent(source: Records, target: Records) -> None:
    target.x, target.y, target.heading, target.held = source.x, source.y, source.heading, source.held
    target.done, target.stage, target.glitched = source.done, source.stage, source.glitched


@inlined
def _key(node: Records) -> int:
    key = _mixed(node.scene_key, (node.x << 14) + (node.y << 2) + node.heading)
    return _mixed(key, (node.held << 8) + (node.done << 4) + (node.stage << 1) + node.glitched)


@inlined
def _count(bits: int) -> int:
    count = 0
    while bits:
        bits, count = bits & bits - 1, count + 1
    return count


@inlined
def _left(grid: Grids, estimates: Estimates, node: Records, scenes: Records) -> int:
    """No more than the moves that are left."""
    met = toggles = locks = fetches = in_hand = 0
    for index in range(len(estimates.roles)):
        role, now, first = estimates.roles[index], scenes[node.scene, index], scenes[0, index]
        if now.x != first.x or now.y != first.y or now.code != first.code:
            met |= role.meets
        if role.in_the_way and now.code >> 3 != Sort.OPEN:
            toggles += 1
            locks |= (now.code >> 3 == Sort.LOCKED) << (now.code & 7)
        fetches |= role.fetched_for
        in_hand |= role.fetched_for * (role.thing == node.held)
    if node.held >= 0 and grid.things[node.held].code >> 3 == Sort.KEY:
        locks &= ~(1 << (grid.things[node.held].code & 7))
    ends_empty_handed = fetches != 0
    for clause in range(grid.about.clauses):
        if node.done >> clause & 1:
            met |= estimates.met_by_clause[clause]
        elif np.int64(grid.about.mission[clause, 1]) == Wants.PUT:
            fetches &= ~(in_hand & 1 << clause)
        else:
            ends_empty_handed = False
    pickups = _count(locks) + _count(fetches & ~node.done)
    drops = max(0, pickups + (node.held >= 0) - (not ends_empty_handed))
    walk: int = estimates.walks[met, node.y, node.x, node.heading]
    return walk + toggles + pickups + drops


@inlined
def _admit(memory: _Memory, index: int) -> bool:
    """Enter a node in the table, unless its state was reached as cheaply before."""
    slot = _slot(memory, memory.nodes[index].key)
    if memory.table[slot] and memory.nodes[memory.table[slot] - 1].cost <= memory.nodes[index].cost:
        return False
    memory.table[slot] = index + 1
    return True


@inlined
def _slot(memory: _Memory, key: int) -> int:
    slot = key & len(memory.table) - 1
    while memory.table[slot] and memory.nodes[memory.table[slot] - 1].key != key:
        slot = slot + 1 & len(memory.table) - 1
    return slot


@hot_kernel
def _search(grids: Grids, estimates: Estimates, memory: _Memory, bound: int, greed: int) -> int:
    grid, nodes, scenes, status = one(grids, 0), memory.nodes, memory.scenes, memory.status[0]
    grid.about.see_through, grid.about.noise = 1, 0  # What is seen does not matter, and this is quickest.
    root, node_count, scene_count, loaded = nodes[0], 1, 1, 0
    _copy_agent(grid.agent, root)
    root.cost, root.scene, root.scene_key = 0, 0, _save_scene(grid, estimates.roles, scenes[0])
    root.key = _key(root)
    _admit(memory, 0)
    clear(memory.heap)
    push(memory.heap, 0, 0)
    while size(memory.heap):
        _, index = pop(memory.heap)
        node = nodes[index]
        if memory.table[_slot(memory, node.key)] != index + 1:
            continue
        # Waiting can only meet a clause that was never yet looked at.
        for move in range(Move.WAIT.value + (index == 0)):
            if node_count == len(nodes) or scene_count == len(scenes):
                return _GAVE_UP
            if loaded != node.scene:
                _load_scene(grid, estimates.roles, scenes[node.scene])
                loaded = node.scene
            _copy_agent(node, grid.agent)
            front = code_at(grid, node.x + ACROSS[node.heading], node.y + DOWN[node.heading])
            # In MiniGrid even a refused drop changes where things count as being.
            if refusal(grid, move, front) != Refusal.NONE and not (move == Move.DROP and grid.about.minigrid):
                continue
            status.ending = Ending.NONE.value
            play(grid, status, move)
            child = nodes[node_count]
            _copy_agent(grid.agent, child)
            child.parent, child.move, child.cost = index, move, node.cost + 1
            child.scene, child.scene_key = node.scene, node.scene_key
            if move > Move.FORWARD:
                child.scene, child.scene_key = (
                    scene_count,
                    _save_scene(grid, estimates.roles, scenes[scene_count]),
                )
                loaded = -1
            if status.ending == Ending.WON and child.cost < bound:
                return node_count
            if status.ending != Ending.NONE:
                continue
            # At least 1, so that a win that is met while nodes are expanded in order is a shortest one.
            left, child.key = max(1, _left(grid, estimates, child, scenes)), _key(child)
            if left < FAR and child.cost + left < bound and _admit(memory, node_count):
                push(memory.heap, (child.cost + greed * left) << 24 | left, node_count)
                node_count, scene_count = node_count + 1, scene_count + (move > Move.FORWARD)
    return _NONE_SHORTER
