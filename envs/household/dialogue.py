"""What the text and facts views share: listing the admissible commands, and explaining refusals."""

import threading
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from . import rules
from .arrays import AGENT_HELD, NOTHING, Homes, Move, Verb
from .packing import places_of
from .parser import UnclearCommand, parser_for
from .rules import Refusal
from .scenario import HouseholdScenario
from .sight import Sight, sight_of
from .wording import TREAT, VERB_KEYS, load_wording

REFUSED: Move = Verb.UNKNOWN.value, NOTHING, NOTHING
"""A move that the rules always refuse. It is played for a bad command, which must still cost a step."""
_GO = Verb.GO.value


class _Numbers(threading.local):
    """Where a kernel lists moves or items. Making an array each time would take longer than the kernel."""

    def __init__(self) -> None:
        self.array = np.zeros(rules.MAX_LEGAL_MOVES, np.int64)
        self.view = self.array.data


NUMBERS = _Numbers()


class _Trips(NamedTuple):
    """The commands that go to each place in a room. They never change, and are most of all commands."""

    commands: dict[str, int]
    """Each with its move's code. They are sorted, so that sorting all the admissible ones is quick."""
    by_spot: dict[int, list[str]]


class HouseholdDialogue(ABC):
    """Translates between one scenario's moves and commands. It keeps no state of an episode.

    The arrays that its methods take are a batch of one home.
    """

    def __init__(self, scenario: HouseholdScenario) -> None:
        self.scenario = scenario
        self.places = places_of(scenario)
        self.wording = load_wording(scenario.wording)
        self.table = scenario.treatment_table
        self.place_names = [place.name for place in self.places]
        self.item_names = [item.name for item in scenario.items]
        self._spellings: dict[int, str] = {}
        self._trips_by_room: dict[int, _Trips] = {}

    @abstractmethod
    def spell(self, verb: int, place: int, item: int) -> str:
        """Return this view's command for a move."""

    def verb_name(self, verb: int) -> str:
        """Return the word for a verb's number, such as "open" or "heat"."""
        if VERB_KEYS[verb] == TREAT:
            return self.table.treatments[verb - Verb.TREAT].verb
        return VERB_KEYS[verb]

    def commands(self, arrays: Homes) -> dict[str, int]:
        """Return the commands that would not be refused, each with its move's code. Do not change them."""
        count, room, spot = rules.list_legal_moves(arrays, NUMBERS.array)
        if room not in self._trips_by_room:
            self._trips_by_room[room] = self._list_trips(arrays, room)
        return self._commands_at(room, spot, NUMBERS.view[:count].tobytes())

    @lru_cache(maxsize=16)  # noqa: B019
    def _commands_at(self, room: int, spot: int, codes: bytes) -> dict[str, int]:
        """The commands for some int64 codes, and for going anywhere in a room but to the agent's spot.

        The latest are cached, since many steps change nothing or lead back to an earlier spot.
        """
        trips = self._trips_by_room[room]
        commands = trips.commands.copy()
        for command in trips.by_spot.get(spot, ()):
            del commands[command]
        for code in memoryview(codes).cast("q"):
            commands[self._spellings.get(code) or self._spell_anew(code)] = code
        return commands

    def _list_trips(self, arrays: Homes, room: int) -> _Trips:
        """Return a room's trips."""
        _, first, end = arrays.rooms.item(room)
        commands = {}
        by_spot: dict[int, list[str]] = {}
        for place, spot in enumerate(arrays.places["spot"][0, first:end].tolist(), first):
            command = self.spell(_GO, place, NOTHING)
            commands[command] = rules.encode_move(_GO, place, NOTHING)
            by_spot.setdefault(spot, []).append(command)
        return _Trips(dict(sorted(commands.items())), by_spot)

    def _spell_anew(self, code: int) -> str:
        """Return the command for a move's code, and cache it."""
        spelling = self.spell(*rules.decode_move(code))
        self._spellings[code] = spelling
        return spelling

    def sight(self, homes: Homes) -> Sight:
        """Return what the agent sees."""
        return sight_of(self.scenario, self.places, homes)

    def interpret(self, command: str, homes: Homes) -> tuple[Move, str]:
        """Parse a loosely typed command. Return (its move, "") if that is legal, or else (REFUSED, why)."""
        try:
            verb, place, item, item_phrase = parser_for(self.table).parse(command, self.sight(homes))
        except UnclearCommand as unclear:
            verbs = self.table.verbs_in_words()
            return REFUSED, self.wording.reason(unclear.why, verbs, unclear.place, unclear.item)
        why = rules.refusal_code(homes, int(verb), place, item)
        if why:
            place_name = "" if place == NOTHING else self.places[place].name
            item_name = item_phrase if item == NOTHING else self.scenario.items[item].name
            return REFUSED, self.wording.reason(Refusal(why), self.verb_name(verb), place_name, item_name)
        if verb == Verb.SLICE:
            blade = homes.agent.item()[AGENT_HELD]
            return (int(verb), blade, item), ""
        return (int(verb), place, item), ""
