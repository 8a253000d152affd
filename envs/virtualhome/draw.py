"""Draws a flat for an onlooker: a panel for each room, with the things that matter and the goal."""

from ...core.jit import Array
from .. import canvas
from ..canvas import AGENT, FAINT, GOAL, INK, WHITE, Canvas, Rect
from .home import Home
from .judge import actions_met
from .sight import Sight

_MARGIN = 16
_GAP = 8
_HEADING_HEIGHT = 44
_GOAL_WIDTH = 250
_LINE_HEIGHT = 19
_FONT_SIZE = 19
_SMALL_FONT_SIZE = 17
_COLUMNS = 2
_MAX_ROOMS = 8
_SHUT_COLOUR = "#b6bcc4"
_WALL_COLOUR = "#d0d7de"


def draw_home(home: Home, sight: Sight, command: str, reply: str, size: tuple[int, int]) -> Array:
    """Return an RGB image. The goal's things are orange, the agent's are blue, and hidden ones are pale."""
    frame_height, frame_width = size
    surface = canvas.blank(frame_width, frame_height)
    heading = Rect(_MARGIN, _MARGIN, frame_width - 2 * _MARGIN, _HEADING_HEIGHT)
    footer = Rect(_MARGIN, frame_height - canvas.CAPTION_HEIGHT, heading.width, canvas.CAPTION_HEIGHT)
    description = home.scenario.instruction.removesuffix(home.scenario.goal_text)
    canvas.paragraph(surface, description, 22, INK, heading)
    canvas.caption(surface, footer, command, reply.partition("\n")[0])

    body = Rect(_MARGIN, heading.bottom, heading.width - _GOAL_WIDTH, footer.top - heading.bottom)
    rooms = sorted(home.rooms)[:_MAX_ROOMS]
    width = body.width // _COLUMNS
    height = body.height // -(-len(rooms) // _COLUMNS)
    for number, room in enumerate(rooms):
        row, column = divmod(number, _COLUMNS)
        panel = Rect(body.left + column * width, body.top + row * height, width - _GAP, height - _GAP)
        _draw_room(surface, home, sight, room, panel)
    _draw_goal(surface, home, Rect(body.right + _GAP, body.top, _GOAL_WIDTH - _GAP, body.height))
    return canvas.pixels(surface)


def _draw_room(surface: Canvas, home: Home, sight: Sight, room: int, panel: Rect) -> None:
    is_here = room == home.room
    canvas.draw.rect(surface, WHITE, panel, border_radius=6)
    canvas.draw.rect(surface, AGENT if is_here else _WALL_COLOUR, panel, width=3, border_radius=6)
    box = panel.inflate(-3 * _GAP, -2 * _GAP)
    title = _name(home, room) + (f": {_posture(home)}" if is_here else "")
    canvas.label(surface, title, 22, AGENT if is_here else INK, box.width, topleft=box.topleft)

    things = sight.in_room(home, room)
    hidden = sight.shut_away(home)
    notable = things & (home.goal.ids | home.touched | (home.close - hidden))
    top = box.top + _LINE_HEIGHT + _GAP
    for node in sorted(notable, key=lambda node: (node not in home.goal.ids, node)):
        if top + 3 * _LINE_HEIGHT > box.bottom:
            break
        colour = GOAL if node in home.goal.ids else AGENT
        canvas.label(surface, _details(home, node), _FONT_SIZE, colour, box.width, topleft=(box.left, top))
        top += _LINE_HEIGHT

    others = sorted(things - notable, key=lambda node: (node in hidden, -node))
    names = [(_name(home, node), _SHUT_COLOUR if node in hidden else FAINT) for node in others]
    rest = Rect(box.left, top + _GAP // 2, box.width, box.bottom - top - _GAP // 2)
    canvas.wrap_text(surface, [(f"{name} ", colour) for name, colour in names], _SMALL_FONT_SIZE, rest)


def _draw_goal(surface: Canvas, home: Home, box: Rect) -> None:
    """Each condition, blue if it is met and orange if not."""
    goal = home.goal
    conditions = [
        (f"{_name(home, node)} is {state}", node in home.states[state]) for node, state in goal.states
    ]
    for source, relation, target in goal.edges:
        text = f"{_name(home, source)} {relation} {_name(home, target)}"
        conditions.append((text, target in home.all_targets(source, relation)))
    for number, choice in enumerate(goal.actions):
        conditions.append((choice.replace("|", " or "), number < actions_met(home)))

    met = sum(is_met for _, is_met in conditions)
    canvas.label(
        surface, f"Goal: {met} of {goal.size} met", 22, INK, box.width, topleft=(box.left, box.top + _GAP)
    )
    top = box.top + 2 * _LINE_HEIGHT
    for text, is_met in conditions:
        if top + 2 * _LINE_HEIGHT > box.bottom:
            break
        colour = AGENT if is_met else GOAL
        canvas.draw.circle(surface, colour, (box.left + 6, top + 6), 6, width=0 if is_met else 2)
        line = Rect(box.left + 18, top, box.width - 18, 2 * _LINE_HEIGHT)
        top += canvas.paragraph(surface, text, _FONT_SIZE, colour, line) + _GAP


def _name(home: Home, node: int) -> str:
    return "you" if node == home.me else f"{home.nodes[node].class_name} {node}"


def _posture(home: Home) -> str:
    postures = [state.lower() for state in home.states_of(home.me) if state in ("SITTING", "LYING")]
    return f"you are {postures[0]}" if postures else "you are here"


def _details(home: Home, node: int) -> str:
    """A thing with its states and its place, such as "cup 123: dirty, on table 45"."""
    details = [state.lower().replace("_", " ") for state in home.states_of(node) if state != "CLEAN"]
    if node in home.held:
        details.append("in your hand")
    for relation in ("ON", "INSIDE"):
        places = [place for place in home.targets(node, relation) if place not in home.rooms]
        details += [f"{relation.lower()} {_name(home, place)}" for place in places[:1]]
    return f"{_name(home, node)}: {', '.join(details)}".removesuffix(": ")
