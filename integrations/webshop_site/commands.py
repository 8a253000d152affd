"""Finds the commands that lead from one address to another, since a browser can go to any page from any."""

from ...envs.webshop.rules import BACK, BUY, NEXT, PREVIOUS, PageKind
from .addresses import TAB_NAMES, Address


def commands_between(here: Address, there: Address) -> list[str]:
    """The commands that lead from one page to another. For a button or link on the page, there is just one.

    `here` must not be a receipt. The product of `there`, if it has one, must be on its page of results.
    """
    if here == there:
        return []
    if there.page == PageKind.SEARCH:
        return [_click(BACK)]
    if there.page == PageKind.RESULTS:
        return _to_results(here, there)

    is_same_item = (here.asin, here.query, here.page_number) == (there.asin, there.query, there.page_number)
    # The only way to undo the choice of an option is to open the product afresh.
    if is_same_item and here.options.keys() <= there.options.keys():
        commands = [] if here.page == PageKind.ITEM else [_click(PREVIOUS)]
        chosen = here.options
    else:
        commands = [*_to_results(here, there), _click(there.asin.lower())]
        chosen = {}
    commands += [f"click[{value}]" for name, value in there.options.items() if chosen.get(name) != value]
    if there.page == PageKind.RECEIPT:
        commands.append(_click(BUY))
    elif there.page != PageKind.ITEM:
        commands.append(_click(TAB_NAMES[there.page]))
    return commands


def _to_results(here: Address, there: Address) -> list[str]:
    """The fewest commands to the page of results that `there` is, or was opened from."""
    by_searching = [f"search[{there.query}]", *_turn_pages(1, there.page_number)]
    if here.page == PageKind.SEARCH or here.query != there.query:
        return by_searching
    depth = {PageKind.RESULTS: 0, PageKind.ITEM: 1}.get(here.page, 2)
    by_clicking = [_click(PREVIOUS)] * depth + _turn_pages(here.page_number, there.page_number)
    return min(by_clicking, by_searching, key=len)


def _turn_pages(start: int, end: int) -> list[str]:
    button = NEXT if end > start else PREVIOUS
    return [_click(button)] * abs(end - start)


def _click(label: str) -> str:
    return f"click[{label.lower()}]"
