"""Dated notes that tell how things have changed hands since they were tagged."""

from random import Random

from ....core.rng import pick, shuffled
from .things import Thing, Unsuitable

_DAYS = range(2, 30)
_FEWEST_NOTES_WITH_A_RETRACTION = 4
Transfer = tuple[str, dict[str, str]]
"""What a note says, and the new owner of each thing that changes hands."""


def draw_transfers(rng: Random, things: list[Thing], count: int) -> tuple[list[Thing], list[str]]:
    """Return the things with their present owners, and the texts of `count` notes that say how they came."""
    days = sorted(shuffled(rng, _DAYS)[:count])
    notes = []
    retracted_day = None
    if count >= _FEWEST_NOTES_WITH_A_RETRACTION:
        last_day = days.pop()
        retracted_day = pick(rng, days)
        notes.append(f"{last_day} May: the note dated {retracted_day} May is wrong. That never happened.")
    for day in days:
        text, new_owners = pick(rng, (_gift, _swap, _gift_by_whoever))(rng, things)
        notes.append(f"{day} May: {text}.")
        if day != retracted_day:
            things = [thing._replace(owner=new_owners.get(thing.name, thing.owner)) for thing in things]
    return things, notes


def _two_with_different_owners(rng: Random, things: list[Thing]) -> tuple[Thing, Thing]:
    first = pick(rng, things)
    others = [thing for thing in things if thing.owner != first.owner]
    if not others:
        raise Unsuitable("one person owns everything")
    return first, pick(rng, others)


def _heaviest_of(owner: str, things: list[Thing]) -> Thing:
    return max((thing for thing in things if thing.owner == owner), key=lambda thing: thing.weight)


def _gift(rng: Random, things: list[Thing]) -> Transfer:
    example, other = _two_with_different_owners(rng, things)
    giver, taker = example.owner, other.owner
    given = [thing for thing in things if (thing.owner, thing.colour) == (giver, example.colour)]
    text = f"{giver} gave {taker} every {example.colour}-tagged thing that {giver} then owned"
    return text, {thing.name: taker for thing in given}


def _swap(rng: Random, things: list[Thing]) -> Transfer:
    first, second = (thing.owner for thing in _two_with_different_owners(rng, things))
    text = f"{first}'s heaviest tagged thing was swapped for {second}'s heaviest tagged thing"
    return text, {_heaviest_of(first, things).name: second, _heaviest_of(second, things).name: first}


def _gift_by_whoever(rng: Random, things: list[Thing]) -> Transfer:
    first, second = _two_with_different_owners(rng, things)
    text = f"whoever then owned {first.name} gave it to whoever then owned {second.name}"
    return text, {first.name: second.owner}
