"""Writes down commands that win a draft. `kernels/witness.py` finds the moves."""

from typing import NamedTuple

from ...core.jit import Array
from ...envs.household.arrays import NOTHING, Verb
from ...envs.household.scenario import word_of
from ...envs.household.wording import TREAT, VERB_KEYS, load_wording
from .draft import HomeDraft
from .draft_records import Scratch, write_draft
from .kernels.generate import rewrite_witness
from .tables import compiled

_SCRATCH = Scratch()
_HANDLES_A_PLACE = ("open", "take", "put", TREAT)
_NEEDS_ITEM_IN_VIEW = ("take", "slice", "use")


class Witness(NamedTuple):
    """A way to win."""

    commands: list[str]
    handled: list[str]
    """The receptacles and doors at which the commands open, take, put or treat something, in order."""


def find_witness(draft: HomeDraft) -> Witness | None:
    """Return a way to win, or None if something that the chores need is missing or broken."""
    write_draft(draft, _SCRATCH.drafts)
    if not rewrite_witness(compiled(draft.catalogue).tables, _SCRATCH.drafts):
        return None
    return read_witness(draft, _SCRATCH.drafts)


def read_witness(draft: HomeDraft, drafts: Array) -> Witness:
    """Spell the moves that a kernel found for a draft, and add the commands that its surprises call for."""
    layout, items = draft.layout, draft.all_items
    patterns = load_wording(draft.catalogue.preset or "afield").commands
    treatments = draft.catalogue.treatment_table.treatments
    doors = sorted(layout.doors, key=lambda door: max(map(layout.rooms.index, door.rooms)))
    places = (*layout.receptacles, *doors)

    commands = [f"ask which {word_of(draft.omission.meant)} do you mean?"] if draft.omission else []
    handled: list[str] = []
    unnoticed = {item.name: item.places[0] for item in items if item.name in draft.overlooked}
    held = ""
    for verb, target, number in drafts[0]["moves"][: drafts[0]["move_count"]].tolist():
        key = VERB_KEYS[verb]
        if key == "enter":
            commands.append(patterns[key].format(beyond=layout.rooms[target]))
            continue
        place = places[target].name
        item = "" if number == NOTHING else items[number].name
        if key in _NEEDS_ITEM_IN_VIEW and item in unnoticed:
            commands.append(patterns["inspect"].format(place=place))
            unnoticed = {name: start for name, start in unnoticed.items() if start != place}
        word = treatments[verb - Verb.TREAT].verb if key == TREAT else ""
        commands.append(patterns[key].format(place=place, item=item, blade=held, verb=word))
        if key == "take":
            held = item
        if key in _HANDLES_A_PLACE and place not in handled:
            handled.append(place)
            if place in draft.sticky:  # The first try there fails.
                commands.append(commands[-1])
    return Witness(commands, handled)
