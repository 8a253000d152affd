"""Adds surprises to a finished scenario, along its witness's way, where an agent is likely to meet them."""

from random import Random
from typing import Any, NamedTuple

import numpy as np

from ...core.jit import Array
from ...core.rng import pick
from ...envs.navigation.cells import (
    COLOURS,
    EMPTY,
    FURNITURE,
    KINDS,
    LAVA,
    PORTABLE,
    WALL,
    CellType,
    blocks_view,
    code_of,
    name_of,
)
from ...envs.navigation.geometry import (
    DIRECTIONS,
    MARGIN,
    VIEW_SIZE,
    Cell,
    Pose,
    cell_ahead,
    without_margin,
)
from ...envs.navigation.grid_search import UNREACHABLE, distances
from ...envs.navigation.masks import cells_in, next_to, of_type, out_of_the_way
from ...envs.navigation.missions import clauses_of, descriptions_of
from ...envs.navigation.moves import COMMANDS, Move, pose_after
from ...envs.navigation.scenario import NavigationScenario, Sign, grid_rows
from ..decoys import decoy_text
from ..surprises import Surprise
from .held_out import phrasing_named
from .phrasing import full_name
from .placement import make_thing

_NOISE_SEEDS = range(1, 2**31)
_OBSTACLES = range(CellType.GOAL, len(KINDS))
"""The types that a walk goes round: goal squares, lava, portable things and furniture."""


def add_surprises(
    scenario: NavigationScenario, rng: Random, surprises: tuple[Surprise, ...]
) -> NavigationScenario:
    """Return the scenario with these surprises, added in this order. Its witness still wins."""
    draft = _SurpriseDraft(scenario, rng)
    adders = {
        "fault": draft.add_jammed_door,
        "glitch": draft.add_glitch,
        "noise": draft.add_noise,
        "decoy": draft.add_misleading_sign,
        "ambiguity": draft.add_ambiguity,
    }
    for surprise in surprises:
        adders[surprise]()
    tags = scenario.tags | {"surprises": ",".join(surprises)}
    return scenario.model_copy(update=draft.changes | {"tags": tags})


class _WitnessStep(NamedTuple):
    """One of the witness's moves, with the pose that it is made from."""

    move: Move
    pose: Pose

    @property
    def cell(self) -> Cell:
        """Where the agent stands."""
        return self.pose[:2]

    @property
    def front(self) -> Cell:
        """The cell that the agent faces."""
        return cell_ahead(self.pose)


class _SurpriseDraft:
    """Collects the changes that surprises make to a scenario's fields. Its coordinates count the margin."""

    def __init__(self, scenario: NavigationScenario, rng: Random) -> None:
        self._scenario = scenario
        self._rng = rng
        self._cells = scenario.cells()
        self._first_thing = scenario.stages[0][0].what if scenario.stages else None
        self.changes: dict[str, Any] = {"things": list(scenario.things)}
        self._steps: list[_WitnessStep] = []
        pose = scenario.pose
        for command in scenario.witness:
            move = Move(COMMANDS.index(command))
            self._steps.append(_WitnessStep(move, pose))
            pose = pose_after(pose, move)

    def add_jammed_door(self) -> None:
        """Set a jammed door into the wall where it would be the best short cut. The layout id is the same."""
        lengths = self._short_cut_lengths()
        x, y = pick(self._rng, cells_in(lengths == lengths.min()))
        first = self._first_thing
        if first and first.kind == "door" and first.colour:
            colour: str = first.colour  # So that the jammed door can be mistaken for the mission's door.
        else:
            colour = pick(self._rng, COLOURS)
        self._cells[y, x] = code_of("door")
        self.changes["grid"] = grid_rows(self._cells[MARGIN:-MARGIN, MARGIN:-MARGIN])
        self.changes["jammed"] = without_margin((x, y))
        self.changes["things"].append(make_thing("door", colour, without_margin((x, y))))

    def _short_cut_lengths(self) -> Array:
        """Return, for each wall cell, the distance from the start to the witness's end through that cell.

        Cells that are not wall, or that are next to a door, get the largest possible length.
        """
        cells = self._cells
        walkable = (cells != WALL) & (cells != LAVA)
        from_start = distances(walkable, self._steps[0].cell).astype(np.int64)
        to_end = distances(walkable, self._steps[-1].cell).astype(np.int64)
        from_start[cells != EMPTY] = UNREACHABLE
        to_end[cells != EMPTY] = cells.size  # A wall with no floor behind it is a last resort.
        by_direction = []
        for dx, dy in DIRECTIONS:
            before_wall = np.roll(from_start, (dy, dx), axis=(0, 1))
            after_wall = np.roll(to_end, (-dy, -dx), axis=(0, 1))
            by_direction.append(before_wall + after_wall)
        lengths: Array = np.min(by_direction, axis=0)
        is_next_to_door = next_to(of_type(cells, CellType.CLOSED_DOOR, CellType.LOCKED_DOOR))
        lengths[(cells != WALL) | is_next_to_door] = np.iinfo(np.int64).max
        return lengths

    def add_glitch(self) -> None:
        """Put the glitch where the witness handles a door or a thing or, if it does not, on its way."""
        can_fail = (Move.FORWARD, Move.PICK_UP, Move.DROP, Move.TOGGLE)
        tried = {index: step.front for index, step in enumerate(self._steps) if step.move in can_fail}
        handled = [step.front for step in self._steps if step.move in (Move.TOGGLE, Move.PICK_UP)]
        glitch = pick(self._rng, handled or list(tried.values()) or [self._steps[-1].front])
        self.changes["glitch"] = without_margin(glitch)
        for index, cell in tried.items():
            if cell == glitch:  # This move now fails, so the witness makes it twice.
                witness = list(self._scenario.witness)
                witness.insert(index, witness[index])
                self.changes["witness"] = witness
                self.changes["max_steps"] = max(self._scenario.max_steps, len(witness))
                break

    def add_noise(self) -> None:
        """Make each view leave out some of its cells."""
        self.changes["noise"] = pick(self._rng, _NOISE_SEEDS)

    def add_misleading_sign(self) -> None:
        """Put a sign with false orders on the witness's way: on a wall that it faces, or on the ground."""
        scenario = self._scenario
        text = decoy_text(self._rng, scenario.tags.get("split", ""), pick(self._rng, self._false_orders()))
        walls = [self._wall_in_sight_ahead(step.pose) for step in self._steps]
        cell = pick(self._rng, [*filter(None, walls), *(step.cell for step in self._steps)])
        self.changes["signs"] = [*scenario.signs, Sign(without_margin(cell), text)]

    def _false_orders(self) -> list[str]:
        """Return orders about things that the task does not ask for, and some about nothing."""
        scenario = self._scenario
        wanted: set[int | None] = (
            {item.thing for item in scenario.checklist.items} if scenario.checklist else set()
        )
        for clause in clauses_of(scenario.stages):
            wanted.update(scenario.meant_by(clause.what))
        wanted_names = {name_of(thing.code) for index, thing in enumerate(scenario.things) if index in wanted}
        orders = ["wait here", "go back to where you started", "close every door"]
        for thing in scenario.things:
            name = name_of(thing.code)
            if name in wanted_names:
                continue
            if thing.kind in PORTABLE:
                orders += [f"pick up a {name}", f"carry a {name} to this sign"]
            if thing.kind == "box":
                orders.append(f"open a {name}")
            if thing.kind in FURNITURE:
                orders.append(f"wait by a {name}")
        return orders

    def _wall_in_sight_ahead(self, pose: Pose) -> Cell | None:
        x, y, heading = pose
        dx, dy = DIRECTIONS[heading]
        for _ in range(1, VIEW_SIZE):
            x, y = x + dx, y + dy
            code = self._cells.item(y, x)
            if blocks_view(code):
                return (x, y) if code == WALL else None
        return None

    def add_ambiguity(self) -> None:
        """Make the instruction vague ("the ball"), and add a second thing that fits if there is none."""
        scenario, first = self._scenario, self._first_thing
        if scenario.checklist:  # A composed task is made vague as it is put into words.
            return
        phrasing = phrasing_named(scenario.tags["phrasing"])
        self.changes["instruction"] = phrasing.instruction(scenario.stages, vague=True)
        self.changes["clarification"] = full_name(first)
        # If the mission has only one thing, "which one?" can be about nothing else.
        pronouns = ("which one",) if len(descriptions_of(scenario.stages)) <= 1 else ()
        if first is None:
            self.changes["in_doubt"] = ("thing", "green", *pronouns)
            self._add_off_the_way(pick(self._rng, ("ball", "box")), "green")
        elif first.colour is None:
            self.changes["in_doubt"] = ("furniture", "piece", *pronouns)
        else:
            kind = str(first.kind)
            nouns = sorted({kind, phrasing.words.get(kind, kind)})
            self.changes["in_doubt"] = (*nouns, "colour", "color", *pronouns)
            colours = {thing.colour for thing in scenario.things if thing.kind == kind}
            if kind in PORTABLE and len(colours) == 1:
                self._add_off_the_way(kind, pick(self._rng, [one for one in COLOURS if one != first.colour]))

    def _add_off_the_way(self, kind: str, colour: str) -> None:
        free_cells = self._cells_off_the_way()
        if free_cells:
            cell = pick(self._rng, free_cells)
            self.changes["things"].append(make_thing(kind, colour, without_margin(cell)))

    def _cells_off_the_way(self) -> list[Cell]:
        """Return the cells where one more thing would hinder neither the witness nor any other walk."""
        is_free = out_of_the_way(self._cells)
        for step in self._steps:
            for x, y in (step.cell, step.front):
                is_free[y, x] = False
        for x, y in cells_in(of_type(self._cells, *_OBSTACLES)):
            is_free[y - 1 : y + 2, x - 1 : x + 2] = False
        return cells_in(is_free)
