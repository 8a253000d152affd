"""Says in words what a numbered action of the tensor view does. tensors.py says how they are numbered."""

from functools import lru_cache

from ..episode import pack
from .arrays import FIRST_OWN_TREATMENT, NOTHING, Homes, Verb
from .dialogue import HouseholdDialogue
from .scenario import HouseholdScenario
from .sight import Sight
from .tensors import HERE_VERBS, PLACE_VERBS, PLAIN_VERBS, HouseholdTensors

_PLAIN_MOVES = (Verb.LOOK, Verb.ASK)


def action_name(scenario: HouseholdScenario, homes: Homes, action: int) -> str:
    """Return the text command for an action in a batch of one, or "" for an empty row or a spare verb."""
    words = pack(scenario).text
    assert isinstance(words, HouseholdDialogue)
    sight = words.sight(homes)
    place_rows, here_rows, object_rows = _rows_of(scenario)
    if action < PLAIN_VERBS:
        return words.spell(_PLAIN_MOVES[action], NOTHING, NOTHING) if action < len(_PLAIN_MOVES) else ""
    action -= PLAIN_VERBS
    if action < PLACE_VERBS * place_rows:
        return _name_on_place(words, sight, *divmod(action, place_rows))
    action -= PLACE_VERBS * place_rows
    if action < HERE_VERBS * here_rows:
        return _name_at_hand(words, sight, homes, *divmod(action, here_rows))
    action -= HERE_VERBS * here_rows
    return _name_on_object(words, sight, *divmod(action, object_rows))


@lru_cache(maxsize=1)
def _rows_of(scenario: HouseholdScenario) -> list[int]:
    """How many rows the tables `places`, `here` and `objects` have."""
    first_state = pack(scenario).arrays
    tables, _masks = HouseholdTensors([first_state]).observe(first_state)
    return [tables[name].shape[1] for name in ("places", "here", "objects")]


def _name_on_place(words: HouseholdDialogue, sight: Sight, verb_offset: int, row: int) -> str:
    if row >= len(sight.places):
        return ""
    number = list(sight.places)[row]
    verb = Verb.GO + verb_offset
    if verb == Verb.ENTER and not sight.places[number].leads_to:
        return f"go through {sight.places[number].name}"
    return words.spell(verb, number, NOTHING)


def _name_at_hand(words: HouseholdDialogue, sight: Sight, homes: Homes, verb_offset: int, row: int) -> str:
    if row >= len(sight.at_hand):
        return ""
    number = sight.at_hand[row]
    verb = Verb.OPEN + verb_offset
    if verb == FIRST_OWN_TREATMENT:  # It stands for whichever added treatment the place does.
        verb = homes.places["treatment"].item(number)
        if verb < FIRST_OWN_TREATMENT:
            return ""
    if verb < Verb.PUT:
        return words.spell(verb, number, NOTHING)
    if sight.held is None:
        return f"{words.verb_name(verb)} nothing at {sight.places[number].name}"
    return words.spell(verb, number, sight.held.number)


def _name_on_object(words: HouseholdDialogue, sight: Sight, verb_offset: int, row: int) -> str:
    objects = [(number, item) for number, items in sight.contents.items() for item in items]
    verb = Verb.TAKE + verb_offset
    if row >= len(objects) or verb > Verb.SLICE:
        return ""
    number, item = objects[row]
    if verb != Verb.SLICE:
        return words.spell(verb, number, item.number)
    if sight.held is None:
        return f"slice {item.name}"
    return words.spell(verb, sight.held.number, item.number)  # A slice's move has the blade for its place.
