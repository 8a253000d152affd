"""The office's `planner`: a hand-built agent for tasks that name their records, by screen or by tool.

It reads only its observations, but it was written with knowledge of the training split: readings.toml covers
the trained task types, and lexicon.toml has the trained layouts' names. It is a reference to compare with.
"""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from ...envs.tool_listing import split_listing
from ..agent import Step, Stop
from ..reasoner import Reasoner
from .desk import Desk, Steps, Stuck
from .fields import Entry, Field, field_for, shape_of
from .instructions import Mention, Request, parse_instruction, split_sentence
from .lexicon import Purpose
from .screen_desk import ScreenDesk
from .tool_desk import ToolDesk

_INSTRUCTION = re.compile(r"Your task is to: (.*?)\nThe user is ", re.DOTALL)
_CLARIFICATION = re.compile(r"The user says: (.*)")
_COMPARISON = re.compile(r"\b(not|than|before|after|least|most)\b")


class OfficePlanner(Reasoner):
    """Reads the instruction as requests, and carries out one after another."""

    declared_parts = ()

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        text, tools = split_listing(observation)
        self._desk: Desk = ToolDesk(tools) if tools else ScreenDesk(observation)
        self._contacts: list[Entry] = []
        instruction = _INSTRUCTION.match(text)
        self._steps = self._play(parse_instruction(instruction[1]) if instruction else [])
        self._has_begun = False

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        try:
            command = self._steps.send(observation) if self._has_begun else next(self._steps)
        except Stuck as stuck:
            # A last message would claim that the task is done, and a report that it cannot be.
            raise Stop(str(stuck), self._notes) from None
        self._has_begun = True
        return self._step(command)

    def _play(self, requests: Sequence[Request]) -> Steps[None]:
        if not requests:
            raise Stuck("it cannot read the task")
        message = "done"
        for request in requests:
            self._notes["goal"] = f"{request.verb} {request.noun} {request.name}".strip()
            message = (yield from self._carry_out(request)) or message
        yield f"send_msg_to_user({message!r})"
        raise Stuck("its last message was refused")

    def _carry_out(self, request: Request) -> Steps[str]:
        """Do one thing, and return the answer if it is a question."""
        values = {}
        for meaning, mention in request.values.items():
            values[meaning] = yield from self._value_of(mention)
        entries: list[Entry] = []
        if request.noun != "settings":
            entries = yield from self._desk.entries(request.noun)
        if not request.name:
            yield from self._write(request, None, values, entries)
            return ""

        named = [entry for entry in entries if request.name in entry.values.values()]
        entry = yield from self._the_one(named, f'{request.noun} "{request.name}"')
        if request.noun == "spreadsheet":
            return (yield from self._work_on_sheet(request, entry, values))
        if request.asks:
            fields = yield from self._desk.read(request.noun, entry)
            return _field_for(request.asks, "", fields, entries).held
        yield from self._write(request, entry, values, entries)
        return ""

    def _write(
        self, request: Request, entry: Entry | None, values: Mapping[str, str], entries: Sequence[Entry]
    ) -> Steps[None]:
        is_addition = request.verb == "add_to"
        purpose = Purpose("change" if is_addition else request.verb, request.noun)
        unused = list((yield from self._desk.begin(purpose, entry)))
        texts = {}
        for meaning, value in values.items():
            field = _field_for(meaning, value, unused, entries)
            unused.remove(field)
            texts[field.label] = f"{field.held}, {value}" if is_addition and field.held else value
        yield from self._desk.finish(texts)

    def _work_on_sheet(self, request: Request, sheet: Entry, values: dict[str, str]) -> Steps[str]:
        """Do one thing to a spreadsheet whose first row has headings, and whose first column has names."""
        if request.verb == "add_up":
            yield from self._desk.set_cell(sheet, values["cell"], f"=SUM({values['range']})")
            return ""
        cells = yield from self._desk.cells(sheet)
        headings = [cells.get(f"{column}1", "").lower() for column in ascii_uppercase]
        row_name = values.pop("row", "")
        wanted = [request.asks] if request.asks else list(values)
        if not set(wanted) <= set(headings):
            raise Stuck(f"the spreadsheet lacks a column for {' or '.join(wanted)}")
        if request.verb == "add_row":
            width = max(map(headings.index, wanted)) + 1
            yield from self._desk.add_row(sheet, [values.get(heading, "") for heading in headings[:width]])
            return ""

        rows = [cell[1:] for cell, value in cells.items() if cell[0] == "A" and value == row_name]
        if len(rows) != 1:
            raise Stuck(f"{len(rows)} rows are called {row_name}")
        cell = ascii_uppercase[headings.index(wanted[0])] + rows[0]
        if request.asks:
            return cells.get(cell, "")
        yield from self._desk.set_cell(sheet, cell, values[wanted[0]])
        return ""

    def _value_of(self, mention: Mention) -> Steps[str]:
        """Return a value as records hold it. For a person's full name or first name, that is an address."""
        if mention.role != "person":
            return mention.value
        name = mention.value
        if not self._contacts:
            self._contacts = yield from self._desk.entries("contact")
        named = [
            entry
            for entry in self._contacts
            if any(f"{value} ".startswith(f"{name} ") for value in entry.values.values())
        ]
        contact = yield from self._the_one(named, f"contact {name}")
        for value in contact.values.values():
            if shape_of(value) == "address":
                return value
        raise Stuck(f"{name} has no address")

    def _the_one(self, entries: list[Entry], sought: str) -> Steps[Entry]:
        """Return the only entry or, of several, the one that has the values that the user then gives."""
        if len(entries) > 1 and self.reflection:
            reply = _CLARIFICATION.search((yield f"ask({f'Which {sought} do you mean?'!r})"))
            words, mentions = split_sentence(reply[1] if reply else "")
            for mention in () if _COMPARISON.search(words) else mentions:
                value = yield from self._value_of(mention)
                entries = [entry for entry in entries if _holds(entry, value)]
        if len(entries) != 1:
            raise Stuck(f"it cannot find the one {sought}")
        return entries[0]


def _holds(entry: Entry, value: str) -> bool:
    """Whether a value is one of an entry's, or is in one of its lists."""
    return any(value in (held, *held.split(", ")) for held in entry.values.values())


def _field_for(meaning: str, value: str, fields: Sequence[Field], entries: Sequence[Entry]) -> Field:
    field = field_for(meaning, value, fields, entries)
    if field is None:
        raise Stuck(f"no field seems to be the {meaning.replace('_', ' ')}")
    return field
