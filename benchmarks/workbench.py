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


def calls_a_second(env, plays):
    """By processor time, which includes each episode's reset and verdict. The median of five rounds."""
    rates = []
    for _ in range(5):
        start = time.process_time()
        for scenario, commands in plays:
            env.reset(options={"scenario": scenario})
            for command in commands:
                env.step(command)
        rates.append(sum(len(commands) - 1 for _, commands in plays) / (time.process_time() - start))
    return median(rates)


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
    rows = [
        (name, f"{calls_a_second(env, plays):,.0f}", f"{peak_megabytes(plays):,.0f}")
        for name, plays in workloads.items()
    ]
    print()
    table(("", "tool calls a second", f"MB with {LIVE_EPISODES:,} live episodes"), *rows)


if __name__ == "__main__":
    main()
