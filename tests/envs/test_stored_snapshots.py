import json
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

import afield
from support import FLAT_PLAN, HOUSEHOLD, flat, refused, started


def test_another_process_finishes_the_episode_from_its_json():
    code = f"""
import sys, afield, gymnasium
env = gymnasium.make({HOUSEHOLD!r}).unwrapped
env.restore(sys.stdin.read())
print(env.step({FLAT_PLAN[-1]!r})[1:4])
"""
    text = started(flat(), *FLAT_PLAN[:-1], max_steps=len(FLAT_PLAN)).snapshot().to_json()
    assert (
        subprocess.check_output([sys.executable, "-c", code], input=text, text=True) == "(1.0, True, True)\n"
    )


def test_a_snapshot_stores_only_the_way_to_its_own_moment():
    env = started(flat(), *FLAT_PLAN[:2])
    early = env.snapshot()
    env.step("inventory")
    late = env.snapshot()
    env.restore(early)
    env.step("look")
    ways = [one.to_dict()["moves"][0]["actions"] for one in (early, late, env.snapshot())]
    assert ways == [FLAT_PLAN[:2], [*FLAT_PLAN[:2], "inventory"], [*FLAT_PLAN[:2], "look"]]


def test_an_episode_that_went_through_several_views_is_restored_in_any():
    saved = started(flat(), FLAT_PLAN[0]).snapshot()
    for view in ("tensor", "facts", "pixels"):
        env = started(flat(), view=view)
        env.restore(saved)
        info = env.step("(?)" if view == "facts" else np.int64(0))[4]
        env.step(
            info["admissible_commands"][-1] if view == "facts" else np.flatnonzero(info["action_mask"])[-1]
        )
        saved = env.snapshot()
    other = gym.make(HOUSEHOLD).unwrapped
    other.restore(json.loads(saved.to_json()))
    assert other.snapshot() == saved


def test_numbered_actions_are_never_read_for_spaces_of_another_size():
    piled = flat(items=[{"name": f"apple {n}", "places": ["fridge 1"]} for n in range(1, 60)])
    arguments = {"view": "tensor", "scenarios": [flat(), piled]}
    env = gym.make(HOUSEHOLD, **arguments).unwrapped
    env.reset()
    env.step(8)
    with refused("spaces of another size"):
        started(flat(), view="tensor").restore(env.snapshot().to_json())
    other = gym.make(HOUSEHOLD, scenarios=[flat(), piled]).unwrapped
    other.restore(env.snapshot().to_json())
    assert other.state_key() == env.state_key()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version is 2"),
        ({"steps": 0}, "were changed"),
        ({"progress": float("nan")}, "were changed"),
        ({"max_steps": 2**40}, "max_steps"),
        ({"state": "00"}, "no such field"),
        ({"scenario": afield.from_ascii("####\n#>G#\n####").to_dict()}, "of the navigation world"),
        ({"moves": [{"view": "sound", "actions": []}]}, "unknown view"),
        ({"moves": [{"view": "text", "actions": [3]}]}, "is a string"),
        ({"actions": [10**6]}, "to act with"),
        ({"actions": [-1]}, "to act with"),
        ({"actions": [[0]]}, "actions"),
    ],
)
def test_an_edited_snapshot_is_refused_and_the_episode_goes_on(change, message):
    env = started(flat(), 8, view="tensor")
    saved = env.snapshot()
    stored = saved.to_dict()
    (stored["moves"][0] if "actions" in change else stored).update(change)
    with refused(f"snapshot: .*{message}"):
        env.restore(json.dumps(stored))
    assert env.snapshot() == saved


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"moves": [', "[" * 100_000, b"\xff\x00\x01"], ids=len)
def test_what_is_no_snapshot_is_refused(text):
    with refused("snapshot: "):
        started(flat()).restore(text)
