"""Writes rules into a site: which records are eligible, with exceptions, and with a later amendment."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ...goals import Shape, shape
from ..operations import Listing
from .descriptions import Describer, Test, require
from .wording import RULES

_MAX_REPAIRS = 80
_RECORDS_FOR_FIVE_RULES = 20
_NO_RULE = Test("", frozenset())


class Page(NamedTuple):
    """A page of a site that holds only prose."""

    title: str
    text: str


class Rulebook(NamedTuple):
    """The test "is eligible", and the pages that define it."""

    test: Test
    pages: list[Page]


def draw_rulebook(
    rng: Random, describer: Describer, goal: Shape, listing: Listing, among: frozenset[int], sizes: range
) -> Rulebook:
    """Draw the rules of a `rule` shape, under which the number of eligible records of `among` is in `sizes`.

    The rules take turns to admit records and to bar them, and a later one overrides an earlier one. Each of
    them, and any amendment, changes which records of `among` are eligible.
    """
    is_amended = bool(goal.parts)

    def draw_rule() -> Test:
        return describer.retry(
            lambda: describer.draw_test(shape(pick(rng, ("value", "bound"))), listing, among)
        )

    rules = [draw_rule() for _ in range(5 if is_amended and len(among) >= _RECORDS_FOR_FIVE_RULES else 3)]
    flaws = _flaws(rules, among, sizes)
    for _ in range(_MAX_REPAIRS):
        if not flaws:
            break
        changed = _with_rule(rules, pick(rng, range(len(rules))), draw_rule())
        if _flaws(changed, among, sizes) <= flaws:
            rules, flaws = changed, _flaws(changed, among, sizes)
    require(not flaws)

    title = pick(rng, RULES.titles)
    test = Test(RULES.test.format(title=title), _eligible(rules))
    if not is_amended:
        return Rulebook(test, [Page(title, _text(listing, rules))])
    number, other_number, *_ = shuffled(rng, range(len(rules)))
    old_rules = _with_rule(rules, number, draw_rule())
    require(_eligible(old_rules) & among != test.records & among)
    amendment = RULES.amendment.format(
        title=title, number=number + 1, sentence=_sentence(listing, number, rules[number])
    )
    near_miss = RULES.proposal.format(sentence=_sentence(listing, other_number, draw_rule()))
    notices = Page(pick(rng, RULES.amendment_titles), " ".join(shuffled(rng, [amendment, near_miss])))
    text = f"{_text(listing, old_rules)} {RULES.see_also.format(title=notices.title)}"
    return Rulebook(test, [Page(title, text), notices])


def _flaws(rules: Sequence[Test], among: frozenset[int], sizes: range) -> int:
    """How many rules make no difference, plus how far the number of eligible records is from `sizes`."""
    eligible = _eligible(rules) & among
    without_each = [_with_rule(rules, number, _NO_RULE) for number in range(len(rules))]
    idle = sum(_eligible(others) & among == eligible for others in without_each)
    return idle + max(sizes.start - len(eligible), len(eligible) - sizes.stop + 1, 0)


def _with_rule(rules: Sequence[Test], number: int, rule: Test) -> list[Test]:
    return [*rules[:number], rule, *rules[number + 1 :]]


def _eligible(rules: Sequence[Test]) -> frozenset[int]:
    eligible = frozenset[int]()
    for number, rule in enumerate(rules):
        eligible = eligible | rule.records if _admits(number) else eligible - rule.records
    return eligible


def _admits(number: int) -> bool:
    return number % 2 == 0


def _sentence(listing: Listing, number: int, rule: Test) -> str:
    wording = RULES.admits if _admits(number) else RULES.bars
    return wording.format(number=number + 1, noun=listing.noun, test=rule.words)


def _text(listing: Listing, rules: Sequence[Test]) -> str:
    sentences = [_sentence(listing, number, rule) for number, rule in enumerate(rules)]
    return " ".join([RULES.preamble.format(noun=listing.noun), *sentences])
