"""Runs the generator's kernels: to fill rows of a batch, or to draw one scenario's fields."""

from functools import cached_property
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from ...core.errors import InputError
from ...core.jit import Array, Records
from ...core.kernel_rng import seed_word
from ...envs.navigation.arrays import MAX_CLAUSES, GridArrays, VerbNumber
from ...envs.navigation.cells import DOOR_STATES, FURNITURE, colour_of, kind_of, type_of
from ...envs.navigation.geometry import HEADINGS, MARGIN
from ...envs.navigation.missions import Clause, Description, Mission
from ...envs.navigation.moves import COMMANDS
from ...envs.navigation.packing import blank_grids
from ...envs.navigation.scenario import Thing, grid_rows
from ...envs.world import STATUS
from ..generator import Address
from .furniture import furniture
from .kernel_inputs import SIDES_BY_NUMBER, KernelInputs, add_layout
from .kernels.attempts import UNTIL_IT_SUCCEEDS, make_attempts
from .kernels.new_layouts import LayoutScratch, draw_new_layouts
from .kernels.placement import NO_TYPE, outdoor_sets
from .kernels.records import DRAFT, NO_CODE, OUTLINE, LayoutTable, Phase
from .layouts import DOMAINS, NO_LAYOUT, Domain, training_layout
from .placement import make_thing

_NO_ROOM = "no grid of these parameters has room for the locks, clutter and tasks asked for"
_MAX_NAMES = 2 * MAX_CLAUSES
_NO_OUTLINES = np.zeros(0, OUTLINE)


class DrawnScenario(NamedTuple):
    """What the kernels drew for one scenario."""

    fields: dict[str, Any]
    """The scenario's fields, but for its instruction and its tags."""
    domain: Domain
    names_kind_alone: bool
    """Whether the instruction is to say just "the ball" for the mission's first thing."""


class GridFiller:
    """The navigation world's `RowFiller`. It owns its scratch arrays, so each thread needs its own."""

    def __init__(self, inputs: KernelInputs) -> None:
        self._inputs = inputs
        self._drafts = np.empty(1, DRAFT)
        self._make_room_for(1)

    def blank(self) -> GridArrays:
        """Return a batch of one, as wide as any scenario of these parameters needs."""
        inputs, given = self._inputs, self._inputs.given
        suites = furniture().rooms
        sets = outdoor_sets(inputs.max_size)
        pieces_indoors = inputs.max_rooms * max(map(len, suites))
        pieces_outdoors = sets * max(map(len, furniture().outdoors.values()))
        doors_and_keys = inputs.max_rooms - 1 + max(given.locks)
        portables = max(*given.clutter, _MAX_NAMES)
        things = max(pieces_indoors, pieces_outdoors) + doors_and_keys + portables
        targets = _MAX_NAMES + max(ceil(inputs.max_rooms / len(suites)), sets)
        return blank_grids(inputs.max_size + 2 * MARGIN, things, targets)

    def fill(self, arrays: GridArrays, status: Array, rows: Array, seeds: Array, indices: Array) -> None:
        """Overwrite rows with the first states of some scenarios, as `RowFiller.fill` describes."""
        self._run(arrays, status, rows, seeds, indices, UNTIL_IT_SUCCEEDS)

    def draw(self, address: Address) -> DrawnScenario:
        """Fill one row, and read its scenario. Raises `InputError` if the address's draws leave no room."""
        grids, status = self.blank(), np.zeros(1, STATUS)
        seeds, indices = np.array([seed_word(address.seed)]), np.array([address.position], np.int64)
        self._run(grids, status, np.zeros(1, np.int64), seeds, indices, address.retry)
        outline, draft = self._outlines[0], self._drafts[0]
        if outline["phase"] != Phase.DONE:
            raise InputError(NO_LAYOUT if outline["phase"] == Phase.NO_LAYOUT else _NO_ROOM)
        size = int(draft["size"])
        start_y, start_x = divmod(int(draft["start"]), size)
        fields = {
            "grid": grid_rows(grids.cells[0, MARGIN : MARGIN + size, MARGIN : MARGIN + size]),
            "things": _things_of(draft),
            "start": (start_x, start_y),
            "heading": HEADINGS[draft["start_heading"]],
            "stages": _mission_of(outline),
            "witness": [COMMANDS[move] for move in draft["moves"][: draft["move_count"]].tolist()],
            "max_steps": status["limit"].item(),
        }
        return DrawnScenario(fields, DOMAINS[outline["domain"]], bool(draft["lone_type"] != NO_TYPE))

    def _run(
        self, grids: GridArrays, status: Array, rows: Array, seeds: Array, indices: Array, retry: int
    ) -> None:
        """With training layouts this is one call of a kernel. Otherwise two kernels take turns."""
        if len(rows) > len(self._outlines):
            self._make_room_for(len(rows))
        inputs = self._inputs
        tables = inputs.parameters, inputs.training, self._own, self._drafts
        resumed = _NO_OUTLINES
        while make_attempts(*tables, resumed, self._outlines, grids, status, rows, seeds, indices, retry):
            resumed = self._outlines[: len(rows)].copy()
            draw_new_layouts(inputs.parameters, resumed, self._own, self._drafts, self._scratch)
            if not inputs.has_table:
                self._redraw_training_layouts(resumed)

    def _make_room_for(self, count: int) -> None:
        self._outlines = np.zeros(count, OUTLINE)
        self._own = LayoutTable.blank(count if self._inputs.needs_own_layouts else 0, self._inputs.max_size)

    @cached_property
    def _scratch(self) -> LayoutScratch:
        return LayoutScratch.blank(self._inputs.max_size, self._inputs.max_rooms)

    def _redraw_training_layouts(self, outlines: Records) -> None:
        """Give each base scenario a training layout in place of its new one, if no table holds them."""
        layouts = self._inputs.layouts
        is_waiting_base = (outlines["is_waiting"] != 0) & (outlines["phase"] == Phase.BASE)
        for number in np.flatnonzero(is_waiting_base).tolist():
            seed = layouts.seeds[outlines["layout_seed"].item(number) % len(layouts.seeds)]
            add_layout(self._own, number, training_layout(layouts.parameters, seed), self._drafts)


def _things_of(draft: Records) -> tuple[Thing, ...]:
    count, size = int(draft["thing_count"]), int(draft["size"])
    things = []
    for code, cell in zip(
        draft["thing_codes"][:count].tolist(), draft["thing_cells"][:count].tolist(), strict=True
    ):
        y, x = divmod(cell, size)
        things.append(
            make_thing(kind_of(code), colour_of(code), (x, y), DOOR_STATES.get(type_of(code), "closed"))
        )
    return tuple(things)


def _mission_of(outline: Records) -> Mission:
    clauses_by_stage: dict[int, list[Clause]] = {}
    for clause in range(outline["clause_count"]):
        verb: Any = VerbNumber(outline["verbs"][clause]).name.lower()
        what, beside = outline["names"][clause].tolist()
        described = _description_of(what, outline["sides"][clause])
        place = None if beside == NO_CODE else _description_of(beside, side=0)
        clauses_by_stage.setdefault(outline["stages"][clause], []).append(Clause(verb, described, place))
    return tuple(map(tuple, clauses_by_stage.values()))


def _description_of(code: int, side: int) -> Description:
    colour: Any = None if kind_of(code) in FURNITURE else colour_of(code)
    return Description(kind_of(code), colour, SIDES_BY_NUMBER[side])  # type: ignore[arg-type]
