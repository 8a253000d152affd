"""Picks apart the words of goals and commands, for the parts of an agent that work in any world."""

import re
from functools import lru_cache

_STOP_WORDS = frozenset(
    re.findall(r"\w+", "a an and at for from go i in is it me my of on that the then to with")
)
_ELEMENT_COMMAND = re.compile(r"(?P<verb>click|fill|select_option)\('(?P<id>\d+)'")
"""The start of a command that names an element of a page, such as `click('7'`."""
_ELEMENT_LINE = re.compile(r"""\[(?P<id>\d+)\] (?P<role_and_name>\w+ (?P<quote>['"]).*?(?P=quote))""")
"""An element in a page's accessibility tree, such as `[7] link 'Cart'`."""
_NAMED_ELEMENT_COMMAND = re.compile(
    r"""(?P<verb>click|fill|select_option)\((?P<role_and_name>\w+ (?P<quote>['"]).*?(?P=quote))"""
)
_NUMBER_OF_A_THING = re.compile(r"(?<=[A-Za-z])[ -]\d+\b| ?\[\d+\]")


def keywords(text: str) -> list[str]:
    """Return the words that carry meaning, in order, in lower case, and each once."""
    distinct = dict.fromkeys(re.findall(r"\w+", text.lower()))
    return [word for word in distinct if word not in _STOP_WORDS]


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    """Return the set of words that carry meaning, blind to letter case and to a plural's "s"."""
    singulars = frozenset(word.removesuffix("s") for word in re.findall(r"\w+", text.casefold()))
    return singulars - _STOP_WORDS - {""}


@lru_cache(maxsize=8192)
def without_numbers(text: str) -> str:
    """Drop the numbers that tell one scenario's things apart, so that "microwave 1" is any microwave."""
    return _NUMBER_OF_A_THING.sub("", text)


def element_id_in(command: str) -> str | None:
    """Return the id of the page element that a command names, or None if it names none."""
    start = _ELEMENT_COMMAND.match(command)
    return start["id"] if start else None


def with_element_name(command: str, page: str) -> str:
    """Turn `click('7')` into `click(link 'Cart')`. Any other kind of command is returned as it is."""
    start = _ELEMENT_COMMAND.match(command)
    if not start:
        return command
    element = _elements_by_id(page).get(start["id"])
    if not element:
        return command
    return f"{start['verb']}({element}{command[start.end() :]}"


def with_element_id(command: str, page: str) -> str | None:
    """Turn `click(link 'Cart')` into `click('7')`, or into None if the page has no such element.

    Any other kind of command is returned as it is.
    """
    start = _NAMED_ELEMENT_COMMAND.match(command)
    if not start:
        return command
    for element_id, role_and_name in _elements_by_id(page).items():
        if role_and_name == start["role_and_name"]:
            return f"{start['verb']}('{element_id}'{command[start.end() :]}"
    return None


def names_an_element(command: str) -> bool:
    """Whether a command is of the form that `with_element_name` gives."""
    return bool(_NAMED_ELEMENT_COMMAND.match(command))


@lru_cache(maxsize=16)  # The same page is looked up once for each of its commands.
def _elements_by_id(page: str) -> dict[str, str]:
    """Return the role and name of each element of a page, as in `{"7": "link 'Cart'"}`."""
    return {element["id"]: element["role_and_name"] for element in _ELEMENT_LINE.finditer(page)}
