"""The parameters that a user can give the navigation generator."""

from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, Field

from ..difficulty import DEFAULT_DIFFICULTY, Difficulty
from ..generator import IN_ORDER, NUMBER_OR_RANGE, ONE_OR_SEVERAL
from ..splits import MAX_FIRST_LAYOUT
from ..surprises import Surprises
from .layouts import Domain
from .tasks import Task

MAX_SIZE = 256
MAX_ROOMS = 2000
Size = Annotated[int, Field(ge=5, le=MAX_SIZE)]
Rooms = Annotated[int, Field(ge=1, le=MAX_ROOMS)]
Locks = Annotated[int, Field(ge=0, le=6)]
Clutter = Annotated[int, Field(ge=0, le=2000)]

SMALLEST_SIZES = (7, 10)
_SMALLEST_SIZES_OUTDOORS = (11, 13)
"""With no doors to hide anything, a smaller place would be easier than the smallest buildings."""
_DEFAULTS_BY_DIFFICULTY: dict[int, dict[str, Any]] = {
    1: {
        "size": SMALLEST_SIZES,
        "locks": (0, 0),
        "clutter": (1, 3),
        "tasks": ("reach", "find", "go_to", "pick_up", "open"),
    },
    2: {},
    3: {"size": (13, 15), "locks": (0, 0), "clutter": (8, 9)},
    4: {"size": (19, 20), "locks": (0, 3), "clutter": (19, 20)},
    5: {"size": (23, 24), "locks": (5, 5), "clutter": (23, 26)},
}


class GridParameters(BaseModel, frozen=True, extra="forbid"):
    """What kinds of grid to generate. A pair is a minimum and a maximum, and one number is both.

    The defaults here are those of difficulty 2. `at_difficulty` gives the others.
    """

    difficulty: Difficulty = DEFAULT_DIFFICULTY
    """From 1 to 5. From 3, tasks are composed of several steps, whose things are described and not named."""
    domains: Annotated[tuple[Domain, ...], Field(min_length=1), ONE_OR_SEVERAL] = get_args(Domain)
    """The kinds of layout: "rooms", "maze" and "flat" indoors, and the held-out "cave" and "streets"."""
    size: Annotated[tuple[Size, Size], NUMBER_OR_RANGE, IN_ORDER] = (13, 21)
    """The cells along each side of the grid, outer walls included, from 5 to 256."""
    rooms: Annotated[tuple[Rooms, Rooms], NUMBER_OR_RANGE, IN_ORDER] | None = None
    """The number of rooms in the domains "rooms" and "flat". By default it follows from the size."""
    locks: Annotated[tuple[Locks, Locks], NUMBER_OR_RANGE, IN_ORDER] = (0, 2)
    """The number of locked doors in the domain "rooms", up to 6. Each has its key."""
    clutter: Annotated[tuple[Clutter, Clutter], NUMBER_OR_RANGE, IN_ORDER] = (3, 8)
    """The number of keys, balls and boxes lying about, including any that the mission names."""
    tasks: Annotated[tuple[Task, ...], Field(min_length=1), ONE_OR_SEVERAL] = get_args(Task)
    """The task types: "reach", "find", "go_to", "pick_up", "open", "put_next", "and" and "then"."""
    layouts: Annotated[int, Field(ge=1, le=100_000)] | None = 1000
    """How many layouts the train and validation splits draw on, or None for no limit."""
    first_layout: Annotated[int, Field(ge=0, le=MAX_FIRST_LAYOUT)] = 0
    """The number of the first training layout. Another number gives other layouts."""
    surprises: Surprises = ()
    """Some of "fault", "glitch", "noise", "decoy" and "ambiguity", or True for the standard mix."""

    def at_difficulty(self, is_outdoors: bool) -> Self:
        """Return these parameters, with the difficulty's own default for each that was not given."""
        defaults = _DEFAULTS_BY_DIFFICULTY[self.difficulty]
        if is_outdoors and self.difficulty == 1:
            defaults = defaults | {"size": _SMALLEST_SIZES_OUTDOORS}
        return self.model_copy(
            update={name: defaults[name] for name in defaults.keys() - self.model_fields_set}
        )
