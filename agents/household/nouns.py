"""Finds the nouns of a clause, the kinds that each may mean, and the part that each plays."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from .knowledge import priors, sense

_LONGEST_NAME = 3
Sort = Literal["item", "lamp", "place", "room", "unknown"]


@dataclass(frozen=True)
class Noun:
    sort: Sort
    kinds: tuple[str, ...]
    role: str = ""
    """What its preposition makes it: "to", "from", "by", or nothing."""
    put: bool = False
    """Whether a verb of putting comes before it."""
    plural: bool = False


def words_of(text: str) -> list[str]:
    return re.findall("[a-z]+|[0-9]+|[,.]", text.lower())


def nouns_of(clause: str) -> tuple[list[Noun], list[str]]:
    """The nouns in order, and the words that are no part of one."""
    known, words = sense(), words_of(clause)
    nouns: list[Noun] = []
    others: list[str] = []
    verbs = known.looking | known.switching  # What follows "look at" or "turn on" is their object.
    role, put, joined, begun = "", False, False, False
    while words:
        size, noun = _name_at(words)
        word, words = words[0], words[size:]
        if word == "microwave" and words and words[0] in known.articles and not role:
            noun, word = None, "heat"
        if noun is None and begun and word.isalpha() and word not in known.grammar:
            noun = Noun("room" if word.endswith(tuple(known.rooms)) else "unknown", (word[:30],))
        if noun:
            noun = replace(noun, role=role, put=put)
            nouns.append(_compound(nouns.pop(), noun) if joined else noun)
        else:
            others.append(word)
            # "A head of lettuce" is lettuce, but "a drawer of the desk" a drawer.
            if word == "of" and joined:
                role = "by" if nouns[-1].sort == "place" else nouns.pop().role
            elif word in known.roles and not (others[-2:-1] and others[-2] in verbs and not joined):
                role = role if role == "by" and not joined else known.roles[word]  # "Next to" is not "to".
            elif word in known.putting or word in ("and", "then", ",", "."):
                role, put = "", put or word in known.putting
        # A clause's first word is a verb, unless it is known to be something else.
        joined, begun = noun is not None, word not in (",", ".")
    return nouns, others


def _name_at(words: list[str]) -> tuple[int, Noun | None]:
    """The longest known name that these words begin with. Spaces do not matter, as in "coffee table"."""
    for size in range(min(_LONGEST_NAME, len(words)), 0, -1):
        said = "".join(words[:size])
        if said in _names() and said not in sense().grammar:
            return size, _names()[said]
    return 1, None


def _compound(first: Noun, second: Noun) -> Noun:
    """Words that stand together are one noun. Its last known word says what it is."""
    if second.sort != "unknown":
        return second if first.sort != "unknown" or second.sort != "room" else _run_together(first, second)
    return first if first.sort != "unknown" else _run_together(first, second)


def _run_together(first: Noun, second: Noun) -> Noun:
    return replace(second, kinds=((first.kinds[0] + second.kinds[0])[:30],))


@cache
def _names() -> dict[str, Noun]:
    """Each known name and its plurals."""
    known = sense()
    holding = [kind for kind, weight in priors().any_item.items() if weight or kind not in priors().weights]
    items = {kind: (kind,) for kind in (*priors().weights, *known.lamps)} | known.items
    places = {kind: (kind,) for kind in holding} | known.places
    nouns = {
        name: Noun("lamp" if kinds[0] in known.lamps else "item", kinds) for name, kinds in items.items()
    }
    nouns |= {name: Noun("place", kinds) for name, kinds in places.items()}
    return {_plural(name): replace(noun, plural=True) for name, noun in nouns.items()} | nouns


def _plural(name: str) -> str:
    if name.endswith(("s", "x", "ch", "sh", "to")):
        return f"{name}es"
    return re.sub("fe?$", "ve", name) + "s"
