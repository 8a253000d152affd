"""Where it is too cramped to plan over places, searches the known map move by move."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ...core.jit import Array
from ...envs.navigation.arrays import Move
from ...envs.navigation.cells import GOAL, HEADINGS, LAVA, UNKNOWN, WALL, Sort, colour_of, kind_of
from ...envs.navigation.chart import Chart, beside, having
from ...envs.navigation.missions import Clause, Description
from ...envs.navigation.packing import pack
from ...envs.navigation.scenario import NavigationScenario, Thing
from ...envs.navigation.search import FAR
from ...scenarios.navigation.staging import rows_of
from .estimates import estimates
from .shortest import search

_NODES, _GREED = 200_000, 3
_STATES: dict[int, str] = {Sort.OPEN: "open", Sort.LOCKED: "locked"}


def squeeze(
    chart: Chart, meant_by: Callable[[Description], Iterable[int]], due: Iterable[Clause]
) -> list[Move] | None:
    """Moves that meet a clause whose things are known, or else end facing an unseen cell or on the goal."""
    numbers = {index: number for number, index in enumerate(chart.things)}

    def known(description: Description) -> Description:
        return replace(
            description, things=tuple(numbers[one] for one in meant_by(description) if one in numbers)
        )

    cells = np.where(having(chart.cells, Sort.WALL, Sort.UNKNOWN), np.uint8(WALL), chart.cells)
    cells[having(cells, Sort.LAVA)], cells[having(cells, Sort.GOAL)] = LAVA, GOAL
    for clause in due:
        aim = replace(clause, what=known(clause.what), beside=clause.beside and known(clause.beside))
        if all(one.things for one in (aim.what, aim.beside) if one) and (
            moves := _solve(chart, cells, ((aim,),))
        ):
            return moves
    if moves := _solve(chart, cells, ()):
        return moves
    cells[(chart.cells == UNKNOWN) & beside(~having(cells, Sort.WALL))] = GOAL
    return (_solve(chart, cells, ()) or [])[:-1] or None


def _solve(chart: Chart, cells: Array, stages: tuple[tuple[Clause, ...], ...]) -> list[Move] | None:
    imagined = NavigationScenario.model_construct(
        instruction="",
        max_steps=1,
        grid=rows_of(cells),
        things=tuple(
            Thing(kind_of(code), colour_of(code), at, _STATES.get(code >> 3, "closed"))  # type: ignore[arg-type]
            for code, at, _ in chart.things.values()
        ),
        start=chart.pose[:2],
        heading=HEADINGS[chart.pose[2]],
        held=None if chart.held is None else list(chart.things).index(chart.held),
        stages=stages,
    )
    bounds = estimates(grids := pack(imagined))
    return search(grids, bounds, FAR, _NODES, _GREED)[0] if bounds else None
