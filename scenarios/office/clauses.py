"""Draws one clause of a task: a task type, the records that it is done to, and its values."""

import re
from random import Random
from typing import Any, Literal, NamedTuple

from ...core.rng import pick
from ...envs.office.cells import cell_name
from ...envs.office.goal import Answer
from ...envs.office.values import Record, Value, as_text
from ..goals import Shape, shape
from .content import Phrasing, Sayings, TaskType
from .descriptions import Describer, Phrase, joinable_fields, tested_fields
from .documents import draw_policy
from .organisation import ROWS, Organisation, require
from .words import filled, quoted
from .work import Listing, Work, look_up_value

Form = Literal["named", "described", "every", "avoid", "rule"]
"""How a clause says which records it is about. With "avoid" it is every one that fits, but for one."""
_FIRST_JOINED = 3
_FIRST_NESTED = 4
"""The lowest difficulty with joins of joins, and with up to three tests in a description."""
_JOIN_SHARE = 0.7
_COUNTED_SHARE = 0.5
_REVERSIBLE = re.compile(r"make \{\w+\} the ")
"""With a join, such a pattern reads both ways: "make the owner of A the owner of B"."""


class Clause(NamedTuple):
    """A part of a task that stands by itself."""

    text: str
    """Whole sentences, the first of which begins in lower case."""
    shape: Shape
    work: Work


class Voice(NamedTuple):
    """How a task is worded. It has no effect on what is drawn, so that a task can be reworded."""

    name: str
    phrasing: Phrasing
    is_held_out: bool
    variant: int

    def saying(self, sayings: Sayings, has_join: bool = False) -> str:
        """Return one of the ways to say a command. A join is a value that another record holds."""
        patterns = sayings.held_out_say if self.is_held_out else sayings.say
        if has_join:
            patterns = tuple(pattern for pattern in patterns if not _REVERSIBLE.match(pattern))
        return patterns[self.variant % len(patterns)]


class ClauseDrawer:
    """Draws one clause for an organisation. Any method may raise `NoFitError`."""

    def __init__(self, rng: Random, organisation: Organisation, difficulty: int, voice: Voice) -> None:
        self._rng = rng
        self._organisation = organisation
        self._difficulty = difficulty
        self._voice = voice
        self._work = Work()

    def command(self, name: str, task: TaskType, form: Form) -> Clause:
        """Draw a task type's clause. `form` has no effect on one that picks no record."""
        describer = self._describer(task.kind)
        parts: list[Shape | str] = []
        arguments: dict[str, Any] = dict(task.fixed)
        words = {"sheet": quoted(self._organisation.sheet["name"])}
        frame = "{command}."
        records: list[Record] = []
        if task.picks != "none":
            records, words["it"], frame = self._draw_records(describer, task, form)
            parts.append(shape("avoid", "every") if form == "avoid" else form)
        if task.figure:
            operator, figure = self._draw_figure()
            arguments[task.figure] = as_text(figure.value)
            frame = filled(self._voice.phrasing.figure, figure=_literal(figure.words), command="{command}")
            parts.append(operator)
        # If a join named a record of the same kind, "that task" could be read as that record.
        unjoined = "" if form == "named" else task.kind
        for drawn in task.draws:
            kind, _, field = drawn.rpartition(".")
            phrase = None if "join" in parts else self._draw_joined_value(kind or task.kind, field, unjoined)
            if phrase:
                parts.append("join")
            arguments[field], words[field] = phrase or self._draw_value(kind or task.kind, field)

        if task.is_question:
            self._work.answer = self._answer(describer, task, records, arguments)
        else:
            self._carry_out(describer.listing, task, records, arguments)
        command = self._voice.saying(task, has_join="join" in parts).format_map(words)
        return Clause(frame.format(command=command), shape(name, *parts), self._work)

    def condition(self, if_so: Clause, if_not: Clause) -> Clause:
        """Draw a test that chooses between two clauses, each of which another drawer made."""
        if self._rng.random() < _COUNTED_SHARE:
            operator, figure = self._draw_figure()
            holds, words = self._draw_comparison(operator, figure)
        else:
            operator = "named"
            holds, words = self._draw_named_test()
        taken, untaken = (if_so, if_not) if holds else (if_not, if_so)
        work = taken.work
        require(not work.disturbs(self._work))
        work.calls[:0] = self._work.calls
        work.reserve(self._work)
        work.reserve(untaken.work)
        work.named.clear()  # A careful reader could not be sure which of its names the task needs.
        work.people.clear()
        text = filled(self._voice.phrasing.condition, condition=words, if_so=if_so.text, if_not=if_not.text)
        return Clause(text, shape("if", operator, if_so.shape, if_not.shape), work)

    def _describer(self, kind: str) -> Describer:
        return Describer(self._rng, self._organisation, kind, self._work)

    def _draw_test_count(self) -> int:
        return pick(self._rng, (2, 3) if self._difficulty >= _FIRST_NESTED else (1, 2))

    def _draw_tested_kind(self) -> str:
        return pick(
            self._rng, [kind for kind in self._organisation.kinds if tested_fields(self._organisation, kind)]
        )

    def _draw_records(
        self, describer: Describer, task: TaskType, form: Form
    ) -> tuple[list[Record], str, str]:
        """The records, the words for them in the command, and a pattern for the command's sentence."""
        phrasing = self._voice.phrasing
        kind = describer.kind
        untested = [*task.draws, *task.fixed, task.asks]
        # Adding to a list takes knowing what is in it.
        lists = [
            field
            for field in task.draws
            if field in kind.attributes and kind.attributes[field].type == "people"
        ]
        seen = [*lists, *filter(None, [task.asks, task.through])]
        if form == "named":
            record = describer.draw_named(seen)
            return [record], describer.name_of(record), "{command}."
        if form == "described":
            record, words = describer.draw_described(self._draw_test_count(), untested)
            if not describer.listing.lists(seen):
                describer.listing.open(record)
            return (
                [record],
                f"that {kind.noun}",
                filled(phrasing.described, record=_literal(words), command="{command}"),
            )

        if form == "rule":
            records, words = draw_policy(self._rng, self._organisation, describer, untested)
        else:
            records, tests = describer.draw_many(self._draw_test_count(), untested)
            words = describer.plural(tests)
        frame = filled(phrasing.every, records=_literal(words), command="{command}")
        if form == "avoid":
            spared = pick(self._rng, records)
            require(len(records) > 2 and spared in describer.listing.ordinary)
            records.remove(spared)
            self._work.read.add(describer.listing.address_of(spared))
            frame += " " + _literal(filled(phrasing.avoid, record=describer.name_of(spared)))
        return records, f"each of those {kind.plural}", frame

    def _draw_figure(self) -> tuple[str, Phrase]:
        return self._describer(self._draw_tested_kind()).draw_figure(max(1, self._draw_test_count() - 1))

    def _draw_comparison(self, operator: str, figure: Phrase) -> tuple[bool, str]:
        """Compare a figure with a bound that is so near that one record overlooked would matter."""
        margin = 1 if operator == "count" else pick(self._rng, range(5, 20))
        holds = self._rng.random() < 0.5
        bound = int(str(figure.value)) - (margin if holds else 0)
        unit = "$" if operator == "sum" else ""
        return holds, f"{figure.words} is more than {unit}{bound:,}"

    def _draw_named_test(self) -> tuple[bool, str]:
        describer = self._describer(self._draw_tested_kind())
        field = pick(self._rng, tested_fields(self._organisation, describer.listing.name))
        record = describer.draw_named([field])
        example = pick(self._rng, [record, pick(self._rng, describer.listing.ordinary)])
        test = describer.draw_test(field, example)
        describer.look_up_values([test])
        return test.holds_for(
            record
        ), f"the {test.attribute.noun} of {describer.name_of(record)} {test.predicate}"

    def _draw_joined_value(self, kind: str, field: str, unjoined: str) -> Phrase | None:
        """Often, from level 3, a value that is to be looked up in a record of any kind but `unjoined`."""
        attribute = self._organisation.kinds[kind].attributes.get(field)
        if not attribute or self._difficulty < _FIRST_JOINED or self._rng.random() >= _JOIN_SHARE:
            return None
        sources = [
            source for source in joinable_fields(self._organisation, attribute) if source[0] != unjoined
        ]
        if not sources:
            return None
        source_kind, source_field = pick(self._rng, sources)
        return self._describer(source_kind).draw_join(source_field, self._difficulty >= _FIRST_NESTED)

    def _draw_value(self, kind: str, field: str) -> Phrase:
        organisation = self._organisation
        if field == organisation.title_field(kind):
            name = organisation.new_name(kind)
            return Phrase(name, quoted(name))
        attribute = organisation.kinds[kind].attributes[field]
        value = organisation.draw(self._rng, kind, field)
        if isinstance(value, tuple):
            value = value[0]
        look_up_value(organisation, self._work, attribute, value)
        if value in organisation.names:
            self._work.people.append(str(value))
        return Phrase(value, organisation.words_for(attribute, value))

    def _answer(
        self, describer: Describer, task: TaskType, records: list[Record], values: dict[str, Any]
    ) -> Answer:
        if task.figure:
            return Answer(value=values[task.figure], name="number")
        attribute = describer.kind.attributes[task.asks]
        value = as_text(records[0][task.asks])
        if attribute.type in ("money", "number"):
            return Answer(value=value, name=attribute.noun, unit="$" if attribute.type == "money" else "")
        return Answer(value=value, name=attribute.noun, table=task.kind, field=task.asks)

    def _carry_out(
        self, listing: Listing, task: TaskType, records: list[Record], values: dict[str, Any]
    ) -> None:
        for record in records:
            # A value that the record has already would change nothing, or send an e-mail to its own sender.
            require(not any(_holds(record, value) for value in values.values()))
        if listing.name == ROWS:
            self._write_rows(listing, task, records, values)
            return
        software = self._organisation.software
        parameters = software.parameters(listing.app, task.operation)
        lists = [name for name in values if parameters[name].many]
        self._work.free[software.operation(listing.app, task.operation).table] = task.free
        if software.tables[listing.table].single:
            listing.write(task.operation, values, listing.records[0])
        elif not records:
            listing.write(task.operation, values | {name: [values[name]] for name in lists})
        is_update = software.operation(listing.app, task.operation).kind == "update"
        for record in records:
            target: Any = record["id"]
            if task.through:
                require(record[task.through])
                target = _items(record[task.through])[0]
            grown = {name: [*(_items(record[name]) if is_update else ()), values[name]] for name in lists}
            listing.write(task.operation, {"id": target, **values, **grown}, record)

    def _write_rows(
        self, listing: Listing, task: TaskType, records: list[Record], values: dict[str, Any]
    ) -> None:
        sheet = self._organisation.sheet
        listing.look_up(sheet)
        columns = [listing.title_field, *self._organisation.kinds[ROWS].attributes]
        if task.operation == "append_row":
            listing.write(
                task.operation,
                {"id": sheet["id"], "values": [as_text(values[name]) for name in columns]},
                sheet,
            )
        elif not records:
            listing.write(task.operation, {"id": sheet["id"], **values}, sheet)
        for record in records:
            for field, value in values.items():
                cell = cell_name(columns.index(field), int(str(record["id"])))
                listing.write(
                    task.operation, {"id": sheet["id"], "cell": cell, "content": as_text(value)}, record
                )


def _items(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def _holds(record: Record, value: Value) -> bool:
    return any(value in _items(held) for held in record.values())


def _literal(words: str) -> str:
    """Keep the braces in a user's names from being read as part of a pattern."""
    return words.replace("{", "{{").replace("}", "}}")
