"""An environment for the `environment_factory` of TRL's trainers, and the dataset that goes with it."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from ..core.checks import MAX_SEED, whole_number
from ..core.errors import InputError
from ..core.registry import lookup
from ..envs.env import Env
from ..envs.scenario import Scenario, as_scenarios, digest
from ..envs.tool_listing import Tool
from ..evaluation.running.session import Session
from ..scenarios.generate import MAX_SCENARIOS
from ..training.distance_reward import Potential, checked_weight
from . import tool_replies
from .extras import needing
from .tool_methods import as_method

with needing("trl"):
    from datasets import Dataset

__all__ = ["Environment", "dataset", "with_own_tools"]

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


class _OwnToolsEnvironment:
    """Plays scenarios that list the same tools. A subclass has a method for each of those."""

    _session: Session

    def __init__(self, scenarios: Sequence[Scenario], max_steps: int | None) -> None:
        self._scenarios = scenarios
        self._max_steps = max_steps

    def reset(self, index: int, **_: Any) -> str:
        agent = tool_replies.model_label("trl", commands=False)
        self._session = Session(self._scenarios[index], agent, max_steps=self._max_steps)
        return tool_replies.reply(self._session, has_tools=True)

    def _act(self, tool: Tool, arguments: dict[str, Any]) -> str:
        return tool_replies.act(self._session, tool.command(arguments), has_tools=True)


def _episode_reward(environments: Sequence[_OwnToolsEnvironment], **_: Any) -> list[float]:
    return [environment._session.reward for environment in environments]


def with_own_tools(scenarios: Iterable[object], *, max_steps: int | None = None) -> dict[str, Any]:
    """Set a trainer up so that each scenario's own tools, such as an office's, are the model's tools.

    TRL reads tools from an environment's class, so there is one class for each distinct set of them.

    Args:
        scenarios: Scenarios that list tools, or their dicts.
        max_steps: A step limit in place of each scenario's own.

    Returns:
        The trainer's arguments `environment_factory`, `train_dataset` and `reward_funcs`.

    Raises:
        InputError: If there is no scenario, or one lists no tools.
    """
    prompt = [
        {"role": "system", "content": tool_replies.RULES_FOR_OWN_TOOLS},
        {"role": "user", "content": ""},
    ]
    groups: dict[str, list[Scenario]] = defaultdict(list)
    factories = {}
    rows = []
    for scenario in as_scenarios(scenarios):
        tools = tool_replies.own_tools(scenario)
        if not tools:
            raise InputError(f"scenario {scenario.id} lists no tools of its own; play it with `Environment`")
        name = digest(json.dumps(tools))
        if name not in factories:
            methods = {tool.native_name: as_method(tool, _OwnToolsEnvironment._act) for tool in tools}
            factories[name] = partial(
                type("Environment", (_OwnToolsEnvironment,), methods), groups[name], max_steps
            )
        rows.append({"prompt": prompt, "environment": name, "index": len(groups[name])})
        groups[name].append(scenario)
    return {
        "environment_factory": factories,
        "train_dataset": Dataset.from_list(rows),
        "reward_funcs": _episode_reward,
    }
