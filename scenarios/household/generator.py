"""Generates household scenarios, and says which split one belongs to."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from ...core.errors import InputError, nearest
from ...envs.household.scenario import Condition, HouseholdScenario, Item
from ...envs.household.wording import load_wording
from ..generate import IN_ORDER, ONE_OR_SEVERAL, ONE_OR_TWO, Generator, is_validation, pick, pick_weighted
from .catalogue import catalogue, held_out, task_types
from .chores import Part, allows, draw_parts, might_allow, word
from .layouts import Layout, draw_items, draw_layout, draw_rooms, training_layout
from .witness import Walker

_HOMES_A_TASK, _GOALS_A_HOME = 300, 12
RoomCount = Annotated[int, Field(ge=1, le=10)]


class HomeParameters(BaseModel, frozen=True, extra="forbid"):
    preset: Literal["alfworld"] | None = None
    rooms: Annotated[tuple[RoomCount, RoomCount], ONE_OR_TWO, IN_ORDER] | None = None
    """The fewest and the most. By default 1 to 5, and 1 in the preset."""
    tasks: Annotated[tuple[str, ...], Field(min_length=1), ONE_OR_SEVERAL] | None = None
    layouts: Annotated[int, Field(ge=1)] | None = 1000
    """How many layouts `train` and `validation` draw on. None is unlimited."""

    @model_validator(mode="after")
    def _can_be_generated(self) -> Self:
        if self.preset and self.rooms not in (None, (1, 1)):
            raise ValueError("the alfworld preset has one room")
        for task in self.tasks or ():
            if task not in (offered := self.offered_tasks()):
                raise ValueError(f"unknown task {task!r}{nearest(task, offered)}")
        return self

    def offered_tasks(self) -> dict[str, float]:
        everyday = {name: 1.0 for name, task in task_types().items() if task.alone}
        weights = catalogue(self.preset).tasks or everyday
        return {name: weight for name, weight in weights.items() if name not in held_out(self.preset).tasks}


def goal_words(goal: Sequence[Condition]) -> list[str]:
    return [f"{c.kind} {c.count} {sorted(c.states)} {c.place} {c.room} {c.held}" for c in goal]


class HomeGenerator(Generator[HomeParameters]):
    parameters_type = HomeParameters

    def __init__(self, split: str, parameters: Mapping[str, Any]) -> None:
        super().__init__(split, parameters)
        self._preset, wanted = self.parameters.preset, self.parameters.tasks
        self._rooms = self.parameters.rooms or ((1, 1) if self._preset else (1, 5))
        self._tasks = {
            task: weight
            for task, weight in self.parameters.offered_tasks().items()
            if (wanted is None or task in wanted)
            and (task_types()[task].shape != "in_room" or self._rooms[1] > 1)
        }

    def make(self, random: Random, tags: dict[str, str]) -> HouseholdScenario:
        # The task type is drawn first, so that those that need a kitchen are as common as the others.
        tasks = dict(self._tasks)
        while tasks:
            task = pick_weighted(random, list(tasks), list(tasks.values()))
            for _ in range(_HOMES_A_TASK):
                layout = self._layout(random, task)
                if (
                    layout
                    and allows(layout, task)
                    and (scenario := self._try_home(random, task, layout, tags))
                ):
                    return scenario
            del tasks[task]
        raise InputError(
            "no home of these parameters allows the tasks asked for; allow more rooms or layouts"
        )

    def _layout(self, random: Random, task: str) -> Layout | None:
        preset, unseen = self._preset, self.split == "environment"
        if self.parameters.layouts and not unseen:
            layout = training_layout(preset, self._rooms, int(random.random() * self.parameters.layouts))
            return layout if might_allow(layout.rooms, task, preset) else None
        rooms = draw_rooms(random, preset, self._rooms)
        return (
            draw_layout(random, rooms, preset, unseen=unseen)
            if might_allow(tuple(rooms), task, preset)
            else None
        )

    def _try_home(
        self, random: Random, task: str, layout: Layout, tags: dict[str, str]
    ) -> HouseholdScenario | None:
        items = draw_items(random, layout, self._preset)
        for _ in range(_GOALS_A_HOME):
            if parts := draw_parts(random, task, layout, items, self._preset):
                goal = [condition for part in parts for condition in part.conditions()]
                if self.split == "environment" or is_validation(layout.id, goal_words(goal)) == (
                    self.split == "validation"
                ):
                    return self._scenario(random, task, layout, items, parts, goal, tags)
        return None

    def _scenario(
        self,
        random: Random,
        task: str,
        layout: Layout,
        items: Mapping[str, list[Item]],
        parts: list[Part],
        goal: list[Condition],
        tags: dict[str, str],
    ) -> HouseholdScenario:
        preset, start = self._preset, pick(random, layout.rooms)
        taken_by = catalogue(preset).accepts
        kinds = {receptacle.kind for receptacle in layout.receptacles}
        accepts = {kind: tuple(taken_by[kind].intersection(items)) for kind in kinds if kind in taken_by}
        walker = Walker(layout, items, accepts, start, load_wording(preset or "afield"))
        for condition in goal:
            walker.meet(condition)
        # Enough to search the whole home once and then do the chores. It says nothing of where things are.
        limit = 2 * len(layout.receptacles) + len(parts) * (20 + 10 * len(layout.doors))
        return HouseholdScenario(
            instruction=word(random, parts, preset),
            max_steps=50 if preset else limit,
            tags=tags | {"task": task},
            witness=tuple(walker.commands),
            rooms=layout.rooms,
            doors=layout.doors,
            receptacles=layout.receptacles,
            items=tuple([item for of_kind in items.values() for item in of_kind]),
            accepts=accepts,
            goal=tuple(goal),
            start=start,
            wording=preset or "afield",
        )
