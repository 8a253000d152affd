"""Generates navigation scenarios.

The generator draws a layout and a mission, and places things in the layout. It keeps the result if it finds a
witness, which is a list of moves that wins. For the splits `instruction`, `task` and `environment`, which are
paired with `validation`, it then changes the one part that the split holds out. Surprises are added last.

From difficulty 3, `composed/builder.py` does the same for the text view's tasks.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any, ClassVar, Self, get_args

from pydantic import ValidationError

from ...core.errors import InputError
from ...core.rng import pick
from ...envs.navigation.cells import PORTABLE
from ...envs.navigation.missions import Mission, clauses_of, descriptions_of
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..difficulty import DIFFICULTIES
from ..generator import Generator, TaskLabels, Vocabulary
from ..goals import goal_tags, is_held_out
from ..splits import domains_for, is_unseen, not_held_out
from ..surprises import draw_surprises
from . import labels
from .composed.builder import ComposedBuilder
from .furniture import furniture
from .held_out import held_out, phrasing_named
from .layouts import Domain, Layout, LayoutParameters, seed_from
from .mutation import Mutation
from .parameters import SMALLEST_SIZES, GridParameters
from .phrasing import trained
from .placement import NoRoom, place_things
from .solvability import MAX_STEPS_PER_CELL, solvable_scenario
from .split_layouts import SplitLayouts
from .surprises import add_surprises
from .tasks import (
    COMPOSED,
    FIRST_COMPOSED_DIFFICULTY,
    combination_of,
    draw_held_out_mission,
    draw_long_mission,
    draw_mission,
    shape_of,
    task_of,
    tasks_in,
)

_KIND_ALONE_PROBABILITY = 0.3
_LEAST_BY_DIFFICULTY = {
    3: {"size": 11, "clutter": 6},
    4: {"size": 15, "clutter": 12},
    5: {"size": 19, "clutter": 18},
}
"""Below these, composed tasks so seldom fit that it is better to refuse at once."""
_MAX_TRIES = 600
_MAX_TRIES_FOR_LENGTH = 40
"""After this many tries, a mission is accepted even if its witness is short."""
_LONG_ENOUGH = 24
"""A witness of this many moves is long enough in any grid."""
_LONG_ENOUGH_OUTDOORS = 45
"""The same where there are no doors to hide things, and to hold up random moves."""
_MOVES_PER_CELL = 3
_TINY_SIZE = 6
"""A small grid's witness need only have `_MOVES_PER_CELL * (size - _TINY_SIZE)` moves."""
_SPLITS_WITH_ANY_WALLS = ("train", "environment", "domain")
"""The splits in which a mutation may change walls. The other splits keep to the training layouts."""
_NO_ROOM = "no grid of these parameters has room for the locks, clutter and tasks asked for"


@dataclass(frozen=True)
class _Outline:
    """The choices that a scenario is built from. A paired test split changes one of them."""

    layout: Layout
    mission: Mission
    phrasing: str
    placement_seed: float
    """The seed that decides where the agent and the things stand."""
    wants_kind_alone: bool
    """Whether to say just "the ball", as an ambiguous task does, and put no other ball in the grid."""

    @property
    def lone_kind(self) -> str | None:
        """The kind of the mission's first thing, if the instruction gives only that."""
        kinds = [description.kind for description in descriptions_of(self.mission)]
        if self.wants_kind_alone and kinds and kinds[0] in PORTABLE and kinds[0] not in kinds[1:]:
            return kinds[0]
        return None


class GridGenerator(Generator[GridParameters]):
    """The navigation world's generator. `GridParameters` lists its parameters."""

    parameters_type = GridParameters
    ontology: ClassVar = {
        domain: tasks_in(domain) if domain == "maze" else (*tasks_in(domain), COMPOSED)
        for domain in get_args(Domain)
    }
    version = 2
    ladder = (
        {"difficulty": 1, "size": SMALLEST_SIZES},
        *({"difficulty": level} for level in DIFFICULTIES[1:]),
    )
    """The first rung names its size, so that it stays small when the user gives a larger one."""

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        given = self._given = self.parameters.at_difficulty(is_outdoors=self.split == "domain")
        self._is_composed = given.difficulty >= FIRST_COMPOSED_DIFFICULTY
        domains = domains_for(self.split, given.domains, held_out().domains)
        if self._is_composed:
            domains = self._domains_for_composed_tasks(domains)
        self._tasks = [COMPOSED] if self._is_composed else self._possible_tasks(domains)
        self.max_steps = MAX_STEPS_PER_CELL * max(given.size) ** 2
        self._has_checklists = self._is_composed

        self._layouts = SplitLayouts(
            self.split, LayoutParameters(domains, given.size, given.rooms), given.layouts
        )
        count = len(self._layouts.seeds)
        if given.layouts and 0 < count < given.layouts and "layouts" in parameters:
            raise InputError(f"these parameters allow only about {count} layouts, not {given.layouts}")

    def for_view(self, view: str) -> Self:
        """Only the text view can express a checklist. From difficulty 3, the others get long missions."""
        super().for_view(view)
        self._has_checklists = self._is_composed and view == "text"
        return self

    def _domains_for_composed_tasks(self, domains: tuple[Domain, ...]) -> tuple[Domain, ...]:
        """Return the domains less "maze", which has no room for so many things, and check the rest."""
        level = self._given.difficulty
        if "tasks" in self.parameters.model_fields_set:
            raise InputError(f"`tasks` is for difficulty 1 and 2: at {level}, every task is composed")
        for name, least in _LEAST_BY_DIFFICULTY[level].items():
            if max(getattr(self._given, name)) < least:
                raise InputError(f"the tasks of difficulty {level} need room: a {name} of at least {least}")
        if set(domains) == {"maze"}:
            raise InputError(f"a maze has no room for the tasks of difficulty {level}")
        return tuple(domain for domain in domains if domain != "maze")

    def _possible_tasks(self, domains: tuple[Domain, ...]) -> list[str]:
        """Return the task types asked for that the split allows and that fit one of the domains."""
        asked = self._given.tasks
        if self.split == "task" and set(asked) <= set(held_out().tasks):
            allowed: list[str] = list(asked)
        else:
            allowed = list(not_held_out(asked, held_out().tasks, "task"))
        possible = [task for task in allowed if any(task in tasks_in(domain) for domain in domains)]
        if not possible:
            raise InputError(f"there is no task {allowed[0]!r} in {' or '.join(domains)}")
        return possible

    def identity(self, scenario: Scenario) -> str:
        """Return what no two scenarios of a list may share: the layout, or the id if layouts are reused."""
        reuses_layouts = self._layouts.seeds and self.split != "environment"
        return scenario.id if reuses_layouts else scenario.layout_id

    def make(self, rng: Random, tags: dict[str, str]) -> NavigationScenario:
        if self._has_checklists:
            return ComposedBuilder(self.split, self._given, self._layouts).make(rng, tags)
        outline, scenario = self._draw_base(rng, tags)
        # The seed is drawn in every split, so that the two scenarios of a pair get the same surprises.
        split_seed = rng.random()
        if self.split == "instruction":
            scenario = _with_held_out_phrasing(Random(split_seed), outline, scenario)
        elif self.split == "task":
            scenario = self._with_held_out_task(Random(split_seed), outline, tags)
        elif self.split == "environment":
            scenario = self._with_unseen_layout(Random(split_seed), outline, tags)
        surprises = draw_surprises(rng, self.parameters.surprises)
        return add_surprises(scenario, rng, surprises) if surprises else scenario

    def mutate(self, scenario: Scenario, rng: Random) -> NavigationScenario:
        """Return the scenario with one small change, or as it is if every change that was tried failed.

        A scenario with a checklist is replaced by a new one.
        """
        if not isinstance(scenario, NavigationScenario) or "phrasing" not in scenario.tags:
            raise InputError("only generated navigation scenarios can be mutated")
        if scenario.checklist:  # Moving any thing could change what each description means.
            return self.make(rng, {"split": self.split})
        for _ in range(_MAX_TRIES):
            # A change can fail the checks, as by leaving nothing on the side that the mission names.
            with suppress(NoRoom, ValidationError):
                mutant = self._try_mutation(scenario, rng)
                if mutant:
                    return mutant
        return scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        return labels.parts(scenario)

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        return labels.vocabulary(domain, task)

    def _try_mutation(self, scenario: NavigationScenario, rng: Random) -> NavigationScenario | None:
        """Make one change. Return None if the result is in another split or was not solved."""
        mutation = Mutation(scenario, rng, may_change_walls=self.split in _SPLITS_WITH_ANY_WALLS)
        layout_id = mutation.layout_id()
        if is_unseen(layout_id) != is_unseen(scenario.layout_id):
            return None
        fields = mutation.fields()
        if self.split != "task" and not self._is_in_split(layout_id, scenario.stages, fields["grid"]):
            return None
        return solvable_scenario(fields)

    def _is_in_split(self, layout_id: str, mission: Mission, grid: tuple[str, ...] = ()) -> bool:
        """Return whether this goal in this layout belongs to the generator's split.

        `grid` is needed only for an empty mission, whose goal is the goal square's cell.
        """
        if mission:
            goal = [f"{clause.verb} {clause.what} {clause.beside}" for clause in clauses_of(mission)]
        else:
            goal = [str("".join(grid).lower().find("g"))]
        return self._layouts.has_goal(layout_id, goal)

    def _draw_base(self, rng: Random, tags: dict[str, str]) -> tuple[_Outline, NavigationScenario]:
        """Draw a scenario before any paired split has changed it. If a task type never fits, try another."""
        phrasing = pick(rng, list(trained().phrasings))
        untried = list(self._tasks)
        while untried:
            task = pick(rng, untried)
            untried.remove(task)
            for attempt in range(_MAX_TRIES):
                layout = self._layouts.draw(rng)
                if task not in self.ontology[layout.domain]:
                    continue
                if task == COMPOSED:
                    mission = self._draw_long_mission(rng, layout.domain, is_for_task_split=False)
                else:
                    mission = draw_mission(rng, "then" if task == "and" else task, layout.domain)
                if mission and not self._is_in_split(layout.id, mission):
                    continue
                outline = _Outline(
                    layout, mission, phrasing, rng.random(), rng.random() < _KIND_ALONE_PROBABILITY
                )
                scenario = self._build(outline, tags, attempt)
                if scenario:
                    return outline, scenario
        raise InputError(_NO_ROOM)

    def _draw_long_mission(self, rng: Random, domain: Domain, is_for_task_split: bool) -> Mission:
        while True:
            mission = draw_long_mission(rng, self._given.difficulty, domain)
            if is_held_out(shape_of(mission)) == is_for_task_split:
                return mission

    def _with_held_out_task(self, rng: Random, base: _Outline, tags: dict[str, str]) -> NavigationScenario:
        """Return a scenario in the same layout whose mission is of a held-out composition."""
        domain = base.layout.domain
        for attempt in range(_MAX_TRIES):
            if self._is_composed:
                mission = self._draw_long_mission(rng, domain, is_for_task_split=True)
            else:
                mission = draw_held_out_mission(rng, task_of(base.mission), domain)
            outline = replace(base, mission=mission, placement_seed=base.placement_seed + attempt)
            scenario = self._build(outline, tags, attempt)
            if scenario:
                return scenario
        raise InputError(_NO_ROOM)

    def _with_unseen_layout(self, rng: Random, base: _Outline, tags: dict[str, str]) -> NavigationScenario:
        """Return the same mission in an unseen layout, of the same domain and size if there is one."""
        for attempt in range(_MAX_TRIES):
            layout = self._layouts.draw_unseen_like(rng, base.layout)
            if task_of(base.mission) not in self.ontology[layout.domain]:
                continue
            outline = replace(base, layout=layout, placement_seed=base.placement_seed + attempt)
            scenario = self._build(outline, tags, attempt)
            if scenario:
                return scenario
        raise InputError(_NO_ROOM)

    def _build(self, outline: _Outline, tags: dict[str, str], attempt: int) -> NavigationScenario | None:
        """Return an outline's scenario, or None if the caller should draw again.

        That is if the things do not fit, the goal is another split's, no witness is found, or the witness is
        too short. Shortness is forgiven once `attempt` reaches `_MAX_TRIES_FOR_LENGTH`.
        """
        layout, mission = outline.layout, outline.mission
        rng = Random(seed_from(outline.placement_seed))
        try:
            fields = place_things(
                rng, layout, mission, self._given.locks, self._given.clutter, outline.lone_kind
            )
        except NoRoom:
            return None
        if (
            sum(thing.kind == outline.lone_kind for thing in fields["things"]) > 1
        ):  # A lock has brought a key.
            return None
        if not mission and not self._is_in_split(layout.id, mission, fields["grid"]):
            return None
        fields["instruction"] = phrasing_named(outline.phrasing).instruction(
            mission, vague=bool(outline.lone_kind)
        )
        fields["tags"] = tags | {
            "domain": layout.domain,
            "task": task_of(mission),
            "combination": combination_of(mission),
            "phrasing": outline.phrasing,
            **goal_tags(shape_of(mission), self._given.difficulty),
        }
        scenario = solvable_scenario(fields)
        if scenario is None:
            return None
        # Reject a mission that random moves might win, if the grid has room for a longer one.
        is_outdoors = layout.domain in furniture().outdoors
        long_enough = _LONG_ENOUGH_OUTDOORS if is_outdoors else _LONG_ENOUGH
        min_moves = min(_MOVES_PER_CELL * (layout.size - _TINY_SIZE), long_enough)
        if (mission or is_outdoors) and attempt < _MAX_TRIES_FOR_LENGTH and len(scenario.witness) < min_moves:
            return None
        return scenario


def _with_held_out_phrasing(
    rng: Random, outline: _Outline, scenario: NavigationScenario
) -> NavigationScenario:
    phrasing = pick(rng, list(held_out().phrasings))
    instruction = phrasing_named(phrasing).instruction(scenario.stages, vague=bool(outline.lone_kind))
    tags = scenario.tags | {"phrasing": phrasing}
    return scenario.model_copy(update={"instruction": instruction, "tags": tags})
