"""Draws a home's floor plan for people to watch, with all its items. What the agent has not seen is grey."""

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
from .arrays import OVERLOOKED, Homes, true_place
from .icons import icon
from .packing import Place, places_of
from .room_grid import Grid, arrange, grid_size
from .scenario import HouseholdScenario
from .sight import SeenItem, seen_item, sight_of

Point = tuple[int, int]

FLOOR = "#efe6d5"
WOOD = "#a9825a"
WALL = "#4a4540"
_CURRENT_FLOOR = "#e3eef6"
_UNVISITED_FLOOR = "#e9e9e6"
_UNSEEN_FURNITURE = "#dededa"
_BADGE = "#f0e442"

# Sizes in pixels. Each piece of furniture is a card, and a room is rows of cards with aisles between them.
_CARD_WIDTH = 156
_CARD_HEIGHT = 78
_CARD_GAP = 8
_AISLE = 36
_ICON_SIDE = 40
_ROOM_PADDING = 30
_ROOM_TITLE_HEIGHT = 44
_MARGIN = 22
_HEADER_HEIGHT = 60
_MIN_PLAN_WIDTH = 620
_MIN_CARDS_ACROSS = 3
_MIN_HEADING_SIZE = 13


def floor_plan(scenario: HouseholdScenario, homes: Homes, command: str, reply: str) -> Canvas:
    """Return the picture of a batch of one, with the task above it and the last command and reply below."""
    return _FloorPlan(scenario, homes).draw(command, reply)


class _FloorPlan:
    """One picture while it is being drawn. Places are given by their numbers."""

    def __init__(self, scenario: HouseholdScenario, homes: Homes) -> None:
        self._scenario = scenario
        self._homes = homes
        self._places = places_of(scenario)
        self._sight = sight_of(scenario, self._places, homes)
        self._seen = homes.seen[0].tolist()
        self._badges = _surprises_in_store(scenario, homes, self._places)
        self._goal_kinds = {condition.kind for condition in scenario.goal}
        self._contents: dict[int, list[SeenItem]] = {}
        for item, place, _ in homes.placements[0].tolist():
            self._contents.setdefault(true_place(place), []).append(seen_item(scenario, homes, item))

        # A door is drawn in its wall. If its rooms are not side by side, it is drawn as a card in each room.
        grid = arrange(scenario.rooms, scenario.doors)
        self._doors_in_walls: list[int] = []
        self._cards: dict[str, list[int]] = {room: [] for room in grid}
        for number, place in enumerate(self._places):
            if place.leads_to and math.dist(grid[place.room], grid[place.leads_to]) == 1:
                self._doors_in_walls.append(number)
            else:
                self._cards[place.room].append(number)

        widths, heights = _column_widths_and_row_heights(grid, self._cards)
        self._canvas = blank(
            max(sum(widths), _MIN_PLAN_WIDTH) + 2 * _MARGIN,
            _HEADER_HEIGHT + sum(heights) + _MARGIN + CAPTION_HEIGHT,
        )
        left = (self._canvas.get_width() - sum(widths)) // 2
        self._room_boxes = {
            room: Rect(left + sum(widths[:x]), _HEADER_HEIGHT + sum(heights[:y]), widths[x], heights[y])
            for room, (x, y) in grid.items()
        }
        # The agent stands in the first aisle, unless a card or door turns out to be at hand.
        box = self._room_boxes[self._sight.room]
        self._agent_at = box.centerx, box.top + _ROOM_TITLE_HEIGHT + _CARD_HEIGHT + _AISLE // 2

    def draw(self, command: str, reply: str) -> Canvas:
        """Draw everything, and return the canvas."""
        canvas = self._canvas
        text_span = canvas.get_width() - 2 * _MARGIN
        task_box = Rect(_MARGIN, 10, text_span, _HEADER_HEIGHT - 12)
        heading(canvas, f"Task: {self._scenario.instruction}", 24, task_box)
        caption_top = canvas.get_height() - CAPTION_HEIGHT - 8
        caption(canvas, Rect(_MARGIN, caption_top, text_span, CAPTION_HEIGHT), command, reply)
        for room, box in self._room_boxes.items():
            self._draw_room(room, box)
        for number in self._doors_in_walls:
            self._draw_door(number)
        _draw_agent(canvas, self._agent_at, self._sight.held, self._room_boxes[self._sight.room])
        return canvas

    def _floor_colour(self, room: str) -> str:
        if room == self._sight.room:
            return _CURRENT_FLOOR
        visited = any(
            seen and place.room == room for place, seen in zip(self._places, self._seen, strict=True)
        )
        return FLOOR if visited else _UNVISITED_FLOOR

    def _draw_room(self, room: str, box: Rect) -> None:
        canvas = self._canvas
        draw.rect(canvas, self._floor_colour(room), box)
        draw.rect(canvas, WALL, box.inflate(6, 6), width=6)
        canvas.mark(room, box)
        left = box.left + _ROOM_PADDING
        title = label(canvas, room, 24, INK, box.width // 2 - 64, topleft=(left, box.top + 16))
        _draw_badges(canvas, self._badges.get(room, []), (box.right - _ROOM_PADDING, title.centery))
        cards_across = (box.width - 2 * _ROOM_PADDING + _CARD_GAP) // (_CARD_WIDTH + _CARD_GAP)
        for index, number in enumerate(self._cards[room]):
            row, column = divmod(index, cards_across)
            x = left + column * (_CARD_WIDTH + _CARD_GAP)
            y = box.top + _ROOM_TITLE_HEIGHT + row * (_CARD_HEIGHT + _AISLE)
            self._draw_card(number, Rect(x, y, _CARD_WIDTH, _CARD_HEIGHT))

    def _draw_card(self, number: int, card: Rect) -> None:
        canvas, place = self._canvas, self._places[number]
        draw.rect(canvas, WHITE if self._seen[number] else _UNSEEN_FURNITURE, card, border_radius=6)
        draw.rect(canvas, WOOD, card, width=1, border_radius=6)
        label(canvas, place.name, 19, INK, card.width - 12, topleft=(card.left + 6, card.top + 8))
        canvas.blit(icon(place.kind, _ICON_SIDE), (card.left + 3, card.top + 27))
        text_box = Rect(
            card.left + _ICON_SIDE + 7, card.top + 25, card.width - _ICON_SIDE - 11, card.height - 29
        )
        if place.leads_to:
            paragraph(canvas, f"to {place.leads_to}", 16, FAINT, text_box)
        else:
            self._draw_contents(number, card, text_box)
        if place.lid != "none":  # A lid lies along the front edge, and only partly covers it when open.
            lid_width = card.width - 16 if self._homes.closed.item(number) else 22
            draw.rect(canvas, WOOD, Rect(card.left + 8, card.bottom - 4, lid_width, 6), border_radius=3)
        canvas.mark(place.name, card)
        if self._is_named_by_goal(number):
            draw.rect(canvas, GOAL, card, width=2, border_radius=6)
        if number in self._sight.at_hand:
            draw.rect(canvas, AGENT, card, width=3, border_radius=6)
            self._agent_at = card.centerx, card.bottom + _AISLE // 2
        _draw_badges(canvas, self._badges.get(place.name, []), (card.right - 4, card.top))

    def _draw_contents(self, number: int, card: Rect, text_box: Rect) -> None:
        """List a receptacle's items, the goal's kinds first. If it holds such a kind, add a small icon."""
        canvas, goal_kinds = self._canvas, self._goal_kinds
        items = sorted(self._contents.get(number, []), key=lambda item: item.kind not in goal_kinds)
        if self._seen[number]:
            wrap_text(canvas, coloured_names(items, goal_kinds), 16, text_box)
        elif items:
            wrap_text(canvas, coloured_names(items, goal_kinds, ink=FAINT), 16, text_box)
        if items and items[0].kind in goal_kinds:
            centre = card.left + 32, card.top + 57
            draw.circle(canvas, WHITE, centre, 12)
            draw.circle(canvas, GOAL, centre, 12, width=1)
            canvas.blit(icon(items[0].kind, 18), (card.left + 23, card.top + 48))

    def _is_named_by_goal(self, number: int) -> bool:
        """Whether some condition names this place's kind and would accept its items here."""
        wanted = self._homes.places["wanted"].item(number)
        conditions = enumerate(self._scenario.goal)
        return any(condition.place and wanted & (1 << position) for position, condition in conditions)

    def _draw_door(self, number: int) -> None:
        """Draw one side of a door, in the wall between its rooms."""
        canvas, door = self._canvas, self._places[number]
        room, beyond = self._room_boxes[door.room], self._room_boxes[door.leads_to]
        wall = room.inflate(2, 2).clip(beyond.inflate(2, 2))
        if wall.height > wall.width:
            leaf = Rect(0, 0, 18, 60)
            text = door.name.rpartition(" ")[2]  # Only the door's number fits.
            doorstep = wall.centerx + (-20 if room.left < beyond.left else 20), wall.centery
            badges_end = wall.centerx + 24, wall.centery - 40
        else:
            leaf = Rect(0, 0, 60, 18)
            text = door.name
            doorstep = wall.centerx, wall.centery + (-20 if room.top < beyond.top else 20)
            badges_end = wall.centerx + 90, wall.centery
        leaf.center = wall.center
        closed = self._homes.closed.item(number)
        canvas.mark(door.name, leaf)
        draw.rect(canvas, WOOD if closed else PAPER, leaf, border_radius=3)
        draw.rect(canvas, WOOD, leaf, width=1, border_radius=3)
        label(canvas, text, 17, WHITE if closed else INK, leaf.width - 4, center=leaf.center)
        if door.room < door.leads_to:  # Only one of the door's two sides draws the badges.
            _draw_badges(canvas, self._badges.get(door.name, []), badges_end)
        if number in self._sight.at_hand:
            self._agent_at = doorstep


def heading(surface: Surface, text: str, size: int, box: Rect) -> None:
    """Write a paragraph in a box, in smaller letters than `size` if that is what makes it fit."""
    while size > _MIN_HEADING_SIZE and not _fits_in(box, text, size):
        size -= 1
    paragraph(surface, text, size, INK, box)


def _fits_in(box: Rect, text: str, size: int) -> bool:
    line_count = box.height // (0.75 * size)
    usable_width = 0.88 * box.width  # Wrapping leaves the ends of lines empty.
    return text_width(text[:2000], size) <= usable_width * line_count


def coloured_names(
    items: Iterable[SeenItem], goal_kinds: Collection[str] = (), ink: str = INK
) -> list[tuple[str, str]]:
    """Return a list of items as pieces of text, each with its colour. The goal's kinds stand out."""
    pieces = [(f"{_name_and_states(item)},", GOAL if item.kind in goal_kinds else ink) for item in items]
    if not pieces:
        return [("nothing", FAINT)]
    last_text, last_colour = pieces.pop()
    return [*pieces, (last_text.removesuffix(","), last_colour)]


def _name_and_states(item: SeenItem) -> str:
    return f"{item.name} ({', '.join(item.states)})" if item.states else item.name


def _surprises_in_store(
    scenario: HouseholdScenario, homes: Homes, places: list[Place]
) -> dict[str, list[str]]:
    """The badges to draw, such as "broken" or "sticks", by the name of the room, receptacle or door."""
    sticking = homes.agent["sticking"][0]
    sticky = [name for position, name in enumerate(scenario.sticky) if sticking & (1 << position)]
    item_places = homes.placements["place"][0].tolist()
    hiding = {places[true_place(place)].name for place in item_places if place <= OVERLOOKED}
    names_by_word = {
        "broken": scenario.broken,
        "sticks": sticky,
        "note": scenario.notes,
        "hides more": hiding,
    }
    badges: dict[str, list[str]] = {}
    for word, names in names_by_word.items():
        for name in names:
            badges.setdefault(name, []).append(word)
    return badges


def _draw_badges(surface: Surface, words: list[str], right_end: Point) -> None:
    """Draw badges in a row, from right to left."""
    x, y = right_end
    for word in words:
        fill, ink = (INK, WHITE) if word == "broken" else (_BADGE, INK)
        badge = Rect(0, 0, text_width(word, 15) + 10, 14)
        badge.midright = x, y
        draw.rect(surface, fill, badge, border_radius=7)
        label(surface, word, 15, ink, badge.width, center=badge.center)
        x = badge.left - 3


def _column_widths_and_row_heights(grid: Grid, cards: dict[str, list[int]]) -> tuple[list[int], list[int]]:
    """The pixels that each column and each row of rooms needs for its cards."""
    most_cards = max(map(len, cards.values()))
    max_across = max(_MIN_CARDS_ACROSS, math.ceil(math.sqrt(1.15 * most_cards)))  # A little wider than tall.
    columns, rows = grid_size(grid)
    cards_down = [1] * rows
    for room, (_, row) in grid.items():
        cards_down[row] = max(cards_down[row], math.ceil(len(cards[room]) / max_across))
    cards_across = [_MIN_CARDS_ACROSS] * columns
    for room, (column, row) in grid.items():
        cards_across[column] = max(cards_across[column], math.ceil(len(cards[room]) / cards_down[row]))
    widths = [2 * _ROOM_PADDING + count * (_CARD_WIDTH + _CARD_GAP) - _CARD_GAP for count in cards_across]
    heights = [_ROOM_TITLE_HEIGHT + count * (_CARD_HEIGHT + _AISLE) + 16 for count in cards_down]
    return widths, heights


def _draw_agent(surface: Surface, position: Point, held: SeenItem | None, room: Rect) -> None:
    x, y = position
    if held:
        text = _name_and_states(held)
        tag = Rect(x + 14, y - 11, min(text_width(text, 17) + 34, room.width // 2), 22)
        if tag.right >= room.right - 6:
            tag.right = x - 14
        draw.rect(surface, WHITE, tag, border_radius=11)
        draw.rect(surface, AGENT, tag, width=2, border_radius=11)
        surface.blit(icon(held.kind, 16), (tag.left + 7, tag.top + 3))
        label(surface, text, 17, INK, tag.width - 32, midleft=(tag.left + 26, tag.centery))
    draw.circle(surface, WHITE, position, 13)
    draw.circle(surface, AGENT, position, 11)
    for eye_x in (x - 4, x + 4):
        draw.circle(surface, WHITE, (eye_x, y - 3), 2)
