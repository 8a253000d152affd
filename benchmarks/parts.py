"""What the agents' parts are worth: memory, irrelevant memory, the page filters and tree search.

python benchmarks/parts.py memory|filters|search [--split environment]
"""

import argparse
import random
import re
import time
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory

import gymnasium as gym
from timing import table

import afield
from afield.agents.memory.store import Experience, NewEntry
from afield.agents.perception import filter_page

homes = partial(afield.generate, "household")


def agent(folder, *lines):
    (path := folder / "agent.toml").write_text("\n".join(lines))
    return path


def row(*cells):
    """Of the last table, as soon as it is known."""
    print("|", " | ".join(cells), "|", flush=True)


def memory(folder, split):
    train, tests = homes(split="train", count=200), homes(split=split, count=100)
    afield.run("planner", train, memory=folder / "homes.db")
    workshops = homes(split="domain", count=50)
    afield.run("planner", workshops, memory=folder / "workshops.db", lifelong=True)

    priors = afield.Memory(folder / "homes.db").recall("prior")
    kinds = sorted({one.about for one in priors if not one.about.startswith("a ")})
    swapped = dict(zip(kinds, random.Random(0).sample(kinds, len(kinds)), strict=True))
    drafts = (
        NewEntry(
            kind="prior",
            place="household",
            about=swapped.get(one.about, one.about),
            text=one.text,
            count=one.count,
        )
        for one in priors
    )
    afield.Memory(folder / "wrong.db").learn_episodes([Experience("shuffled", "household/train", drafts)])

    lines = [
        'priors = "uniform"',
        'priors = "built-in"',
        *(f'memory = "{name}.db"' for name in ("homes", "workshops", "wrong")),
    ]
    table(("agent", "success", "mean steps", "shorter than uniform"))
    base = None
    for line in lines:
        run = afield.run(agent(folder, line), tests)
        base = base or run
        pairs = zip(base.traces, run.traces, strict=True)
        saved = [(len(old.steps) - len(new.steps)) / base.mean_steps for old, new in pairs]
        error = 1.96 * stdev(saved) / len(saved) ** 0.5
        row(line, f"{run.success_rate:.1%}", f"{run.mean_steps:.1f}", f"{fmean(saved):.1%} ± {error:.1%}")


def filters(folder, split):
    scenarios, steps = afield.generate("web", split=split, count=300), []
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
            text = page if how == "whole" else filter_page(how, page, goal).text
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
    table(("world", "prior", "won", "processor seconds an episode", "simulations a second"))
    for world in ("household", "navigation", "web"):
        scenarios = afield.generate(world, split=split, count=20)
        afield.run("random", scenarios)  # Kernels compile off the clock.
        for prior in ("words", "uniform"):
            start = time.process_time()
            traces = afield.run(
                agent(folder, f'reasoner = "mcts"\nsearch.prior = "{prior}"'), scenarios
            ).traces
            seconds = time.process_time() - start
            made = sum(step.notes.get("simulations", 0) for trace in traces for step in trace.steps)
            won = f"{sum(trace.success for trace in traces)} of {len(traces)}"
            row(world, prior, won, f"{seconds / len(traces):.1f}", f"{made / seconds:,.0f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["memory", "filters", "search"])
    parser.add_argument("--split", default="environment")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        globals()[arguments.what](Path(scratch), arguments.split)
