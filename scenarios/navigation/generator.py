"""Generates navigation scenarios: draws a mission and a layout for a split, and keeps what can be won."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Annotated, Any, ClassVar, get_args

from pydantic import BaseModel, Field, ValidationError

from ...core.errors import InputError
from ...core.rng import pick
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..generator import IN_ORDER, ONE_OR_SEVERAL, ONE_OR_TWO, Generator, TaskLabels, Vocabulary
from ..splits import domains_for, is_unseen, not_held_out
from ..surprises import Surprises, draw_surprises
from . import labels
from .finishing import finished, is_for_validation, step_limit
from .layouts import Layout, Place, Shape, draw_layout, training_layout, training_layouts
from .mutation import Edit
from .phrasing import held_out, phrasing_named, trained
from .staging import NoRoom, stage
from .surprises import surprised
from .tasks import Mission, Task, combination_of, draw_mission, task_of, tasks_in

_TRIES, _PICKY_TRIES, _USUAL_LAYOUTS = 600, 40, 1000
_NO_ROOM = "no grid of these parameters has room for the locks, clutter and tasks asked for"

Size = Annotated[int, Field(ge=5, le=256)]
Rooms = Annotated[int, Field(ge=1, le=2000)]
Locks = Annotated[int, Field(ge=0, le=6)]
Clutter = Annotated[int, Field(ge=0, le=2000)]


class GridParameters(BaseModel, frozen=True, extra="forbid"):
    """Each pair is the fewest and the most."""

    domains: Annotated[tuple[Place, ...], Field(min_length=1), ONE_OR_SEVERAL] = get_args(Place)
    size: Annotated[tuple[Size, Size], ONE_OR_TWO, IN_ORDER] = (13, 21)
    rooms: Annotated[tuple[Rooms, Rooms], ONE_OR_TWO, IN_ORDER] | None = None
    locks: Annotated[tuple[Locks, Locks], ONE_OR_TWO, IN_ORDER] = (0, 2)
    clutter: Annotated[tuple[Clutter, Clutter], ONE_OR_TWO, IN_ORDER] = (3, 8)
    tasks: Annotated[tuple[Task, ...], Field(min_length=1), ONE_OR_SEVERAL] = get_args(Task)
    layouts: Annotated[int, Field(ge=1, le=100_000)] | None = _USUAL_LAYOUTS
    surprises: Surprises = ()


@dataclass(frozen=True)
class _Recipe:
    layout: Layout
    mission: Mission
    phrasing: str
    seed: float
    """Of where things stand."""


class GridGenerator(Generator[GridParameters]):
    parameters_type = GridParameters
    ontology: ClassVar = {place: tasks_in(place) for place in get_args(Place)}
    ladder: ClassVar = (
        {"domains": "rooms", "size": (6, 8), "rooms": 1, "locks": 0, "clutter": (0, 2), "tasks": "reach"},
        {
            "domains": ("rooms", "maze"),
            "size": (7, 9),
            "locks": 0,
            "clutter": (0, 2),
            "tasks": ("reach", "go_to"),
        },
        {
            "size": (9, 12),
            "locks": 0,
            "clutter": (1, 3),
            "tasks": ("reach", "find", "go_to", "pick_up", "open"),
        },
        {"size": (11, 15), "locks": (0, 1), "clutter": (2, 5)},
        {},
        {"size": (21, 29), "locks": (1, 3), "clutter": (6, 14)},
    )

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        given, held = self.parameters, held_out()
        places = domains_for(self.split, given.domains, held.domains)
        self._shape = Shape(places, given.size, given.rooms)
        # A mission names at most four things.
        self.max_steps = step_limit(given.size[1] ** 2, 4, given.locks[1], is_winding=True)
        only_held = self.split == "task" and set(given.tasks) <= set(held.tasks)
        tasks = given.tasks if only_held else not_held_out(given.tasks, held.tasks, "task")
        self._tasks = [task for task in tasks if any(task in tasks_in(place) for place in places)]
        if not self._tasks:
            raise InputError(f"there is no task {tasks[0]!r} in {' or '.join(places)}")
        reuses = given.layouts and self.split != "domain"
        self._seeds = training_layouts(self._shape, given.layouts) if reuses else []
        if self._seeds and "layouts" in parameters and len(self._seeds) < (given.layouts or 0):
            raise InputError(
                f"these parameters allow only about {len(self._seeds)} layouts, not {given.layouts}"
            )

    def identity(self, scenario: Scenario) -> str:
        return scenario.id if self._seeds and self.split != "environment" else scenario.layout_id

    def make(self, random: Random, tags: dict[str, str]) -> NavigationScenario:
        recipe, scenario = self._first(random, tags)
        # Drawn in every split, so that the surprises that follow are the same in each.
        seed = random.random()
        if self.split == "instruction":
            phrasing = pick(Random(seed), list(held_out().phrasings))
            said = phrasing_named(phrasing).word(scenario.stages)
            scenario = scenario.model_copy(
                update={"instruction": said, "tags": scenario.tags | {"phrasing": phrasing}}
            )
        elif self.split in ("task", "environment"):
            scenario = self._varied(Random(seed), recipe, tags)
        names = draw_surprises(random, self.parameters.surprises)
        return surprised(scenario, random, names) if names else scenario

    def mutate(self, scenario: Scenario, random: Random) -> NavigationScenario:
        if not isinstance(scenario, NavigationScenario) or "phrasing" not in scenario.tags:
            raise InputError("only generated navigation scenarios can be mutated")
        for _ in range(_TRIES):
            with suppress(NoRoom, ValidationError):  # Nothing may be left on the side that a mission names.
                # The other splits keep to the training layouts.
                edit = Edit(scenario, random, walls=self.split in ("train", "environment", "domain"))
                if is_unseen(layout := edit.layout_id()) != is_unseen(scenario.layout_id):
                    continue
                fields = edit.fields()
                admitted = self.split == "task" or self._admits(layout, scenario.stages, fields["grid"])
                if admitted and (changed := finished(fields)):
                    return changed
        return scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        return labels.parts(scenario)

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        return labels.vocabulary(domain, task)

    def _admits(self, layout_id: str, mission: Mission, grid: tuple[str, ...] = ()) -> bool:
        """Whether this goal in this layout is for the split, or for the one that the split varies."""
        if self.split == "domain" or is_unseen(layout_id):
            return True
        return is_for_validation(layout_id, mission, grid) != (self.split == "train")

    def _first(self, random: Random, tags: dict[str, str]) -> tuple[_Recipe, NavigationScenario]:
        tasks, phrasing = list(self._tasks), pick(random, list(trained().phrasings))
        while tasks:
            tasks.remove(task := pick(random, tasks))
            for attempt in range(_TRIES):
                if self._seeds:
                    layout = training_layout(self._shape, pick(random, self._seeds))
                else:
                    layout = draw_layout(random, self._shape, unseen=False)
                if task not in tasks_in(layout.place):
                    continue
                mission = draw_mission(random, task, layout.place)
                if mission and not self._admits(layout.id, mission):
                    continue
                recipe = _Recipe(layout, mission, phrasing, random.random())
                if scenario := self._cook(recipe, tags, attempt):
                    return recipe, scenario
        raise InputError(_NO_ROOM)

    def _varied(self, random: Random, recipe: _Recipe, tags: dict[str, str]) -> NavigationScenario:
        """The same with a held-out task, or in an unseen layout of the same kind and, if it can be, size."""
        place, size, task = recipe.layout.place, recipe.layout.size, task_of(recipe.mission)
        # Each task gives way to one that is about as long.
        task = {"reach": "go_to", "then": "and"}.get(task, task)
        task = "go_to" if task == "find" and place in held_out().domains else task
        shape = Shape((place,), (size, size), self._shape.rooms)
        for attempt in range(_TRIES):
            if self.split == "task":
                recipe = replace(
                    recipe, mission=draw_mission(random, task, place, task not in held_out().tasks)
                )
            else:
                try:
                    recipe = replace(recipe, layout=draw_layout(random, shape, unseen=True))
                except InputError:
                    recipe = replace(recipe, layout=draw_layout(random, shape := self._shape, unseen=True))
                if task_of(recipe.mission) not in tasks_in(recipe.layout.place):
                    continue
            if scenario := self._cook(replace(recipe, seed=recipe.seed + attempt), tags, attempt):
                return scenario
        raise InputError(_NO_ROOM)

    def _cook(self, recipe: _Recipe, tags: dict[str, str], attempt: int) -> NavigationScenario | None:
        layout, mission, given = recipe.layout, recipe.mission, self.parameters
        try:
            fields = stage(Random(int(recipe.seed * 2**53)), layout, mission, given.locks, given.clutter)
        except NoRoom:
            return None
        if not mission and not self._admits(layout.id, mission, fields["grid"]):
            return None
        tags = tags | {"domain": layout.place, "task": task_of(mission)}
        tags |= {"combination": combination_of(mission), "phrasing": recipe.phrasing}
        made = finished(fields | {"instruction": phrasing_named(recipe.phrasing).word(mission), "tags": tags})
        # Where the grid has room for a long way, a mission that stumbling would win is no test.
        shortest = min(3 * (layout.size - 6), 24) if mission and attempt < _PICKY_TRIES else 0
        return made if made and len(made.witness) >= shortest else None
