"""Puts a mission into words."""

from collections.abc import Sequence
from functools import cache

from pydantic import BaseModel

from ...core.data import packaged
from ...core.rng import stable_hash
from ...envs.navigation.cells import COLOURS, FURNITURE
from ...envs.navigation.missions import Clause, Description, Stages, clauses_of

_THEN_BETWEEN_PAIRS = "{first}; after that, {second}"
"""Joins stages if one has two clauses, since "A and B before you C" could be read in two ways."""


class Phrasing(BaseModel, frozen=True, extra="forbid"):
    """One way to word missions: a pattern for each part of an instruction. The defaults are BabyAI's."""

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
    """How a thing is named. The pattern may also use `{wrong}`, a thing named in error and corrected."""
    words: dict[str, str] = {}
    """Synonyms for single words in the names of things."""

    def instruction(self, stages: Stages, vague: bool = False) -> str:
        """Return a mission's instruction. If `vague`, its first thing has no colour: "the ball"."""
        if not stages:
            return self.sentence.format(mission=self.reach.format(what=self._word_thing(None, vague)))
        mission = self._word_stage(stages[0], vague)
        then = self.then if len(clauses_of(stages)) == len(stages) else _THEN_BETWEEN_PAIRS
        for stage in stages[1:]:
            mission = then.format(first=mission, second=self._word_stage(stage, vague=False))
        return self.sentence.format(mission=mission)

    def _word_stage(self, stage: Sequence[Clause], vague: bool) -> str:
        words = self._word_clause(stage[0], vague)
        for clause in stage[1:]:
            words = self.both.format(first=words, second=self._word_clause(clause, vague=False))
        return words

    def _word_clause(self, clause: Clause, vague: bool) -> str:
        pattern: str = self.find if clause.what.kind in FURNITURE else getattr(self, clause.verb)
        what = self._word_thing(clause.what, vague)
        beside = self._word_thing(clause.beside, vague=False) if clause.beside else None
        return pattern.format(what=what, beside=beside)

    def _word_thing(self, thing: Description | None, vague: bool) -> str:
        name = _vague_name(thing) if vague else full_name(thing)
        with_synonyms = " ".join(self.words.get(word, word) for word in name.split())
        return self.thing.format(thing=with_synonyms, wrong=_wrong_name(thing, stable_hash(name)))


def full_name(thing: Description | None) -> str:
    """Return a name such as "a red ball". Here and below, None stands for the goal square."""
    return f"a {thing}" if thing else "the green goal square"


def _vague_name(thing: Description | None) -> str:
    if thing is None:
        return "the green thing"
    return f"the {thing.kind}" if thing.colour else "the piece of furniture"


def _wrong_name(thing: Description | None, seed: int) -> str:
    """Return a name that could be said by mistake: the same kind in another colour, or other furniture."""
    if thing and thing.colour:
        colours = [colour for colour in COLOURS if colour != thing.colour]
        return f"a {colours[seed % len(colours)]} {thing.kind}"
    kinds = [kind for kind in FURNITURE if thing is None or kind != thing.kind]
    return f"a {kinds[seed % len(kinds)]}"


class TrainedWording(BaseModel, frozen=True, extra="forbid"):
    """The contents of `phrasings.toml`: the wording that is not held out."""

    phrasings: dict[str, Phrasing]


@cache
def trained() -> TrainedWording:
    """Return the packaged wording."""
    return packaged(__package__, "phrasings.toml", TrainedWording)
