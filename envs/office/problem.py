"""Writes a scenario as a problem for domain.pddl, and turns a plan for it into commands."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ...core.errors import InputError
from ...planners.plan_parser import read_step
from ...planners.task import Fact, format_fact
from . import rules
from .calls import USER, Call
from .cells import is_cell
from .goal import Change
from .scenario import OfficeScenario
from .solution import Write, commands_for, operations_on, writes_by_record
from .state import Address, ids_in
from .values import Record, Value, as_text, is_blank

_BLANK = "blank"
_NO_ANSWER = "done"
_WORD = re.compile(r"[a-z0-9]+")
_MAX_NAME_WORDS = 5


class Problem:
    """A scenario in PDDL. It has the records that the goal changes, since no other may be touched.

    A field can be given its first value, the wanted one, or any of its choices.

    Raises:
        InputError: If the task is impossible, or nothing can make a record that it asks for.
    """

    def __init__(self, scenario: OfficeScenario) -> None:
        if scenario.infeasible:
            raise InputError(f"scenario {scenario.id} cannot be done, so it has no PDDL problem")
        self._scenario = scenario
        self._software = scenario.apps
        self._names: dict[str, dict[str, str]] = {"record": {}, "field": {}, "value": {}}
        """For each type, the name of each object, by the `repr` of what it stands for."""
        self._meanings: dict[str, Any] = {_BLANK: ""}
        self._creations: dict[Address, Call] = {}
        """For each new record, the operation that makes it, with the id of any original."""
        self._init: list[Fact] = [("at-work",)]
        self._goal: list[str] = []

        writes = writes_by_record(scenario)
        for change in scenario.goal.changes:
            self._add_change(change, writes.get((change.table, change.id), []))
        answer = scenario.goal.answer.value if scenario.goal.answer else _NO_ANSWER
        self._init.append(("sayable", self._value(answer)))
        self._require("told", self._value(answer))

    @property
    def text(self) -> str:
        """The problem."""
        objects = [f"{' '.join(names.values())} - {kind}" for kind, names in self._names.items() if names]
        return (
            "(define (problem task) (:domain office)\n"
            f"  (:objects{_indented(objects)})\n"
            f"  (:init{_indented(map(format_fact, dict.fromkeys(self._init)))})\n"
            f"  (:goal (and{_indented(self._goal)})))\n"
        )

    def commands(self, actions: Iterable[str]) -> list[str]:
        """Return the text commands for the actions of a plan, such as "(delete tasks-t2)"."""
        return commands_for(self._scenario, self.calls(actions), self._scenario.first_office)

    def calls(self, actions: Iterable[str]) -> list[Call]:
        """Return the canonical calls for a plan's actions. Raises `Refusal` if the rules refuse one."""
        office = replace(self._scenario.first_office, glitches=())
        drafts: dict[Address, Record] = {address: {} for address in self._creations}
        new_ids: dict[Address, str] = {}
        calls = []
        for verb, *names in map(read_step, actions):
            subject, *rest = [self._meanings[name] for name in names]
            if verb == "type":
                key, _, value = rest
                drafts[subject][key] = value
            elif verb == "tell":
                calls.append(Call(USER, "send_msg_to_user", {"text": subject}))
            else:
                call = self._with_new_ids(self._call_for(verb, subject, rest, drafts), new_ids)
                result = rules.apply(office, call)
                office = result.office
                new_ids[subject] = str(result.records[0]["id"])
                calls.append(call)
        return calls

    def _add_change(self, change: Change, writes: list[Write]) -> None:
        record = self._record(change)
        table = self._software.tables[change.table]
        is_new = change.kind == "create"
        if is_new:
            first, wanted = self._add_draft(change, writes)
        else:
            first = self._scenario.first_office.tables[change.table][change.id]
            wanted = first | change.values
            self._init.append(("present", record))
        is_changeable = not (is_new and table.final)
        if is_changeable and operations_on(self._software, change.table, "delete"):
            self._init.append(("deletable", record))

        if change.kind == "delete":
            self._goal.append(f"(not (present {record}))")
        else:
            self._require("present", record)
            for key in [*table.fields, *filter(is_cell, change.values)]:
                self._add_field(change, key, first.get(key, ""), wanted[key])
                if is_changeable and self._writer_of(change.table, key):
                    self._init.append(("editable", record, self._field(key)))
        for index in change.after:
            earlier = self._record(self._scenario.goal.changes[index])
            self._init.append(("follows", record, earlier))
            self._require("written-since", record, earlier)

    def _add_draft(self, change: Change, writes: list[Write]) -> tuple[Record, Record]:
        """Add a record that is yet to be made. Return what it holds before any typing, and at the end."""
        defaults = self._software.tables[change.table].defaults
        creators = operations_on(self._software, change.table, "create")
        if not writes and not creators:
            raise InputError(f"nothing makes a record of {change.table}, so there is no PDDL problem")
        call, made = writes[0] if writes else Write(Call(*creators[0], {}), defaults | change.values)
        original = {"id": call.arguments["id"]} if "id" in call.arguments else {}
        self._creations[change.table, change.id] = call._replace(arguments=original)

        operation = self._software.operation(call.app, call.operation)
        typed = [key for key in self._software.parameters(call.app, call.operation) if key != "id"]
        self._init.append(("draft", self._record(change)))
        self._init += [("typable", self._record(change), self._field(key)) for key in typed]
        filled_in = {key: made[key] for key in [*operation.sets, *operation.keeps] if key not in typed}
        return defaults | filled_in, made | change.values

    def _add_field(self, change: Change, key: str, first: Value, wanted: Value) -> None:
        record, field = self._record(change), self._field(key)
        described = self._software.tables[change.table].fields.get(key)
        choices = described.choices if described and not described.many else ()
        self._init.append(("holds", record, field, self._value(first)))
        self._init += [("fits", record, field, self._value(value)) for value in (first, wanted, *choices)]
        if described and described.required:
            self._init.append(("required", record, field))
        for other in self._scenario.goal.changes:
            if described and other.table == described.table and other.id in ids_in(wanted):
                self._init.append(("refers", self._value(wanted), self._record(other)))
        if key not in change.free:
            self._require("holds", record, field, self._value(wanted))

    def _require(self, *fact: str) -> None:
        self._goal.append(format_fact(fact))

    def _writer_of(self, table: str, key: str) -> tuple[str, str] | None:
        """The operation that changes a field or a cell, if there is one."""
        for app, name in operations_on(self._software, table, "set_cell" if is_cell(key) else "update"):
            if is_cell(key) or key in self._software.parameters(app, name):
                return app, name
        return None

    def _call_for(self, verb: str, address: Address, rest: list[Any], drafts: dict[Address, Record]) -> Call:
        table, record_id = address
        if verb == "create":
            creation = self._creations[address]
            return creation._replace(arguments=creation.arguments | drafts[address])
        subject = {} if self._software.tables[table].single else {"id": record_id}
        if verb == "delete":
            return Call(*operations_on(self._software, table, "delete")[0], subject)
        key, _, value = rest
        writer = self._writer_of(table, key)
        assert writer, "only a field that has a writer is editable"
        return Call(*writer, subject | ({"cell": key, "content": value} if is_cell(key) else {key: value}))

    def _with_new_ids(self, call: Call, new_ids: dict[Address, str]) -> Call:
        """A new record's id depends on the order of the plan, and so may not be the one in the goal."""
        arguments = dict(call.arguments)
        for key, field in self._software.parameters(call.app, call.operation).items():
            if field.table and arguments.get(key):
                ids = [new_ids.get((field.table, one), one) for one in ids_in(arguments[key])]
                arguments[key] = ids if field.many else ids[0]
        return call._replace(arguments=arguments)

    def _record(self, change: Change) -> str:
        return self._name("record", (change.table, change.id), f"{change.table} {change.id}")

    def _field(self, key: str) -> str:
        return self._name("field", key, f"f {key}")

    def _value(self, value: Value) -> str:
        return _BLANK if is_blank(value) else self._name("value", value, f"v {as_text(value)}")

    def _name(self, kind: str, meaning: object, words: str) -> str:
        """The name of an object, which is made from its first words when it is first asked for."""
        key = repr(meaning)  # Since True equals 1.
        if key not in self._names[kind]:
            name = "-".join(_WORD.findall(words.lower())[:_MAX_NAME_WORDS])
            if name in self._meanings:
                name += f"_{len(self._meanings)}"
            self._names[kind][key] = name
            self._meanings[name] = meaning
        return self._names[kind][key]


def _indented(lines: Iterable[str]) -> str:
    return "".join(f"\n    {line}" for line in lines)
