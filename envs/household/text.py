"""The text view: commands in, sentences out."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from operator import attrgetter

import numpy as np

from ...core.jit import Array
from . import rules
from .arrays import AGENT_HELD, AGENT_ROOM, AGENT_SPOT, NOTHING, Homes, Move, Verb
from .dialogue import NUMBERS, REFUSED, HouseholdDialogue
from .scenario import HouseholdScenario
from .sight import instruction_so_far
from .treatments import TreatmentTable
from .wording import TREAT, VERB_KEYS, load_wording

_FIELD = re.compile(r"{(\w+)}")
_LAST_VERB_WITHOUT_ITEM = Verb.INSPECT.value
_SLICE = Verb.SLICE.value
_REPLIES_WITH_VARIANTS = frozenset(("examine", "look", "inventory"))


class TextView(HouseholdDialogue):
    """Carries out typed commands, and replies in the scenario's wording."""

    def __init__(self, scenario: HouseholdScenario) -> None:
        super().__init__(scenario)
        self.listing = self.wording.listing
        self.notes = scenario.notes
        self.labels = scenario.labels
        self.state_suffixes = _state_suffixes(self.table)
        self._command_patterns = self.wording.commands
        self.reply_fillers = _reply_fillers(scenario.wording)
        self.furniture_phrases: dict[range, str] = {}
        """The phrase that lists a room's receptacles, by the numbers of its places, once it is known."""

    def spell(self, verb: int, place: int, item: int) -> str:
        """Return the command for a move."""
        key = VERB_KEYS[verb]
        pattern = self._command_patterns[key]
        if verb <= _LAST_VERB_WITHOUT_ITEM:
            return _spelled(pattern, self.place_names[place], self.places[place].leads_to)
        if key == "slice":
            return pattern.format(item=self.item_names[item], blade=self.item_names[place])
        word = self.verb_name(verb) if key == TREAT else ""
        return pattern.format(verb=word, item=self.item_names[item], place=self.place_names[place])

    def opening(self, arrays: Homes) -> str:
        """Return the first observation: the room and the task."""
        return self._reply_that_suits("opening", arrays, Verb.LOOK, NOTHING, NOTHING)

    def step(self, arrays: Homes, status: Array, command: str, admissible: dict[str, int]) -> tuple[str, str]:
        """Carry out any string. Return the reply, and why the command did nothing (or "")."""
        code = admissible.get(command)
        if code is not None:  # A short cut for the usual case.
            return self.play(arrays, status, command, rules.decode_move(code), ""), ""
        move, why = self.move_for(command, arrays, admissible)
        return self.play(arrays, status, command, move, why), why

    def move_for(self, command: str, arrays: Homes, admissible: dict[str, int]) -> tuple[Move, str]:
        """Return (a command's move, "") if that is legal, or else (REFUSED, why)."""
        code = admissible.get(command.strip())
        if code is not None:
            return rules.decode_move(code), ""
        move, why = self.interpret(command, arrays)
        if self.wording.strict and not why:
            return REFUSED, self.wording.reason("inexact", item=self.spell(*move))
        return move, why

    def play(self, arrays: Homes, status: Array, command: str, move: Move, why: str) -> str:
        """Make the move that `move_for` gave for a command, and return the reply."""
        verb, place, item = move
        key = VERB_KEYS[verb]
        if key == "ask" and self.scenario.clarification and not self.scenario.clarification.answers(command):
            verb = Verb.LOOK.value  # The user adds nothing, so nothing changes.
        failed = rules.step(arrays, status, verb, place, item)
        if why:
            return self.wording.refused.format(reason=why)
        if failed:
            key += "_fails"
        if key in _REPLIES_WITH_VARIANTS:
            return self._reply_that_suits(key, arrays, verb, place, item)
        return self.reply_fillers[key](_ReplyFields(self, arrays, verb, place, item))

    def _reply_that_suits(self, key: str, homes: Homes, verb: int, place: int, item: int) -> str:
        """Fill in the wording's reply called `key`, or the variant of it that suits the agent's state."""
        fields = _ReplyFields(self, homes, verb, place, item)
        if key == "examine":
            return _filler(self._description_pattern(homes, item))(fields)
        if key in ("look", "opening") and homes.agent.item()[AGENT_SPOT] != NOTHING:
            key += "_facing"
        elif key == "inventory" and homes.agent.item()[AGENT_HELD] == NOTHING:
            key += "_empty"
        return self.reply_fillers[key](fields)

    def _description_pattern(self, homes: Homes, item: int) -> str:
        """The first of the wording's descriptions that fits an item's traits and states."""
        qualities = {*self.scenario.items[item].traits, *self.table.state_names(homes.states.item(item))}
        return next(entry.say for entry in self.wording.descriptions if entry.needs <= qualities)


class _ReplyFields:
    """Fills a wording's replies: `{place}` is the property `place`, and so on.

    Only the fields that a reply uses are worked out.
    """

    __slots__ = ("_homes", "_item", "_place", "_verb", "_view", "place")

    def __init__(self, view: TextView, homes: Homes, verb: int, place: int, item: int) -> None:
        self._view = view
        self._homes = homes
        self._verb = verb
        self._place = place
        self._item = item
        self.place = "" if verb == _SLICE else view.place_names[place]
        """The place's name, which nearly every reply has. A slicing move has its blade there instead."""

    # The task and the verbs.

    @property
    def instruction(self) -> str:
        """The task as it was first given."""
        return self._view.scenario.instruction

    @property
    def answer(self) -> str:
        """What the user says when asked."""
        return instruction_so_far(self._view.scenario, self._homes)

    @property
    def verb(self) -> str:
        """The move's verb."""
        return self._view.verb_name(self._verb)

    @property
    def treatment_verbs(self) -> str:
        """All the verbs that appliances do."""
        return self._view.table.verbs_in_words()

    @property
    def own_treatments(self) -> str:
        """A sentence for each treatment that the home adds, since an agent could not otherwise know it."""
        replies = self._view.wording.replies
        sentences = ""
        for treatment in self._view.table.own:
            removed = "".join(replies["removed_state"].format(state=state) for state in treatment.removes)
            sentences += replies["own_treatment"].format(
                verb=treatment.verb, state=treatment.state, removed=removed
            )
        return sentences

    # The move's place.

    @property
    def spot(self) -> str:
        """The name of the place's spot."""
        return self._view.places[self._place].spot

    @property
    def beyond(self) -> str:
        """The room that the place leads to, if it is a door."""
        return self._view.places[self._place].leads_to

    @property
    def place_note(self) -> str:
        """A sentence that quotes the note at the place, or "" if there is none."""
        return self._note_at(self.place) if self._view.notes else ""

    @property
    def contents(self) -> str:
        """A sentence that says that the place is closed, or is an open door, or else lists its items."""
        place = self._view.places[self._place]
        if place.lid != "none" and self._homes.closed.item(self._place):
            key = "closed"
        elif place.leads_to:
            key = "open_door"
        elif place.lid == "none":
            key = "bare"
        else:
            key = "opened"
        return self._view.reply_fillers[key](self)

    @property
    def items(self) -> str:
        """The items that show in the place."""
        count = rules.list_items_in(self._homes.placements, self._place, NUMBERS.array)
        return self._list_items(NUMBERS.view[:count]) if count else self._view.listing.empty

    # The move's item, and the agent's hand.

    @property
    def item(self) -> str:
        """The item's name."""
        return self._view.item_names[self._item]

    @property
    def described(self) -> str:
        """The item's name and states."""
        return self._list_items([self._item])

    @property
    def holds(self) -> str:
        """What is inside the item, if it is hollow."""
        return self._list_names(list(self._view.scenario.items[self._item].holds))

    @property
    def blade(self) -> str:
        """The blade that sliced the item. A slicing move has the blade's number where its place would be."""
        return self._view.item_names[self._place]

    @property
    def held(self) -> str:
        """The name and states of the item in hand."""
        return self._list_items([self._homes.agent.item()[AGENT_HELD]])

    # The agent's room and spot.

    @property
    def room(self) -> str:
        """The room's name."""
        return self._view.scenario.rooms[int(self._homes.agent.item()[AGENT_ROOM])]

    @property
    def room_note(self) -> str:
        """A sentence that quotes the note in the room, or "" if there is none."""
        return self._note_at(self.room)

    @property
    def furniture(self) -> str:
        """The room's receptacles."""
        numbers, phrases = self._places_in_room(), self._view.furniture_phrases
        if numbers not in phrases:
            places = self._view.places[numbers.start : numbers.stop]
            phrases[numbers] = self._list_names([place.name for place in places if not place.leads_to])
        return phrases[numbers]

    @property
    def ways_out(self) -> str:
        """A sentence about the doors, in a home that has any."""
        if not self._view.scenario.doors:
            return ""
        return self._view.reply_fillers["ways_out"](self)

    @property
    def doors(self) -> str:
        """The room's doors, with where each leads and whether it is open."""
        entries = []
        for number in reversed(self._places_in_room()):  # Doors come last.
            place = self._view.places[number]
            if not place.leads_to:
                break
            state = "closed" if self._homes.closed.item(number) else "open"
            entries.append(f"{place.name} to {place.leads_to} ({state})")
        return self._view.listing.join(entries[::-1])

    @property
    def facing(self) -> str:
        """The names of the places at hand."""
        names = self._view.place_names
        return self._view.listing.join([names[number] for number in self._places_at_hand()])

    @property
    def at_hand(self) -> str:
        """A sentence about each place at hand."""
        fill = self._view.reply_fillers["at_hand"]
        sentences = ""
        for place in self._places_at_hand():
            sentences += fill(_ReplyFields(self._view, self._homes, self._verb, place, NOTHING))
        return sentences

    @property
    def beside(self) -> str:
        """The items that ALFWorld's `look` lists as next to the agent.

        An item that lies at the agent's spot is listed once for each receptacle there that it was taken from.
        """
        taken_from = self._homes.taken_from[0]
        if not np.count_nonzero(taken_from):
            return self._list_items([])
        placements = self._homes.placements[0]
        lies_here = placements["spot"] == self._homes.agent.item()[AGENT_SPOT]
        at_hand = self._places_at_hand()
        listed = []
        for item in dict.fromkeys(placements["item"][lies_here].tolist()):
            for place in at_hand:
                byte, bit = divmod(place, 8)
                if taken_from.item(item, byte) & (1 << bit):
                    listed.append(item)
        return self._list_items(listed)

    def _note_at(self, name: str) -> str:
        note = self._view.notes.get(name)
        return self._view.wording.replies["note"].format(note=note) if note else ""

    def _places_in_room(self) -> range:
        _, first, end = self._homes.rooms.item(self._homes.agent.item()[AGENT_ROOM])
        return range(first, end)

    def _places_at_hand(self) -> list[int]:
        places = []
        place = self._homes.agent.item()[AGENT_SPOT]
        while place != NOTHING:
            places.append(place)
            place = self._homes.places["next_here"].item(place)
        return places

    def _list_names(self, names: list[str]) -> str:
        return self._view.listing.join_with_articles(names)

    def _list_items(self, numbers: Iterable[int]) -> str:
        view = self._view
        names = []
        for number in numbers:
            name = shown = view.item_names[number]
            if view.listing.shows_states:
                shown += view.state_suffixes[self._homes.states.item(number)]
                if name in view.labels:
                    shown += f" [{view.labels[name]}]"
            names.append(shown)
        return view.listing.join_with_articles(names)


@lru_cache(maxsize=4096)  # Homes have many names in common.
def _spelled(pattern: str, place: str, beyond: str) -> str:
    return pattern.format(place=place, beyond=beyond)


@cache
def _reply_fillers(wording: str) -> dict[str, Callable[[_ReplyFields], str]]:
    return {key: _filler(reply) for key, reply in load_wording(wording).replies.items()}


@cache
def _filler(pattern: str) -> Callable[[_ReplyFields], str]:
    """A function that fills in a pattern. It reads the pattern once, which `str.format` does at each call."""
    names = _FIELD.findall(pattern)
    if not names:
        return lambda _: pattern
    template = _FIELD.sub("%s", pattern.replace("%", "%%"))
    values_of = attrgetter(*names)
    return lambda fields: template % values_of(fields)


@lru_cache(maxsize=256)
def _state_suffixes(table: TreatmentTable) -> list[str]:
    """For each set of state bits, what follows an item's name, such as " (hot, sliced)"."""
    suffixes = [""]
    for bits in range(1, 1 << len(table.states)):
        suffixes.append(f" ({', '.join(table.state_names(bits))})")
    return suffixes
