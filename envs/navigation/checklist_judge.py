"""Judges a composed task. It is plain Python, since only the text view plays such tasks.

The kernels move the agent and the things, and know nothing of the checklist. The judge compares the state
before and after a command, in which at most one thing may be handled.
"""

from typing import NamedTuple

from ...core.jit import Array
from ..world import Ending
from .arrays import NOTHING, GridArrays
from .cells import CellType, kind_of, name_of
from .checklist import Checklist, Item
from .masks import of_type
from .unpacking import ThingState, agent_state, thing_states

LOST_STAGE = 0
"""The agent's `stage` once it has handled a wrong thing, so that the state alone shows the loss."""


class Moment(NamedTuple):
    """What the judge needs to know of a state."""

    held: int
    things: list[ThingState]
    locked_doors: int


class _Deed(NamedTuple):
    """What a command did to a thing."""

    verb: str
    """One of "picked up", "put down" and "opened"."""
    thing: int


def moment_of(grids: GridArrays) -> Moment:
    """Return the present moment of a batch of one."""
    locked_doors = int(of_type(grids.cells[0], CellType.LOCKED_DOOR).sum())
    return Moment(agent_state(grids).held, thing_states(grids), locked_doors)


def items_left(checklist: Checklist, moment: Moment) -> list[Item]:
    """Return the items that are not done, in order. The things show which, since no deed can be undone."""
    left = [item for item in checklist.items if not _is_done(item, moment)]
    return sorted(left, key=lambda item: (item.step, item.turn))


def items_due(checklist: Checklist, moment: Moment) -> list[Item]:
    """Return the items of which any may be done next."""
    left = items_left(checklist, moment)
    return [item for item in left if (item.step, item.turn) == (left[0].step, left[0].turn)]


def judge(checklist: Checklist, before: Moment, grids: GridArrays, status: Array) -> str:
    """Record what a command has done since `before`. Return any news for the agent, or ""."""
    now = moment_of(grids)
    if now.locked_doors < before.locked_doors:
        grids.agent["held"] = NOTHING
        return "The key stays in the lock."
    deed = _deed_between(before, now)
    if deed is None or kind_of(now.things[deed.thing].code) == "key":
        return ""

    for item in items_due(checklist, before):
        if item.thing != deed.thing:
            continue
        if _is_done(item, now):
            return _tick_off(checklist, item, now, status)
        if (item.verb, deed.verb) == ("put", "picked up"):
            return ""
    grids.agent["stage"] = LOST_STAGE
    status["ending"] = Ending.LOST
    return f"You {deed.verb} a {name_of(now.things[deed.thing].code)}, which was not what the task asked for."


def _deed_between(before: Moment, now: Moment) -> _Deed | None:
    if now.held != before.held:
        return _Deed("put down", before.held) if now.held == NOTHING else _Deed("picked up", now.held)
    for index, thing in enumerate(now.things):
        if thing.cell is None and before.things[index].cell is not None:
            return _Deed("opened", index)
    return None


def _is_done(item: Item, moment: Moment) -> bool:
    if item.thing is None or item.thing == moment.held:
        return False
    thing = moment.things[item.thing]
    if item.beside is None:
        return thing.cell is None
    place = moment.things[item.beside]
    return abs(thing.x - place.x) + abs(thing.y - place.y) == 1


def _tick_off(checklist: Checklist, item: Item, now: Moment, status: Array) -> str:
    """Record that an item is done. Return the news, with the user's revision if that ends the first step."""
    left = items_left(checklist, now)
    status["progress"] = 1 - len(left) / len(checklist.items)
    news = ["You open the box, and it is gone."] if item.verb == "open" else []
    if not left:
        status["ending"] = Ending.WON
        status["reward"] = 1
    elif checklist.revision and item.step == 1 and left[0].step > 1:
        news.append(f'The user says: "{checklist.revision}"')
    return "\n".join(news)
