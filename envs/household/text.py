"""The text view: commands in, sentences out."""

import numpy as np

from ...core.jit import Array
from . import rules
from .arrays import NOTHING, Homes, Verb
from .sight import instruction_so_far, state_names
from .speaker import REFUSED, VERB_NAMES, Speaker

_SLICE = Verb.SLICE.value


class TextView(Speaker):
    def spell(self, verb: int, place: int, item: int) -> str:
        command, items = self.wording.commands[VERB_NAMES[verb]], self.scenario.items
        if verb == _SLICE:
            return command.format(item=items[item].name, blade=items[place].name)
        return command.format(
            item=items[item].name, place=self.places[place].name, beyond=self.places[place].leads_to
        )

    def opening(self, arrays: Homes) -> str:
        return self._reply("opening", arrays, NOTHING, NOTHING)

    def step(self, arrays: Homes, status: Array, command: str, admissible: dict[str, int]) -> tuple[str, str]:
        if (code := admissible.get(command.strip())) is not None:
            move, why = rules.decode(code), ""
        else:
            move, why = self.interpret(command, arrays)
            if self.wording.strict and not why:
                move, why = REFUSED, self.wording.reason("inexact", item=self.spell(*move))
        failed = rules.step(arrays, status, *move)
        if why:
            return self.wording.refused.format(reason=why), why
        return self._reply(VERB_NAMES[move[0]] + "_fails" * failed, arrays, move[1], move[2]), ""

    def _reply(self, key: str, homes: Homes, place: int, item: int) -> str:
        replies, fields = self.wording.replies, _Fields(self, homes, place, item)
        if key == "examine":
            has = {*self.scenario.items[item].traits, *state_names(homes.states.item(item))}
            return next(one.say for one in self.wording.descriptions if one.needs <= has).format_map(fields)
        if key in ("look", "opening") and homes.agent.item()[1] != NOTHING:
            key += "_facing"
        elif key == "inventory" and homes.agent.item()[2] == NOTHING:
            key += "_empty"
        return replies[key].format_map(fields)


class _Fields:
    """The fields of a wording's sentences: a method each, so that only those used are worked out."""

    __slots__ = ("_homes", "_item", "_narrator", "_place")

    def __init__(self, narrator: TextView, homes: Homes, place: int, item: int) -> None:
        self._narrator, self._homes, self._place, self._item = narrator, homes, place, item

    def __getitem__(self, field: str) -> str:
        text: str = getattr(self, field)()
        return text

    def instruction(self) -> str:
        return self._narrator.scenario.instruction

    def answer(self) -> str:
        return instruction_so_far(self._narrator.scenario, self._homes)

    def room_note(self) -> str:
        return self._note(self.room())

    def place_note(self) -> str:
        return self._note(self.place())

    def _note(self, name: str) -> str:
        note = self._narrator.scenario.notes.get(name)
        return self._narrator.wording.replies["note"].format(note=note) if note else ""

    def place(self) -> str:
        return self._narrator.places[self._place].name

    def spot(self) -> str:
        return self._narrator.places[self._place].spot

    def beyond(self) -> str:
        return self._narrator.places[self._place].leads_to

    def item(self) -> str:
        return self._narrator.scenario.items[self._item].name

    def blade(self) -> str:
        return self._narrator.scenario.items[self._place].name

    def described(self) -> str:
        return self._items([self._item])

    def holds(self) -> str:
        return self._names(list(self._narrator.scenario.items[self._item].holds))

    def held(self) -> str:
        return self._items([self._homes.agent.item()[2]])

    def contents(self) -> str:
        place = self._narrator.places[self._place]
        if self._homes.closed.item(self._place):
            key = "closed"
        else:
            key = "open_door" if place.leads_to else "bare" if place.lid == "none" else "opened"
        return self._narrator.wording.replies[key].format_map(self)

    def items(self) -> str:
        found = np.empty(len(self._narrator.scenario.items), np.int64)
        return self._items(found[: rules.inside(self._homes.placements, self._place, found)].tolist())

    def room(self) -> str:
        return self._narrator.scenario.rooms[int(self._homes.agent.item()[0])]

    def furniture(self) -> str:
        places = self._narrator.places
        return self._names([places[number].name for number in self._in_room() if not places[number].leads_to])

    def ways_out(self) -> str:
        return (
            self._narrator.wording.replies["ways_out"].format_map(self)
            if self._narrator.scenario.doors
            else ""
        )

    def doors(self) -> str:
        doors = [
            (number, place) for number in self._in_room() if (place := self._narrator.places[number]).leads_to
        ]
        return self._narrator.wording.listing.join(
            [
                f"{door.name} to {door.leads_to} ({'closed' if self._homes.closed.item(number) else 'open'})"
                for number, door in doors
            ]
        )

    def facing(self) -> str:
        return self._narrator.wording.listing.join(
            [self._narrator.places[place].name for place in self._at_hand()]
        )

    def at_hand(self) -> str:
        sentence = self._narrator.wording.replies["at_hand"]
        each = (_Fields(self._narrator, self._homes, place, NOTHING) for place in self._at_hand())
        return "".join(map(sentence.format_map, each))

    def beside(self) -> str:
        """ALFWorld lists an item that lies here once for each receptacle here that it was taken from."""
        placements, left = self._homes.placements[0], self._homes.left[0]
        lying = dict.fromkeys(placements["item"][placements["spot"] == self._homes.agent.item()[1]].tolist())
        here = self._at_hand()
        return self._items(
            [item for item in lying for place in here if left.item(item, place >> 3) >> (place & 7) & 1]
        )

    def _in_room(self) -> range:
        return range(*self._homes.rooms.item(self._homes.agent.item()[0])[1:])

    def _at_hand(self) -> list[int]:
        places: list[int] = (
            (self._homes.places["spot"][0] == self._homes.agent.item()[1]).nonzero()[0].tolist()
        )
        return places

    def _names(self, names: list[str]) -> str:
        listing = self._narrator.wording.listing
        return listing.join([listing.article + name for name in names])

    def _items(self, numbers: list[int]) -> str:
        items, states = self._narrator.scenario.items, self._homes.states
        if self._narrator.wording.listing.shows_states:
            return self._names([items[number].name + _NOTES[states.item(number)] for number in numbers])
        return self._names([items[number].name for number in numbers])


_NOTES = [f" ({', '.join(state_names(states))})" if states else "" for states in range(32)]
