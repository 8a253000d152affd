"""The gap against the number of training layouts.

In each world, the built-in learner is trained on a fixed number of episodes, drawn from 1, 10, 100, 1,000 or
unlimited layouts. It then plays new scenarios of `train`, and of `environment`. Each seed has other layouts.
"""

from functools import lru_cache

import afield

from . import plots
from .study import SEEDS, over_seeds, print_table

WORLDS = {
    "household": {"training_episodes": 400, "test_episodes": 50},
    "navigation": {"training_episodes": 400, "test_episodes": 50, "size": (11, 13)},
    "web": {"training_episodes": 300, "test_episodes": 40},
    "office": {"training_episodes": 200, "test_episodes": 40},
}
"""How many episodes each learner is trained on and plays of each split, and any parameters of the generator.

The grids of difficulty 1 are so small that there are fewer than 1,000 of them, so these are larger.
"""
RENAMING_WORLDS = ("web", "office")
"""The worlds whose `environment` split also calls things by names that no training layout has."""
FAMILIAR = "new layouts, known names"
"""In those worlds, a third test: `validation` with unlimited layouts, which are new but for their names."""
DIFFICULTY = 1
LAYOUTS = (1, 10, 100, 1000, None)
_LAYOUTS_BETWEEN_SEEDS = 100_000


def success_rates(world, layouts, seed, training_episodes, test_episodes, **parameters):
    """Train a learner, and return its success on each test."""
    parameters["difficulty"] = DIFFICULTY
    drawn = {"layouts": layouts, "first_layout": seed * _LAYOUTS_BETWEEN_SEEDS}
    # One list has no scenario twice, so the learner is not tested on any that it was trained on.
    scenarios = afield.generate(
        world, "train", training_episodes + test_episodes, seed, **parameters, **drawn
    )
    learner = afield.train(scenarios[:training_episodes], seed=seed)
    tests = {"train": scenarios[training_episodes:], **new_layouts(world, seed, test_episodes, **parameters)}
    return {name: afield.run(learner, played, seed=seed).success_rate for name, played in tests.items()}


@lru_cache(len(SEEDS))
def new_layouts(world, seed, count, **parameters):
    """Return a seed's tests on new layouts, which are the same however many its learner was trained on."""
    splits = {"environment": "environment"}
    if world in RENAMING_WORLDS:
        splits[FAMILIAR] = "validation"
    return {
        name: afield.generate(world, split, count, seed, layouts=None, **parameters)
        for name, split in splits.items()
    }


def run(study):
    worlds = study.chosen(WORLDS)
    results = {}
    for world in worlds:
        for layouts in LAYOUTS:
            results[world, layouts] = [
                study.measure(success_rates, world=world, layouts=layouts, seed=seed, **WORLDS[world])
                for seed in SEEDS
            ]
    print_results(worlds, results)
    if worlds == list(WORLDS):
        draw(results)


def intervals(results, world, test):
    """Return the success on one test, for each number of layouts."""
    return [over_seeds(rates[test] for rates in results[world, layouts]) for layouts in LAYOUTS]


def labels():
    return [f"{layouts:,}" if layouts else "unlimited" for layouts in LAYOUTS]


def print_results(worlds, results):
    rows = []
    for world in worlds:
        for test in results[world, None][0]:
            rows.append([world, test, *(rate.percent() for rate in intervals(results, world, test))])
        gaps = [
            over_seeds(rates["train"] - rates["environment"] for rates in results[world, layouts])
            for layouts in LAYOUTS
        ]
        rows.append([world, "gap", *(gap.percent() for gap in gaps)])
    print_table(["world", "success (%), by training layouts", *labels()], rows)


def draw(results):
    figure, panels = plots.panels(list(WORLDS), "training layouts")
    ticks = [*labels()[:-1], "\N{INFINITY}"]
    for world, axes in zip(WORLDS, panels, strict=True):
        for test in results[world, None][0]:
            plots.curve(axes, ticks, intervals(results, world, test), test)
    plots.save(figure, "gap")
