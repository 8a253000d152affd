"""Pictures of a home: the whole floor plan for onlookers, and the agent's own sight for the pixel view."""

import math
from collections.abc import Collection, Iterable

from ...core.jit import Array
from ..canvas import (
    AGENT,
    CAPTION_HEIGHT,
    FAINT,
    GOAL,
    INK,
    PAPER,
    WHITE,
    Rect,
    Surface,
    blank,
    caption,
    draw,
    flow,
    label,
    paragraph,
    pixels,
    text_width,
)
from .arrays import Homes
from .floorplan import arrange
from .packing import Place, places_of
from .scenario import HouseholdScenario
from .sight import Seen, Sight, item_seen, sight_of

_FLOOR, _CURRENT_FLOOR, _UNVISITED, _UNSEEN, _WOOD, _WALL = (
    "#efe6d5",
    "#e3eef6",
    "#e9e9e6",
    "#d8d8d4",
    "#a9825a",
    "#4a4540",
)
_WIDTH, _HEIGHT, _GAP, _AISLE = 124, 74, 8, 30
_PADDING, _TITLE, _MARGIN, _HEADER = 30, 44, 22, 60


def draw_home(scenario: HouseholdScenario, homes: Homes, command: str, reply: str) -> Array:
    places, cells = places_of(scenario), arrange(scenario.rooms, scenario.doors)
    sight, seen = sight_of(scenario, places, homes), homes.seen[0].tolist()
    # A door is drawn in its wall. Where its rooms could not be put side by side, it stands like furniture.
    in_wall = [
        bool(place.leads_to) and math.dist(cells[place.room], cells[place.leads_to]) == 1 for place in places
    ]
    standing = {
        room: [n for n, place in enumerate(places) if place.room == room and not in_wall[n]] for room in cells
    }
    columns = max(3, math.ceil(math.sqrt(1.15 * max(map(len, standing.values())))))
    widths, heights = _tracks(cells, {room: len(numbers) for room, numbers in standing.items()}, columns)
    surface = blank(max(sum(widths), 620) + 2 * _MARGIN, _HEADER + sum(heights) + _MARGIN + CAPTION_HEIGHT)
    left, inner = (surface.get_width() - sum(widths)) // 2, surface.get_width() - 2 * _MARGIN
    paragraph(surface, f"Task: {scenario.instruction}", 24, INK, Rect(_MARGIN, 10, inner, _HEADER - 12))
    caption(
        surface,
        Rect(_MARGIN, surface.get_height() - CAPTION_HEIGHT - 8, inner, CAPTION_HEIGHT),
        command,
        reply,
    )

    contents: dict[int, list[Seen]] = {number: [] for number in range(len(places))}
    for item, number, _ in homes.placements[0].tolist():
        contents.get(number, []).append(item_seen(scenario, homes, item))
    wanted = {part.kind for part in scenario.goal}
    visited = {sight.room} | {place.room for number, place in enumerate(places) if seen[number]}
    boxes = {
        room: Rect(left + sum(widths[:x]), _HEADER + sum(heights[:y]), widths[x], heights[y])
        for room, (x, y) in cells.items()
    }
    agent = boxes[sight.room].centerx, boxes[sight.room].top + _TITLE + _HEIGHT + _AISLE // 2
    for room, box in boxes.items():
        draw.rect(
            surface, _CURRENT_FLOOR if room == sight.room else _FLOOR if room in visited else _UNVISITED, box
        )
        draw.rect(surface, _WALL, box.inflate(6, 6), width=6)
        label(surface, room, 24, INK, box.width // 2 - 64, topleft=(box.left + _PADDING, box.top + 16))
        across = (box.width - 2 * _PADDING + _GAP) // (_WIDTH + _GAP)
        for index, number in enumerate(standing[room]):
            x, y = index % across * (_WIDTH + _GAP), index // across * (_HEIGHT + _AISLE)
            cell, place = Rect(box.left + _PADDING + x, box.top + _TITLE + y, _WIDTH, _HEIGHT), places[number]
            shown = contents[number] if seen[number] else None
            _furniture(surface, cell, place, homes.closed.item(number), shown, wanted)
            if any(
                part.place
                for bit, part in enumerate(scenario.goal)
                if homes.places["wanted"].item(number) >> bit & 1
            ):
                draw.rect(surface, GOAL, cell, width=2, border_radius=6)
            if number in sight.at_hand:
                draw.rect(surface, AGENT, cell, width=3, border_radius=6)
                agent = cell.centerx, cell.bottom + _AISLE // 2
    for number, place in enumerate(places):
        if in_wall[number]:
            doorstep = _door(
                surface, boxes[place.room], boxes[place.leads_to], place.name, homes.closed.item(number)
            )
            agent = doorstep if number in sight.at_hand else agent
    _agent(surface, agent, sight.held, boxes[sight.room])
    return pixels(surface)


def _tracks(
    cells: dict[str, tuple[int, int]], counts: dict[str, int], columns: int
) -> tuple[list[int], list[int]]:
    """The width of each column of rooms, and the height of each row."""
    across, down = (1 + max(values) for values in zip(*cells.values(), strict=True))
    rows = [
        max([1, *(-(-counts[room] // columns) for room in cells if cells[room][1] == y)]) for y in range(down)
    ]
    widths = [
        max([3, *(-(-counts[room] // rows[y]) for room, (column, y) in cells.items() if column == x)])
        for x in range(across)
    ]
    return (
        [2 * _PADDING + count * (_WIDTH + _GAP) - _GAP for count in widths],
        [_TITLE + count * (_HEIGHT + _AISLE) + 16 for count in rows],
    )


def _furniture(
    surface: Surface,
    cell: Rect,
    place: Place,
    closed: bool,
    contents: list[Seen] | None,
    wanted: Collection[str],
) -> None:
    draw.rect(surface, _UNSEEN if contents is None else WHITE, cell, border_radius=6)
    draw.rect(surface, _WOOD, cell, width=1, border_radius=6)
    label(surface, place.name, 19, INK, cell.width - 12, topleft=(cell.left + 6, cell.top + 6))
    inside = Rect(cell.left + 6, cell.top + 23, cell.width - 12, cell.height - 26)
    if place.leads_to:
        paragraph(surface, f"to {place.leads_to}", 16, FAINT, inside)
    elif contents is None:
        label(surface, "?", 28, FAINT, cell.width, center=inside.center)
    else:
        flow(surface, _listed(sorted(contents, key=lambda item: item.kind not in wanted), wanted), 16, inside)
    if place.lid != "none":  # A lid lies along the front edge, and only partly covers it when open.
        lid = Rect(cell.left + 8, cell.bottom - 4, cell.width - 16 if closed else 22, 6)
        draw.rect(surface, _WOOD, lid, border_radius=3)


def _listed(items: Iterable[Seen], wanted: Collection[str] = ()) -> list[tuple[str, str]]:
    pieces = [(f"{_described(item)},", GOAL if item.kind in wanted else INK) for item in items]
    return [*pieces[:-1], (pieces[-1][0][:-1], pieces[-1][1])] if pieces else [("nothing", FAINT)]


def _described(item: Seen) -> str:
    return f"{item.name} ({', '.join(item.states)})" if item.states else item.name


def _door(surface: Surface, room: Rect, beyond: Rect, name: str, closed: bool) -> tuple[int, int]:
    """Draw a door in the wall between two rooms, and return where one stands at it in the first."""
    wall = room.inflate(2, 2).clip(beyond.inflate(2, 2))
    upright = wall.height > wall.width
    leaf = Rect(0, 0, *((18, 60) if upright else (60, 18)))
    leaf.center = wall.center
    draw.rect(surface, _WOOD if closed else PAPER, leaf, border_radius=3)
    draw.rect(surface, _WOOD, leaf, width=1, border_radius=3)
    text = name.rpartition(" ")[2] if upright else name
    label(surface, text, 17, WHITE if closed else INK, leaf.width - 4, center=leaf.center)
    step = -20 if (room.left < beyond.left if upright else room.top < beyond.top) else 20
    return (leaf.centerx + step, leaf.centery) if upright else (leaf.centerx, leaf.centery + step)


def _agent(surface: Surface, position: tuple[int, int], held: Seen | None, room: Rect) -> None:
    x, y = position
    if held:
        text = _described(held)
        tag = Rect(x + 14, y - 10, min(text_width(text, 17) + 14, room.width // 2), 20)
        tag.right = tag.right if tag.right < room.right - 6 else x - 14
        draw.rect(surface, GOAL, tag, border_radius=10)
        label(surface, text, 17, WHITE, tag.width - 10, center=tag.center)
    draw.circle(surface, WHITE, position, 13)
    draw.circle(surface, AGENT, position, 11)
    for eye in (x - 4, x + 4):
        draw.circle(surface, WHITE, (eye, y - 3), 2)


def draw_sight(sight: Sight, instruction: str, size: tuple[int, int]) -> Array:
    """The room's places, in the order of their actions, and below them what is in reach."""
    height, width = size
    surface = blank(width, height)
    paragraph(surface, instruction, 18, INK, Rect(6, 4, width - 12, 42))
    room = Rect(4, 46, width - 8, height - 146)
    draw.rect(surface, _FLOOR, room)
    draw.rect(surface, _WALL, room, width=2)
    label(surface, sight.room, 18, INK, room.width, topleft=(room.left + 6, room.top + 5))
    columns = max(4, math.ceil(math.sqrt(len(sight.places) / 1.6)))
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
            surface, AGENT if number in sight.at_hand else _WOOD if closed else WHITE, cell, border_radius=4
        )
        text = f"{place.name}: {place.leads_to}" if place.leads_to else place.name
        label(
            surface,
            text,
            16,
            WHITE if closed or number in sight.at_hand else INK,
            cell.width - 4,
            center=cell.center,
        )

    pieces = [("holding:", AGENT), *_listed([sight.held] if sight.held else [])]
    for number in sight.at_hand:
        lid = sight.lids[number]
        pieces.append((sight.places[number].name + (":" if lid == "none" else f" ({lid}):"), AGENT))
        pieces += _listed(sight.contents[number]) if number in sight.contents else []
    pieces += [(word, FAINT) for note in sight.notes for word in f"note: {note}".split()]
    flow(surface, pieces, 17, Rect(6, room.bottom + 5, width - 12, height - room.bottom - 7))
    return pixels(surface)
