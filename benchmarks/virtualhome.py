"""VirtualHome's loading, speed and snapshots, the recorded models' scores, and the built-in agents'.

python benchmarks/virtualhome.py FOLDER  (with tasks.jsonl.xz, extra-tasks.jsonl.xz and transcripts.jsonl.gz)
"""

import gzip
import json
import pickle
import resource
import sys
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import fmean, median

import gymnasium as gym
from timing import one_core, table

import afield

ID = "afield/VirtualHome-v0"
SPLITS = ("train", "validation", "task", "environment")


def recorded(folder):
    with gzip.open(folder / "transcripts.jsonl.gz") as file:
        return [
            (one["task"], one.get("models", ()), [step["action"] for step in one["steps"]])
            for one in map(json.loads, file)
        ]


def timed(work):
    """What `work` returns, over the processor's seconds that it takes."""
    start = time.process_time()
    return work() / (time.process_time() - start)


def costs(folder, episodes):
    start = time.process_time()
    tasks = afield.load_scenarios(folder / "tasks.jsonl.xz")
    seconds = time.process_time() - start
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    positions = {task.tags["id"]: position for position, task in enumerate(tasks)}
    env = gym.make(ID, scenarios=tasks)
    env.reset(seed=0)

    def replay():
        for task, _, actions in episodes:
            env.reset(options={"scenario": tasks[positions[task]]})
            for action in actions:
                env.step(action)
        return sum(len(actions) for _, _, actions in episodes)

    rng = Random(0)

    def wander():
        steps = 0
        for _ in tasks:
            _, info = env.reset()
            terminated = truncated = False
            while not (terminated or truncated):
                _, _, terminated, truncated, info = env.step(rng.choice(info["admissible_commands"]))
                steps += 1
        return steps

    first, *later = [timed(replay) for _ in range(4)]
    wandering = median(timed(wander) for _ in range(3))
    sizes = []
    for task, _, actions in episodes:
        env.reset(options={"scenario": tasks[positions[task]]})
        for action in actions:
            env.step(action)
        snapshot = env.unwrapped.snapshot()
        sizes += [len(pickle.dumps(snapshot)), len(snapshot.to_json())]
    table(
        ["VirtualHome", "measured"],
        [f"Loading {len(tasks)} tasks", f"{seconds:.1f} s, {megabytes:.0f} MB for the whole process"],
        ["Text steps a second, recorded episodes, with each task's set-up", f"{first:,.0f}"],
        ["Text steps a second, recorded episodes, once set up", f"{median(later):,.0f}"],
        ["Text steps a second, random admissible commands", f"{wandering:,.0f}"],
        ["The largest snapshot, pickled or as JSON", f"{max(sizes) / 1000:.1f} kB"],
    )
    return tasks


def models(scored, episodes):
    plans = defaultdict(dict)
    for task, names, actions in episodes:
        for name in names:
            plans[name][task] = actions
    totals = {name: afield.score_plans(scored, by_task) for name, by_task in plans.items()}
    ranked = sorted(totals.items(), key=lambda item: -item[1].successes)
    rows = [[name, str(total.successes), str(total.executable)] for name, total in ranked]
    table(["recorded plans of", f"successes of {len(scored)}", "executable"], *rows)


def agents(sets):
    rows = []
    for name, scenarios in sets.items():
        cells = [name]
        for agent in ("oracle", "planner", "random"):
            traces = afield.run(agent, scenarios).traces
            steps = fmean(len(trace.steps) for trace in traces)
            cells.append(f"{sum(trace.success for trace in traces)} of {len(traces)}, {steps:.1f} steps")
        rows.append(cells)
    table(["tasks", "`oracle`", "`planner`", "`random`"], *rows)


def main():
    folder = Path(sys.argv[1])
    one_core()
    episodes = recorded(folder)
    tasks = costs(folder, episodes)
    scored = [task for task in tasks if task.tags["scored"] == "yes"]
    print()
    models(scored, episodes)
    print()
    sets = {
        "Those that EAI scores": scored,
        "EAI's others": [task for task in tasks if task.tags["scored"] == "no"],
    }
    data = {"path": folder / "tasks.jsonl.xz", "flats": folder / "extra-tasks.jsonl.xz"}
    agents(
        sets
        | {f"Generated, `{split}`": afield.generate("virtualhome", split, 50, **data) for split in SPLITS}
    )


if __name__ == "__main__":
    main()
