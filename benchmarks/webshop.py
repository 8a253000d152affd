"""WebShop's speed on its recorded episodes, its memory, how its loading grows, and the planner's score.

python benchmarks/webshop.py FOLDER  (with WebShop's two files and transcripts.jsonl.gz)
"""

import gzip
import json
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

import gymnasium as gym
from timing import floor, one_core, rate, table

import afield

ID = "afield/WebShop-v0"
STATED_STEPS = 30
"""The real WebShop's steps a second, as measured when the episodes were recorded."""


def recorded(folder):
    with gzip.open(folder / "transcripts.jsonl.gz") as file:
        return [(one["session"], [step["action"] for step in one["steps"]]) for one in map(json.loads, file)]


def speeds(folder):
    """Steps a second, resets included, each time with the floor's just after."""
    env, episodes = gym.make(ID, scenarios=afield.from_webshop(folder)), recorded(folder)
    env.reset()

    def work():
        env.unwrapped.scenario.shop.search.cache_clear()  # Else only the first round would rank anything.
        for session, actions in episodes:
            env.reset(seed=session)
            for action in actions:
                env.step(action)
        return sum(len(actions) for _, actions in episodes)

    return [(rate(work, rounds=1, seconds=1), floor()) for _ in range(3)]


def megabytes(folder):
    """The whole process's peak, with 1,000 environments that each have all goals and are in mid-episode."""
    goals, episodes = afield.from_webshop(folder), recorded(folder)
    envs = [gym.make(ID, scenarios=goals) for _ in range(1000)]
    for number, env in enumerate(envs):
        env.reset(seed=number)
        for action in episodes[number % len(episodes)][1][:-1]:
            env.step(action)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def enlarge(folder, times, out):
    """Copies of each product, with an asin and a word of their own."""
    products, notes = (
        json.loads(next(folder.glob(f"items_{name}*.json")).read_bytes()) for name in ("shuffle", "ins")
    )
    copies = [
        (f"{copy:03}{place:07}", product) for copy in range(times) for place, product in enumerate(products)
    ]
    listings = [product | {"asin": asin, "name": f"{product['name']} m{asin}"} for asin, product in copies]
    (out / "items_shuffle.json").write_text(json.dumps(listings))
    (out / "items_ins_v2.json").write_text(
        json.dumps({asin: notes[product["asin"]] for asin, product in copies})
    )


def loading(folder):
    """Seconds to read the files, make every goal and answer a first search; the goals; and the peak MB."""
    from afield.envs.webshop.search_index import SearchIndex

    afield.from_webshop, SearchIndex.of_documents(["imports"], ["and kernels"]).rank("do not count")
    start = time.process_time()
    goals = afield.load_scenarios(folder)
    goals[0].shop.search("socks")
    return time.process_time() - start, len(goals), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    one_core()
    folder = Path(sys.argv[1])
    rounds = apart(speeds, folder)
    steps, share = median(ours for ours, _ in rounds), median(ours / least for ours, least in rounds)
    rows = [
        (
            "The recorded episodes, with resets and every search ranked afresh",
            f"{steps:,.0f} steps/s: {share:.1%} of the floor, {steps / STATED_STEPS:,.0f} times WebShop's",
        ),
        ("1,000 live environments: the whole process's peak", f"{apart(megabytes, folder):.0f} MB"),
    ]
    for times in (1, 100):
        with TemporaryDirectory() as out:
            apart(enlarge, folder, times, Path(out))
            seconds, goals, peak = apart(loading, Path(out))
        rows.append(
            (
                f"Loading {times * 1000:,} products and {goals:,} goals, and a first search",
                f"{seconds:.1f} s, {peak:,.0f} MB",
            )
        )
    run = afield.run("planner", afield.from_webshop(folder, split="test"))
    score = fmean(trace.steps[-1].reward for trace in run.traces)
    rows.append(
        (
            "`planner` on the 500 test goals",
            f"{run.success_rate:.1%} won, score {score:.3f}, {run.mean_steps:.1f} steps",
        )
    )
    table(("measure", "result"), *rows)
