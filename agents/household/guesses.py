"""Guesses where an unseen thing is: wherever a look promises the most for the steps that it takes."""

from collections.abc import Collection, Sequence

from ...envs.household.scenario import word_of
from .belief import Belief, Place
from .knowledge import Habits, priors

# A room that has not been entered is taken to show this share of its chances within this many steps.
_FIRST_SHARE, _FIRST_STEPS = 0.7, 4
_OVERLOOKED = 0.3
"""The share of things that a glance is taken to miss, once it is known to miss any."""


def guess_item(
    belief: Belief, habits: Habits, kinds: Sequence[str], not_in: Collection[Place] = ()
) -> Place | str | None:
    """A receptacle not yet searched or a room not yet entered, if there is one."""
    for name, hidden in belief.hides.items():
        if hidden.intersection(kinds) and name in belief.places and not belief.places[name].examined:
            return belief.places[name]
    guess = _likeliest(belief, habits, kinds, not_in, _OVERLOOKED * bool(belief.hides))
    if guess or belief.glances_suffice:
        return guess
    return _likeliest(belief, habits, kinds, not_in, 1)  # It was nowhere, so some glance must have missed it.


def _likeliest(
    belief: Belief, habits: Habits, kinds: Sequence[str], not_in: Collection[Place], missed: float
) -> Place | str | None:
    best: tuple[float, Place | str | None] = 0, None
    for room, travel in belief.travel().items():
        presence = max(habits.presence(kind, word_of(room)) for kind in kinds)
        if room not in belief.visited:
            best = max(
                best, (presence * _FIRST_SHARE / (travel + _FIRST_STEPS), room), key=lambda pair: pair[0]
            )
            continue
        places = [place for place in belief.places.values() if place.room == room]
        weights = [sum(habits.weight(kind, place.kind) for kind in kinds) for place in places]
        looks = [
            (
                presence
                * weight
                / sum(weights)
                * (1e-3 if place in not_in else 1)
                * (1 if place.contents is None else missed),
                _steps(belief, place),
                place,
            )
            for place, weight in zip(places, weights, strict=True)
            if (place.contents is None or (missed and not place.examined))
            and ("open", place.name) not in belief.failed
        ]
        looks.sort(key=lambda look: -look[0] / look[1])
        # The walk to a room pays for all the looks in it that are worth taking.
        chance, steps = 0.0, float(travel)
        for more_chance, more_steps, _ in looks:
            chance, steps = chance + more_chance, steps + more_steps
            best = max(best, (chance / steps, looks[0][2]), key=lambda pair: pair[0])
    return best[1]


def guess_room(belief: Belief, habits: Habits, kinds: Sequence[str], room_kind: str | None) -> str | None:
    """The room, of those not entered, that is likeliest to have a receptacle of one of these kinds."""
    promise = {
        room: (
            word_of(room) == room_kind,
            max(habits.presence(kind, word_of(room)) for kind in kinds) / (travel + 1),
        )
        for room, travel in belief.travel().items()
        if room not in belief.visited
    }
    return max(promise, key=promise.__getitem__, default=None)


def _steps(belief: Belief, place: Place) -> float:
    opening = priors().lids.get(place.kind, 0.3) if place.closed is None else place.closed
    return max(1, (place.spot != belief.spot) + opening + (place.contents is not None))
