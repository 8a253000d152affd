"""Generates household scenarios for each split.

Generation has two stages. In the first, a kernel draws a layout, its items, a goal and a witness, and changes
one thing if the split is a test. A batch of tensors needs no more. The second names the things, words the
instruction, adds any surprises, and builds the scenario. From difficulty 3, the kernel draws only the home,
and `composed/` composes a goal in it.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from ...core.errors import InputError, did_you_mean
from ...core.jit import Array
from ...core.rng import seeded_rng, stable_hash
from ...envs.household.arrays import Homes
from ...envs.household.scenario import Clarification, HouseholdScenario
from ...envs.household.treatments import SLICED
from ...envs.scenario import Scenario
from ..content import ContentFiles
from ..difficulty import DEFAULT_DIFFICULTY, Difficulty, draw_impossible
from ..generator import IN_ORDER, NUMBER_OR_RANGE, ONE_OR_SEVERAL, Address, Generator, TaskLabels, Vocabulary
from ..goals import goal_tags, is_held_out
from ..rungs import rungs_between
from ..splits import MAX_FIRST_LAYOUT, not_held_out
from ..surprises import SURPRISES, Surprise, Surprises, draw_surprises
from . import labels
from .branches import with_branches
from .catalogue import HOME, WORKSHOP, Catalogue, TaskType, built_in_catalogue
from .chore_draws import check_goal
from .chores import combination, domain_allows
from .composed.levels import LEVELS
from .composed.scenarios import composed_scenario, longest_witness, mutated
from .composed.things import Unsuitable
from .content import load_catalogue
from .draft import HomeDraft
from .draft_records import read_draft
from .drawer import DrawSettings, HomeFiller, drawer_for
from .kernels.records import MAX_PLACES_A_ROOM, MAX_ROOMS, Change
from .mutation import draft_of, edit, has_generated_form
from .phrasing import instruction, trained_phrasings
from .step_limits import ALFWORLD_STEP_LIMIT, highest_step_limit, step_limit
from .surprises import add_surprises
from .witness import Witness, find_witness, read_witness

_MAX_DRAFTS = 300
_MAX_COMPOSITIONS_A_HOME = 100
_MAX_COMPOSED_HOMES = 20
_NO_HOME = "no home of these parameters allows the tasks and surprises asked for; allow more rooms or layouts"
_STEPS_AT_A_TRIPS_END = 4
_SEEDS = 2**53
_ROOMS_BY_DIFFICULTY = {1: (1, 1), 2: (1, 5), 3: (1, 2), 4: (2, 3), 5: (3, 3)}
_NUMBERED_TASKS = {3: "two_chores", 4: "three_chores", 5: "three_chores"}
"""For a view with numbered actions, the task type that each level makes conditional."""

RoomCount = Annotated[int, Field(ge=1, le=MAX_ROOMS)]


class HomeParameters(BaseModel, frozen=True, extra="forbid"):
    """The household generator's parameters."""

    difficulty: Difficulty = DEFAULT_DIFFICULTY
    """From 1, one simple chore in one room, to 5, several jobs that rest on records and rules in the home."""
    preset: Literal["alfworld"] | None = None
    """"alfworld" for games like ALFWorld's: its rooms, kinds, six task types and wording."""
    rooms: Annotated[tuple[RoomCount, RoomCount], NUMBER_OR_RANGE, IN_ORDER] | None = None
    """How many rooms a home has: a number, or the fewest and the most. By default, the difficulty decides."""
    tasks: Annotated[tuple[str, ...], Field(min_length=1), ONE_OR_SEVERAL] | None = None
    """The task types to draw from, such as "two_chores". By default all. Only for difficulty 1 and 2."""
    layouts: Annotated[int, Field(ge=1)] | None = 1000
    """How many layouts `train` and `validation` draw on. None is unlimited."""
    first_layout: Annotated[int, Field(ge=0, le=MAX_FIRST_LAYOUT)] = 0
    """The number of the first training layout. Another number gives other layouts."""
    surprises: Surprises = ()
    """True for a mix, or those that every scenario is to have: fault, glitch, noise, decoy, ambiguity."""
    content: ContentFiles = ()
    """A TOML file of your own verbs, receptacles, items, rooms and chores, or a list of such files."""

    @property
    def catalogue(self) -> Catalogue:
        """The kinds, task types and phrasings that these parameters' homes are drawn from."""
        return load_catalogue(self.preset, self.content)

    @property
    def is_composed(self) -> bool:
        """Whether tasks are composed from the goal language, and not drawn from a list of types."""
        return self.difficulty > DEFAULT_DIFFICULTY

    @model_validator(mode="after")
    def _can_be_generated(self) -> Self:
        if self.preset and self.rooms not in (None, (1, 1)):
            raise ValueError("the alfworld preset has one room")
        if self.preset and self.surprises:
            raise ValueError("the alfworld preset has no surprises, as ALFWorld has none")
        if self.preset and self.content:
            raise ValueError("the alfworld preset keeps to ALFWorld's content, so it takes no `content`")
        if self.preset and self.is_composed:
            raise ValueError("the alfworld preset keeps to ALFWorld's tasks, so its difficulty is 1 or 2")
        if self.tasks and self.is_composed:
            raise ValueError("from difficulty 3, tasks are composed and have no types for `tasks` to name")
        known_tasks = self.catalogue.task_weights
        for task in self.tasks or ():
            if task not in known_tasks:
                raise ValueError(f"unknown task {task!r}{did_you_mean(task, known_tasks)}")
        return self


@lru_cache(maxsize=64)
def offered_tasks(catalogue: Catalogue, domain: str) -> dict[str, float]:
    """Return the weight of each task type that a domain allows. Only the home domain has held-out types."""
    offered = {}
    for task, weight in catalogue.task_weights.items():
        belongs = domain == HOME or task not in catalogue.held_out.tasks
        if belongs and domain_allows(catalogue, domain, task):
            offered[task] = weight
    return offered


def _ontology(catalogue: Catalogue) -> dict[str, tuple[str, ...]]:
    return {domain: tuple(offered_tasks(catalogue, domain)) for domain in (HOME, WORKSHOP)}


class HomeGenerator(Generator[HomeParameters]):
    """Draws homes and chores for one split. `HomeParameters` lists its parameters."""

    parameters_type = HomeParameters
    ontology: ClassVar = _ontology(built_in_catalogue(None))
    version = 3

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        preset = self.parameters.preset
        if preset and self.split in ("task", "domain"):
            raise InputError(f"the alfworld preset holds out no {self.split}: it keeps to ALFWorld's content")
        self._domain = WORKSHOP if self.split == "domain" else HOME
        self._room_counts = self.parameters.rooms or (
            (1, 1) if preset else _ROOMS_BY_DIFFICULTY[self.parameters.difficulty]
        )
        target = {"difficulty": self.parameters.difficulty, "rooms": self._room_counts}
        self.ladder = rungs_between({"difficulty": 1, "rooms": (1, 1)}, target)
        self._task_weights = self._first_stage_tasks()
        if self.parameters.content:
            self._check_own_tasks_fit_split()
        self.max_steps = ALFWORLD_STEP_LIMIT if preset else self._highest_step_limit()

    def _first_stage_tasks(self) -> dict[str, float]:
        """The task types that drafts are drawn with, and their weights. Held-out types come later."""
        catalogue = self.parameters.catalogue
        held_out = catalogue.held_out.tasks
        named = self.parameters.tasks or ()
        if named and self.split != "task":
            named = not_held_out(named, held_out, "task")
        wanted = set(named) - held_out
        if self.parameters.is_composed:
            wanted = {_NUMBERED_TASKS[self.parameters.difficulty]}
        elif self.parameters.difficulty == 1 and not wanted:
            wanted = {name for name, task in catalogue.task_types.items() if _is_simple(task)}
        _, max_rooms = self._room_counts
        weights = {}
        for task, weight in offered_tasks(catalogue, self._domain).items():
            needs_more_rooms = catalogue.task_types[task].shape == "in_room" and max_rooms == 1
            if task not in held_out and not needs_more_rooms and (task in wanted or not wanted):
                weights[task] = weight
        return weights

    def _check_own_tasks_fit_split(self) -> None:
        """Raise `InputError` if `tasks` names only a content file's chores, and this split can have none."""
        catalogue = self.parameters.catalogue
        named = self.parameters.tasks or ()
        if not named or any(task in built_in_catalogue(None).task_types for task in named):
            return
        if offered_tasks(catalogue, self._domain).keys().isdisjoint(named):
            rooms = ", ".join(catalogue.rooms_by_domain[self._domain])
            raise InputError(
                f"the rooms of the `{self.split}` split ({rooms}) lack the appliances or items for "
                f"{named[0]!r}; add one of them to their `rooms` in the content file"
            )
        held_out = catalogue.held_out
        if self.split == "task" and not any(task in held_out.tasks or held_out.pairs[task] for task in named):
            raise InputError(
                f"nothing of {named[0]!r} is held out for the `task` split; "
                "it needs two kinds of item or more, and one in its `held_out_items`"
            )

    def _highest_step_limit(self) -> int:
        """An upper bound on the step limit of any scenario that this generator makes."""
        _, max_rooms = self._room_counts
        task_types = self.parameters.catalogue.task_types.values()
        chores = max(task.chores for task in task_types)
        trips = chores * max(task.count * (3 + len(task.states)) for task in task_types)
        composed_length = longest_witness(max_rooms, max(self.parameters.difficulty, min(LEVELS)))
        witness_length = max(composed_length, trips * (max_rooms + _STEPS_AT_A_TRIPS_END))
        searches = 1 + bool(self.parameters.surprises) + self.parameters.is_composed
        return highest_step_limit(max_rooms, MAX_PLACES_A_ROOM, witness_length, searches)

    @property
    def _composes(self) -> bool:
        """Whether its goals are composed in Python, so that the kernel draws only their homes."""
        return self.parameters.is_composed and not self.is_numbered

    @property
    def _is_plain(self) -> bool:
        """Whether its scenarios are as the kernel draws them, with only words added."""
        return not (self.parameters.is_composed or self.parameters.surprises)

    def _draw_settings(self) -> DrawSettings:
        parameters = self.parameters
        change = Change.NONE
        if self.split == "environment":
            change = Change.LAYOUT
        elif self.split == "task" and not parameters.is_composed:
            change = Change.TASK
        return DrawSettings(
            catalogue=parameters.catalogue,
            domain=self._domain,
            room_counts=self._room_counts,
            layouts=parameters.layouts if self._domain == HOME else None,
            first_layout=parameters.first_layout,
            task_weights=tuple(self._task_weights.items()),
            has_goal=not self._composes,
            wants_validation_goal=self.split != "train",
            change=change,
            test_tasks=self._test_tasks() if change == Change.TASK else (),
        )

    def _test_tasks(self) -> tuple[str, ...]:
        """The task types of the `task` split.

        With no `tasks`, a built-in goal is of a held-out type, so that its composition is new. A type that is
        trained on comes up only if it is named or is a content file's, and then with a held-out kind of item.
        """
        catalogue = self.parameters.catalogue
        trained = built_in_catalogue(None).task_types.keys() - catalogue.held_out.tasks
        wanted = self.parameters.tasks or catalogue.task_types.keys() - trained
        return tuple(name for name in catalogue.task_weights if name in wanted)

    def row_filler(self) -> HomeFiller | None:
        """Return a filler, or None if Python must add surprises or the goals of difficulty 3 and above."""
        if not self._is_plain:
            return None
        return HomeFiller(drawer_for(self._draw_settings()), self.stream)

    def first_state(self, seed: int, index: int) -> tuple[Scenario, tuple[Homes, Array] | None]:
        """Return a scenario and, if the kernel has packed it on the way, its arrays and status."""
        scenario = self(seed, index)
        return scenario, drawer_for(self._draw_settings()).last_row() if self._is_plain else None

    def make(self, rng: Random, tags: dict[str, str]) -> HouseholdScenario:
        """Return a scenario of this split with these tags. Raises `InputError` if the draws allow none."""
        return self.make_at(Address(int(rng.random() * _SEEDS), 0), tags)

    def make_at(self, address: Address, tags: dict[str, str]) -> HouseholdScenario:
        """Return the scenario at an address, with these tags. Raises `InputError` if the draws allow none."""
        if self._is_plain:
            return self._make_plain(address, tags)
        rng = seeded_rng(self.stream, address.text)
        if self._composes:
            return self._compose(rng, address, tags | {"domain": self._domain})
        return self._make_with_additions(rng, address, tags)

    def _make_plain(self, address: Address, tags: dict[str, str]) -> HouseholdScenario:
        draft, drafts = self._draw(address)
        scenario = self._build(draft, read_witness(draft, drafts), [], tags)
        # The kernel's draws are valid by construction, but a user's own sentences may be too long.
        return _validated(scenario) if draft.catalogue.has_own_content else scenario

    def _draw(self, address: Address, redraws: int = 0) -> tuple[HomeDraft, Array]:
        """Run the kernel. Return its draft, and the record that this was read from.

        `redraws` is how many drafts for this address the second stage has turned down.
        """
        stream = self.stream ^ np.uint64(redraws)
        drafts = drawer_for(self._draw_settings()).draw(stream, address)
        if drafts is None:
            raise InputError(_NO_HOME)
        catalogue = self.parameters.catalogue
        phrasings = trained_phrasings(catalogue)
        if self.split == "instruction":
            phrasings = tuple(catalogue.held_out_phrasings.patterns)
        phrasing = phrasings[stable_hash(stream, address.text) % len(phrasings)]
        return read_draft(catalogue, drafts, phrasing), drafts

    def _make_with_additions(self, rng: Random, address: Address, tags: dict[str, str]) -> HouseholdScenario:
        """Draw drafts until one allows the conditional chores and the surprises that are asked for."""
        is_mix = self.parameters.surprises is True
        for redraws in range(_MAX_DRAFTS):
            plain_draft, _ = self._draw(address, redraws)
            draft = self._with_branches(rng, plain_draft)
            if draft is None:
                continue
            wanted = draw_surprises(rng, self.parameters.surprises)
            draft, added = add_surprises(rng, draft, wanted, self.split)
            if is_mix and wanted and not added:
                draft, added = add_surprises(rng, draft, ["noise"], self.split)  # Any home can have noise.
            if is_mix or len(added) == len(wanted):
                witness = find_witness(draft)
                if witness:
                    return _validated(self._build(draft, witness, added, tags))
        raise InputError(_NO_HOME)

    def _with_branches(self, rng: Random, draft: HomeDraft) -> HomeDraft | None:
        """From difficulty 3, make some chores conditional. None if that gives another split's composition."""
        if not self.parameters.is_composed:
            return draft
        changed = with_branches(rng, draft, self.parameters.difficulty - DEFAULT_DIFFICULTY)
        return changed if changed and is_held_out(changed.shape) == (self.split == "task") else None

    def _compose(self, rng: Random, address: Address, tags: dict[str, str]) -> HouseholdScenario:
        """Draw homes until one allows a composed task of this split."""
        difficulty = self.parameters.difficulty
        is_impossible = draw_impossible(rng, difficulty)
        for redraws in range(_MAX_COMPOSED_HOMES):
            home, _ = self._draw(address, redraws)
            task_rng = Random(rng.random())
            wanted = draw_surprises(rng, self.parameters.surprises)
            for _ in range(_MAX_COMPOSITIONS_A_HOME):
                with suppress(Unsuitable):
                    scenario = composed_scenario(task_rng, home, tags, difficulty, wanted, is_impossible)
                    if scenario.tags.get("surprises", "") == ",".join(wanted):
                        return scenario
        raise InputError(_NO_HOME)

    def mutate(self, scenario: Scenario, rng: Random) -> HouseholdScenario:
        """Return a small edit of one of this generator's scenarios, or the same scenario if no edit works."""
        if not isinstance(scenario, HouseholdScenario) or not self._could_have_made(scenario):
            raise InputError(f"scenario {scenario.id} is not one that this `{self.split}` generator made")
        if scenario.request:
            return mutated(rng, scenario)
        catalogue = self.parameters.catalogue
        parent = draft_of(scenario, catalogue)
        parent_surprises = scenario.tags.get("surprises", "").split(",")
        wanted = [name for name in SURPRISES if name in parent_surprises]
        new_goal_types = () if self.split == "task" else self._task_weights
        for _ in range(_MAX_DRAFTS):
            child = edit(rng, parent, new_goal_types)
            if child is None or not self._is_sound_edit(parent, child):
                continue
            child = self._with_branches(rng, child)
            if child is None:
                continue
            child, added = add_surprises(seeded_rng(scenario.layout_id), child, wanted, self.split)
            witness = find_witness(child)
            if witness and added == wanted:
                return _validated(self._build(child, witness, added, {"split": self.split}))
        return scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        """Return the labels of each chore of a goal, and of each smaller set of its chores."""
        return labels.parts(scenario)

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        """Return every combination and phrasing that a built-in task type can have in a domain."""
        return labels.vocabulary(built_in_catalogue(None), domain, task)

    @classmethod
    def added_tasks(cls, parameters: Mapping[str, Any]) -> Mapping[tuple[str, str], Vocabulary]:
        """Return the vocabulary of each domain's task types when `content` is given, and otherwise nothing.

        The built-in task types are included, because they can be about the content's new kinds too.
        """
        if not parameters.get("content"):
            return {}
        catalogue = cls("train", {"content": parameters["content"]}).parameters.catalogue
        return {
            (domain, task): labels.vocabulary(catalogue, domain, task)
            for domain, tasks in _ontology(catalogue).items()
            for task in tasks
        }

    def _could_have_made(self, scenario: HouseholdScenario) -> bool:
        catalogue = self.parameters.catalogue
        is_of_a_type = scenario.tags.get("task") in catalogue.task_types
        return (
            scenario.tags.get("split") == self.split
            and (scenario.request is not None or (is_of_a_type and has_generated_form(scenario, catalogue)))
            and "phrasing" in scenario.tags
            and scenario.wording == (catalogue.preset or "afield")
            and scenario.treatments == catalogue.treatments
        )

    def _is_sound_edit(self, parent: HomeDraft, child: HomeDraft) -> bool:
        """Whether an edit changed the draft, and left a goal that is in this split and unmet."""
        if child == parent:
            return False
        goal = check_goal(child)
        may_have_any_goal = self._domain != HOME or child.chores == parent.chores
        return goal.is_left_to_do and (may_have_any_goal or goal.is_for_validation == (self.split != "train"))

    def _build(
        self, draft: HomeDraft, witness: Witness, surprises: Sequence[Surprise], tags: dict[str, str]
    ) -> HouseholdScenario:
        """Return a draft as a scenario that is not yet validated."""
        catalogue, layout = draft.catalogue, draft.layout
        tags = tags | {
            "domain": self._domain,
            "task": draft.task,
            "combination": combination(draft.task, draft.chores),
            "phrasing": draft.phrasing,
        }
        tags |= goal_tags(draft.shape, self.parameters.difficulty)
        if surprises:
            tags["surprises"] = ",".join(surprises)

        doors, broken = layout.doors, draft.broken
        if draft.stuck_door:
            doors = tuple(sorted((*doors, draft.stuck_door), key=lambda door: door.name))
            broken = (draft.stuck_door.name,)
        clarification = None
        if draft.omission:
            answer = instruction(draft, in_full=True)
            clarification = Clarification(
                answer, draft.omission.about, draft.omission.chore, draft.omission.meant
            )
        choosy_kinds = {receptacle.kind for receptacle in layout.receptacles} & catalogue.accepts.keys()
        item_kinds = set(draft.items)
        accepts = {kind: tuple(sorted(catalogue.accepts[kind] & item_kinds)) for kind in sorted(choosy_kinds)}
        max_steps = ALFWORLD_STEP_LIMIT
        if not catalogue.preset:
            searches = 2 if surprises else 1
            max_steps = step_limit(layout.receptacles, doors, len(witness.commands), searches)

        return HouseholdScenario.unchecked(
            instruction=instruction(draft),
            max_steps=max_steps,
            tags=tags,
            witness=tuple(witness.commands),
            rooms=layout.rooms,
            doors=doors,
            receptacles=layout.receptacles,
            items=tuple(draft.all_items),
            accepts=accepts,
            goal=tuple(draft.goal),
            start=draft.start,
            wording=self.parameters.preset or "afield",
            broken=broken,
            sticky=draft.sticky,
            overlooked=tuple(draft.overlooked),
            notes=dict(draft.notes),
            clarification=clarification,
            treatments=catalogue.treatments,
            labels={},
        )


def _validated(scenario: HouseholdScenario) -> HouseholdScenario:
    """Unlike `model_copy`, this raises no `InputError`, which would pass for a draw that is to be retried."""
    return HouseholdScenario.model_validate(dict(scenario))


def _is_simple(task: TaskType) -> bool:
    """Whether a task type is about one item and at most one appliance, as those of difficulty 1 are."""
    return task.chores == task.count == 1 and len(task.states) <= 1 and SLICED not in task.states
