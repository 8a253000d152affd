"""Labels a web task and the tasks within it, and says which labels are held out."""

from functools import lru_cache

from ..generator import Vocabulary
from .kind import SiteKind, Subtask, Value
from .tasks import TaskInstance, combination_tag


def tasks_within(instance: TaskInstance) -> list[tuple[str, Value]]:
    """Return each other task type that an instance contains, with its group: a checkout contains `cart`."""
    contained = _types_within(instance.kind, instance.name)
    return [(name, _group_of(instance, subtask)) for name, subtask in contained]


@lru_cache(maxsize=1024)
def _types_within(kind: SiteKind, outer: str) -> list[tuple[str, Subtask]]:
    """Each other task type that a task type contains, with the subtask that does it."""
    contained = []
    for name, task in kind.tasks.items():
        if name == outer or len(task.subtasks) > 1:
            continue
        for subtask in kind.tasks[outer].subtasks:
            if subtask.includes(task.subtasks[0]):
                contained.append((name, subtask))
    return contained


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


def _group_of(instance: TaskInstance, subtask: Subtask) -> Value:
    """The group of the record that a subtask picks or, if it picks none, the whole task's group."""
    if not subtask.pick:
        return instance.group
    record = instance.records[subtask.pick]
    grouped = instance.kind.tables[record.table].grouped
    return instance.field_of(record, grouped) if grouped else ""
