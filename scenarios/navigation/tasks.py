"""Draws missions, before there is any grid to play them in."""

from functools import cache
from random import Random
from typing import Any, Literal, get_args

from ...core.rng import pick
from ...envs.navigation.cells import COLOURS, FURNITURE
from ...envs.navigation.missions import PORTABLE, SIDES, Clause, Description, Stages
from .layouts import Place, furnishing
from .phrasing import held_out

Task = Literal["reach", "find", "go_to", "pick_up", "open", "put_next", "and", "then"]
Mission = tuple[tuple[Clause, ...], ...]
_VERBS: dict[str, Any] = {"go_to": "go", "find": "go", "pick_up": "pick", "open": "open", "put_next": "put"}
_SIDE_CHANCE = 0.2


@cache
def tasks_in(place: Place) -> tuple[Task, ...]:
    possible = {"find": bool(furnishing().kinds(place)), "open": place in ("rooms", "flat")}
    return tuple(task for task in get_args(Task) if possible.get(task, True))


def task_of(stages: Stages) -> str:
    if not stages:
        return "reach"
    if len(stages) > 1 or len(stages[0]) > 1:
        return "then" if len(stages) > 1 else "and"
    clause = stages[0][0]
    return "find" if clause.what.kind in FURNITURE else next(t for t in _VERBS if _VERBS[t] == clause.verb)


def combination_of(stages: Stages) -> str:
    """The task type and its first clause, which is where anything held out stands."""
    if not stages:
        return "reach/goal"
    return f"{task_of(stages)}/{stages[0][0].verb} {_name(stages[0][0].what)}"


def draw_mission(random: Random, task: str, place: Place, novel: bool = False) -> Mission:
    """Only if it is to be novel is its first clause a held-out one."""
    if task == "reach":
        return ()
    used: list[str] = []
    if task in _VERBS:
        return ((_clause(random, task, place, used, novel, sided=task == "put_next"),),)
    simple = [one for one in tasks_in(place) if one in _VERBS and one != "find"]
    first = _clause(random, pick(random, simple), place, used, novel, sided=True)
    second = _clause(random, pick(random, simple), place, used, False, sided=False)
    return ((first, second),) if task == "and" else ((first,), (second,))


def _clause(random: Random, task: str, place: Place, used: list[str], novel: bool, sided: bool) -> Clause:
    def thing(kinds: tuple[str, ...], wanted: bool, side: Any = None) -> Description:
        while True:
            kind = pick(random, kinds)
            colour: Any = None if task == "find" else pick(random, COLOURS)
            name = f"{colour} {kind}" if colour else kind
            if name not in used and (name in held_out().clauses[_VERBS[task]]) == wanted:
                used.append(name)
                return Description(kind, colour, side)

    kinds = furnishing().kinds(place) if task == "find" else ("door",) if task == "open" else PORTABLE
    # A side puts the thing in the starting room, so only a mission that goes on elsewhere has one.
    sided &= task != "open" and "open" in tasks_in(place) and random.random() < _SIDE_CHANCE
    what = thing(kinds, novel, pick(random, list(SIDES)) if sided else None)
    return Clause(_VERBS[task], what, thing(PORTABLE, False) if task == "put_next" else None)


def _name(thing: Description) -> str:
    return f"{thing.colour or ''} {thing.kind}".lstrip()
