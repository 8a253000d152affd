"""Builds scenarios with composed tasks: a scene, a task about it, its words, a witness and a step limit."""

from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from ....core.errors import InputError
from ....core.rng import pick
from ....envs.infeasible import report_command
from ....envs.navigation.abridging import abridged
from ....envs.navigation.checklist import Checklist
from ....envs.navigation.geometry import HEADINGS
from ....envs.navigation.moves import COMMANDS
from ....envs.navigation.packing import pack
from ....envs.navigation.scenario import NavigationScenario, Sign, grid_rows
from ...difficulty import draw_impossible, with_notice
from ...goals import Shape, goal_tags, is_held_out
from ...surprises import Surprise, draw_surprises
from ..held_out import held_out
from ..layouts import DOMAINS_WITH_ROOMS, Layout, draw_between
from ..parameters import GridParameters
from ..placement import NoRoom
from ..split_layouts import SplitLayouts
from ..step_limits import MAX_STEPS_PER_CELL
from ..surprises import add_surprises
from ..tasks import COMPOSED
from .routes import NoRoute
from .scene import Scene, draw_scene
from .shapes import draw_shape
from .solver import solve_checklist
from .steps import Task, compose
from .wording import instruction, patterns_of, trained_phrasings

_MAX_SHAPES = 20
_SCENES_PER_SHAPE = 4
_TASKS_PER_SCENE = 5
_UNSEEN_LAYOUTS = 20
_MAX_INSTRUCTION_LETTERS = 1900
"""This leaves room for the notice about impossible tasks."""
_STEPS_PER_WITNESS_MOVE = 2
_STEPS_PER_CELL = 3
"""The step limit allows for the witness twice over, and for surveying the grid and going back to check."""
_NO_ROOM = "no grid of these parameters has room for the rooms, locks and clutter that this difficulty needs"


@dataclass(frozen=True)
class _Outline:
    """The choices that a scenario is built from. A paired test split changes one of them."""

    layout: Layout
    goal: Shape
    lock_count: int
    phrasing: str
    is_impossible: bool


class _Draft(NamedTuple):
    """A task in a scene. If it is impossible, the checklist still takes the miscoloured thing."""

    outline: _Outline
    scene: Scene
    task: Task
    scenario: NavigationScenario
    """Its witness is single moves."""


class ComposedBuilder:
    """Makes the scenarios of one split at a difficulty from 3 to 5."""

    def __init__(self, split: str, parameters: GridParameters, layouts: SplitLayouts) -> None:
        self._split = split
        self._parameters = parameters
        self._layouts = layouts

    def make(self, rng: Random, tags: dict[str, str]) -> NavigationScenario:
        """Return a scenario with these tags and more. Raises `InputError` if the draws leave no room."""
        is_impossible = draw_impossible(rng, self._parameters.difficulty)
        phrasing = pick(rng, list(trained_phrasings()))
        draft = self._draw_base(rng, phrasing, is_impossible)
        split_rng = Random(rng.random())  # Drawn in every split, so that a pair has the same surprises.
        if self._split == "instruction":
            phrasing = pick(split_rng, list(held_out().composed_phrasings))
            draft = draft._replace(outline=replace(draft.outline, phrasing=phrasing))
        elif self._split == "task":
            draft = self._with_held_out_goal(split_rng, draft.outline)
        elif self._split == "environment":
            draft = self._with_unseen_layout(split_rng, draft.outline)
        return self._finish(rng, draft, draw_surprises(rng, self._parameters.surprises), tags)

    def _draw_base(self, rng: Random, phrasing: str, is_impossible: bool) -> _Draft:
        """Draw a scenario before any paired split has changed it."""
        for _ in range(_MAX_SHAPES):
            layout = self._layouts.draw(rng)
            has_doors = layout.domain in DOMAINS_WITH_ROOMS
            lock_count = draw_between(rng, self._parameters.locks) if has_doors else 0
            goal = self._draw_goal(rng, layout, lock_count, is_for_task_split=False)
            draft = self._build(rng, _Outline(layout, goal, lock_count, phrasing, is_impossible))
            if draft:
                return draft
        raise InputError(_NO_ROOM)

    def _draw_goal(self, rng: Random, layout: Layout, lock_count: int, is_for_task_split: bool) -> Shape:
        while True:
            goal = draw_shape(rng, self._parameters.difficulty, lock_count > 0)
            if is_held_out(goal) == is_for_task_split and self._layouts.has_goal(layout.id, [str(goal)]):
                return goal

    def _with_held_out_goal(self, rng: Random, base: _Outline) -> _Draft:
        for _ in range(_MAX_SHAPES):
            goal = self._draw_goal(rng, base.layout, base.lock_count, is_for_task_split=True)
            draft = self._build(rng, replace(base, goal=goal))
            if draft:
                return draft
        raise InputError(_NO_ROOM)

    def _with_unseen_layout(self, rng: Random, base: _Outline) -> _Draft:
        for _ in range(_UNSEEN_LAYOUTS):
            draft = self._build(rng, replace(base, layout=self._layouts.draw_unseen_like(rng, base.layout)))
            if draft:
                return draft
        raise InputError(_NO_ROOM)

    def _build(self, rng: Random, outline: _Outline) -> _Draft | None:
        """Return an outline's draft, or None if several scenes had no task of its shape with a witness."""
        has_route = "route" in outline.goal.operators()
        for _ in range(_SCENES_PER_SHAPE):
            clutter = draw_between(rng, self._parameters.clutter)
            try:
                scene = draw_scene(
                    rng, outline.layout, outline.lock_count, clutter, outline.is_impossible, has_route
                )
            except NoRoom:
                continue
            for _ in range(_TASKS_PER_SCENE):
                try:
                    task = compose(rng, scene, outline.goal)
                    _check_length(task)
                    return _Draft(outline, scene, task, _solved(outline.layout, scene, task))
                except NoRoute:
                    break
                except NoRoom:
                    continue
        return None

    def _finish(
        self, rng: Random, draft: _Draft, surprises: tuple[Surprise, ...], tags: dict[str, str]
    ) -> NavigationScenario:
        """Add the words, the tags and the surprises, and the witness in its final form."""
        outline, difficulty = draft.outline, self._parameters.difficulty
        tags = tags | goal_tags(outline.goal, difficulty, outline.is_impossible)
        tags |= {"domain": outline.layout.domain, "task": COMPOSED, "phrasing": outline.phrasing}
        tags["combination"] = f"{COMPOSED}/{outline.goal}"
        scenario = _worded(draft, difficulty, is_ambiguous="ambiguity" in surprises)
        scenario = scenario.model_copy(update={"tags": tags})
        if surprises:
            scenario = add_surprises(scenario, rng, surprises)
        if outline.is_impossible:
            return _made_impossible(scenario, draft.scene)
        return scenario.model_copy(update={"witness": abridged(scenario, scenario.witness)})


def _check_length(task: Task) -> None:
    """Raise `NoRoom` if any phrasing would make the instruction too long, so that all splits agree."""
    for phrasing in [*trained_phrasings(), *held_out().composed_phrasings]:
        if len(instruction(task.steps, task.notes, patterns_of(phrasing))) > _MAX_INSTRUCTION_LETTERS:
            raise NoRoom


def _solved(layout: Layout, scene: Scene, task: Task) -> NavigationScenario:
    """Return a task's scenario, with a witness and a step limit but no words. Raises `NoRoom` if unsolved."""
    checklist = Checklist(tuple(task.items))
    scenario = NavigationScenario(
        instruction="",
        max_steps=1,
        grid=grid_rows(layout.grid),
        things=tuple(scene.draft.things),
        start=scene.draft.scenario_cell(scene.draft.start),
        heading=HEADINGS[scene.draft.heading],  # type: ignore[arg-type]
        checklist=checklist,
    )
    moves = solve_checklist(scenario, checklist, pack(scenario))
    if moves is None:
        raise NoRoom
    max_steps = _STEPS_PER_WITNESS_MOVE * len(moves) + _STEPS_PER_CELL * len(layout.ground)
    max_steps = min(max_steps, MAX_STEPS_PER_CELL * layout.size**2)
    return scenario.model_copy(update={"witness": [COMMANDS[move] for move in moves], "max_steps": max_steps})


def _worded(draft: _Draft, difficulty: int, is_ambiguous: bool) -> NavigationScenario:
    """Return a draft's scenario with its words. Ambiguous words leave out the sought thing's colour."""
    task, scene = draft.task, draft.scene
    patterns = patterns_of(draft.outline.phrasing)
    changes: dict[str, object] = {}
    if is_ambiguous:
        patterns["sought"] = "the {kind}"
        changes["clarification"] = f"the {scene.sought_colour} {scene.sought.kind}"
        changes["in_doubt"] = (scene.sought.kind, "colour", "color")
    changes["instruction"] = with_notice(instruction(task.steps, task.notes, patterns), difficulty)
    changes["signs"] = [Sign(host.at, words.worded(patterns)) for host, words in task.signs]
    if task.revision:
        changes["checklist"] = Checklist(tuple(task.items), task.revision.worded(patterns))
    return draft.scenario.model_copy(update=changes)


def _made_impossible(twin: NavigationScenario, scene: Scene) -> NavigationScenario:
    """Return a scenario in which no thing will do for the one that the instruction names."""
    assert twin.checklist
    items = [
        replace(item, thing=None) if item.thing == scene.sought.number else item
        for item in twin.checklist.items
    ]
    why = f"there is no {scene.sought_colour} {scene.sought.kind}"
    checklist = replace(twin.checklist, items=tuple(items))
    return twin.model_copy(
        update={"checklist": checklist, "infeasible": why, "witness": [report_command(why)]}
    )
