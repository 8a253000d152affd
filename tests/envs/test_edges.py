"""Nothing reaches a kernel unchecked. `.ci/run` runs this file again with NUMBA_BOUNDSCHECK=1."""

import dataclasses
import json
import os
import re
from random import Random

import gymnasium as gym
import numpy as np
import pytest
from shops import small_shop

import afield
from afield.core.registry import lookup
from afield.envs.pddl.scenario import from_files
from afield.envs.scenario import as_scenario
from afield.envs.world import world_named
from support import LAMPS, flat, lamps, refused, site

ROUNDS = int(os.environ.get("AFIELD_FUZZ_ROUNDS", "150"))
ODD = [
    -1,
    0,
    1,
    2,
    7,
    255,
    256,
    40_000,
    2**31,
    2**63,
    0.5,
    "",
    " ",
    "é",
    "\0",
    "\ud800",
    "x" * 300,
    None,
    True,
    [],
    {},
]
STARTS = {
    "household": lambda: [flat(), *afield.generate("household", count=2, rooms=2, surprises=True)],
    "navigation": lambda: afield.generate("navigation", count=3, size=9, locks=(0, 1), surprises=True),
    "web": lambda: [site(), site('dialog "D" if size == 1', '  tab "T" as size'), *afield.generate("web")],
    "pddl": lambda: [from_files(LAMPS, lamps(3))],
    "webshop": lambda: small_shop()[:2],
}


def places(value):
    """Each container in a scenario's JSON, with one of its keys."""
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def damaged(scenario, random):
    stored = json.loads(json.dumps(scenario.to_dict() | {"witness": [], "tags": {}}))
    for _ in range(random.choice([1, 1, 2, 3])):
        everywhere = [(holder, key) for holder, key in places(stored) if key not in ("world", "version")]
        (holder, key), (other, other_key) = random.choice(everywhere), random.choice(everywhere)
        value, choice = holder[key], random.random()
        if choice < 0.2:
            del holder[key]
        elif choice < 0.35 and isinstance(holder, list):
            holder.insert(random.randrange(len(holder)), json.loads(json.dumps(value)))
        elif choice < 0.7 and isinstance(value, str) and len(words := re.findall(r"\w+|\W", value)) > 1:
            borrowed = re.findall(r"\w+|\W", str(other[other_key]))
            words[random.randrange(len(words))] = random.choice([*words, *borrowed, ""])
            holder[key] = "".join(words)
        else:
            holder[key] = json.loads(json.dumps(random.choice([*ODD, *[other[other_key]] * 8])))
    return stored


def walk(scenario, view, random):
    env = gym.make(lookup(scenario.world).env_id, view=view, scenarios=[scenario], disable_env_checker=True)
    _, info = env.reset()
    for _ in range(12):
        if view == "tensor":
            legal = np.flatnonzero(info["action_mask"]).tolist()
            action = random.choice([*legal, *random.choices(range(env.action_space.n), k=len(legal) + 1)])
        else:
            action = random.choice([*info["admissible_commands"], "?"])
        observation, *_, info = env.step(action)
        assert env.observation_space.contains(observation) and 0 <= info["progress"] <= 1


@pytest.mark.parametrize("world", STARTS)
def test_a_damaged_scenario_is_refused_or_plays(world):
    random, starts, played = Random(0), STARTS[world](), 0
    for _ in range(ROUNDS):
        stored = damaged(random.choice(starts), random)
        try:
            scenario = as_scenario(stored)
            for view in sorted({"text", "facts", "tensor"} & set(world_named(world).views)):
                walk(scenario, view, random)
            played += 1
        except afield.InputError:
            continue
    assert 0 < played < ROUNDS


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_a_batch_of_unequal_scenarios_takes_every_action(world):
    envs = gym.make_vec(lookup(world).env_id, 16, view="tensor", scenarios=STARTS[world](), max_steps=30)
    envs.action_space.seed(0)
    _, info = envs.reset(seed=0)
    for step in range(ROUNDS * 2):
        legal = envs.action_space.sample(tuple(info["action_mask"]))
        observations, *_, info = envs.step(legal if step % 2 else envs.action_space.sample())
    assert envs.observation_space.contains(observations)
    for action in (-1, envs.single_action_space.n, 0.5):
        with refused("to act with"):
            envs.step([action] * 16)


@pytest.mark.parametrize("world", STARTS)
def test_a_changed_snapshot_is_refused(world):
    first = STARTS[world]()[0]
    env = gym.make(lookup(world).env_id, scenarios=[first]).unwrapped
    env.reset()
    saved = env.snapshot()
    for change in [
        {"state": bytes([saved.state[0] ^ 128]) + saved.state[1:]},
        {"state": saved.state[1:]},
        {"status": (*saved.status[:-2], 99, 0)},
        {"scenario": first.model_copy(update={"max_steps": 3})},
    ]:
        with refused("does not belong"):
            env.restore(dataclasses.replace(saved, **change))
