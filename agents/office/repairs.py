"""Finds the canonical calls that bring an office's records to a goal, or proves that there are none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...envs.office import rules
from ...envs.office.calls import Call, Refusal
from ...envs.office.cells import is_cell
from ...envs.office.goal import Change, Goal, differences
from ...envs.office.judge import Stray, Verdict, verdict
from ...envs.office.scenario import OfficeScenario
from ...envs.office.solution import operations_on, writes_by_record
from ...envs.office.state import Address, Office, ids_in
from ...envs.office.values import Record, as_text, is_blank

_MAX_ROUNDS_PER_RECORD = 4
"""A record may have to be made again, put right, taken back because it came too early, and written anew."""


class Repairs:
    """Plans for one scenario. A *repair* is a few calls that put one record right."""

    def __init__(self, scenario: OfficeScenario) -> None:
        self._scenario = scenario
        self._goal = scenario.goal
        self._software = scenario.apps
        self._solution_writes = writes_by_record(scenario)

    def is_lost(self, office: Office) -> bool:
        """Whether something was done that must not stand, and cannot be taken back."""
        judged = verdict(office, self._goal)
        tables = self._software.tables
        if any(stray.kind == "delete" and tables[stray.table].final for stray in judged.strays):
            return True
        for table, _ in self._surplus(office, judged):
            if self._is_permanent(table) and not self._could_come_right(office, table):
                return True
        return any(
            change.kind == "delete" or (change.kind == "create" and self._is_permanent(change.table))
            for change in self._too_early(office, judged)
        )

    def calls_from(self, office: Office) -> list[Call] | None:
        """Return calls after which the last message wins, or None if none are found. Glitches are ignored."""
        office = replace(office, glitches=())
        calls: list[Call] = []
        record_count = len(office.written) + len(self._goal.changes)
        for _ in range(_MAX_ROUNDS_PER_RECORD * record_count + 1):
            judged = verdict(office, self._goal)
            is_ready_to_report = self._scenario.infeasible and not judged.strays
            if judged.is_won or is_ready_to_report:
                return calls
            found = _first_allowed(office, self._repairs(office, judged))
            if found is None:
                return None
            repair, office = found
            calls += repair
        return None

    def _repairs(self, office: Office, judged: Verdict) -> Iterator[list[Call]]:
        """Yield repairs, the most pressing first. The rules may refuse some until others are made."""
        surplus = self._surplus(office, judged)
        yield from self._mendings(office, judged, surplus)
        for table, record_id in reversed(surplus):
            yield from self._deletions(table, record_id)
        waiting = [
            (change.table, change.id)
            for change in self._goal.changes
            if not all(judged.met[other] for other in change.after)
        ]
        for address in dict.fromkeys((stray.table, stray.id) for stray in judged.strays):
            if address not in waiting:
                strays = [stray for stray in judged.strays if (stray.table, stray.id) == address]
                yield from self._undoings(office, strays)
        for change in self._too_early(office, judged):
            yield from self._withdrawals(office, change)
        if self._scenario.infeasible:
            return
        for index, change in enumerate(self._goal.changes):
            if not judged.met[index] and (change.table, change.id) not in waiting:
                yield from self._ways_to_make(office, change)

    def _surplus(self, office: Office, judged: Verdict) -> list[Address]:
        """The new records that must go: strays, and wrong attempts unless the task is impossible."""
        surplus = [(stray.table, stray.id) for stray in judged.strays if stray.kind == "create"]
        if self._scenario.infeasible or not judged.wrong_fields:
            return surplus
        for table, record_id in _new_records(office):
            without = verdict(office.with_record(table, record_id, None), self._goal)
            is_needed = sum(without.met) < sum(judged.met) or len(without.strays) > len(judged.strays)
            if not is_needed and (table, record_id) not in surplus:
                surplus.append((table, record_id))
        return surplus

    def _too_early(self, office: Office, judged: Verdict) -> Iterator[Change]:
        """The changes that were finished before one that they must follow."""
        if judged.is_in_order or self._scenario.infeasible:
            return
        unordered = [change.model_copy(update={"after": ()}) for change in self._goal.changes]
        for index, change in enumerate(self._goal.changes):
            if judged.met[index] and change.after:
                only_this_ordered = Goal(changes=(*unordered[:index], change, *unordered[index + 1 :]))
                if not verdict(office, only_this_ordered).is_in_order:
                    yield change

    def _mendings(self, office: Office, judged: Verdict, surplus: list[Address]) -> Iterator[list[Call]]:
        """Ways to finish a new record that has the title of a missing one."""
        missing = [(stray.table, stray.id) for stray in judged.strays if stray.kind == "delete"]
        for change, is_met in zip(self._goal.changes, judged.met, strict=True):
            if change.kind == "create" and not is_met:
                missing.append((change.table, change.id))
        for table, wanted_id in missing:
            record_id = self._held_id(office, table, wanted_id)
            if (table, record_id) in surplus:
                wanted = self._software.tables[table].defaults | self._wanted(table, wanted_id)
                yield self._updates(
                    office, table, record_id, differences(office.tables[table][record_id], wanted)
                )

    def _undoings(self, office: Office, strays: list[Stray]) -> Iterator[list[Call]]:
        """Ways to put back an old record that was deleted or changed."""
        kind, table, record_id, _ = strays[0]
        if kind == "delete":
            yield from self._creations(office, table, self._wanted(table, record_id))
        elif kind == "update":
            old = office.first_tables[table][record_id]
            values = {stray.field: old.get(stray.field, "") for stray in strays}
            yield self._updates(office, table, record_id, values)

    def _withdrawals(self, office: Office, change: Change) -> Iterator[list[Call]]:
        """Ways to take back a change, so that it can be made again in its turn."""
        record_id = self._held_id(office, change.table, change.id)
        if record_id not in office.first_tables[change.table]:
            yield from self._deletions(change.table, record_id)
        elif change.kind == "update":
            old = office.first_tables[change.table][change.id]
            for key in change.values:
                yield self._updates(office, change.table, record_id, {key: old.get(key, "")})

    def _ways_to_make(self, office: Office, change: Change) -> Iterator[list[Call]]:
        """Ways to make a change: as the solution does if its record is untouched, or else field by field."""
        if change.kind == "create" or (change.table, change.id) not in office.written:
            writes = self._solution_writes.get((change.table, change.id), [])
            yield [self._with_held_ids(office, write.call) for write in writes]
        if change.kind == "create":
            yield from self._creations(office, change.table, change.values)
        elif change.kind == "delete":
            yield from self._deletions(change.table, change.id)
        elif change.id in office.tables[change.table]:
            held = office.tables[change.table][change.id]
            yield self._updates(office, change.table, change.id, differences(held, held | change.values))

    def _deletions(self, table: str, record_id: str) -> Iterator[list[Call]]:
        for app, name in operations_on(self._software, table, "delete"):
            yield [Call(app, name, {"id": record_id})]

    def _creations(self, office: Office, table: str, values: Record) -> Iterator[list[Call]]:
        """Ways to make a record. What an operation does not take, such as a sheet's cells, is set after."""
        defaults = self._software.tables[table].defaults
        filled = differences(defaults, defaults | values)
        for app, name in operations_on(self._software, table, "create"):
            parameters = self._software.parameters(app, name)
            sets = self._software.operation(app, name).sets
            given = {key: value for key, value in values.items() if key in parameters and not is_blank(value)}
            rest = {key: value for key, value in filled.items() if key not in parameters and key not in sets}
            creation = self._with_held_ids(office, Call(app, name, given))
            yield [creation, *self._updates(office, table, office.new_id(table), rest)]

    def _updates(self, office: Office, table: str, record_id: str, values: Record) -> list[Call]:
        """A call for each cell and one for the fields, leaving out any that no operation can write."""
        subject: Record = {} if self._software.tables[table].single else {"id": record_id}
        remaining = dict(values)
        calls = []
        for app, name in operations_on(self._software, table, "set_cell"):
            for cell in [key for key in remaining if is_cell(key)]:
                calls.append(Call(app, name, subject | {"cell": cell, "content": remaining.pop(cell)}))
        for app, name in operations_on(self._software, table, "update"):
            taken = [key for key in remaining if key in self._software.parameters(app, name)]
            if taken:
                call = self._with_held_ids(
                    office, Call(app, name, {key: remaining.pop(key) for key in taken})
                )
                calls += self._as_the_tools_take(call, subject)
        return calls

    def _as_the_tools_take(self, update: Call, subject: Record) -> list[Call]:
        """WorkBench's tools change one field at a time."""
        if self._scenario.layout.toolset == "workbench":
            return [
                update._replace(arguments=subject | {key: value}) for key, value in update.arguments.items()
            ]
        return [update._replace(arguments=subject | update.arguments)]

    def _is_permanent(self, table: str) -> bool:
        """Whether a new record of a table stays as it was made."""
        can_change = any(
            operations_on(self._software, table, kind)
            for kind in ("update", "delete", "set_cell", "append_row")
        )
        return self._software.tables[table].final or not can_change

    def _could_come_right(self, office: Office, table: str) -> bool:
        """Whether a wrong new record might be put right from afar, as a mail by mending its attachment."""
        references = self._software.tables[table].references
        written_tables = {name for name, _ in office.written} | {one.table for one in self._goal.changes}
        return any(
            references.get(key) in written_tables
            for change in self._goal.changes
            if change.table == table
            for key in change.values
        )

    def _wanted(self, table: str, record_id: str) -> Record:
        """What a record of the goal, or of the first office, must hold at the end."""
        wanted = self._scenario.first_office.tables[table].get(record_id, {})
        for change in self._goal.changes:
            if (change.table, change.id) == (table, record_id):
                return wanted | change.values
        return wanted

    def _held_id(self, office: Office, table: str, record_id: str) -> str:
        """The id that a record has in this office. One that was made, or made again, is found by title."""
        if record_id in office.first_tables[table] and record_id in office.tables[table]:
            return record_id
        title = as_text(self._wanted(table, record_id).get(self._software.tables[table].title, ""))
        for other_table, other_id in _new_records(office):
            if other_table == table and office.title_of(table, other_id).casefold() == title.casefold():
                return other_id
        return record_id

    def _with_held_ids(self, office: Office, call: Call) -> Call:
        arguments = dict(call.arguments)
        for key, field in self._software.parameters(call.app, call.operation).items():
            if field.table and arguments.get(key):
                given = tuple(arguments[key]) if isinstance(arguments[key], list) else arguments[key]
                ids = [self._held_id(office, field.table, one) for one in ids_in(given)]
                arguments[key] = ids if isinstance(given, tuple) else ids[0]
        return call._replace(arguments=arguments)


def _new_records(office: Office) -> list[Address]:
    return [
        (table, record_id)
        for table, record_id in office.written
        if record_id in office.tables[table] and record_id not in office.first_tables[table]
    ]


def _first_allowed(office: Office, repairs: Iterable[list[Call]]) -> tuple[list[Call], Office] | None:
    """The first repair that the rules carry out and that changes something, and the office after it."""
    for repair in repairs:
        after = office
        try:
            for call in repair:
                after = rules.apply(after, call).office
        except Refusal:
            continue
        if after is not office:
            return repair, after
    return None
