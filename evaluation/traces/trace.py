"""The record of one episode. It holds no states: replaying its actions gives them."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, Literal, Self

import gymnasium
import numpy as np
from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat, PlainSerializer, model_validator

from ...agents.factory import AgentLabel, Description
from ...core.checks import whole_number
from ...core.models import FailsFast, Version1
from ...core.questions import is_question
from ...core.registry import lookup
from ...envs.scenario import Scenario, StepLimit, as_scenario

FORMAT_VERSION = 1
_HAND_OVER = "afield.evaluation.running.handover:hand_over"
"""Named as the registry names a world's parts, since the code that plays episodes imports this module."""
# A field typed as the base class would drop a world's own fields, both ways.
AnyScenario = Annotated[
    Scenario,
    BeforeValidator(lambda value, info: as_scenario(value, "", info.context)),
    PlainSerializer(lambda scenario, info: scenario.to_dict(info.context)),
]


class Turn(BaseModel, frozen=True, extra="forbid"):
    action: str | int
    observation: str | None = None
    """What came back, in the views where that is text."""
    reward: FiniteFloat = 0.0
    refusal: str = ""
    notes: dict[str, Any] = {}

    @property
    def is_question(self) -> bool:
        return isinstance(self.action, str) and is_question(self.action)

    @property
    def tokens(self) -> int | None:
        return tokens_in(self.notes)

    @property
    def confidence(self) -> float | None:
        """The chance of winning the episode that the agent stated, if that is a number from 0 to 1."""
        stated = self.notes.get("confidence")
        return float(stated) if isinstance(stated, int | float) and 0 <= stated <= 1 else None


def tokens_in(notes: dict[str, Any]) -> int | None:
    stated = notes.get("tokens")
    return int(stated) if isinstance(stated, int | float) and 0 <= stated < 2**40 else None


class Grades(BaseModel, frozen=True, extra="forbid"):
    """What the world's expert made of an episode. It is kept because it is slow to work out."""

    shortest: int | None = None
    """For an episode that was won, the length of the shortest path known."""
    shortest_is_exact: bool = False
    judged: int = 0
    """The steps for which the expert could tell whether they brought the goal nearer. Of those:"""
    nearer: int = 0
    exploring: int = 0
    exact: int = 0
    error: str = ""
    """What the expert raised, if it did. The episode stands, ungraded."""


class EnvArguments(BaseModel, frozen=True, extra="forbid"):
    view: str
    max_steps: StepLimit | None


class Trace(FailsFast, BaseModel, frozen=True, extra="forbid"):
    version: Version1
    env_id: str
    env_arguments: EnvArguments
    agent: AgentLabel
    seed: int
    trial: Annotated[int, Field(ge=1)] = 1
    outcome: Literal["success", "failure", "truncated", "error"]
    error: str = ""
    progress: FiniteFloat
    scenario: AnyScenario
    observation: str | None = None
    """The first one."""
    steps: tuple[Turn, ...]
    extra_moves: Annotated[int, Field(ge=0)] = 0
    """What commands of several moves used of the step limit, beyond one each."""
    notes: dict[str, Any] = {}
    """What the agent's `finish` returned."""
    grades: Grades | None = None
    seconds: Annotated[tuple[float, ...], Field(exclude=True)] = ()
    """The agent's time for each step. It is stored apart, and equal traces may differ in it."""

    def __eq__(self, other: object) -> bool:
        names = type(self).model_fields.keys() - {"seconds"}
        return isinstance(other, Trace) and all(getattr(self, name) == getattr(other, name) for name in names)

    @model_validator(mode="after")
    def _is_of_its_world(self) -> Self:
        # Gymnasium would import any module that an id names.
        if self.env_id != (own := lookup(self.scenario.world).env_id):
            raise ValueError(f"env_id is {self.env_id!r}, but the scenario is of {own}")
        if bool(self.error) != (self.outcome == "error"):
            raise ValueError("a trace has an `error` if its outcome is error, and only then")
        return self

    @property
    def success(self) -> bool:
        return self.outcome == "success"

    @property
    def score(self) -> float:
        return sum((turn.reward for turn in self.steps), 0.0)

    @property
    def path_length(self) -> int:
        """How much of the step limit was used."""
        return len(self.steps) + self.extra_moves

    @property
    def tokens(self) -> int | None:
        counts = [tokens_in(self.notes), *(turn.tokens for turn in self.steps)]
        return sum(filter(None, counts)) if any(count is not None for count in counts) else None

    def to_json(self) -> str:
        """A line of `episodes.jsonl` that stands alone: its scenario's assets are inside it."""
        return json_of(self, None)

    def fork(self, step: int = 0, *, render_mode: str | None = None) -> gymnasium.Env[Any, Any]:
        """An environment as it was after this many of the episode's steps."""
        step = whole_number("step", step, 0, len(self.steps))
        return next(islice(moments(self, render_mode), step, None))

    def hand_over(self, agent: Description, step: int) -> "Trace":
        """The episode that follows if another agent takes over after this many steps."""
        played: Trace = resolve_name(_HAND_OVER)(self, agent, step)
        return played

    def _repr_png_(self) -> bytes:
        """What a notebook shows: the end."""
        from ...envs.canvas import png

        return png(np.asarray(self.fork(len(self.steps), render_mode="rgb_array").render()))


def json_of(trace: Trace, folder: Path | None) -> str:
    """Given the folder of its file, assets are stored there."""
    # The standard library escapes what UTF-8 cannot hold, as a model's broken reply may have.
    return json.dumps(trace.model_dump(exclude_defaults=True, context=folder))


def moments(trace: Trace, render_mode: str | None = None) -> Iterator[gymnasium.Env[Any, Any]]:
    """One environment, at the start and again after each step."""
    arguments = trace.env_arguments.model_dump()
    env = gymnasium.make(trace.env_id, scenarios=[trace.scenario], render_mode=render_mode, **arguments)
    env.reset()
    yield env
    for turn in trace.steps:
        env.step(turn.action)
        yield env
