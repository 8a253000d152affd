"""A wording: the sentences in which commands are given and answered, read from a file in wordings/."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.dataclasses import dataclass

from ...core.data import packaged
from .arrays import Verb
from .rules import Refusal

TREAT = "treat"
VERB_KEYS = [
    TREAT if Verb.TREAT <= verb < Verb.TAKE else Verb(verb).name.lower() for verb in range(Verb.UNKNOWN + 1)
]
"""For each verb's number, its key in a wording's commands and replies. Every treatment's key is `TREAT`."""


@dataclass(frozen=True, slots=True, config=ConfigDict(extra="forbid"))
class Listing:
    """How a wording lists things."""

    empty: str
    separator: str
    last_separator: str
    article: str
    """What comes before each name."""
    shows_states: bool
    """Whether an item's states follow its name, as in "egg 1 (hot)"."""

    def join(self, entries: Sequence[str]) -> str:
        """Return the entries as one phrase."""
        if len(entries) > 1:
            return self.separator.join(entries[:-1]) + self.last_separator + entries[-1]
        return entries[0] if entries else self.empty

    def join_with_articles(self, names: Sequence[str]) -> str:
        """Return the names as one phrase, each after the article."""
        article = self.article
        if len(names) > 1:
            all_but_last = (self.separator + article).join(names[:-1])
            return f"{article}{all_but_last}{self.last_separator}{article}{names[-1]}"
        return article + names[0] if names else self.empty


class Description(BaseModel, frozen=True, extra="forbid"):
    """What examining an item says, if the item has all the states and traits in `needs`."""

    needs: frozenset[str] = Field(frozenset(), alias="if")
    say: str


class Wording(BaseModel, frozen=True, extra="forbid"):
    """The sentence patterns of one style of text, with fields in braces: "take {item} from {place}"."""

    strict: bool
    """Whether a command must be exactly an admissible one."""
    refused: str
    """The reply to a command that is refused."""
    listing: Listing = Field(alias="list")
    commands: dict[str, str]
    replies: dict[str, str]
    descriptions: tuple[Description, ...]
    """An item is described by the first entry that fits it. The last entry fits every item."""
    refusals: dict[str, str]

    def reason(self, why: Refusal | str, verb: str = "", place: str = "", item: str = "") -> str:
        """Return the sentence for a refusal. `why` is a `Refusal`, or a key such as "two_commands"."""
        key = why if isinstance(why, str) else why.name.lower()
        return self.refusals[key].format(verb=verb, place=place, item=item)


@cache
def load_wording(name: str) -> Wording:
    """Return the wording that a scenario's `wording` names."""
    return Wording.model_validate(_read_with_base(name))


def _read_with_base(name: str) -> dict[str, Any]:
    """Read a wording's file. If it `extends` another wording, take from that one whatever it leaves out."""
    changes = packaged(__package__, f"wordings/{name}.toml", dict[str, Any])
    if "extends" not in changes:
        return changes
    merged = _read_with_base(changes.pop("extends"))
    for key, value in changes.items():
        merged[key] = merged[key] | value if isinstance(value, dict) else value
    return merged
