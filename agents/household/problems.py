"""Writes what the planner believes, and guesses, as a PDDL problem. Only what bears on the goal goes in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ...envs.household.scenario import Condition, word_of
from ...envs.household.symbols import problem
from ...planners.task import Fact
from .belief import Belief, Place
from .guesses import guess_item, guess_room
from .knowledge import Habits, priors, sense

_FUNCTIONS = {"hot": ("heats", "heat"), "cold": ("cools", "cool"), "clean": ("cleans", "clean")}
# Each trait that it assumes of an item, until this action is refused.
_TRAITS = {"portable": "take", "switchable": "use", "sliceable": "slice"}


class Sketch:
    """A home as it would be if the guesses were right."""

    def __init__(self, belief: Belief, habits: Habits, goal: Sequence[Condition]) -> None:
        self._belief, self._habits, self._goal = belief, habits, goal
        self.guesses: dict[str, str] = {}
        """Each imagined item or receptacle, with where it is taken to be."""
        self.doubles: dict[str, str] = {}
        """Imagined receptacles that stand in for real ones."""
        self._items: dict[str, str] = {belief.held: word_of(belief.held)} if belief.held else {}
        self._places = {place.name: place for place in belief.places.values() if place.spot == belief.spot}
        self._kinds: dict[str, str] = {}
        self._facts: list[Fact] = []

        wanted: Counter[str] = Counter()
        for part in goal:
            wanted[part.kind] += part.count
        for kind, count in wanted.items():
            # Nobody asks for what is done already.
            done = [part for part in goal if part.kind == kind and part.count == 1 and not part.states]
            self._add_items([kind], count, [place for place in belief.places.values() if _takes(place, done)])
        if any("sliced" in part.states for part in goal):
            self._add_items(sense().blades, 1, ())
        for part in goal:
            for state in (state for state in part.states if state in _FUNCTIONS):
                function, verb = _FUNCTIONS[state]
                appliances = self._add_places(sense().appliances[state], None, {verb})
                self._facts += [(function, name) for name in appliances or self._add_strangers(verb)]
            if part.place or part.room:
                kinds = [part.place] if part.place else self._resting_places(part.kind)
                self._add_places(kinds, part.room, self._uses(part.kind))
        for kind in set(self._items.values()) - wanted.keys():
            self._add_places(self._resting_places(kind), None, self._uses(kind), imagine=False)

    def pddl(self) -> str:
        belief, rooms = self._belief, list(self._belief.travel())
        facts: list[Fact] = [*self._facts, ("in-room", belief.room)]
        facts.append(("holding", belief.held) if belief.held else ("empty-handed",))
        facts += [("room-kind", room, word_of(room)) for room in rooms]
        for name, door in belief.usable_doors().items():
            facts += [
                ("together", name, name),
                ("openable", name),
                *(("part-of", name, room) for room in door.rooms),
            ]
            facts += [("closed", name)] * door.closed + [("near", name)] * (name == belief.spot)
        for place in self._places.values():
            facts += self._place_facts(place)
        for item, kind in self._items.items():
            facts += self._item_facts(item, kind)
        objects = {"room": rooms, "door": belief.doors, "receptacle": self._places, "item": self._items}
        return problem(objects, facts, self._goal)

    def _place_facts(self, place: Place) -> list[Fact]:
        name = place.name
        facts: list[Fact] = [("part-of", name, place.room), ("place-kind", name, self._kind(place))]
        facts += [
            ("together", name, other.name) for other in self._places.values() if other.spot == place.spot
        ]
        facts += [("inside", item, name) for item in place.contents or () if item in self._items]
        facts += [("near", name)] * (place.spot == self._belief.spot)
        if place.closed or (place.closed is None and priors().lids.get(place.kind, 0) > 0.5):
            facts += [("closed", name)] + [("openable", name)] * (("open", name) not in self._belief.failed)
        return facts

    def _item_facts(self, item: str, kind: str) -> list[Fact]:
        belief = self._belief
        facts: list[Fact] = [
            ("item-kind", item, kind),
            ("heatable", item),
            ("coolable", item),
            ("cleanable", item),
        ]
        facts += [(trait, item) for trait, verb in _TRAITS.items() if (verb, item) not in belief.failed]
        facts += [(f"is-{state}", item) for state in sorted(belief.states.get(item, ()))]
        facts += [("sharp", item)] * (kind in sense().blades)
        takers = {*self._resting_places(kind), *(part.place for part in self._goal if part.kind == kind)}
        for place in self._places.values():
            if self._kind(place) in takers and belief.failed.isdisjoint(
                [("put", place.name), (item, place.name)]
            ):
                facts.append(("fits", item, place.name))
        return facts

    def _add_items(self, kinds: Sequence[str], count: int, not_in: Sequence[Place]) -> None:
        """All that were seen of these kinds, and as many imagined ones as are then lacking."""
        belief = self._belief
        for place in belief.places.values():
            for item in place.contents or ():
                if word_of(item) in kinds and belief.failed.isdisjoint(
                    [("take", item), ("take", place.name)]
                ):
                    self._items[item], self._places[place.name] = word_of(item), place
        lacking = count - sum(kind in kinds for kind in self._items.values())
        if lacking > 0 and (where := guess_item(belief, self._habits, kinds, not_in)):
            if isinstance(where, str):
                place = self._imagine_place("furniture", where)
            elif _takes(where, self._goal):  # A guess must not meet the goal by itself, so it gets a double.
                place = replace(where, name=self._imagine_place("furniture", where.name).name, contents=None)
                self.doubles[place.name] = where.name
            else:
                place = where
            self._places[place.name] = place
            for _ in range(lacking):
                item = self._imagine(kinds[0], place.name)
                self._items[item] = kinds[0]
                self._facts.append(("inside", item, place.name))

    def _add_places(
        self, kinds: Sequence[str], room_kind: str | None, uses: set[str], imagine: bool = True
    ) -> list[str]:
        """The receptacles of these kinds that differ in what is known of them, or else an imagined one."""
        belief = self._belief
        unfit = {name for use, name in belief.failed if use in uses}
        distinct: dict[object, Place] = {}
        for place in belief.places.values():
            if place.kind in kinds and room_kind in (None, word_of(place.room)) and place.name not in unfit:
                distinct.setdefault(
                    place.name if place.name in self._places else (place.room, place.closed), place
                )
        places = list(distinct.values())
        if not places and imagine and kinds and (room := guess_room(belief, self._habits, kinds, room_kind)):
            places = [self._imagine_place(kinds[0], room)]
            self._facts += [("room-kind", room, room_kind)] if room_kind else []
        self._places |= {place.name: place for place in places}
        return [place.name for place in places]

    def _uses(self, kind: str) -> set[str]:
        """What must not have failed at a receptacle, if an item of this kind is to be put there."""
        return {"open", "put", *(item for item in self._belief.states if word_of(item) == kind)}

    def _add_strangers(self, verb: str) -> list[str]:
        """With no appliance of a known kind anywhere, furniture of an unknown kind may be one."""
        tried = {word_of(name) for use, name in self._belief.failed if use == verb}
        kinds = {place.kind for place in self._belief.places.values()} - priors().any_item.keys() - tried
        return self._add_places(sorted(kinds), None, {verb}, imagine=False)

    def _resting_places(self, kind: str) -> list[str]:
        seen = {place for item, place in self._belief.seen_in if item == kind}
        return sorted(seen | priors().fits.get(kind, frozenset())) or sorted(priors().any_item)

    def _imagine_place(self, kind: str, room: str) -> Place:
        name = self._imagine(kind, room)
        self._kinds[name] = kind
        return Place(name, room, name)

    def _imagine(self, kind: str, where: str) -> str:
        name = f"some{kind} {len(self.guesses) + 1}"
        self.guesses[name] = where
        return name

    def _kind(self, place: Place) -> str:
        return self._kinds.get(place.name, place.kind)


def _takes(place: Place, goal: Sequence[Condition]) -> bool:
    """Whether some condition wants its items in this receptacle."""
    return any(
        (part.place or part.room)
        and part.place in (None, place.kind)
        and part.room in (None, word_of(place.room))
        for part in goal
    )
