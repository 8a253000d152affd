"""Generates navigation scenarios.

Kernels draw a layout and a mission, place things, and play the mission to find a witness, which is a list of
moves that wins. For the splits `task` and `environment`, which are paired with `validation`, they then change
the one part that the split holds out. A batch needs no more than that. A `Scenario` also gets its words, its
tags and any surprises, here in Python.

From difficulty 3, `composed/builder.py` makes the text view's tasks.
"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from random import Random
from typing import Any, ClassVar, Self

from pydantic import ValidationError

from ...core.errors import InputError
from ...core.rng import pick, seeded_rng
from ...envs.navigation.moves import COMMANDS, Move
from ...envs.navigation.packing import pack
from ...envs.navigation.scenario import NavigationScenario
from ...envs.scenario import Scenario
from ..generator import Address, Generator, TaskLabels, Vocabulary
from ..goals import goal_tags
from ..rungs import Amount, rungs_between
from ..splits import domains_for, is_unseen, not_held_out
from ..surprises import draw_surprises
from . import labels
from .composed.builder import ComposedBuilder
from .filler import GridFiller
from .held_out import held_out, phrasing_named
from .kernel_inputs import KernelInputs
from .layouts import DOMAINS, Domain, LayoutParameters
from .mutation import Mutation
from .parameters import GridParameters
from .phrasing import trained
from .placement import NoRoom
from .rollout import Rollout, RolloutOver
from .solvability import solvable_scenario
from .split_layouts import SplitLayouts
from .step_limits import MAX_STEPS_PER_CELL
from .surprises import add_surprises
from .tasks import COMPOSED, FIRST_COMPOSED_DIFFICULTY, combination_of, shape_of, task_of, tasks_in

_LEAST_BY_DIFFICULTY = {
    3: {"size": 11, "clutter": 6},
    4: {"size": 15, "clutter": 12},
    5: {"size": 19, "clutter": 18},
}
"""Below these, composed tasks so seldom fit that it is better to refuse at once."""
_SIMPLEST: dict[str, Amount] = {
    "difficulty": 1,
    "size": (7, 8),
    "rooms": (1, 1),
    "locks": (0, 0),
    "clutter": (1, 3),
}
"""Where a ladder starts."""
_MAX_MUTATION_TRIES = 600
_SEEDS = range(2**53)
_SPLITS_WITH_ANY_WALLS = ("train", "environment", "domain")
"""The splits in which a mutation may change walls. The other splits keep to the training layouts."""


class GridGenerator(Generator[GridParameters]):
    """The navigation world's generator. `GridParameters` lists its parameters."""

    parameters_type = GridParameters
    ontology: ClassVar = {
        domain: tasks_in(domain) if domain == "maze" else (*tasks_in(domain), COMPOSED) for domain in DOMAINS
    }
    version = 2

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
        self.ladder = rungs_between(_SIMPLEST, dict(given))

        self._layouts = SplitLayouts(
            self.split, LayoutParameters(domains, given.size, given.rooms), given.layouts, given.first_layout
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

    def row_filler(self) -> GridFiller | None:
        """Return a new filler, or None for composed tasks and for surprises that change the arrays."""
        surprises = self.parameters.surprises
        if self._has_checklists or surprises is True or not set(surprises) <= {"decoy"}:
            return None
        return GridFiller(self._kernel_inputs)

    def make_at(self, address: Address, tags: dict[str, str]) -> Scenario:
        if self._has_checklists:
            return super().make_at(address, tags)
        return self._make_mission(address, tags)

    def make(self, rng: Random, tags: dict[str, str]) -> NavigationScenario:
        if self._has_checklists:
            return ComposedBuilder(self.split, self._given, self._layouts).make(rng, tags)
        return self._make_mission(Address(pick(rng, _SEEDS), 0), tags)

    @cached_property
    def _kernel_inputs(self) -> KernelInputs:
        return KernelInputs(self.split, self.stream, self._given, self._tasks, self._layouts)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out `_kernel_inputs`, which has megabytes of layouts and is soon made again."""
        return {name: value for name, value in self.__dict__.items() if name != "_kernel_inputs"}

    def _make_mission(self, address: Address, tags: dict[str, str]) -> NavigationScenario:
        """Run the kernels for one scenario, and add its words, its tags and any surprises."""
        drawn = GridFiller(self._kernel_inputs).draw(address)
        mission = drawn.fields["stages"]
        rng = seeded_rng(self.stream, address.text)
        # Both are drawn in every split, so that the two scenarios of a pair get the same surprises.
        usual, unusual = pick(rng, list(trained().phrasings)), pick(rng, list(held_out().phrasings))
        phrasing = unusual if self.split == "instruction" else usual
        tags = tags | {
            "domain": drawn.domain,
            "task": task_of(mission),
            "combination": combination_of(mission),
            "phrasing": phrasing,
            **goal_tags(shape_of(mission), self._given.difficulty),
        }
        instruction = phrasing_named(phrasing).instruction(mission, vague=drawn.names_kind_alone)
        scenario = NavigationScenario(instruction=instruction, tags=tags, **drawn.fields)
        if any(len(stage) > 1 for stage in mission):
            scenario = _with_witness_cut_at_the_win(scenario)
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
        for _ in range(_MAX_MUTATION_TRIES):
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
        if self.split != "task" and not self._kernel_inputs.has_goal(
            layout_id, scenario.stages, fields["grid"]
        ):
            return None
        return solvable_scenario(fields)


def _with_witness_cut_at_the_win(scenario: NavigationScenario) -> NavigationScenario:
    """The solver meets clauses in order, but may meet the second of "A and B" on its way to the first."""
    rollout = Rollout(pack(scenario))
    with suppress(RolloutOver):
        rollout.play([Move(COMMANDS.index(command)) for command in scenario.witness])
    if len(rollout.moves) == len(scenario.witness):
        return scenario
    return scenario.model_copy(update={"witness": scenario.witness[: len(rollout.moves)]})
