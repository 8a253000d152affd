"""What labels mean to the planning agent."""

import re
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel

from ...core.data import packaged


class Verb(BaseModel, frozen=True, extra="forbid"):
    says: tuple[str, ...] = ()
    reads: tuple[str, ...]
    places: tuple[str, ...] | None = None
    """By default, wherever the site lists its things."""


class Words(BaseModel, frozen=True, extra="forbid"):
    verbs: dict[str, Verb]
    kinds: dict[str, tuple[str, ...]]
    fields: dict[str, tuple[str, ...]]


WORDS = packaged(__package__, "words.toml", Words)


@lru_cache(maxsize=8192)
def _words(text: str) -> frozenset[str]:
    """Blind to plurals, and to the order of a long word's letters, which is where typing goes wrong."""
    words = (word.removesuffix("s") or word for word in re.findall(r"\w+", text.casefold()))
    return frozenset(word[0] + "".join(sorted(word[1:])) if len(word) > 3 else word for word in words)


def distance(label: str, phrases: Iterable[str]) -> int | None:
    """How many words a label has beyond the closest phrase that it holds whole."""
    words = _words(label)
    return min(
        (len(words - _words(one)) for one in phrases if _words(one) and _words(one) <= words), default=None
    )


def is_a(label: str, kind: str) -> bool:
    return distance(label, WORDS.kinds[kind]) is not None


@lru_cache(maxsize=8192)
def verb_of(label: str) -> str:
    """The deed that a label most likely stands for, or ""."""
    near = {
        name: gap for name, verb in WORDS.verbs.items() if (gap := distance(label, verb.reads)) is not None
    }
    return min(near, key=lambda name: near[name], default="")


def names_field(label: str, word: str) -> int | None:
    return distance(label, (word, *WORDS.fields.get(word, ())))
