"""An environment for the `environment_factory` of TRL's trainers, and the dataset that goes with it."""

from typing import Any

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError
from ..core.registry import lookup
from ..envs.env import Env
from ..evaluation.running.session import Session
from ..scenarios.generate import MAX_SCENARIOS
from . import tool_replies as replies
from .extras import needing

with needing("trl"):
    from datasets import Dataset

__all__ = ["Environment", "dataset"]


class Environment:
    """It takes `gym.make`'s arguments. TRL makes a tool of each public method but its own two."""

    _session: Session

    def __init__(self, world: str, *, commands: bool = True, **arguments: Any) -> None:
        if "view" in arguments:
            raise InputError("a model calls tools in the text view, so `view` is no argument here")
        self._env = Env(lookup(world).name, view="text", **arguments)
        self._max_steps = arguments.get("max_steps")
        self._agent = replies.model_label("trl", commands)

    def reset(self, seed: int | None = None, **_: Any) -> str:
        """TRL passes a row of the dataset, and adds the reply to its prompt."""
        if seed is None:
            raise InputError(
                "the dataset needs a column `seed`, so that the rollouts of a group share their scenario: "
                "use afield.integrations.trl.dataset"
            )
        self._env.reset(seed=whole_number("seed", seed, 0, MAX_SEED))
        self._session = Session(self._env.scenario, self._agent, max_steps=self._max_steps)
        return replies.reply(self._session)

    def act(self, command: str) -> str:
        """Give one command, and see what happens.

        Args:
            command: The command, as the world words it.
        """
        return replies.act(self._session, str(command))

    def get_reward(self) -> float:
        """Return the episode's reward so far."""
        return self._session.reward


def dataset(count: int, *, seed: int = 0) -> Dataset:
    """A row for each scenario: the rules as a prompt, and a seed for `Environment`, from this one up."""
    count = whole_number("count", count, 1, MAX_SCENARIOS)
    seeds = range(whole_number("seed", seed, 0, 2**63 - count), seed + count)  # A column holds no more.
    prompt = [{"role": "system", "content": replies.RULES}, {"role": "user", "content": ""}]
    return Dataset.from_dict({"prompt": [prompt] * count, "seed": seeds})
