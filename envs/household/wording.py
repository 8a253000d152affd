"""A wording: the sentences in which commands are given and answered, read from a data file."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, Field

from ...core.data import packaged
from .rules import Refusal
from .scenario import State, Trait


class Listing(BaseModel, frozen=True, extra="forbid"):
    empty: str
    separator: str
    last_separator: str
    article: str
    shows_states: bool

    def join(self, entries: Sequence[str]) -> str:
        if len(entries) < 2:
            return entries[0] if entries else self.empty
        return self.separator.join(entries[:-1]) + self.last_separator + entries[-1]


class Description(BaseModel, frozen=True, extra="forbid"):
    needs: frozenset[State | Trait] = Field(frozenset(), alias="if")
    say: str


class Wording(BaseModel, frozen=True, extra="forbid"):
    strict: bool
    """Whether a command must be exactly an admissible one."""
    refused: str
    listing: Listing = Field(alias="list")
    commands: dict[str, str]
    replies: dict[str, str]
    descriptions: tuple[Description, ...]
    refusals: dict[str, str]

    def reason(self, why: Refusal | str, verb: str = "", place: str = "", item: str = "") -> str:
        key = why if isinstance(why, str) else why.name.lower()
        return self.refusals[key].format(verb=verb, place=place, item=item)


@cache
def load_wording(name: str) -> Wording:
    return Wording.model_validate(_read(name))


def _read(name: str) -> dict[str, Any]:
    own = packaged(__package__, f"wordings/{name}.toml", dict[str, Any])
    base = _read(own.pop("extends")) if "extends" in own else {}
    return base | {
        key: base.get(key, {}) | value if isinstance(value, dict) else value for key, value in own.items()
    }
