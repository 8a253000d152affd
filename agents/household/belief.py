"""What the planner has learned of one home, from the replies to its own commands."""

import re
from dataclasses import dataclass, field

from ...envs.household.scenario import word_of
from ...planners.task import Fact
from ..reasoner import Association
from .knowledge import A_LOOK, A_VISIT

_NAME = r"[a-z]+ \d+"
_DOOR = re.compile(rf"({_NAME}) to ({_NAME}) \((open|closed)\)")
_ITEM = re.compile(rf"({_NAME})(?: \(([a-z, ]+)\))?")
_AT = re.compile(
    rf"(?:You arrive at loc \d+\. )?(?:You (go to|arrive at|open|close|look at)|The|On) (?:the )?({_NAME})"
)
_DEED = re.compile(
    rf"You (take|pick up|move|put|heat|cool|clean|slice|turn on)d? (?:the )?({_NAME})(?:\D+ ({_NAME}))?\."
)
_VERBS = {"pick up": "take", "move": "put", "turn on": "use"}
_GIVES = {"heat": "hot", "cool": "cold", "clean": "clean", "slice": "sliced", "use": "on"}
_UNDOES = {"heat": "cold", "cool": "hot"}


@dataclass
class Place:
    name: str
    room: str
    spot: str
    closed: bool | None = None
    """None until the agent has been there."""
    contents: list[str] | None = None
    examined: bool = False

    @property
    def kind(self) -> str:
        return word_of(self.name)


@dataclass
class Door:
    rooms: tuple[str, str]
    closed: bool


@dataclass
class Belief:
    room: str = "room 1"
    spot: str = ""
    held: str = ""
    visited: list[str] = field(default_factory=list)
    places: dict[str, Place] = field(default_factory=dict)
    doors: dict[str, Door] = field(default_factory=dict)
    states: dict[str, set[str]] = field(default_factory=dict)
    """For each item seen so far."""
    seen_in: set[tuple[str, str]] = field(default_factory=set)
    """Kinds of item, each with a kind of receptacle that held one."""
    failed: set[tuple[str, str]] = field(default_factory=set)
    """What lessons rule out: a verb with the place or item that it fails on, or an item with a place."""
    hides: dict[str, set[str]] = field(default_factory=dict)
    """Receptacles that showed more when examined, with the kinds that they showed."""
    glances_suffice: bool = False
    """Whether it takes for granted that a glance shows all."""
    findings: list[Association] = field(default_factory=list)
    wording: str = "alfworld"
    """Whose commands to speak. afield's own homes take ALFWorld's too."""

    def read_room(self, text: str) -> None:
        if named := re.search(rf"You are in ({_NAME})\.", text):
            self.room = named[1]
        self.spot = ""
        for door, beyond, state in _DOOR.findall(text):
            self.doors[door] = Door((self.room, beyond), state == "closed")
        listing = re.search(r"[Aa]round you, you see ([^.]*)", text)
        for name in re.findall(_NAME, listing[1] if listing else ""):
            self.places.setdefault(name, Place(name, self.room, name))
        if self.room not in self.visited:
            self.visited.append(self.room)
            kinds = dict.fromkeys(place.kind for place in self.places.values() if place.room == self.room)
            self.findings += [(kind, word_of(self.room)) for kind in (A_VISIT, *kinds)]

    def update(self, action: Fact, reply: str) -> bool:
        """Take in the reply to an action. Return whether it told anything new."""
        verb, *names = action
        if verb == "enter":
            new = names[2] not in self.visited
            self.read_room(reply)
            return new
        if verb in ("go", "open", "inspect"):
            return self._read_place(names[0], reply, closely=verb == "inspect")
        if verb in ("take", "put"):
            contents = [item for item in self.places[names[1]].contents or () if item != names[0]]
            self.places[names[1]].contents = contents + names[:1] * (verb == "put")
            self.held = names[0] if verb == "take" else ""
        elif verb in _GIVES:
            self.states[names[0]] = self.states[names[0]] - {_UNDOES.get(verb)} | {_GIVES[verb]}
        return False

    def overhear(self, reply: str) -> None:
        """Take in the reply to another's command. However that was worded, the reply says what it did."""
        if reply.startswith("You are in ") and "Around you, you see" in reply:
            self.read_room(reply)
            for name, contents in re.findall(rf"You are at ({_NAME})\.(.*?)(?= You are at |$)", reply):
                self._read_place(name, contents, closely=False)
        elif deed := _DEED.match(reply):
            verb, item, place = _VERBS.get(deed[1], deed[1]), deed[2], deed[3]
            self.states.setdefault(item, set())
            if verb in ("take", "put") and place not in self.places:
                self.held = item if verb == "take" else ""
            else:
                self.update((verb, item, place), reply)
        elif (at := _AT.match(reply)) and (at[2] in self.places or at[2] in self.doors):
            self._read_place(at[2], "is closed" if at[1] == "close" else reply, closely=at[1] == "look at")

    def overlooked(self, action: Fact, reply: str) -> list[str]:
        """What examining a receptacle shows that the glance before did not."""
        place = self.places.get(action[-1])
        if action[0] != "inspect" or place is None or place.contents is None:
            return []
        return [item for item, _ in _listed(reply) if item not in place.contents]

    def _read_place(self, name: str, reply: str, closely: bool) -> bool:
        if "You arrive at loc " in reply:
            self.wording = "alfworld-put"
        if name in self.doors:
            self.spot, self.doors[name].closed = name, "is closed" in reply
            return False
        place = self.places[name]
        self.spot = place.spot
        before = place.closed, place.contents, place.examined
        place.closed = "is closed" in reply
        if not place.closed:
            listed = _listed(reply)
            self.findings += [(A_LOOK, place.kind)] * (place.contents is None)
            for kind in dict.fromkeys(word_of(item) for item, _ in listed if item not in self.states):
                self.findings += [(kind, place.kind), (kind, word_of(place.room))]
            place.contents, place.examined = [item for item, _ in listed], place.examined or closely
            for item, states in listed:
                self.states.setdefault(item, set()).update(re.findall("[a-z]+", states))
                self.seen_in.add((word_of(item), place.kind))
        return before != (place.closed, place.contents, place.examined)

    def read_refusal(self, action: Fact) -> None:
        verb, *names = action
        if verb == "go" and names[0] in self.places:
            # Only a place that is in reach already cannot be gone to.
            old, self.spot = self.places[names[0]].spot, self.spot or names[0]
            for place in self.places.values():
                place.spot = self.spot if place.spot == old else place.spot
        elif verb == "open" and names[0] in self.places:
            self.places[names[0]].closed = False

    def usable_doors(self) -> dict[str, Door]:
        return {name: door for name, door in self.doors.items() if ("open", name) not in self.failed}

    def travel(self) -> dict[str, int]:
        """The steps to each room that is known of."""
        steps = {self.room: 0}
        for _ in self.doors:
            for door in self.usable_doors().values():
                for here, there in (door.rooms, door.rooms[::-1]):
                    if here in steps:
                        through = steps[here] + (3 if door.closed else 1)
                        steps[there] = min(steps.get(there, through), through)
        return steps


def _listed(reply: str) -> list[tuple[str, str]]:
    return _ITEM.findall(reply.partition("you see ")[2])
