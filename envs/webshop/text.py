"""WebShop's commands in, and its pages out, in its `text` and `text_rich` modes."""

import json

from jinja2.utils import htmlsafe_json_dumps

from ...core.jit import Array
from ..world import Ending
from .rules import BACK, BUY, NEXT, PREVIOUS, SEARCH, TABS, PageKind, ShopArrays, ShopState, read_command
from .scenario import ShopScenario

ANY_SEARCH = "search[<your query>]"
_SPACES = " \n\t\f\r"
_RECEIPT_HEAD = (
    "Thank you for shopping with us!|Your code: |None| (Paste it in your MTurk interface.)|Purchased"
)
_RECEIPT_MIDDLE = (
    "attrs|None|category|None|query|None|product category|None|Target|asin|options|attrs|price upper"
    "|instuction text|category|product category|query|Goal |None|Reward|Your score (min 0.0, max 1.0)"
)


class Pages:
    def __init__(self, scenario: ShopScenario) -> None:
        self._scenario, self._shop, self._rich = scenario, scenario.shop, scenario.mode == "text_rich"

    def opening(self, arrays: ShopArrays) -> str:
        pieces = self._pieces(ShopState(self._shop, arrays))
        # WebShop's HTML parser finds no text in an empty element, and shrinks a blank one to a character.
        kept = [piece if piece.strip(_SPACES) else " " for piece in pieces if _is_shown(piece)]
        return "\n".join([*kept, ""]) if self._rich else " [SEP] ".join(map(str.strip, kept))

    def commands(self, arrays: ShopArrays) -> dict[str, str]:
        """A search works on any page, but is listed only where WebShop shows its search bar."""
        visit = ShopState(self._shop, arrays)
        if visit.page == PageKind.SEARCH:
            return {ANY_SEARCH: ""}
        names = (name for name in visit.clickables() if name != SEARCH.lower())
        return {f"click[{name}]": name for name in names if read_command(f"click[{name}]") == ("click", name)}

    def step(
        self, arrays: ShopArrays, status: Array, command: str, admissible: dict[str, str]
    ) -> tuple[str, str]:
        visit, (verb, argument), refusal = ShopState(self._shop, arrays), read_command(command), ""
        if verb == "search":
            refusal = visit.search(argument)
        elif verb != "click":
            refusal = "Expected search[some words] or click[a button]."
        elif f"click[{argument}]" not in admissible:
            refusal = "That cannot be clicked on this page."
        else:
            visit.click(argument)
            if argument == BUY.lower():
                status["reward"] = status["progress"] = score = self._score(visit)
                status["ending"] = Ending.WON if score == 1 else Ending.LOST
        return self.opening(arrays), refusal

    def _score(self, visit: ShopState) -> float:
        return self._scenario.score(visit.product_number, visit.chosen.values())

    def _pieces(self, visit: ShopState) -> list[str]:
        if visit.page == PageKind.SEARCH:
            return ["WebShop", "Instruction: ", self._scenario.instruction, self._button(SEARCH)]
        if visit.page == PageKind.RECEIPT:
            bought = [
                "asin",
                visit.product.asin,
                "options",
                htmlsafe_json_dumps(visit.chosen, sort_keys=True),
            ]
            score = [str(self._score(visit)), "Reward Details ", "None"]
            return [*_RECEIPT_HEAD.split("|"), *map(str, bought), *_RECEIPT_MIDDLE.split("|"), *score]
        head = ["Instruction:", self._scenario.instruction, self._button(BACK)]
        if visit.page == PageKind.RESULTS:
            return head + self._results(visit)
        head.append(self._button(PREVIOUS))
        if visit.page == PageKind.ITEM:
            return self._item(visit, head)
        if visit.page == PageKind.FEATURES:
            return head + [f" {bullet}" for bullet in visit.product.bullets]
        return [*head, visit.product.description] if visit.page == PageKind.DESCRIPTION else head

    def _results(self, visit: ShopState) -> list[str]:
        pieces = [f"Page {visit.page_number} (Total results: {len(visit.results)})"]
        pieces += map(self._button, [PREVIOUS, NEXT] if visit.page_number > 1 else [NEXT])
        for number in visit.shown:
            product = self._shop.products[number]
            link = f"\n{self._button(product.asin, visit.has_opened(number))}" if self._rich else product.asin
            pieces += link, product.title, product.price_tag
        return pieces

    def _item(self, visit: ShopState, head: list[str]) -> list[str]:
        product, pieces, notices = visit.product, [], []
        # WebShop marks a value that stands in quotes anywhere in the page's address, which escapes some.
        address = f"{visit.query.replace(' ', '+')}/{json.dumps(visit.chosen)}" if self._rich else ""
        for name, values in product.options.items():
            pieces.append(name)
            if not self._rich:
                pieces += values
                continue
            for value in filter(None, values):
                if clicked := f'"{value}"' in address:
                    notices.append(f"You have clicked {value}.")
                pieces.append(f"  {self._button(value, clicked)}")
        facts = [product.title, f"Price: {product.price_tag}", "Rating: N.A."]
        return [*reversed(notices), *head, *pieces, *facts, *map(self._button, [*TABS, BUY])]

    def _button(self, name: str, clicked: bool = False) -> str:
        if not self._rich:
            return name
        return f"[clicked button] {name} [clicked button_]" if clicked else f"[button] {name} [button_]"


def _is_shown(piece: str) -> bool:
    return bool(piece) and ("\n" not in piece or bool(piece.strip(_SPACES)))
