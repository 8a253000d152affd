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

from ...agents.agent import probability_in, tokens_in
from ...agents.factory import AgentLabel
from ...agents.macro_agent import CONTINUES
from ...agents.sources import Description
from ...core.checks import whole_number
from ...core.models import FailsFast, Version1
from ...core.questions import is_question
from ...core.registry import lookup
from ...envs.scenario import Scenario, StepLimit, as_scenario
from .graph import Graph, graph_of

FORMAT_VERSION = 1
_HAND_OVER = "afield.evaluation.running.handover:hand_over"
"""The function is named and not imported, since the code that plays episodes imports this module."""
# A field typed as the base class would drop a world's own fields, both when read and when written.
AnyScenario = Annotated[
    Scenario,
    BeforeValidator(lambda value, info: as_scenario(value, "", info.context)),
    PlainSerializer(lambda scenario, info: scenario.to_dict(info.context)),
]
Count = Annotated[int, Field(ge=0, lt=2**62)]
"""It must fit the table from which a report is worked out."""


class Turn(BaseModel, frozen=True, extra="forbid"):
    """One step of an episode: the agent's action, and what came of it."""

    action: str | int
    observation: str | None = None
    """What came back, in the views where that is text."""
    reward: FiniteFloat = 0.0
    refusal: str = ""
    """Why the action did nothing, or "" if it was carried out."""
    notes: dict[str, Any] = {}
    """The keywords of the agent's `afield.Step`."""

    @property
    def is_question(self) -> bool:
        """Whether the action asks the user something."""
        return isinstance(self.action, str) and is_question(self.action)

    @property
    def tokens(self) -> int | None:
        """The tokens that the agent says it spent on the step, if it gave a count."""
        return tokens_in(self.notes)

    @property
    def confidence(self) -> float | None:
        """The probability of winning that the agent stated, if that is a number from 0 to 1."""
        return probability_in(self.notes, "confidence")


class Grades(BaseModel, frozen=True, extra="forbid"):
    """What the world's expert made of an episode. It is kept because it is slow to work out."""

    shortest: Count | None = None
    """For an episode that was won, the length of the shortest path known."""
    shortest_is_exact: bool = False
    """Whether that path is proved to be shortest."""
    judged: Count = 0
    """The steps for which the expert could tell whether they brought the goal nearer."""
    nearer: Count = 0
    """The judged steps that brought the goal nearer."""
    exploring: Count = 0
    """The judged steps that brought the goal no nearer, but showed the agent something new."""
    exact: Count = 0
    """The judged steps whose judgement is proved."""
    error: str = ""
    """The error that the expert raised, if any. The episode still counts, but has no grades."""


class EnvArguments(BaseModel, frozen=True, extra="forbid"):
    """What `gymnasium.make` needs, beside the scenario, to play an episode again."""

    view: str
    max_steps: StepLimit | None


class Trace(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """The record of one episode, which is one line of a run's `episodes.jsonl`.

    It holds no states, since replaying its actions gives them.
    """

    version: Version1
    """The version of the stored format."""
    env_id: str
    """The Gymnasium id of the scenario's world."""
    env_arguments: EnvArguments
    """The view, and any step limit in place of the scenario's."""
    agent: AgentLabel
    """Who played, and what they were shown."""
    seed: int
    """The seed that the agent was given."""
    trial: Annotated[int, Field(ge=1, lt=2**62)] = 1
    """Which try at the scenario this is."""
    outcome: Literal["success", "failure", "truncated", "error"]
    """How the episode ended. "failure" means that the world ended the episode as lost.

    "truncated" means that the episode reached its step limit, or was stopped before its end.
    """
    error: str = ""
    """What went wrong with the agent, if the outcome is "error"."""
    progress: FiniteFloat
    """The share of the goal that was met at the end."""
    scenario: AnyScenario
    """What was played."""
    observation: str | None = None
    """The first observation, in the views where that is text."""
    steps: tuple[Turn, ...]
    """Each action, and what came of it."""
    extra_moves: Count = 0
    """How much of the step limit was used beyond one for each step. One command can make several moves."""
    notes: dict[str, Any] = {}
    """What the agent's `finish` returned."""
    grades: Grades | None = None
    """In an evaluation, what the world's expert made of a first try."""
    seconds: Annotated[tuple[float, ...], Field(exclude=True)] = ()
    """The agent's time for each step. It is stored in `seconds.log`, and `==` ignores it."""

    def __eq__(self, other: object) -> bool:
        names = type(self).model_fields.keys() - {"seconds"}
        return isinstance(other, Trace) and all(getattr(self, name) == getattr(other, name) for name in names)

    @model_validator(mode="after")
    def _is_of_its_world(self) -> Self:
        # The id must be checked, since `gymnasium.make` imports the module in an id such as "module:Name".
        expected = lookup(self.scenario.world).env_id
        if self.env_id != expected:
            raise ValueError(f"env_id is {self.env_id!r}, but the scenario is of {expected}")
        if bool(self.error) != (self.outcome == "error"):
            raise ValueError("a trace has an `error` if its outcome is error, and only then")
        return self

    @property
    def success(self) -> bool:
        """Whether the episode was won."""
        return self.outcome == "success"

    @property
    def score(self) -> float:
        """The sum of its rewards."""
        return sum((turn.reward for turn in self.steps), 0.0)

    @property
    def decisions(self) -> int:
        """How many of its steps the agent chose. A program or a skill is one decision, however long."""
        return sum(CONTINUES not in turn.notes for turn in self.steps)

    @property
    def path_length(self) -> int:
        """How much of the step limit was used."""
        return len(self.steps) + self.extra_moves

    @property
    def tokens(self) -> int | None:
        """All the tokens that the agent says it spent, or None if it gave no count."""
        stated = [tokens_in(self.notes), *(turn.tokens for turn in self.steps)]
        counts = [count for count in stated if count is not None]
        return sum(counts) if counts else None

    @property
    def graph(self) -> Graph:
        """The parts and calls that the episode ran. It is empty if the agent's notes name no parts."""
        return graph_of([*(turn.notes for turn in self.steps), self.notes])

    def to_json(self) -> str:
        """Return a line of `episodes.jsonl` that stands alone: its scenario's assets are inside it."""
        return json_of(self, None)

    def fork(self, step: int = 0, *, render_mode: str | None = None) -> gymnasium.Env[Any, Any]:
        """Replay the episode up to a step, so that you can go on from there yourself.

        Args:
            step: How many of its steps to replay.
            render_mode: As in `gymnasium.make`.

        Returns:
            A new environment in that state.

        Raises:
            InputError: If the episode has fewer steps.
        """
        step = whole_number("step", step, 0, len(self.steps))
        return next(islice(moments(self, render_mode), step, None))

    def hand_over(self, agent: Description, step: int) -> "Trace":
        """Let another agent take over in the middle of the episode.

        Args:
            agent: Whatever `afield.run` takes. Its view must be the trace's.
            step: How many of the episode's steps come first.

        Returns:
            A new trace: those steps, and then the agent's.

        Raises:
            InputError: If the episode has fewer steps, or the agent has another view.
        """
        played: Trace = resolve_name(_HAND_OVER)(self, agent, step)
        return played

    def _repr_png_(self) -> bytes:
        """Return a picture of the episode's last state, which a notebook shows."""
        from ...envs.canvas import png

        return png(np.asarray(self.fork(len(self.steps), render_mode="rgb_array").render()))


def json_of(trace: Trace, folder: Path | None) -> str:
    """Return a trace as one line of JSON.

    Its scenario's assets (large shared texts, such as a PDDL domain) are stored in `folder`. With no folder,
    they are inside the line.
    """
    # The standard library escapes what UTF-8 cannot hold, as a model's broken reply may have.
    return json.dumps(trace.model_dump(exclude_defaults=True, context=folder))


def moments(trace: Trace, render_mode: str | None = None) -> Iterator[gymnasium.Env[Any, Any]]:
    """Replay a trace, and yield its environment at the start and after each step. It is always one object."""
    arguments = trace.env_arguments.model_dump()
    env = gymnasium.make(trace.env_id, scenarios=[trace.scenario], render_mode=render_mode, **arguments)
    env.reset()
    yield env
    for turn in trace.steps:
        env.step(turn.action)
        yield env
