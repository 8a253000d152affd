"""Makes a task of a given shape about a scene: the words of its steps, its signs, and its checklist."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ....envs.navigation.checklist import Item
from ...goals import Shape
from ..placement import NoRoom
from .descriptions import Describer, Reference, named
from .routes import draw_route
from .scene import FURNITURE_GROUP, LOOSE_KINDS, MAX_BESIDE_ONE_PLACE, Piece, Scene
from .wording import Phrase, phrase

_MAX_OPENED_AT_ONCE = 3


@dataclass
class Task:
    """A composed task, before it is put into any particular words."""

    steps: dict[int, Phrase] = field(default_factory=dict)
    """The instruction's steps, by their numbers."""
    items: list[Item] = field(default_factory=list)
    signs: list[tuple[Piece, Phrase]] = field(default_factory=list)
    """Each sign that the instruction points to, with the piece of furniture that it is on."""
    revision: Phrase | None = None
    notes: list[Phrase] = field(default_factory=list)
    """The sentences that follow the steps."""


class _Action(NamedTuple):
    """Words, and the things that they ask to open or to put next to `place`."""

    words: Phrase
    things: list[Piece]
    place: Piece | None


def compose(rng: Random, scene: Scene, goal: Shape) -> Task:
    """Return a task of this shape. Raises `NoRoom` if the draws leave none in this scene."""
    composer = _Composer(rng, scene, are_boxes_reserved="route" in goal.operators())
    if goal.operator == "scarce":
        composer.add_directory()
        (goal,) = goal.parts
    # `every` has the fewest ways to be said, so it has the first choice of things.
    numbered = sorted(enumerate(goal.parts, 1), key=lambda pair: "every" not in pair[1].operators())
    for number, step in numbered:
        composer.add_step(number, step)
    composer.task.items.sort(key=lambda item: item.step)
    return composer.task


class _Composer:
    """Adds to a task a step at a time. No thing is asked for twice, even by a step that is not to be done."""

    def __init__(self, rng: Random, scene: Scene, are_boxes_reserved: bool) -> None:
        self.task = Task()
        self._rng = rng
        self._scene = scene
        self._describer = Describer(rng, scene)
        kinds = ("ball",) if are_boxes_reserved else LOOSE_KINDS
        self._unused = [piece for piece in scene.pieces if piece.kind in kinds and piece != scene.sought]
        self._furniture = scene.of_group(FURNITURE_GROUP)
        self._uses_of_place = Counter[Piece]()

    def add_directory(self) -> None:
        """Put up signs in the starting room that tell all that is needed to plan the order of the locks."""
        scene = self._scene
        host = scene.landmark_of(scene.start_room)
        lines = []
        for door in shuffled(self._rng, scene.doorways):
            rooms = {
                "near": scene.landmark_of(door.near_room).kind,
                "far": scene.landmark_of(door.far_room).kind,
            }
            if door in scene.puzzle.locks:
                lines.append(phrase("locked_door", colour=scene.puzzle.locks[door], wall=door.wall, **rooms))
            else:
                lines.append(phrase("unlocked_door", **rooms))
        for (colour, room), count in Counter(shuffled(self._rng, scene.puzzle.keys)).items():
            pattern = "one_key" if count == 1 else "keys"
            lines.append(phrase(pattern, count=str(count), colour=colour, room=scene.landmark_of(room).kind))
        self.task.signs += [(host, line) for line in lines]
        self.task.notes.append(phrase("scarce", host=host.kind))

    def add_step(self, number: int, step: Shape) -> None:
        if step.operator == "route":
            self._add_route(number, counts_waits=bool(step.parts))
            return
        if step.operator == "if":
            test_form, *branches = step.parts
            test = self._describer.test(test_form)
            if_true, if_false = map(self._action, branches)
            self.task.steps[number] = phrase(
                "if", test=test.words, then=if_true.words, otherwise=if_false.words
            )
            action = if_true if test.holds else if_false
        elif step.operator == "revise":
            *replaced, action = map(self._action, step.parts)
            if replaced:
                self.task.steps[number] = replaced[0].words
            pattern = "replace_step" if replaced else "add_step"
            self.task.revision = phrase(pattern, number=str(number), step=action.words)
        else:
            action = self._action(step)
            self.task.steps[number] = action.words
        for thing in action.things:
            if action.place:
                self.task.items.append(Item(number, "put", thing.number, action.place.number))
            else:
                self.task.items.append(Item(number, "open", thing.number))

    def _add_route(self, number: int, counts_waits: bool) -> None:
        route = draw_route(self._rng, self._scene.of_group("box"), self._furniture, counts_waits)
        step, rules = ("least_wait", "wait_rules") if counts_waits else ("route", "route_rules")
        self.task.steps[number] = phrase(step)
        self.task.notes.append(phrase(rules, origin=named(route.origin), min_leg=str(route.min_leg)))
        self.task.items += [
            Item(number, "open", box.number, turn=turn) for turn, box in enumerate(route.order)
        ]

    def _action(self, form: Shape) -> _Action:
        what_form = form.parts[0]
        if form.operator == "open":
            wanted = [piece for piece in self._unused if piece.kind == "box"]
            what, things = self._things(what_form, wanted, _MAX_OPENED_AT_ONCE)
            return _Action(phrase("open", what=what), things, None)

        wanted = [piece for piece in self._unused if piece.may_be_put]
        what, things = self._things(what_form, wanted, MAX_BESIDE_ONE_PLACE)
        capacities = self._scene.capacities
        places = [one for one in capacities if self._uses_of_place[one] + len(things) <= capacities[one]]
        place_form = form.parts[1]
        if place_form.operator == "rule":
            place = self._by_written_rules(place_form, things[0], places)
        else:
            place = self._describer.thing(place_form, places)
        self._uses_of_place[place.piece] += len(things)
        pattern = "put_every" if what_form.operator == "every" else "put"
        return _Action(phrase(pattern, what=what, place=place.words), things, place.piece)

    def _things(self, form: Shape, wanted: list[Piece], at_most: int) -> tuple[Phrase, list[Piece]]:
        """Return words for some of the `wanted` things, and those things, which are then used up."""
        if form.operator == "named":
            sought = self._scene.sought
            return phrase("sought", colour=self._scene.sought_colour, kind=sought.kind), [sought]
        if form.operator == "every":
            words, things = self._every(form, wanted, at_most)
        else:
            reference = self._describer.thing(form, wanted)
            words, things = reference.words, [reference.piece]
        self._unused = [piece for piece in self._unused if piece not in things]
        return words, things

    def _every(self, form: Shape, wanted: list[Piece], at_most: int) -> tuple[Phrase, list[Piece]]:
        filter_form, *exceptions = form.parts
        kinds = [kind for kind in LOOSE_KINDS if any(piece.kind == kind for piece in wanted)]
        if not kinds:
            raise NoRoom
        kind = pick(self._rng, kinds)

        def is_wanted(pieces: list[Piece]) -> bool:
            return 1 < len(pieces) - len(exceptions) <= at_most and set(pieces) <= set(wanted)

        fitting = self._describer.filter(filter_form, kind, is_wanted)
        words = phrase("every", kind=kind, filter=fitting.words)
        if not exceptions:
            return words, fitting.pieces
        (spared_form,) = exceptions[0].parts
        spared = self._describer.thing(spared_form, fitting.pieces)
        if spared.words.gaps.get("rank"):  # "Second nearest" could mean of all, or of those that fit.
            raise NoRoom
        self._unused.remove(spared.piece)
        things = [piece for piece in fitting.pieces if piece != spared.piece]
        return phrase("except", every=words, spared=spared.words), things

    def _by_written_rules(self, form: Shape, thing: Piece, places: list[Piece]) -> Reference:
        """Put up a general rule and its exceptions, each on its own sign. Return the place they give."""
        rule_count = 1 + len(form.parts)
        taken = {host for host, _ in self.task.signs}
        hosts = shuffled(self._rng, [piece for piece in self._furniture if piece not in taken])[:rule_count]
        named_places = shuffled(self._rng, places)[:rule_count]
        if min(len(hosts), len(named_places)) < rule_count:
            raise NoRoom
        place = named_places[0]
        rules = [phrase("general_rule", kind=thing.kind, place=named(place))]
        for number, filter_form in enumerate(form.parts, 2):
            fitting = self._describer.filter(filter_form, thing.kind, lambda _: True)
            other_place = named_places[number - 1]
            gaps = {"filter": fitting.words, "place": named(other_place)}
            rules.append(phrase("exception", number=str(number), kind=thing.kind, **gaps))
            if thing in fitting.pieces:
                place = other_place
        self.task.signs += zip(hosts, rules, strict=True)
        first, second, third = sorted(host.kind for host in hosts)
        self.task.notes.append(phrase("rules", first=first, second=second, third=third))
        return Reference(phrase("ruled_place"), place)
