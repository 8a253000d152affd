"""What an agent is, and what an expert says."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, get_args

from ..core.errors import InputError, did_you_mean

Quality = Literal["exact", "bound", "dead", "unknown"]


@dataclass(init=False)
class Step:
    """An action with notes for the trace, such as `Step("go to sofa 1", thought="It may be there.")`."""

    action: Any
    notes: dict[str, Any]

    def __init__(self, action: Any, **notes: Any) -> None:
        self.action, self.notes = action, notes


class Agent(Protocol):
    """A fresh one plays each episode. Three optional attributes say what it is given:

    `view` ("text"), `sees_legal_actions` (True), and `privileged` (False), which adds `info["env"]`.

    For another try at a failed scenario, the last agent's `lessons`, if it has any, are set on the next
    before its `reset`. An optional `finish(observation, info)` is shown how the episode ended, so that it
    can add to them, and may return notes.
    """

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None: ...

    def act(self, observation: Any, info: dict[str, Any]) -> Any:
        """An action, or a `Step`."""


@dataclass(frozen=True)
class Advice:
    """What a world's expert says of a state."""

    quality: Quality
    """The plan is a shortest one, or is just a plan; or there is provably none, or none was found."""
    commands: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.quality not in (known := get_args(Quality)):
            raise InputError(
                f"unknown quality of advice {self.quality!r}{did_you_mean(str(self.quality), known)}"
            )
        if isinstance(self.commands, str):
            raise InputError("advice takes a sequence of commands, not one string")
        object.__setattr__(self, "commands", tuple(self.commands))

    @property
    def distance(self) -> int | None:
        return len(self.commands) if self.quality in ("exact", "bound") else None


class Stop(Exception):
    """Raised by an agent to end its episode at once, as truncated or as an error. Its notes are kept."""

    def __init__(self, reason: str, notes: dict[str, Any], is_error: bool = False) -> None:
        super().__init__(reason)
        self.notes, self.is_error = notes, is_error


class Outage(Exception):
    """Raised by an agent when a service that it needs is down, or refuses every call.

    That says nothing of the agent, so the episode is not scored. The run stops, and the same call plays
    the episode again.
    """


def merge_notes(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """The notes of two calls that make one step."""
    both = first | second
    for key in first.keys() & second.keys():
        if key == "tokens":
            both[key] = first[key] + second[key]
        elif key in ("prompt", "reply", "reasoning", "lesson"):
            both[key] = f"{first[key]}\n---\n{second[key]}"
    return both
