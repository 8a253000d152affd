"""The text view: WebShop's commands in, and its pages out, in its `text` and `text_rich` modes.

WebShop renders HTML and then joins the pieces of text in it. This module makes the same pieces directly, with
their stray spaces and misspellings, so that each page is the same as WebShop's to the character.
"""

import json
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps

from ...core.jit import Array
from ..world import Ending
from .rules import BACK, BUY, NEXT, PREVIOUS, SEARCH, TABS, PageKind, ShopArrays, ShopState, read_command
from .scenario import ShopScenario

ANY_SEARCH = "search[<your query>]"
_HTML_SPACES = " \n\t\f\r"
_RECEIPT_BEFORE_PURCHASE = ("Your code: ", "None", " (Paste it in your MTurk interface.)", "Purchased")
_RECEIPT_AFTER_PURCHASE = (
    "attrs", "None", "category", "None", "query", "None", "product category", "None",
    "Target", "asin", "options", "attrs", "price upper", "instuction text", "category", "product category",
    "query", "Goal ", "None", "Reward",
)  # fmt: skip


class Receipt(NamedTuple):
    """The texts of the page after a purchase, in order."""

    thanks: str
    before_score: tuple[str, ...]
    score_label: str
    score: str
    after_score: tuple[str, ...]


def receipt(scenario: ShopScenario, state: ShopState) -> Receipt:
    """The receipt for the product that is open, with the options that are chosen."""
    options = str(htmlsafe_json_dumps(state.chosen, sort_keys=True))
    purchase = ("asin", state.product.asin, "options", options)
    return Receipt(
        thanks="Thank you for shopping with us!",
        before_score=(*_RECEIPT_BEFORE_PURCHASE, *purchase, *_RECEIPT_AFTER_PURCHASE),
        score_label="Your score (min 0.0, max 1.0)",
        score=str(scenario.score(state.product_number, state.chosen.values())),
        after_score=("Reward Details ", "None"),
    )


class TextView:
    """One scenario's pages and commands as text."""

    def __init__(self, scenario: ShopScenario) -> None:
        self._scenario = scenario
        self._shop = scenario.shop
        self._is_rich = scenario.mode == "text_rich"

    def opening(self, arrays: ShopArrays) -> str:
        """The open page as text. The first observation, like every later one, is only the page."""
        pieces = _as_html_parser_finds(self._pieces(ShopState(self._shop, arrays)))
        if self._is_rich:
            return "\n".join([*pieces, ""])
        return " [SEP] ".join(map(str.strip, pieces))

    def commands(self, arrays: ShopArrays) -> dict[str, str]:
        """The admissible commands. A search works on any page, but is listed only beside the search bar."""
        state = ShopState(self._shop, arrays)
        if state.page == PageKind.SEARCH:
            return {ANY_SEARCH: ""}
        commands = {}
        for name in state.clickables():
            command = f"click[{name}]"
            if name != SEARCH.lower() and read_command(command) == ("click", name):
                commands[command] = name
        return commands

    def step(
        self, arrays: ShopArrays, status: Array, command: str, admissible: dict[str, str]
    ) -> tuple[str, str]:
        """Carry out any string. Returns the page, and why the command did nothing (or "")."""
        state = ShopState(self._shop, arrays)
        verb, argument = read_command(command)
        refusal = ""
        if verb == "search":
            refusal = state.search(argument)
        elif verb != "click":
            refusal = "Expected search[some words] or click[a button]."
        elif f"click[{argument}]" not in admissible:
            refusal = "That cannot be clicked on this page."
        else:
            state.click(argument)
            if argument == BUY.lower():
                score = self._scenario.score(state.product_number, state.chosen.values())
                status["reward"] = score
                status["progress"] = score
                status["ending"] = Ending.WON if score == 1 else Ending.LOST
        return self.opening(arrays), refusal

    def _pieces(self, state: ShopState) -> list[str]:
        """The texts of the page's HTML elements, in order."""
        if state.page == PageKind.SEARCH:
            return ["WebShop", "Instruction: ", self._scenario.instruction, self._button(SEARCH)]
        if state.page == PageKind.RECEIPT:
            thanks, before_score, score_label, score, after_score = receipt(self._scenario, state)
            return [thanks, *before_score, score_label, score, *after_score]
        header = ["Instruction:", self._scenario.instruction, self._button(BACK)]
        if state.page == PageKind.RESULTS:
            return header + self._results(state)
        header.append(self._button(PREVIOUS))
        if state.page == PageKind.ITEM:
            return self._item(state, header)
        if state.page == PageKind.FEATURES:
            return header + [f" {bullet}" for bullet in state.product.bullets]
        if state.page == PageKind.DESCRIPTION:
            return [*header, state.product.description]
        return header  # WebShop has no reviews.

    def _results(self, state: ShopState) -> list[str]:
        pieces = [f"Page {state.page_number} (Total results: {len(state.results)})"]
        if state.page_number > 1:
            pieces.append(self._button(PREVIOUS))
        pieces.append(self._button(NEXT))
        for number in state.shown:
            product = self._shop.products[number]
            link = product.asin
            if self._is_rich:
                link = "\n" + self._button(product.asin, is_clicked=state.has_opened(number))
            pieces += link, product.title, product.price_tag
        return pieces

    def _item(self, state: ShopState, header: list[str]) -> list[str]:
        product = state.product
        notices: list[str] = []
        options: list[str] = []
        if self._is_rich:
            notices, options = self._rich_options(state)
        else:
            for name, values in product.options.items():
                options.append(name)
                options += values
        details = [product.title, f"Price: {product.price_tag}", "Rating: N.A."]
        buttons = map(self._button, [*TABS, BUY])
        return [*notices, *header, *options, *details, *buttons]

    def _rich_options(self, state: ShopState) -> tuple[list[str], list[str]]:
        """In `text_rich`: a notice for each clicked value, last first, and the options as buttons."""
        # WebShop marks a value as clicked if it is in double quotes anywhere in the page's URL. The URL has
        # the chosen values as JSON, so a value with a character that JSON escapes is not marked.
        address = f"{state.query.replace(' ', '+')}/{json.dumps(state.chosen)}"
        notices = []
        options = []
        for name, values in state.product.options.items():
            options.append(name)
            for value in filter(None, values):
                is_clicked = f'"{value}"' in address
                if is_clicked:
                    notices.append(f"You have clicked {value}.")
                options.append(f"  {self._button(value, is_clicked)}")
        notices.reverse()
        return notices, options

    def _button(self, name: str, is_clicked: bool = False) -> str:
        if not self._is_rich:
            return name
        if is_clicked:
            return f"[clicked button] {name} [clicked button_]"
        return f"[button] {name} [button_]"


def _as_html_parser_finds(pieces: list[str]) -> list[str]:
    """The pieces as WebShop reads them back from its HTML.

    A piece that is all whitespace becomes one space, or is dropped if it has a newline. An empty piece is
    dropped too.
    """
    kept = []
    for piece in pieces:
        if piece.strip(_HTML_SPACES):
            kept.append(piece)
        elif piece and "\n" not in piece:
            kept.append(" ")
    return kept
