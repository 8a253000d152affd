"""A Stable-Baselines3 `VecEnv` that wraps afield's own vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Space, spaces

from ..core.errors import InputError
from ..core.jit import Array
from ..core.registry import lookup
from ..envs.lazy_dict import Later, LazyDict
from ..envs.vector import VectorEnv
from .extras import needing

with needing("sb3"):
    from stable_baselines3.common.vec_env import base_vec_env
    from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvObs, VecEnvStepReturn

__all__ = ["VecEnv"]


class VecEnv(base_vec_env.VecEnv):
    """A world's native vector environment, for Stable-Baselines3.

    Args:
        world: The world's name, such as "navigation".
        num_envs: How many episodes are played at once.
        view: "tensor", whose arrays come as `float32`, or "pixels".
        **arguments: Any of `gym.make_vec`'s, such as `split`, `max_steps` or a generator's parameters.

    Attributes:
        batch: The native environment.

    Raises:
        InputError: For another view, or an argument that is unknown or invalid.
    """

    def __init__(self, world: str, num_envs: int = 64, *, view: str = "tensor", **arguments: Any) -> None:
        if view not in ("tensor", "pixels"):
            raise InputError(f"Stable-Baselines3 takes the tensor or the pixels view, not {view!r}")
        self.batch = VectorEnv(
            lookup(world).name, num_envs, view=view, autoreset_mode="SameStep", **arguments
        )
        space = self.batch.single_observation_space
        if isinstance(space, spaces.Dict):
            space = spaces.Dict({name: _float_space(part) for name, part in space.items()})
        super().__init__(num_envs, space, self.batch.single_action_space)

    def reset(self) -> VecEnvObs:
        """Start every slot, with the seeds and options that were set, and return the observations."""
        unknown = {name for options in self._options for name in options} - {"scenario"}
        if unknown:
            raise InputError(f"unknown reset option {min(unknown)!r}; the only one is 'scenario'")
        scenarios = [options.get("scenario") for options in self._options]
        observations, infos = self.batch.reset(seed=self._seeds, options={"scenarios": scenarios})
        self._reset_seeds()
        self._reset_options()
        self._masks = infos["action_mask"]
        return self._convert(observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """Take the step, and return the observations, rewards, dones and infos.

        A slot's info is empty unless its episode has just ended.
        """
        observations, rewards, terminated, truncated, batch_info = self.batch.step(self._actions)
        self._masks = batch_info["action_mask"]
        dones = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for slot in np.flatnonzero(dones).tolist():
            final_info = batch_info["final_info"]
            info = {
                "terminal_observation": self._convert(batch_info["final_obs"][slot]),
                "TimeLimit.truncated": not terminated[slot],
                "is_success": bool(final_info["success"][slot]),
                "scenario_id": Later(_scenario_id, final_info, slot),
            }
            infos[slot] = LazyDict(info)
        return self._convert(observations), rewards.astype(np.float32), dones, infos

    def close(self) -> None:
        self.batch.close()

    def get_images(self) -> Sequence[Array | None]:
        return self.batch.render() or [None] * self.num_envs

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks" or hasattr(self.batch, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.batch, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Raise `InputError`, since the slots are not separate objects."""
        raise InputError("the slots are rows of one batch, with no attributes of their own: use `batch`")

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> list[Any]:
        """Return each slot's legal actions for "action_masks", as MaskablePPO asks. Refuse other methods."""
        if method_name != "action_masks":
            raise InputError("the slots are rows of one batch, with no methods of their own: use `batch`")
        return [self._masks[slot].astype(np.bool_) for slot in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _convert(self, observation: Any) -> VecEnvObs:
        """Return an observation, or a batch of them, in the form that `observation_space` describes."""
        space = self.batch.single_observation_space
        if not isinstance(space, spaces.Dict):
            return np.asarray(observation)
        return {name: _float_values(observation[name], part) for name, part in space.items()}


def _scenario_id(final_info: dict[str, Any], slot: int) -> str:
    return str(final_info["scenario_id"][slot])


def _float_space(space: Space[Any]) -> Space[Any]:
    """Return the space as a `Box` of floats, which is all that SB3's frame stacking and normalising take.

    SB3 would also mistake a grid of bytes for a picture, and its buffers would round normalised values to an
    integer space's type.
    """
    if isinstance(space, spaces.Discrete):
        return spaces.Box(0, 1, (int(space.n),), np.float32)
    if isinstance(space, spaces.Box):
        return spaces.Box(space.low.astype(np.float32), space.high.astype(np.float32))
    return space


def _float_values(values: Any, space: Space[Any]) -> Array:
    """Return one observation or a batch as `_float_space(space)` holds it. A `Discrete` is one-hot."""
    if isinstance(space, spaces.Discrete):
        return np.asarray(np.equal.outer(values, space.start + np.arange(space.n)), np.float32)
    return np.asarray(values, np.float32 if isinstance(space, spaces.Box) else space.dtype)
