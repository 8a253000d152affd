"""Pictures of a grid: all of it for onlookers, and the agent's own view for the pixel view."""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from ...core.jit import Array, hot_kernel, inlined
from ..canvas import CAPTION_HEIGHT, INK, Rect, blank, caption, paragraph, pixels, translucent_square
from ..world import Target
from . import tiles
from .arrays import VIEW, Grids, Trail, one
from .cells import ACROSS, DOWN, EMPTY, GOAL, MARGIN, WALL, Sort, name_of
from .scenario import NavigationScenario
from .text import in_view, signs_in_sight

# Only now, since the canvas silences pygame's greeting.
from pygame.image import frombuffer  # isort: skip

_MARGIN, _HEADER, _GRID, _NARROWEST, _SMALLEST_AGENT = 22, 60, 800, 560, 12
_PATH = np.array([86, 160, 211], np.uint8)


class _Shade(IntEnum):
    SEEN = 0
    IN_SIGHT = 1
    UNSEEN = 2


_VEILS = {_Shade.SEEN: (0, 0, 0, 0), _Shade.IN_SIGHT: (120, 190, 255, 60), _Shade.UNSEEN: (70, 74, 84, 80)}


@lru_cache(maxsize=2048)
def _shaded(code: int, size: int) -> Array:
    """A tile in each shade, as rows of bytes. Walls have one, so that the plan stays clear."""
    surfaces = [tiles.tile(code, size).copy() for _ in _Shade]
    for shade, surface in zip(_Shade, surfaces, strict=True):
        surface.blit(translucent_square(size, _VEILS[shade if code != WALL else _Shade.SEEN]), (0, 0))
    return np.array(list(map(pixels, surfaces))).reshape(len(_Shade), size, -1)


class _Board:
    """What all of a scenario's frames share."""

    def __init__(self, scenario: NavigationScenario) -> None:
        self.rows, self.columns = len(scenario.grid), len(scenario.grid[0])
        self.size = min(48, max(2, _GRID // max(self.rows, self.columns)))
        self.width = max(self.columns * self.size, _NARROWEST) + 2 * _MARGIN
        self.left, self.bottom = (self.width - self.columns * self.size) // 2, _HEADER + self.rows * self.size
        surface = blank(self.width, self.bottom + CAPTION_HEIGHT)
        task = f"Task: {_in_full(scenario)}"
        box = Rect(_MARGIN, 10, self.width - 2 * _MARGIN, _HEADER - 10)
        paragraph(surface, task, 24 if len(task) < 120 else 18, INK, box)
        self.background = pixels(surface)

        codes = {EMPTY, *np.unique(scenario.cells()).tolist(), *(thing.code for thing in scenario.things)}
        doors = [thing.code & 7 for thing in scenario.things if thing.kind == "door"]
        codes |= {sort << 3 | colour for colour in doors for sort in (Sort.OPEN, Sort.CLOSED)}
        self.numbers = np.zeros(256, np.int64)
        self.numbers[sorted(codes)] = range(len(codes))
        self.tiles = np.array([_shaded(code, self.size) for code in sorted(codes)])
        marks = [("jammed", scenario.jammed), ("glitch", scenario.glitch)]
        marks += [("sign", sign.at) for sign in scenario.signs]
        self.marks = [(tiles.mark(name, self.size), self.corner(*cell)) for name, cell in marks[::-1] if cell]
        if self.size < _SMALLEST_AGENT:  # What is sought would be a speck.
            ring, half = tiles.mark("ring", 2 * _SMALLEST_AGENT), _SMALLEST_AGENT - self.size // 2
            corners = [self.corner(*cell) for cell in _sought(scenario)]
            self.marks += [(ring, (x - half, y - half)) for x, y in corners]

    def corner(self, x: int, y: int) -> tuple[int, int]:
        return self.left + x * self.size, _HEADER + y * self.size


def _sought(scenario: NavigationScenario) -> list[tuple[int, int]]:
    """Where the mission's things start, or the goal squares."""
    named = [
        one for stage in scenario.stages for clause in stage for one in (clause.what, clause.beside) if one
    ]
    cells = [at for one in named for index in scenario.meant_by(one) if (at := scenario.things[index].at)]
    return cells or [(x, y) for y, x in (np.argwhere(scenario.cells() == GOAL) - MARGIN).tolist()]


_board = lru_cache(maxsize=16)(_Board)


@lru_cache(maxsize=64)
def _caption(width: int, command: str, words: str) -> Array:
    surface = blank(width, CAPTION_HEIGHT)
    caption(surface, Rect(_MARGIN, 0, width - 2 * _MARGIN, CAPTION_HEIGHT), command, words)
    return pixels(surface)


def draw_grid(scenario: NavigationScenario, grids: Grids, command: str, reply: str) -> Array:
    board = _board(scenario)
    frame, size = np.empty_like(board.background), board.size
    words = (
        reply.rsplit("\n", VIEW)[0] if not reply.startswith("(") else ""
    )  # Less the picture, or the facts.
    frame[:_HEADER], frame[board.bottom :] = board.background[:_HEADER], _caption(board.width, command, words)
    shades = np.empty((board.rows, board.columns), np.uint8)
    lines = frame[_HEADER : board.bottom].reshape(board.rows * size, -1)
    _paint(grids, board.tiles, board.numbers, board.background[0].ravel(), 3 * board.left, shades, lines)

    surface = frombuffer(frame.data, frame.shape[1::-1], "RGB")
    surface.blits(board.marks)
    _, x, y, heading, *_ = grids.agent.item()
    figure = tiles.agent(heading, _held(grids), max(size, _SMALLEST_AGENT))
    surface.blit(
        figure, figure.get_rect(center=Rect(board.corner(x - MARGIN, y - MARGIN), (size, size)).center)
    )
    return frame


def targets(scenario: NavigationScenario, grids: Grids) -> list[Target]:
    board = _board(scenario)
    cells = grids.cells[0, MARGIN : MARGIN + board.rows, MARGIN : MARGIN + board.columns]
    return [
        (name_of(cells.item(y, x)), (*board.corner(x, y), board.size, board.size))
        for y, x in np.argwhere((cells != EMPTY) & (cells != WALL)).tolist()
    ]


@inlined
def _bit(grid: Grids, plane: Trail, line: int, along: int) -> bool:
    return bool(grid.trail[plane.value, line + MARGIN, along + MARGIN >> 3] >> (along + MARGIN & 7) & 1)


@inlined
def _copy(source: Array, target: Array) -> None:
    for byte in range(len(source)):
        target[np.uint32(byte)] = source[np.uint32(byte)]


@hot_kernel
def _paint(
    grids: Grids, pictures: Array, numbers: Array, paper: Array, left: int, shades: Array, lines: Array
) -> None:
    """The cells, the paper beside them and the path, into lines of bytes."""
    grid, size, (rows, columns) = one(grids, 0), pictures.shape[2], shades.shape
    for y in range(rows):
        for x in range(columns):
            seen = _bit(grid, Trail.SEEN_BY_ROW, y, x) or _bit(grid, Trail.SEEN_BY_COLUMN, x, y)
            shades[y, x] = _Shade.SEEN.value if seen else _Shade.UNSEEN.value
    across, down = ACROSS[grid.agent.heading], DOWN[grid.agent.heading]
    for ahead in range(VIEW):
        for right in range(-3, 4):
            x = grid.agent.x - MARGIN + ahead * across - right * down
            y = grid.agent.y - MARGIN + ahead * down + right * across
            if grid.agent.sight[ahead] >> right + 3 & 1 and 0 <= x < columns and 0 <= y < rows:
                shades[y, x] = _Shade.IN_SIGHT.value

    end = left + 3 * size * columns
    for number in range(len(lines)):
        line, y = lines[number], number // size
        _copy(paper[:left], line)
        for x in range(columns):
            picture = pictures[numbers[grid.cells[y + MARGIN, x + MARGIN]], shades[y, x]]
            _copy(picture[number - y * size], line[left + 3 * size * x :])
        _copy(paper[end:], line[end:])

    thick = max(1, size // 12)
    for y in range(rows):
        for x in range(columns):
            top, first = y * size + (size - thick) // 2, left + 3 * (x * size + (size - thick) // 2)
            if _bit(grid, Trail.WALKED_EAST, y, x):
                _stroke(lines[top : top + thick], first, size + thick)
            if _bit(grid, Trail.WALKED_SOUTH, y, x):
                _stroke(lines[top : top + size + thick], first, thick)


@inlined
def _stroke(lines: Array, first: int, width: int) -> None:
    for line in range(len(lines)):
        for pixel in range(width):
            for part in range(3):
                lines[line, first + 3 * pixel + part] = _PATH[part]


def _in_full(scenario: NavigationScenario) -> str:
    return scenario.instruction + f" (That is {scenario.clarification}.)" * bool(scenario.clarification)


def _held(grids: Grids) -> int | None:
    index = grids.agent["held"].item()
    return grids.things["code"].item(index) if index >= 0 else None


def draw_view(scenario: NavigationScenario, grids: Grids, size: tuple[int, int]) -> Array:
    height, width = size
    surface, side = blank(width, height), width // VIEW
    # This view has no way to ask, so it is told.
    words = " ".join([_in_full(scenario), *signs_in_sight(scenario, grids)])
    paragraph(surface, words, 15, INK, Rect(3, 2, width - 6, height - width - 2))
    for ahead, row in enumerate(in_view(grids)):
        for column, code in enumerate(row):
            surface.blit(tiles.tile(code, side), (column * side, height - (ahead + 1) * side))
    surface.blit(tiles.agent(3, _held(grids), side), (3 * side, height - side))
    return pixels(surface)
