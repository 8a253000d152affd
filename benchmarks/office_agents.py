"""How the office's `planner` fares in each split, on the same tasks by screen and by tool.

python benchmarks/office_agents.py [--count N] [--difficulty N] [--splits SPLIT...]
"""

import argparse
import time
from statistics import fmean

from timing import table

import afield

SPLITS = ("validation", "instruction", "task", "environment", "domain")
COLUMNS = ("split", "interface", "won", "gave up", "did harm", "steps of a win", "ms an episode")


def measure(split, interface, count, difficulty):
    """Return a row of the table. The time is the processor's, for the agent and the world together."""
    scenarios = list(afield.generate("office", split, count, difficulty=difficulty, interface=interface))
    start = time.process_time()
    traces = afield.run("planner", scenarios).traces
    seconds = time.process_time() - start
    wins = [trace for trace in traces if trace.success]
    losses = [afield.blame(trace) for trace in traces if not trace.success]
    return (
        split,
        interface,
        f"{len(wins) / count:.0%}",
        f"{sum(loss.cause == 'gave up' for loss in losses) / count:.0%}",
        f"{sum(bool(loss.harm) for loss in losses) / count:.0%}",
        f"{fmean(len(trace.steps) for trace in wins):.0f}" if wins else "",
        f"{1000 * seconds / count:.0f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--difficulty", type=int, default=2)
    parser.add_argument("--splits", nargs="+", default=SPLITS)
    given = parser.parse_args()
    rows = [
        measure(split, interface, given.count, given.difficulty)
        for split in given.splits
        for interface in ("screen", "tools")
    ]
    table(COLUMNS, *rows)


if __name__ == "__main__":
    main()
