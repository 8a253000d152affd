"""What the agents' parts are worth: memory, irrelevant memory, the page filters and tree search.

python benchmarks/parts.py memory|filters|search [--split environment]
"""

import argparse
import random
import re
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import gymnasium as gym
from timing import table

import afield
from afield.agents.memory.store import Draft
from afield.agents.perception import filtered


def agent(folder, *lines):
    (path := folder / "agent.toml").write_text("\n".join(lines))
    return path


def memory(folder, split):
    train, tests = afield.generate("household", "train", 200), afield.generate("household", split, 100)
    afield.run("planner", train, memory=folder / "homes.db")
    workshops = afield.generate("household", "domain", 50)
    afield.run("planner", workshops, memory=folder / "workshops.db", lifelong=True)

    priors = afield.Memory(folder / "homes.db").recall("prior")
    kinds = sorted({one.about for one in priors if not one.about.startswith("a ")})
    swapped = dict(zip(kinds, random.Random(0).sample(kinds, len(kinds)), strict=True))
    drafts = (
        Draft(kind="prior", place="household", about=swapped.get(about, about), text=text, count=count)
        for _, _, _, about, text, count in priors
    )
    afield.Memory(folder / "wrong.db")._learn({"shuffled": drafts})

    lines = [
        'priors = "uniform"',
        *(f'memory = "{name}.db"' for name in ("homes", "workshops", "wrong")),
    ]
    runs = {line: afield.run(agent(folder, line), tests) for line in lines}
    base, rows = runs[lines[0]], []
    for line, run in runs.items():
        saved = [len(old.steps) - len(new.steps) for old, new in zip(base.traces, run.traces, strict=True)]
        share, error = (
            fmean(saved) / base.mean_steps,
            1.96 * stdev(saved) / len(saved) ** 0.5 / base.mean_steps,
        )
        rows.append((line, f"{run.success_rate:.1%}", f"{run.mean_steps:.1f}", f"{share:.1%} ± {error:.1%}"))
    table(("agent", "success", "mean steps", "shorter than uniform"), *rows)


def filters(folder, split):
    scenarios, steps = afield.generate("web", split, 300), []
    for scenario in scenarios:
        env = gym.make("afield/Web-v0", scenarios=[scenario])
        observation = env.reset()[0]
        for command in scenario.witness:
            steps.append((observation[observation.index("RootWebArea") :], scenario.instruction, command))
            observation = env.step(command)[0]
    rows = []
    for how in ("whole", "relevant", "similar"):
        size, kept = 0, []
        for page, goal, command in steps:
            text = page if how == "whole" else filtered(how, page, goal).text
            size += len(text)
            if aimed := re.match(r"(click|fill|select_option)\('(\d+)'(?:, (.*))?\)", command):
                kept.append(
                    f"[{aimed[2]}]" in text and (aimed[1] != "select_option" or f"option {aimed[3]}" in text)
                )
        won = afield.run(agent(folder, f'perception = "{how}"'), scenarios[:50]).success_rate
        share = size / sum(len(page) for page, _, _ in steps)
        rows.append((how, f"{share:.1%}", f"{fmean(kept):.1%} of {len(kept)}", f"{won:.0%}"))
    table(("perception", "text left", "next element kept", "planner wins"), *rows)


def search(folder, split):
    rows = []
    for world in ("household", "navigation", "web"):
        scenarios = afield.generate(world, split, 20)
        agents = (f'reasoner = "mcts"\nsearch.prior = "{prior}"' for prior in ("words", "uniform"))
        rows.append(
            (world, *(f"{afield.run(agent(folder, one), scenarios).success_rate:.0%}" for one in agents))
        )
    table(("world", "words", "uniform"), *rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["memory", "filters", "search"])
    parser.add_argument("--split", default="environment")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        globals()[arguments.what](Path(scratch), arguments.split)
