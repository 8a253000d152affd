"""Turns a web scenario into the arrays of its first state."""

import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from itertools import starmap

import numpy as np

from ...core.jit import Array
from .arrays import (
    CONDITION,
    HEADER,
    HISTORY_WIDTH,
    MAX_HISTORY,
    MAX_PHRASES,
    MAX_TYPED,
    MAX_TYPED_BYTES,
    MAX_WORDS,
    NO_ANSWER,
    NOT_BLANK,
    SHOWN,
    Register,
    SiteArrays,
)
from .phrases import Piece
from .rules import Move, make_move
from .scenario import WebScenario
from .values import alike, code_of, value_of

_WORD = re.compile(r"\w+")
# These structs have the fields of `CONDITION`, and the first fields of `HEADER`. They are quicker than numpy.
_CONDITION = struct.Struct("=qii")
_TASK_FIELDS = struct.Struct("=qhhBBB")
_PAGE, _LOOK = Register.PAGE.value, Move.LOOK.value


def pack(scenario: WebScenario, status: Array) -> SiteArrays:
    """A scenario's first state as a batch of one. Sets the progress in `status`."""
    site = scenario.compiled
    memory = scenario.first_memory[None].copy()
    memory[0, _PAGE] = site.home
    columns = site.schema.columns
    goal = [
        (columns[change.table, change.field] + change.record, value_of(change.value))
        for change in scenario.goal
    ]
    wanted = memory.copy()
    lenient = site.lenient[None].copy()
    for cell, value in goal:
        wanted[0, cell] = value
        first_value = memory.item(cell)
        if first_value != value and alike(first_value, value):  # The task is only to mend spelling.
            lenient[0, cell] = False

    texts, hits = _phrase_arrays(scenario)
    nodes, code, pages = site.arrays
    longest_table = max(site.schema.record_counts.values(), default=1)
    arrays = SiteArrays(
        header=_header(scenario, memory),
        nodes=nodes,
        code=code,
        pages=pages,
        wanted=wanted,
        lenient=lenient,
        conditions=_condition_array(scenario, goal),
        words=_instruction_codes(scenario),
        memory=memory,
        history=np.zeros((1, MAX_HISTORY + 1, HISTORY_WIDTH), np.int64),
        texts=texts,
        hits=hits,
        typed=np.zeros((1, MAX_TYPED, MAX_TYPED_BYTES), np.uint8),
        shown=np.zeros((1, site.max_shown), SHOWN),
        found=np.zeros((1, longest_table), np.int16),
    )
    make_move(arrays, status, _LOOK, 0, 0)  # This lays out the first page.
    return arrays


def _condition_array(scenario: WebScenario, goal: list[tuple[int, int]]) -> Array:
    """The `conditions` array: the goal's cells and values, and then the waypoints."""
    rows = [(value, cell, 0) for cell, value in goal]
    place_named = scenario.memory_schema.place_named
    for leg in scenario.waypoints:
        leg_end = len(rows) + len(leg) - 1
        for name, value, record in leg:
            first_cell, table = place_named(name)
            cell = first_cell + record if table else first_cell
            rows.append((NOT_BLANK if value is None else value_of(value), cell, leg_end))
    rows.append((0, 0, 0))
    return np.frombuffer(bytearray().join(starmap(_CONDITION.pack, rows)), CONDITION)[None]


def _header(scenario: WebScenario, memory: Array) -> Array:
    answer = memory.item(scenario.address(scenario.answer)) if scenario.answer else 0
    header = bytearray(scenario.compiled.header)
    _TASK_FIELDS.pack_into(
        header,
        0,
        NO_ANSWER if scenario.infeasible else answer,
        len(scenario.goal),
        sum(map(len, scenario.waypoints)),
        len(scenario.given_phrases),
        len(scenario.phrases),
        scenario.answer is not None,
    )
    return np.frombuffer(header, HEADER)


def _phrase_arrays(scenario: WebScenario) -> tuple[Array, Array]:
    """The `texts` and `hits` arrays, with the quoted phrases in them and room for other typed texts."""
    texts = np.zeros((1, MAX_PHRASES + MAX_TYPED), np.int64)
    hits = np.zeros((1, MAX_PHRASES + MAX_TYPED, len(scenario.record_names) + 1), np.bool_)
    for index, phrase in enumerate(scenario.phrases):
        texts[0, index] = value_of(phrase)
        for record in scenario.search(phrase):
            hits[0, index, record] = True
    return texts, hits


def word_codes(pieces: Iterable[Piece]) -> list[int]:
    """The codes of an instruction's words. A phrase is one word, with the code that it has on a page."""
    codes: list[int] = []
    for text, is_phrase in pieces:
        if is_phrase:
            codes.append(code_of(text))
        else:
            codes += _codes_of_words(text)
    return codes


@lru_cache(maxsize=4096)
def _codes_of_words(text: str) -> tuple[int, ...]:
    return tuple(map(code_of, _WORD.findall(text.lower())))


def _instruction_codes(scenario: WebScenario) -> Array:
    """The `words` array."""
    codes = word_codes(scenario.pieces)[:MAX_WORDS]
    words = np.zeros((1, MAX_WORDS), np.int16)
    words[0, : len(codes)] = codes
    return words
