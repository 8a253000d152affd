"""What the text view and the facts view share: the admissible commands, and why another is refused."""

from abc import ABC, abstractmethod

import numpy as np

from . import rules
from .arrays import NOTHING, Homes, Verb
from .commands import Unclear, read
from .packing import places_of
from .rules import Refusal
from .scenario import HouseholdScenario
from .sight import Sight, sight_of
from .wording import load_wording

Move = tuple[int, int, int]
"""A verb, a place and an item."""
REFUSED: Move = Verb.UNKNOWN.value, NOTHING, NOTHING
VERB_NAMES = [verb.name.lower() for verb in Verb]


class Speaker(ABC):
    def __init__(self, scenario: HouseholdScenario) -> None:
        self.scenario, self.places = scenario, places_of(scenario)
        self.wording = load_wording(scenario.wording)
        placements = sum([len(item.places) for item in scenario.items])
        self._most_moves = 5 + 9 * len(self.places) + 3 * len(scenario.items) + placements
        self._spellings: dict[int, str] = {}

    @abstractmethod
    def spell(self, verb: int, place: int, item: int) -> str: ...

    def _learn(self, code: int) -> str:
        self._spellings[code] = spelling = self.spell(*rules.decode(code))
        return spelling

    def commands(self, arrays: Homes) -> dict[str, int]:
        found = np.empty(self._most_moves, np.int64)
        codes = found[: rules.legal(arrays, found)].tolist()
        known = self._spellings.get
        return {known(code) or self._learn(code): code for code in codes}

    def sight(self, homes: Homes) -> Sight:
        return sight_of(self.scenario, self.places, homes)

    def interpret(self, command: str, homes: Homes) -> tuple[Move, str]:
        """The move that a loosely typed command clearly means, or the reason that there is none."""
        try:
            verb, place, item, said = read(command, self.sight(homes))
        except Unclear as unclear:
            return REFUSED, self.wording.reason(unclear.why, "", unclear.place, unclear.item)
        if why := rules.check(homes, int(verb), place, item):
            place_name = self.places[place].name if place >= 0 else ""
            item_name = self.scenario.items[item].name if item >= 0 else said
            return REFUSED, self.wording.reason(Refusal(why), VERB_NAMES[verb], place_name, item_name)
        return (int(verb), homes.agent.item()[2] if verb == Verb.SLICE else place, item), ""
