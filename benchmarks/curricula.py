"""What curricula find and what they cost: `python benchmarks/curricula.py PART`."""

import argparse
import sys
import time
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from random import Random
from statistics import fmean
from tempfile import TemporaryDirectory

import gymnasium as gym
import numpy as np
from timing import one_core, table

import afield
from afield.agents.factory import AgentFactory
from afield.core.registry import lookup
from afield.evaluation.running.pool import Pool
from afield.evaluation.running.resuming import destination_of
from afield.evaluation.running.runner import EpisodeRunner
from afield.scenarios.curricula.curriculum import STRATEGIES
from afield.training.curriculum_loop import run_curriculum

sys.path.append(str(Path(__file__).parent.parent / "examples"))

WORLDS = "household", "navigation", "web"
PLANTED = [
    ("household", "needs", "heat"),
    ("household", "task", "look_at_obj_in_light"),
    ("navigation", "needs", "drop"),
    ("navigation", "task", "open"),
    ("web", "task", "profile"),
]


def has(scenario, kind, value):
    if kind == "needs":
        return any(command.startswith(value) for command in scenario.witness)
    return scenario.tags[kind] == value


class Flawed:
    """Follows the witness, but stops short where its weakness lies, and in a tenth of all other episodes."""

    privileged = True

    def __init__(self, kind, value):
        self.kind, self.value = kind, value

    def reset(self, observation, info, seed):
        scenario = info["env"].scenario
        plan = list(
            takewhile(
                lambda command: self.kind != "needs" or not command.startswith(self.value), scenario.witness
            )
        )
        stops = has(scenario, self.kind, self.value) and len(plan) == len(scenario.witness)
        self.plan = iter(plan[:-1] if stops or Random(seed).random() < 0.1 else plan)

    def act(self, observation, info):
        return next(self.plan, "")


def weaknesses(seeds, worlds):
    rows = []
    for world, *trait in (one for one in PLANTED if one[0] in worlds):
        usual = fmean(has(one, *trait) for one in afield.generate(world, count=500, seed=99))
        runner = EpisodeRunner(
            AgentFactory(partial(Flawed, *trait)), max_steps=120 if world == "navigation" else 40
        )
        named, shares = [], []
        for seed in seeds:
            with TemporaryDirectory() as out:
                curriculum = afield.curriculum(world, "failures", seed=seed)
                *_, last = run_curriculum(
                    curriculum, runner, Pool(), rounds=5, episodes=50, destination=destination_of(out, False)
                )
                fifth = afield.load_scenarios(Path(out, "scenarios.jsonl"))[-50:]
            named.append([list(one.trait) for one in last.weaknesses[:1]] == [trait])
            shares.append(fmean(has(one, *trait) for one in fifth))
            print(world, seed, f"{shares[-1]:.0%} against {usual:.0%}", *last.weaknesses, file=sys.stderr)
        times = ", ".join(f"{share / usual:.1f}" for share in shares)
        counts = (
            f"{sum(named)} of {len(named)}",
            f"{usual:.0%}",
            ", ".join(map("{:.0%}".format, shares)),
            times,
        )
        rows.append([world, ": ".join(trait), *counts])
    table(["world", "planted", "named first", "usual share", "in round 5", "times"], *rows)


def groups(seeds, worlds):
    import grpo

    rows = []
    for world in worlds:
        shares = [
            [fmean(map(grpo.mixed_share, islice(grpo.batches(world, strategy, seed), 20))) for seed in seeds]
            for strategy in ("uniform", "learnability")
        ]
        times = np.divide(shares[1], shares[0])
        rows.append(
            [world, *(f"{fmean(one):.0%}" for one in shares), f"{min(times):.1f} to {max(times):.1f}"]
        )
    table(["world", "`uniform`", "`learnability`", "times"], *rows)


def speed(seeds, worlds, strategies):
    """Steps a second under default settings, timed after three seconds of play."""
    one_core()
    rows = []
    for world in worlds:
        row = [world]
        for name in ("none", *strategies):
            curriculum = None if name == "none" else afield.curriculum(world, name)
            envs = gym.make_vec(lookup(world).env_id, 1024, view="tensor", curriculum=curriculum)
            envs.reset(seed=seeds[0])
            actions = np.random.default_rng(seeds[0]).integers(envs.single_action_space.n, size=(20, 1024))
            _steps_a_second(envs, actions, seconds=3)
            row.append(f"{_steps_a_second(envs, actions, seconds=2):,.0f}")
        rows.append(row)
    table(["world", "no curriculum", *strategies], *rows)


def _steps_a_second(envs, actions, seconds):
    steps = spent = 0
    while spent < seconds:
        spent += _seconds(envs, actions)
        steps += actions.size
    return steps / spent


def _seconds(envs, actions):
    start = time.thread_time()
    for row in actions:
        envs.step(row)
    return time.thread_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["weaknesses", "groups", "speed"])
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--strategies", nargs="+", default=STRATEGIES, help="for the speed")
    parser.add_argument("--worlds", nargs="+", default=WORLDS)
    given = parser.parse_args()
    if given.part == "speed":
        speed(given.seeds, given.worlds, given.strategies)
    else:
        {"weaknesses": weaknesses, "groups": groups}[given.part](given.seeds, given.worlds)
