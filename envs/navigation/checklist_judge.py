"""Judges a composed task. It is plain Python, since only the text view plays such tasks.

The kernels move the agent and the things, and know nothing of the checklist. The judge compares the state
before and after a command, in which at most one thing may be handled.
"""

from typing import NamedTuple

from ...core.jit import Array
from ..world import Ending
from .arrays import NOTHING, GridArrays
from .bits import bit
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


def judge(checklist: Checklist, before: Moment, grids: GridArrays, status: Array) -> str:
    """Record what a command has done since `before`. Return any news for the agent, or ""."""
    now = moment_of(grids)
    if now.locked_doors < before.locked_doors:
        grids.agent["held"] = NOTHING
        return "The key stays in the lock."
    deed = _deed_between(before, now)
    if deed is None or kind_of(now.things[deed.thing].code) == "key":
        return ""

    done = agent_state(grids).done
    for position in checklist.due(done):
        if _serves(deed, checklist.items[position], now.things):
            if deed.verb == "picked up":
                return ""
            return _tick_off(checklist, done | bit(position), grids, status)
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


def _serves(deed: _Deed, item: Item, things: list[ThingState]) -> bool:
    """Return whether a deed is all or part of what an item asks for."""
    if deed.thing != item.thing:
        return False
    if item.beside is None:
        return deed.verb == "opened"
    if deed.verb == "put down":
        thing, place = things[deed.thing], things[item.beside]
        return abs(thing.x - place.x) + abs(thing.y - place.y) == 1
    return deed.verb == "picked up"


def _tick_off(checklist: Checklist, done: int, grids: GridArrays, status: Array) -> str:
    """Record that one more item is done. Return the user's revision if that ends the first step."""
    left = checklist.undone(done)
    grids.agent["done"] = done
    status["progress"] = 1 - len(left) / len(checklist.items)
    if not left:
        status["ending"] = Ending.WON
        status["reward"] = 1
        return ""
    ends_first_step = agent_state(grids).stage == 1 and checklist.items[left[0]].step > 1
    grids.agent["stage"] = checklist.items[left[0]].step
    if ends_first_step and checklist.revision:
        return f'The user says: "{checklist.revision}"'
    return ""
