"""A reward at every step for coming nearer to the goal, which no loop can farm."""

from typing import Any, SupportsFloat

import gymnasium

from ..agents.baselines import expert_advice
from ..core.errors import InputError
from ..envs.env import Env

_MAX_WEIGHT = 1000


def checked_weight(name: str, weight: object, most: float = _MAX_WEIGHT) -> float:
    """Return a number from 0 to `most` as a float, or raise `InputError`."""
    if not (isinstance(weight, int | float) and 0 <= weight <= most):
        raise InputError(f"{name} must be a number from 0 to {most}, not {weight!r:.60}")
    return float(weight)


class Potential:
    """How near one episode is to its goal: 1 once it is won, 0.5 at its start, and 0 if it cannot be won.

    If the expert needs `d` commands now, and needed `start` at first, the potential is `start / (start + d)`.

    Args:
        env: An environment that has just been reset. It is read, and never changed.
    """

    AT_START = 0.5

    def __init__(self, env: Env) -> None:
        self._env = env
        first_distance = expert_advice(env).distance
        self._scale = first_distance or len(env.scenario.witness) or 1
        self.value = self.AT_START
        """The potential when `update` was last called."""
        self._by_state = {env.state_key(): self.value}

    def update(self, is_won: bool, is_terminated: bool) -> float:
        """Return the potential of the environment's present state, and keep it as `value`."""
        if is_terminated:
            self.value = float(is_won)
            return self.value
        key = self._env.state_key()
        # A state keeps its first potential, even a guessed one, so that every loop adds up to nothing.
        if key not in self._by_state:
            self._by_state[key] = self._ask_expert()
        self.value = self._by_state[key]
        return self.value

    def _ask_expert(self) -> float:
        advice = expert_advice(self._env)
        if advice.quality == "dead":
            return 0.0
        if advice.distance is None:  # The expert cannot tell, so the step counts as neither good nor bad.
            return self.value
        return self._scale / (self._scale + advice.distance)


class DistanceReward(gymnasium.Wrapper[Any, Any, Any, Any], gymnasium.utils.RecordConstructorArgs):
    """Adds to each step's reward the rise in a potential that follows the expert's distance to the goal.

    The added reward is `weight * (gamma * after - before)`. The potential is 0.5 at the start, 1 once the
    episode is won, and 0 once it is lost or cannot be won. With `gamma=1`, an episode's added rewards depend
    only on the state that it ends in, so a loop earns nothing. `info["env_reward"]` is the reward without it.

    The expert sees what is hidden, so use this to train an agent, and never to score one.

    Args:
        env: One of afield's environments, in any view.
        weight: What the added reward is multiplied by.
        gamma: The learner's discount.

    Raises:
        InputError: If the environment is not afield's, or a number is out of range.
    """

    def __init__(self, env: gymnasium.Env[Any, Any], weight: float = 1.0, gamma: float = 1.0) -> None:
        unwrapped = getattr(env, "unwrapped", None)
        if not isinstance(unwrapped, Env):
            raise InputError(f"DistanceReward wraps one of afield's single environments, not {env!r:.60}")
        gymnasium.utils.RecordConstructorArgs.__init__(self, weight=weight, gamma=gamma)
        gymnasium.Wrapper.__init__(self, env)
        self._unwrapped = unwrapped
        self._weight = checked_weight("weight", weight)
        self._gamma = checked_weight("gamma", gamma, most=1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Start an episode, and ask the expert how far its goal is."""
        observation, info = self.env.reset(seed=seed, options=options)
        self._potential = Potential(self._unwrapped)
        self._has_terminated = False
        return observation, info

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Take an action, and add the rise in potential to its reward."""
        observation, reward, terminated, truncated, info = self.env.step(action)
        before = self._potential.value
        after = self._potential.update(info["success"], terminated)
        added = 0 if self._has_terminated else self._weight * (self._gamma * after - before)
        self._has_terminated = terminated
        return observation, float(reward) + added, terminated, truncated, info | {"env_reward": reward}
