"""The words of goals and commands, for the parts that know no world."""

import re
from functools import lru_cache

_SMALL = frozenset(re.findall(r"\w+", "a an and at for from go i in is it me my of on that the then to with"))
ELEMENT_COMMAND = re.compile(r"(click|fill|select_option)\('(\d+)'")
"""A command that names an element of a page by its number."""
_ELEMENT = re.compile(r"""\[(\d+)\] (\w+ (['"]).*?\3)""")


def keywords(text: str) -> list[str]:
    """The words that carry meaning, in lower case, each once."""
    return [word for word in dict.fromkeys(re.findall(r"\w+", text.lower())) if word not in _SMALL]


@lru_cache(maxsize=8192)
def words(text: str) -> frozenset[str]:
    """Those that carry meaning, blind to letter case and plurals."""
    return frozenset(word.removesuffix("s") for word in re.findall(r"\w+", text.casefold())) - _SMALL - {""}


def with_element_name(command: str, observation: str) -> str:
    """The command, with what an element's number stands for in its place."""
    aimed = ELEMENT_COMMAND.match(command)
    element = aimed and _elements(observation).get(aimed[2])
    return f"{aimed[1]}({element}{command[aimed.end() :]}" if aimed and element else command


@lru_cache(maxsize=16)  # A page is asked of once for each of its commands.
def _elements(observation: str) -> dict[str, str]:
    return {match[1]: match[2] for match in _ELEMENT.finditer(observation)}


@lru_cache(maxsize=8192)
def without_numbers(text: str) -> str:
    """Without the numbers that tell one place's things apart: "microwave 1" is any microwave."""
    return re.sub(r"(?<=[A-Za-z])[ -]\d+\b| ?\[\d+\]", "", text)
