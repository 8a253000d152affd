"""A home's floor plan for onlookers, with all that is in it. What the agent has not seen is grey."""

import math
from collections.abc import Collection, Iterable

from ..canvas import (
    AGENT,
    CAPTION_HEIGHT,
    FAINT,
    GOAL,
    INK,
    PAPER,
    WHITE,
    Canvas,
    Rect,
    Surface,
    blank,
    caption,
    draw,
    label,
    paragraph,
    text_width,
    wrap_text,
)
from .arrays import OVERLOOKED, Homes
from .floorplan import arrange
from .icons import icon
from .packing import Place, places_of
from .scenario import HouseholdScenario
from .sight import Seen, item_seen, sight_of

FLOOR, _CURRENT_FLOOR, _UNVISITED, _UNSEEN = "#efe6d5", "#e3eef6", "#e9e9e6", "#dededa"
WOOD, WALL, _NOTE = "#a9825a", "#4a4540", "#f0e442"
_WIDTH, _HEIGHT, _GAP, _AISLE, _ICON = 156, 78, 8, 36, 40
_PADDING, _TITLE, _MARGIN, _HEADER = 30, 44, 22, 60


def floor_plan(scenario: HouseholdScenario, homes: Homes, command: str, reply: str) -> Canvas:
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
    heading(surface, f"Task: {scenario.instruction}", 24, Rect(_MARGIN, 10, inner, _HEADER - 12))
    caption(
        surface,
        Rect(_MARGIN, surface.get_height() - CAPTION_HEIGHT - 8, inner, CAPTION_HEIGHT),
        command,
        reply,
    )

    contents: dict[int, list[Seen]] = {number: [] for number in range(len(places))}
    for item, number, _ in homes.placements[0].tolist():
        contents.get(OVERLOOKED - number if number <= OVERLOOKED else number, []).append(
            item_seen(scenario, homes, item)
        )
    wanted = {part.kind for part in scenario.goal}
    marks = _marks(scenario, homes)
    visited = {sight.room} | {place.room for number, place in enumerate(places) if seen[number]}
    boxes = {
        room: Rect(left + sum(widths[:x]), _HEADER + sum(heights[:y]), widths[x], heights[y])
        for room, (x, y) in cells.items()
    }
    agent = boxes[sight.room].centerx, boxes[sight.room].top + _TITLE + _HEIGHT + _AISLE // 2
    for room, box in boxes.items():
        draw.rect(
            surface, _CURRENT_FLOOR if room == sight.room else FLOOR if room in visited else _UNVISITED, box
        )
        draw.rect(surface, WALL, box.inflate(6, 6), width=6)
        surface.mark(room, box)
        title = label(
            surface, room, 24, INK, box.width // 2 - 64, topleft=(box.left + _PADDING, box.top + 16)
        )
        _badges(surface, marks.get(room, []), (box.right - _PADDING, title.centery))
        across = (box.width - 2 * _PADDING + _GAP) // (_WIDTH + _GAP)
        for index, number in enumerate(standing[room]):
            x, y = index % across * (_WIDTH + _GAP), index // across * (_HEIGHT + _AISLE)
            cell, place = Rect(box.left + _PADDING + x, box.top + _TITLE + y, _WIDTH, _HEIGHT), places[number]
            _furniture(
                surface, cell, place, homes.closed.item(number), seen[number], contents[number], wanted
            )
            surface.mark(place.name, cell)
            if any(
                part.place
                for bit, part in enumerate(scenario.goal)
                if homes.places["wanted"].item(number) >> bit & 1
            ):
                draw.rect(surface, GOAL, cell, width=2, border_radius=6)
            if number in sight.at_hand:
                draw.rect(surface, AGENT, cell, width=3, border_radius=6)
                agent = cell.centerx, cell.bottom + _AISLE // 2
            _badges(surface, marks.get(place.name, []), (cell.right - 4, cell.top))
    for number, place in enumerate(places):
        if in_wall[number]:
            doorstep = _door(
                surface, boxes[place.room], boxes[place.leads_to], place.name, homes.closed.item(number)
            )
            if place.name in marks and place.room < place.leads_to:
                wall = boxes[place.room].inflate(2, 2).clip(boxes[place.leads_to].inflate(2, 2))
                corner = (
                    (wall.centerx + 24, wall.centery - 40)
                    if wall.height > wall.width
                    else (wall.centerx + 90, wall.centery)
                )
                _badges(surface, marks[place.name], corner)
            agent = doorstep if number in sight.at_hand else agent
    _agent(surface, agent, sight.held, boxes[sight.room])
    return surface


def heading(surface: Surface, text: str, size: int, box: Rect) -> None:
    """A paragraph, in smaller letters if that is what makes it fit."""
    while size > 13 and text_width(text[:2000], size) > 0.88 * box.width * (box.height // (0.75 * size)):
        size -= 1
    paragraph(surface, text, size, INK, box)


def _marks(scenario: HouseholdScenario, homes: Homes) -> dict[str, list[str]]:
    """The surprises still in store at each room, receptacle and door."""
    sticking, places = homes.agent["sticking"][0], places_of(scenario) if scenario.overlooked else []
    hiding = {places[OVERLOOKED - n].name for n in homes.placements["place"][0].tolist() if n <= OVERLOOKED}
    sticky = [name for bit, name in enumerate(scenario.sticky) if sticking >> bit & 1]
    marks: dict[str, list[str]] = {}
    for word, names in {
        "broken": scenario.broken,
        "sticks": sticky,
        "note": scenario.notes,
        "hides more": hiding,
    }.items():
        for name in names:
            marks.setdefault(name, []).append(word)
    return marks


def _badges(surface: Surface, words: list[str], right: tuple[int, int]) -> None:
    for word in words:
        badge = Rect(0, 0, text_width(word, 15) + 10, 14)
        badge.midright = right
        draw.rect(surface, INK if word == "broken" else _NOTE, badge, border_radius=7)
        label(surface, word, 15, WHITE if word == "broken" else INK, badge.width, center=badge.center)
        right = badge.left - 3, right[1]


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
    seen: bool,
    contents: list[Seen],
    wanted: Collection[str],
) -> None:
    draw.rect(surface, WHITE if seen else _UNSEEN, cell, border_radius=6)
    draw.rect(surface, WOOD, cell, width=1, border_radius=6)
    label(surface, place.name, 19, INK, cell.width - 12, topleft=(cell.left + 6, cell.top + 8))
    surface.blit(icon(place.kind, _ICON), (cell.left + 3, cell.top + 27))
    inside = Rect(cell.left + _ICON + 7, cell.top + 25, cell.width - _ICON - 11, cell.height - 29)
    if place.leads_to:
        paragraph(surface, f"to {place.leads_to}", 16, FAINT, inside)
    else:
        contents = sorted(contents, key=lambda item: item.kind not in wanted)
        pieces = listed(contents, wanted) if seen or contents else []
        wrap_text(
            surface, [(text, FAINT if ink == INK and not seen else ink) for text, ink in pieces], 16, inside
        )
        if contents and contents[0].kind in wanted:
            draw.circle(surface, WHITE, (cell.left + 32, cell.top + 57), 12)
            draw.circle(surface, GOAL, (cell.left + 32, cell.top + 57), 12, width=1)
            surface.blit(icon(contents[0].kind, 18), (cell.left + 23, cell.top + 48))
    if place.lid != "none":  # A lid lies along the front edge, and only partly covers it when open.
        lid = Rect(cell.left + 8, cell.bottom - 4, cell.width - 16 if closed else 22, 6)
        draw.rect(surface, WOOD, lid, border_radius=3)


def listed(items: Iterable[Seen], wanted: Collection[str] = ()) -> list[tuple[str, str]]:
    pieces = [(f"{_described(item)},", GOAL if item.kind in wanted else INK) for item in items]
    return [*pieces[:-1], (pieces[-1][0][:-1], pieces[-1][1])] if pieces else [("nothing", FAINT)]


def _described(item: Seen) -> str:
    return f"{item.name} ({', '.join(item.states)})" if item.states else item.name


def _door(surface: Canvas, room: Rect, beyond: Rect, name: str, closed: bool) -> tuple[int, int]:
    """Draw a door in the wall between two rooms, and return where one stands at it in the first."""
    wall = room.inflate(2, 2).clip(beyond.inflate(2, 2))
    upright = wall.height > wall.width
    leaf = Rect(0, 0, *((18, 60) if upright else (60, 18)))
    leaf.center = wall.center
    surface.mark(name, leaf)
    draw.rect(surface, WOOD if closed else PAPER, leaf, border_radius=3)
    draw.rect(surface, WOOD, leaf, width=1, border_radius=3)
    text = name.rpartition(" ")[2] if upright else name
    label(surface, text, 17, WHITE if closed else INK, leaf.width - 4, center=leaf.center)
    step = -20 if (room.left < beyond.left if upright else room.top < beyond.top) else 20
    return (leaf.centerx + step, leaf.centery) if upright else (leaf.centerx, leaf.centery + step)


def _agent(surface: Surface, position: tuple[int, int], held: Seen | None, room: Rect) -> None:
    x, y = position
    if held:
        text = _described(held)
        tag = Rect(x + 14, y - 11, min(text_width(text, 17) + 34, room.width // 2), 22)
        tag.right = tag.right if tag.right < room.right - 6 else x - 14
        draw.rect(surface, WHITE, tag, border_radius=11)
        draw.rect(surface, AGENT, tag, width=2, border_radius=11)
        surface.blit(icon(held.kind, 16), (tag.left + 7, tag.top + 3))
        label(surface, text, 17, INK, tag.width - 32, midleft=(tag.left + 26, tag.centery))
    draw.circle(surface, WHITE, position, 13)
    draw.circle(surface, AGENT, position, 11)
    for eye in (x - 4, x + 4):
        draw.circle(surface, WHITE, (eye, y - 3), 2)
