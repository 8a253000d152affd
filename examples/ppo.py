"""Recurrent PPO on the native vector environment, fed by any curriculum: `python examples/ppo.py`.

The task is to find a key, unlock a door and reach the goal square, for a reward that comes only at the end.
The policy has a memory and reads the mission, so `TASK` can be changed to other missions.
It needs the torch extra: `pip install '.[torch]'` in afield's folder.
"""

import argparse
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import torch
from torch import Tensor, nn

import afield

TASK = {"domains": "rooms", "size": (13, 17), "rooms": (2, 4), "locks": 1, "clutter": 0, "tasks": "reach"}
MOVES = (0, 1, 2, 3, 5)  # Left, right, forward, pick up and toggle: this task needs no others.
STEPS = 1_500_000  # Of training, over all slots.
MAX_STEPS = 200  # Of one episode.
TESTS = 256  # Scenarios in each measure of success.
TEST_EVERY = 50  # Rollouts.

SLOTS = 256
ROLLOUT_STEPS = 16
MINIBATCHES = 4
HIDDEN = 64
MEMORY = 16
DISCOUNT = 0.98
GAE_LAMBDA = 0.9
CLIP_RANGE = 0.2
ENTROPY_WEIGHT = 0.01
LEARNING_RATE = 2e-3
MAX_GRADIENT_NORM = 0.5

ACTIONS = 7
CLAUSES, VERBS, SIDES = 4, 4, 4  # Of a mission. See "Tensor" in docs/navigation.md.

# A cell of the view is three numbers, as in MiniGrid: its type, colour and state.
WALL, DOOR, KEY, BALL, BOX, GOAL, LAVA, FIRST_FURNITURE = 2, 4, 5, 6, 7, 8, 9, 11
OPEN, CLOSED, LOCKED = 0, 1, 2
PLANES = 8


def encode(observation: dict[str, Any], last_actions: np.ndarray) -> Tensor:
    """Return the policy's input, (slots, INPUTS) of 0 and 1: the view, the mission and the last action.

    The view is a 7 by 7 plane for each kind of cell. Two more planes mark what the mission names, so that
    what is learned about a red ball holds for a blue key.
    """
    slots = len(last_actions)
    types, colours, states = observation["image"].reshape(slots, -1, 3).transpose(2, 0, 1).copy()
    clauses = observation["mission"].reshape(slots, CLAUSES, -1)

    def cells_like(description: np.ndarray) -> np.ndarray:
        kind, colour = description[:, :1], description[:, 1:2]  # The kind 0 is none, and the colour 0 is any.
        return (kind > 0) & (types == kind) & ((colour == 0) | (colours + 1 == colour))

    is_door = types == DOOR
    planes = [
        (types == WALL) | (types == LAVA),
        is_door & (states == OPEN),
        is_door & (states == CLOSED),
        is_door & (states == LOCKED),
        types == KEY,
        (types == BALL) | (types == BOX) | (types >= FIRST_FURNITURE),
        (types == GOAL) | cells_like(clauses[:, 0, 2:4]),  # What to head for first.
        cells_like(clauses[:, 0, 5:7])
        | cells_like(clauses[:, 1, 2:4]),  # Where to put it, or the next thing.
    ]
    verbs = (clauses[:, :, 1, None] == np.arange(1, VERBS + 1)).reshape(slots, -1)
    side = clauses[:, 0, 4, None] == np.arange(1, SIDES + 1)
    last_action = last_actions[:, None] == np.arange(ACTIONS)
    return torch.from_numpy(np.hstack([*planes, verbs, side, last_action]).view(np.uint8))


class Policy(nn.Module):
    """Chooses among `moves`, from what it sees and what it remembers.

    The memory is a minimal GRU (Feng and others, 2024). Its gates read only the input, which makes it several
    times cheaper than a GRU.
    """

    INPUTS = 7 * 7 * PLANES + CLAUSES * VERBS + SIDES + ACTIONS

    def __init__(self, moves: Sequence[int] = MOVES) -> None:
        super().__init__()
        self.is_allowed = torch.tensor([action in moves for action in range(ACTIONS)])
        self.reader = nn.Sequential(nn.Linear(self.INPUTS, HIDDEN), nn.ReLU())
        self.gate = nn.Sequential(nn.Linear(HIDDEN, MEMORY), nn.Sigmoid())
        self.candidate = nn.Linear(HIDDEN, MEMORY)
        self.mixer = nn.Sequential(nn.Linear(HIDDEN + MEMORY, HIDDEN), nn.ReLU())
        self.head = nn.Linear(HIDDEN, ACTIONS + 1)
        self.gate[0].bias.data = torch.linspace(-3, 1, MEMORY)  # Memories start out lasting 1 to 20 steps.
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, inputs: Tensor, masks: Tensor, starts: Tensor, memory: Tensor) -> tuple[Tensor, ...]:
        """Return every action's log probability, the values, and the memory after the last step.

        Args:
            inputs: (steps, slots, INPUTS).
            masks: (steps, slots, ACTIONS), true for the actions that would have an effect.
            starts: (steps, slots), true where an episode starts, which clears the memory.
            memory: (slots, MEMORY), from before the first step.
        """
        features = self.reader(inputs.float())
        gates = self.gate(features)
        kept = (1 - gates) * ~starts.unsqueeze(2)
        written = gates * self.candidate(features)
        memories = []
        for step_kept, step_written in zip(kept, written, strict=True):
            memory = step_kept * memory + step_written
            memories.append(memory)
        output = self.head(self.mixer(torch.cat([features, torch.stack(memories)], 2)))
        logits = output[..., :ACTIONS].masked_fill(~(masks & self.is_allowed), -30)
        return logits.log_softmax(2), output[..., ACTIONS], memory


def new_policy(seed: int, moves: Sequence[int] = MOVES) -> Policy:
    """Seed torch, and return an untrained policy."""
    torch.set_num_threads(1)  # The network is too small to gain from more.
    torch.manual_seed(seed)
    return Policy(moves)


class Rollout(NamedTuple):
    """What the slots did. Each tensor begins with the axes (steps, slots), or for one step with (slots,)."""

    inputs: Tensor
    masks: Tensor
    starts: Tensor
    actions: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor
    ended: Tensor


class Player:
    """Plays a policy in a vector environment, and keeps each slot's memory from step to step."""

    def __init__(self, policy: Policy, envs: Any, seed: int) -> None:
        self.policy = policy
        self.envs = envs
        self.rng = np.random.default_rng(seed)
        self.memory = torch.zeros(envs.num_envs, MEMORY)
        observation, info = envs.reset(seed=seed)
        self._see(observation, info, np.zeros(envs.num_envs), ended=np.ones(envs.num_envs, bool))

    def _see(self, observation: Any, info: Any, actions: np.ndarray, ended: np.ndarray) -> None:
        self.inputs = encode(observation, np.where(ended, -1, actions))
        self.masks = torch.from_numpy(info["action_mask"].astype(bool))
        self.starts = torch.from_numpy(ended)

    @torch.no_grad()
    def predict(self) -> tuple[Tensor, Tensor, Tensor]:
        """Return the policy's log probabilities, values and memory for the present observations."""
        log_probs, values, memory = self.policy(
            self.inputs[None], self.masks[None], self.starts[None], self.memory
        )
        return log_probs[0], values[0], memory

    def step(self) -> tuple[Rollout, Any]:
        """Sample and take an action in each slot. Return the step, and the environment's `info`."""
        seen = (self.inputs, self.masks, self.starts)
        log_probs, values, self.memory = self.predict()
        # Sample by the Gumbel-max trick.
        actions = (log_probs.numpy() + self.rng.gumbel(size=log_probs.shape)).argmax(1)
        observation, rewards, terminated, truncated, info = self.envs.step(actions)
        self._see(observation, info, actions, ended=terminated | truncated)
        taken = torch.from_numpy(actions)
        outcome = (torch.from_numpy(rewards.astype(np.float32)), self.starts)
        return Rollout(*seen, taken, log_prob_of(taken, log_probs), values, *outcome), info


class EpisodeScorer:
    """Scores episodes for the `plr` and `accel` strategies, by their mean positive advantage."""

    def __init__(self) -> None:
        self.totals = np.zeros(SLOTS)
        self.lengths = np.zeros(SLOTS)

    def score(self, rollout: Rollout, infos: list[Any], advantages: Tensor) -> tuple[list[str], list[float]]:
        """Return the scenario ids and the scores of the episodes that ended in a rollout."""
        ids = []
        scores = []
        for step, ended in enumerate(rollout.ended.numpy()):
            self.totals += advantages[step].clamp(min=0).numpy()
            self.lengths += 1
            if ended.any():
                ids.extend(infos[step]["final_info"]["scenario_id"][ended])
                scores.extend(self.totals[ended] / self.lengths[ended])
                self.totals[ended] = 0
                self.lengths[ended] = 0
        return ids, scores


def log_prob_of(actions: Tensor, log_probs: Tensor) -> Tensor:
    """Pick each action's log probability out of those of all actions."""
    return log_probs.gather(-1, actions.unsqueeze(-1)).squeeze(-1)


def estimate_advantages(rollout: Rollout, next_values: Tensor) -> Tensor:
    """Return each step's advantage, by generalised advantage estimation (GAE)."""
    advantages = torch.zeros_like(rollout.values)
    next_advantages = torch.zeros(SLOTS)
    for step in reversed(range(ROLLOUT_STEPS)):
        future = DISCOUNT * (next_values + GAE_LAMBDA * next_advantages) * ~rollout.ended[step]
        advantages[step] = rollout.rewards[step] + future - rollout.values[step]
        next_advantages = advantages[step]
        next_values = rollout.values[step]
    return advantages


def loss(policy: Policy, rollout: Rollout, memory: Tensor, advantages: Tensor) -> Tensor:
    """Return PPO's clipped loss, with an entropy bonus and the squared error of the value."""
    log_probs, values, _ = policy(rollout.inputs, rollout.masks, rollout.starts, memory)
    returns = advantages + rollout.values
    advantages = (advantages - advantages.mean()) / (advantages.std() + 0.01)
    ratio = (log_prob_of(rollout.actions, log_probs) - rollout.log_probs).exp()
    objective = torch.min(ratio * advantages, ratio.clamp(1 - CLIP_RANGE, 1 + CLIP_RANGE) * advantages)
    entropy = -(log_probs.exp() * log_probs).sum(-1)
    return (-objective - ENTROPY_WEIGHT * entropy + (values - returns) ** 2).mean()


def update(
    policy: Policy, optimiser: torch.optim.Optimizer, rollout: Rollout, memory: Tensor, advantages: Tensor
) -> None:
    """Take a gradient step for each minibatch. A minibatch is all the steps of some slots, in order."""
    for slots in torch.randperm(SLOTS).chunk(MINIBATCHES):
        minibatch = Rollout(*(tensor.index_select(1, slots) for tensor in rollout))
        optimiser.zero_grad()
        loss(policy, minibatch, memory[slots], advantages[:, slots]).backward()
        nn.utils.clip_grad_norm_(policy.parameters(), MAX_GRADIENT_NORM)
        optimiser.step()


def make_envs(slots: int, **arguments: Any) -> Any:
    """Return a vector environment of the navigation world, in the tensor view."""
    return gym.make_vec("afield/Navigation-v0", slots, view="tensor", autoreset_mode="same_step", **arguments)


def train(policy: Policy, envs: Any, steps: int, seed: int, scores_for: Any = None) -> Iterator[int]:
    """Train the policy in SLOTS environments, and yield the steps so far after each rollout.

    `scores_for` is a curriculum that wants the learner's score for each episode.
    """
    optimiser = torch.optim.Adam(policy.parameters(), LEARNING_RATE, fused=True)
    player = Player(policy, envs, seed)
    scorer = EpisodeScorer()
    steps_per_rollout = SLOTS * ROLLOUT_STEPS
    for steps_done in range(steps_per_rollout, steps + 1, steps_per_rollout):
        first_memory = player.memory
        played, infos = zip(*(player.step() for _ in range(ROLLOUT_STEPS)), strict=True)
        rollout = Rollout(*map(torch.stack, zip(*played, strict=True)))
        _, next_values, _ = player.predict()
        advantages = estimate_advantages(rollout, next_values)
        if scores_for:
            ids, scores = scorer.score(rollout, infos, advantages)
            scores_for.update(ids, scores=scores)
        update(policy, optimiser, rollout, first_memory, advantages)
        yield steps_done


def train_on(policy: Policy, curriculum: Any, steps: int, seed: int) -> Iterator[int]:
    """Train as `train` does, on a curriculum's scenarios. The environment reports each outcome to it."""
    envs = make_envs(SLOTS, curriculum=curriculum, max_steps=MAX_STEPS)
    wants_scores = curriculum.strategy in ("plr", "accel")
    return train(policy, envs, steps, seed, scores_for=curriculum if wants_scores else None)


def wins(policy: Policy, scenarios: list[afield.Scenario], seed: int = 0, **arguments: Any) -> np.ndarray:
    """Play one episode of each scenario, and return whether each was won. `arguments` go to `make_envs`."""
    player = Player(policy, make_envs(len(scenarios), scenarios=scenarios, **arguments), seed)
    won = np.zeros(len(scenarios), bool)
    ended = np.zeros(len(scenarios), bool)
    while not ended.all():
        step, _ = player.step()
        won |= (step.rewards.numpy() > 0) & ~ended
        ended |= step.ended.numpy()
    return won


def main() -> None:
    """Train with the chosen strategy, and print the success on validation and then on unseen layouts."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--strategy", default="ladder")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    policy = new_policy(arguments.seed)
    validation = afield.generate("navigation", "validation", count=TESTS, **TASK)
    curriculum = afield.curriculum("navigation", arguments.strategy, seed=arguments.seed, **TASK)
    for rollouts, steps_done in enumerate(train_on(policy, curriculum, arguments.steps, arguments.seed)):
        if rollouts % TEST_EVERY == 0:
            success = wins(policy, validation, max_steps=MAX_STEPS).mean()
            print(f"{steps_done:>10,} steps: {success:.0%} on validation")
    unseen = afield.generate("navigation", "environment", count=TESTS, **TASK)
    print(f"{wins(policy, unseen, max_steps=MAX_STEPS).mean():.0%} on unseen layouts")


if __name__ == "__main__":
    main()
