"""Checks what a user's kind holds out for the test splits, and chooses hold-outs if its file gives none."""

from collections.abc import Iterable

from ...content import ContentError
from ..kind import FACT_SLOT, SLOT, SiteKind, Table, Task, Value
from ..labels import groups_of
from ..records import MEMBER
from ..statements import parse_condition, split_name
from ..tasks import combination_tag
from .checks import check_all_known

_MIN_GROUPS = 2


def complete_hold_outs(kind: SiteKind) -> None:
    """See to it that the `instruction` and `task` splits have something new to ask on sites of this kind."""
    for name, task in kind.tasks.items():
        _check_task(kind, name, task)
        task.held_out_phrasings = task.held_out_phrasings or _default_phrasings(task.phrasings[0])
    if kind.held_out:
        return
    if all(task.held_out for task in kind.tasks.values()):
        raise ContentError(("tasks",), "every task is held out; to hold out the kind, say so at the top")
    if not any(task.held_out or task.held_out_groups for task in kind.tasks.values()):
        _hold_out_groups(kind)
        if not any(task.held_out_groups for task in kind.tasks.values()):
            _hold_out_last_task(kind)


def check_no_leaks(kind: SiteKind, others: Iterable[SiteKind]) -> None:
    """Raise `ContentError` if one kind would train on a label that another holds out.

    The tags "task" and "combination" do not name the kind, so kinds that share a task's name share its tags.
    """
    for other in others:
        for name in sorted(kind.tasks.keys() & other.tasks.keys()):
            if kind.tasks[name].held_out != other.tasks[name].held_out or _groups_clash(kind, other, name):
                raise ContentError(
                    ("tasks", name),
                    f"{other.name} also has a task {name!r}, and only one is held out; rename yours",
                )


def _groups_clash(kind: SiteKind, other: SiteKind, name: str) -> bool:
    """Whether two kinds have a group in common on which only one of them holds out the task type `name`."""
    if kind.held_out or other.held_out:
        return False
    held_by_one = set(kind.tasks[name].held_out_groups) ^ set(other.tasks[name].held_out_groups)
    return bool(held_by_one & set(groups_of(kind)) & set(groups_of(other)))


def _check_task(kind: SiteKind, name: str, task: Task) -> None:
    keys = ("tasks", name)
    if kind.held_out and (task.held_out or task.held_out_groups):
        raise ContentError(keys, "the whole kind is held out, so its tasks cannot be held out again")
    if task.held_out_groups:
        groups = [combination_tag(name, group) for group in _groups_of_task(kind, task)]
        if not groups:
            raise ContentError((*keys, "held_out_groups"), "it must pick one record, of a `grouped` table")
        held = [combination_tag(name, group) for group in task.held_out_groups]
        check_all_known((*keys, "held_out_groups"), held, groups, "combination")
    trained = {phrasing.casefold() for phrasing in task.phrasings}
    for style, phrasing in task.held_out_phrasings.items():
        if phrasing.casefold() in trained:
            raise ContentError((*keys, "held_out_phrasings", style), "it is also among the trained phrasings")


def _default_phrasings(trained: str) -> dict[str, str]:
    """Held-out phrasings, by style, made by adding hesitations, chatter or a slip to a trained phrasing.

    There is no paraphrase among them, since only the kind's author could write one.
    """
    sentence = trained[0].lower() + trained[1:]
    first_word, _, rest = sentence.partition(" ")
    phrasings = {
        "disfluency": f"um, {first_word}, uh, {rest}",
        "chatter": f"sorry to bother you, but {sentence} Thanks a lot.",
    }
    value_slots = [slot for slot in SLOT.finditer(sentence) if slot["name"] != FACT_SLOT]
    if value_slots and "{~" not in sentence:
        after_brace = value_slots[-1].start() + 1
        phrasings["correction"] = f"{sentence[:after_brace]}~{sentence[after_brace:]}"
    return phrasings


def _groups_of_task(kind: SiteKind, task: Task) -> list[Value]:
    """The groups that a task's instances can be in: those of its one record, or of a value that it gives."""
    sections = [kind.sections[subtask.section] for subtask in task.subtasks if subtask.pick]
    if len(sections) == 1 and kind.tables[sections[0].table].grouped:
        return list(kind.fields[kind.tables[sections[0].table].grouped].options)
    for table in kind.tables.values():
        if table.grouped in task.slots:
            return list(kind.fields[table.grouped].options)
    return []


def _hold_out_groups(kind: SiteKind) -> None:
    """Hold out each task type on one group of records, which training then has for other task types."""
    restricted = _fields_that_restrict(kind)
    for table in kind.tables.values():
        table.grouped = table.grouped or _default_grouping(kind, table, restricted)

    # Task types whose first subtasks have the same section and action can contain each other, so they must
    # hold out the same group. Each different beginning takes the next group in turn.
    beginnings = [(task.subtasks[0].section, task.subtasks[0].do) for task in kind.tasks.values()]
    turns = {beginning: turn for turn, beginning in enumerate(dict.fromkeys(beginnings))}
    for task, beginning in zip(kind.tasks.values(), beginnings, strict=True):
        groups = _groups_of_task(kind, task)
        first = task.subtasks[0]
        if len(groups) < _MIN_GROUPS or not first.pick:
            continue
        grouped = kind.tables[kind.sections[first.section].table].grouped
        is_one_record = first.measure and grouped not in task.slots
        if grouped not in restricted and not is_one_record:
            task.held_out_groups = (groups[turns[beginning] % len(groups)],)


def _default_grouping(kind: SiteKind, table: Table, restricted: set[str]) -> str:
    """The first field whose options make groups on which every task can be done, or ""."""
    if not table.facts or f"{{{MEMBER}}}" in kind.fields[table.name_field].pattern:
        return ""
    for field in table.fields[1:]:
        if _MIN_GROUPS <= len(kind.fields[field].options) <= table.filled_count and field not in restricted:
            return field
    return ""


def _fields_that_restrict(kind: SiteKind) -> set[str]:
    """The fields that a `when` or a `where` tests. A task may apply to only one of their values."""
    conditions = [parse_condition(action.when) for action in kind.actions.values() if action.when]
    fields = {split_name(condition.left)[1] for condition in conditions}
    for task in kind.tasks.values():
        for subtask in task.subtasks:
            fields.update(subtask.where)
    return fields


def _hold_out_last_task(kind: SiteKind) -> None:
    """Hold out the last task type that no other contains, if that leaves any to train on."""
    for name, task in reversed(kind.tasks.items()):
        others = [other for other_name, other in kind.tasks.items() if other_name != name]
        their_subtasks = [subtask for other in others for subtask in other.subtasks]
        is_contained = len(task.subtasks) == 1 and any(
            subtask.includes(task.subtasks[0]) for subtask in their_subtasks
        )
        if others and not is_contained:
            task.held_out = True
            return
