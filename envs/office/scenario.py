"""An office scenario: applications, their records, a layout, and what the records must hold at the end."""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator
from pydantic_core import from_json

from ...core.errors import InputError, did_you_mean
from ...core.models import checked_as
from ...core.questions import is_about
from ..asset import Asset
from ..scenario import ANY_CASE, BY_HASH, BY_KEY, Scenario, StepLimit, digest
from . import values
from .calls import USER, Call, Refusal
from .formulas import cell_values
from .goal import Change, Goal
from .layout import Layout
from .software import Software, software_of
from .state import Office, Tables, checked_tables, checked_values

Interface = Annotated[Literal["screen", "tools"], ANY_CASE]
Records = Annotated[dict[str, tuple[Annotated[values.Record, BY_KEY], ...]], BY_KEY]
Text = Annotated[str, Field(max_length=2000)]
_WITH_WITNESS = "afield.envs.office.witness:with_witness"
"""The function is named and not imported, since both interfaces import this module."""


def _read_as(field_type: values.FieldType) -> AfterValidator:
    """Mark a text that is read as a required field of this type is."""
    field = values.Field(type=field_type)

    def read(text: str) -> values.Value:
        try:
            value = values.read_value(field, text)
        except Refusal as refusal:
            raise ValueError(str(refusal)) from None
        if not value:
            raise ValueError("it cannot be blank")
        return value

    return AfterValidator(read)


def _as_in_json(calls: tuple[Call, ...]) -> tuple[Call, ...]:
    """The calls with lists in place of tuples, so that a scenario equals itself when it is read back."""
    return tuple(call._replace(arguments=json.loads(json.dumps(call.arguments))) for call in calls)


class OfficeScenario(Scenario, frozen=True):
    """An organisation at one moment, and a task in it."""

    world: Literal["office"] = "office"
    max_steps: StepLimit = 100
    interface: Interface = "screen"
    software: Asset
    """The applications: `Software.asset`."""
    now: Annotated[str, _read_as("datetime")]
    """The time, which stands still."""
    me: Annotated[str, _read_as("email")]
    """The user's address."""
    records: Records | Asset = Field(default={})
    """Each table's records, in which blank fields may be left out. Or the same as JSON, to be shared."""
    layout: Layout = Layout()
    goal: Goal = Goal()
    solution: Annotated[tuple[Call, ...], AfterValidator(_as_in_json)] = ()
    """Calls that reach the goal, without the last message. The witness of either interface comes from it."""
    step_limits: Annotated[dict[Interface, StepLimit], BY_KEY] = Field(default={})
    """The `max_steps` that a copy for an interface gets."""
    notes: Text = ""
    """What the agent is told about the organisation, before the task."""
    clarification: Text = ""
    """What the user says to an `ask`."""
    subjects: Annotated[tuple[Text, ...], Field(max_length=100)] | None = None
    """The names of the thing in doubt, of which a question must use one. With None, any question will do."""
    revision: Text = ""
    """What the user says, unasked, when a record first changes. The goal is that of the revised request."""
    glitches: tuple[Text, ...] = ()
    """Operations that write, as "app.operation", which fail the first time and say so."""
    outages: tuple[Text, ...] = ()
    """What is out of service: "app.operation", or "app.operation.parameter" for only that way of using it."""

    @cached_property
    def apps(self) -> Software:
        """The applications."""
        return software_of(self.software)

    @cached_property
    def first_office(self) -> Office:
        """The state in which an episode begins."""
        if isinstance(self.records, Asset):
            tables = _shared_tables(self.software, self.records)
        else:
            tables = checked_tables(self.apps, self.records)
        office = Office(self.apps, self.now, self.me, self.layout.page_size, tables, tables)
        return replace(office, glitches=self.glitches, outages=self.outages)

    @cached_property
    def id(self) -> str:
        """A hash of all that affects an episode."""
        return digest(f"{self.task_id} {self.interface} {self.max_steps}")

    @cached_property
    def task_id(self) -> str:
        """A hash that is the same for a task in both interfaces."""
        left_out = {"tags", "witness", "solution", "interface", "max_steps", "step_limits"}
        return digest(
            self.world + self.model_dump_json(exclude=left_out, exclude_defaults=True, context=BY_HASH)
        )

    @cached_property
    def layout_id(self) -> str:
        """A hash of the tools' names and shapes and of the screen's style."""
        return digest(self.world + self.layout.model_dump_json(exclude_defaults=True))

    @property
    def takes_reports(self) -> bool:
        """Whether `report_infeasible` is a command, as it is everywhere but in WorkBench."""
        return self.layout.toolset == "afield" or bool(self.infeasible)

    def is_clarified_by(self, question: str) -> bool:
        """Whether something is in doubt, and the question names it. See `subjects`."""
        return bool(self.clarification) and (self.subjects is None or is_about(question, self.subjects))

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Make a checked copy. One for the other interface gets that interface's witness and step limit."""
        copy = super().model_copy(update=update)
        if copy.interface == self.interface:
            return copy
        following: dict[str, Any] = {
            "max_steps": copy.step_limits.get(copy.interface, copy.max_steps),
            "tags": copy.tags | {"interface": copy.interface},
            "witness": (),
        }
        copy = copy.model_copy(update=following | dict(update or {}))
        if self.witness and not copy.witness:
            copy = resolve_name(_WITH_WITNESS)(copy)
        return copy

    @field_validator("goal")
    @classmethod
    def _with_stored_values(cls, goal: Goal, info: ValidationInfo) -> Goal:
        """The goal with each value in the form that a record has, which is how the judge expects it."""
        if "software" not in info.data:
            return goal
        tables = software_of(info.data["software"]).tables
        changes = []
        for index, change in enumerate(goal.changes):
            try:
                if change.table not in tables:
                    raise Refusal(f"there is no table {change.table!r}{did_you_mean(change.table, tables)}")
                checked_values(tables[change.table], dict.fromkeys(change.free))
                stored = dict(sorted(checked_values(tables[change.table], change.values).items()))
            except Refusal as refusal:
                raise InputError(f"change {index}: {refusal}") from None
            changes.append(change.model_copy(update={"values": stored}))
        return goal.model_copy(update={"changes": tuple(changes)})

    @model_validator(mode="after")
    def _check_goal(self) -> Self:
        tables = self.first_office.tables
        for index, change in enumerate(self.goal.changes):
            try:
                self._check_change(change)
            except Refusal as refusal:
                raise InputError(f"goal.changes.{index}: {refusal}") from None
        answer = self.goal.answer
        if answer and answer.table:
            fields = self.apps.tables[answer.table].fields if answer.table in tables else {}
            if answer.field not in fields:
                raise InputError(f"goal.answer: there is no field {answer.table}.{answer.field}")
        return self

    @model_validator(mode="after")
    def _check_layout(self) -> Self:
        self.layout.check_names(self.apps)
        return self

    @model_validator(mode="after")
    def _check_operations(self) -> Self:
        used = [(call.name, list(call.arguments)) for call in self.solution if call.app != USER]
        for name in (*self.glitches, *self.outages):
            parts = name.split(".")
            used.append((".".join(parts[:2]), parts[2:]))
        for name, keys in used:
            app, _, operation = name.partition(".")
            if app not in self.apps.applications or operation not in self.apps.applications[app].operations:
                raise InputError(f"there is no operation {name!r}")
            parameters = self.apps.parameters(app, operation)
            for key in keys:
                if key not in parameters:
                    raise InputError(f"{name} has no parameter {key!r}{did_you_mean(key, parameters)}")
        return self

    def _check_change(self, change: Change) -> None:
        tables = self.first_office.tables
        if change.kind == "create" and change.id in tables[change.table]:
            raise Refusal(f"{change.table} already has a record {change.id!r}")
        if change.kind != "create" and change.id not in tables[change.table]:
            raise Refusal(f"{change.table} has no record {change.id!r}")
        if self.apps.tables[change.table].grid:
            cell_values(tables[change.table].get(change.id, {}) | change.values)  # Refuses a bad formula.


@lru_cache(maxsize=8)
def _shared_tables(software: Asset, records: Asset) -> Tables:
    rows = checked_as(dict[str, list[dict[str, Any]]], from_json(records.text))
    return checked_tables(software_of(software), rows)
