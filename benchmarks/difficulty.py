"""Who wins each level of `difficulty`, and whether its impossible tasks give themselves away.

python benchmarks/difficulty.py agents|witnesses|tells [WORLD...] [--count N] [--levels N...]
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

WORLDS = ("household", "navigation", "web")
FOLDS = 5


class Idle:
    """Does nothing. On a site, where the agent ends the episode, it says at once that it has finished."""

    def reset(self, observation, info, seed):
        self.command = "look" if "look" in info["admissible_commands"] else "send_msg_to_user('done')"

    def act(self, observation, info):
        return self.command


def row(*cells):
    """Print a row of the last table, as soon as it is known."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def success(agent, scenarios):
    return f"{afield.run(agent, scenarios).success_rate:.1%}"


def witness_wins(env, scenario):
    env.reset(options={"scenario": scenario})
    for command in scenario.witness:
        *_, info = env.step(command)
    return info["success"]


def witnesses(worlds, levels, count):
    """Check that every scenario can be won, and say how long its solution and its step limit are."""
    table(("world", "level", "witness wins", "`oracle` wins", "impossible", "witness length", "step limit"))
    for world in worlds:
        env = gym.make(lookup(world).env_id)
        for level in levels:
            scenarios = afield.generate(world, "validation", count=count, difficulty=level)
            row(
                world,
                level,
                f"{fmean(witness_wins(env, scenario) for scenario in scenarios):.1%}",
                success("oracle", scenarios),
                f"{fmean(bool(scenario.infeasible) for scenario in scenarios):.1%}",
                f"{fmean(len(scenario.witness) for scenario in scenarios):.0f}",
                f"{fmean(scenario.max_steps for scenario in scenarios):.0f}",
            )


def agents(worlds, levels, count):
    """Play the agents that have no hidden knowledge."""
    table(("world", "level", "`planner`", "`random`", "doing nothing"))
    for world in worlds:
        for level in levels:
            scenarios = afield.generate(world, "environment", count=count, difficulty=level)
            row(world, level, *(success(agent, scenarios) for agent in ("planner", "random", Idle)))


def tells(worlds, levels, count):
    """Try to tell impossible tasks from the words of their instruction and first observation."""
    table(("world", "scenarios", "impossible", "AUC"))
    hard_levels = [level for level in levels if level >= 3]
    for world in worlds:
        env = gym.make(lookup(world).env_id)
        bags, labels = [], []
        for level in hard_levels:
            for scenario in afield.generate(world, "validation", count=count, seed=level, difficulty=level):
                observation, _ = env.reset(options={"scenario": scenario})
                bags.append(set(re.findall(r"\w+", f"{scenario.instruction} {observation}".lower())))
                labels.append(bool(scenario.infeasible))
        row(world, len(labels), sum(labels), f"{cross_validated_auc(bags, labels):.2f}")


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
    measures = {"witnesses": witnesses, "agents": agents, "tells": tells}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("worlds", nargs="*", default=WORLDS)
    parser.add_argument("--count", type=int, default=1000, help="of scenarios at each level")
    parser.add_argument("--levels", type=int, nargs="+", default=range(1, 6))
    given = parser.parse_args()
    measures[given.measure](given.worlds, given.levels, given.count)


if __name__ == "__main__":
    main()
