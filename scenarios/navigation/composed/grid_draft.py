"""A layout in which a composed task's things are being placed."""

from random import Random

from ....core.jit import Array
from ....core.rng import pick
from ....envs.navigation.cells import LAVA, WALL
from ....envs.navigation.geometry import HEADINGS, MARGIN, Cell
from ....envs.navigation.grid_search import distances
from ....envs.navigation.scenario import Thing
from ..furniture import furniture
from ..layouts import Layout
from ..placement import FAR_SHARE, FAR_SHARE_OUTDOORS, NoRoom

_MAX_TRIES = 30


class GridDraft:
    """A layout with the agent and the things placed so far. A cell is flat: it is `y * width + x`."""

    def __init__(self, rng: Random, layout: Layout) -> None:
        self._rng = rng
        self._layout = layout
        self.start: int = layout.ground.item(pick(rng, range(len(layout.ground))))
        self.heading = pick(rng, range(len(HEADINGS)))
        self.things: list[Thing] = []
        self._taken = {self.start}
        self._neighbourhood = [dx + dy * layout.width for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
        y, x = divmod(self.start, layout.width)
        steps_from_start = distances((layout.cells != WALL) & (layout.cells != LAVA), (x, y))
        nearest_first = layout.free.take(steps_from_start.take(layout.free).argsort(kind="stable"))
        far_share = FAR_SHARE_OUTDOORS if layout.domain in furniture().outdoors else FAR_SHARE
        self.far_cells = nearest_first[int(len(nearest_first) * (1 - far_share)) :]

    def claim_cell(self, candidates: Array) -> int:
        """Draw a cell that is not taken, and keep other things away from it. Raises `NoRoom` if it fails."""
        if len(candidates) == 0:
            raise NoRoom
        for _ in range(_MAX_TRIES):
            cell = int(candidates[int(self._rng.random() * len(candidates))])
            if cell not in self._taken:
                # Things that touch could block a way together.
                self._taken.update([cell + step for step in self._neighbourhood])
                return cell
        raise NoRoom

    def scenario_cell(self, cell: int) -> Cell:
        """Convert a flat cell to a scenario's coordinates."""
        y, x = divmod(cell, self._layout.width)
        return x - MARGIN, y - MARGIN
