"""The actions of `domain.pddl` on a graph of places: which can be taken, and the moves that carry one out."""

from collections.abc import Collection, Iterator

from ...core.jit import Array
from ...planners.task import Fact
from .arrays import MAX_CLAUSES
from .cells import UNKNOWN
from .masks import mask_of, next_to
from .moves import Move
from .place_graph import PlaceGraph, clause_name

_LAST_MOVES = {"face": None, "pick": Move.PICK_UP, "open": Move.TOGGLE, "close": Move.TOGGLE}
"""The move that ends each action on a thing, once the agent faces that thing. "face" needs none."""


def applicable_actions(graph: PlaceGraph, facts: Collection[Fact]) -> Iterator[Fact]:
    """Yield the actions whose preconditions hold, given the graph's facts and the mission's."""
    here = graph.place_of(graph.map.pose[:2])
    near = {there for place, there in _arguments_of("next", facts) if place == here}
    held = [thing for (thing,) in _arguments_of("holding", facts)]
    droppable = held if ("ground", here) in facts else []

    for there in near - {here}:
        if ("free", there) in facts:
            yield "walk", here, there
    if ("frontier", here) in facts:
        yield "explore", here
    for thing in droppable:
        yield "drop", thing, here
    for thing, there in _arguments_of("on", facts):
        if there not in near:
            continue
        for verb in _verbs_for(thing, held, facts):
            yield verb, thing, here, there
        for moved in droppable:
            if _is_wanted_beside(moved, thing, facts):
                yield "put", moved, thing, here, there


def _arguments_of(predicate: str, facts: Collection[Fact]) -> list[Fact]:
    return [fact[1:] for fact in facts if fact[0] == predicate]


def _verbs_for(thing: str, held: list[str], facts: Collection[Fact]) -> Iterator[str]:
    """Yield what can be done to a thing that is within reach."""
    yield "face"
    if ("shut", thing) in facts:
        has_key = any(("opens", key, thing) in facts for key in held)
        if has_key or ("locked", thing) not in facts:
            yield "open"
    elif ("door", thing) in facts:
        yield "close"
    if ("portable", thing) in facts and not held:
        yield "pick"


def _is_wanted_beside(moved: str, other: str, facts: Collection[Fact]) -> bool:
    """Return whether some clause asks to put `moved` next to `other`."""
    return any(
        ("wants-put", clause, moved) in facts and ("wants-beside", clause, other) in facts
        for clause in map(clause_name, range(MAX_CLAUSES))
    )


def moves_for(graph: PlaceGraph, action: Fact) -> list[Move] | None:
    """Return the moves for an action whose precondition holds, or None if no walk on the grid does it."""
    grid_map = graph.map
    match action:
        case ("walk", _, there):
            return grid_map.walk_to_face(graph.mask_of(there), Move.FORWARD)
        case ("explore", here):
            return grid_map.walk_to_face((grid_map.cells == UNKNOWN) & next_to(graph.mask_of(here)))
        case ("drop", _, here):
            return grid_map.walk_to_drop(graph.mask_of(here))
        case ("put", _, other, _, _):
            return grid_map.walk_to_drop(next_to(_mask_of_thing(graph, other)))
    verb, thing, _, _ = action
    walk = grid_map.walk_to_face(_mask_of_thing(graph, thing), _LAST_MOVES[verb])
    if walk == []:  # The agent faces the thing already, but a clause is only judged after a move.
        return [Move.WAIT]
    return walk


def _mask_of_thing(graph: PlaceGraph, name: str) -> Array:
    cell = graph.map.things[graph.things[name]].at
    return mask_of(graph.map.cells.shape, [cell] if cell else [])
