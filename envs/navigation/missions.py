"""A mission as data, and a reader of its plain wordings."""

import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator
from pydantic.dataclasses import dataclass

from ...core.errors import InputError, did_you_mean
from ...core.models import FailsFast
from ..scenario import ANY_CASE
from .cells import COLOURS, TYPE_NUMBERS

Colour = Annotated[Literal["red", "green", "blue", "purple", "yellow", "grey"], ANY_CASE]
Side = Annotated[Literal["left", "right", "front", "behind"], ANY_CASE]
Verb = Annotated[Literal["go", "pick", "open", "put"], ANY_CASE]

NO_EXTRAS = ConfigDict(extra="forbid")
PORTABLE = ("key", "ball", "box")
SIDES = {"left": "on your left", "right": "on your right", "front": "in front of you", "behind": "behind you"}
VERBS = {"go": "go to", "pick": "pick up", "open": "open", "put": "put"}
REACH = "get to the green goal square"


def known_kind(kind: str) -> str:
    if kind not in TYPE_NUMBERS or kind in ("unknown", "empty"):
        raise InputError(f"unknown kind {kind!r}{did_you_mean(kind, TYPE_NUMBERS)}")
    return kind


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Description(FailsFast):
    """Which things are meant. A side is of the starting pose, within the starting room."""

    kind: Annotated[str, ANY_CASE] | None = None
    colour: Colour | None = None
    side: Side | None = None
    things: tuple[Annotated[int, Field(ge=0)], ...] | None = None
    """Their indices, where an importer knows them better than the words do."""

    def __post_init__(self) -> None:
        known_kind(self.kind or "key")

    def __str__(self) -> str:
        return " ".join(filter(None, [self.colour, self.kind or "object", SIDES.get(self.side or "")]))


@dataclass(frozen=True, slots=True, config=NO_EXTRAS)
class Clause:
    verb: Verb
    what: Description
    beside: Description | None = None
    strict: bool = False
    """Picking up another thing, or toggling another door, loses."""

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if (self.verb == "put") != (self.beside is not None):
            raise ValueError("'put' needs a `beside`, and no other verb has one")
        if self.verb != "go" and self.what.kind not in (
            ("door",) if self.verb == "open" else (None, *PORTABLE)
        ):
            raise ValueError(f"one cannot {VERBS[self.verb]} a {self.what}")
        return self


Stages = Sequence[Sequence[Clause]]
"""One after the other, each with clauses to do in any order. With none, the aim is the goal square."""

_THING = rf"(?:(?:the|an?) )?(?:({'|'.join(COLOURS)}) )?(\w+)(?: ({'|'.join(SIDES.values())}))?"
_SAID: dict[str, Any] = {words: verb for verb, words in VERBS.items()} | {
    "find": "go",
    "walk to": "go",
    "look for": "go",
}
_SAID |= {"take": "pick", "place": "put"}
_CLAUSE = re.compile(rf"({'|'.join(_SAID)}) {_THING}(?: (?:next to|beside) {_THING})?")


def read_mission(text: str) -> tuple[tuple[Clause, ...], ...]:
    sentence = " ".join(text.lower().replace("gray", "grey").replace(",", " ").split()).rstrip(".")
    sentence = sentence.removeprefix("please ").removeprefix("first ")
    if re.search(r"\b(goal|square)\b", sentence):
        return ()
    first, after, second = sentence.partition(" after you ")
    stages = [second, first] if after else re.split(" (?:and )?then ", sentence)
    return tuple(tuple(map(_read_clause, stage.split(" and "))) for stage in stages)


def _read_clause(text: str) -> Clause:
    if (match := _CLAUSE.fullmatch(text)) is None:
        raise InputError(f"cannot read {text!r:.80}: expected go to, pick up, open, or put ... next to")

    def thing(colour: str, kind: str, side: str) -> Description:
        sides = {words: side for side, words in SIDES.items()}
        return Description(None if kind == "object" else kind, colour, sides.get(side))  # type: ignore[arg-type]

    return Clause(
        _SAID[match[1]], thing(*match.group(2, 3, 4)), thing(*match.group(5, 6, 7)) if match[6] else None
    )
