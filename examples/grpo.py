"""Forms GRPO's groups from identical starts: `python examples/grpo.py --strategy learnability`.

A group whose rollouts all win or all lose has no advantages, and so teaches nothing. Put your own model in
place of `StandIn`, and your gradient step where the comment says.
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from random import Random
from statistics import fmean, pstdev
from typing import Any

import gymnasium as gym

import afield

PROMPTS, GROUP = 16, 8


class StandIn:
    """A stochastic policy that is sure of its first twelve steps, and may then give up at each.

    It reads the witness, as no real learner may.
    """

    def __init__(self, scenario: afield.Scenario, random: Random) -> None:
        self.plan, self.random = scenario.witness, random

    def reply(self, messages: list[dict[str, str]]) -> str | None:
        step = len(messages) // 2
        return self.plan[step] if step < 12 or self.random.random() < 0.5 else None


def rollout(env: Any, scenario: afield.Scenario, random: Random) -> tuple[list[dict[str, str]], float]:
    """A conversation and its reward. An episode has no chance of its own, so a group's starts are equal."""
    policy, messages = StandIn(scenario, random), []
    observation, _ = env.reset(options={"scenario": scenario})
    while True:
        messages.append({"role": "user", "content": observation})
        if (command := policy.reply(messages)) is None:
            return messages, 0
        messages.append({"role": "assistant", "content": command})
        observation, reward, terminated, truncated, _ = env.step(command)
        if terminated or truncated:
            return messages, reward


def batches(world: str, strategy: str, seed: int) -> Iterator[list[list[tuple[Any, float]]]]:
    """Without end: for each prompt, a group of conversations with their advantages."""
    curriculum, random = afield.curriculum(world, strategy, seed=seed), Random(seed)
    env = gym.make(f"afield/{world.title()}-v0")
    while True:
        groups = []
        for scenario in curriculum.sample(PROMPTS):
            chats, rewards = zip(*(rollout(env, scenario, random) for _ in range(GROUP)), strict=True)
            curriculum.update([scenario.id] * GROUP, rewards)
            advantages = [(reward - fmean(rewards)) / (pstdev(rewards) or 1) for reward in rewards]
            groups.append(list(zip(chats, advantages, strict=True)))
        yield groups


def mixed_share(groups: list[list[tuple[Any, float]]]) -> float:
    return fmean(any(advantage for _, advantage in group) for group in groups)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", default="household")
    parser.add_argument("--strategy", default="learnability")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    for number, groups in enumerate(islice(batches(given.world, given.strategy, given.seed), given.rounds)):
        # Take the gradient step on `groups` here.
        print(f"round {number + 1}: {mixed_share(groups):.0%} of the groups have something to teach")


if __name__ == "__main__":
    main()
