"""What each level from 3 to 5 puts into a composed task."""

from typing import NamedTuple


class Level(NamedTuple):
    """The sizes and shares of one level."""

    kinds: int
    """How many kinds of item are tagged. There are as many owners, and as many colours of tag."""
    things_a_kind: int
    depths: tuple[int, ...]
    """How deeply a description may nest. One entry is picked for each description."""
    jobs: tuple[int, ...]
    """How many jobs there may be, apart from a load to be chosen."""
    load_share: float
    """The share of tasks whose last job is to choose the most valuable load within limits."""
    limits_width: bool
    """Whether a load's width is limited, as well as its weight."""
    transfers: int
    """In a task with a load, how many notes tell of things changing hands."""
    sorting_rules: int
    """How many rules a note of sorting rules has, beside the first, which fits everything."""
    operator_share: float
    """How likely each of `if`, `every`, `rule`, `avoid` and `revise` is, wherever it can be used."""


LEVELS = {
    3: Level(3, 3, (0, 0, 1), (1, 2), 0, False, 0, 2, 0.25),
    4: Level(5, 3, (1, 1, 2), (2,), 0.6, False, 3, 3, 0.35),
    5: Level(6, 4, (2, 2, 3), (2,), 1, True, 8, 5, 0.45),
}
