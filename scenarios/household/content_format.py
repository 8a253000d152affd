"""The tables and keys of a household content file. docs/content-household.md describes them for users."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from ...envs.household.scenario import MAX_COUNT, Kind
from ...envs.household.treatments import Phrase, Word
from ...envs.scenario import ANY_CASE, spelled
from ..generator import ONE_OR_SEVERAL
from .catalogue import Share

MAX_ENTRIES = 200
"""The most entries in each table of a file, and in each list."""
_MAX_OF_A_KIND = 8
"""The most receptacles or items of one kind in a room."""


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, int) else value


def _not_always_zero(counts: tuple[int, ...]) -> tuple[int, ...]:
    if not any(counts):
        raise ValueError("give at least one number above 0")
    return counts


def _each_with(default: object) -> BeforeValidator:
    """A validator for a table keyed by kind, which also accepts one kind or a list of kinds.

    Each kind given that way gets the value `default`, so `["desk"]` means `{"desk": default}`.
    """

    def as_table(value: Any) -> Any:
        names = [value] if isinstance(value, str) else value
        if isinstance(names, list):
            return {str(name): default for name in names}
        return value

    return BeforeValidator(as_table)


Kinds = Annotated[tuple[Kind, ...], Field(max_length=MAX_ENTRIES), ONE_OR_SEVERAL]
Words = Annotated[tuple[Word, ...], Field(max_length=10), ONE_OR_SEVERAL]
Weight = Annotated[float, Field(gt=0, le=1000)]
Count = Annotated[
    tuple[Annotated[int, Field(ge=0, le=_MAX_OF_A_KIND)], ...],
    Field(max_length=MAX_ENTRIES),
    BeforeValidator(_as_list),
    AfterValidator(_not_always_zero),
]
"""How many of a kind a room may have. One entry is picked: (0, 1, 1) gives 1 two times in three."""
CountsByKind = Annotated[dict[Kind, Count], Field(max_length=MAX_ENTRIES), _each_with([1, 2])]
Noun = Annotated[str, spelled("[A-Za-z][A-Za-z -]{0,39}", "a few words of the letters a to z")]
Pattern = Annotated[str, Field(min_length=1, max_length=200)]


class VerbEntry(BaseModel, frozen=True, extra="forbid"):
    """`[verbs.NAME]`: a treatment."""

    state: Word
    removes: Words = ()
    synonyms: Annotated[tuple[Phrase, ...], Field(max_length=10), ONE_OR_SEVERAL] = ()
    appliances: Kinds = ()
    items: Kinds = ()


class ReceptacleEntry(BaseModel, frozen=True, extra="forbid"):
    """`[receptacles.NAME]`: a kind of furniture."""

    does: Word | None = None
    lid: Share = 0
    on: bool = False
    holds: Kinds = ()
    rooms: Kinds | None = None
    count: Count = (0, 1, 1)


class ItemEntry(BaseModel, frozen=True, extra="forbid"):
    """`[items.NAME]`: a kind of object."""

    allows: Words = ()
    states: Words = ()
    places: Annotated[dict[Kind, Annotated[float, Field(ge=0, le=1000)]], _each_with(1)] | None = None
    rooms: Kinds | None = None
    count: Count = (0, 1, 2)
    fixed: bool = False
    sharp: bool = False
    lamp: bool = False
    article: Noun | None = None
    plural: Noun | None = None


class RoomEntry(BaseModel, frozen=True, extra="forbid"):
    """`[rooms.NAME]`: a kind of room."""

    furniture: CountsByKind
    items: CountsByKind = {}
    weight: Weight = 4
    max_count: Annotated[int, Field(ge=1, le=10)] = 1
    opens_onto: Kinds = ()
    held_out: bool = False


class ChoreEntry(BaseModel, frozen=True, extra="forbid"):
    """`[chores.NAME]`: a task type."""

    states: Words = ()
    count: Annotated[int, Field(ge=1, le=MAX_COUNT)] = 1
    ends: Annotated[Literal["placed", "in_room", "held"], ANY_CASE] = "placed"
    say: Annotated[tuple[Pattern, ...], Field(max_length=9), ONE_OR_SEVERAL] = ()
    weight: Weight = 1
    held_out: bool = False
    held_out_items: Kinds | None = None


class Content(BaseModel, frozen=True, extra="forbid"):
    """A whole file. Each table has its entries by their names."""

    verbs: Annotated[dict[str, VerbEntry], Field(max_length=MAX_ENTRIES)] = {}
    receptacles: Annotated[dict[str, ReceptacleEntry], Field(max_length=MAX_ENTRIES)] = {}
    items: Annotated[dict[str, ItemEntry], Field(max_length=MAX_ENTRIES)] = {}
    rooms: Annotated[dict[str, RoomEntry], Field(max_length=MAX_ENTRIES)] = {}
    chores: Annotated[dict[str, ChoreEntry], Field(max_length=MAX_ENTRIES)] = {}
