"""Reads the goal from an instruction, by its words rather than by any generator's templates."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from ...envs.household.scenario import MAX_CONDITIONS, Condition
from ...envs.household.treatments import ON, Treatment, treatment_table
from .lexicon import lexicon
from .nouns import Noun, nouns_of, words_of
from .priors import built_in_priors

Goal = list[Condition]
# A clause ends at a stop, or where the next verb has an object other than "it" or "them".
_CLAUSE_BREAK = re.compile(
    r"[;.]|(?:,|\band|\bthen) (?=(?:put|move|bring|find|fetch|turn on|switch on) "
    r"(?:an?|some|two|three|four) )"
)
_SUBJECT_PREFERENCES = ("item", False), ("unknown", False), ("item", True), ("lamp", False), ("place", False)
"""The sorts of noun that a clause may be about, best first, and whether the noun may follow a preposition."""


def is_vague(instruction: str) -> bool:
    """Whether an instruction has a word, such as "certain", that calls for a question."""
    return not lexicon().vague.isdisjoint(words_of(instruction))


def readings(
    instruction: str,
    furniture: Collection[str] | None = None,
    alfworld: bool = False,
    own_treatments: tuple[Treatment, ...] = (),
) -> list[Goal]:
    """Return what an instruction may ask for, the likeliest first. Unknown kinds are the nouns as written.

    `furniture` is the kinds of receptacle in the home, or None if some may not have been seen. With
    `alfworld`, the instruction is taken to be one chore, about kinds that the priors know.
    """
    parser = _ClauseParser(furniture, alfworld, own_treatments)
    readings_by_clause = [list(parser.readings(clause)) for clause in parser.clauses(instruction)]
    readings_by_clause = [of_clause for of_clause in readings_by_clause if of_clause]

    # After the likeliest reading of every clause come those that differ from it in one clause.
    likeliest = [of_clause[0] for of_clause in readings_by_clause]
    choices = [likeliest]
    for position, of_clause in enumerate(readings_by_clause):
        for alternative in of_clause[1:]:
            choices.append([*likeliest[:position], alternative, *likeliest[position + 1 :]])

    goals = [[condition for reading in choice for condition in reading] for choice in choices]
    distinct = dict.fromkeys(tuple(goal[:MAX_CONDITIONS]) for goal in goals)
    return [list(goal) for goal in distinct if goal]


class _ClauseParser:
    """Reads the clauses of one home's instruction."""

    def __init__(
        self, furniture: Collection[str] | None, alfworld: bool, own_treatments: tuple[Treatment, ...]
    ) -> None:
        self._furniture = furniture
        self._alfworld = alfworld
        self._known = lexicon(own_treatments)
        self._table = treatment_table(own_treatments)

    def clauses(self, instruction: str) -> list[str]:
        """Split an instruction into a clause for each chore."""
        if self._alfworld:
            return [instruction]
        clauses: list[str] = []
        for clause in _CLAUSE_BREAK.split(instruction.lower()):
            nouns, _ = nouns_of(clause, self._known)
            if clauses and all(noun.role for noun in nouns):
                clauses[-1] += f", {clause}"  # A clause with no subject continues the previous one.
            else:
                clauses.append(clause)
        return clauses

    def readings(self, clause: str) -> Iterator[Goal]:
        """Yield what one clause may ask for, the likeliest first."""
        nouns, words = nouns_of(clause, self._known)
        subject = _subject(nouns)
        if subject is None:
            return
        others = [noun for noun in nouns if noun is not subject]
        kinds = subject.kinds
        if self._alfworld:
            kinds = tuple(kind for kind in kinds if kind in built_in_priors().weights) or kinds
        states = self._states(words)

        if subject.sort != "lamp" and self._asks_for_light(others, words):
            for lamp, kind in product(self._lamp_kinds(others), kinds):
                yield _under_lamp(kind, () if self._alfworld else states, lamp)
            return
        if self._known.switching.intersection(words) and not self._alfworld:
            states += (ON,)

        counts = self._counts(words, subject.plural and kinds[0] != "keychain")  # "Keys" are one keychain.
        places, room = self._destinations(others, states, words)
        if not places and not self._alfworld:
            held = not (room or states or counts[0] > 1)
            for kind in kinds:
                yield [Condition(kind, counts[0], states, room=room, held=held)]
        # Each list is best first, so the combinations with the lowest sum of positions come first.
        for k, p, c in sorted(product(range(len(kinds)), range(len(places)), range(len(counts))), key=sum):
            yield [Condition(kinds[k], counts[c], states, places[p], room)]
        if self._alfworld:
            yield from self._readings_with_omissions(kinds[0], states, counts[0], places)

    def _states(self, words: list[str]) -> tuple[str, ...]:
        """The states that the words ask for. Of two that undo each other, only the first counts."""
        states: list[str] = []
        for word in words:
            for state, forms in self._known.states.items():
                if word in forms and state not in states and self._can_have_all([*states, state]):
                    states.append(state)
        return tuple(states)

    def _can_have_all(self, states: list[str]) -> bool:
        try:
            self._table.in_working_order(states)
        except ValueError:
            return False
        return True

    def _asks_for_light(self, others: list[Noun], words: list[str]) -> bool:
        """Whether the clause asks to look at its subject under a lamp."""
        puts_something = any(noun.after_putting for noun in others)
        for noun in others:
            # In "put it on the desk by the lamp", the lamp is only a landmark.
            if noun.sort == "lamp" and not (noun.role == "by" and puts_something):
                return True
        return bool(self._known.looking.intersection(words) and (others or self._alfworld))

    def _lamp_kinds(self, others: list[Noun]) -> tuple[str, ...]:
        """The kinds of lamp that a clause may mean, given its nouns other than the subject."""
        for noun in others:
            if noun.sort == "lamp":
                return noun.kinds
        return self._known.lamps if self._alfworld else others[0].kinds

    def _counts(self, words: list[str], plural: bool) -> list[int]:
        """How many items may be meant."""
        for word in words:
            if word in self._known.counts:
                return [self._known.counts[word]]
        return [2, 1] if plural else [1]

    def _destinations(
        self, nouns: list[Noun], states: tuple[str, ...], words: list[str]
    ) -> tuple[list[str], str | None]:
        """The kinds of receptacle that the subject may be meant for, best first, and the kind of room."""
        named = [noun for noun in nouns if noun.sort in ("place", "unknown")]
        rooms = [noun for noun in nouns if noun.sort == "room" and noun.role == "to"]
        rooms = [noun for noun in rooms if noun.kinds != ("room",)]
        if not rooms and len(named) > 1:
            # In "on a desk in the den", an unknown last noun is a room.
            second_last, last = named[-2:]
            if last.sort == "unknown" and second_last.role == last.role == "to":
                rooms = [named.pop()]
        room = rooms[0].kinds[0] if rooms and not (self._alfworld and self._furniture is not None) else None

        appliances = {kind for state in states for kind in self._known.appliances.get(state, ())}

        def unlikeliness(noun: Noun) -> tuple[bool, ...]:
            return noun.role != "to", noun.kinds[0] in appliances, not noun.after_putting, noun.role == "from"

        places = ["garbagecan"] if self._known.discarding.intersection(words) else []
        places += [kind for noun in sorted(named, key=unlikeliness) for kind in noun.kinds]
        if self._furniture is not None:
            places = [kind for kind in places if kind in self._furniture]
        return list(dict.fromkeys(places)), room

    def _readings_with_omissions(
        self, kind: str, states: tuple[str, ...], count: int, places: Sequence[str]
    ) -> Iterator[Goal]:
        """Yield readings that supply what a person may have left out: a lamp, a count of two, or a place."""
        if not states and not places:
            yield _under_lamp(kind, (), self._known.lamps[0])
        if not states and places:
            yield [Condition(kind, 2, (), places[0])]
        priors = built_in_priors()
        fitting = sorted(priors.fits.get(kind, frozenset()).intersection(self._furniture or ()))
        for place in sorted(fitting, key=lambda place: -priors.weight(kind, place)):
            yield [Condition(kind, count, states, place)]


def _under_lamp(kind: str, states: tuple[str, ...], lamp: str) -> Goal:
    return [Condition(kind, states=states, held=True), Condition(lamp, states=(ON,), nearby=True)]


def _subject(nouns: list[Noun]) -> Noun | None:
    """The noun that a clause is about, which is preferably an item with no preposition before it."""
    for sort, may_have_role in _SUBJECT_PREFERENCES:
        for noun in nouns:
            if noun.sort == sort and (may_have_role or not noun.role):
                return noun
    return None
