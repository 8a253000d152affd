"""Runs the generating kernel for one set of parameters: for a single draft, or for a batch's rows."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from ...core.kernel_rng import seed_word
from ...envs.household.arrays import Homes, blank_homes, trimmed
from ...envs.household.scenario import MAX_ITEMS
from ...envs.world import STATUS, quick_copy
from ..generator import Address
from .catalogue import WORKSHOP, Catalogue, Counts
from .draft_records import Scratch
from .kernels.generate import generate
from .kernels.records import MAX_PLACES_A_ROOM, SETTINGS, Change
from .tables import compiled

_CONDITIONS_WITH_A_LAMP = 2
_NO_LAST_RETRY = -1


class DrawSettings(NamedTuple):
    """All that the kernel's draws depend on, apart from their seed."""

    catalogue: Catalogue
    domain: str
    room_counts: tuple[int, int]
    layouts: int | None
    """How many training layouts there are, or None for a new layout each time."""
    first_layout: int
    task_weights: tuple[tuple[str, float], ...]
    has_goal: bool
    """If not, only furnished homes are drawn, each of which would allow one of the task types."""
    wants_validation_goal: bool
    change: Change
    test_tasks: tuple[str, ...]
    """The task types that `Change.TASK` chooses from."""


class Drawer:
    """Draws homes and chores in kernels. Any thread may use it. Make one with `drawer_for`."""

    def __init__(self, settings: DrawSettings) -> None:
        self._settings = settings
        self._tables = compiled(settings.catalogue).tables
        self._record = _settings_record(settings)
        self._scratch = _ScratchWithRow(self.blank())

    def draw(self, stream: np.uint64, address: Address) -> Array | None:
        """Make one attempt. Return this thread's draft record, which the next call overwrites, or None."""
        scratch = self._scratch
        scratch.seeds[0] = seed_word(address.seed)
        scratch.indices[0] = address.position
        is_drawn = generate(
            self._tables,
            self._record,
            scratch.drafts,
            scratch.rng,
            scratch.homes,
            scratch.status,
            scratch.rows,
            stream,
            scratch.seeds,
            scratch.indices,
            address.retry,
            address.retry + 1,
        )
        return scratch.drafts if is_drawn else None

    def last_row(self) -> tuple[Homes, Array]:
        """Return the arrays and status that packing this thread's last draft would give."""
        return trimmed(self._scratch.homes), quick_copy(self._scratch.status)

    def fill(
        self, stream: np.uint64, homes: Homes, status: Array, rows: Array, seeds: Array, indices: Array
    ) -> None:
        """Draw a scenario into each of some rows, with as many attempts as it takes."""
        scratch = self._scratch
        what = stream, seeds, indices, 0, _NO_LAST_RETRY
        generate(self._tables, self._record, scratch.drafts, scratch.rng, homes, status, rows, *what)

    def blank(self) -> Homes:
        """Return a batch of one that is wide enough for any draw."""
        catalogue = self._settings.catalogue
        _, max_rooms = self._settings.room_counts
        kinds = catalogue.rooms_by_domain[self._settings.domain].values()
        rooms = [room for room in kinds for _ in range(room.max_count)]
        door_sides = 2 * (max_rooms - 1)
        places = _most((room.furniture for room in rooms), max_rooms) + door_sides
        items = _most((room.items for room in rooms), max_rooms)
        chores = max(task.chores for task in catalogue.task_types.values())
        return blank_homes(
            rooms=max_rooms,
            places=min(places, max_rooms * MAX_PLACES_A_ROOM),
            items=min(items, MAX_ITEMS),
            conditions=max(chores, _CONDITIONS_WITH_A_LAMP),
        )


class HomeFiller(NamedTuple):
    """The household's `RowFiller`."""

    drawer: Drawer
    stream: np.uint64

    def blank(self) -> Homes:
        """Return a batch of one that is wide enough for any scenario."""
        return self.drawer.blank()

    def fill(self, arrays: Homes, status: Array, rows: Array, seeds: Array, indices: Array) -> None:
        """Overwrite rows with the first states of some scenarios."""
        self.drawer.fill(self.stream, arrays, status, rows, seeds, indices)


class _ScratchWithRow(Scratch):
    """Also has the batch of one, and its seed and index, with which a single draft is drawn."""

    def __init__(self, blank: Homes) -> None:
        super().__init__()
        self.homes = Homes(*map(np.copy, blank))
        self.status = np.zeros(1, STATUS)
        self.rows = np.zeros(1, np.int64)
        self.seeds = np.zeros(1, np.uint64)
        self.indices = np.zeros(1, np.int64)


@lru_cache(maxsize=64)
def drawer_for(settings: DrawSettings) -> Drawer:
    """Return the drawer for some settings, from a cache, since it remembers the ids of its layouts."""
    return Drawer(settings)


def _settings_record(settings: DrawSettings) -> Array:
    catalogue = settings.catalogue
    array = np.zeros(1, SETTINGS)
    record = array[0]
    record["min_rooms"], record["max_rooms"] = settings.room_counts
    record["layouts"] = min(settings.layouts or 0, 2**53)  # A draw has no more bits than this.
    record["first_layout"] = settings.first_layout
    record["is_workshop"] = settings.domain == WORKSHOP
    record["is_alfworld"] = bool(catalogue.preset)
    record["has_goal"] = settings.has_goal
    record["wants_validation_goal"] = settings.wants_validation_goal
    record["change"] = settings.change
    weights = dict(settings.task_weights)
    for row, task in zip(record["tasks"], compiled(catalogue).tasks.names, strict=False):
        row["weight"] = weights.get(task, 0)
        row["is_for_test"] = task in settings.test_tasks
        row["is_held_out"] = task in catalogue.held_out.tasks
    return array


def _most(rooms: Iterable[Counts], room_count: int) -> int:
    """The most things that so many of these rooms can have between them."""
    sizes = sorted((sum(map(max, counts.values())) for counts in rooms), reverse=True)
    return sum(sizes[:room_count])
