"""Draws a PDDL state as text in a picture: the goal's facts, and those that hold."""

from ...core.jit import Array
from ...planners.task import Fact, format_fact
from ..canvas import (
    AGENT,
    CAPTION_HEIGHT,
    FAINT,
    GOAL,
    INK,
    Rect,
    Surface,
    blank,
    caption,
    label,
    pixels,
    wrap_text,
)
from .simulator import UNWANTED, WANTED, PddlArrays, Simulator
from .text import FACTS_PREFIX

ColouredText = tuple[str, str]
"""A piece of text and its colour."""

_MET_COLOUR, _UNMET_COLOUR = AGENT, GOAL
_PANEL_PADDING = 6

# The pixel view, which the agent sees.
_VIEW_MARGIN = 8
_VIEW_FONT_SIZE = 17

# The frame that an onlooker sees.
_FRAME_WIDTH, _FRAME_HEIGHT = 900, 560
_FRAME_SIDE_MARGIN, _FRAME_TOP_MARGIN, _FRAME_BOTTOM_MARGIN = 22, 16, 8
_FRAME_FONT_SIZE = 22


def draw_facts(arrays: PddlArrays, size: tuple[int, int]) -> Array:
    """Return the pixel view of a batch of one, as an RGB image of this height and width."""
    height, width = size
    surface = blank(width, height)
    box = surface.get_rect().inflate(-2 * _VIEW_MARGIN, -2 * _VIEW_MARGIN)
    _draw_state(surface, arrays, box, _VIEW_FONT_SIZE)
    return pixels(surface)


def draw_episode(arrays: PddlArrays, command: str, reply: str) -> Array:
    """Return an RGB image for an onlooker: the state, and under it the last command and its reply."""
    surface = blank(_FRAME_WIDTH, _FRAME_HEIGHT)
    width = _FRAME_WIDTH - 2 * _FRAME_SIDE_MARGIN
    state_height = _FRAME_HEIGHT - _FRAME_TOP_MARGIN - CAPTION_HEIGHT
    state_box = Rect(_FRAME_SIDE_MARGIN, _FRAME_TOP_MARGIN, width, state_height)
    _draw_state(surface, arrays, state_box, _FRAME_FONT_SIZE)

    if reply.startswith((FACTS_PREFIX, "(")):  # Such a reply only lists facts that the picture shows.
        reply = ""
    caption_top = _FRAME_HEIGHT - _FRAME_BOTTOM_MARGIN - CAPTION_HEIGHT
    caption(surface, Rect(_FRAME_SIDE_MARGIN, caption_top, width, CAPTION_HEIGHT), command, reply)
    return pixels(surface)


def _draw_state(surface: Surface, arrays: PddlArrays, box: Rect, font_size: int) -> None:
    """The goal in the top third of the box, and the facts that hold in the rest."""
    true_facts = arrays.simulator.true_facts(arrays.state)
    goal = _goal_literals(arrays.simulator, set(true_facts))
    unmet = [text for text, colour in goal if colour == _UNMET_COLOUR]

    goal_box = Rect(box.left, box.top, box.width, box.height // 3)
    _draw_panel(surface, f"Goal facts: {len(unmet)} of {len(goal)} still to do", goal, goal_box, font_size)
    facts_box = Rect(box.left, goal_box.bottom, box.width, box.height - goal_box.height)
    _draw_panel(surface, "Now", [(format_fact(fact), INK) for fact in true_facts], facts_box, font_size)


def _goal_literals(simulator: Simulator, true_facts: set[Fact]) -> list[ColouredText]:
    """The goal's literals as PDDL, coloured by whether they hold."""
    literals = []
    for fact, sign in zip(simulator.facts, simulator.goal.tolist(), strict=True):
        if sign == WANTED:
            text = format_fact(fact)
            is_met = fact in true_facts
        elif sign == UNWANTED:
            text = f"(not {format_fact(fact)})"
            is_met = fact not in true_facts
        else:
            continue
        literals.append((text, _MET_COLOUR if is_met else _UNMET_COLOUR))
    return literals


def _draw_panel(surface: Surface, title: str, pieces: list[ColouredText], box: Rect, font_size: int) -> None:
    heading = label(surface, title, font_size, FAINT, box.width, topleft=box.topleft)
    top = heading.bottom + _PANEL_PADDING
    bottom = box.bottom - _PANEL_PADDING
    wrap_text(surface, pieces, font_size, Rect(box.left, top, box.width, bottom - top))
