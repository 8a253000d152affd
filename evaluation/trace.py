"""The record of one episode. It holds no states: replaying its actions gives them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import gymnasium
from pydantic import BaseModel, BeforeValidator, PlainSerializer, model_validator

from ..core.registry import lookup
from ..envs.scenario import Scenario, StepLimit, as_scenario
from ..envs.setup import whole_number

FORMAT_VERSION = 1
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
    reward: float = 0
    refusal: str = ""
    notes: dict[str, Any] = {}


class AgentLabel(BaseModel, frozen=True, extra="forbid"):
    name: str
    privileged: bool
    sees_legal_actions: bool


class EnvArguments(BaseModel, frozen=True, extra="forbid"):
    view: str
    max_steps: StepLimit | None


class Trace(BaseModel, frozen=True, extra="forbid"):
    version: Literal[1]
    env_id: str
    env_arguments: EnvArguments
    agent: AgentLabel
    seed: int
    outcome: Literal["success", "failure", "truncated", "error"]
    error: str = ""
    progress: float
    scenario: AnyScenario
    observation: str | None = None
    """The first one."""
    steps: tuple[Turn, ...]

    @model_validator(mode="after")
    def _is_of_its_world(self) -> Self:
        # Gymnasium would import any module that an id names.
        if self.env_id != (own := lookup(self.scenario.world).env_id):
            raise ValueError(f"env_id is {self.env_id!r}, but the scenario is of {own}")
        return self

    @property
    def success(self) -> bool:
        return self.outcome == "success"

    def to_json(self, folder: Path | None = None) -> str:
        """Assets are inside it or, given the folder of its file, stored there."""
        # The standard library escapes what UTF-8 cannot hold, as a model's broken reply may have.
        return json.dumps(self.model_dump(exclude_defaults=True, context=folder))

    def fork(self, step: int = 0, render_mode: str | None = None) -> gymnasium.Env[Any, Any]:
        """An environment as it was after this many of the episode's steps."""
        whole_number("step", step, 0, len(self.steps))
        return next(env for number, env in enumerate(self.replay(render_mode)) if number == step)

    def replay(self, render_mode: str | None = None) -> Iterator[gymnasium.Env[Any, Any]]:
        """One environment, at the start and again after each step."""
        arguments = self.env_arguments.model_dump()
        env = gymnasium.make(self.env_id, scenarios=[self.scenario], render_mode=render_mode, **arguments)
        env.reset()
        yield env
        for turn in self.steps:
            env.step(turn.action)
            yield env
