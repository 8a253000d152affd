"""What a shopper can read on WebShop's pages, in either of their modes."""

import re
from typing import NamedTuple

from ...envs.webshop.terms import terms

_MARKUP = re.compile(r"\[(?:clicked )?button_?\]")
_LIMIT = re.compile(r"(?:, and)? price lower than (\d+(?:\.\d+)?) dollars$")
_OPTIONS = re.compile(r"(.*?) with ((?:(?! with )[^:,])+: .*)")
_PRICE = re.compile(r"\$([\d.]+)(?: to \$([\d.]+))?")


class Wanted(NamedTuple):
    description: str
    qualities: list[frozenset[str]]
    """The terms of each phrase that describes the product."""
    options: dict[str, str]
    limit: float


class Offer(NamedTuple):
    asin: str
    lowest: float
    highest: float


def pieces(page: str) -> list[str]:
    """The page's texts, from the instruction on."""
    parts = page.split(" [SEP] " if " [SEP] " in page else "\n")
    found = [text for part in parts if (text := _MARKUP.sub("", part).strip())]
    return found[found.index("Instruction:") + 1 :]


def read_instruction(instruction: str) -> Wanted:
    """Such as "Find me soft, warm socks for hiking with size: 9, and price lower than 20 dollars"."""
    text = instruction.lower().removeprefix("find me ")
    limit, text = _LIMIT.search(text), _LIMIT.sub("", text)
    description, listed = found.groups() if (found := _OPTIONS.fullmatch(text)) else (text, "")
    options = dict(one.partition(": ")[::2] for one in re.split(r", and (?=[^:,]+: )", listed) if one)
    # The last quality before the kind of product runs into it, and qualities are seldom over two words.
    phrases = (terms(" ".join(phrase.split()[:2])) for phrase in re.split(", | with | for ", description))
    return Wanted(description, list(map(frozenset, phrases)), options, float(limit[1] if limit else "inf"))


def read_offers(page: str) -> list[Offer]:
    offers, asin = [], ""
    for piece in pieces(page)[1:]:
        if asin and (price := _PRICE.fullmatch(piece)):
            offers.append(Offer(asin, float(price[1]), float(price[2] or price[1])))
            asin = ""
        elif not asin and re.fullmatch(r"\w{1,10}", piece):
            asin = piece
    return offers


def read_item(page: str) -> tuple[list[str], str]:
    """The options' names and values, which the page does not tell apart, and the title."""
    *options, title = pieces(page)[3:-6] or [""]
    return options, title


def click(name: str) -> str:
    return f"click[{name.lower()}]"
