"""Guesses where an unseen thing is, by choosing the look with the best chance of a find for each step."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...envs.household.scenario import word_of
from .belief import Belief, KnownReceptacle
from .priors import AnyPriors, built_in_priors

Guess = KnownReceptacle | str
"""A receptacle to search, or a room to enter."""

# If a room not yet entered has the item, a search is assumed to find it with this chance in this many steps.
_NEW_ROOM_SHARE = 0.7
_NEW_ROOM_STEPS = 4
_SHARE_OVERLOOKED = 0.3
"""The share of items assumed to show only when their receptacle is examined, once any has done so."""
_UNLIKELY_PLACE_FACTOR = 1e-3
_SHARE_OF_UNKNOWN_KINDS_WITH_LIDS = 0.3


class _Look(NamedTuple):
    """A search of one receptacle, with the chance that it finds the item and the steps that it takes."""

    probability: float
    steps: float
    place: KnownReceptacle


def guess_item(
    belief: Belief, priors: AnyPriors, kinds: Sequence[str], unlikely: Collection[KnownReceptacle] = ()
) -> Guess | None:
    """Return where to look next for an item of one of these kinds, or None if nowhere is left."""
    for name, hidden_kinds in belief.hides.items():
        place = belief.places.get(name)
        if place and not place.examined and hidden_kinds.intersection(kinds):
            return place
    share_missed = _SHARE_OVERLOOKED if belief.hides else 0
    guess = _best_guess(belief, priors, kinds, unlikely, share_missed)
    if guess or belief.glances_suffice:
        return guess
    # The item was not seen anywhere, so it must be overlooked in a receptacle that was not examined.
    return _best_guess(belief, priors, kinds, unlikely, share_missed=1)


def _best_guess(
    belief: Belief,
    priors: AnyPriors,
    kinds: Sequence[str],
    unlikely: Collection[KnownReceptacle],
    share_missed: float,
) -> Guess | None:
    """The guess with the highest probability of a find for each step.

    `share_missed` is the chance that an item was overlooked in a receptacle that was seen but not examined.
    """
    best_rate = 0.0
    best: Guess | None = None
    for room, travel in belief.steps_to_rooms().items():
        presence = max(priors.presence(kind, word_of(room)) for kind in kinds)
        guess: Guess = room
        if room in belief.visited:
            looks = list(_looks_in(room, presence, belief, priors, kinds, unlikely, share_missed))
            if not looks:
                continue
            looks.sort(key=lambda look: -look.probability / look.steps)
            guess = looks[0].place
            rate = _best_rate(looks, travel)
        else:
            rate = presence * _NEW_ROOM_SHARE / (travel + _NEW_ROOM_STEPS)
        if rate > best_rate:
            best_rate = rate
            best = guess
    return best


def _looks_in(
    room: str,
    presence: float,
    belief: Belief,
    priors: AnyPriors,
    kinds: Sequence[str],
    unlikely: Collection[KnownReceptacle],
    share_missed: float,
) -> Iterator[_Look]:
    """Yield a look for each receptacle of a room that may still hold an item of these kinds.

    `presence` is the chance that the room has such an item.
    """
    places = [place for place in belief.places.values() if place.room == room]
    weights = [sum(priors.weight(kind, place.kind) for kind in kinds) for place in places]
    total_weight = sum(weights)
    for place, weight in zip(places, weights, strict=True):
        was_glanced_at = place.contents is not None
        is_searched = was_glanced_at and (place.examined or not share_missed)
        if is_searched or ("open", place.name) in belief.failed:
            continue
        probability = presence * weight / total_weight
        if place in unlikely:
            probability *= _UNLIKELY_PLACE_FACTOR
        if was_glanced_at:
            probability *= share_missed
        yield _Look(probability, _steps_to_search(belief, place), place)


def _best_rate(looks: list[_Look], travel: int) -> float:
    """The highest probability of a find for each step, from taking the first one, two or more looks.

    The `travel` steps to the room count only once, however many looks follow.
    """
    probability = 0.0
    steps = float(travel)
    best = 0.0
    for look in looks:
        probability += look.probability
        steps += look.steps
        best = max(best, probability / steps)
    return best


def _steps_to_search(belief: Belief, place: KnownReceptacle) -> float:
    """The expected steps to go to a receptacle of the agent's room, open it, and examine it if need be."""
    steps = 0.0 if place.spot == belief.spot else 1.0
    if place.closed is None:
        steps += built_in_priors().lids.get(place.kind, _SHARE_OF_UNKNOWN_KINDS_WITH_LIDS)
    elif place.closed:
        steps += 1
    if place.contents is not None:
        steps += 1
    return max(1, steps)


def guess_room(belief: Belief, priors: AnyPriors, kinds: Sequence[str], room_kind: str | None) -> str | None:
    """Return the room not yet entered that is best to try for one of these kinds of receptacle, if any.

    Rooms of `room_kind` come before all others.
    """
    steps_to = belief.steps_to_rooms()

    def promise(room: str) -> tuple[bool, float]:
        presence = max(priors.presence(kind, word_of(room)) for kind in kinds)
        return word_of(room) == room_kind, presence / (steps_to[room] + 1)

    return max((room for room in steps_to if room not in belief.visited), key=promise, default=None)
