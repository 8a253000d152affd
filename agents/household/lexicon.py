"""The words that the planner knows before it has seen any home, from lexicon.toml."""

import re
from functools import cached_property, lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from ...core.data import packaged
from ...envs.household.treatments import Treatment

Words = Annotated[tuple[str, ...], BeforeValidator(str.split)]
Role = Literal["to", "from", "by"]
"""The role that a preposition gives the noun after it: a destination, a source or a landmark."""


class Lexicon(BaseModel, frozen=True, extra="forbid"):
    """Everyday English about homes."""

    blades: tuple[str, ...]
    lamps: tuple[str, ...]
    rooms: tuple[str, ...]
    """The endings that mark a word as a room's name."""
    looking: frozenset[str]
    switching: frozenset[str]
    putting: Words
    discarding: frozenset[str]
    vague: frozenset[str]
    """Words that call for a question."""
    articles: Words
    fillers: Words
    prepositions: dict[Role, Words]
    counts: dict[str, int]
    states: dict[str, tuple[str, ...]]
    """For each state, the words that ask for it."""
    appliances: dict[str, tuple[str, ...]]
    """For each state, the kinds of appliance that give it."""
    items: dict[str, Words]
    """What people call items, and the kinds that they may mean, the likeliest first."""
    places: dict[str, Words]
    """What people call receptacles, and the kinds that they may mean, the likeliest first."""

    @cached_property
    def roles(self) -> dict[str, str]:
        """The role of each preposition."""
        return {word: role for role, words in self.prepositions.items() for word in words}

    @cached_property
    def non_nouns(self) -> frozenset[str]:
        """The words that are known not to be nouns."""
        lists = self.putting, self.discarding, self.articles, self.fillers, self.roles, self.counts
        return self.looking.union(self.switching, *lists, *self.states.values())


@lru_cache(maxsize=64)
def lexicon(own_treatments: tuple[Treatment, ...] = ()) -> Lexicon:
    """Return the planner's words, with the verbs and states of any treatments that a home adds."""
    if not own_treatments:
        return packaged(__package__, "lexicon.toml", Lexicon)
    known = lexicon()
    own_words = {treatment.state: (treatment.verb, treatment.state) for treatment in own_treatments}
    taken = {word for words in own_words.values() for word in words}
    states = {state: tuple(w for w in words if w not in taken) for state, words in known.states.items()}
    fields = {name: getattr(known, name) for name in Lexicon.model_fields}
    fields["states"] = states | own_words
    return Lexicon.model_construct(**fields)


@lru_cache(maxsize=4096)
def stem(noun: str) -> str:
    """Return a stem that a noun and its plural share, such as "knif" for "knife" and "knives"."""
    bare = noun.rstrip("es") or noun
    return re.sub("i$", "y", re.sub("v$", "f", bare))
