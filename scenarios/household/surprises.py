"""Adds surprises, such as a broken appliance, to a household draft. Each leaves a way to win."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from random import Random

from ...core.rng import pick, shuffled
from ...envs.household.scenario import Door, Receptacle, word_of
from ..decoys import decoy_text
from ..surprises import Surprise
from .chore_draws import draw_chores
from .draft import HomeDraft, Omission
from .phrasing import instruction
from .witness import find_witness

_SHARE_OF_FAULTS_IN_DOORS = 0.3
_SHARE_OF_ITEMS_OVERLOOKED = 0.15
_SHARE_OF_GOAL_ITEMS_OVERLOOKED = 0.5
_DECOY_TASKS = "pick_and_place_simple", "carry_to_room", "look_at_obj_in_light", "pick_two_obj_and_place"
_MAX_DECOYS = 2


def add_surprises(
    rng: Random, draft: HomeDraft, wanted: Sequence[Surprise], split: str
) -> tuple[HomeDraft, list[Surprise]]:
    """Add each wanted surprise that the draft allows. Return the new draft, and the names of those added."""
    # An ambiguity changes which things the witness uses, and the others are put in the witness's way.
    adders: dict[Surprise, Callable[[Random, HomeDraft], HomeDraft | None]] = {
        "ambiguity": _add_ambiguity,
        "fault": _add_fault,
        "glitch": _add_glitch,
        "noise": _add_noise,
        "decoy": partial(_add_decoy, split=split),
    }
    added = set()
    for name, add in adders.items():
        changed = add(rng, draft) if name in wanted else None
        if changed:
            draft = changed
            added.add(name)
    return draft, [name for name in wanted if name in added]


def _add_fault(rng: Random, draft: HomeDraft) -> HomeDraft | None:
    """Add a door that never opens, or break a receptacle."""
    joined = {frozenset(door.rooms) for door in draft.layout.doors}
    unjoined = [pair for pair in combinations(draft.layout.rooms, 2) if frozenset(pair) not in joined]
    if unjoined and rng.random() < _SHARE_OF_FAULTS_IN_DOORS:
        return _add_stuck_door(rng, draft, unjoined)
    return _break_a_receptacle(rng, draft)


def _add_stuck_door(rng: Random, draft: HomeDraft, unjoined: list[tuple[str, str]]) -> HomeDraft:
    """Add a door that never opens between two unjoined rooms, from the starting room if possible."""
    # Always having the last number would give the stuck door away. So it gets a random number, and any door
    # that had that number gets the last.
    door_count = len(draft.layout.doors) + 1
    name = f"door {pick(rng, range(1, door_count + 1))}"
    doors = tuple(
        replace(door, name=f"door {door_count}") if door.name == name else door for door in draft.layout.doors
    )
    from_start = [pair for pair in unjoined if draft.start in pair]
    stuck_door = Door(name, pick(rng, from_start or unjoined))
    return draft._replace(layout=draft.layout._replace(doors=doors), stuck_door=stuck_door)


def _break_a_receptacle(rng: Random, draft: HomeDraft) -> HomeDraft | None:
    """Break a receptacle without which the draft can still be won, or return None if there is none.

    Receptacles that the witness uses are tried first. Within each group, appliances come first.
    """
    handled = _handled_by_witness(draft)

    def rank(receptacle: Receptacle) -> tuple[bool, bool, float]:
        return receptacle.name not in handled, not receptacle.function, rng.random()

    breakable = [place for place in draft.layout.receptacles if place.function or place.lid == "closed"]
    for receptacle in sorted(breakable, key=rank):
        changed = draft._replace(broken=(receptacle.name,))
        if find_witness(changed):
            return changed
    return None


def _add_glitch(rng: Random, draft: HomeDraft) -> HomeDraft | None:
    """Make one of the places that the witness uses sticky, so that the first try there fails."""
    places = [name for name in _handled_by_witness(draft) if name not in draft.broken]
    return draft._replace(sticky=(pick(rng, places),)) if places else None


def _add_noise(rng: Random, draft: HomeDraft) -> HomeDraft:
    """Make some items overlooked, so that they show only once their receptacle is examined."""
    goal_kinds = {condition.kind for condition in draft.goal}
    items = draft.all_items
    overlooked = []
    for item in items:
        share = _SHARE_OF_GOAL_ITEMS_OVERLOOKED if item.kind in goal_kinds else _SHARE_OF_ITEMS_OVERLOOKED
        if rng.random() < share:
            overlooked.append(item.name)
    if not overlooked:
        overlooked.append(pick(rng, items).name)
    return draft._replace(overlooked=frozenset(overlooked))


def _add_decoy(rng: Random, draft: HomeDraft, split: str) -> HomeDraft | None:
    """Add one or two notes on the witness's way, each of which orders some other chore."""
    named = {kind for chore in draft.chores for kind in (chore.item, chore.place)}
    other_items = {kind: of_kind for kind, of_kind in draft.items.items() if kind not in named}
    places = shuffled(rng, [draft.start, *_handled_by_witness(draft)])
    places = [place for place in places if word_of(place) != "door"][: pick(rng, range(_MAX_DECOYS)) + 1]
    notes: list[tuple[str, str]] = []
    for _ in range(len(other_items)):
        chores = draw_chores(rng, draft._replace(items=other_items), pick(rng, _DECOY_TASKS))
        if chores:
            plain_draft = draft._replace(chores=chores, phrasing="direct", branches=(), omission=None)
            order = instruction(plain_draft).removesuffix(".")
            # The wording has its own random numbers, since the test splits draw it from another list.
            notes.append((places[len(notes)], decoy_text(Random(rng.random()), split, order)))
        if len(notes) == len(places):
            break
    return draft._replace(notes=tuple(notes)) if notes else None


def _add_ambiguity(rng: Random, draft: HomeDraft) -> HomeDraft | None:
    """Have the user say "the mug" or "the desk" where the home has several, and mean one of them."""
    for omission in shuffled(rng, _possible_omissions(draft)):
        changed = draft._replace(omission=omission)
        if instruction(changed) != instruction(changed, in_full=True):  # A user's own pattern may not say it.
            return changed
    return None


def _possible_omissions(draft: HomeDraft) -> Iterator[Omission]:
    places = [chore.place for chore in draft.chores] + [branch.other.place for branch in draft.branches]
    for number, (chore, condition) in enumerate(zip(draft.chores, draft.goal, strict=False)):
        items = draft.items[chore.item]
        # "The clean mug" would name a mug that is clean already.
        if len(items) > 1 and condition.count == 1 and not condition.states:
            yield from (Omission(number, "kind", item.name) for item in items)
        of_kind = [place for place in draft.layout.receptacles if place.kind == condition.place]
        targets = [place for place in of_kind if condition.room in (None, word_of(place.room))]
        if len(targets) > 1 and places.count(chore.place) == 1:
            yield from (Omission(number, "place", place.name) for place in targets)


def _handled_by_witness(draft: HomeDraft) -> list[str]:
    witness = find_witness(draft)
    return witness.handled if witness else []
