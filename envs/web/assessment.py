"""Sets the records of a site against its task, in words: what is undone, what is wrong, what was unasked."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..assessment import Assessment, Shortfall
from ..episode import Episode, pack
from ..scenario import MAX_STEPS
from ..views import WordView
from .actions import read_call
from .arrays import Op, SiteArrays
from .html import aimed_element_id
from .page import Page
from .scenario import Cell, WebScenario
from .text import DONE, text_view_of
from .values import alike, value_of

_BUTTON = re.compile(r'button "(?P<label>.+?)" do (?P<table>\w+)\.(?P<field>\w+)')
"""A site's line for a button that changes a field, whichever record is open."""


class _Way(NamedTuple):
    """What the witness passes through."""

    needed: dict[str, list[Hashable]]
    """The result of `needed_sights`."""
    values: dict[int, list[int]]
    """By address, the values that a cell of the tables holds for a while, as a cart does before paying."""


def harm_done(scenario: WebScenario, arrays: SiteArrays) -> str:
    """Name a cell that is not as it began, as the goal wants it, or on the way there. Else return ""."""
    for cell in _spoiled_cells(scenario, arrays):
        return f"{_named(scenario, cell)} was changed to {_held(scenario, arrays, cell)!r}"
    return ""


def assess(scenario: WebScenario, arrays: SiteArrays, message: str) -> Assessment:
    """List the goal's cells that do not hold their values, any wrong answer, and the other changes."""
    spoiled = {scenario.address(cell): cell for cell in _spoiled_cells(scenario, arrays)}
    shortfalls = []
    for change in scenario.goal:
        address = scenario.address(change)
        is_wrong = spoiled.pop(address, None) is not None
        if not _is_as_wanted(arrays, address):
            asked = f"{_named(scenario, change)} to be {str(change.value)!r}"
            held = _held(scenario, arrays, change)
            is_blank = arrays.memory.item(address) == 0 and isinstance(change.value, str)
            shortfalls.append(Shortfall(asked, "it is blank" if is_blank else f"it is {held!r}", is_wrong))
    if scenario.answer:
        shortfalls += _answer_shortfall(scenario, scenario.answer, arrays, message)
    elif not (shortfalls or spoiled or message):
        shortfalls.append(
            Shortfall("a message to the user at the end", "all else is done, but none was sent")
        )
    unasked = [(name,) for cell in spoiled.values() for name in _names_for_change(scenario, cell)]
    return Assessment(shortfalls, unasked)


def needed_sights(scenario: WebScenario) -> dict[str, list[Hashable]]:
    """Each control with which the witness changes a record, and the last page, if it has the answer."""
    return _follow_witness(scenario).needed


def sights_on(page: Page) -> list[Hashable]:
    """The names of the page's elements. What is typed, ticked or chosen is no news to the agent."""
    return [(page.title, element.name) for element in page.elements]


@lru_cache(maxsize=64)
def _follow_witness(scenario: WebScenario) -> _Way:
    reader = text_view_of(scenario).reader
    episode = Episode(pack(scenario), MAX_STEPS)
    view = WordView("text")
    first_column = scenario.memory_schema.first_column
    way = _Way({}, {})
    for command in scenario.witness:
        page = reader.page(episode.arrays)
        before = episode.arrays.memory[0].copy()
        view.step(episode, command)
        memory = episode.arrays.memory[0]
        changed = [
            address for address in np.flatnonzero(memory != before).tolist() if address >= first_column
        ]
        for address in changed:
            way.values.setdefault(address, []).append(memory.item(address))
        position = page.position_of(aimed_element_id(page, command))
        if changed and position is not None:
            name = page.elements[position].name
            way.needed[f"{name!r} on the page {page.title!r}"] = [(page.title, name)]
    for values in way.values.values():
        values.pop()  # The last value stays, and the goal alone says whether that is right.
    if scenario.witness and scenario.answer:
        page = reader.page(episode.arrays)
        way.needed[f"the page {page.title!r}"] = sights_on(page)
    return way


def _spoiled_cells(scenario: WebScenario, arrays: SiteArrays) -> Iterator[Cell]:
    schema = scenario.memory_schema
    code = arrays.code[0]
    counters = set(code["offset"][code["op"] == Op.ADD].tolist())  # The columns that `+=` counts up.
    memory = arrays.memory[0].tolist()
    # Harm decides whether an impossible task is won, and no verdict may depend on a witness.
    passed = {} if scenario.infeasible else _follow_witness(scenario).values
    for (table, field), first_cell in schema.columns.items():
        for record in range(schema.record_counts[table]):
            address = first_cell + record
            first = scenario.first_values[address - schema.first_lasting]
            if memory[address] == first or _is_as_wanted(arrays, address):
                continue
            highest = max([arrays.wanted.item(address), *passed.get(address, ())])
            is_counting_up = first_cell in counters and 0 <= first <= memory[address] <= highest
            if not is_counting_up and memory[address] not in passed.get(address, ()):
                yield Cell(table=table, record=record, field=field)


def _is_as_wanted(arrays: SiteArrays, address: int) -> bool:
    held, wanted = arrays.memory.item(address), arrays.wanted.item(address)
    return bool(held == wanted or (arrays.lenient.item(address) and alike(held, wanted)))


def _answer_shortfall(scenario: WebScenario, cell: Cell, arrays: SiteArrays, message: str) -> list[Shortfall]:
    """Set the right answer against the message that ended the episode. "done" is no answer."""
    right = str(scenario.tables[cell.table][cell.field][cell.record])
    asked = f"the answer {right!r}"
    if message in ("", DONE):
        return [Shortfall(asked, "it gave no answer")]
    call = read_call(message)
    said = call.arguments[0] if call and call.arguments else message
    if call and text_view_of(scenario).answer_value(arrays, said) == value_of(right):
        return []
    return [Shortfall(asked, f"it answered {said!r}", is_wrong=True)]


def _held(scenario: WebScenario, arrays: SiteArrays, cell: Cell) -> str:
    """What a cell holds now. A blank is "" in a column of texts, and "0" in one of numbers."""
    value = arrays.memory.item(scenario.address(cell))
    if value == 0 and isinstance(scenario.tables[cell.table][cell.field][cell.record], str):
        return ""
    return text_view_of(scenario).reader.text_of(arrays, value)


def _named(scenario: WebScenario, cell: Cell) -> str:
    field = cell.field.replace("_", " ")
    name = _record_name(scenario, cell)
    return f"{field!r} of the {cell.table} {name!r}" if name else f"{field!r} of the {cell.table}"


def _record_name(scenario: WebScenario, cell: Cell) -> str:
    """The name under which the site lists a cell's record, or "" if its table has no other."""
    if scenario.memory_schema.record_counts[cell.table] == 1:
        return ""
    return str(scenario.tables[cell.table][scenario.name_field(cell.table)][cell.record] or cell.record)


def _names_for_change(scenario: WebScenario, cell: Cell) -> list[str]:
    """How an order could name a change to a cell: by its record, or by a button that makes it."""
    names = [_record_name(scenario, cell)]
    for button in map(_BUTTON.search, scenario.site):
        if button and (button["table"], button["field"]) == (cell.table, cell.field):
            names.append(button["label"])
    return [name for name in names if name]
