"""Draws the whole grid for an onlooker, with what the agent has seen and where it has walked.

For speed, a kernel copies ready-made tiles into the frame, treating each line of pixels as a row of bytes.
"""

from enum import IntEnum
from functools import lru_cache

import numpy as np

from ...core.jit import Array, hot_kernel, inlined
from ..canvas import CAPTION_HEIGHT, INK, Rect, Surface, blank, caption, paragraph, pixels, translucent_square
from ..world import Target
from . import tiles
from .arrays import GridArrays, Trail, grid_in_slot, is_marked
from .bits import has_bit
from .cells import CODE_COUNT, EMPTY, GOAL, WALL, CellType, name_of, with_type
from .geometry import AGENT_COLUMN, DX, DY, MARGIN, VIEW_SIZE, Cell, cell_in_view, without_margin
from .masks import cells_in
from .missions import descriptions_of
from .pixels import clarified_instruction
from .scenario import NavigationScenario
from .unpacking import agent_state, held_code

# Imported after the canvas module, which silences the greeting that pygame prints on import.
from pygame.image import frombuffer  # isort: skip

# Lengths are in pixels.
_PADDING = 22
_HEADER_HEIGHT = 60
_TASK_TOP = 10
_MAX_GRID_SIDE = 800
_MIN_TEXT_WIDTH = 560
_MIN_TILE_SIZE, _MAX_TILE_SIZE = 2, 48
_MIN_AGENT_SIZE = 12
_TILE_TO_PATH_WIDTH = 12
_LARGE_FONT, _SMALL_FONT = 24, 18
_LONG_TASK = 120
"""A task of at least this many characters is written in the small font."""
_BYTES_PER_PIXEL = 3
_PATH_COLOUR = np.array([86, 160, 211], np.uint8)


class _Shade(IntEnum):
    """What the agent knows of a cell, which tints its tile."""

    SEEN = 0
    IN_SIGHT = 1
    UNSEEN = 2


_TINTS = {_Shade.SEEN: (0, 0, 0, 0), _Shade.IN_SIGHT: (120, 190, 255, 60), _Shade.UNSEEN: (70, 74, 84, 80)}


class _Board:
    """What all of a scenario's frames share: their measurements, background, tiles and marks."""

    def __init__(self, scenario: NavigationScenario) -> None:
        self.rows, self.columns = len(scenario.grid), len(scenario.grid[0])
        fitting_size = _MAX_GRID_SIDE // max(self.rows, self.columns)
        self.tile_size = min(_MAX_TILE_SIZE, max(_MIN_TILE_SIZE, fitting_size))
        grid_width = self.columns * self.tile_size
        self.width = max(grid_width, _MIN_TEXT_WIDTH) + 2 * _PADDING
        self.grid_left = (self.width - grid_width) // 2
        self.grid_bottom = _HEADER_HEIGHT + self.rows * self.tile_size
        self.background = self._draw_background(scenario)
        """uint8 (height, width, 3): a frame with only the task on it."""

        codes = _possible_codes(scenario)
        self.tiles = np.array([_shaded_tiles(code, self.tile_size) for code in codes])
        """uint8 (codes, shades, tile_size, 3 * tile_size): each possible cell's picture, in each shade."""
        self.tile_by_code = np.zeros(CODE_COUNT, np.int64)
        self.tile_by_code[codes] = range(len(codes))
        self.marks = self._surprise_marks(scenario)
        """Pictures to lay over the grid, each with its left and top."""
        if self.tile_size < _MIN_AGENT_SIZE:  # The mission's things would be too small to find.
            self.marks += self._rings(scenario)

    def corner(self, x: int, y: int) -> tuple[int, int]:
        """Return the left and top of a cell, which is in the scenario's coordinates."""
        return self.grid_left + x * self.tile_size, _HEADER_HEIGHT + y * self.tile_size

    def _draw_background(self, scenario: NavigationScenario) -> Array:
        surface = blank(self.width, self.grid_bottom + CAPTION_HEIGHT)
        task = f"Task: {clarified_instruction(scenario)}"
        font_size = _LARGE_FONT if len(task) < _LONG_TASK else _SMALL_FONT
        box = Rect(_PADDING, _TASK_TOP, self.width - 2 * _PADDING, _HEADER_HEIGHT - _TASK_TOP)
        paragraph(surface, task, font_size, INK, box)
        return pixels(surface)

    def _surprise_marks(self, scenario: NavigationScenario) -> list[tuple[Surface, tuple[int, int]]]:
        marked: list[tuple[str, Cell | None]] = [("sign", sign.at) for sign in reversed(scenario.signs)]
        marked += [("glitch", scenario.glitch), ("jammed", scenario.jammed)]
        return [(tiles.mark_tile(name, self.tile_size), self.corner(*cell)) for name, cell in marked if cell]

    def _rings(self, scenario: NavigationScenario) -> list[tuple[Surface, tuple[int, int]]]:
        """Return a ring to draw round each of `_sought_cells`, with the ring's left and top."""
        ring = tiles.mark_tile("ring", 2 * _MIN_AGENT_SIZE)
        overhang = _MIN_AGENT_SIZE - self.tile_size // 2
        corners = [self.corner(*cell) for cell in _sought_cells(scenario)]
        return [(ring, (left - overhang, top - overhang)) for left, top in corners]


_board_of = lru_cache(maxsize=16)(_Board)


def _possible_codes(scenario: NavigationScenario) -> list[int]:
    """Return every code that a cell can come to have in an episode."""
    codes = {EMPTY, *np.unique(scenario.cells()).tolist()}
    for thing in scenario.things:
        codes.add(thing.code)
        if thing.kind == "door":
            codes.add(with_type(thing.code, CellType.OPEN_DOOR))
            codes.add(with_type(thing.code, CellType.CLOSED_DOOR))
    return sorted(codes)


def _sought_cells(scenario: NavigationScenario) -> list[Cell]:
    """Return where the mission's things start or, failing that, the goal squares."""
    starts = []
    for description in descriptions_of(scenario.stages):
        starts += [scenario.things[index].at for index in scenario.meant_by(description)]
    if scenario.checklist:
        starts += [
            scenario.things[item.thing].at for item in scenario.checklist.items if item.thing is not None
        ]
    on_grid = [cell for cell in starts if cell]
    return on_grid or [without_margin(cell) for cell in cells_in(scenario.cells() == GOAL)]


@lru_cache(maxsize=2048)
def _shaded_tiles(code: int, size: int) -> Array:
    """Return a cell's tile in each `_Shade`, as uint8 (shades, size, 3 * size).

    Walls are never tinted, so that the floor plan stays clear.
    """
    shaded = []
    for shade in _Shade:
        tint = _TINTS[_Shade.SEEN if code == WALL else shade]
        surface = tiles.cell_tile(code, size).copy()
        surface.blit(translucent_square(size, tint), (0, 0))
        shaded.append(pixels(surface))
    return np.array(shaded).reshape(len(_Shade), size, -1)


@lru_cache(maxsize=64)
def _draw_caption(width: int, command: str, words: str) -> Array:
    surface = blank(width, CAPTION_HEIGHT)
    caption(surface, Rect(_PADDING, 0, width - 2 * _PADDING, CAPTION_HEIGHT), command, words)
    return pixels(surface)


def _words_of(reply: str) -> str:
    """Return a text observation without the map that ends it, or "" if the reply is of the facts view."""
    if reply.startswith("("):
        return ""
    words, *_ = reply.rsplit("\n", VIEW_SIZE)
    return words


def draw_grid(scenario: NavigationScenario, grids: GridArrays, command: str, reply: str) -> Array:
    """Return uint8 (height, width, 3): the task, the grid, and the last command with its reply."""
    board = _board_of(scenario)
    tile_size = board.tile_size
    frame = np.empty_like(board.background)
    frame[:_HEADER_HEIGHT] = board.background[:_HEADER_HEIGHT]
    frame[board.grid_bottom :] = _draw_caption(board.width, command, _words_of(reply))

    lines = frame[_HEADER_HEIGHT : board.grid_bottom].reshape(board.rows * tile_size, -1)
    blank_line = board.background[0].ravel()
    shades = np.empty((board.rows, board.columns), np.uint8)
    _paint(grids, board.tiles, board.tile_by_code, blank_line, board.grid_left, shades, lines)

    surface = frombuffer(frame.data, (board.width, len(frame)), "RGB")  # It shares `frame`'s memory.
    surface.blits(board.marks)
    agent = agent_state(grids)
    agent_cell = Rect(board.corner(agent.x - MARGIN, agent.y - MARGIN), (tile_size, tile_size))
    figure = tiles.agent_tile(agent.heading, held_code(grids), max(tile_size, _MIN_AGENT_SIZE))
    surface.blit(figure, figure.get_rect(center=agent_cell.center))
    return frame


def click_targets(scenario: NavigationScenario, grids: GridArrays) -> list[Target]:
    """Return the name of each cell that is neither empty nor wall, with its box in `draw_grid`'s picture."""
    board = _board_of(scenario)
    cells = grids.cells[0, MARGIN : MARGIN + board.rows, MARGIN : MARGIN + board.columns]
    return [
        (name_of(cells.item(y, x)), (*board.corner(x, y), board.tile_size, board.tile_size))
        for x, y in cells_in((cells != EMPTY) & (cells != WALL))
    ]


@hot_kernel
def _paint(
    grids: GridArrays,
    shaded_tiles: Array,
    tile_by_code: Array,
    blank_line: Array,
    grid_left: int,
    shades: Array,
    lines: Array,
) -> None:
    """Paint the cells, the background beside them, and the path.

    `lines` is uint8 (rows * tile_size, 3 * width), the part of the frame that is level with the grid.
    `shades` is uint8 (rows, columns) of scratch space. The tiles, their table and `grid_left` are those of a
    `_Board`, and `blank_line` is one line of the board's background.
    """
    grid = grid_in_slot(grids, 0)
    rows, columns = shades.shape
    tile_size = shaded_tiles.shape[2]
    _fill_shades(grid, shades)

    tile_bytes = _BYTES_PER_PIXEL * tile_size
    first_byte = _BYTES_PER_PIXEL * grid_left
    end_byte = first_byte + tile_bytes * columns
    for number in range(len(lines)):
        line = lines[number]
        y = number // tile_size
        _copy_bytes(blank_line[:first_byte], line)
        for x in range(columns):
            tile = shaded_tiles[tile_by_code[grid.cells[y + MARGIN, x + MARGIN]], shades[y, x]]
            _copy_bytes(tile[number - y * tile_size], line[first_byte + tile_bytes * x :])
        _copy_bytes(blank_line[end_byte:], line[end_byte:])

    thickness = max(1, tile_size // _TILE_TO_PATH_WIDTH)
    inset = (tile_size - thickness) // 2
    for y in range(rows):
        for x in range(columns):
            top = y * tile_size + inset
            left = grid_left + x * tile_size + inset
            if is_marked(grid.trail[Trail.WALKED_EAST.value], y + MARGIN, x + MARGIN):
                _paint_path(lines[top : top + thickness], left, tile_size + thickness)
            if is_marked(grid.trail[Trail.WALKED_SOUTH.value], y + MARGIN, x + MARGIN):
                _paint_path(lines[top : top + tile_size + thickness], left, thickness)


@inlined
def _fill_shades(grid: GridArrays, shades: Array) -> None:
    """Write each cell's `_Shade`: in sight now, seen earlier, or never seen."""
    rows, columns = shades.shape
    for y in range(rows):
        for x in range(columns):
            by_row = is_marked(grid.trail[Trail.SEEN_BY_ROW.value], y + MARGIN, x + MARGIN)
            by_column = is_marked(grid.trail[Trail.SEEN_BY_COLUMN.value], x + MARGIN, y + MARGIN)
            shades[y, x] = _Shade.SEEN.value if by_row or by_column else _Shade.UNSEEN.value
    agent = grid.agent
    dx, dy = DX[agent.heading], DY[agent.heading]
    for ahead in range(VIEW_SIZE):
        for column in range(VIEW_SIZE):
            x, y = cell_in_view(agent.x - MARGIN, agent.y - MARGIN, dx, dy, ahead, column - AGENT_COLUMN)
            if has_bit(agent.sight[ahead], column) and 0 <= x < columns and 0 <= y < rows:
                shades[y, x] = _Shade.IN_SIGHT.value


@inlined
def _copy_bytes(source: Array, target: Array) -> None:
    for byte in range(len(source)):
        target[np.uint32(byte)] = source[np.uint32(byte)]  # Unsigned indices let the loop be vectorised.


@inlined
def _paint_path(lines: Array, left: int, width: int) -> None:
    """Paint `width` pixels of each line in the path's colour, from pixel `left` on."""
    for line in range(len(lines)):
        for pixel in range(left, left + width):
            for channel in range(_BYTES_PER_PIXEL):
                lines[line, _BYTES_PER_PIXEL * pixel + channel] = _PATH_COLOUR[channel]
