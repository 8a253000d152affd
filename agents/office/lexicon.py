"""The planner's vocabulary, and what it makes of an operation's description."""

import re
from typing import NamedTuple

from pydantic import BaseModel

from ...core.data import packaged

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")


class Term(BaseModel, frozen=True, extra="forbid"):
    """A kind of record, a verb or a field."""

    pattern: str = ""
    """What a description or a hint says of it."""
    labels: tuple[str, ...] = ()
    """The names that it is known to go by, as `plain` writes them."""
    shape: str = "text"
    """For a field, what `fields.shape_of` gives for its values."""


class Lexicon(BaseModel, frozen=True, extra="forbid"):
    """All of lexicon.toml."""

    nouns: dict[str, Term]
    verbs: dict[str, Term]
    fields: dict[str, Term]
    roles: dict[str, tuple[str, ...]]


class Purpose(NamedTuple):
    """What an operation does, and to which kind of record. Either is "" if it is not known."""

    verb: str
    noun: str


LEXICON = packaged(__package__, "lexicon.toml", Lexicon)
_NOUN = re.compile(r"\b(?:" + "|".join(f"({term.pattern})" for term in LEXICON.nouns.values()) + r")\b")


def plain(name: str) -> str:
    """Return a name such as `due_date`, `dueDate` or "Due date" as "due date"."""
    return " ".join(_WORD.findall(name)).lower()


def purpose_of(description: str) -> Purpose:
    """Read a description such as "Cancel an event." by its first words, and the first record it speaks of."""
    text = description.lower()
    verbs = [verb for verb, term in LEXICON.verbs.items() if re.match(rf"({term.pattern})\b", text)]
    mention = _NOUN.search(text)
    noun = list(LEXICON.nouns)[mention.lastindex - 1] if mention and mention.lastindex else ""
    return Purpose(verbs[0] if verbs else "", noun)


def resemblance(label: str, wanted: str, terms: dict[str, Term]) -> int:
    """Return 1 if a label is a name of the wanted term, -1 if it is another's, and 0 if it is new."""
    name = plain(label)
    if name in terms[wanted].labels:
        return 1
    return -1 if any(name in term.labels for term in terms.values()) else 0
