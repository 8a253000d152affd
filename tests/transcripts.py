"""Writes out what scenarios and seeds give, in the form that tests/frozen keeps.

`python tests/transcripts.py FOLDER` adds a transcript for each file of scenarios there that has none.
"""

import hashlib
import json
import sys
from pathlib import Path
from random import Random

import gymnasium as gym
import numpy as np

import afield
from afield.core.registry import lookup
from afield.envs.world import world_named

WALK = 60
SPLITS = ["train", "validation", "instruction", "task", "environment", "domain"]
GENERATED = [
    *((world, split, {}) for world in ("household", "navigation", "web", "office") for split in SPLITS),
    *((world, "train", {"surprises": True}) for world in ("household", "navigation", "web", "office")),
    ("household", "train", {"preset": "alfworld"}),
]


def fingerprint(value):
    text = json.dumps(value, sort_keys=True, default=lambda array: array.tolist())
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def spaces_of(env):
    """Not by `repr`, which changes with Gymnasium."""
    parts = {name: f"{one.dtype}{list(one.shape)}" for name, one in env.observation_space.items()}
    return f"{parts}, {env.action_space.n} actions"


def witness_in_full(scenario):
    env = gym.make(lookup(scenario.world).env_id, scenarios=[scenario])
    yield env.reset()[0]
    for command in ["do the impossible", *scenario.witness]:
        observation, reward, terminated, truncated, info = env.step(command)
        yield f"> {command}\n{observation}"
    yield f"reward {reward:.6f}, terminated {terminated}, truncated {truncated}, success {info['success']}"


def start_of(env):
    """A walk's hash leaves out `scenario_id` while it is empty."""
    observation, info = env.reset()
    del info["scenario_id"]
    return observation, info


def walk_in_brief(scenario, view):
    """A hash of all that a walk is given. In words, it follows half the witness first."""
    env, random = gym.make(lookup(scenario.world).env_id, view=view, scenarios=[scenario]), Random(0)
    given = [start_of(env)]
    ahead = list(scenario.witness[: len(scenario.witness) // 2]) if view == "text" else []
    for _ in range(WALK):
        info = given[-1][-1]
        if view == "tensor":
            legal, wild = np.flatnonzero(info["action_mask"]).tolist(), range(env.action_space.n)
        else:
            legal, wild = info["admissible_commands"], [*given[0][1]["admissible_commands"], "(?)"]
        choices = legal if legal and random.random() < 0.8 else wild
        observation, reward, terminated, truncated, info = env.step(
            ahead.pop(0) if ahead else choices[int(random.random() * len(choices))]
        )
        if not info["scenario_id"]:
            del info["scenario_id"]
        given.append((observation, round(reward, 6), terminated, truncated, info))
        if terminated or truncated:
            given.append(start_of(env))
    return f"{view}: {fingerprint(given)}" + (f" {spaces_of(env)}" if view == "tensor" else "")


def transcript(path):
    """Pixels are left out: their lettering and edges differ between builds of SDL."""
    scenarios = afield.load_scenarios(path)
    views = [view for view in world_named(scenarios[0].world).views if view not in ("pixels", "multimodal")]
    lines = [lookup(scenarios[0].world).env_id, *witness_in_full(scenarios[0])]
    for scenario in scenarios:
        lines.append(f"\nscenario {scenario.id}, layout {scenario.layout_id}")
        lines += [walk_in_brief(scenario, view) for view in views]
    return "\n".join(lines) + "\n"


def generated():
    lines = []
    for world, split, parameters in GENERATED:
        scenarios = afield.generate(world, split=split, count=12, seed=7, **parameters)
        lines.append(f"{world} {split} {parameters}: {fingerprint([one.to_dict() for one in scenarios])}\n")
    return "".join(lines)


if __name__ == "__main__":
    for path in Path(sys.argv[1]).glob("*.jsonl"):
        if not (kept := path.with_suffix(".txt")).exists():
            kept.write_text(transcript(path), encoding="utf-8")
