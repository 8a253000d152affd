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
    sorting_rules: int
    """How many rules a note of sorting rules has, beside the first, which fits everything."""
    operator_share: float
    """How likely each of `if`, `every`, `rule`, `avoid` and `revise` is, wherever it can be used."""
    load_share: float = 0
    """The share of tasks whose last job is to choose the most valuable load within limits."""
    load_size: int = 0
    """The best load has this many things, or one more."""
    exact_load_sizes: tuple[int, ...] = ()
    """If there are any, the best load meets both limits exactly, and one entry is picked as its size."""
    transfers: int = 0
    """In a task with a load, how many notes tell of things changing hands."""
    longest_witness: int = 80
    """The most commands that a task may take, in a home of up to three rooms."""


LEVELS = {
    3: Level(kinds=3, things_a_kind=3, depths=(0, 0, 1), jobs=(1, 2), sorting_rules=2, operator_share=0.25),
    4: Level(
        kinds=6,
        things_a_kind=4,
        depths=(1, 1, 2),
        jobs=(2,),
        sorting_rules=3,
        operator_share=0.35,
        load_share=0.7,
        load_size=4,
        transfers=4,
    ),
    5: Level(
        kinds=8,
        things_a_kind=4,
        depths=(2, 2, 3),
        jobs=(1, 2),
        sorting_rules=5,
        operator_share=0.45,
        load_share=1,
        exact_load_sizes=(5, 5, 8, 9, 9, 9, 10, 10, 10, 10),
        transfers=8,
        longest_witness=110,
    ),
}
