"""What an agent is, and how one is found by name."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, Protocol

from ..core.errors import InputError, nearest
from ..core.registry import lookup

if TYPE_CHECKING:
    from ..planners.planner import PlanResult

_EVERY_WORLD = {"random": f"{__package__}.baselines:RandomAgent", "oracle": f"{__package__}.baselines:Oracle"}


class Step:
    """An action with notes for the trace, such as `Step("go to sofa 1", thought="It may be there.")`."""

    def __init__(self, action: Any, **notes: Any) -> None:
        self.action, self.notes = action, notes


class Agent(Protocol):
    """A fresh one plays each episode. Three optional attributes say what it is given:

    `view` ("text"), `sees_legal_actions` (True), and `privileged` (False), which adds `info["env"]`.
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


def find_agent(name: str, world: str) -> Callable[[], Agent]:
    """A built-in agent, or a class given as "module:Name"."""
    built_in = _EVERY_WORLD | dict(lookup(world).agents)
    if ":" not in name and name.lower() not in built_in:
        raise InputError(f"the {world} world has no agent {name!r}{nearest(name, built_in)}")
    try:
        factory: Callable[[], Agent] = resolve_name(built_in.get(name.lower(), name))
    except Exception as error:  # Importing a user's module runs it.
        raise InputError(f"cannot load the agent {name!r}: {type(error).__name__}: {error}") from error
    return factory
