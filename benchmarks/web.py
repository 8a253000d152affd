"""The web world's speed beside MiniWoB++ and the floor, through the public API.

pip install miniwob  # and have chromium and chromedriver on the PATH
python benchmarks/web.py
"""

import itertools
import os
import random
import resource
import shutil
import tempfile
from pathlib import Path

import gymnasium as gym
import miniwob  # noqa: F401  # It registers its environments.
import numpy as np
from timing import FRESH, REPLAY, REPLAYED, one_core, rate, table, tensor_steps, text_steps

import afield
from afield.envs.web.tensor_kernels import DONE, FIRST_FILL, FIRST_SAY

ID, BATCH = "afield/Web-v0", 1024
WARM_UP, EPISODES = 6000, 30_000
OWN_KIND = {"content": Path(__file__).parents[1] / "examples" / "bank.toml", "domains": "bank"}
QUIET = (
    "--disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
)


def miniwob_steps(folder):
    """Random clicks on a small form, without screenshots."""
    (browser := Path(folder) / "chromium").write_text(
        f'#!/bin/sh\nexec {shutil.which("chromium")} {QUIET} "$@"\n'
    )
    browser.chmod(0o700)
    os.environ.update(MINIWOB_CHROME_BINARY=str(browser), MINIWOB_CHROMEDRIVER=shutil.which("chromedriver"))
    env, choose, options = (
        gym.make("miniwob/click-checkboxes-v1"),
        random.Random(0).choice,
        {"record_screenshots": False},
    )

    def episode():
        observation, _ = env.reset(options=options)
        for steps in range(1, 81):
            action = env.unwrapped.create_action("CLICK_ELEMENT", ref=choose(boxes(observation)))
            observation, _, terminated, *_ = env.step(action)
            if terminated:
                return steps
        return steps

    with env:
        return rate(episode, rounds=3)


def boxes(observation):
    return [element["ref"] for element in observation["dom_elements"] if element["tag"] == "input_checkbox"]


def wandering(commands, choose=random.Random(0).choice):  # noqa: B008
    """Anything but the message that ends the episode."""
    while (command := choose(commands)).startswith("send"):
        pass
    return command


def warm(**arguments):
    """A text environment that has met nearly all of its layouts, as it has in any long run."""
    env = gym.make(ID, **arguments)
    env.reset(seed=1)
    for _ in range(WARM_UP):
        env.reset()
    return env


def resets(**arguments):
    """Fresh scenarios a second, each from nothing to its first observation."""
    env = gym.make(ID, **arguments)
    env.reset(seed=2)
    return rate(lambda: bool(env.reset()), rounds=3)


def generated(**parameters):
    """Scenarios a second from `afield.generate`, each with its id."""
    seeds = itertools.count(3)
    return rate(lambda: len(afield.generate("web", count=500, seed=next(seeds), **parameters)), rounds=3)


def long_run(episodes):
    """The share of episodes with a scenario not played before, and the peak MB half-way and at the end."""
    env, ids, megabytes = gym.make(ID, view="tensor"), np.zeros(episodes, np.uint64), []
    env.reset(seed=4)
    for half in np.split(ids, 2):
        for index in range(len(half)):
            env.reset()
            half[index] = int(env.unwrapped.scenario.id, 16)
        megabytes.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    return len(np.unique(ids)) / episodes, *megabytes


def against(name, ours, theirs):
    return name, f"{ours:,.0f}", f"{theirs:,.1f}", f"{ours / theirs:,.1f}"


def alone(name, ours):
    return name, f"{ours:,.0f}", "", ""


def main():
    one_core()
    with tempfile.TemporaryDirectory() as folder:
        peer = miniwob_steps(folder)

    env = warm()
    unplayed, half_way, at_the_end = long_run(EPISODES)
    rows = [
        (f"share of {EPISODES:,} episodes with a scenario not played before", f"{unplayed:.2%}", "", ""),
        ("peak MB after half of those, and after all", f"{half_way:.0f}, {at_the_end:.0f}", "", ""),
        alone("fresh scenarios/s in known layouts, from `afield.generate`", generated()),
        alone("the same, to the first observation as tensors", resets(view="tensor")),
        alone("the same, to the first observation as text", resets()),
    ]
    warm(**OWN_KIND)
    rows += [
        alone("the same, as tensors, with `examples/bank.toml`", resets(view="tensor", **OWN_KIND)),
        alone("the same, as tensors, each in a new layout", resets(view="tensor", layouts=None)),
        against("text steps/s, a fresh scenario at each reset", text_steps(env, wandering), peer),
    ]
    given = gym.make(ID, scenarios=afield.generate("web", count=100))
    rows.append(against("text steps/s, 100 given scenarios", text_steps(given, wandering), peer))

    fresh = gym.make_vec(ID, BATCH, view="tensor")
    replayed = gym.make_vec(ID, BATCH, view="tensor", **REPLAY)
    tensors = f"tensor steps/s at batch {BATCH:,} against the floor"
    going_on = np.ones(fresh.single_action_space.n, np.int8)
    going_on[FIRST_SAY:FIRST_FILL] = going_on[DONE] = 0
    rows += [
        against(f"{tensors}, {FRESH}", *tensor_steps(fresh, going_on, 162, rounds=3)),
        against(f"{tensors}, {REPLAYED}", *tensor_steps(replayed, going_on, 405)),
    ]
    table(("measure", "afield", "peer", "ratio"), *rows)


if __name__ == "__main__":
    main()
