"""An environment for the `environment_factory` of TRL's trainers, and the dataset that goes with it."""

from typing import Any

from ..core.errors import InputError
from ..core.registry import lookup
from ..envs.env import Env
from ..envs.setup import MOST_SEED, whole_number
from ..scenarios.generate import MOST_SCENARIOS
from .extras import needing
from .game import RULES, Game

with needing("trl"):
    from datasets import Dataset

__all__ = ["Environment", "dataset"]


class Environment:
    """It takes `gym.make`'s arguments. TRL makes a tool of each public method but its own two."""

    _game: Game

    def __init__(self, world: str, *, commands: bool = True, **arguments: Any) -> None:
        if "view" in arguments:
            raise InputError("a model calls tools in the text view, so `view` is no argument here")
        self._env = Env(lookup(world).name, view="text", **arguments)
        self._max_steps, self._commands = arguments.get("max_steps"), commands

    def reset(self, seed: int | None = None, **_: Any) -> str:
        """TRL passes a row of the dataset, and adds the reply to its prompt."""
        if seed is None:
            raise InputError(
                "the dataset needs a column `seed`, so that the rollouts of a group share their scenario: "
                "use afield.integrations.trl.dataset"
            )
        self._env.reset(seed=whole_number("seed", seed, 0, MOST_SEED))
        self._game = Game(self._env.scenario, self._max_steps, self._commands)
        return self._game.text()

    def act(self, command: str) -> str:
        """Give one command, and see what happens.

        Args:
            command: The command, as the world words it.
        """
        return self._game.act(str(command))

    def get_reward(self) -> float:
        return self._game.reward


def dataset(count: int, *, seed: int = 0) -> Dataset:
    """A row for each scenario: the rules as a prompt, and a seed for `Environment`, from this one up."""
    count = whole_number("count", count, 1, MOST_SCENARIOS)
    seeds = range(whole_number("seed", seed, 0, 2**63 - count), seed + count)  # A column holds no more.
    prompt = [{"role": "system", "content": RULES}, {"role": "user", "content": ""}]
    return Dataset.from_dict({"prompt": [prompt] * count, "seed": seeds})
