"""Keeps an episode for each of WebShop's session names, and takes it to the addresses that are asked for."""

import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from ...agents.factory import AgentLabel
from ...core.errors import InputError
from ...envs.episode import Episode
from ...envs.scenario import Scenario
from ...envs.webshop.product import Product
from ...envs.webshop.rules import PageKind, ShopState, can_click, listed_on, search_refusal
from ...envs.webshop.scenario import ShopScenario
from ...evaluation.running.session import Session
from ..served_run import ServedRun
from .addresses import Address
from .commands import commands_between
from .pages import shop_page

MAX_VISITS = 1000
"""The most visits that can be open at once. A further visit ends the one that has been idle longest."""
SHOPPER = AgentLabel(name="browser", privileged=False, sees_legal_actions=False)
_SESSION_NAME = re.compile(r"[\w-]{1,100}")
"""It has no dot, so that a request for a file such as robots.txt opens no goal."""
_START = Address(PageKind.SEARCH)


def goals_by_number(scenarios: Sequence[Scenario]) -> dict[int, ShopScenario]:
    """Number scenarios as WebShop does or, if their `goal` tags do not tell them apart, by their order.

    Raises `InputError` if any is of another world.
    """
    goals = []
    for scenario in scenarios:
        if not isinstance(scenario, ShopScenario):
            raise InputError(
                f"WebShop's site cannot serve the world {scenario.world!r}; "
                "give WebShop's files with --scenarios"
            )
        goals.append(scenario)
    tagged = {int(goal.tags["goal"]): goal for goal in goals if goal.tags.get("goal", "").isdecimal()}
    return tagged if len(tagged) == len(goals) else dict(enumerate(goals))


@dataclass
class _Visit:
    """The latest try under one session name."""

    goal: ShopScenario
    session: Session
    item_pages: dict[str, Address] = field(default_factory=dict)
    """Where each product was last seen, by its asin. The address of a purchase does not say."""

    @property
    def state(self) -> ShopState:
        return ShopState(self.goal.shop, Episode.restored(self.session.env.snapshot()).arrays)


class Visits:
    """The episodes of the site's visitors, by the session names in their addresses."""

    def __init__(self, goals: Mapping[int, ShopScenario], run: ServedRun | None) -> None:
        self._goals = goals
        self._run = run
        self._open: OrderedDict[str, _Visit] = OrderedDict()
        self._shown_ids: set[str] = set()

    def next_session_name(self) -> str:
        """The name of the first goal that has not been opened, or else of the first goal."""
        for number, goal in self._goals.items():
            is_in_run = self._run is not None and self._run.has_counted(goal)
            if goal.id not in self._shown_ids and not is_in_run:
                return f"fixed_{number}"
        return f"fixed_{next(iter(self._goals))}"

    def show(self, name: str, address: Address) -> str:
        """Take a session's episode to an address, and return that page's HTML.

        Asking again for the page that is open takes no step. After a purchase, or at the step limit, any
        other address begins another try.

        Raises:
            InputError: If there is no such goal, or no commands lead to the address. No step is taken.
        """
        visit = self._open.get(name)
        goal = visit.goal if visit else self._goal_named(name)
        if address.page == PageKind.RECEIPT:
            address = _with_its_search(address, visit)
        address = _checked(address, goal)
        if visit is None:
            visit = self._begin(name, goal)
        self._open.move_to_end(name)

        if not self._go(visit, address):
            visit = self._begin(name, goal)
            self._go(visit, address)
        if address.asin:
            visit.item_pages[address.asin] = address
        return shop_page(goal, visit.state, name)

    def _go(self, visit: _Visit, address: Address) -> bool:
        """Take the steps to an address. Return False if the episode is over before it gets there."""
        for command in commands_between(Address.of(visit.state), address):
            if visit.session.over:
                return False
            if self._run:
                self._run.step(visit.session, command)
            else:
                visit.session.step(command)
        return True

    def _begin(self, name: str, goal: ShopScenario) -> _Visit:
        """Start a try under a name that has none under way."""
        if name not in self._open and len(self._open) >= MAX_VISITS:
            _, stalest = self._open.popitem(last=False)
            if self._run:
                self._run.end(stalest.session)
        visit = _Visit(goal, Session(goal, SHOPPER))
        self._open[name] = visit
        self._shown_ids.add(goal.id)
        if self._run:
            self._run.begin(visit.session)
        return visit

    def _goal_named(self, name: str) -> ShopScenario:
        """As in WebShop, a name with "fixed" in it ends in its goal's number, and any other draws a goal."""
        if not _SESSION_NAME.fullmatch(name):
            raise InputError("There is no such page.")
        if "fixed" not in name:
            return self._goals[Random(name).choice(list(self._goals))]
        _, _, number = name.rpartition("_")
        if not number.isdecimal() or int(number) not in self._goals:
            first, last = min(self._goals), max(self._goals)
            raise InputError(f"There is no such goal. They run from fixed_{first} to fixed_{last}.")
        return self._goals[int(number)]


def _with_its_search(purchase: Address, visit: _Visit | None) -> Address:
    """The address of a purchase, with the search by which its product was found."""
    if visit is None or purchase.asin not in visit.item_pages:
        raise InputError("Open a product's page before you buy it.")
    item_page = visit.item_pages[purchase.asin]
    return replace(purchase, query=item_page.query, page_number=item_page.page_number)


def _checked(address: Address, goal: ShopScenario) -> Address:
    """The address as it will be once it is reached. Raises `InputError` if one episode cannot reach it."""
    if address.page == PageKind.SEARCH:
        return address
    refusal = search_refusal(address.query) if address.query else "Type something to search for."
    if refusal:
        raise InputError(refusal)
    if not 1 <= address.page_number <= goal.max_steps:
        raise InputError(f"The pages run from 1 to {goal.max_steps}.")
    if address.page != PageKind.RESULTS:
        address = replace(address, options=_clickable_options(_listed_product(address, goal), address))
    if len(commands_between(_START, address)) > goal.max_steps:
        raise InputError(f"That page is further away than the limit of {goal.max_steps} steps.")
    return address


def _listed_product(address: Address, goal: ShopScenario) -> Product:
    for number in listed_on(goal.shop, address.query, address.page_number):
        product = goal.shop.products[number]
        if product.asin == address.asin:
            return product
    raise InputError("That product is not on that page of results.")


def _clickable_options(product: Product, address: Address) -> dict[str, str]:
    """The options that are chosen after a click on each of an address's values, as in the text view."""
    names = list(product.options)
    options = {}
    for value in address.options.values():
        if value not in product.choices:
            raise InputError(f"That product has no option with the value {value!r:.60}.")
        if can_click(value):
            options[names[product.choices[value].option]] = value
    return options
