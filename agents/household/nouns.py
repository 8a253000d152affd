"""Finds the nouns of a clause, the kinds that each may mean, and the role that each plays."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from .lexicon import Lexicon, lexicon
from .priors import built_in_priors

_MAX_WORDS_IN_A_NAME = 3
_MAX_KIND_LENGTH = 30
_STOPS = (",", ".")
Sort = Literal["item", "lamp", "place", "room", "unknown"]


@dataclass(frozen=True)
class Noun:
    """A noun phrase."""

    sort: Sort
    kinds: tuple[str, ...]
    """The kinds that the noun may mean, the likeliest first."""
    role: str = ""
    """The role that the noun's preposition gives it: "to", "from", "by", or "" for none."""
    after_putting: bool = False
    """Whether a verb of putting comes before it."""
    plural: bool = False


def words_of(text: str) -> list[str]:
    """Return a text's words, numbers, commas and stops, in lower case."""
    return re.findall("[a-z]+|[0-9]+|[,.]", text.lower())


def nouns_of(clause: str, known: Lexicon) -> tuple[list[Noun], list[str]]:
    """Return a clause's nouns in order, and the words that are no part of one."""
    scanner = _Scanner(known)
    scanner.scan(words_of(clause))
    return scanner.nouns, scanner.other_words


class _Scanner:
    """Reads a clause from left to right, and tracks the role that the words so far give the next noun."""

    def __init__(self, known: Lexicon) -> None:
        self.nouns: list[Noun] = []
        self.other_words: list[str] = []
        self._known = known
        self._role = ""
        self._after_putting = False
        self._after_noun = False
        self._at_start = True

    def scan(self, words: list[str]) -> None:
        """Sort the words into `nouns` and `other_words`."""
        while words:
            word = words[0]
            length, noun = self._known_name_at(words)
            words = words[length:]
            if word == "microwave" and words and words[0] in self._known.articles and not self._role:
                noun = None  # It is a verb, as in "microwave an egg".
                word = "heat"
            noun = noun or self._unknown_noun(word)
            if noun:
                self._add_noun(noun)
            else:
                self._add_other_word(word)
            self._after_noun = noun is not None
            self._at_start = word in _STOPS

    def _known_name_at(self, words: list[str]) -> tuple[int, Noun | None]:
        """Return the number of words in the longest known name at the start of `words`, and its noun.

        Spaces do not matter, so "coffee table" is a "coffeetable". With no known name, the result is (1,
        None).
        """
        for length in range(min(_MAX_WORDS_IN_A_NAME, len(words)), 0, -1):
            name = "".join(words[:length])
            if name in _known_nouns() and name not in self._known.non_nouns:
                return length, _known_nouns()[name]
        return 1, None

    def _unknown_noun(self, word: str) -> Noun | None:
        """An unknown word is a noun, unless it starts the clause, where it is a verb."""
        if self._at_start or not word.isalpha() or word in self._known.non_nouns:
            return None
        sort: Sort = "room" if word.endswith(self._known.rooms) else "unknown"
        return Noun(sort, (word[:_MAX_KIND_LENGTH],))

    def _add_noun(self, noun: Noun) -> None:
        noun = replace(noun, role=self._role, after_putting=self._after_putting)
        if self._after_noun:
            noun = _compound(self.nouns.pop(), noun)
        self.nouns.append(noun)

    def _add_other_word(self, word: str) -> None:
        """Record a word that is not a noun, and update the role that the next noun will have."""
        known = self._known
        previous = self.other_words[-1] if self.other_words else ""
        # What follows "look at" or "turn on" is their object, so their preposition gives no role.
        is_particle = not self._after_noun and (previous in known.looking or previous in known.switching)
        is_particle |= previous == "remember"  # The "to" of "remember to fetch a mug" gives none either.
        self.other_words.append(word)
        if word == "of" and self._after_noun:
            # "A drawer of the desk" is a drawer. But "a head of lettuce" is lettuce, and "two tubs of
            # icecream", with no preposition before them, are icecream.
            first = self.nouns[-1]
            is_measure = first.sort != "place" or (first.plural and not first.role)
            self._role = self.nouns.pop().role if is_measure else "by"
        elif word in known.roles and not is_particle:
            if self._role != "by" or self._after_noun:  # "Next to" is not "to".
                self._role = known.roles[word]
        elif word in known.putting:
            self._role = ""
            self._after_putting = True
        elif word in ("and", "then", *_STOPS):
            self._role = ""


def _compound(first: Noun, second: Noun) -> Noun:
    """Merge two adjacent nouns into one, whose meaning is that of the last known word.

    An unknown word followed by an unknown word or a room is run together with it, as in "sunroom".
    """
    if first.sort == "unknown" and second.sort in ("unknown", "room"):
        run_together = first.kinds[0] + second.kinds[0]
        return replace(second, kinds=(run_together[:_MAX_KIND_LENGTH],))
    return first if second.sort == "unknown" else second


@cache
def _known_nouns() -> dict[str, Noun]:
    """The noun for each known name, and for each name's plural."""
    known, priors = lexicon(), built_in_priors()
    items = {kind: (kind,) for kind in (*priors.weights, *known.lamps)} | known.items
    # A kind that is both an item and a receptacle counts as a receptacle only if anything was seen in one.
    receptacles = [kind for kind, weight in priors.any_item.items() if weight or kind not in priors.weights]
    places = {kind: (kind,) for kind in receptacles} | known.places
    nouns = {}
    for name, kinds in items.items():
        nouns[name] = Noun("lamp" if kinds[0] in known.lamps else "item", kinds)
    for name, kinds in places.items():
        nouns[name] = Noun("place", kinds)
    plurals = {_plural(name): replace(noun, plural=True) for name, noun in nouns.items()}
    return plurals | nouns


def _plural(name: str) -> str:
    if name.endswith(("s", "x", "ch", "sh", "to")):
        return f"{name}es"
    return re.sub("fe?$", "ve", name) + "s"
