"""Tagged things: items whose label gives a colour, an owner, a weight, a width and a price."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ....core.errors import InputError
from ....core.rng import pick, shuffled
from ....envs.household.scenario import Item, Receptacle
from ..draft import HomeDraft
from ..items import make_item
from .levels import Level

COLOURS = ("red", "blue", "green", "yellow", "white", "black", "purple", "grey")
OWNERS = (
    "the cook",
    "the lodger",
    "the gardener",
    "the nanny",
    "the landlord",
    "the student",
    "the driver",
    "the nurse",
)
_GRAMS = range(150, 1000)
_MILLIMETRES = range(80, 400)
_GRAMS_A_DOLLAR = 2
_MILLIMETRES_FOR_EXACT_LOADS = range(50, 1000)
_EXTRA_DOLLARS = range(51)


class Unsuitable(InputError):
    """The draws so far allow no task that has exactly one right answer."""


class Thing(NamedTuple):
    """A tagged item."""

    item: Item
    plural: str
    """The plural of its kind."""
    room: str
    colour: str
    owner: str
    weight: int
    width: int
    price: int

    @property
    def name(self) -> str:
        """The item's name."""
        return self.item.name

    @property
    def label(self) -> str:
        """What its tag says."""
        return f"{self.colour} tag: {self.owner}'s, {self.weight} g, {self.width} mm wide, ${self.price}"


def draw_things(rng: Random, home: HomeDraft, places: Sequence[Receptacle], level: Level) -> list[Thing]:
    """Return tagged things that lie in these places. They are to replace all the items of their kinds."""
    catalogue = home.catalogue
    usual_places = {
        kind: [place for place in places if catalogue.items[kind].places.get(place.kind)]
        for kind in _taggable_kinds(home)
    }
    kinds = shuffled(rng, [kind for kind, usual in usual_places.items() if usual])[: level.kinds]
    if len(kinds) < level.kinds:
        raise Unsuitable("the home has too few kinds of item to tag")

    colours = shuffled(rng, shuffled(rng, COLOURS)[: level.kinds] * level.things_a_kind)
    owners = shuffled(rng, shuffled(rng, OWNERS)[: level.kinds] * level.things_a_kind)
    weights = shuffled(rng, _GRAMS)  # No two are equal, so everybody has one heaviest thing.
    things: list[Thing] = []
    for kind in kinds:
        plural = catalogue.items[kind].plural or f"{kind}s"
        for number in range(1, level.things_a_kind + 1):
            place = pick(rng, usual_places[kind])
            item = make_item(catalogue, kind, number, place.name)
            measures = _draw_measures(rng, weights.pop(), level)
            things.append(Thing(item, plural, place.room, colours.pop(), owners.pop(), *measures))
    return things


def _draw_measures(rng: Random, weight: int, level: Level) -> tuple[int, int, int]:
    """A weight, a width and a price. The price follows the others, so that no thing is an obvious choice."""
    if level.exact_load_sizes:
        weight = 10 * weight + pick(rng, range(10))  # With a fourth digit, few loads have the same totals.
        width = pick(rng, _MILLIMETRES_FOR_EXACT_LOADS)
        return weight, width, weight + width
    width = pick(rng, _MILLIMETRES)
    return weight, width, weight // _GRAMS_A_DOLLAR + width + pick(rng, _EXTRA_DOLLARS)


def _taggable_kinds(home: HomeDraft) -> list[str]:
    """The home's kinds that can be carried and counted, less blades and those held out for some task type."""
    held_out = frozenset[str]().union(*home.catalogue.held_out.pairs.values())
    kinds = []
    for name in home.items:
        kind = home.catalogue.items[name]
        is_countable = kind.a != "some" and " of " not in (kind.plural or "")
        if is_countable and not kind.fixed and "sharp" not in kind.traits and name not in held_out:
            kinds.append(name)
    return kinds
