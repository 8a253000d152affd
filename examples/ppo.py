"""PPO on the native vector environment, fed by any curriculum: `python examples/ppo.py --strategy ladder`.

The task is to find a key, unlock a door and reach the goal square, for a reward that comes only at the end.
It needs the torch extra: `pip install '.[torch]'` in afield's folder.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

import afield

TASK = {"domains": "rooms", "size": (13, 17), "rooms": (2, 4), "locks": 1, "clutter": 0, "tasks": "reach"}
RUNGS = [
    {"size": (6, 8), "rooms": 1, "locks": 0},
    {"size": 9, "rooms": 2, "locks": (0, 1)},
    {"size": (9, 10), "rooms": 2},
    {"size": (10, 13), "rooms": (2, 3)},
    {},
]
SETTINGS = {"ladder": {"rungs": RUNGS, "window": 1000}}
STEPS, MAX_STEPS, SLOTS, ROLLOUT, BANK, REFRESH = 3_000_000, 200, 256, 32, 1024, 0.1
TESTS = 256
MOVES = np.array([0, 1, 2, 3, 5])  # Left, right, forward, pick up and toggle: the task needs no others.
ACTIONS = len(MOVES)
MINIBATCHES, DISCOUNT, TRACE, CLIP, ENTROPY, RATE = 8, 0.98, 0.9, 0.2, 0.01, 2e-3

# MiniGrid's type and state of a cell, as: wall, closed door, locked door, open door, key, goal.
CELLS = np.zeros((256 * 3, 6), np.float32)
for feature, (kind, state) in enumerate([(2, 0), (4, 1), (4, 2), (4, 0), (5, 0), (8, 0)]):
    CELLS[kind * 3 + state, feature] = 1


class Memory:
    """What the network is shown: the view, and fading traces of the agent's own moves."""

    WIDTH = 7 * 7 * 6 + 2 * ACTIONS

    def __init__(self, slots: int) -> None:
        self.moves = np.zeros((slots, 2, ACTIONS), np.float32)

    def see(self, observation: dict[str, Any]) -> Tensor:
        image, slots = observation["image"].astype(np.int16), len(self.moves)
        cells = CELLS.take(image[..., 0] * 3 + image[..., 2], axis=0)
        return torch.from_numpy(np.hstack([cells.reshape(slots, -1), self.moves.reshape(slots, -1)]))

    def note(self, actions: Any, ended: Any) -> None:
        self.moves[:, 0] = np.eye(ACTIONS)[actions]
        self.moves[:, 1] = 0.8 * self.moves[:, 1] + 0.4 * self.moves[:, 0]
        self.moves[ended] = 0


def network() -> nn.Module:
    """Its outputs are a logit for each action, and then the value."""
    last = nn.Linear(64, ACTIONS + 1)
    nn.init.zeros_(last.weight), nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(Memory.WIDTH, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), last)


@torch.no_grad()
def act(policy: nn.Module, seen: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Actions, their log probabilities, and values."""
    output = policy(seen)
    logs = output[:, :-1].log_softmax(1)
    actions = (logs.exp().cumsum(1)[:, :-1] < torch.rand(len(seen), 1)).sum(1)
    return actions, logs.gather(1, actions[:, None])[:, 0], output[:, -1]


def train(policy: nn.Module, curriculum: Any, steps: int, seed: int) -> Iterator[tuple[int, list[str]]]:
    """After each rollout, yields the steps so far and the ids of the episodes that ended."""
    envs = gym.make_vec(
        "afield/Navigation-v0",
        SLOTS,
        view="tensor",
        curriculum=curriculum,  # The environment reports each outcome to it.
        bank_size=BANK,
        refresh=REFRESH,  # Below 1, slots replay the bank, which is much faster than generating.
        max_steps=MAX_STEPS,
        autoreset_mode="same_step",
    )
    optimiser, memory = torch.optim.Adam(policy.parameters(), RATE, fused=True), Memory(SLOTS)
    seen = memory.see(envs.reset(seed=seed)[0])
    gains, lengths = np.zeros(SLOTS), np.zeros(SLOTS)
    for done in range(SLOTS * ROLLOUT, steps + 1, SLOTS * ROLLOUT):
        rollout, endings = [], []
        for _ in range(ROLLOUT):
            actions, logs, values = act(policy, seen)
            observation, rewards, terminated, truncated, info = envs.step(MOVES[actions.numpy()])
            ended = terminated | truncated
            going = torch.tensor(~ended)
            rollout.append((seen, actions, logs, values, torch.tensor(rewards).float(), going))
            endings.append((ended, info["final_info"]["scenario_id"][ended] if ended.any() else []))
            memory.note(actions.numpy(), ended)
            seen = memory.see(observation)
        inputs, actions, logs, values, rewards, going = map(torch.stack, zip(*rollout, strict=True))

        advantages, running, following = torch.zeros_like(values), 0.0, act(policy, seen)[2]
        for step in reversed(range(ROLLOUT)):
            future = DISCOUNT * going[step] * (following + TRACE * running)
            advantages[step] = running = rewards[step] + future - values[step]
            following = values[step]

        # An episode's score, for `plr` and `accel`, is its mean positive advantage.
        ids, scores = [], []
        for gain, (ended, finished) in zip(advantages.clamp(min=0).numpy(), endings, strict=True):
            gains, lengths = gains + gain, lengths + 1
            ids.extend(finished), scores.extend(gains[ended] / lengths[ended])
            gains[ended] = lengths[ended] = 0
        curriculum.update(ids, scores=scores)

        optimiser.param_groups[0]["lr"] = RATE * min(1, 3 * (1 - done / steps))
        scaled = (advantages - advantages.mean()) / (advantages.std() + 0.01)
        batch = [part.flatten(0, 1) for part in (inputs, actions, logs, scaled, advantages + values)]
        for rows in torch.randperm(SLOTS * ROLLOUT).chunk(MINIBATCHES):
            optimiser.zero_grad()
            loss(policy, *(part.index_select(0, rows) for part in batch)).backward()
            nn.utils.clip_grad_norm_(policy.parameters(), 0.5)
            optimiser.step()
        yield done, ids
    envs.close()


def loss(
    policy: nn.Module, seen: Tensor, actions: Tensor, old: Tensor, advantages: Tensor, returns: Tensor
) -> Tensor:
    output = policy(seen)
    logs = output[:, :-1].log_softmax(1)
    ratio = (logs.gather(1, actions[:, None])[:, 0] - old).exp()
    gain = torch.min(ratio * advantages, ratio.clamp(1 - CLIP, 1 + CLIP) * advantages)
    entropy = -(logs.exp() * logs).sum(1)
    return (-gain - ENTROPY * entropy + (output[:, -1] - returns) ** 2).mean()


def success_rate(policy: nn.Module, scenarios: list[afield.Scenario]) -> float:
    """Of one episode in each scenario."""
    count = len(scenarios)
    envs = gym.make_vec("afield/Navigation-v0", count, view="tensor", scenarios=scenarios)
    observation, memory, won = envs.reset(seed=0)[0], Memory(count), np.zeros(count, bool)
    over = won.copy()
    with torch.random.fork_rng():  # So that testing leaves the training as it would have been.
        for _ in range(MAX_STEPS):
            actions = act(policy, memory.see(observation))[0].numpy()
            observation, _, terminated, truncated, info = envs.step(MOVES[actions])
            won |= info["success"] & ~over
            over |= terminated | truncated
            memory.note(actions, over)
    return float(won.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategy", default="ladder")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(given.seed)
    policy, validation = network(), afield.generate("navigation", "validation", count=TESTS, **TASK)
    settings = SETTINGS.get(given.strategy, {})
    curriculum = afield.curriculum("navigation", given.strategy, seed=given.seed, **TASK, **settings)
    for rollouts, (done, _) in enumerate(train(policy, curriculum, given.steps, given.seed)):
        if rollouts % 50 == 0:
            print(f"{done:>10,} steps: {success_rate(policy, validation):.0%} on validation")
    unseen = afield.generate("navigation", "environment", count=TESTS, **TASK)
    print(f"{success_rate(policy, unseen):.0%} on unseen layouts")


if __name__ == "__main__":
    main()
