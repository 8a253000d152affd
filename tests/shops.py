"""A small shop in WebShop's file format, and WebShop's own recordings."""

import gzip
import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import gymnasium as gym

import afield
from servers import needs
from support import data

WEBSHOP = "afield/WebShop-v0"


def listing(asin, name, pricing, query, options=None, bullets=("Made to last.",), description=""):
    return {
        "asin": asin,
        "name": name,
        "full_description": description,
        "small_description": list(bullets),
        "pricing": pricing,
        "customization_options": options
        and {option: values and [{"value": value} for value in values] for option, values in options.items()},
        "category": "fashion" if query == "socks" else "garden",
        "query": query,
        "product_category": f"Everything \u203a {query} \u203a Sale",
        "brand": "WebShop drops this key",
    }


LISTINGS = [
    listing(
        "B01",
        "Warm Wool Hiking Socks",
        "$8.00$12.00",
        "socks",
        {"Size": ["Small", "Large"], "Color": ["Red", "2005brown"]},
        ["Machine washable.", ""],
    ),
    listing("B02", "Thin Wool Hiking Socks", "$7.50", "socks", {"Size": ["Small"], "Color": None}),
    listing("B03", "Oak Side Table", "$1,299.00", "tables", description="Solid wood, and easy to clean."),
    listing("B04", "Table Lamp", "", "lamps", {"Size": ['12" x 4"', "S/M [new] 2"]}),
]
ATTRIBUTES = {
    "B01": {
        "attributes": ["machine washable"],
        "instruction": "Find me machine washable socks",
        "instruction_attributes": ["machine washable"],
    },
    "B02": {"attributes": []},
    "B03": {
        "attributes": ["solid wood"],
        "instruction": "Find me tables with solid wood",
        "instruction_attributes": ["solid wood"],
    },
    "B04": {"attributes": []},
}


def write_shop(folder, listings=LISTINGS, attributes=ATTRIBUTES, **others):
    folder.mkdir(exist_ok=True)
    for name, content in {"items_shuffle": listings, "items_ins_v2": attributes, **others}.items():
        (folder / f"{name}.json").write_text(json.dumps(content))
    return folder


@cache
def small_shop(**settings):
    with TemporaryDirectory() as folder:
        return afield.from_webshop(write_shop(Path(folder)), **settings)


def socks(colour="red", **settings):
    """The small shop's goal of large socks."""
    wishes = (("color", colour), ("size", "large"))
    return next(scenario for scenario in small_shop(**settings) if scenario.options == wishes)


def shopping(scenario, *commands):
    """An environment after these commands, none of which may be refused, and its last page."""
    env = gym.make(WEBSHOP, scenarios=[scenario]).unwrapped
    page, _ = env.reset()
    for command in commands:
        page, *_, info = env.step(command)
        assert info["refusal"] == "", command
    return env, page


@cache
def recorded(name):
    with gzip.open(data("webshop") / f"{name}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def text_nodes(html):
    """The texts that WebShop and its clients read from a page. Each has its `parent` tag."""
    needs("test", "bs4")
    from bs4 import BeautifulSoup

    nodes = BeautifulSoup(html, "html.parser").find_all(string=True)
    unseen = ("[document]", "head", "title", "style", "script")
    return [node for node in nodes if node.parent.name not in unseen and node != "\n"]


def page_text(html):
    """A page as WebShop's `text` mode has it."""
    return " [SEP] ".join(node.strip() for node in text_nodes(html))
