"""Reads the goal from an instruction, by its words rather than by any generator's templates."""

import re
from itertools import groupby

from ...envs.household.scenario import MOST_CONDITIONS, Condition
from .knowledge import sense

# A clause ends at a stop, or where the next verb has an object other than "it" or "them".
_BREAK = re.compile(
    r"[;.]|(?:,|\band|\bthen) (?=(?:put|move|bring|find|fetch|turn on|switch on) "
    r"(?:an?|some|two|three|four) )"
)


def read_goal(instruction: str) -> list[Condition]:
    """The conditions asked for. Kinds are the nouns as written, plurals included."""
    conditions = [
        condition for clause in _BREAK.split(instruction.lower()) for condition in _read_clause(clause)
    ]
    return conditions[:MOST_CONDITIONS]


def _read_clause(clause: str) -> list[Condition]:
    known = sense()
    words = re.findall("[a-z]+|[0-9]+", re.sub(r"\w+ of\b", "of", clause))  # "Loaves of bread" are bread.
    states = tuple(state for state, said in known.states.items() if set(said) & set(words))
    count = next((known.counts[word] for word in words if word in known.counts), 1)
    grammar = {*known.fillers.split(), *known.looking, *known.switching, *known.counts}.union(
        *known.states.values()
    )
    # Words that stand together are one noun, as in "coffee table".
    runs = groupby(words, lambda word: word.isalpha() and word not in grammar)
    nouns = ["".join(run)[:30] for is_noun, run in runs if is_noun]
    if not nouns or {"hot", "cold"} <= set(states):
        return []
    item, *rest = nouns
    if known.looking & set(words) and rest:
        return [Condition(item, states=states, held=True), Condition(rest[0], states=("on",), nearby=True)]
    if known.switching & set(words):
        states += ("on",)
    room = rest.pop() if rest and (len(rest) > 1 or rest[0].endswith(known.rooms)) else None
    if not (rest or room or states):
        return [Condition(item, held=True)]
    return [Condition(item, count, states, rest[0] if rest else None, room)]
