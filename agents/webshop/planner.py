"""WebShop's planning agent: it searches, checks the results against the instruction, and buys the best."""

from collections.abc import Generator
from typing import Any, NamedTuple

from ...envs.webshop.rules import BUY, NEXT, PAGE_SIZE, PREVIOUS
from ...envs.webshop.terms import terms
from ..agent import Step
from ..reasoner import Lesson, Reasoner
from .reading import Offer, click, pieces, read_instruction, read_item, read_offers

_MAX_PAGES = 3
_PATIENCE = 36
"""Steps after which it settles for the best so far, so that it has bought within 50."""


class _Judged(NamedTuple):
    merit: float
    """The share of what is asked for that the product was seen to have."""
    page: int
    asin: str
    values: list[str]


class ShopPlanner(Reasoner):
    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        self._wanted = read_instruction(pieces(observation)[0])
        self._steps = 0
        self._commands = self._shop()

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._page, self._steps = observation, self._steps + 1
        return self._step(next(self._commands, ""))

    def _shop(self) -> Generator[str, None, None]:
        """After each command that it yields, `_page` is the page that the command led to."""
        options = self._wanted.options  # Their values are said thrice: they tell products apart best.
        words = " ".join([self._wanted.description, *options, *[*options.values()] * 3])
        search = f"search[{words.replace('[', ' ').replace(']', ' ')}]"
        self._notes["plan"] = [search, "open the results in turn until one fits", click(BUY)]
        yield search
        best: _Judged | None = None
        for page in range(_MAX_PAGES):
            offers = read_offers(self._page)
            for offer in (
                self._worth_opening(offers) if best or page else self._worth_opening(offers) or offers
            ):
                if self._steps > _PATIENCE:
                    break
                yield click(offer.asin)
                judged = yield from self._judge(offer, page, best.merit if best else -1)
                if judged.merit == 1 or not self.reflection:
                    yield from self._carry_out([*judged.values, BUY])
                    return
                best = judged if best is None or judged.merit > best.merit else best
                yield click(PREVIOUS)
            if len(offers) < PAGE_SIZE or page + 1 == _MAX_PAGES or self._steps > _PATIENCE:
                break
            yield click(NEXT)
        if best:
            yield from self._carry_out([*[PREVIOUS] * (page - best.page), best.asin, *best.values, BUY])

    def _worth_opening(self, offers: list[Offer]) -> list[Offer]:
        ruled_out = self._ruled_out()
        return [one for one in offers if one.lowest <= self._wanted.limit and one.asin not in ruled_out]

    def _judge(self, offer: Offer, page: int, to_beat: float) -> Generator[str, None, _Judged]:
        """From its item page, and back to it. It reads no more than could change its mind."""
        wanted, (listed, title) = self._wanted, read_item(self._page)
        values = [value for value in wanted.options.values() if value in listed]
        if lacking := [f"{name}: {value}" for name, value in wanted.options.items() if value not in listed]:
            self._fault(offer.asin, f"does not come in {' or '.join(lacking)}", "may lack an option", True)
        if not wanted.options:  # People name values in passing. The longest is clicked last, and so stays.
            values = sorted((one for one in listed if f" {one} " in f" {wanted.description} "), key=len)[-3:]
        seen = set(terms(title.lower()))
        parts = len(wanted.qualities) + len(wanted.options) + 1
        most = parts - len(lacking) - (offer.lowest > wanted.limit) / 2 - (offer.highest > wanted.limit) / 2
        for tab in ("Features", "Description"):
            if self.reflection and most / parts > to_beat and not lacking and self._unseen(seen):
                yield click(tab)
                seen.update(terms(" ".join(pieces(self._page)[3:]).lower()))
                yield click(PREVIOUS)
        if self.reflection and not lacking and (unseen := self._unseen(seen)):
            self._fault(
                offer.asin, f"does not mention {unseen} of the qualities", "may lack a quality", False
            )
        return _Judged((most - self._unseen(seen)) / parts, page, offer.asin, values)

    def _unseen(self, seen: set[str]) -> int:
        return sum(not quality <= seen for quality in self._wanted.qualities)

    def _carry_out(self, names: list[str]) -> Generator[str, None, None]:
        self._notes["plan"] = commands = list(map(click, names))
        yield from commands

    def _fault(self, asin: str, fault: str, general: str, lasting: bool) -> None:
        if self.reflection:
            self._learn(Lesson(asin, f"{asin} {fault}", f"a result {general}", lasting))
