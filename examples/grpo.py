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

PROMPTS = 16
GROUP_SIZE = 8
SURE_STEPS = 12

Conversation = list[dict[str, str]]
Group = list[tuple[Conversation, float]]
"""The rollouts of one prompt, each with its advantage."""


class StandIn:
    """A stochastic policy that is sure of its first twelve steps, and may then give up at each.

    It reads the witness, as no real learner may.
    """

    def __init__(self, scenario: afield.Scenario, rng: Random) -> None:
        self.plan = scenario.witness
        self.rng = rng

    def reply(self, messages: Conversation) -> str | None:
        """Return the next command, or None to give up."""
        step = len(messages) // 2
        if step < SURE_STEPS or self.rng.random() < 0.5:
            return self.plan[step]
        return None


def rollout(env: Any, scenario: afield.Scenario, rng: Random) -> tuple[Conversation, float]:
    """Return a conversation and its reward. An episode has no randomness, so a group's starts are equal."""
    policy = StandIn(scenario, rng)
    messages = []
    observation, _ = env.reset(options={"scenario": scenario})
    while True:
        messages.append({"role": "user", "content": observation})
        command = policy.reply(messages)
        if command is None:
            return messages, 0
        messages.append({"role": "assistant", "content": command})
        observation, reward, terminated, truncated, _ = env.step(command)
        if terminated or truncated:
            return messages, reward


def batches(world: str, strategy: str, seed: int) -> Iterator[list[Group]]:
    """Yield batches without end, each with a group for every prompt."""
    curriculum = afield.curriculum(world, strategy, seed=seed)
    rng = Random(seed)
    env = gym.make(f"afield/{world.title()}-v0")
    while True:
        groups = []
        for scenario in curriculum.sample(PROMPTS):
            rollouts = [rollout(env, scenario, rng) for _ in range(GROUP_SIZE)]
            conversations, rewards = zip(*rollouts, strict=True)
            curriculum.update([scenario.id] * GROUP_SIZE, rewards)
            advantages = [(reward - fmean(rewards)) / (pstdev(rewards) or 1) for reward in rewards]
            groups.append(list(zip(conversations, advantages, strict=True)))
        yield groups


def mixed_share(groups: list[Group]) -> float:
    """Return the share of groups in which some rollouts did better than others."""
    return fmean(any(advantage for _, advantage in group) for group in groups)


def main() -> None:
    """Print, for each round, how many of its groups have something to teach."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--world", default="household")
    parser.add_argument("--strategy", default="learnability")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rounds = islice(batches(arguments.world, arguments.strategy, arguments.seed), arguments.rounds)
    for number, groups in enumerate(rounds, 1):
        # Take the gradient step on `groups` here.
        print(f"round {number}: {mixed_share(groups):.0%} of the groups have something to teach")


if __name__ == "__main__":
    main()
