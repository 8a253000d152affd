"""Which room a piece of furniture is likely to be in. A room has no name, so its furniture stands for one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import permutations

import numpy as np

from ...core.data import packaged
from ...core.jit import Array
from ...envs.navigation.arrays import Move
from ...envs.navigation.cells import FURNITURE, UNKNOWN, Sort, kind_of
from ...envs.navigation.chart import DOORS, Chart, beside, having
from ...envs.navigation.search import components
from ..reasoner import Association


def associations(rooms: Iterable[Iterable[str]]) -> list[Association]:
    return [
        (kind, f"room with a {other}") for kinds in rooms for kind, other in permutations(sorted(kinds), 2)
    ]


@cache
def common_sense() -> Mapping[Association, float]:
    rooms = packaged(__package__, "sense.toml", dict[str, list[str]])
    return dict.fromkeys(associations(rooms.values()), 1.0)


def furnished_rooms(chart: Chart) -> tuple[Array, dict[int, set[str]]]:
    """Each cell's room, and the kinds of furniture seen in each."""
    labels, rooms = components(~having(chart.cells, Sort.WALL, Sort.UNKNOWN, *DOORS)), dict[int, set[str]]()
    for code, at, _ in chart.things.values():
        if at and kind_of(code) in FURNITURE:
            rooms.setdefault(labels.item(at[::-1]), set()).add(kind_of(code))
    return labels, rooms


def look_for(kind: str, chart: Chart, priors: Mapping[Association, float]) -> list[Move] | None:
    """A walk to what is unseen of a likely room, or else of one that is not unlikely."""
    if not any(sought == kind for sought, _ in priors):
        return None
    labels, rooms = furnished_rooms(chart)
    likely = [
        room
        for room, kinds in rooms.items()
        if any(priors.get((kind, f"room with a {one}")) for one in kinds)
    ]
    unseen, walker = chart.cells == UNKNOWN, replace(chart, opens_doors=True)
    return walker.face(unseen & beside(np.isin(labels, likely))) or walker.face(
        unseen & ~beside(np.isin(labels, list(rooms)))
    )
