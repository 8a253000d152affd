"""The task types, and how a mission of each is drawn before there is any grid to play it in."""

from functools import cache
from random import Random
from typing import Any, Literal, get_args

from ...core.rng import pick
from ...envs.navigation.cells import COLOURS, FURNITURE, PORTABLE
from ...envs.navigation.missions import SIDES, Clause, Description, Mission, Stages, Verb
from ..goals import Shape, shape
from .furniture import furniture
from .held_out import held_out
from .layouts import DOMAINS_WITH_ROOMS, Domain

Task = Literal["reach", "find", "go_to", "pick_up", "open", "put_next", "and", "then"]
SIMPLE_TASKS: dict[str, Verb] = {"go_to": "go", "pick_up": "pick", "open": "open", "put_next": "put"}
"""The task types that "and" and "then" can join, each with the verb of its one clause."""
_TASK_BY_VERB = {verb: task for task, verb in SIMPLE_TASKS.items()}
_SIDE_PROBABILITY = 0.2
COMPOSED = "composed"
"""The task type of every task from difficulty 3."""
FIRST_COMPOSED_DIFFICULTY = 3
_CLAUSES_BY_STAGE = {3: ((1, 2), (2, 1)), 4: ((1, 2), (2, 1), (2, 2)), 5: ((2, 2),)}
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


def draw_mission(rng: Random, task: str, domain: Domain) -> Mission:
    """Draw a mission of a task type that is not held out."""
    if task == "reach":
        return ()
    drawer = _ClauseDrawer(rng, domain)
    # A side ("on your left") puts the thing in the starting room, which is too easy unless the mission then
    # goes on to another thing.
    if task != "then":
        return ((drawer.draw(task, is_held_out=False, may_have_side=task == "put_next"),),)
    return (drawer.draw_any(may_have_side=True),), (drawer.draw_any(may_have_side=False),)


def draw_held_out_mission(rng: Random, usual_task: str, domain: Domain) -> Mission:
    """Draw two clauses joined by "and". If `usual_task` is one clause, the first is like it."""
    drawer = _ClauseDrawer(rng, domain)
    has_held_out_furniture = held_out().clauses["go"].intersection(furniture().kinds_in(domain))
    if usual_task in SIMPLE_TASKS or (usual_task == "find" and has_held_out_furniture):
        first = drawer.draw(usual_task, is_held_out=True, may_have_side=usual_task != "find")
    else:
        first = drawer.draw_any(may_have_side=True)
    return ((first, drawer.draw_any(may_have_side=False)),)


def draw_long_mission(rng: Random, difficulty: int, domain: Domain) -> Mission:
    """Draw a mission of three or four clauses, which is the hardest that every view can express."""
    drawer = _ClauseDrawer(rng, domain)
    first_count, second_count = pick(rng, _CLAUSES_BY_STAGE[difficulty])
    first = tuple(drawer.draw_any(may_have_side=True) for _ in range(first_count))
    return first, tuple(drawer.draw_any(may_have_side=False) for _ in range(second_count))


class _ClauseDrawer:
    """Draws the clauses of one mission, so that no two of its things have the same name."""

    def __init__(self, rng: Random, domain: Domain) -> None:
        self._rng = rng
        self._domain = domain
        self._used_labels: set[str] = set()

    def draw_any(self, may_have_side: bool) -> Clause:
        """Draw a clause, not held out, of any simple task type that the domain allows."""
        simple_tasks = [simple for simple in tasks_in(self._domain) if simple in SIMPLE_TASKS]
        return self.draw(pick(self._rng, simple_tasks), is_held_out=False, may_have_side=may_have_side)

    def draw(self, task: str, is_held_out: bool, may_have_side: bool) -> Clause:
        """Draw the clause of "find" or of a simple task type."""
        side = None
        has_sides = may_have_side and task != "open" and self._domain in DOMAINS_WITH_ROOMS
        if has_sides and self._rng.random() < _SIDE_PROBABILITY:
            side = pick(self._rng, list(SIDES))
        if task == "find":
            return Clause("go", self._draw_thing("go", furniture().kinds_in(self._domain), is_held_out))
        verb = SIMPLE_TASKS[task]
        kinds = ("door",) if verb == "open" else PORTABLE
        what = self._draw_thing(verb, kinds, is_held_out, side)
        beside = self._draw_thing(verb, PORTABLE, is_held_out=False) if verb == "put" else None
        return Clause(verb, what, beside)

    def _draw_thing(
        self, verb: Verb, kinds: tuple[str, ...], is_held_out: bool, side: Any = None
    ) -> Description:
        """Draw a thing that the mission has not named yet, held out with this verb only if `is_held_out`."""
        while True:
            kind = pick(self._rng, kinds)
            colour: Any = None if kind in FURNITURE else pick(self._rng, COLOURS)
            label = _label(kind, colour)
            if label not in self._used_labels and (label in held_out().clauses[verb]) == is_held_out:
                self._used_labels.add(label)
                return Description(kind, colour, side)
