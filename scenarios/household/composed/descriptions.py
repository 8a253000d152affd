"""Describes tagged things by their properties and by one another, in phrases that have one reading.

A phrase has at most one relative clause, and it comes last. So a nested phrase branches only to the right.
Each phrase is drawn together with what it means, and is drawn again if it ties, if it fits nothing, or if
it would mean the same without its clause.
"""

from collections import Counter
from collections.abc import Callable
from operator import attrgetter
from random import Random
from typing import NamedTuple, TypeVar

from ....core.rng import pick, shuffled
from ...goals import Shape, shape
from .things import Thing, Unsuitable

_MAX_TRIES = 20
_MAX_OF_EVERY = 2
_SHARE_NAMED = 0.25
_SUPERLATIVES = {
    "heaviest": ("weight", -1),
    "lightest": ("weight", 0),
    "second heaviest": ("weight", -2),
    "second lightest": ("weight", 1),
    "most expensive": ("price", -1),
    "cheapest": ("price", 0),
    "widest": ("width", -1),
    "narrowest": ("width", 0),
}
"""For each superlative, the property to sort by and the position to take."""
Drawn = TypeVar("Drawn")


class Noun(NamedTuple):
    """A kind or a colour of thing, such as "red-tagged thing", and the things that it fits."""

    singular: str
    plural: str
    things: list[Thing]


class Predicate(NamedTuple):
    """What is said of a thing, such as "weighs more than 500 g", and the things of which it is true."""

    singular: str
    plural: str
    things: list[Thing]
    parts: tuple[Shape, ...] = ()


class Group(NamedTuple):
    """A noun with a relative clause, and the things that fit both."""

    singular: str
    plural: str
    things: list[Thing]
    near_misses: list[Thing]
    """The things that fit the noun, but not the clause."""
    parts: tuple[Shape, ...]


class Subject(NamedTuple):
    """The things that a job is about, and the phrase that picks them out."""

    text: str
    shape: Shape
    things: list[Thing]
    absent: str = ""
    """A phrase of the same form that fits nothing, if there is one."""


class Test(NamedTuple):
    """A statement about the things, and whether it is true."""

    text: str
    shape: Shape
    holds: bool


def retried(draw: Callable[[], Drawn]) -> Drawn:
    """Return the first draw that does not raise `Unsuitable`, or raise that if too many do."""
    for _ in range(_MAX_TRIES):
        try:
            return draw()
        except Unsuitable:
            continue
    raise Unsuitable("no draw has exactly one right answer")


class Describer:
    """Draws phrases about one home's tagged things. `depth` is how many other phrases nest inside one."""

    def __init__(self, rng: Random, things: list[Thing]) -> None:
        self._rng = rng
        self._things = things

    def one(self, depth: int) -> Subject:
        """Return a phrase for exactly one thing."""
        if depth == 0 and self._rng.random() < _SHARE_NAMED:
            thing = pick(self._rng, self._things)
            return Subject(thing.name, shape("named"), [thing])
        return retried(lambda: pick(self._rng, (self._the_only, self._the_most))(depth))

    def every(self, depth: int) -> Subject:
        """Return a phrase for a few things, which leaves out some others that nearly fit it."""
        return retried(lambda: self._all(depth))

    def test(self, depth: int) -> Test:
        """Return a statement about a count or a sum, which is only just true or only just false."""
        group = retried(lambda: self._group(depth))
        holds = self._rng.random() < 0.5
        if self._rng.random() < 0.5:
            count = len(group.things) if holds else len(group.things) + 1
            return Test(f"there are at least {count} {group.plural}", shape("count", *group.parts), holds)
        margin = pick(self._rng, range(1, 6))
        total = sum(thing.price for thing in group.things)
        bound = total - margin if holds else total + margin
        return Test(
            f"it would cost more than ${bound} to buy all the {group.plural}",
            shape("sum", *group.parts),
            holds,
        )

    def noun(self, example: Thing) -> Noun:
        """Return the noun for an example's kind, or the one for its colour."""
        if self._rng.random() < 0.5:
            kind = example.item.kind
            return Noun(kind, example.plural, [thing for thing in self._things if thing.item.kind == kind])
        alike = [thing for thing in self._things if thing.colour == example.colour]
        return Noun(f"{example.colour}-tagged thing", f"{example.colour}-tagged things", alike)

    def plain_predicate(self, example: Thing) -> Predicate:
        """Return something that is true of an example, and that mentions no other thing."""
        choice = pick(self._rng, ("owner", "room", "weight", "price"))
        if choice == "owner":
            return self._belongs_to(example.owner, example.owner)
        if choice == "room" and any(thing.room != example.room for thing in self._things):
            here = [thing for thing in self._things if thing.room == example.room]
            return Predicate(f"started out in {example.room}", f"started out in {example.room}", here)
        if choice == "weight":
            grams = (example.weight - 1) // 50 * 50
            heavier = [thing for thing in self._things if thing.weight > grams]
            return Predicate(f"weighs more than {grams} g", f"weigh more than {grams} g", heavier)
        dollars = (example.price // 25 + 1) * 25
        cheaper = [thing for thing in self._things if thing.price < dollars]
        return Predicate(f"costs less than ${dollars}", f"cost less than ${dollars}", cheaper)

    def _the_most(self, depth: int) -> Subject:
        group = self._group(depth)
        word = pick(self._rng, list(_SUPERLATIVES))
        thing = _extreme(group.things, word)
        if thing == _extreme(group.things + group.near_misses, word):
            raise Unsuitable("the clause makes no difference")
        return Subject(f"the {word} {group.singular}", shape("described", *group.parts), [thing])

    def _the_only(self, depth: int) -> Subject:
        """A phrase such as "the red-tagged mug that belongs to the cook"."""
        predicate = self._predicate(depth)
        thing = pick(self._rng, predicate.things)
        kind = thing.item.kind
        colours = Counter(other.colour for other in predicate.things if other.item.kind == kind)
        if colours[thing.colour] > 1:
            raise Unsuitable("two things fit")
        if [(other.item.kind, other.colour) for other in self._things].count((kind, thing.colour)) == 1:
            raise Unsuitable("the clause makes no difference")
        text = f"the {thing.colour}-tagged {kind} that {predicate.singular}"
        unfit_colours = [other.colour for other in self._things if other.colour not in colours]
        absent = text.replace(thing.colour, pick(self._rng, unfit_colours), 1) if unfit_colours else ""
        return Subject(text, shape("described", *predicate.parts), [thing], absent)

    def _all(self, depth: int) -> Subject:
        group = self._group(depth)
        if len(group.things) <= _MAX_OF_EVERY:
            return Subject(f"all the {group.plural}", shape("every", *group.parts), group.things)
        if len(group.things) > _MAX_OF_EVERY + 1:
            raise Unsuitable("too many things fit")
        word = pick(self._rng, [word for word in _SUPERLATIVES if not word.startswith("second")])
        spared = _extreme(group.things, word)
        rest = [thing for thing in group.things if thing != spared]
        return Subject(
            f"all but the {word} of the {group.plural}", shape("every", "described", *group.parts), rest
        )

    def _group(self, depth: int) -> Group:
        """A group of two things or more, with at least one near miss."""
        predicate = self._predicate(depth)
        any_thing = Noun("tagged thing", "tagged things", self._things)
        nouns = [self.noun(example) for example in shuffled(self._rng, predicate.things)[:2]]
        for noun in [*nouns, any_thing]:
            fitting = [thing for thing in noun.things if thing in predicate.things]
            near_misses = [thing for thing in noun.things if thing not in fitting]
            if len(fitting) > 1 and near_misses:
                singular = f"{noun.singular} that {predicate.singular}"
                plural = f"{noun.plural} that {predicate.plural}"
                return Group(singular, plural, fitting, near_misses, predicate.parts)
        raise Unsuitable("the clause leaves too few things, or all of them")

    def _predicate(self, depth: int) -> Predicate:
        if depth == 0:
            return self.plain_predicate(pick(self._rng, self._things))
        forms = [self._shares_an_owner, self._compares]
        if depth == 1:
            forms += [self._belongs_to_the_greatest_total, self._belongs_to_the_collector]
        return pick(self._rng, forms)(depth - 1)

    def _belongs_to(self, phrase: str, owner: str, *parts: Shape) -> Predicate:
        owned = [thing for thing in self._things if thing.owner == owner]
        return Predicate(f"belongs to {phrase}", f"belong to {phrase}", owned, parts)

    def _shares_an_owner(self, depth: int) -> Predicate:
        other = self.one(depth)
        _, _, its_clause = other.text.partition(" that ")
        if its_clause.startswith("belongs"):
            raise Unsuitable("the owner of what belongs to somebody is no puzzle")
        return self._belongs_to(
            f"the owner of {other.text}", other.things[0].owner, shape("join", other.shape)
        )

    def _compares(self, depth: int) -> Predicate:
        other = self.one(depth)
        verb, attribute = pick(self._rng, (("weigh", "weight"), ("cost", "price")))
        value_of = attrgetter(attribute)
        bound = value_of(other.things[0])
        if self._rng.random() < 0.5:
            word, fitting = "more", [thing for thing in self._things if value_of(thing) > bound]
        else:
            word, fitting = "less", [thing for thing in self._things if value_of(thing) < bound]
        if not fitting:
            raise Unsuitable("nothing fits")
        rest = f"{word} than {other.text}"
        return Predicate(f"{verb}s {rest}", f"{verb} {rest}", fitting, (shape("join", other.shape),))

    def _belongs_to_the_greatest_total(self, depth: int) -> Predicate:
        attribute = pick(self._rng, ("price", "weight", "width"))
        totals: Counter[str] = Counter()
        for thing in self._things:
            totals[thing.owner] += getattr(thing, attribute)
        phrase = f"the person whose tagged things have the greatest total {attribute}"
        return self._belongs_to(phrase, _clear_winner(totals), shape("sum"))

    def _belongs_to_the_collector(self, depth: int) -> Predicate:
        noun = self.noun(pick(self._rng, self._things))
        counts = Counter(thing.owner for thing in noun.things)
        phrase = f"the person who owns the largest number of {noun.plural}"
        return self._belongs_to(phrase, _clear_winner(counts), shape("count"))


def _extreme(things: list[Thing], superlative: str) -> Thing:
    """The thing that a superlative picks out. Raises `Unsuitable` if two tie for it."""
    attribute, position = _SUPERLATIVES[superlative]
    value_of = attrgetter(attribute)
    chosen = sorted(things, key=value_of)[position]
    is_tied = [value_of(thing) for thing in things].count(value_of(chosen)) > 1
    if is_tied or (superlative.startswith("second") and len(things) < 3):
        raise Unsuitable("the superlative picks out no one thing")
    return chosen


def _clear_winner(scores: Counter[str]) -> str:
    (winner, best), *others = scores.most_common()
    if any(score == best for _, score in others):
        raise Unsuitable("two people tie")
    return winner
