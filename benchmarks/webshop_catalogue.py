"""How long a catalogue of WebShop's full size takes to index and to open, and the memory that it needs.

python benchmarks/webshop_catalogue.py FOLDER [PRODUCTS]  (with WebShop's two files and transcripts.jsonl.gz)

The catalogue is made of copies of the 1,000 real products, each with an asin and a word of its own. One in a
hundred has a goal in the form that people's goals have. At full size it needs 8 GB of temporary disk.
"""

import gzip
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

FULL_SIZE = 1_181_436
HUMAN_GOAL_EVERY = 97
QUERIES = 200


def write_catalogue(source, count, out):
    products = json.loads((source / "items_shuffle_1000.json").read_bytes())
    notes = json.loads((source / "items_ins_v2_1000.json").read_bytes())
    instructed = [product for product in products if notes[product["asin"]].get("instruction_attributes")]
    attributes, human_goals = {}, {}
    with (out / "items_shuffle.json").open("w") as file:
        for number in range(count):
            has_human_goal = number % HUMAN_GOAL_EVERY == 0
            pool = instructed if has_human_goal else products
            product, asin = pool[number % len(pool)], f"B{number:09}"
            file.write(", " if number else "[")
            file.write(json.dumps(product | {"asin": asin, "name": f"{product['name']} m{asin}"}))
            attributes[asin] = notes[product["asin"]]
            if has_human_goal:
                options = (product["customization_options"] or {}).values()
                values = [option[0]["value"].lower() for option in options if option]
                human_goals[asin] = [attributes[asin] | {"instruction_options": values}]
        file.write("]")
    (out / "items_ins_v2.json").write_text(json.dumps(attributes))
    (out / "items_human_ins.json").write_text(json.dumps(human_goals))


def open_adapter(folder):
    """`WebAgentTextEnv`, with every synthetic goal. Returns its `step`."""
    from afield.integrations.webshop import WebAgentTextEnv

    env = WebAgentTextEnv("text", folder, on_disk=True)
    return env.step, len(env.server.goals)


def open_scenarios(folder):
    """`gym.make`, with people's goals as scenarios. Returns its `step`."""
    import gymnasium as gym

    import afield

    goals = afield.from_webshop(folder, human_goals=True, on_disk=True)
    env = gym.make("afield/WebShop-v0", scenarios=goals, max_steps=10 * QUERIES)
    env.reset()
    return env.step, len(goals)


def measure(way, folder, source):
    """In a process of its own: open the catalogue, then search and open a result many times."""
    import psutil

    step, goal_count = {"adapter": open_adapter, "scenarios": open_scenarios}[way](folder)
    step("search[socks]")
    opening = time.process_time()  # It counts from the process's start, so it includes the imports.
    with gzip.open(Path(source, "transcripts.jsonl.gz")) as file:
        actions = [turn["action"] for episode in map(json.loads, file) for turn in episode["steps"]]
    searches = list(dict.fromkeys(action for action in actions if action.startswith("search[")))[:QUERIES]
    start = time.process_time()
    for search in searches:
        step(search)
    per_search = (time.process_time() - start) / len(searches)
    memory = psutil.Process().memory_info()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    own = (memory.rss - memory.shared) / 2**20
    print(f"{goal_count:,} | {opening:.1f} s | {1000 * per_search:.0f} ms | {peak:,.0f} MB | {own:,.0f} MB")


def apart(*arguments, **variables):
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.check_output(command, env=os.environ | variables, text=True).strip()


def main(source, count=FULL_SIZE):
    with TemporaryDirectory() as out:
        apart("--write", source, count, out)
        cache = Path(out, "cache")
        print("| way | goals | CPU to a first search | a search | peak resident | not shared |")
        print("|---|---|---|---|---|---|")
        for way in ("adapter", "scenarios"):
            for occasion in ("first", "again"):
                figures = apart("--measure", way, out, source, AFIELD_CACHE=str(cache))
                print(f"| {way}, {occasion} | {figures} |", flush=True)
        products = Path(out, "items_shuffle.json").stat().st_size
        index = sum(file.stat().st_size for file in cache.rglob("*"))
        print(f"\n{int(count):,} products: {products / 1e9:.2f} GB of JSON, {index / 1e9:.2f} GB of index.")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--write", source, count, out]:
            write_catalogue(Path(source), int(count), Path(out))
        case ["--measure", *arguments]:
            measure(*arguments)
        case arguments:
            main(*arguments)
