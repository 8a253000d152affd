"""What the planner has learned of one home, from the replies to commands."""

import re
from dataclasses import dataclass, field

from ...envs.household.scenario import word_of
from ...envs.household.treatments import ON, SLICED, Treatment, TreatmentTable, treatment_table
from ...planners.task import Fact
from ..reasoner import Association
from .priors import A_LOOK, A_VISIT

NAME = r"[a-z]+ \d+"
"""The pattern of a name, such as "mug 1"."""
_DOOR = re.compile(rf"({NAME}) to ({NAME}) \((open|closed)\)")
_ITEM_AND_STATES = re.compile(rf"({NAME})(?: \(([a-z, ]+)\))?")
_ABOUT_A_PLACE = re.compile(
    r"(?:You arrive at loc \d+\. )?"
    rf"(?:You (?P<verb>go to|arrive at|open|close|look at)|The|On) (?:the )?(?P<place>{NAME})"
)
_ABOUT_AN_ITEM = re.compile(
    rf"You (?P<verb>pick up|turn on|[a-z]+) (?:the )?(?P<item>{NAME})(?:\D+ (?P<place>{NAME}))?\."
)
_OWN_TREATMENT = re.compile(
    r"you can also ([a-z]+) ITEM with PLACE, which makes it ([a-z]+)((?: and not [a-z]+)*)\."
)
_ACTION_OF_REPLY_VERB = {
    "take": "take",
    "pick up": "take",
    "put": "put",
    "move": "put",
    "slice": "slice",
    "sliced": "slice",
    "turn on": "use",
}
_STEPS_THROUGH_OPEN_DOOR = 1
_STEPS_THROUGH_CLOSED_DOOR = 3


@dataclass
class KnownReceptacle:
    """A receptacle that the agent has seen, if only from across its room."""

    name: str
    room: str
    spot: str
    """The name of a receptacle that is in reach whenever this one is. By default, this one's own name."""
    closed: bool | None = None
    """None until the agent has been there."""
    contents: list[str] | None = None
    """None until the agent has seen inside."""
    examined: bool = False

    @property
    def kind(self) -> str:
        """Its name without the number."""
        return word_of(self.name)


@dataclass
class KnownDoor:
    """A door that the agent has seen."""

    rooms: tuple[str, str]
    closed: bool


@dataclass
class Belief:
    """The planner's picture of one home. Rooms, places and items are given by their names in the text."""

    room: str = "room 1"
    spot: str = ""
    held: str = ""
    visited: list[str] = field(default_factory=list)
    places: dict[str, KnownReceptacle] = field(default_factory=dict)
    doors: dict[str, KnownDoor] = field(default_factory=dict)
    states: dict[str, set[str]] = field(default_factory=dict)
    """The states of each item seen so far."""
    seen_in: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a kind of item, and a kind of receptacle in which such an item was seen."""
    failed: set[tuple[str, str]] = field(default_factory=set)
    """What lessons rule out: (verb, a place or item that it fails on), or (item, a place refusing it)."""
    hides: dict[str, set[str]] = field(default_factory=dict)
    """Receptacles that showed more items when examined, each with the kinds of those items."""
    meant: str = ""
    """The item or receptacle that the user has said is meant. No other of its kind will do."""
    glances_suffice: bool = False
    """Whether to assume that a glance (going to a receptacle or opening it) shows all of its items."""
    findings: list[Association] = field(default_factory=list)
    """What was found where, for a memory to count, such as ("mug", "cabinet") or ("mug", "kitchen")."""
    wording: str = "alfworld"
    """The wording in which to give commands. afield's own homes accept ALFWorld's commands too."""
    table: TreatmentTable = field(default_factory=lambda: treatment_table(()))
    """The built-in treatments, and any that the first observation told of."""

    def read_opening(self, text: str) -> None:
        """Take in the first observation, without its task sentence."""
        own = [
            Treatment(verb, state, tuple(removals.split(" and not ")[1:]))
            for verb, state, removals in _OWN_TREATMENT.findall(text)
        ]
        self.table = treatment_table(tuple(own))
        self._read_room(text)

    def update(self, action: Fact, reply: str) -> bool:
        """Take in the reply to an action that worked. Return whether it told anything new."""
        match action:
            case ("enter", _, _, room):
                is_new = room not in self.visited
                self._read_room(reply)
                return is_new
            case ("go" | "open" | "inspect" as verb, place):
                return self._read_place(place, reply, examined=verb == "inspect")
            case ("take", item, place):
                self._remove_from(place, item)
                self.held = item
            case ("put", item, place):
                self._remove_from(place, item).append(item)
                self.held = ""
            case ("slice", item, *_):
                self.states[item].add(SLICED)
            case ("use", item, *_):
                self.states[item].add(ON)
            case (verb, item, _) if verb in self.table.by_verb:
                treatment = self.table.by_verb[verb]
                self.states[item].difference_update(treatment.removes)
                self.states[item].add(treatment.state)
        return False

    def _remove_from(self, place: str, item: str) -> list[str]:
        """Remove an item from a receptacle's contents if it is there, and return the list of contents."""
        contents = [other for other in self.places[place].contents or () if other != item]
        self.places[place].contents = contents
        return contents

    def overhear(self, reply: str) -> None:
        """Take in the reply to another agent's command. The reply alone says what was done."""
        if reply.startswith("You are in ") and "Around you, you see" in reply:
            self._read_room(reply)
            for name, contents in re.findall(rf"You are at ({NAME})\.(.*?)(?= You are at |$)", reply):
                self._read_place(name, contents, examined=False)
        elif not self._overhear_handling(reply):
            self._overhear_place(reply)

    def _overhear_handling(self, reply: str) -> bool:
        """Take in a reply if it tells of something done to an item, and return whether it did."""
        match = _ABOUT_AN_ITEM.match(reply)
        if not match or not (match["verb"] in _ACTION_OF_REPLY_VERB or match["verb"] in self.table.by_verb):
            return False
        verb = _ACTION_OF_REPLY_VERB.get(match["verb"], match["verb"])
        item, place = match["item"], match["place"]
        self.states.setdefault(item, set())
        if verb in ("take", "put") and place not in self.places:
            self.held = item if verb == "take" else ""
        else:
            self.update((verb, item, place), reply)
        return True

    def _overhear_place(self, reply: str) -> None:
        match = _ABOUT_A_PLACE.match(reply)
        if match and (match["place"] in self.places or match["place"] in self.doors):
            description = "is closed" if match["verb"] == "close" else reply
            self._read_place(match["place"], description, examined=match["verb"] == "look at")

    def overlooked(self, action: Fact, reply: str) -> list[str]:
        """Return the items that examining a receptacle shows, and that the glance before did not."""
        place = self.places.get(action[-1])
        if action[0] != "inspect" or place is None or place.contents is None:
            return []
        return [item for item, _ in _listed_items(reply) if item not in place.contents]

    def read_refusal(self, action: Fact) -> None:
        """Take in that an action was refused, where that tells something about the home."""
        verb, name = action[0], action[-1]
        if name not in self.places:
            return
        if verb == "go":  # `go` is refused only for a place already at hand, so it shares the agent's spot.
            old_spot = self.places[name].spot
            self.spot = self.spot or name
            for place in self.places.values():
                if place.spot == old_spot:
                    place.spot = self.spot
        elif verb == "open":
            self.places[name].closed = False

    def will_do(self, name: str) -> bool:
        """Whether an item or a receptacle may serve the goal, given which one the user has said is meant."""
        return name == self.meant or word_of(name) != word_of(self.meant)

    def usable_doors(self) -> dict[str, KnownDoor]:
        """Return the doors that are not known to be stuck."""
        return {name: door for name, door in self.doors.items() if ("open", name) not in self.failed}

    def steps_to_rooms(self) -> dict[str, int]:
        """Return the fewest steps to each room that the known doors lead to."""
        steps = {self.room: 0}
        usable_doors = self.usable_doors().values()
        for _ in range(len(self.doors)):  # No shortest way passes more doors than there are.
            for door in usable_doors:
                door_steps = _STEPS_THROUGH_CLOSED_DOOR if door.closed else _STEPS_THROUGH_OPEN_DOOR
                for here, there in (door.rooms, door.rooms[::-1]):
                    if here in steps:
                        through = steps[here] + door_steps
                        steps[there] = min(steps.get(there, through), through)
        return steps

    def _read_room(self, text: str) -> None:
        named = re.search(rf"You are in ({NAME})\.", text)
        if named:
            self.room = named[1]
        self.spot = ""
        for door, beyond, state in _DOOR.findall(text):
            self.doors[door] = KnownDoor((self.room, beyond), state == "closed")
        furniture = re.search(r"[Aa]round you, you see ([^.]*)", text)
        if furniture:
            for name in re.findall(NAME, furniture[1]):
                self.places.setdefault(name, KnownReceptacle(name, self.room, spot=name))
        if self.room not in self.visited:
            self.visited.append(self.room)
            kinds = dict.fromkeys(place.kind for place in self.places.values() if place.room == self.room)
            self.findings += [(kind, word_of(self.room)) for kind in (A_VISIT, *kinds)]

    def _read_place(self, name: str, reply: str, examined: bool) -> bool:
        """Take in what a receptacle or door shows. Return whether that is new."""
        if "You arrive at loc " in reply:
            self.wording = "alfworld-put"
        closed = "is closed" in reply
        if name in self.doors:
            self.spot = name
            self.doors[name].closed = closed
            return False
        place = self.places[name]
        self.spot = place.spot
        before = place.closed, place.contents, place.examined
        place.closed = closed
        if not closed:
            self._read_contents(place, reply)
            place.examined = place.examined or examined
        return before != (place.closed, place.contents, place.examined)

    def _read_contents(self, place: KnownReceptacle, reply: str) -> None:
        listed = _listed_items(reply)
        if place.contents is None:
            self.findings.append((A_LOOK, place.kind))
        for kind in dict.fromkeys(word_of(item) for item, _ in listed if item not in self.states):
            self.findings += [(kind, place.kind), (kind, word_of(place.room))]
        place.contents = [item for item, _ in listed]
        for item, states in listed:
            self.states.setdefault(item, set()).update(re.findall("[a-z]+", states))
            self.seen_in.add((word_of(item), place.kind))


def _listed_items(reply: str) -> list[tuple[str, str]]:
    """Each item that a reply lists, with the text of its states."""
    return _ITEM_AND_STATES.findall(reply.partition("you see ")[2])
