"""Labels a web task and the tasks within it, and says which labels are held out."""

from ..generator import Vocabulary
from .kind import SiteKind, Value
from .tasks import TaskInstance, combination_tag


def tasks_within(instance: TaskInstance) -> list[tuple[str, Value]]:
    """Return each other task type that an instance contains, with its group: a checkout contains `cart`."""
    return [(name, _group_of(instance, pick)) for name, pick in instance.template.contained]


def is_held_out(kind: SiteKind, task: str, group: Value) -> bool:
    """Whether only the `task` split may have this task type on this group of records."""
    return kind.tasks[task].held_out or group in kind.tasks[task].held_out_groups


def contains_held_out(instance: TaskInstance) -> bool:
    """Whether an instance contains a task that only the `task` split may have."""
    return any(is_held_out(instance.kind, task, group) for task, group in tasks_within(instance))


def groups_of(kind: SiteKind) -> list[Value]:
    """Return the groups of all a kind's tables, such as a shop's categories."""
    fields = [kind.fields[table.grouped] for table in kind.tables.values() if table.grouped]
    return [group for field in fields for group in field.options]


def vocabulary(kind: SiteKind, name: str) -> Vocabulary:
    """Return the tags "combination" and "phrasing" that a task type of this kind can have."""
    task = kind.tasks[name]
    combinations = [combination_tag(name, group) for group in ["", *groups_of(kind)]]
    styles = [*range(len(task.phrasings)), *task.held_out_phrasings]
    return Vocabulary(combinations, [f"{name}/{style}" for style in styles])


def _group_of(instance: TaskInstance, pick: str) -> Value:
    """The group of the record with this name or, if the name is "", the whole task's group."""
    if not pick:
        return instance.group
    grouped = instance.template.picks[pick].grouped
    return instance.field_of(instance.records[pick], grouped) if grouped else ""
