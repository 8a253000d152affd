"""Generates household scenarios for each split."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ...core.errors import InputError, did_you_mean
from ...core.rng import pick, pick_weighted, seeded_rng
from ...envs.household.scenario import Clarification, Condition, HouseholdScenario
from ...envs.scenario import Scenario
from ..generator import IN_ORDER, ONE_OR_SEVERAL, ONE_OR_TWO, Generator, TaskLabels, Vocabulary
from ..splits import is_validation, not_held_out
from ..surprises import SURPRISES, Surprise, Surprises, draw_surprises
from . import labels
from .catalogue import HOME, WORKSHOP, catalogue, held_out, task_types
from .chores import allows, combination, draw_parts, is_open, might_allow
from .counterparts import with_new_layout, with_new_phrasing, with_new_task
from .draft import Draft
from .layouts import MAX_FURNITURE, Layout, draw_layout, draw_rooms, draw_starts, items_at, training_layout
from .mutation import draft_of, edit
from .phrasing import instruction, trained_phrasings
from .surprises import add_surprises
from .witness import witness

_HOMES_A_TASK, _GOALS_A_HOME, _MAX_DRAFTS, _PRESET_STEPS = 300, 12, 300, 50
_NO_HOME = "no home of these parameters allows the tasks and surprises asked for; allow more rooms or layouts"
RoomCount = Annotated[int, Field(ge=1, le=10)]


def offered_tasks(preset: str | None, domain: str = HOME) -> dict[str, float]:
    """How often each comes up, held out or not."""
    weights = catalogue(preset).tasks or {name: 1.0 for name, task in task_types().items() if task.alone}
    if domain == HOME:
        return weights
    rooms, aside = tuple(sorted(held_out(preset).rooms)), held_out(preset).tasks
    return {name: w for name, w in weights.items() if name not in aside and might_allow(rooms, name, preset)}


class HomeParameters(BaseModel, frozen=True, extra="forbid"):
    preset: Literal["alfworld"] | None = None
    rooms: Annotated[tuple[RoomCount, RoomCount], ONE_OR_TWO, IN_ORDER] | None = None
    """The fewest and the most. By default 1 to 5, and 1 in the preset."""
    tasks: Annotated[tuple[str, ...], Field(min_length=1), ONE_OR_SEVERAL] | None = None
    layouts: Annotated[int, Field(ge=1)] | None = 1000
    """How many layouts `train` and `validation` draw on. None is unlimited."""
    surprises: Surprises = ()

    @model_validator(mode="after")
    def _can_be_generated(self) -> Self:
        if self.preset and self.rooms not in (None, (1, 1)):
            raise ValueError("the alfworld preset has one room")
        if self.preset and self.surprises:
            raise ValueError("the alfworld preset has no surprises, as ALFWorld has none")
        for task in self.tasks or ():
            if task not in (offered := offered_tasks(self.preset)):
                raise ValueError(f"unknown task {task!r}{did_you_mean(task, offered)}")
        return self


def goal_words(goal: Sequence[Condition]) -> list[str]:
    return [f"{c.kind} {c.count} {sorted(c.states)} {c.place} {c.room} {c.held}" for c in goal]


_PLACING = ("pick_and_place_simple",)
_ONE_STEP_MORE = (
    *_PLACING,
    "look_at_obj_in_light",
    "pick_clean_then_place_in_recep",
    "pick_two_obj_and_place",
)


class HomeGenerator(Generator[HomeParameters]):
    parameters_type = HomeParameters
    ontology: ClassVar = {domain: tuple(offered_tasks(None, domain)) for domain in (HOME, WORKSHOP)}
    ladder: ClassVar = (
        {"rooms": 1, "tasks": _PLACING},
        {"rooms": 1, "tasks": _ONE_STEP_MORE},
        {"rooms": (1, 2)},
        {"rooms": (2, 4)},
        {"rooms": (4, 6)},
        {"rooms": (4, 6), "tasks": ("two_chores", "three_chores")},
    )

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        self._preset, wanted = self.parameters.preset, set(self.parameters.tasks or ())
        aside = held_out(self._preset).tasks
        if self._preset and self.split in ("task", "domain"):
            raise InputError(f"the alfworld preset holds out no {self.split}: it keeps to ALFWorld's content")
        if self.parameters.tasks and self.split != "task":
            wanted = set(not_held_out(self.parameters.tasks, aside, "task"))
        self._rooms = self.parameters.rooms or ((1, 1) if self._preset else (1, 5))
        search, chore = 2 * MAX_FURNITURE * self._rooms[1], 20 + 10 * self._rooms[1]
        self.max_steps = _PRESET_STEPS if self._preset else 2 * search + 4 * chore  # See `_scenario`.
        self._domain = WORKSHOP if self.split == "domain" else HOME
        self._tasks = {
            task: weight
            for task, weight in offered_tasks(self._preset, self._domain).items()
            if task not in aside
            and (task in wanted or not wanted - aside)
            and (task_types()[task].shape != "in_room" or self._rooms[1] > 1)
        }

    def make(self, random: Random, tags: dict[str, str]) -> HouseholdScenario:
        for _ in range(_MAX_DRAFTS):
            if draft := self._counterpart(self._draft(random), random.random()):
                wanted = draw_surprises(random, self.parameters.surprises)
                draft, added = add_surprises(random, draft, wanted)
                if wanted and not added and self.parameters.surprises is True:
                    draft, added = add_surprises(random, draft, ["noise"])  # Every home has room for that.
                if self.parameters.surprises is True or len(added) == len(wanted):
                    return self._scenario(draft, added, tags)
        raise InputError(_NO_HOME)

    def mutate(self, scenario: Scenario, random: Random) -> HouseholdScenario:
        if not (
            isinstance(scenario, HouseholdScenario)
            and scenario.tags.get("split") == self.split
            and scenario.wording == (self._preset or "afield")
            and {"task", "phrasing"} <= scenario.tags.keys()
        ):
            raise InputError(f"scenario {scenario.id} is not one that this `{self.split}` generator made")
        parent = draft_of(scenario, self._preset)
        wanted = [name for name in SURPRISES if name in scenario.tags.get("surprises", "").split(",")]
        for _ in range(_MAX_DRAFTS):
            draft = edit(random, parent, () if self.split == "task" else self._tasks)
            if (
                not draft
                or draft == parent
                or not all(is_open(p, draft.layout, draft.items) for p in draft.parts)
            ):
                continue
            if (draft.parts == parent.parts or self._owns_goal(draft)) and witness(draft):
                draft, added = add_surprises(seeded_rng(scenario.layout_id), draft, wanted)
                if added == wanted:
                    return self._scenario(draft, added, {"split": self.split})
        return scenario

    @classmethod
    def parts(cls, scenario: Scenario) -> list[TaskLabels]:
        return labels.parts(scenario)

    @classmethod
    def vocabulary(cls, domain: str, task: str) -> Vocabulary:
        return labels.vocabulary(domain, task)

    def _counterpart(self, draft: Draft, seed: float) -> Draft | None:
        """It takes one number from the stream, so that the splits' surprises are drawn alike after it."""
        if self.split == "instruction":
            return with_new_phrasing(Random(seed), draft)
        if self.split == "task":
            return with_new_task(Random(seed), draft, self.parameters.tasks)
        return with_new_layout(Random(seed), draft) if self.split == "environment" else draft

    def _draft(self, random: Random) -> Draft:
        # The task type is drawn first, so that those that need a kitchen are as common as the others.
        tasks = dict(self._tasks)
        while tasks:
            task = pick_weighted(random, list(tasks), list(tasks.values()))
            for _ in range(_HOMES_A_TASK):
                layout = self._layout(random, task)
                if layout and allows(layout, task) and (draft := self._try_home(random, task, layout)):
                    return draft
            del tasks[task]
        raise InputError(_NO_HOME)

    def _layout(self, random: Random, task: str) -> Layout | None:
        preset = self._preset
        if self.parameters.layouts and self._domain == HOME:
            layout = training_layout(preset, self._rooms, int(random.random() * self.parameters.layouts))
            return layout if might_allow(layout.rooms, task, preset) else None
        rooms = draw_rooms(random, preset, self._rooms, aside=self._domain != HOME)
        return (
            draw_layout(random, rooms, preset, unseen=False)
            if might_allow(tuple(rooms), task, preset)
            else None
        )

    def _try_home(self, random: Random, task: str, layout: Layout) -> Draft | None:
        preset = self._preset
        items = items_at(draw_starts(random, layout, preset), preset)
        start, phrasing = pick(random, layout.rooms), pick(random, trained_phrasings(preset))
        for _ in range(_GOALS_A_HOME):
            parts = draw_parts(random, task, layout, items, preset)
            if parts and self._owns_goal(draft := Draft(preset, layout, items, start, task, parts, phrasing)):
                return draft
        return None

    def _owns_goal(self, draft: Draft) -> bool:
        return (
            is_validation(draft.layout.id, goal_words(draft.goal)) == (self.split != "train")
            or self._domain != HOME
        )

    def _scenario(
        self, draft: Draft, surprises: Sequence[Surprise], tags: dict[str, str]
    ) -> HouseholdScenario:
        layout, taken_by = draft.layout, catalogue(self._preset).accepts
        kinds = {receptacle.kind for receptacle in layout.receptacles}
        # Enough to search the whole home and then do the chores. It says nothing of where things are.
        search, chore = 2 * len(layout.receptacles), 20 + 10 * len(layout.doors)
        limit = search + len(draft.parts) * chore + (search + chore) * bool(surprises)
        tags = tags | {"domain": self._domain, "task": draft.task}
        tags |= {"combination": combination(draft.task, draft.parts), "phrasing": draft.phrasing}
        doors, broken = layout.doors, draft.broken
        if stuck := draft.stuck_door:
            doors, broken = tuple(sorted((*doors, stuck), key=lambda door: door.name)), (stuck.name,)
        unsaid = draft.unsaid and Clarification(
            instruction(draft, vague=False), draft.unsaid[1], draft.unsaid[0]
        )
        return HouseholdScenario(
            instruction=instruction(draft),
            max_steps=_PRESET_STEPS if self._preset else limit,
            tags=tags | ({"surprises": ",".join(surprises)} if surprises else {}),
            witness=tuple(witness(draft) or ()),
            rooms=layout.rooms,
            doors=doors,
            receptacles=layout.receptacles,
            items=tuple([item for of_kind in draft.items.values() for item in of_kind]),
            accepts={
                kind: tuple(taken_by[kind].intersection(draft.items)) for kind in kinds if kind in taken_by
            },
            goal=tuple(draft.goal),
            start=draft.start,
            wording=self._preset or "afield",
            broken=broken,
            sticky=draft.sticky,
            overlooked=tuple(draft.overlooked),
            notes=dict(draft.notes),
            clarification=unsaid,
        )
