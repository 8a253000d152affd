"""The planner beside Fast Downward, on competition tasks, with kernels warm.

python benchmarks/planner.py TASKS --peer PATH/TO/fast-downward.py

TASKS has a `reference.csv` with the columns domain, problem and optimal_cost, and a folder a domain.
"""

import argparse
import csv
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean

from timing import one_core, table

import afield
from afield.planners.astar_search import AStarSearch
from afield.planners.limits import LimitReached, Limits
from afield.planners.parser import read_domain, read_task
from afield.planners.search import run_in_turns
from afield.planners.solver import Solver

LIMIT, BLIND_SECONDS = 30, 1


def tasks(folder):
    with (folder / "reference.csv").open() as file:
        for row in csv.DictReader(file):
            problem = (folder / row["domain"] / f"{row['problem']}.pddl").resolve()
            own = problem.with_name(f"{row['problem']}-domain.pddl")
            yield row["optimal_cost"], (own if own.exists() else problem.with_name("domain.pddl"), problem)


def timed(work, *arguments, **named):
    start = time.perf_counter()
    return work(*arguments, **named), time.perf_counter() - start


def downward(peer, *arguments):
    """A function from the label of a figure in its log to the figure."""
    with tempfile.TemporaryDirectory() as scratch:
        log = subprocess.run([*peer, *arguments], cwd=scratch, capture_output=True, text=True).stdout
    return lambda label: float(re.findall(rf"{label} (\d+(?:\.\d+)?)", log)[-1])


def grounded(files):
    task = read_task(*files)
    return Solver(task, task.init, Limits()), task.init


def satisficing(peer, files):
    read_domain.cache_clear()
    result, total = timed(afield.plan, *files, time_limit=LIMIT)
    solver, init = grounded(files)
    _, search = timed(solver.solve, init, False, Limits(LIMIT))
    figure, their_total = timed(downward, peer, "--alias", "lama-first", *files)
    # Its search time leaves out building the heuristics, and so does ours.
    return (total, their_total), (search, figure("Search time:")), (result.cost, figure("Plan cost:"))


def blind(peer, files):
    """States expanded a second, or None where either search is over too soon to time."""
    solver, init = grounded(files)
    limits = Limits(BLIND_SECONDS)
    search = AStarSearch(
        solver.encoded.arrays, solver.relaxed, solver.encoded.state(init), limits, blind=True
    )
    with suppress(LimitReached):
        run_in_turns([search], limits)
    if (seconds := time.perf_counter() - limits.started) < 0.05:
        return None
    figure = downward(peer, *files, "--search", f"astar(blind(), max_time={BLIND_SECONDS})")
    if figure("Search time:") < 0.05:
        return None
    return search.expanded / seconds, figure("Expanded") / figure("Search time:")


def compare(name, pairs, unit="{:,.0f}"):
    ours, theirs = map(geometric_mean, zip(*pairs, strict=True))
    return f"{name}, {len(pairs)} tasks", unit.format(ours), unit.format(theirs), f"{ours / theirs:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("--peer", type=Path, required=True, help="fast-downward.py, from up-fast-downward")
    parser.add_argument("--python", default=sys.executable, help="the Python that it is installed in")
    arguments = parser.parse_args()
    peer, every = [arguments.python, arguments.peer.resolve()], list(tasks(arguments.tasks))
    one_core()
    for optimal in (False, True):
        afield.plan(*every[0][1], optimal=optimal)

    totals, searches, costs = zip(*(satisficing(peer, files) for _, files in every), strict=True)
    print(f"Solved {sum(ours is not None for ours, _ in costs)} of {len(every)}.\n")
    table(
        ("geometric mean", "afield", "Fast Downward", "ratio"),
        compare("ms to read, ground and search", [(1e3 * a, 1e3 * b) for a, b in totals], "{:.1f}"),
        compare("ms to search", [(1e3 * a, 1e3 * b) for a, b in searches], "{:.2f}"),
        compare("plan cost", [pair for pair in costs if pair[0] is not None], "{:.1f}"),
        compare("blind A* states/s", [pair for _, files in every if (pair := blind(peer, files))]),
    )
    known = [
        (int(cost), afield.plan(*files, optimal=True, time_limit=LIMIT).cost) for cost, files in every if cost
    ]
    right, wrong = sum(a == b for a, b in known), sum(b not in (a, None) for a, b in known)
    print(f"\nOptimal: the reference cost on {right} of {len(known)}, and another cost on {wrong}.")


if __name__ == "__main__":
    main()
