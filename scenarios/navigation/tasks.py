"""The task types, and the tags that say what a mission is."""

from functools import cache
from typing import Literal, get_args

from ...envs.navigation.cells import FURNITURE
from ...envs.navigation.missions import Description, Stages, Verb
from ..goals import Shape, shape
from .furniture import furniture
from .layouts import DOMAINS_WITH_ROOMS, Domain

Task = Literal["reach", "find", "go_to", "pick_up", "open", "put_next", "and", "then"]
SIMPLE_TASKS: dict[str, Verb] = {"go_to": "go", "pick_up": "pick", "open": "open", "put_next": "put"}
"""The task types that "and" and "then" can join, each with the verb of its one clause."""
_TASK_BY_VERB = {verb: task for task, verb in SIMPLE_TASKS.items()}
COMPOSED = "composed"
"""The task type of every task from difficulty 3."""
FIRST_COMPOSED_DIFFICULTY = 3
CLAUSES_BY_STAGE = {3: ((1, 2), (2, 1)), 4: ((1, 2), (2, 1), (2, 2)), 5: ((2, 2),)}
"""For each difficulty, the numbers of clauses that a long mission's two stages can have."""


@cache
def tasks_in(domain: Domain) -> tuple[Task, ...]:
    """Return the task types that a domain allows: "find" needs furniture, and "open" needs doors."""
    tasks = list(get_args(Task))
    if not furniture().kinds_in(domain):
        tasks.remove("find")
    if domain not in DOMAINS_WITH_ROOMS:
        tasks.remove("open")
    return tuple(tasks)


def task_of(stages: Stages) -> str:
    """Return a mission's task type."""
    if not stages:
        return "reach"
    if len(stages) > 1:
        return "then" if all(len(stage) == 1 for stage in stages) else COMPOSED
    clause, *others = stages[0]
    if others:
        return "and"
    return "find" if clause.what.kind in FURNITURE else _TASK_BY_VERB[clause.verb]


def combination_of(stages: Stages) -> str:
    """Return the tag "combination", such as "pick_up/pick red ball": the task type and the first clause.

    Only the first clause is named, because a held-out clause always comes first.
    """
    if not stages:
        return "reach/goal"
    if task_of(stages) == COMPOSED:
        return f"{COMPOSED}/{shape_of(stages)}"
    first = stages[0][0]
    return f"{task_of(stages)}/{first.verb} {_label(first.what.kind, first.what.colour)}"


def shape_of(stages: Stages) -> Shape:
    """Return a mission's shape in the goal language, such as `then(pick(described), open(named))`."""
    if not stages:
        return shape("reach")
    stage_shapes = []
    for stage in stages:
        clauses = [shape(clause.verb, *map(_way_of_naming, clause.descriptions)) for clause in stage]
        stage_shapes.append(shape("and", *clauses) if len(clauses) > 1 else clauses[0])
    return shape("then", *stage_shapes) if len(stages) > 1 else stage_shapes[0]


def _way_of_naming(description: Description) -> str:
    return "described" if description.side else "named"


def _label(kind: str | None, colour: str | None) -> str:
    """Return a thing's name as tags and `held_out.toml` have it."""
    return f"{colour} {kind}" if colour else str(kind)
