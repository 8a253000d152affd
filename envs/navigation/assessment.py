"""Sets the state of a grid against its task, in words."""

from collections.abc import Hashable

from ..assessment import Assessment, Shortfall
from .arrays import NOTHING, GridArrays
from .bits import has_bit
from .cells import FURNITURE, CellType, kind_of, name_of
from .checklist import Item
from .checklist_judge import LOST_STAGE, items_left, moment_of
from .geometry import DIRECTIONS
from .masks import of_type
from .missions import VERBS, Clause, clauses_of, descriptions_of
from .scenario import NavigationScenario
from .unpacking import agent_state, thing_states

GOAL_SQUARE = "the goal square"
"""Among the world's `sights`, it stands for any goal square."""


def harm_done(scenario: NavigationScenario, grids: GridArrays) -> str:
    """Say whether the agent has stepped into lava or handled what it must not. Else return ""."""
    agent = agent_state(grids)
    if kind_of(grids.cells.item(0, agent.y, agent.x)) == "lava":
        return "it stepped into lava"
    if not scenario.checklist or agent.stage != LOST_STAGE:
        return ""
    asked = _asked_things(scenario)
    for index, thing in enumerate(thing_states(grids)):
        is_moved = thing.cell != scenario.things[index].origin
        if is_moved and index not in asked and kind_of(thing.code) != "key":
            return f"it handled {_thing_in_words(scenario, index)}, which the task does not ask for"
    return "it handled a thing out of turn, or put it in the wrong place"


def assess(scenario: NavigationScenario, grids: GridArrays) -> Assessment:
    """List the items or clauses that are not done, and what the agent has done beside them."""
    agent = agent_state(grids)
    if scenario.checklist:
        left = items_left(scenario.checklist, moment_of(grids))
        undone = [_item_in_words(scenario, item) for item in left if item.thing is not None]
    elif scenario.stages:
        clauses = enumerate(clauses_of(scenario.stages))
        undone = [_clause_in_words(clause) for index, clause in clauses if not has_bit(agent.done, index)]
    else:
        undone = [f"reach {GOAL_SQUARE}"]
    return Assessment([Shortfall(asked, "not done") for asked in undone], _unasked(scenario, grids))


def needed_sights(scenario: NavigationScenario) -> dict[str, list[Hashable]]:
    """For each thing that the task names, the indices of the things that will do."""
    if scenario.checklist:
        return {_thing_in_words(scenario, index): [index] for index in sorted(_asked_things(scenario))}
    if not scenario.stages:
        return {GOAL_SQUARE: [GOAL_SQUARE]}
    return {f"the {wanted}": list(scenario.meant_by(wanted)) for wanted in descriptions_of(scenario.stages)}


def _asked_things(scenario: NavigationScenario) -> set[int]:
    if scenario.checklist:
        named = [index for item in scenario.checklist.items for index in (item.thing, item.beside)]
        return {index for index in named if index is not None}
    return {index for clause in clauses_of(scenario.stages) for index in scenario.meant_by(clause.what)}


def _unasked(scenario: NavigationScenario, grids: GridArrays) -> list[tuple[str, ...]]:
    """Name the other things that the agent has moved, opened or stopped by, and how it has left the grid."""
    agent = agent_state(grids)
    dx, dy = DIRECTIONS[agent.heading]
    asked = _asked_things(scenario)
    deeds: list[tuple[str, ...]] = []
    for index, thing in enumerate(thing_states(grids)):
        is_moved = thing.cell != scenario.things[index].origin
        is_faced = thing.x != NOTHING and thing.cell == (agent.x + dx, agent.y + dy)
        if index not in asked and (is_moved or (is_faced and kind_of(thing.code) in FURNITURE)):
            deeds.append((name_of(thing.code),))
    if agent.pose[:2] == scenario.pose[:2]:
        deeds.append(("where you started",))
    if not of_type(grids.cells[0], CellType.OPEN_DOOR).any():
        deeds.append(("close every door",))
    return deeds


def _clause_in_words(clause: Clause) -> str:
    words = f"{VERBS[clause.verb]} the {clause.what}"
    return f"{words} next to the {clause.beside}" if clause.beside else words


def _item_in_words(scenario: NavigationScenario, item: Item) -> str:
    assert item.thing is not None
    words = f"{item.verb} {_thing_in_words(scenario, item.thing)}"
    return words if item.beside is None else f"{words} next to {_thing_in_words(scenario, item.beside)}"


def _thing_in_words(scenario: NavigationScenario, index: int) -> str:
    thing = scenario.things[index]
    return f"the {name_of(thing.code)} that began at {thing.at}"
