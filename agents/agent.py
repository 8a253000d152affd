"""What an agent is, and what an expert says."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from ..planners.planner import PlanResult


class Step:
    """An action with notes for the trace, such as `Step("go to sofa 1", thought="It may be there.")`."""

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

    quality: Literal["exact", "bound", "dead", "unknown"]
    """The plan is a shortest one, or is just a plan; or there is provably none, or none was found."""
    commands: tuple[str, ...] = ()

    @classmethod
    def of(cls, result: "PlanResult", spell: Callable[[str], str] = str) -> "Advice":
        """From a search that was not optimal, and a way to say its actions as commands."""
        if result.status != "solved":
            return cls("dead" if result.status == "unsolvable" else "unknown")
        return cls("exact" if len(result.actions) < 2 else "bound", tuple(map(spell, result.actions)))

    @property
    def distance(self) -> int | None:
        return len(self.commands) if self.quality in ("exact", "bound") else None


class Stop(Exception):
    """Raised by an agent to end its episode at once, as truncated or as an error. Its notes are kept."""

    def __init__(self, reason: str, notes: dict[str, Any], is_error: bool = False) -> None:
        super().__init__(reason)
        self.notes, self.is_error = notes, is_error


def joined(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """The notes of two calls that make one step."""
    both = first | second
    for key in first.keys() & second.keys():
        if key == "tokens":
            both[key] = first[key] + second[key]
        elif key in ("prompt", "reply", "lesson"):
            both[key] = f"{first[key]}\n---\n{second[key]}"
    return both
