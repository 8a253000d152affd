"""Draws the ways to speak of records and values: by name, by tests, by a join, or as a count or a sum."""

from collections.abc import Collection, Sequence
from random import Random
from typing import Any, Literal, NamedTuple

from ...core.rng import pick, shuffled
from ...envs.office.values import Record, Value
from .content import Attribute
from .organisation import ROWS, Organisation, require
from .words import date_words, joined, quoted
from .work import Listing, Named, Work, look_up_value

_DATED = ("date", "moment")
_ORDERED = (*_DATED, "money", "minutes", "number")
_NEGATIVE_SHARE = 0.25
_NESTED_SHARE = 0.4
_MANY = range(2, 6)
"""How many records an `every` may be about."""
_MIN_RIVALS = 3
Relation = Literal["is", "is not", "include", "is at least", "is at most"]


class Phrase(NamedTuple):
    """A value, and the words that give it."""

    value: Value
    words: str


class Test(NamedTuple):
    """Something that is true or false of each record of a kind."""

    field: str
    attribute: Attribute
    relation: Relation
    value: Any
    predicate: str
    """Its words after the attribute's noun, such as: is on or before 4 March 2031."""

    def __str__(self) -> str:
        return f"whose {self.attribute.noun} {self.predicate}"

    def holds_for(self, record: Record) -> bool:
        """Whether a record passes it. A moment is tested by its day."""
        found: Any = _compared(self.attribute, record[self.field])
        match self.relation:
            case "include":
                return self.value in found
            case "is at least":
                return bool(found >= self.value)
            case "is at most":
                return bool(found <= self.value)
        return bool(found == self.value) == (self.relation == "is")


def _compared(attribute: Attribute, value: Value) -> Value:
    return str(value)[:10] if attribute.type == "moment" else value


def passing(records: Sequence[Record], tests: Sequence[Test]) -> list[Record]:
    """Return the records that pass every test."""
    return [record for record in records if all(test.holds_for(record) for test in tests)]


def tested_fields(organisation: Organisation, kind: str) -> list[str]:
    """Return the fields of a kind that a description may use."""
    return [name for name, attribute in organisation.kinds[kind].attributes.items() if attribute.is_tested]


class Describer:
    """Speaks of the records of one kind, and adds to `work` the calls that work out what it means."""

    def __init__(self, rng: Random, organisation: Organisation, kind: str, work: Work) -> None:
        self._rng = rng
        self._organisation = organisation
        self._work = work
        self.kind = organisation.kinds[kind]
        self.listing = Listing(organisation, kind, work)

    def name_of(self, record: Record) -> str:
        """Return the words that name a record, such as: the task "Check the roadmap"."""
        scope = self.listing.scope if self.listing.name == ROWS else ""
        return f"the {self.kind.noun} {quoted(record[self.listing.title_field])}{scope}"

    def plural(self, tests: Sequence[Test]) -> str:
        """Return words such as: tasks whose status is "Done"."""
        return f"{self.kind.plural}{self.listing.scope} {joined(list(map(str, tests)))}"

    def draw_named(self, fields: Collection[str] = ()) -> Record:
        """Draw a record to be named, in which these fields are not blank and are to be seen."""
        record = pick(self._rng, self.listing.ordinary)
        require(all(record[field] not in ("", ()) for field in fields))
        self.listing.look_up(record, fields)
        self._work.named.append(Named(self.listing.name, record, str(record[self.listing.title_field])))
        return record

    def draw_test(self, field: str, record: Record) -> Test:
        """Draw a test of one field that a record passes."""
        attribute = self.kind.attributes[field]
        own: Any = _compared(attribute, record[field])
        other: Any = _compared(attribute, pick(self._rng, self.listing.ordinary)[field])
        if attribute.type in _ORDERED:
            is_above = own > other or (own == other and self._rng.random() < 0.5)
            return self._test(field, "is at least" if is_above else "is at most", other)
        if attribute.type == "people":
            return self._test(field, "include", pick(self._rng, own))
        if attribute.type == "choice" and own != other and self._rng.random() < _NEGATIVE_SHARE:
            return self._test(field, "is not", other)
        return self._test(field, "is", own)

    def draw_tests(self, count: int, untested: Collection[str] = ()) -> list[Test]:
        """Draw tests of so many fields, or of fewer if the kind has too few, which some record passes."""
        fields = [
            name for name in tested_fields(self._organisation, self.listing.name) if name not in untested
        ]
        require(fields)
        if len(fields) < count:
            count = pick(self._rng, range(1, len(fields) + 1))
        record = pick(self._rng, self.listing.ordinary)
        return [self.draw_test(field, record) for field in shuffled(self._rng, fields)[:count]]

    def draw_many(self, count: int, untested: Collection[str] = ()) -> tuple[list[Record], list[Test]]:
        """Draw tests that a few records pass, and return those records and the tests."""
        tests = self.draw_tests(count, untested)
        records = self.find(tests)
        require(len(records) in _MANY)
        return records, tests

    def draw_described(self, count: int, untested: Collection[str] = ()) -> tuple[Record, str]:
        """Draw a record, and words that fit no other: tests alone, or an extreme among those that pass."""
        tests = self.draw_tests(count, untested)
        records = passing(self.listing.records, tests)
        noun = f"the {self.kind.noun}{self.listing.scope}"
        if len(records) == 1:
            self.find(tests)
            return records[0], f"{noun} {joined(list(map(str, tests)))}"

        ranked = [
            field
            for field in tested_fields(self._organisation, self.listing.name)
            if self.kind.attributes[field].type in _ORDERED and field not in untested
        ]
        require(ranked and len(records) >= _MIN_RIVALS)
        field = pick(self._rng, ranked)
        attribute = self.kind.attributes[field]
        is_highest = self._rng.random() < 0.5
        best, second, *_ = sorted(self.find(tests, [field]), key=lambda one: one[field], reverse=is_highest)
        require(_compared(attribute, best[field]) != _compared(attribute, second[field]))
        lowest, highest = ("earliest", "latest") if attribute.type in _DATED else ("smallest", "greatest")
        extreme = f"the {highest if is_highest else lowest} {attribute.noun}"
        return best, f"{noun} that has {extreme} among those {joined(list(map(str, tests)))}"

    def draw_figure(self, count: int) -> tuple[str, Phrase]:
        """Draw a count or a sum over the records that pass some tests. Return its operator too."""
        amounts = [name for name, attribute in self.kind.attributes.items() if attribute.type == "money"]
        tests = self.draw_tests(count)
        records = self.find(tests, amounts)
        require(len(records) >= 2)
        if not amounts:
            return "count", Phrase(len(records), f"the number of {self.plural(tests)}")
        total = sum(int(str(record[amounts[0]])) for record in records)
        noun = self.kind.attributes[amounts[0]].noun
        return "sum", Phrase(total, f"the total {noun} of the {self.plural(tests)}")

    def draw_join(self, field: str, may_nest: bool) -> Phrase:
        """Draw a value that must be looked up, such as the manager of the assignee of a named task."""
        record = self.draw_named([field])
        attribute = self.kind.attributes[field]
        phrase = Phrase(record[field], f"the {attribute.noun} of {self.name_of(record)}")
        if not (may_nest and attribute.type == "person" and self._rng.random() < _NESTED_SHARE):
            return phrase
        contacts = Listing(self._organisation, "contacts", self._work)
        contact = next(contact for contact in contacts.records if contact["email"] == phrase.value)
        require(contact["manager"])
        contacts.search(query=phrase.value)
        contacts.open(contact)
        return Phrase(contact["manager"], f"the manager of {phrase.words}")

    def find(self, tests: Sequence[Test], fields: Collection[str] = ()) -> list[Record]:
        """Return the records that pass the tests, in which `fields` are to be seen too.

        Every test must matter: without it, a near miss would pass.
        """
        listing = self.listing
        found = passing(listing.records, tests)
        for test in tests:
            require(
                len(passing(listing.records, [other for other in tests if other is not test])) > len(found)
            )
        self.look_up_values(tests)

        filters = [
            test for test in tests if test.relation in ("is", "include") and listing.can_filter_by(test.field)
        ]
        listing.survey(
            [*fields, *(test.field for test in tests)], {test.field: test.value for test in filters}
        )
        settled = [test for test in tests if test in filters or listing.lists([test.field])]
        if len(settled) < len(tests) or not listing.lists(fields):
            for record in passing(listing.records, settled):
                listing.open(record)
        return found

    def look_up_values(self, tests: Sequence[Test]) -> None:
        """Find the people and folders that some tests name."""
        for test in tests:
            look_up_value(self._organisation, self._work, test.attribute, test.value)

    def _test(self, field: str, relation: Relation, value: Value) -> Test:
        attribute = self.kind.attributes[field]
        if attribute.type in _DATED:
            side = "after" if relation == "is at least" else "before"
            predicate = f"is on or {side} {date_words(str(value))}"
        else:
            predicate = f"{relation} {self._organisation.words_for(attribute, value)}"
        return Test(field, attribute, relation, value, predicate)

    def identifying_test(self, record: Record, other: Record) -> Test:
        """Draw a test that tells one record from another. Raises `NoFitError` if the draw does not."""
        test = self.draw_test(pick(self._rng, tested_fields(self._organisation, self.listing.name)), record)
        require(not test.holds_for(other))
        return test


def joinable_fields(organisation: Organisation, wanted: Attribute) -> list[tuple[str, str]]:
    """Return each kind and field from which a value for an attribute can be taken."""
    wanted_type = "person" if wanted.type == "people" else wanted.type
    return [
        (name, field)
        for name, kind in organisation.kinds.items()
        for field, attribute in kind.attributes.items()
        if attribute.is_joined
        and (attribute.type, attribute.options_from) == (wanted_type, wanted.options_from)
        and not wanted.options
    ]
