"""Fills in the shapes of tests, records and conditions: each gets its words, and what those words mean.

Every description has one reading. A nested description always comes last, so no later words can attach to it.
"""

import operator
from collections.abc import Callable, Collection, Sequence
from random import Random
from typing import NamedTuple, TypeVar

from ....core.errors import InputError
from ....core.rng import pick
from ...goals import Shape
from ..kind import SiteKind, Value
from ..operations import Listing, Requirement, listings_of
from ..records import Tables

_MAX_TRIES = 40
_MAX_VALUE_LENGTH = 24
"""A field with longer texts, such as a comment, is not used to describe a record."""
_MIN_RIVALS = 3
"""How many records the highest or the lowest must be chosen from."""
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "more than": operator.gt,
    "less than": operator.lt,
    "at least": operator.ge,
    "at most": operator.le,
}
_RANKS = ("", "second ", "third ")
T = TypeVar("T")


class NoFitError(InputError):
    """The random draws give nothing that fits a shape. Other draws may."""

    def __init__(self) -> None:
        super().__init__("the site's records do not suit this goal")


class Test(NamedTuple):
    """Words such as 'whose price is at most $40', and the records that they are true of."""

    words: str
    records: frozenset[int]


class Description(NamedTuple):
    """Words such as 'the product with the lowest price', and the one record that they mean."""

    words: str
    record: int


def require(condition: object) -> None:
    """Raise `NoFitError` unless the condition holds."""
    if not condition:
        raise NoFitError


def all_of(listing: Listing, tests: Sequence[Test]) -> frozenset[int]:
    """Return the records that pass every test."""
    return listing.records.intersection(*(test.records for test in tests))


def in_words(tests: Sequence[Test]) -> str:
    """Join the words of several tests."""
    return " and ".join(test.words for test in tests)


class Describer:
    """Describes one site's records, by any fields but the `unsteady` ones, which the task changes."""

    def __init__(
        self, rng: Random, kind: SiteKind, tables: Tables, unsteady: Collection[tuple[str, str]]
    ) -> None:
        self._rng = rng
        self._kind = kind
        self._tables = tables
        self._unsteady = unsteady
        self.consulted: set[tuple[Listing, str]] = set()
        """The fields that an agent has to read to understand the descriptions so far."""

    def retry(self, draw: Callable[[], T], tries: int = _MAX_TRIES) -> T:
        """Call `draw` until it does not raise `NoFitError`, or raise that after too many tries."""
        consulted = set(self.consulted)
        for _ in range(tries):
            try:
                return draw()
            except NoFitError:
                self.consulted = set(consulted)
        raise NoFitError

    def values(self, listing: Listing, field: str) -> Sequence[Value]:
        """Return a field's value in each record, and note that an agent has to read it."""
        self.consulted.add((listing, field))
        return self._tables[listing.table][field][: len(listing.records)]

    def amounts(self, listing: Listing, field: str) -> list[int]:
        """Return `values` for a field of numbers."""
        return [int(value) for value in self.values(listing, field)]

    def noun(self, field: str) -> str:
        """Return what a sentence calls a field, such as "number of views"."""
        return self._kind.fields[field].noun

    def shown(self, field: str, amount: int) -> str:
        """Return an amount with the field's unit, such as "$40"."""
        return self._kind.fields[field].shown.format(amount)

    def steady(self, listing: Listing, fields: Sequence[str]) -> list[str]:
        """Return those of the fields that the task does not change."""
        return [field for field in fields if (listing.table, field) not in self._unsteady]

    def draw_amount_field(self, listing: Listing) -> str:
        """Draw a field of numbers that the task does not change."""
        return self._draw_steady(listing, listing.amounts)

    def required(self, listing: Listing, requirements: Sequence[Requirement]) -> list[Test]:
        """Return a test for each of an operation's requirements that some record fails."""
        tests = [self._has_value(listing, requirement) for requirement in requirements]
        return [test for test in tests if test.records != listing.records]

    def draw_test(self, goal: Shape, listing: Listing, among: frozenset[int]) -> Test:
        """Draw a `value`, `bound` or `join` test that some of `among` pass and some fail."""
        require(among)
        example = pick(self._rng, sorted(among))
        if goal.operator == "value":
            test = self._draw_value_test(listing, example)
        elif goal.operator == "bound":
            test = self._draw_bound_test(listing, example)
        else:
            test = self._draw_join_test(goal.parts[0], listing, among)
        require(among & test.records and among - test.records)
        return test

    def draw_record(self, goal: Shape, listing: Listing, required: Sequence[Test] = ()) -> Description:
        """Draw a `named` or `described` record that passes the `required` tests."""
        among = all_of(listing, required)
        require(among)
        if goal.operator == "named":
            record = pick(self._rng, sorted(among))
            name = self.values(listing, listing.name_field)[record]
            return Description(f'the {listing.noun} "{name}"', record)
        tests = [*required, *(self.draw_test(part, listing, among) for part in goal.parts)]
        return self._draw_extreme(listing, tests)

    def draw_condition(self, goal: Shape, is_true: bool) -> str:
        """Draw a statement about a `count` or a `sum`. It is so close that one record more or less counts."""
        listing = pick(self._rng, listings_of(self._kind))
        test = self.draw_test(goal.parts[0], listing, listing.records)
        require(_MIN_RIVALS <= len(test.records) <= 10)
        if goal.operator == "count":
            count = len(test.records) if is_true else len(test.records) + 1
            return f"there are at least {count} {listing.plural} {test.words}"
        field = self.draw_amount_field(listing)
        column = self.amounts(listing, field)
        amounts = [column[record] for record in test.records]
        margin = pick(self._rng, range(1, min(amounts) + 1))
        bound = self.shown(field, sum(amounts) - margin if is_true else sum(amounts) + margin)
        addends = f"the {self.noun(field)} of each {listing.noun} {test.words}"
        return f"you get more than {bound} by adding up {addends}"

    def _draw_steady(self, listing: Listing, fields: Sequence[str]) -> str:
        steady = self.steady(listing, fields)
        require(steady)
        return pick(self._rng, steady)

    def _draw_text_field(self, listing: Listing) -> str:
        return self._draw_steady(listing, self._short_text_fields(listing))

    def _short_text_fields(self, listing: Listing) -> list[str]:
        columns = self._tables[listing.table]
        texts = [field for field in listing.fields if field not in listing.amounts]
        return [
            field for field in texts if max(len(str(value)) for value in columns[field]) <= _MAX_VALUE_LENGTH
        ]

    def _has_value(self, listing: Listing, requirement: Requirement) -> Test:
        field, value, must_equal = requirement
        column = self.values(listing, field)
        records = [record for record in listing.records if requirement.is_met_by(column[record])]
        verb = "is" if must_equal else "is not"
        return Test(f'whose {self.noun(field)} {verb} "{value}"', frozenset(records))

    def _draw_value_test(self, listing: Listing, example: int) -> Test:
        field = self._draw_text_field(listing)
        column = self.values(listing, field)
        value = column[example]
        require(column.count(value) > 1)
        return self._has_value(listing, Requirement(field, value, must_equal=self._rng.random() < 0.7))

    def _draw_bound_test(self, listing: Listing, example: int) -> Test:
        """The bound is the example's own amount, so that record only just passes or only just fails."""
        field = self.draw_amount_field(listing)
        bound = self.amounts(listing, field)[example]
        return self._compared(
            listing, field, pick(self._rng, list(_COMPARISONS)), bound, self.shown(field, bound)
        )

    def _compared(self, listing: Listing, field: str, comparison: str, bound: int, bound_words: str) -> Test:
        column = self.amounts(listing, field)
        records = [record for record in listing.records if _COMPARISONS[comparison](column[record], bound)]
        return Test(f"whose {self.noun(field)} is {comparison} {bound_words}", frozenset(records))

    def _draw_join_test(self, other_goal: Shape, listing: Listing, among: frozenset[int]) -> Test:
        """Compare a field with a like field of another record, which may be in another table."""
        field = self._draw_steady(listing, [*listing.amounts, *self._short_text_fields(listing)])
        other_listing, other_field = pick(self._rng, self._like_fields(listing, field))
        other = self.draw_record(other_goal, other_listing)
        value = self.values(other_listing, other_field)[other.record]
        other_words = f"the {self.noun(other_field)} of {other.words}"
        if field in listing.amounts:
            comparison = pick(self._rng, ("more than", "less than"))
            return self._compared(listing, field, comparison, int(value), other_words)
        # A reader could not tell whether "the same as" is meant to take in the other record itself.
        require(other_listing.table != listing.table or other.record not in among)
        records = self._has_value(listing, Requirement(field, value, must_equal=True)).records
        return Test(f"whose {self.noun(field)} is the same as {other_words}", records)

    def _like_fields(self, listing: Listing, field: str) -> list[tuple[Listing, str]]:
        """The field itself, and the fields of other tables that share its currency or an option."""
        own = self._kind.fields[field]
        like = [(listing, field)]
        for other_listing in listings_of(self._kind):
            for name in other_listing.fields:
                if other_listing.table == listing.table or (other_listing.table, name) in self._unsteady:
                    continue
                other = self._kind.fields[name]
                is_money = own.range and other.range and not own.shown.startswith("{")
                if (is_money and own.shown == other.shown) or set(own.options) & set(other.options):
                    like.append((other_listing, name))
        return like

    def _draw_extreme(self, listing: Listing, tests: Sequence[Test]) -> Description:
        """The record with the highest or lowest amount, or the next to it, of those that pass the tests."""
        field = self.draw_amount_field(listing)
        column = self.amounts(listing, field)
        direction = pick(self._rng, ("highest", "lowest"))
        rank = pick(self._rng, (0, 0, 1, 2))
        ranking = sorted(
            sorted(all_of(listing, tests)), key=column.__getitem__, reverse=direction == "highest"
        )
        require(len(ranking) >= _MIN_RIVALS + rank)
        leaders = [column[record] for record in ranking[: rank + 2]]
        require(len(set(leaders)) == len(leaders))
        words = f"the {listing.noun} with the {_RANKS[rank]}{direction} {self.noun(field)}"
        if tests:
            words += f" among those {in_words(tests)}"
        return Description(words, ranking[rank])
