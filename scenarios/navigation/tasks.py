"""The task types, and how a mission of each is drawn before there is any grid to play it in."""

from functools import cache
from random import Random
from typing import Any, Literal, get_args

from ...core.rng import pick
from ...envs.navigation.cells import COLOURS, FURNITURE, PORTABLE
from ...envs.navigation.missions import SIDES, Clause, Description, Mission, Stages, Verb
from .furniture import furniture
from .held_out import held_out
from .layouts import DOMAINS_WITH_ROOMS, Domain

Task = Literal["reach", "find", "go_to", "pick_up", "open", "put_next", "and", "then"]
SIMPLE_TASKS: dict[str, Verb] = {"go_to": "go", "pick_up": "pick", "open": "open", "put_next": "put"}
"""The task types that "and" and "then" can join, each with the verb of its one clause."""
_TASK_BY_VERB = {verb: task for task, verb in SIMPLE_TASKS.items()}
_SIDE_PROBABILITY = 0.2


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
        return "then"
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
    first = stages[0][0]
    return f"{task_of(stages)}/{first.verb} {_label(first.what.kind, first.what.colour)}"


def _label(kind: str | None, colour: str | None) -> str:
    """Return a thing's name as tags and `held_out.toml` have it."""
    return f"{colour} {kind}" if colour else str(kind)


def draw_mission(rng: Random, task: str, domain: Domain, held_out_clause: bool = False) -> Mission:
    """Draw a mission of a task type. `held_out_clause` says whether its first clause is held out."""
    if task == "reach":
        return ()
    drawer = _ClauseDrawer(rng, domain)
    # A side ("on your left") puts the thing in the starting room, which is too easy unless the mission then
    # goes on to another thing.
    if task not in ("and", "then"):
        return ((drawer.draw(task, held_out_clause, may_have_side=task == "put_next"),),)
    simple_tasks = [simple for simple in tasks_in(domain) if simple in SIMPLE_TASKS]
    first = drawer.draw(pick(rng, simple_tasks), held_out_clause, may_have_side=True)
    second = drawer.draw(pick(rng, simple_tasks), is_held_out=False, may_have_side=False)
    if task == "and":
        return ((first, second),)
    return (first,), (second,)


class _ClauseDrawer:
    """Draws the clauses of one mission, so that no two of its things have the same name."""

    def __init__(self, rng: Random, domain: Domain) -> None:
        self._rng = rng
        self._domain = domain
        self._used_labels: set[str] = set()

    def draw(self, task: str, is_held_out: bool, may_have_side: bool) -> Clause:
        """Draw the clause of "find" or of a simple task type."""
        side = None
        if task != "open" and self._domain in DOMAINS_WITH_ROOMS:
            # The number is drawn even where no side is allowed: skipping it would change seeds' scenarios.
            wants_side = self._rng.random() < _SIDE_PROBABILITY
            if wants_side and may_have_side:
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
