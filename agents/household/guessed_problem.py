"""Writes what the planner believes, and guesses, as a PDDL problem. Only what bears on the goal goes in."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ...envs.household.pddl import problem_text
from ...envs.household.scenario import Condition, word_of
from ...envs.household.treatments import SLICED, Treatment
from ...planners.task import Fact
from .belief import Belief, KnownReceptacle
from .guesses import guess_item, guess_room
from .lexicon import lexicon
from .priors import AnyPriors, built_in_priors

_ASSUMED_TRAITS = {"portable": "take", "switchable": "use", "sliceable": "slice"}
"""The traits that the planner assumes of every item, each with the verb whose refusal disproves it."""
_UNWANTED = "unwanted"
"""The kind given to a thing that fits the instruction, but is not the one that the user means."""


class GuessedProblem:
    """A home as it would be if the guesses were right: unseen items and receptacles are imagined into it."""

    def __init__(self, belief: Belief, priors: AnyPriors, goal: Sequence[Condition]) -> None:
        self._belief = belief
        self._priors = priors
        self._goal = goal
        self.guesses: dict[str, str] = {}
        """Each imagined item or receptacle, with where it is taken to be."""
        self.stand_ins: dict[str, str] = {}
        """For each imagined receptacle that stands in for a real one, the real one's name."""
        self._item_kinds = {}
        if belief.held:
            self._item_kinds[belief.held] = word_of(belief.held) if belief.will_do(belief.held) else _UNWANTED
        self._places = {place.name: place for place in belief.places.values() if place.spot == belief.spot}
        self._imagined_kinds: dict[str, str] = {}
        self._guessed_facts: list[Fact] = []
        self._add_what_the_goal_needs()

    def _add_what_the_goal_needs(self) -> None:
        counts: Counter[str] = Counter()
        for condition in self._goal:
            counts[condition.kind] += condition.count
        for kind, count in counts.items():
            self._add_items([kind], count, unlikely=self._places_that_would_win(kind))
        if any(SLICED in condition.states for condition in self._goal):
            self._add_items(lexicon().blades, 1, unlikely=())

        treatment_for = self._belief.table.by_state
        for condition in self._goal:
            for state in condition.states:
                if state in treatment_for:
                    self._add_appliances(treatment_for[state])
            if condition.place or condition.room:
                kinds = [condition.place] if condition.place else self._resting_places(condition.kind)
                self._add_places(kinds, condition.room, self._needs_for_putting(condition.kind))
        # A blade, or whatever else is in hand, must be put down somewhere.
        for kind in set(self._item_kinds.values()) - counts.keys():
            self._add_places(self._resting_places(kind), None, self._needs_for_putting(kind), imagine=False)

    def _places_that_would_win(self, kind: str) -> list[KnownReceptacle]:
        """The receptacles in which an item of this kind would meet a condition already.

        Nobody asks for what is done already, so the item is unlikely to be in one of them.
        """
        simple = [c for c in self._goal if c.kind == kind and c.count == 1 and not c.states]
        return [place for place in self._belief.places.values() if _is_target(place, simple)]

    def pddl(self) -> str:
        """Return the problem's text."""
        belief = self._belief
        rooms = list(belief.steps_to_rooms())
        facts: list[Fact] = [*self._guessed_facts, ("in-room", belief.room)]
        facts.append(("holding", belief.held) if belief.held else ("empty-handed",))
        facts += [("room-kind", room, word_of(room)) for room in rooms]
        facts += self._door_facts()
        for place in self._places.values():
            facts += self._place_facts(place)
        for item, kind in self._item_kinds.items():
            facts += self._item_facts(item, kind)
        objects = {"room": rooms, "door": belief.doors, "receptacle": self._places, "item": self._item_kinds}
        return problem_text(objects, facts, self._goal)

    def _door_facts(self) -> Iterator[Fact]:
        for name, door in self._belief.usable_doors().items():
            yield "together", name, name
            yield "openable", name
            for room in door.rooms:
                yield "part-of", name, room
            if door.closed:
                yield "closed", name
            if name == self._belief.spot:
                yield "near", name

    def _place_facts(self, place: KnownReceptacle) -> Iterator[Fact]:
        name = place.name
        yield "part-of", name, place.room
        yield "place-kind", name, self._kind_of(place)
        for other in self._places.values():
            if other.spot == place.spot:
                yield "together", name, other.name
        for item in place.contents or ():
            if item in self._item_kinds:
                yield "inside", item, name
        if place.spot == self._belief.spot:
            yield "near", name
        is_likely_closed = place.closed is None and built_in_priors().lids.get(place.kind, 0) > 0.5
        if place.closed or is_likely_closed:
            yield "closed", name
            if ("open", name) not in self._belief.failed:
                yield "openable", name

    def _item_facts(self, item: str, kind: str) -> Iterator[Fact]:
        belief = self._belief
        yield "item-kind", item, kind
        for treatment in belief.table.treatments:
            yield treatment.trait, item
        for trait, verb in _ASSUMED_TRAITS.items():
            if (verb, item) not in belief.failed:
                yield trait, item
        for state in sorted(belief.states.get(item, ())):
            yield f"is-{state}", item
        if kind in lexicon().blades:
            yield "sharp", item
        targets = [condition.place for condition in self._goal if condition.kind == kind]
        accepting_kinds = {*self._resting_places(kind), *targets}
        for place in self._places.values():
            has_refused = ("put", place.name) in belief.failed or (item, place.name) in belief.failed
            if self._kind_of(place) in accepting_kinds and not has_refused:
                yield "fits", item, place.name

    def _add_items(self, kinds: Sequence[str], count: int, unlikely: Collection[KnownReceptacle]) -> None:
        """Add the usable items of these kinds that were seen, and imagine more until there are `count`."""
        failed = self._belief.failed
        for place in self._belief.places.values():
            for item in place.contents or ():
                if (
                    word_of(item) in kinds
                    and self._belief.will_do(item)
                    and ("take", item) not in failed
                    and ("take", place.name) not in failed
                ):
                    self._item_kinds[item] = word_of(item)
                    self._places[place.name] = place
        lacking = count - len([kind for kind in self._item_kinds.values() if kind in kinds])
        if lacking > 0:
            self._imagine_items(kinds, lacking, unlikely)

    def _imagine_items(self, kinds: Sequence[str], count: int, unlikely: Collection[KnownReceptacle]) -> None:
        """Imagine `count` items in the best place to look next, if any place is left."""
        guess = guess_item(self._belief, self._priors, kinds, unlikely)
        if guess is None:
            return
        if isinstance(guess, str):
            place = self._imagine_place("furniture", room=guess)
        elif _is_target(guess, self._goal):  # An item imagined here might meet the goal, so use a stand-in.
            place = replace(guess, name=self._imagine_place("furniture", guess.name).name, contents=None)
            self.stand_ins[place.name] = guess.name
        else:
            place = guess
        self._places[place.name] = place
        for _ in range(count):
            item = self._imagine(kinds[0], place.name)
            self._item_kinds[item] = kinds[0]
            self._guessed_facts.append(("inside", item, place.name))

    def _add_appliances(self, treatment: Treatment) -> None:
        """Add the receptacles that may do a treatment.

        The kinds expected to do it come first. Failing those, it adds untried kinds that the priors do not
        know and, for a verb that is new to the planner, any untried kind.
        """
        verb = treatment.verb
        seen_kinds = {place.kind for place in self._belief.places.values()}
        untried = seen_kinds - {word_of(name) for use, name in self._belief.failed if use == verb}
        known_kinds = lexicon().appliances.get(treatment.state)
        # For a new verb, the planner expects only that the appliance is named after it: a "dryer" for "dry".
        named_after = sorted(kind for kind in seen_kinds if verb.removesuffix("e") in kind)
        names = self._add_places(known_kinds or [*named_after, "appliance"], None, {verb})
        if not names:
            unfamiliar = untried - built_in_priors().any_item.keys()
            names = self._add_places(sorted(unfamiliar), None, {verb}, imagine=False)
        if not names and not known_kinds:
            names = self._add_places(sorted(untried), None, {verb}, imagine=False)
        self._guessed_facts += [(treatment.function, name) for name in names]

    def _add_places(
        self, kinds: Sequence[str], room_kind: str | None, needs: set[str], imagine: bool = True
    ) -> list[str]:
        """Add known receptacles of these kinds or, if there are none and `imagine` is set, an imagined one.

        Of new receptacles with the same room and the same `closed`, only one is added. A receptacle is left
        out if `Belief.failed` pairs it with one of `needs`, which are verbs or items. Returns the names of
        those added.
        """
        belief = self._belief
        unfit = {name for need, name in belief.failed if need in needs}
        distinct: dict[object, KnownReceptacle] = {}
        for place in belief.places.values():
            if (
                self._kind_of(place) in kinds
                and room_kind in (None, word_of(place.room))
                and place.name not in unfit
            ):
                likeness = place.name if place.name in self._places else (place.room, place.closed)
                distinct.setdefault(likeness, place)
        places = list(distinct.values())
        if not places and imagine and kinds:
            room = guess_room(belief, self._priors, kinds, room_kind)
            if room:
                places = [self._imagine_place(kinds[0], room)]
            if room and room_kind:
                self._guessed_facts.append(("room-kind", room, room_kind))
        self._places.update({place.name: place for place in places})
        return [place.name for place in places]

    def _needs_for_putting(self, kind: str) -> set[str]:
        """The verbs and items that must not have failed at a receptacle, for this kind to be put there."""
        return {"open", "put", *(item for item in self._belief.states if word_of(item) == kind)}

    def _resting_places(self, kind: str) -> list[str]:
        """The kinds of receptacle that are taken to accept a kind of item."""
        seen_in = {place for item, place in self._belief.seen_in if item == kind}
        priors = built_in_priors()
        return sorted(seen_in | priors.fits.get(kind, frozenset())) or sorted(priors.any_item)

    def _imagine_place(self, kind: str, room: str) -> KnownReceptacle:
        name = self._imagine(kind, room)
        self._imagined_kinds[name] = kind
        return KnownReceptacle(name, room, spot=name)

    def _imagine(self, kind: str, where: str) -> str:
        """Record a guess that a thing of this kind is at `where`. Return its name, such as "somemug 1"."""
        name = f"some{kind} {len(self.guesses) + 1}"
        self.guesses[name] = where
        return name

    def _kind_of(self, place: KnownReceptacle) -> str:
        if place.name in self._imagined_kinds:
            return self._imagined_kinds[place.name]
        return place.kind if self._belief.will_do(place.name) else _UNWANTED


def _is_target(place: KnownReceptacle, goal: Sequence[Condition]) -> bool:
    """Whether some condition wants its items in this receptacle."""
    for condition in goal:
        says_where = condition.place or condition.room
        if (
            says_where
            and condition.place in (None, place.kind)
            and condition.room in (None, word_of(place.room))
        ):
            return True
    return False
