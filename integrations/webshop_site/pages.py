"""WebShop's pages as HTML, with the texts, tags, ids and classes that its clients look for."""

from dataclasses import replace
from typing import Any

from ...envs.webshop.rules import TABS, PageKind, ShopState
from ...envs.webshop.scenario import ShopScenario
from ...envs.webshop.text import receipt
from ...evaluation.reports.templates import template
from .addresses import Address

_TEMPLATE = template(__package__, "pages.html")


def shop_page(scenario: ShopScenario, state: ShopState, session: str) -> str:
    """The page that is open, with links for the session of this name."""
    here = Address.of(state)

    def link(**changes: Any) -> str:
        return replace(here, **changes).link(session)

    return _TEMPLATE.render(
        page=here.page,
        PageKind=PageKind,
        TABS=TABS,
        instruction=scenario.instruction,
        state=state,
        products=scenario.shop.products,
        receipt=receipt(scenario, state) if here.page == PageKind.RECEIPT else None,
        link=link,
    )


def message_page(message: str) -> str:
    """A page that says why an address was refused."""
    return _TEMPLATE.render(page=None, PageKind=PageKind, message=message)
