"""Generates navigation scenarios.

The generator draws a layout and a mission, and places things in the layout. It keeps the result if it finds a
witness, which is a list of moves that wins. For the splits `instruction`, `task` and `environment`, which are
paired with `validation`, it then changes the one part that the split holds out. Surprises are added last.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random
from typing import Any, ClassVar, get_args

from pydantic import ValidationError

from ...core.errors import InputError
from ...core.rng import pick
from ...envs.navigation.missions import Mission, clauses_of
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..generator import Generator, TaskLabels, Vocabulary
from ..splits import domains_for, is_unseen, is_validation, not_held_out
from ..surprises import draw_surprises
from . import labels
from .held_out import held_out, phrasing_named
from .layouts import Domain, Layout, LayoutParameters, draw_layout, seed_from, training_layout, training_seeds
from .mutation import Mutation
from .parameters import GridParameters
from .phrasing import trained
from .placement import NoRoom, place_things
from .solvability import solvable_scenario, step_limit
from .surprises import add_surprises
from .tasks import combination_of, draw_mission, task_of, tasks_in

_MAX_NAMED = 4
"""The most things that a generated mission names: it has at most two clauses, each with at most two."""
_MAX_TRIES = 600
_MAX_TRIES_FOR_LENGTH = 40
"""After this many tries, a mission is accepted even if its witness is short."""
_LONG_ENOUGH = 24
"""A witness of this many moves is long enough in any grid."""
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


class GridGenerator(Generator[GridParameters]):
    """The navigation world's generator. `GridParameters` lists its parameters."""

    parameters_type = GridParameters
    ontology: ClassVar = {domain: tasks_in(domain) for domain in get_args(Domain)}
    ladder = (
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
        given = self.parameters
        domains = domains_for(self.split, given.domains, held_out().domains)
        self._layout_parameters = LayoutParameters(domains, given.size, given.rooms)
        self._tasks = self._possible_tasks(domains)
        self.max_steps = step_limit(max(given.size) ** 2, _MAX_NAMED, max(given.locks), is_winding=True)

        self._layout_seeds: list[int] = []
        """The seeds of the training layouts. If there are none, each scenario draws a new layout."""
        if given.layouts and self.split != "domain":
            self._layout_seeds = training_seeds(self._layout_parameters, given.layouts)
            count = len(self._layout_seeds)
            if count < given.layouts and "layouts" in parameters:
                raise InputError(f"these parameters allow only about {count} layouts, not {given.layouts}")

    def _possible_tasks(self, domains: tuple[Domain, ...]) -> list[str]:
        """Return the task types asked for that the split allows and that fit one of the domains."""
        asked = self.parameters.tasks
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
        reuses_layouts = self._layout_seeds and self.split != "environment"
        return scenario.id if reuses_layouts else scenario.layout_id

    def make(self, rng: Random, tags: dict[str, str]) -> NavigationScenario:
        outline, scenario = self._draw_base(rng, tags)
        # The seed is drawn in every split, so that the two scenarios of a pair get the same surprises.
        split_seed = rng.random()
        if self.split == "instruction":
            scenario = _with_held_out_phrasing(Random(split_seed), scenario)
        elif self.split == "task":
            scenario = self._with_held_out_task(Random(split_seed), outline, tags)
        elif self.split == "environment":
            scenario = self._with_unseen_layout(Random(split_seed), outline, tags)
        surprises = draw_surprises(rng, self.parameters.surprises)
        return add_surprises(scenario, rng, surprises) if surprises else scenario

    def mutate(self, scenario: Scenario, rng: Random) -> NavigationScenario:
        """Return the scenario with one small change, or as it is if every change that was tried failed."""
        if not isinstance(scenario, NavigationScenario) or "phrasing" not in scenario.tags:
            raise InputError("only generated navigation scenarios can be mutated")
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

        Each goal of a training layout belongs to either train or validation. A paired test split starts from
        validation's goals. `grid` is needed only for an empty mission, whose goal is the goal square's cell.
        """
        if self.split == "domain" or is_unseen(layout_id):
            return True
        if mission:
            goal = [f"{clause.verb} {clause.what} {clause.beside}" for clause in clauses_of(mission)]
        else:
            goal = [str("".join(grid).lower().find("g"))]
        is_for_training = not is_validation(layout_id, goal)
        return is_for_training == (self.split == "train")

    def _draw_base(self, rng: Random, tags: dict[str, str]) -> tuple[_Outline, NavigationScenario]:
        """Draw a scenario before any paired split has changed it. If a task type never fits, try another."""
        phrasing = pick(rng, list(trained().phrasings))
        untried = list(self._tasks)
        while untried:
            task = pick(rng, untried)
            untried.remove(task)
            for attempt in range(_MAX_TRIES):
                layout = self._draw_base_layout(rng)
                if task not in tasks_in(layout.domain):
                    continue
                mission = draw_mission(rng, task, layout.domain)
                if mission and not self._is_in_split(layout.id, mission):
                    continue
                outline = _Outline(layout, mission, phrasing, rng.random())
                scenario = self._build(outline, tags, attempt)
                if scenario:
                    return outline, scenario
        raise InputError(_NO_ROOM)

    def _draw_base_layout(self, rng: Random) -> Layout:
        if self._layout_seeds:
            return training_layout(self._layout_parameters, pick(rng, self._layout_seeds))
        return draw_layout(rng, self._layout_parameters, unseen=False)

    def _with_held_out_task(self, rng: Random, base: _Outline, tags: dict[str, str]) -> NavigationScenario:
        """Return a scenario in the same layout whose mission is held out, and about as long."""
        domain = base.layout.domain
        task = task_of(base.mission)
        if task == "then":
            task = "and"
        elif task == "reach" or (task == "find" and domain in held_out().domains):
            task = "go_to"  # There is no held-out clause for "reach", or for "find" in such a domain.
        for attempt in range(_MAX_TRIES):
            mission = draw_mission(rng, task, domain, held_out_clause=task not in held_out().tasks)
            outline = replace(base, mission=mission, placement_seed=base.placement_seed + attempt)
            scenario = self._build(outline, tags, attempt)
            if scenario:
                return scenario
        raise InputError(_NO_ROOM)

    def _with_unseen_layout(self, rng: Random, base: _Outline, tags: dict[str, str]) -> NavigationScenario:
        """Return the same mission in an unseen layout, of the same domain and size if there is one."""
        size = base.layout.size
        parameters = LayoutParameters((base.layout.domain,), (size, size), self.parameters.rooms)
        for attempt in range(_MAX_TRIES):
            try:
                layout = draw_layout(rng, parameters, unseen=True)
            except InputError:
                parameters = self._layout_parameters
                layout = draw_layout(rng, parameters, unseen=True)
            if task_of(base.mission) not in tasks_in(layout.domain):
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
            fields = place_things(rng, layout, mission, self.parameters.locks, self.parameters.clutter)
        except NoRoom:
            return None
        if not mission and not self._is_in_split(layout.id, mission, fields["grid"]):
            return None
        fields["instruction"] = phrasing_named(outline.phrasing).instruction(mission)
        fields["tags"] = tags | {
            "domain": layout.domain,
            "task": task_of(mission),
            "combination": combination_of(mission),
            "phrasing": outline.phrasing,
        }
        scenario = solvable_scenario(fields)
        if scenario is None:
            return None
        # Reject a mission that random moves might win, if the grid has room for a longer one.
        min_moves = min(_MOVES_PER_CELL * (layout.size - _TINY_SIZE), _LONG_ENOUGH)
        if mission and attempt < _MAX_TRIES_FOR_LENGTH and len(scenario.witness) < min_moves:
            return None
        return scenario


def _with_held_out_phrasing(rng: Random, scenario: NavigationScenario) -> NavigationScenario:
    phrasing = pick(rng, list(held_out().phrasings))
    instruction = phrasing_named(phrasing).instruction(scenario.stages)
    tags = scenario.tags | {"phrasing": phrasing}
    return scenario.model_copy(update={"instruction": instruction, "tags": tags})
