"""The fewest moves to a goal square, by A* over whole states: pose, hands, doors and things."""

import heapq
from collections.abc import Iterator
from functools import cache
from itertools import count

import numpy as np

from ...core.jit import Array
from ...envs.navigation.cells import AHEAD, EMPTY, Sort
from ...envs.navigation.chart import Cell, Chart, having
from ...envs.navigation.rules import Move
from ...envs.navigation.search import FAR, spread

State = tuple[int, int, int, int, int, frozenset[tuple[Cell, int]]]
"""x, y, heading, the held code (or 0), a bit for each colour of key ever held, and the cells that changed."""


def shortest_way(chart: Chart, most_states: int) -> list[Move] | None:
    """None if the search ran out. Boxes are taken to be empty, and closing a door is never of use."""
    cells, codes = chart.cells, chart.cells.tolist()
    locks = {code & 7 for code in cells[having(cells, Sort.LOCKED)].tolist()}

    @cache
    def estimate(keys: int) -> Array:
        """The moves left if things were no obstacle and hands held any number of keys."""
        costs = np.zeros(256, np.int32)
        for code in range(8 * Sort.BOX + 8):
            opens = code >> 3 == Sort.CLOSED or (code >> 3 == Sort.LOCKED and keys >> (code & 7) & 1)
            # With no key to fetch, no shortest way passes a door twice, so each can be charged its toggle.
            costs[code] = 1 + (not locks) if opens else code >> 3 >= Sort.EMPTY and code >> 3 != Sort.LAVA
        moves = np.full((*cells.shape, 4), FAR, np.int32)
        moves[having(cells, Sort.GOAL)] = 0
        for colour in (colour for colour in locks if not keys >> colour & 1):
            for y, x in np.argwhere(cells == 8 * Sort.KEY + colour).tolist():
                for heading, (across, down) in enumerate(AHEAD):
                    pose = y - down, x - across, heading
                    if costs[cells[pose[:2]]]:
                        moves[pose] = min(moves[pose], 1 + estimate(keys | 1 << colour)[pose])
        return spread(costs[cells], moves, backwards=True)

    def successors(state: State) -> Iterator[tuple[Move, State]]:
        x, y, heading, held, keys, changed = state
        front = x + AHEAD[heading][0], y + AHEAD[heading][1]
        now = dict(changed)
        code = now.get(front, codes[front[1]][front[0]])
        sort = code >> 3

        def with_front(new: int) -> frozenset[tuple[Cell, int]]:
            return frozenset(
                (cell, value)
                for cell, value in (now | {front: new}).items()
                if value != codes[cell[1]][cell[0]]
            )

        if Sort.EMPTY <= sort <= Sort.GOAL:
            yield Move.FORWARD, (*front, heading, held, keys, changed)
        yield Move.LEFT, (x, y, (heading - 1) % 4, held, keys, changed)
        yield Move.RIGHT, (x, y, (heading + 1) % 4, held, keys, changed)
        if sort == Sort.CLOSED or (sort == Sort.LOCKED and held == 8 * Sort.KEY + code % 8):
            yield Move.TOGGLE, (x, y, heading, held, keys, with_front(8 * Sort.OPEN + code % 8))
        if sort == Sort.BOX:
            yield Move.TOGGLE, (x, y, heading, held, keys, with_front(EMPTY))
        if not held and Sort.KEY <= sort <= Sort.BOX:
            yield (
                Move.PICK_UP,
                (x, y, heading, code, keys | (sort == Sort.KEY) << code % 8, with_front(EMPTY)),
            )
        if held and code == EMPTY:
            yield Move.DROP, (x, y, heading, 0, keys, with_front(held))

    held = 0 if chart.held is None else chart.things[chart.held].code
    start: State = (*chart.pose, held, (held >> 3 == Sort.KEY) << held % 8, frozenset())
    serial, best = count(), {start: 0}
    parents: dict[State, tuple[State, Move]] = {}
    queue = [(0, 0, 0, start)]
    while queue and len(best) < most_states:
        _, depth, _, state = heapq.heappop(queue)
        if -depth > best[state]:
            continue
        if depth and codes[state[1]][state[0]] >> 3 == Sort.GOAL:
            moves = []
            while state in parents:
                state, move = parents[state]
                moves.append(move)
            return moves[::-1]
        for move, after in successors(state):
            x, y, heading, _, keys, _ = after
            left = estimate(keys).item(y, x, heading)
            # The estimate still charges for a door just opened. Earlier ones lie behind, on a shortest way.
            left -= not locks and move == Move.TOGGLE
            if left < FAR and 1 - depth < best.get(after, FAR):
                best[after], parents[after] = 1 - depth, (state, move)
                heapq.heappush(queue, (1 - depth + left, depth - 1, next(serial), after))
    return None
