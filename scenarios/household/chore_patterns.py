"""Makes the sentence patterns that ask for a content file's chore, and checks those that a user writes.

A *template*, such as "$put $ready $where", suits any task type. Filling it in for one task type gives a
*pattern*, such as "put {a} dry {item} {at_place}". `phrasing.py` fills in a pattern for each chore.
"""

from collections.abc import Iterable
from functools import cache
from string import Formatter, Template

from ...core.data import packaged
from ...core.errors import did_you_mean
from ...envs.household.treatments import ON, SLICED, TreatmentTable
from .catalogue import TaskType
from .phrasing import article

_NUMBER_WORDS = {2: "two", 3: "three", 4: "four"}
_ITEM_FIELDS = ("a_item", "item", "items")
_PLACE_FIELDS = ("at_place", "a_place", "place")


@cache
def trained_templates() -> tuple[str, ...]:
    """Return a template for each trained phrasing."""
    return packaged(__package__, "chore_templates.toml", dict[str, tuple[str, ...]])["say"]


def patterns_from(templates: Iterable[str], task: TaskType, table: TreatmentTable) -> tuple[str, ...]:
    """Return these templates, filled in as patterns for a task type."""
    words = _words_about_items(task) | _words_about_end(task)
    words["verbs"] = _verbs_in_order(task, table)
    return tuple(Template(template).substitute(words) for template in templates)


def _verbs_in_order(task: TaskType, table: TreatmentTable) -> str:
    """The words for a template's `$verbs`, such as "slice and dry", or "fetch" if no state is asked for."""
    verbs = [verb for state, verb in ((SLICED, "slice"), (ON, "turn on")) if state in task.states]
    verbs += [treatment.verb for treatment in table.in_working_order(task.states)]
    return " and ".join(verbs) or "fetch"


def _words_about_items(task: TaskType) -> dict[str, str]:
    """The words for a template's fields about the items. chore_templates.toml explains the fields."""
    adjectives = ", ".join("switched-on" if state == ON else state for state in task.states)
    if task.count > 1:
        number = _NUMBER_WORDS[task.count]
        words = {"things": f"{number} {{items}}", "wrong_things": f"{number} {{wrong_items}}", "it": "them"}
        ready = f"{number} {adjectives} {{items}}"
    else:
        words = {"things": "{a_item}", "wrong_things": "{wrong_a_item}", "it": "it"}
        ready = f"{{{article(adjectives)}}} {adjectives} {{item}}"
    words["ready"] = ready if adjectives else words["things"]
    return words


def _words_about_end(task: TaskType) -> dict[str, str]:
    """The words for a template's fields about where the items end up."""
    if task.shape == "held":
        return {"where": "in your hand", "put": "hold", "leave": "keep", "deposit": "grasp"}
    where = "together {at_place}" if task.count > 1 else "{at_place}"
    if task.shape == "in_room":
        where += " in the {room}"
    return {"where": where, "put": "put", "leave": "leave", "deposit": "deposit"}


def check_pattern(pattern: str, task: TaskType) -> None:
    """Raise `ValueError` unless a pattern has only plain, known fields, and names each part of the goal."""
    needed: list[tuple[str, ...]] = [_ITEM_FIELDS]
    if task.names_a_receptacle:
        needed.append(_PLACE_FIELDS)
    if task.shape == "in_room":
        needed.append(("room",))
    known = ["a", "an", *(field for group in needed for field in group)]

    used = set()
    for _, field, format_spec, conversion in Formatter().parse(pattern):
        if field is None:
            continue
        if field not in known:
            raise ValueError(f"this chore has no field '{field}'{did_you_mean(field, known)}")
        if format_spec or conversion:
            raise ValueError(f"write just {{{field}}} in the braces")
        used.add(field)
    for group in needed:
        if used.isdisjoint(group):
            raise ValueError(f"the sentence must have {' or '.join(f'{{{field}}}' for field in group)}")
