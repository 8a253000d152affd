"""Writes rules into a site: which records are eligible, with exceptions, and with a later amendment."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ...goals import Shape, shape
from ..operations import Listing
from .descriptions import Describer, Test, require
from .wording import RULES


class Page(NamedTuple):
    """A page of a site that holds only prose."""

    title: str
    text: str


class Rulebook(NamedTuple):
    """The test "is eligible", and the pages that define it."""

    test: Test
    pages: list[Page]


def draw_rulebook(
    rng: Random, describer: Describer, goal: Shape, listing: Listing, among: frozenset[int]
) -> Rulebook:
    """Draw the rules of a `rule` shape. Each of them, and any amendment, changes who of `among` is eligible.

    The rules take turns to admit records and to bar them, and a later one overrides an earlier one.
    """
    is_amended = bool(goal.parts)

    def draw_rule() -> Test:
        rule_goal = shape(pick(rng, ("value", "bound")))
        return describer.retry(lambda: describer.draw_test(rule_goal, listing, among))

    rules = [draw_rule() for _ in range(5 if is_amended else 3)]
    title = pick(rng, RULES.titles)
    sentences = [_sentence(listing, number, rule) for number, rule in enumerate(rules)]
    text = " ".join([RULES.preamble.format(noun=listing.noun), *sentences])
    pages = [Page(title, text)]
    if is_amended:
        unamended = _eligible(rules) & among
        number = pick(rng, range(len(rules)))
        rules[number] = draw_rule()
        require(_eligible(rules) & among != unamended)
        notices = _notices(
            rng, title, number, _sentence(listing, number, rules[number]), listing, draw_rule()
        )
        pages = [Page(title, f"{text} {RULES.see_also.format(title=notices.title)}"), notices]

    eligible = _eligible(rules)
    for number in range(len(rules)):
        without_it = [*rules[:number], Test("", frozenset()), *rules[number + 1 :]]
        require(_eligible(without_it) & among != eligible & among)
    return Rulebook(Test(RULES.test.format(title=title), eligible), pages)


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


def _notices(rng: Random, title: str, number: int, sentence: str, listing: Listing, unadopted: Test) -> Page:
    """The page with the amendment to one rule, and with a near miss: a proposal that was turned down."""
    other_number = (number + 1) % 5
    amendment = RULES.amendment.format(title=title, number=number + 1, sentence=sentence)
    proposal = RULES.proposal.format(sentence=_sentence(listing, other_number, unadopted))
    return Page(pick(rng, RULES.amendment_titles), " ".join(shuffled(rng, [amendment, proposal])))
