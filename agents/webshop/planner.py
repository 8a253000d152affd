"""WebShop's `planner`: a hand-built script that searches, checks the results in turn, and buys the best.

Despite its name, which it shares with the other worlds' reference agents, it uses no PDDL and no search over
states. It reads only its observations, and was written for WebShop's synthetic instructions.

Its behaviour is written as Python generators of commands. After each `yield`, `_page` is the page that the
command led to.
"""

from collections.abc import Generator, Iterator
from typing import Any, NamedTuple

from ...envs.webshop.rules import BUY, NEXT, PAGE_SIZE, PREVIOUS
from ...envs.webshop.terms import terms
from ..agent import Step
from ..reasoner import Lesson, Reasoner
from .pages import SearchResult, click, parse_item, parse_request, parse_results, parse_tab, search

_MAX_PAGES = 3
_MAX_BROWSING_STEPS = 36
"""After this many steps the agent settles for the best product so far, so as to buy within 50 steps."""
_OPTION_REPEATS = 3
"""How many times the query repeats each option's value, since those values tell products apart best."""
_MAX_GUESSED_OPTIONS = 3


class _Candidate(NamedTuple):
    """A product that has been looked at."""

    score: float
    """The share of the request that the product was seen to meet, from 0 to 1."""
    results_page: int
    asin: str
    option_values: list[str]
    """The option values to click before buying the product."""


class ShopPlanner(Reasoner):
    """Buys the first result that has all that the instruction asks for, or else the best that it saw."""

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        self._request = parse_request(observation)
        self._steps = 0
        self._commands = self._shop()

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._page = observation
        self._steps += 1
        return self._step(next(self._commands, ""))

    def _shop(self) -> Iterator[str]:
        """Yield the whole episode's commands: search, open the results in turn, and buy."""
        options = self._request.options
        option_values = list(options.values()) * _OPTION_REPEATS
        command = search(" ".join([self._request.description, *options, *option_values]))
        self._notes["plan"] = [command, "open the results in turn until one fits", click(BUY)]
        yield command

        best: _Candidate | None = None
        for page in range(_MAX_PAGES):
            results = parse_results(self._page)
            worth_opening = self._worth_opening(results)
            if page == 0 and not worth_opening:  # To buy anything scores more than to buy nothing.
                worth_opening = results
            for result in worth_opening:
                if self._steps > _MAX_BROWSING_STEPS:
                    break
                yield click(result.asin)
                candidate = yield from self._examine(result, page, best)
                if candidate.score == 1 or not self.reflection:
                    yield from self._click_all([*candidate.option_values, BUY])
                    return
                if best is None or candidate.score > best.score:
                    best = candidate
                yield click(PREVIOUS)
            is_last_page = len(results) < PAGE_SIZE or page + 1 == _MAX_PAGES
            if is_last_page or self._steps > _MAX_BROWSING_STEPS:
                break
            yield click(NEXT)
        if best:
            way_back = [PREVIOUS] * (page - best.results_page)
            yield from self._click_all([*way_back, best.asin, *best.option_values, BUY])

    def _worth_opening(self, results: list[SearchResult]) -> list[SearchResult]:
        """Return the results that may be cheap enough, and that no lesson rules out."""
        ruled_out = self._ruled_out()
        affordable = [result for result in results if result.lowest_price <= self._request.max_price]
        return [result for result in affordable if result.asin not in ruled_out]

    def _examine(
        self, result: SearchResult, page: int, best: _Candidate | None
    ) -> Generator[str, None, _Candidate]:
        """Score the product whose page is open. Its tabs are read only if they could make it the best."""
        request = self._request
        item = parse_item(self._page)
        options = request.options.items()
        missing_options = [f"{name}: {value}" for name, value in options if value not in item.option_texts]
        if missing_options:
            fault = f"does not come in {' or '.join(missing_options)}"
            self._note_fault(result.asin, fault, "may lack an option", lasting=True)

        # Each quality and option is worth a point, and so is the price: half for each end of its range.
        max_points = len(request.qualities) + len(request.options) + 1
        ends_too_dear = sum(
            price > request.max_price for price in (result.lowest_price, result.highest_price)
        )
        possible_points = max_points - len(missing_options) - ends_too_dear / 2
        could_be_best = best is None or possible_points / max_points > best.score

        seen_terms = set(terms(item.title.lower()))
        if self.reflection and not missing_options:
            if could_be_best:
                yield from self._read_tabs(seen_terms)
            if self._count_missing_qualities(seen_terms):
                fault = f"does not mention {self._count_missing_qualities(seen_terms)} of the qualities"
                self._note_fault(result.asin, fault, "may lack a quality", lasting=False)
        points = possible_points - self._count_missing_qualities(seen_terms)
        return _Candidate(points / max_points, page, result.asin, self._values_to_click(item.option_texts))

    def _read_tabs(self, seen_terms: set[str]) -> Iterator[str]:
        """Add the terms of the product's tabs to `seen_terms`, until every quality has been seen."""
        for tab in ("Features", "Description"):
            if self._count_missing_qualities(seen_terms):
                yield click(tab)
                seen_terms.update(terms(parse_tab(self._page).lower()))
                yield click(PREVIOUS)

    def _values_to_click(self, option_texts: list[str]) -> list[str]:
        """Return the values among an item page's options that the instruction asks for."""
        request = self._request
        if request.options:
            return [value for value in request.options.values() if value in option_texts]
        # An instruction that a person wrote lists no options, but may mention a value in its description.
        # The longest such value is clicked last, so that it stays chosen.
        mentioned = [text for text in option_texts if f" {text} " in f" {request.description} "]
        return sorted(mentioned, key=len)[-_MAX_GUESSED_OPTIONS:]

    def _count_missing_qualities(self, seen_terms: set[str]) -> int:
        return sum(not quality <= seen_terms for quality in self._request.qualities)

    def _click_all(self, names: list[str]) -> Iterator[str]:
        commands = [click(name) for name in names]
        self._notes["plan"] = commands
        yield from commands

    def _note_fault(self, asin: str, fault: str, in_general: str, *, lasting: bool) -> None:
        """Learn a lesson about a product, if the agent reflects. `in_general` words it for any product."""
        if self.reflection:
            self._learn(Lesson(asin, f"{asin} {fault}", f"a result {in_general}", lasting))
