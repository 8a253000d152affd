"""The learner's row of the generalisation table: `afield train WORLD`, and then `afield evaluate WORLD`."""

import afield
from afield.cli.train import DEFAULT_EPISODES
from afield.scenarios.splits import SPLITS

from .study import print_table

WORLDS = ("household", "navigation", "web", "office")
TEST_EPISODES = 100


def success_by_split(world):
    """Train a learner with the default settings, and return its success rate and interval on each split."""
    learner = afield.train(afield.generate(world, "train", DEFAULT_EPISODES))
    report = afield.evaluate(learner, world, episodes=TEST_EPISODES, judge=0, timeout=None)
    splits = report.summary()["worlds"][world]["splits"]
    return {split: [figures["success_rate"], *figures["interval"]] for split, figures in splits.items()}


def run(study):
    rows = []
    for world in study.chosen(WORLDS):
        rates = study.measure(success_by_split, world=world)
        rows.append([world, "learner", *(_cell(*rates[split]) for split in SPLITS)])
    print_table(["world", "agent", *(f"`{split}`" for split in SPLITS)], rows)


def _cell(rate, low, high):
    return f"{rate:.0%} ({100 * low:.0f}\N{EN DASH}{100 * high:.0f})"
