"""PPO on the native vector environment, fed by any curriculum: `python examples/ppo.py --strategy ladder`.

The task is to find a key, unlock a door and reach the goal square, for a reward that comes only at the end.
It needs the torch extra: `pip install '.[torch]'` in afield's folder.
"""

import argparse
from collections.abc import Iterator
from typing import Any, NamedTuple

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
STEPS = 3_000_000  # Of training, over all slots.
MAX_STEPS = 200  # Of one episode.
TESTS = 256  # Scenarios in each measure of success.
TEST_EVERY = 50  # Rollouts.

SLOTS = 256
ROLLOUT_STEPS = 32
BANK_SIZE = 1024
REFRESH = 0.1

MINIBATCHES = 8
DISCOUNT = 0.98
GAE_LAMBDA = 0.9
CLIP_RANGE = 0.2
ENTROPY_WEIGHT = 0.01
LEARNING_RATE = 2e-3
MAX_GRADIENT_NORM = 0.5

MOVES = np.array([0, 1, 2, 3, 5])  # Left, right, forward, pick up and toggle: the task needs no others.
ACTIONS = len(MOVES)

# A cell of the view is three numbers, as in MiniGrid: its type, colour and state.
WALL, DOOR, KEY, GOAL = 2, 4, 5, 8
OPEN, CLOSED, LOCKED = 0, 1, 2
STATES = 3
FEATURES = [(WALL, 0), (DOOR, CLOSED), (DOOR, LOCKED), (DOOR, OPEN), (KEY, 0), (GOAL, 0)]
ONE_HOT_CELLS = np.zeros((256 * STATES, len(FEATURES)), np.float32)  # Its row is type * STATES + state.
for feature, (cell_type, state) in enumerate(FEATURES):
    ONE_HOT_CELLS[cell_type * STATES + state, feature] = 1


class Encoder:
    """Makes the network's input: the 7 by 7 view, the agent's last move, and a fading sum of its moves."""

    WIDTH = 7 * 7 * len(FEATURES) + 2 * ACTIONS

    def __init__(self, slots: int) -> None:
        self.last_move = np.zeros((slots, ACTIONS), np.float32)
        self.recent_moves = np.zeros((slots, ACTIONS), np.float32)

    def encode(self, observation: dict[str, Any]) -> Tensor:
        """Return a batch of observations as (slots, WIDTH) float32."""
        types, _colours, states = np.moveaxis(observation["image"].astype(np.int16), -1, 0)
        cells = ONE_HOT_CELLS.take(types * STATES + states, axis=0).reshape(len(types), -1)
        return torch.from_numpy(np.hstack([cells, self.last_move, self.recent_moves]))

    def remember(self, actions: np.ndarray, ended: np.ndarray) -> None:
        """Note each slot's action, and forget the moves of episodes that have ended."""
        self.last_move[:] = np.eye(ACTIONS)[actions]
        self.recent_moves = 0.8 * self.recent_moves + 0.4 * self.last_move
        self.last_move[ended] = 0
        self.recent_moves[ended] = 0


class Rollout(NamedTuple):
    """What the slots did in some steps. Each tensor begins with the axes (ROLLOUT_STEPS, SLOTS)."""

    inputs: Tensor
    actions: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor
    ended: Tensor
    ended_ids: list[list[str]]
    """For each step, the scenario of each episode that ended."""
    next_inputs: Tensor
    """(SLOTS, WIDTH): where the next rollout starts."""


class EpisodeScorer:
    """Scores episodes for the `plr` and `accel` strategies, by their mean positive advantage."""

    def __init__(self) -> None:
        self.totals = np.zeros(SLOTS)
        self.lengths = np.zeros(SLOTS)

    def score(self, rollout: Rollout, advantages: Tensor) -> tuple[list[str], list[float]]:
        """Return the scenario ids and the scores of the episodes that ended in a rollout."""
        ids = []
        scores = []
        for step, positive_advantages in enumerate(advantages.clamp(min=0).numpy()):
            ended = rollout.ended[step].numpy()
            self.totals += positive_advantages
            self.lengths += 1
            ids.extend(rollout.ended_ids[step])
            scores.extend(self.totals[ended] / self.lengths[ended])
            self.totals[ended] = 0
            self.lengths[ended] = 0
        return ids, scores


def network() -> nn.Module:
    """Return a new policy. Its outputs are a logit for each action, and then the value."""
    head = nn.Linear(64, ACTIONS + 1)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    return nn.Sequential(nn.Linear(Encoder.WIDTH, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), head)


def predict(policy: nn.Module, inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Return the log probability of every action, and the value."""
    output = policy(inputs)
    return output[:, :ACTIONS].log_softmax(1), output[:, ACTIONS]


def log_prob_of(actions: Tensor, log_probs: Tensor) -> Tensor:
    """Pick each row's action out of the log probabilities of all."""
    return log_probs.gather(1, actions.unsqueeze(1)).squeeze(1)


@torch.no_grad()
def act(policy: nn.Module, inputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Sample actions, and return them with their log probabilities and the values."""
    log_probs, values = predict(policy, inputs)
    cumulative = log_probs.exp().cumsum(1)[:, :-1]  # Inverse transform sampling.
    actions = (cumulative < torch.rand(len(inputs), 1)).sum(1)
    return actions, log_prob_of(actions, log_probs), values


def collect(policy: nn.Module, envs: Any, encoder: Encoder, inputs: Tensor) -> Rollout:
    """Play ROLLOUT_STEPS steps in every slot, starting from these inputs."""
    steps = []
    ended_ids = []
    for _ in range(ROLLOUT_STEPS):
        actions, log_probs, values = act(policy, inputs)
        observation, rewards, terminated, truncated, info = envs.step(MOVES[actions.numpy()])
        ended = terminated | truncated
        steps.append((inputs, actions, log_probs, values, torch.tensor(rewards).float(), torch.tensor(ended)))
        ended_ids.append(list(info["final_info"]["scenario_id"][ended]) if ended.any() else [])
        encoder.remember(actions.numpy(), ended)
        inputs = encoder.encode(observation)
    stacked = [torch.stack(tensors) for tensors in zip(*steps, strict=True)]
    return Rollout(*stacked, ended_ids=ended_ids, next_inputs=inputs)


def estimate_advantages(policy: nn.Module, rollout: Rollout) -> Tensor:
    """Return each step's advantage, by generalised advantage estimation (GAE)."""
    advantages = torch.zeros_like(rollout.values)
    _, _, next_values = act(policy, rollout.next_inputs)
    next_advantages = torch.zeros(SLOTS)
    for step in reversed(range(ROLLOUT_STEPS)):
        future = DISCOUNT * (next_values + GAE_LAMBDA * next_advantages)
        future[rollout.ended[step]] = 0
        advantages[step] = rollout.rewards[step] + future - rollout.values[step]
        next_advantages = advantages[step]
        next_values = rollout.values[step]
    return advantages


def loss(
    policy: nn.Module,
    inputs: Tensor,
    actions: Tensor,
    old_log_probs: Tensor,
    advantages: Tensor,
    returns: Tensor,
) -> Tensor:
    """Return PPO's clipped loss, with an entropy bonus and the squared error of the value."""
    log_probs, values = predict(policy, inputs)
    ratio = (log_prob_of(actions, log_probs) - old_log_probs).exp()
    objective = torch.min(ratio * advantages, ratio.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE) * advantages)
    entropy = -(log_probs.exp() * log_probs).sum(1)
    return (-objective - ENTROPY_WEIGHT * entropy + (values - returns) ** 2).mean()


def update(policy: nn.Module, optimiser: torch.optim.Optimizer, rollout: Rollout, advantages: Tensor) -> None:
    """Take a gradient step for each minibatch of a rollout."""
    returns = advantages + rollout.values
    normalised = (advantages - advantages.mean()) / (advantages.std() + 0.01)
    tensors = (rollout.inputs, rollout.actions, rollout.log_probs, normalised, returns)
    batch = [tensor.flatten(0, 1) for tensor in tensors]
    for rows in torch.randperm(SLOTS * ROLLOUT_STEPS).chunk(MINIBATCHES):
        minibatch = [tensor.index_select(0, rows) for tensor in batch]
        optimiser.zero_grad()
        loss(policy, *minibatch).backward()
        nn.utils.clip_grad_norm_(policy.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()


def train(policy: nn.Module, curriculum: Any, steps: int, seed: int) -> Iterator[tuple[int, list[str]]]:
    """Train the policy. After each rollout, yield the steps so far and the ids of the episodes that ended."""
    envs = gym.make_vec(
        "afield/Navigation-v0",
        SLOTS,
        view="tensor",
        curriculum=curriculum,  # The environment reports each outcome to it.
        bank_size=BANK_SIZE,
        refresh=REFRESH,  # Below 1, slots replay the bank, which is the curriculum's buffer.
        max_steps=MAX_STEPS,
        autoreset_mode="same_step",
    )
    optimiser = torch.optim.Adam(policy.parameters(), LEARNING_RATE, fused=True)
    encoder = Encoder(SLOTS)
    scorer = EpisodeScorer()
    observation, _ = envs.reset(seed=seed)
    inputs = encoder.encode(observation)
    steps_per_rollout = SLOTS * ROLLOUT_STEPS
    for steps_done in range(steps_per_rollout, steps + 1, steps_per_rollout):
        rollout = collect(policy, envs, encoder, inputs)
        inputs = rollout.next_inputs
        advantages = estimate_advantages(policy, rollout)
        ids, scores = scorer.score(rollout, advantages)
        curriculum.update(ids, scores=scores)
        # The learning rate falls to zero over the last third of training.
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, 3 * (1 - steps_done / steps))
        update(policy, optimiser, rollout, advantages)
        yield steps_done, ids
    envs.close()


def success_rate(policy: nn.Module, scenarios: list[afield.Scenario]) -> float:
    """Play one episode of each scenario, and return the share that were won."""
    count = len(scenarios)
    envs = gym.make_vec("afield/Navigation-v0", count, view="tensor", scenarios=scenarios)
    observation, _ = envs.reset(seed=0)
    encoder = Encoder(count)
    won = np.zeros(count, bool)
    ended = np.zeros(count, bool)
    with torch.random.fork_rng():  # So that testing leaves the training as it would have been.
        for _ in range(MAX_STEPS):
            actions, _, _ = act(policy, encoder.encode(observation))
            observation, _, terminated, truncated, info = envs.step(MOVES[actions.numpy()])
            won |= info["success"] & ~ended
            ended |= terminated | truncated
            encoder.remember(actions.numpy(), ended)
    return float(won.mean())


def main() -> None:
    """Train with the chosen strategy, and print the success on validation and then on unseen layouts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategy", default="ladder")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(arguments.seed)
    policy = network()
    validation = afield.generate("navigation", "validation", count=TESTS, **TASK)
    settings = SETTINGS.get(arguments.strategy, {})
    curriculum = afield.curriculum("navigation", arguments.strategy, seed=arguments.seed, **TASK, **settings)
    for rollouts, (steps_done, _) in enumerate(train(policy, curriculum, arguments.steps, arguments.seed)):
        if rollouts % TEST_EVERY == 0:
            print(f"{steps_done:>10,} steps: {success_rate(policy, validation):.0%} on validation")
    unseen = afield.generate("navigation", "environment", count=TESTS, **TASK)
    print(f"{success_rate(policy, unseen):.0%} on unseen layouts")


if __name__ == "__main__":
    main()
