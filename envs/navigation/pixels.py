"""The pixel view: the instruction, above a picture of the cells that the agent sees."""

from ...core.jit import Array
from ..canvas import INK, Rect, blank, paragraph, pixels
from . import tiles
from .arrays import GridArrays
from .geometry import AGENT_COLUMN, NORTH, VIEW_SIZE
from .scenario import NavigationScenario
from .unpacking import codes_in_view, held_code, signs_in_view

_FONT_SIZE, _SMALL_FONT_SIZE = 15, 12
_MAX_LETTERS_IN_LARGE_FONT = 150
_PADDING_X, _PADDING_Y = 3, 2


def clarified_instruction(scenario: NavigationScenario) -> str:
    """Return the instruction with its clarification, if any, since the pixel view has no way to ask."""
    if scenario.clarification:
        return f"{scenario.instruction} (That is {scenario.clarification}.)"
    return scenario.instruction


def draw_view(scenario: NavigationScenario, grids: GridArrays, size: tuple[int, int]) -> Array:
    """Return uint8 (height, width, 3). The cells fill a square at the bottom, and the agent faces up."""
    height, width = size
    surface = blank(width, height)
    words = " ".join([clarified_instruction(scenario), *signs_in_view(scenario, grids)])
    text_box = Rect(_PADDING_X, _PADDING_Y, width - 2 * _PADDING_X, height - width - _PADDING_Y)
    font_size = _FONT_SIZE if len(words) <= _MAX_LETTERS_IN_LARGE_FONT else _SMALL_FONT_SIZE
    paragraph(surface, words, font_size, INK, text_box)

    tile_size = width // VIEW_SIZE
    for ahead, row in enumerate(codes_in_view(grids)):
        top = height - (ahead + 1) * tile_size
        for column, code in enumerate(row):
            surface.blit(tiles.cell_tile(code, tile_size), (column * tile_size, top))
    agent = tiles.agent_tile(NORTH, held_code(grids), tile_size)
    surface.blit(agent, (AGENT_COLUMN * tile_size, height - tile_size))
    return pixels(surface)
