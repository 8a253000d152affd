"""The interface between an agent and a run: what an agent has, returns and raises, and an expert's advice."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol, get_args

from ..core.errors import InputError, did_you_mean
from .parts import is_number, joined_parts

Quality = Literal["exact", "bound", "dead", "unknown"]
_QUALITIES = get_args(Quality)
_MAX_TOKENS = 2**40
_TEXT_NOTES = ("prompt", "reply", "reasoning", "tool_call", "lesson")


@dataclass(init=False)
class Step:
    """An action with notes for the trace, such as `Step("go to sofa 1", thought="It may be there.")`.

    Args:
        action: What `act` would otherwise return.
        **notes: Anything that the trace is to keep. The metrics read `tokens`, a count, and `confidence`, the
            probability that the episode will be won. The episode's graph is read from `parts`, the names of
            the parts that were called, and `part_costs`, their prices.
    """

    action: Any
    notes: dict[str, Any]

    def __init__(self, action: Any, **notes: Any) -> None:
        self.action = action
        self.notes = notes


class Agent(Protocol):
    """What a run needs of an agent. A fresh agent plays each episode.

    Three optional attributes say what the agent is given: `view` ("text"), `sees_legal_actions` (True),
    and `privileged` (False), which adds `info["env"]`.

    For another try at a failed scenario, the last agent's `lessons`, if it has any, are set on the next agent
    before its `reset`. An optional `finish(observation, info)` is shown how the episode ended, so that the
    agent can add to its lessons. `finish` may return notes for the trace.
    """

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        """Get ready for an episode.

        Args:
            observation: The first observation, which `act` is given too.
            info: The information that came with the first observation.
            seed: For any randomness of the agent's own.
        """

    def act(self, observation: Any, info: dict[str, Any]) -> Any:
        """Choose the next action.

        Args:
            observation: The latest observation, in the agent's view.
            info: Has `success`, `refusal` and, unless the agent declines them, the legal actions.

        Returns:
            An action, or a `Step` that holds one.
        """


@dataclass(frozen=True)
class Advice:
    """What a world's expert says of a state: a plan from there, and how good it is known to be.

    Args:
        quality: "exact" if the plan is a shortest one, and "bound" if there may be a shorter. With no plan,
            "dead" if there provably is none, and "unknown" if none was found.
        commands: The plan, as text commands.

    Raises:
        InputError: If the quality is none of those four, or the commands are one string.
    """

    quality: Quality
    commands: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.quality not in _QUALITIES:
            raise InputError(
                f"unknown quality of advice {self.quality!r}{did_you_mean(str(self.quality), _QUALITIES)}"
            )
        if isinstance(self.commands, str):
            raise InputError("advice takes a sequence of commands, not one string")
        object.__setattr__(self, "commands", tuple(self.commands))

    @property
    def distance(self) -> int | None:
        """The plan's length, or None if there is no plan."""
        return len(self.commands) if self.quality in ("exact", "bound") else None


class Stop(Exception):
    """Raised by an agent to end its episode at once, as truncated or as an error. The trace keeps `notes`."""

    def __init__(self, reason: str, notes: dict[str, Any], is_error: bool = False) -> None:
        super().__init__(reason)
        self.notes = notes
        self.is_error = is_error


class Outage(Exception):
    """Raised by an agent when a service that it needs is down, or refuses every call.

    An outage says nothing about the agent, so the episode is not scored. The run stops, and starting the same
    run again plays the episode again.
    """


def tokens_in(notes: dict[str, Any]) -> int | None:
    """Return the note `tokens`, if it is there and is a plausible count."""
    stated = notes.get("tokens")
    if is_number(stated) and 0 <= stated < _MAX_TOKENS:
        return int(stated)
    return None


def probability_in(notes: dict[str, Any], name: str) -> float | None:
    """Return a note such as `confidence`, if it is there and is a number from 0 to 1."""
    stated = notes.get(name)
    if is_number(stated) and 0 <= stated <= 1:
        return float(stated)
    return None


def merge_notes(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    """Return the combined notes of two calls, such as two calls to a model, that make one step.

    Token counts and costs are added, lists of parts are joined, and texts are joined by a line "---". For any
    other note that both have, the value in `second` is kept.
    """
    merged = first | second | joined_parts(first, second)
    for key in first.keys() & second.keys():
        if key == "tokens":
            merged[key] = first[key] + second[key]
        elif key in _TEXT_NOTES:
            merged[key] = f"{first[key]}\n---\n{second[key]}"
    return merged
