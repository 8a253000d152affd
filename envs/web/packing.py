"""A web scenario's first state, as arrays."""

import re
from itertools import accumulate

import numpy as np

from ...core.jit import Array
from . import rules
from .arrays import FRAME, HISTORY, PHRASES, SHOWN, TABLES, TYPED, TYPED_BYTES, WORDS, Register, SiteArrays
from .scenario import QUOTED, WebScenario
from .spelling import without_accents
from .values import alike, code_of, value_of

_WORD = re.compile(r"\w+")


def pack(scenario: WebScenario, status: Array) -> SiteArrays:
    site, schema = scenario.compiled, scenario.memory_schema
    memory = np.zeros((1, schema.size), np.int64)
    memory[0, schema.lasting :] = scenario.first_values
    memory[0, Register.PAGE] = value_of(next(iter(site.pages)))
    wanted, conditions = memory.copy(), [scenario.address(change) for change in scenario.goal]
    wanted[0, conditions] = [value_of(change.value) for change in scenario.goal]
    lenient = site.lenient[None].copy()
    for cell in conditions:
        start, end = memory.item(cell), wanted.item(cell)
        if start != end and alike(start, end):  # The task is to mend the spelling.
            lenient[0, cell] = False

    phrases, given = scenario.phrases
    firsts = list(accumulate(schema.counts.values(), initial=0))
    answer = memory[0, scenario.address(scenario.answer)] if scenario.answer else 0
    sizes = (
        len(site.lines),
        *site.page_lines,
        schema.lasting,
        schema.first_column,
        schema.size,
        len(conditions),
    )
    padded = firsts + [0] * (TABLES + 1 - len(firsts))
    frame = np.array([(answer, *sizes, given, len(phrases), bool(scenario.answer), padded)], FRAME)
    texts, hits = (
        np.zeros((1, PHRASES + TYPED), np.int64),
        np.zeros((1, PHRASES + TYPED, firsts[-1] + 1), np.bool_),
    )
    for index, phrase in enumerate(phrases):
        texts[0, index], hits[0, index, search(scenario, phrase)] = value_of(phrase), True

    sites = SiteArrays(
        frame,
        *site.arrays,
        wanted,
        lenient,
        np.array([[*zip(conditions, wanted[0, conditions], strict=True), (0, 0)]], np.int64),
        _words(scenario.instruction),
        memory,
        np.zeros((1, HISTORY + 1, 1 + TABLES), np.int64),
        texts,
        hits,
        np.zeros((1, TYPED, TYPED_BYTES), np.uint8),
        np.zeros((1, site.max_shown), SHOWN),
        np.zeros((1, max(schema.counts.values(), default=1)), np.int16),
    )
    rules.make_move(sites, status, rules.Move.LOOK.value, 0, 0)
    return sites


def search(scenario: WebScenario, query: str) -> list[int]:
    """The records, counted through all tables, whose name holds every word of the query."""
    names = scenario.names
    found = list(range(len(names)))
    for word in _WORD.findall(without_accents(query)) or [query]:
        found = [record for record in found if word in names[record]]
    return found


def _words(instruction: str) -> Array:
    """A quoted phrase is one word, with the code that it has on a page."""
    parts = enumerate(QUOTED.split(instruction))
    words = [word for odd, part in parts for word in ([part] if odd % 2 else _WORD.findall(part.lower()))]
    return np.array([([*map(code_of, words)] + [0] * WORDS)[:WORDS]], np.int16)
