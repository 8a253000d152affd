"""Refuses a MiniGrid level, or a wrapper around it, whose rules afield does not implement.

A level's rules are known by the name of the class that defines its `step`.
"""

import sys
from typing import Any

from ...core.errors import InputError
from ...envs.navigation.geometry import VIEW_SIZE

BASE_RULES = "MiniGridEnv"
"""The agent must reach the goal square."""
BABYAI_RULES = "RoomGridLevel"
"""The agent must carry out `level.instrs`."""
UNLOCK_RULES = "UnlockEnv"
"""The agent must open `level.door`."""
FETCHING_RULES = ("UnlockPickupEnv", "BlockedUnlockPickupEnv", "KeyCorridorEnv", "ObstructedMazeEnv")
"""The agent must pick up `level.obj`."""
_IMPLEMENTED_RULES = (BASE_RULES, BABYAI_RULES, UNLOCK_RULES, *FETCHING_RULES)

_PASSIVE_WRAPPERS = (
    "Wrapper",
    "ObservationWrapper",
    "PassiveEnvChecker",
    "OrderEnforcing",
    "Autoreset",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "HumanRendering",
    "FrameStackObservation",
    "TimeAwareObservation",
)
"""Gymnasium's classes whose `step` passes on actions, rewards and endings as they are."""


def defining_class(value: Any, method: str, package: str = "minigrid") -> str:
    """Return the name of the class that defines a value's method, or "" if the class is outside `package`."""
    for ancestor in type(value).__mro__:
        if method in vars(ancestor):
            return ancestor.__name__ if ancestor.__module__.startswith(f"{package}.") else ""
    return ""


def rules_of(level: Any) -> str:
    """Return the name of an unwrapped level's rules, or raise `InputError` if it cannot be imported."""
    if not hasattr(level, "gen_obs_grid"):
        raise InputError("this is not a MiniGrid environment")
    rules = defining_class(level, "step")
    keeps_views_and_rewards = all(
        defining_class(level, method) == BASE_RULES for method in ("gen_obs", "gen_obs_grid", "_reward")
    )
    if rules not in _IMPLEMENTED_RULES or not keeps_views_and_rewards:
        raise InputError(f"{type(level).__name__} has rules of its own, which afield does not implement")
    if level.agent_view_size != VIEW_SIZE:
        raise InputError(f"its view is {level.agent_view_size} cells wide, and afield implements {VIEW_SIZE}")
    if rules == BABYAI_RULES and sys.modules["minigrid.envs.babyai.core.verifier"].use_done_actions:
        raise InputError("BABYAI_DONE_ACTIONS is set, which afield does not implement")
    if level.agent_pos is None or getattr(level, "step_count", None) != 0:
        raise InputError("import it right after its reset()")
    return rules


def check_wrappers(env: Any, level: Any) -> None:
    """Raise `InputError` if a wrapper changes actions, rewards, endings or how far the agent sees."""
    while env is not level:
        if not _keeps_the_rules(env, level):
            raise InputError(
                f"its wrapper {type(env).__name__} changes the rules, which afield does not implement; "
                "to import the level without it, pass env.unwrapped"
            )
        env = env.env


def _keeps_the_rules(wrapper: Any, level: Any) -> bool:
    """Return whether a wrapper leaves the level's actions, rewards, endings and view size as they are."""
    step_class = defining_class(wrapper, "step", "gymnasium")
    if step_class == "TimeLimit":
        return bool(wrapper._max_episode_steps >= level.max_steps)
    if defining_class(wrapper, "observation") == "ViewSizeWrapper":
        return bool(wrapper.agent_view_size == level.agent_view_size)
    return step_class in _PASSIVE_WRAPPERS
