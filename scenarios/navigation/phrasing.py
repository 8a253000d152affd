"""Words a mission, in a trained phrasing or a held-out one."""

from functools import cache

from pydantic import BaseModel

from ...core.data import packaged
from ...core.rng import stable_hash
from ...envs.navigation.cells import COLOURS, FURNITURE
from ...envs.navigation.missions import Clause, Description, Stages, Verb
from .layouts import Place


class Phrasing(BaseModel, frozen=True, extra="forbid"):
    sentence: str = "{mission}."
    reach: str = "get to {what}"
    go: str = "go to {what}"
    find: str = "find {what}"
    pick: str = "pick up {what}"
    open: str = "open {what}"
    put: str = "put {what} next to {beside}"
    both: str = "{first} and {second}"
    then: str = "{first}, then {second}"
    thing: str = "{thing}"
    """It may also name a `wrong` one, to take it back."""
    words: dict[str, str] = {}

    def word(self, stages: Stages, vague: bool = False) -> str:
        """If it is to be vague, the first thing is only pointed at."""
        clauses = [clause for stage in stages for clause in stage]
        first, *others = [self._clause(one, vague and not index) for index, one in enumerate(clauses)] or [
            self.reach.format(what=self._thing(None, vague))
        ]
        for second in others:
            first = (self.then if len(stages) > 1 else self.both).format(first=first, second=second)
        return self.sentence.format(mission=first)

    def _clause(self, clause: Clause, vague: bool) -> str:
        pattern: str = getattr(self, "find" if clause.what.kind in FURNITURE else clause.verb)
        beside = clause.beside and self._thing(clause.beside, False)
        return pattern.format(what=self._thing(clause.what, vague), beside=beside)

    def _thing(self, thing: Description | None, vague: bool) -> str:
        said = name(thing)
        if vague:
            said = f"that {thing.kind if thing.colour else 'thing'}" if thing else "that place"
        words = COLOURS if thing and thing.colour else FURNITURE
        others = [word for word in words if not thing or word not in (thing.colour, thing.kind)]
        wrong = f"a {others[stable_hash(said) % len(others)]} {thing.kind if thing and thing.colour else ''}"
        said = " ".join(self.words.get(word, word) for word in said.split())
        return self.thing.format(thing=said, wrong=wrong.rstrip())


def name(thing: Description | None) -> str:
    return f"a {thing}" if thing else "the green goal square"


class Trained(BaseModel, frozen=True, extra="forbid"):
    signs: tuple[str, ...]
    phrasings: dict[str, Phrasing]


class HeldOut(BaseModel, frozen=True, extra="forbid"):
    domains: tuple[Place, ...]
    tasks: tuple[str, ...]
    clauses: dict[Verb, frozenset[str]]
    phrasings: dict[str, Phrasing]


@cache
def trained() -> Trained:
    return packaged(__package__, "phrasings.toml", Trained)


@cache
def held_out() -> HeldOut:
    return packaged(__package__, "held_out.toml", HeldOut)


def phrasing_named(phrasing: str) -> Phrasing:
    return trained().phrasings.get(phrasing) or held_out().phrasings[phrasing]
