"""What the JSON API's clients send and get, and the limits on it."""

import json
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, JsonValue, field_validator

from ..core.errors import InputError
from ..envs.scenario import StepLimit

MEGABYTE = 2**20
MAX_BODY_BYTES = 8 * MEGABYTE
MAX_SCENARIO_BYTES = 100_000
MAX_PAGE_LENGTH = 2_000_000
"""The most characters in any page that a client's own web scenario could show."""
MAX_IN_BATCH = 256
MAX_SESSIONS = 4096
MAX_SNAPSHOTS = 100
MAX_SNAPSHOT_BYTES = 2 * MEGABYTE
"""`MAX_SNAPSHOTS` and `MAX_SNAPSHOT_BYTES` apply to each session."""
MAX_OF_PARAMETER = {"size": 48, "rooms": 50, "clutter": 50, "layouts": 1000, "length": 25}
"""Limits on a generator's parameters. Within them, it makes a scenario or gives up in a second or so."""

Name = Annotated[str, Field(max_length=100)]
Setting = Name | int | bool | None
Parameters = Annotated[
    dict[Name, Setting | Annotated[list[Setting], Field(max_length=50)]], Field(max_length=20)
]


class HttpError(InputError):
    """A request that is refused with this HTTP status. Any other `InputError` has the status 422."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Request(BaseModel, frozen=True, extra="forbid", strict=True):
    """The body of a request. It has no unknown fields, and no value is converted to another type."""


class Start(Request, frozen=True):
    """The fields that choose the scenario of a new episode."""

    seed: Annotated[int, Field(ge=0, lt=2**63)] | None = Field(
        None, description="Starts this seed's sequence of scenarios. Without one, the sequence goes on."
    )
    scenario: Annotated[int, Field(ge=0)] | dict[str, JsonValue] | None = Field(
        None, description="The number of one of the server's scenarios, or a scenario of your own."
    )

    @field_validator("scenario")
    @classmethod
    def _is_small(cls, scenario: object) -> object:
        if len(json.dumps(scenario)) > MAX_SCENARIO_BYTES:
            raise ValueError(f"it is larger than the limit of {MAX_SCENARIO_BYTES:,} bytes")
        return scenario


class Create(Start, frozen=True):
    """A request for a new session."""

    world: Name | None = Field(None, description="Needed unless a scenario is given.", examples=["household"])
    split: Name | None = Field(None, description="By default train.", examples=["environment"])
    parameters: Parameters = Field({}, description="Of the world's generator.")
    view: Literal["text", "facts", "tensor", "pixels", "multimodal"] = "text"
    max_steps: StepLimit | None = None
    progress: bool = Field(False, description="Adds `info.progress`, which can reveal hidden state.")


class InSession(Request, frozen=True):
    """A request about one session."""

    session: Name


class Reset(InSession, Start, frozen=True):
    """A request for a session's next episode."""


class Act(InSession, frozen=True):
    """A request to take a step."""

    action: Annotated[str, Field(max_length=10_000)] | int


class Restore(InSession, frozen=True):
    """A request to return to a snapshot."""

    snapshot: int


class Info(BaseModel):
    """The `info` of a turn."""

    success: bool
    refusal: str
    admissible_commands: list[str] | None = None
    action_mask: list[int] | None = None
    progress: float | None = None
    scenario_id: str


class Turn(BaseModel):
    """The reply at an episode's start and after each step."""

    session: str
    observation: str | dict[str, Any] = Field(
        description="Text, named arrays, a PNG image in base64, or `text` with such an image as `screenshot`."
    )
    reward: float
    terminated: bool
    truncated: bool
    info: Info


class Saved(BaseModel):
    """The reply that gives the number of a new snapshot."""

    session: str
    snapshot: int


class Closed(BaseModel):
    """The reply that a session was freed."""

    session: str


class Status(BaseModel):
    """What the server has."""

    worlds: list[str] = Field(description="Those that can be generated.")
    scenarios: int = Field(description="How many the server has, numbered from 0.")
    sessions: int


class Problem(BaseModel):
    """Why a request was refused."""

    status: int
    error: str
