"""How far afield agrees with WorkBench's recorded episodes, and the speed and memory of the office's tools.

python benchmarks/workbench.py FOLDER  (a copy of WorkBench, with transcripts.jsonl.gz)
"""

import gzip
import json
import resource
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

import gymnasium as gym
from timing import one_core, table

import afield
from afield.envs.tool_listing import spell_call

ID = "afield/Office-v0"
DONE = "send_msg_to_user('done')"
LIVE_EPISODES = 1000


def recorded(folder, scenarios):
    """Each recorded episode's source, scenario, commands and verdict."""
    by_id = {scenario.tags["id"]: scenario for scenario in scenarios}
    with gzip.open(folder / "transcripts.jsonl.gz") as file:
        for episode in map(json.loads, file):
            commands = [spell_call(step["tool"], step["arguments"]) for step in episode["steps"]]
            scenario = by_id[f"{episode['domain']}/{episode['index']}"]
            yield episode["source"].partition(":")[0], scenario, commands, episode["correct"]


def agreement(env, episodes):
    played, agreed = Counter(), Counter()
    for source, scenario, commands, is_correct in episodes:
        env.reset(options={"scenario": scenario})
        for command in commands:
            env.step(command)
        played[source] += 1
        agreed[source] += env.step(DONE)[4]["success"] == is_correct
    rows = [(source, str(played[source]), str(agreed[source])) for source in played]
    table(("recorded episodes", "count", "with WorkBench's verdict"), *rows)


def speed(env, plays):
    """Tool calls a second, and microseconds for an episode's reset and verdict. Medians of five rounds."""
    rates, overheads = [], []
    for _ in range(5):
        began = time.process_time()
        in_calls = 0
        for scenario, (*calls, message) in plays:
            env.reset(options={"scenario": scenario})
            start = time.process_time()
            for command in calls:
                env.step(command)
            in_calls += time.process_time() - start
            env.step(message)
        rates.append(sum(len(commands) - 1 for _, commands in plays) / in_calls)
        overheads.append(1e6 * (time.process_time() - began - in_calls) / len(plays))
    return median(rates), median(overheads)


def peak_megabytes(plays):
    """The process's peak memory, with so many episodes alive, each just before its last message."""
    envs = []
    for index in range(LIVE_EPISODES):
        scenario, commands = plays[index % len(plays)]
        envs.append(gym.make(ID, scenarios=[scenario]))
        envs[-1].reset()
        for command in commands[:-1]:
            envs[-1].step(command)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    one_core()
    folder = Path(sys.argv[1])
    scenarios = afield.load_scenarios(folder)
    episodes = list(recorded(folder, scenarios))
    env = gym.make(ID, scenarios=scenarios)
    agreement(env, episodes)

    by_models = [(one, [*commands, DONE]) for source, one, commands, _ in episodes if source == "model"]
    generated = afield.generate("office", count=LIVE_EPISODES, interface="tools")
    workloads = {
        "WorkBench, the models' calls": by_models,
        "generated offices, the witnesses' calls": [(one, one.witness) for one in generated],
    }
    rows = []
    for name, plays in workloads.items():
        figures = (*speed(env, plays), peak_megabytes(plays))
        rows.append((name, *(f"{figure:,.0f}" for figure in figures)))
    print()
    table(
        ("", "tool calls a second", "µs for a reset and a verdict", f"MB with {LIVE_EPISODES:,} live"), *rows
    )


if __name__ == "__main__":
    main()
