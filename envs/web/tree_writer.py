"""Writes a page's `Tree` straight from a site's arrays, with a kernel, for the text view's steps.

It gives what `tree_of` gives for `PageReader.page`. It leaves to those the rare pages that are very long, or
have a text that needs escapes or tidying, or that the agent has made up.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...core.jit import Array
from .arrays import SiteArrays
from .compiler import CompiledSite
from .language import BOX_ROLES, PLACEHOLDER, Role
from .page import ROLE_NAMES, describe
from .rules import WENT_WRONG
from .scenario import WebScenario
from .tree import Box, ParsedCommand, Tree, click_moves
from .tree_kernels import END_OF_SECTION, WORDING, Lexicon, SiteWords, Strings, write_page
from .values import value_of

_MAX_PAGE_BYTES = 1 << 15
_STATES = {
    "": ("", ""),
    "selected": (", selected=False", ", selected=True"),
    "checked": (", checked='false'", ", checked='true'"),
    "expanded": (", expanded=False", ", expanded=True"),
}
"""What ends an element's line when it is off, and when it is on."""
_COMMON_WORDS = [*ROLE_NAMES.values(), *(ending for endings in _STATES.values() for ending in endings)]
"""Every site's `words` begin with these."""
_ERROR = {value_of(WENT_WRONG): WENT_WRONG}


class _PreparedSite(NamedTuple):
    """What the scenarios on one site share."""

    words: SiteWords
    constants: str
    """The texts that the site itself can put in memory, with a newline between them."""
    constant_values: Array
    is_plain: bool


_prepared_sites: WeakKeyDictionary[CompiledSite, _PreparedSite] = WeakKeyDictionary()


class TreeWriter:
    """Writes the pages of one scenario."""

    def __init__(self, scenario: WebScenario) -> None:
        compiled = scenario.compiled
        site = _prepared_sites.get(compiled) or _prepared_sites.setdefault(compiled, _prepare(compiled))
        first_values = scenario.first_memory[compiled.schema.first_lasting :]
        (cells_with_text,) = np.nonzero(first_values < 0)
        contents = scenario.first_contents
        phrase_values = np.array(list(map(value_of, scenario.phrases)), np.int64)
        values = np.concatenate([site.constant_values, phrase_values, first_values[cells_with_text]])
        texts = scenario.phrases + [str(contents[cell]) for cell in cells_with_text.tolist()]

        self._words = site.words
        self._lexicon = Lexicon(values, _strings([site.constants, *texts]))
        self._is_plain = site.is_plain and _are_plain(texts)

    def tree(self, arrays: SiteArrays) -> Tree | None:
        """Return the page that a batch of one shows, or None if it is one of those that are left."""
        if not self._is_plain:
            return None
        out = np.empty(_MAX_PAGE_BYTES, np.uint8)
        length = write_page(arrays.memory, arrays.shown, self._words, self._lexicon, out)
        if length == _MAX_PAGE_BYTES:
            return None
        text, commands, boxes, sayable = out[:length].tobytes().decode().split(chr(END_OF_SECTION))
        return Tree(text, _read_commands(commands), _read_boxes(boxes), sayable.splitlines())


def _prepare(site: CompiledSite) -> _PreparedSite:
    words = list(_COMMON_WORDS)
    operands: list[int] = []
    wordings = []
    for line, element_id, depth in zip(site.lines, site.ids, site.depths, strict=False):
        element = line.element
        role_name, state, label = _wording_of(element.role, element.label, line.held is not None)
        wordings.append(
            (element_id, depth, role_name, state, len(words), len(operands) // 2, len(line.shows))
        )
        words += label
        for address in line.shows:
            operands += address
        if line.held and element.role in BOX_ROLES:
            operands += line.held

    constants = {value: text for value, text in site.texts.items() if value < 0} | _ERROR
    return _PreparedSite(
        SiteWords(np.array(wordings, WORDING), np.array(operands, np.int32).reshape(-1, 2), _strings(words)),
        "\n".join(constants.values()),
        np.array(list(constants), np.int64),
        _needs_no_escapes("".join(words)) and _are_plain(list(constants.values())),
    )


@lru_cache(maxsize=1 << 14)
def _wording_of(role: Role, label: str, has_variable: bool) -> tuple[int, int, list[str]]:
    """Where an element's role and state are in `_COMMON_WORDS`, and its label cut at the placeholders."""
    tidy_label, state, _ = describe(role, label, has_variable, False)
    parts = PLACEHOLDER.split(tidy_label)[::2]
    return _COMMON_WORDS.index(ROLE_NAMES[role]), _COMMON_WORDS.index(_STATES[state][0]), parts


def _strings(texts: Sequence[str]) -> Strings:
    letters = np.frombuffer("\n".join(["", *texts, ""]).encode(), np.uint8)
    (newlines,) = np.nonzero(letters == ord("\n"))
    return Strings(letters, newlines)


def _are_plain(texts: Sequence[str]) -> bool:
    """Whether each text is shown as it is: it needs no escapes, and has only single blanks between words."""
    between_blanks = " ".join(["", *texts, ""])
    return "  " not in between_blanks and _needs_no_escapes(between_blanks)


def _needs_no_escapes(text: str) -> bool:
    """Whether `repr` would leave a text alone, apart from any quotes in it."""
    return text.isprintable() and "\\" not in text


# An episode comes back to the same controls again and again, though what is written round them differs.
@lru_cache(maxsize=256)
def _read_commands(section: str) -> dict[str, ParsedCommand]:
    return click_moves(section.splitlines())


@lru_cache(maxsize=1024)
def _read_boxes(section: str) -> tuple[Box, ...]:
    numbers = list(map(int, section.split()))
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))
