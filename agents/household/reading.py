"""Reads the goal from an instruction, by its words rather than by any generator's templates."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product

from ...envs.household.scenario import MAX_CONDITIONS, Condition, State
from .knowledge import priors, sense
from .nouns import Noun, nouns_of, words_of

Goal = list[Condition]
# A clause ends at a stop, or where the next verb has an object other than "it" or "them".
_BREAK = re.compile(
    r"[;.]|(?:,|\band|\bthen) (?=(?:put|move|bring|find|fetch|turn on|switch on) "
    r"(?:an?|some|two|three|four) )"
)


def is_vague(instruction: str) -> bool:
    return not sense().vague.isdisjoint(words_of(instruction))


def readings(
    instruction: str, furniture: Collection[str] | None = None, alfworld: bool = False
) -> list[Goal]:
    """What the instruction may ask for, the likeliest first. Unknown kinds are the nouns as written.

    `furniture` is the home's kinds, where all are in view. ALFWorld sets one chore, of known kinds.
    """
    clauses: list[str] = []
    for clause in [instruction] if alfworld else _BREAK.split(instruction.lower()):
        if clauses and not any(not noun.role for noun in nouns_of(clause)[0]):
            clauses[-1] += f", {clause}"  # It goes on about the same thing.
        else:
            clauses.append(clause)
    chores = [found for clause in clauses if (found := list(_read_clause(clause, furniture, alfworld)))]
    likeliest = [chore[0] for chore in chores]
    goals = [likeliest] + [
        [*likeliest[:n], other, *likeliest[n + 1 :]] for n, chore in enumerate(chores) for other in chore[1:]
    ]
    distinct = dict.fromkeys(
        tuple(part for chore in goal for part in chore)[:MAX_CONDITIONS] for goal in goals
    )
    return [list(goal) for goal in distinct if goal]


def _read_clause(clause: str, furniture: Collection[str] | None, alfworld: bool) -> Iterator[Goal]:
    known, (nouns, words) = sense(), nouns_of(clause)
    states = _states(words)
    if (item := _subject(nouns)) is None:
        return
    rest = [noun for noun in nouns if noun is not item]
    kinds = [kind for kind in item.kinds if not alfworld or kind in priors().weights] or item.kinds
    lamps = [noun for noun in rest if noun.sort == "lamp"]
    looks = any(lamp.role != "by" or not any(noun.put for noun in rest) for lamp in lamps)
    if item.sort != "lamp" and (looks or (known.looking.intersection(words) and (rest or alfworld))):
        lit = (lamps or rest)[0].kinds if lamps or not alfworld else known.lamps
        for lamp, kind in product(lit, kinds):
            yield _under_lamp(kind, () if alfworld else states, lamp)
        return
    if known.switching.intersection(words) and not alfworld:
        states += ("on",)

    count = next((known.counts[word] for word in words if word in known.counts), 0)
    counts = [count] if count else [2, 1] if item.plural and kinds[0] != "keychain" else [1]
    places, room = _destinations(rest, states, words)
    if furniture is not None:
        places, room = [kind for kind in places if kind in furniture], None if alfworld else room
    if not (places or alfworld):
        yield from (
            [Condition(k, counts[0], states, room=room, held=not (room or states or counts[0] > 1))]
            for k in kinds
        )
    # What needs the fewest second choices comes first.
    for (_, kind), (_, place), (_, count) in sorted(
        product(enumerate(kinds), enumerate(places), enumerate(counts)),
        key=lambda ranks: sum(n for n, _ in ranks),
    ):
        yield [Condition(kind, count, states, place, room)]
    if alfworld:
        yield from _second_thoughts(kinds, states, counts[0], places, furniture or ())


def _second_thoughts(
    kinds: Sequence[str],
    states: tuple[State, ...],
    count: int,
    places: Sequence[str],
    furniture: Collection[str],
) -> Iterator[Goal]:
    """People leave things out: the lamp, that there are two, or where the thing ends up."""
    kind = kinds[0]
    if not (states or places):
        yield _under_lamp(kind, (), sense().lamps[0])
    if places and not states:
        yield [Condition(kind, 2, (), places[0])]
    fitting = sorted(priors().fits.get(kind, frozenset()).intersection(furniture))
    for place in sorted(fitting, key=lambda place: -priors().weight(kind, place)):
        yield [Condition(kind, count, states, place)]


def _under_lamp(kind: str, states: tuple[State, ...], lamp: str) -> Goal:
    return [Condition(kind, states=states, held=True), Condition(lamp, states=("on",), nearby=True)]


def _states(words: list[str]) -> tuple[State, ...]:
    """Heating and cooling undo each other, so only the first that is named counts."""
    said = list(
        dict.fromkeys(state for word in words for state, forms in sense().states.items() if word in forms)
    )
    undone = [state for state in said if state in ("hot", "cold")][1:]
    return tuple(state for state in said if state not in undone)


def _subject(nouns: list[Noun]) -> Noun | None:
    """What the clause is about: best an item, and one with no preposition."""
    for sort, bare in ("item", True), ("unknown", True), ("item", False), ("lamp", True), ("place", True):
        for noun in nouns:
            if noun.sort == sort and not (bare and noun.role):
                return noun
    return None


def _destinations(
    nouns: list[Noun], states: tuple[State, ...], words: list[str]
) -> tuple[list[str], str | None]:
    """The kinds of receptacle that the thing may be meant for, and the kind of room."""
    known = sense()
    named = [noun for noun in nouns if noun.sort in ("place", "unknown")]
    rooms = [noun for noun in nouns if noun.sort == "room" and noun.role == "to" and noun.kinds != ("room",)]
    if (
        not rooms
        and len(named) > 1
        and named[-1].sort == "unknown"
        and named[-2].role == named[-1].role == "to"
    ):
        rooms = [named.pop()]
    used = {kind for state in states for kind in known.appliances.get(state, ())}
    named.sort(key=lambda noun: (noun.role != "to", noun.kinds[0] in used, not noun.put, noun.role == "from"))
    places = ["garbagecan"] * bool(known.discarding.intersection(words))
    places += [kind for noun in named for kind in noun.kinds]
    return list(dict.fromkeys(places)), rooms[0].kinds[0] if rooms else None
