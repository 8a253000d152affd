"""Draws a task on some records: what it is about, the values that it gives, its goal and its sentence."""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from random import Random

from ...core.rng import pick
from ...envs.web.language import PLACEHOLDER, Name, Statement, parse
from ...envs.web.scenario import Cell, Change
from .kinds import Errand, Kind, Task
from .records import Tables, Value, draw_value

_SLOT = re.compile(r"\{(~?)(\w+)\}")


@dataclass
class Job:
    """A task, made particular."""

    kind: Kind
    name: str
    tables: Tables
    records: dict[str, tuple[str, int]] = field(default_factory=lambda: {"account": ("account", 0)})
    values: dict[str, Value] = field(default_factory=dict)
    """What the instruction quotes, by its slot."""
    fact: str = ""
    """The field that a question is about."""
    group: Value = ""

    @cached_property
    def goal(self) -> tuple[Change, ...]:
        return tuple(_change(self, wanted) for wanted in self.task.goal)

    @property
    def is_partly_done(self) -> bool:
        return any(self.tables[one.table][one.field][one.record] == one.value for one in self.goal)

    @property
    def task(self) -> Task:
        return self.kind.tasks[self.name]

    @property
    def combination(self) -> str:
        return f"{self.name}/{self.group}" if self.group else self.name

    @property
    def needs_login(self) -> bool:
        actions = [self.kind.actions[errand.do] for errand in self.task.errands if errand.do]
        sections = [self.kind.sections[errand.section] for errand in self.task.errands if errand.section]
        return any(one.login for one in actions) or any(one.login or one.personal for one in sections)

    @property
    def answer(self) -> Cell | None:
        """The fact itself or, of several records, the name of the one in which it is greatest."""
        if not self.fact:
            return None
        read = [self.records[errand.pick] for errand in self.task.errands]
        table, record = max(read, key=lambda one: self.tables[one[0]][self.fact][one[1]])
        return Cell(
            table=table, record=record, field=self.fact if len(read) == 1 else next(iter(self.tables[table]))
        )

    def sentence(self, random: Random, phrasing: str, vague: dict[str, str]) -> str:
        def fill(slot: re.Match[str]) -> str:
            if slot[2] == "fact":
                return self.kind.fields[self.fact].labels[0].lower()
            said = vague.get(slot[2], f'"{self.values[slot[2]]}"')
            return f'"{self._other(random, slot[2])}", no, sorry, {said}' if slot[1] else said

        return _SLOT.sub(fill, phrasing)

    def _other(self, random: Random, slot: str) -> Value:
        """A value that might have been meant."""
        while True:
            if slot in self.records:
                other = pick(random, next(iter(self.tables[self.records[slot][0]].values())))
            else:
                other = draw_value(random, self.kind, self.kind.fields[slot])
            if other and other not in self.values.values():
                return other


def draw_job(random: Random, kind: Kind, name: str, tables: Tables) -> Job:
    job = Job(kind, name, tables)
    slots = PLACEHOLDER.findall(job.task.phrasings[0])
    for errand in job.task.errands:
        if errand.pick:
            _pick(random, job, errand)
        if errand.do and kind.actions[errand.do].adds:
            table = kind.actions[errand.do].adds
            job.records[table] = table, kind.tables[table].count - 1  # The last blank one is filled first.
        if errand.read and not job.fact:
            job.fact = pick(random, errand.read)
    for slot in slots:
        if slot != "fact" and slot not in job.values:
            own = kind.fields[slot]
            job.values[slot] = tables["account"][slot][0] if own.secret else draw_value(random, kind, own)
    groups = (job.values.get(table.grouped, "") for table in kind.tables.values())
    job.group = job.group or next(filter(None, groups), "")

    if job.task.given:
        job.tables = {
            table: {key: list(one) for key, one in columns.items()} for table, columns in tables.items()
        }
    for change in (_change(job, given) for given in job.task.given):
        job.tables[change.table][change.field][change.record] = change.value
    return job


def _pick(random: Random, job: Job, errand: Errand) -> None:
    section = job.kind.sections[errand.section]
    table, columns = job.kind.tables[section.table], job.tables[section.table]
    records = [
        record
        for record in range(table.count - table.spare)
        if (section.table, record) not in job.records.values()
        and all(columns[key][record] == value for key, value in errand.where.items())
    ]
    record = pick(random, records)
    if measure := errand.least or errand.most:
        job.values |= {key: columns[key][record] for key in section.filters}
        alike = [
            one for one in records if all(columns[key][one] == job.values[key] for key in section.filters)
        ]
        record = (min if errand.least else max)(alike, key=lambda one: columns[measure][one])
    else:
        job.values[errand.pick] = columns[table.fields[0]][record]
    job.records[errand.pick] = section.table, record
    if table.grouped and len(job.task.errands) == 1 + sum(not one.pick for one in job.task.errands):
        job.group = columns[table.grouped][record]


def _change(job: Job, text: str) -> Change:
    """From a statement such as `item.cart = quantity`, whose tables are the task's own names for records."""
    statement = _statement(text)
    assert statement.target
    name, key = statement.target.text.split(".")
    table, record = job.records[name]
    value: Value = statement.source if isinstance(statement.source, str) else _look_up(job, statement.source)
    value = int(value) if str(value).isdecimal() else value or 0
    if statement.verb == "+=":
        value = int(value) + int(job.tables[table][key][record])
    return Change(table=table, record=record, field=key, value=value)


def _look_up(job: Job, name: Name) -> Value:
    slot, _, key = name.text.partition(".")
    return job.tables[job.records[slot][0]][key][job.records[slot][1]] if key else job.values[slot]


@cache
def _statement(text: str) -> Statement:
    return parse(f"button do {text}").statements[0]
