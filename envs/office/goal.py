"""What a task asks for: changes to records, any order among them, and an answer."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ...core.models import FailsFast
from ..scenario import BY_KEY
from .state import Office
from .values import Record, Value

MAX_CHANGES = 200


class Change(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """One record that must be made, changed or deleted."""

    kind: Literal["create", "update", "delete"]
    table: str
    id: str
    """For a new record, the id by which other changes refer to it. The agent's record may get another."""
    values: Annotated[dict[str, Value], BY_KEY] = {}
    """What fields must hold. The others must stay as they were or, in a new record, be the default."""
    free: tuple[str, ...] = ()
    """The fields that may hold anything."""
    after: tuple[int, ...] = ()
    """The indices of the changes that must be finished before this one."""


class Answer(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """The value that the last message must give."""

    value: Annotated[str, Field(min_length=1, max_length=2000)]
    name: str = "answer"
    """What the value is, as in "The total is 12"."""
    unit: str = ""
    table: str = ""
    field: str = ""
    """With `table`, a field whose value in any other record is a wrong answer, and not an unclear one."""
    others: tuple[str, ...] = ()
    """More wrong answers of the same kind."""


class Goal(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """All that must be so when the agent speaks to the user. With no changes, nothing may be changed."""

    changes: Annotated[tuple[Change, ...], Field(max_length=MAX_CHANGES)] = ()
    answer: Answer | None = None

    @model_validator(mode="after")
    def _check_changes(self) -> Self:
        if len({(change.table, change.id) for change in self.changes}) < len(self.changes):
            raise ValueError("the goal names a record twice")
        for index, change in enumerate(self.changes):
            if not all(0 <= other < len(self.changes) and other != index for other in change.after):
                raise ValueError(f"change {index} must come after a change that the goal does not have")
        return self


def differences(old: Record, new: Record) -> Record:
    """Return the fields and cells that differ, with their new values. A cleared cell is blank."""
    changed = {key: value for key, value in new.items() if key != "id" and old.get(key, "") != value}
    return changed | {key: "" for key in old if key not in new}


def changes_between(before: Office, after: Office) -> tuple[Change, ...]:
    """Return the changes that lead from a state to a later one, in the order in which they were finished."""
    changes = []
    for table, record_id in after.written:
        old = before.tables[table].get(record_id)
        new = after.tables[table].get(record_id)
        if old == new:
            continue
        if new is None:
            changes.append(Change(kind="delete", table=table, id=record_id))
        elif old is None:
            values = differences(after.software.tables[table].defaults, new)
            changes.append(Change(kind="create", table=table, id=record_id, values=values))
        else:
            changes.append(Change(kind="update", table=table, id=record_id, values=differences(old, new)))
    return tuple(changes)
