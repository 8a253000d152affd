"""Measures the instrument: `memory [EPISODES [REPEATS]]` in a long run, or the intervals' `coverage`."""

import resource
import sys
import tempfile
from itertools import product

import numpy as np

import afield
from afield.evaluation.analysis.intervals import (
    ClusteredSample,
    newcombe_interval,
    paired_t_interval,
    wilson_interval,
)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def memory(episodes: int = 100_000, repeats: int = 1) -> None:
    played = 0

    def idle(observation: str) -> str:
        nonlocal played
        played += 1
        if played % (episodes // 10) == 0:
            print(f"{played:>8,} episodes: {peak_megabytes():.0f} MB", flush=True)
        return "look"

    splits = ["validation", "instruction", "task", "environment"]
    with tempfile.TemporaryDirectory() as out:
        afield.evaluate(
            idle,
            "household",
            episodes=episodes // 4 // repeats,
            repeats=repeats,
            timeout=None,
            splits=splits,
            max_steps=1,
            judge=0,
            rooms=1,
            out=out,
        )
    print(f"with the report: {peak_megabytes():.0f} MB")


def coverage(trials: int = 2000) -> None:
    random = np.random.default_rng(0)
    print("layouts | episodes each | correlation | rate | covers: rate | paired gap | unpaired gap")
    for (layouts, each, likeness), truth in product(
        [(100, 1, 0), (40, 8, 0.5), (12, 20, 0.3), (4, 33, 0.1)], [0.5, 0.9, 0.97]
    ):
        scale, covered = 1 / likeness - 1 if likeness else 1e9, []
        for _ in range(trials):
            first, second = (
                random.binomial(each, random.beta(mean * scale, (1 - mean) * scale, layouts))
                for mean in (truth, truth - 0.2)
            )
            one, other, apart = (
                ClusteredSample(
                    (each, each, *row) for row in zip(*np.unique(wins, return_counts=True), strict=True)
                )
                for wins in (first, second, first - second)
            )
            found = (
                (wilson_interval(one), truth),
                (paired_t_interval(apart), 0.2),
                (newcombe_interval(one, other), 0.2),
            )
            covered.append(
                [estimate["interval"][0] <= true <= estimate["interval"][1] for estimate, true in found]
            )
        print(layouts, each, likeness, truth, *(f"{share:.1%}" for share in np.mean(covered, 0)), sep=" | ")


if __name__ == "__main__":
    {"memory": memory, "coverage": coverage}[sys.argv[1]](*map(int, sys.argv[2:]))
