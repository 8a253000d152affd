"""The web world's speed beside MiniWoB++ and the floor, through the public API.

pip install miniwob  # and have chromium and chromedriver on the PATH
python benchmarks/web.py
"""

import itertools
import os
import random
import shutil
import tempfile
from pathlib import Path

import gymnasium as gym
import miniwob  # noqa: F401  # It registers its environments.
import numpy as np
from timing import FRESH, REPLAY, REPLAYED, one_core, rate, table, tensor_steps, text_steps

import afield

ID, BATCH = "afield/Web-v0", 1024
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
    """As in any long run, the caches of compiled lines and of training layouts are mostly full."""
    env = gym.make(ID, **arguments)
    for seed in range(1, 1500):
        env.reset(seed=seed)
    return env


def fresh_sites(env):
    """From nothing to the first observation."""
    seeds = itertools.count(1500)
    return rate(lambda: bool(env.reset(seed=next(seeds))))


def main():
    one_core()
    with tempfile.TemporaryDirectory() as folder:
        peer = miniwob_steps(folder)

    def against(name, ours, theirs):
        return name, f"{ours:,.0f}", f"{theirs:,.1f}", f"{ours / theirs:,.1f}"

    fresh = gym.make_vec(ID, BATCH, view="tensor")
    replayed = gym.make_vec(ID, BATCH, view="tensor", **REPLAY)
    tensors = f"tensor steps/s at batch {BATCH:,} against the floor"
    going_on = np.ones(fresh.single_action_space.n, np.int8)
    going_on[160:320] = going_on[-1] = 0
    given = gym.make(ID, scenarios=afield.generate("web", count=100))
    unlimited = warm(layouts=None)
    table(
        ("measure", "afield", "peer", "ratio"),
        against("text steps/s, a fresh scenario at each reset", text_steps(warm(), wandering), peer),
        against("the same, each in a new layout", text_steps(unlimited, wandering), peer),
        against("text steps/s, 100 given sites", text_steps(given, wandering), peer),
        against(f"{tensors}, {FRESH}", *tensor_steps(fresh, going_on, 243, rounds=3)),
        against(f"{tensors}, {REPLAYED}", *tensor_steps(replayed, going_on, 405)),
        ("fresh sites/s, each with a new layout", f"{fresh_sites(unlimited):,.0f}", "", ""),
        ("fresh `environment` sites/s", f"{fresh_sites(warm(split='environment')):,.0f}", "", ""),
    )


if __name__ == "__main__":
    main()
