"""Labels the tasks within a web task, and lists the labels that there are, for hold-outs."""

from functools import cache

from ..generator import Vocabulary
from .kinds import Errand, held_out, kind_named
from .tasks import Job


def tasks_within(job: Job) -> list[tuple[str, str]]:
    """Each other task type that a job contains, with its combination: a checkout contains `cart`."""
    found = []
    for name, task in job.kind.tasks.items():
        if name == job.name or len(task.errands) > 1:
            continue
        for errand in job.task.errands:
            if _includes(errand, task.errands[0]):
                group = _group_of(job, errand)
                found.append((name, f"{name}/{group}" if group else name))
    return found


def contains_held_out(job: Job) -> bool:
    """Whether a job contains a task type or combination that only the `task` split may have."""
    held = held_out()
    return any(
        task in held.tasks or combination in held.combinations for task, combination in tasks_within(job)
    )


@cache
def vocabulary(domain: str, task: str) -> Vocabulary:
    """The combinations and phrasings of a task type on a kind of site."""
    kind = kind_named(domain)
    grouping = [kind.fields[table.grouped] for table in kind.tables.values() if table.grouped]
    combinations = [task, *(f"{task}/{group}" for field in grouping for group in field.options)]
    styles = [*range(len(kind.tasks[task].phrasings)), *held_out().phrasings.get(task, ())]
    return Vocabulary(combinations, [f"{task}/{style}" for style in styles])


def _includes(errand: Errand, other: Errand) -> bool:
    """It does the same in the same place. To act on the cheapest record is also to act on a record."""
    same_deed = (errand.section, errand.do, bool(errand.read)) == (other.section, other.do, bool(other.read))
    return same_deed and other.least in ("", errand.least) and other.most in ("", errand.most)


def _group_of(job: Job, errand: Errand) -> str:
    if not errand.pick:
        return str(job.group)
    table, record = job.records[errand.pick]
    grouped = job.kind.tables[table].grouped
    return str(job.tables[table][grouped][record]) if grouped else ""
