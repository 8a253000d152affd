"""The agents `random` and `oracle`: the floor and the ceiling for other agents, in every world."""

from random import Random
from typing import Any

from ..envs.env import Env
from ..envs.episode import Episode
from .advising import best_advice
from .agent import Advice, Step


class RandomAgent:
    """Picks evenly among the admissible commands."""

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Seed the agent's random choices."""
        self._rng = Random(seed)

    def act(self, observation: str, info: dict[str, Any]) -> str:
        """Return any admissible command, or "" if there is none."""
        command: str = self._rng.choice(info["admissible_commands"] or [""])
        return command


class Oracle:
    """Follows the world's expert, which sees the whole state."""

    privileged = True

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Ask the expert for a whole plan."""
        advice = expert_advice(info["env"])
        self._commands = iter(advice.commands)
        self._notes: dict[str, Any] = {"distance": advice.distance, "quality": advice.quality}

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Return the plan's next command, or "" once it has run out."""
        step = Step(next(self._commands, ""), **self._notes)
        self._notes = {}  # Only the first step has notes.
        return step


def expert_advice(env: Env) -> Advice:
    """Return what the world's expert says of an environment's present state, which is left as it is."""
    return best_advice(Episode.restored(env.snapshot()))
