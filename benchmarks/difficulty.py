"""Who wins each level of `difficulty`, and whether its impossible tasks give themselves away.

python benchmarks/difficulty.py [WORLD...] [--count N] [--played N] [--levels N...]
"""

import argparse
import re
from collections import Counter
from math import log
from statistics import fmean

import gymnasium as gym
import numpy as np
from timing import table

import afield
from afield.core.registry import lookup

WORLDS = ("household", "navigation", "web", "office")
FOLDS = 5
COLUMNS = (
    *("world", "level", "witness", "`oracle`", "`planner`", "`random`", "doing nothing"),
    *("impossible", "AUC", "witness length", "step limit"),
)


class Idle:
    """Does nothing. On a site, where the agent ends the episode, it says at once that it has finished."""

    def reset(self, observation, info, seed):
        self.command = "look" if "look" in info["admissible_commands"] else "send_msg_to_user('done')"

    def act(self, observation, info):
        return self.command


def success(agent, scenarios):
    return f"{afield.run(agent, scenarios).success_rate:.0%}"


def measure(world, level, count, played):
    """Return a row of the table. The agents that have no hidden knowledge play only the first scenarios."""
    scenarios = afield.generate(world, "validation", count=count, difficulty=level)
    env = gym.make(lookup(world).env_id, scenarios=scenarios[:1])
    bags, wins = [], []
    for scenario in scenarios:
        observation, info = env.reset(options={"scenario": scenario})
        bags.append(set(re.findall(r"\w+", f"{scenario.instruction} {observation}".lower())))
        for command in scenario.witness:
            *_, info = env.step(command)
        wins.append(info["success"])
    impossible = [bool(scenario.infeasible) for scenario in scenarios]
    return (
        world,
        str(level),
        f"{fmean(wins):.1%}",
        f"{afield.run('oracle', scenarios).success_rate:.1%}",
        *(success(agent, scenarios[:played]) for agent in ("planner", "random", Idle)),
        f"{fmean(impossible):.1%}",
        f"{cross_validated_auc(bags, impossible):.2f}" if any(impossible) else "",
        f"{fmean(len(scenario.witness) for scenario in scenarios):.0f}",
        f"{fmean(scenario.max_steps for scenario in scenarios):.0f}",
    )


def cross_validated_auc(bags, labels):
    """The mean area under the ROC curve of naive Bayes, each time on a fold that it did not learn from."""
    areas = []
    for fold in range(FOLDS):
        examples = list(zip(bags, labels, strict=True))
        tested = examples[fold::FOLDS]
        del examples[fold::FOLDS]
        weights = log_odds(examples)
        scores = {True: [], False: []}
        for bag, label in tested:
            scores[label].append(sum(weights.get(word, 0) for word in bag))
        differences = np.subtract.outer(scores[True], scores[False])
        areas.append(np.mean(differences > 0) + np.mean(differences == 0) / 2)
    return fmean(areas)


def log_odds(examples):
    """For each word, how much it speaks for an impossible task. Rare words are drawn towards 0."""
    positive = Counter(word for bag, label in examples if label for word in bag)
    anywhere = Counter(word for bag, _ in examples for word in bag)
    share = fmean(label for _, label in examples)
    weights = {}
    for word, count in anywhere.items():
        smoothed = (positive[word] + 1) / (count + 1 / share)
        weights[word] = log(smoothed / (1 - smoothed)) - log(share / (1 - share))
    return weights


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", default=WORLDS)
    parser.add_argument("--count", type=int, default=1000, help="scenarios of each level")
    parser.add_argument("--played", type=int, default=100, help="how many of them the other agents play")
    parser.add_argument("--levels", type=int, nargs="+", default=range(1, 6))
    given = parser.parse_args()
    table(COLUMNS)
    for world in given.worlds:
        for level in given.levels:
            print("|", " | ".join(measure(world, level, given.count, given.played)), "|", flush=True)


if __name__ == "__main__":
    main()
