"""Turns a web scenario into the arrays of its first state."""

import re
from collections.abc import Mapping
from itertools import accumulate

import numpy as np

from ...core.jit import Array
from .arrays import (
    CONDITION,
    HEADER,
    HISTORY_WIDTH,
    MAX_HISTORY,
    MAX_PHRASES,
    MAX_TABLES,
    MAX_TYPED,
    MAX_TYPED_BYTES,
    MAX_WORDS,
    NO_ANSWER,
    NOT_BLANK,
    SHOWN,
    Register,
    SiteArrays,
)
from .phrases import split_at_phrases
from .rules import Move, make_move
from .scenario import WebScenario
from .values import alike, code_of, value_of

_WORD = re.compile(r"\w+")


def pack(scenario: WebScenario, status: Array) -> SiteArrays:
    """A scenario's first state as a batch of one. Sets the progress in `status`."""
    site = scenario.compiled
    schema = scenario.memory_schema
    memory = _first_memory(scenario)
    conditions = [(scenario.address(change), value_of(change.value)) for change in scenario.goal]
    wanted = memory.copy()
    lenient = site.lenient[None].copy()
    for cell, value in conditions:
        wanted[0, cell] = value
        first_value = memory.item(cell)
        if first_value != value and alike(first_value, value):  # The task is only to mend spelling.
            lenient[0, cell] = False

    texts, hits = _phrase_arrays(scenario)
    nodes, code, pages = site.arrays
    longest_table = max(schema.record_counts.values(), default=1)
    arrays = SiteArrays(
        header=_header(scenario, memory),
        nodes=nodes,
        code=code,
        pages=pages,
        wanted=wanted,
        lenient=lenient,
        conditions=_condition_array(scenario, conditions),
        words=_instruction_codes(scenario),
        memory=memory,
        history=np.zeros((1, MAX_HISTORY + 1, HISTORY_WIDTH), np.int64),
        texts=texts,
        hits=hits,
        typed=np.zeros((1, MAX_TYPED, MAX_TYPED_BYTES), np.uint8),
        shown=np.zeros((1, site.max_shown), SHOWN),
        found=np.zeros((1, longest_table), np.int16),
    )
    make_move(arrays, status, Move.LOOK.value, 0, 0)  # This lays out the first page.
    return arrays


def _first_memory(scenario: WebScenario) -> Array:
    schema = scenario.memory_schema
    memory = np.zeros((1, schema.size), np.int64)
    memory[0, schema.first_lasting :] = scenario.first_values
    first_page = next(iter(scenario.compiled.pages))
    memory[0, Register.PAGE] = value_of(first_page)
    return memory


def _condition_array(scenario: WebScenario, goal: list[tuple[int, int]]) -> Array:
    """The `conditions` array: the goal's cells and values, and then the waypoints."""
    rows = [(value, cell, 0) for cell, value in goal]
    for leg in scenario.waypoints:
        leg_end = len(rows) + len(leg) - 1
        for waypoint in leg:
            wanted = NOT_BLANK if waypoint.value is None else value_of(waypoint.value)
            rows.append((wanted, scenario.address_of_waypoint(waypoint), leg_end))
    return np.array([[*rows, (0, 0, 0)]], CONDITION)


def _header(scenario: WebScenario, memory: Array) -> Array:
    site = scenario.compiled
    schema = scenario.memory_schema
    answer = memory.item(scenario.address(scenario.answer)) if scenario.answer else 0
    if scenario.infeasible:
        answer = NO_ANSWER
    first_records = list(accumulate(schema.record_counts.values(), initial=0))
    first_records += [0] * (MAX_TABLES + 1 - len(first_records))
    fields = (  # In the order of `HEADER`.
        answer,
        len(site.lines),
        site.first_page,
        site.after_pages,
        schema.first_lasting,
        schema.first_column,
        schema.size,
        len(scenario.goal),
        sum(map(len, scenario.waypoints)),
        len(scenario.given_phrases),
        len(scenario.phrases),
        scenario.answer is not None,
        first_records,
    )
    return np.array([fields], HEADER)


def _phrase_arrays(scenario: WebScenario) -> tuple[Array, Array]:
    """The `texts` and `hits` arrays, with the quoted phrases in them and room for other typed texts."""
    records = sum(scenario.memory_schema.record_counts.values())
    texts = np.zeros((1, MAX_PHRASES + MAX_TYPED), np.int64)
    hits = np.zeros((1, MAX_PHRASES + MAX_TYPED, records + 1), np.bool_)
    for index, phrase in enumerate(scenario.phrases):
        texts[0, index] = value_of(phrase)
        hits[0, index, scenario.search(phrase)] = True
    return texts, hits


def words_of(instruction: str, unquoted: Mapping[str, str]) -> list[str]:
    """An instruction's words as the tensor view counts them, where a phrase is one word."""
    words = []
    for part, is_phrase in split_at_phrases(instruction, unquoted):
        if is_phrase:
            words.append(part)
        else:
            words += _WORD.findall(part.lower())
    return words


def _instruction_codes(scenario: WebScenario) -> Array:
    """The `words` array. A phrase has the code that it has on a page."""
    words = words_of(scenario.instruction, scenario.unquoted)
    codes = [code_of(word) for word in words[:MAX_WORDS]]
    codes += [0] * (MAX_WORDS - len(codes))
    return np.array([codes], np.int16)
