"""The pixel view: a picture of what the agent itself can see."""

import math

from ...core.jit import Array
from ..canvas import AGENT, FAINT, INK, WHITE, Rect, blank, draw, label, pixels, wrap_text
from .draw import FLOOR, WALL, WOOD, heading, listed
from .icons import icon
from .sight import Sight

_ICON = 22


def draw_sight(sight: Sight, instruction: str, size: tuple[int, int]) -> Array:
    """The room's places, in the order of their actions, and below them what is in reach."""
    height, width = size
    surface = blank(width, height)
    heading(surface, instruction, 18, Rect(6, 4, width - 12, 42))
    room = Rect(4, 46, width - 8, height - 146)
    draw.rect(surface, FLOOR, room)
    draw.rect(surface, WALL, room, width=2)
    label(surface, sight.room, 18, INK, room.width, topleft=(room.left + 6, room.top + 5))
    columns = max(3, math.ceil(math.sqrt(len(sight.places) / 2.4)))
    across, down = (
        (room.width - 8) // columns,
        max(4, (room.height - 24) // max(6, -(-len(sight.places) // columns))),
    )
    for index, (number, place) in enumerate(sight.places.items()):
        cell = Rect(
            room.left + 5 + index % columns * across,
            room.top + 21 + index // columns * down,
            across - 2,
            down - 2,
        )
        closed = sight.lids.get(number) == "closed"
        draw.rect(
            surface, AGENT if number in sight.at_hand else WOOD if closed else WHITE, cell, border_radius=4
        )
        if cell.height >= _ICON and cell.width > 5 * _ICON:
            surface.blit(icon(place.kind, _ICON), (cell.left + 3, cell.centery - _ICON // 2))
            cell = Rect(cell.left + _ICON + 3, cell.top, cell.width - _ICON - 3, cell.height)
        text = f"{place.name}: {place.leads_to}" if place.leads_to else place.name
        label(
            surface,
            text,
            16,
            WHITE if closed or number in sight.at_hand else INK,
            cell.width - 4,
            center=cell.center,
        )

    pieces = []
    for number in sight.at_hand:
        lid = sight.lids[number]
        pieces.append((sight.places[number].name + (":" if lid == "none" else f" ({lid}):"), AGENT))
        pieces += listed(sight.contents[number]) if number in sight.contents else []
    holding = [("holding:", AGENT), *listed([sight.held] if sight.held else [])]
    wrap_text(surface, holding, 17, Rect(6, room.bottom + 4, width - 12, 14))
    pieces += [(word, FAINT) for note in sight.notes for word in f'(A note reads: "{note}")'.split()]
    wrap_text(surface, pieces, 17, Rect(6, room.bottom + 18, width - 12, height - room.bottom - 19))
    return pixels(surface)
