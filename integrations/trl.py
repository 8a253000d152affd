"""An environment for the `environment_factory` of TRL's trainers, and the dataset that goes with it."""

from typing import Any

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError
from ..core.registry import lookup
from ..envs.env import Env
from ..evaluation.running.session import Session
from ..scenarios.generate import MAX_SCENARIOS
from ..training.distance_reward import Potential, checked_weight
from . import tool_replies
from .extras import needing

with needing("trl"):
    from datasets import Dataset

__all__ = ["Environment", "dataset"]

_INT64_LIMIT = 2**63
"""A dataset's column holds only numbers below this."""


class Environment:
    """One episode at a time in the text view, with the tool `act`.

    TRL makes a tool of each public method but `reset` and `get_reward`, and shows the model its docstring.

    Args:
        world: The world's name, such as "household".
        commands: Whether replies list the admissible commands.
        distance_reward: The weight of a reward for how near to its goal the episode ends, as in
            `afield.DistanceReward`. It tells apart the rollouts of a group in which none wins.
        **arguments: Any of `gym.make`'s but `view`, such as `max_steps` or a generator's parameters.

    Raises:
        InputError: If an argument is unknown or invalid.
    """

    _session: Session

    def __init__(
        self, world: str, *, commands: bool = True, distance_reward: float = 0, **arguments: Any
    ) -> None:
        if "view" in arguments:
            raise InputError("a model calls tools in the text view, so `view` is no argument here")
        self._env = Env(lookup(world).name, view="text", **arguments)
        self._max_steps = arguments.get("max_steps")
        self._distance_weight = checked_weight("distance_reward", distance_reward)
        self._agent = tool_replies.model_label("trl", commands)

    def reset(self, seed: int | None = None, **_: Any) -> str:
        """Start an episode. TRL passes a row of the dataset as keywords.

        Args:
            seed: Chooses the scenario, or is the index into given `scenarios`.

        Returns:
            The opening, which TRL adds to the row's prompt.

        Raises:
            InputError: If the row has no seed.
        """
        if seed is None:
            raise InputError(
                "the dataset needs a column `seed`, so that the rollouts of a group share their scenario: "
                "use afield.integrations.trl.dataset"
            )
        self._env.reset(seed=whole_number("seed", seed, 0, MAX_SEED))
        self._session = Session(self._env.scenario, self._agent, max_steps=self._max_steps)
        self._potential = Potential(self._session.env) if self._distance_weight else None
        return tool_replies.reply(self._session)

    def act(self, command: str) -> str:
        """Give one command, and see what happens.

        Args:
            command: The command, as the world words it.
        """
        return tool_replies.act(self._session, str(command))

    def get_reward(self) -> float:
        """Return the episode's reward so far."""
        session = self._session
        if self._potential is None:
            return session.reward
        rise = self._potential.update(session.info["success"], session.terminated) - Potential.AT_START
        return session.reward + self._distance_weight * rise


def dataset(count: int, *, seed: int = 0) -> Dataset:
    """Make a training set for `Environment`.

    Args:
        count: The number of rows, each of which is one scenario.
        seed: The first row's seed. The others count up from it.

    Returns:
        A dataset whose columns are `prompt`, which holds the rules, and `seed`.

    Raises:
        InputError: If the count or the seed is out of range.
    """
    count = whole_number("count", count, 1, MAX_SCENARIOS)
    first_seed = whole_number("seed", seed, 0, _INT64_LIMIT - count)
    seeds = range(first_seed, first_seed + count)
    prompt = [{"role": "system", "content": tool_replies.RULES}, {"role": "user", "content": ""}]
    return Dataset.from_dict({"prompt": [prompt] * count, "seed": seeds})
