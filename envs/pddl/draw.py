"""A picture of a PDDL state: the goal's facts, and those that hold."""

from ...core.jit import Array
from ...planners.task import format_fact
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
from .rules import States


def draw_facts(arrays: States, size: tuple[int, int]) -> Array:
    surface = blank(*size[::-1])
    _facts(surface, arrays, surface.get_rect().inflate(-16, -16), 17)
    return pixels(surface)


def draw_episode(arrays: States, command: str, reply: str) -> Array:
    surface = blank(900, 560)
    _facts(surface, arrays, Rect(22, 16, 856, 544 - CAPTION_HEIGHT), 22)
    caption(
        surface,
        Rect(22, 552 - CAPTION_HEIGHT, 856, CAPTION_HEIGHT),
        command,
        "" if reply.startswith(("Now:", "(")) else reply,
    )
    return pixels(surface)


def _facts(surface: Surface, arrays: States, box: Rect, size: int) -> None:
    machine = arrays.machine
    true = dict.fromkeys(machine.true_facts(arrays.state))
    goal = [
        (
            format_fact(fact) if sign > 0 else f"(not {format_fact(fact)})",
            AGENT if (fact in true) == (sign > 0) else GOAL,
        )
        for fact, sign in zip(machine.facts, machine.goal.tolist(), strict=True)
        if sign
    ]
    unmet = sum(colour == GOAL for _, colour in goal)
    third = box.height // 3
    for title, pieces, area in [
        (f"Goal facts: {unmet} of {len(goal)} still to do", goal, Rect(box.topleft, (box.width, third))),
        (
            "Now",
            [(format_fact(fact), INK) for fact in true],
            Rect(box.left, box.top + third, box.width, box.height - third),
        ),
    ]:
        heading = label(surface, title, size, FAINT, area.width, topleft=area.topleft)
        wrap_text(
            surface,
            pieces,
            size,
            Rect(area.left, heading.bottom + 6, area.width, area.bottom - heading.bottom - 12),
        )
