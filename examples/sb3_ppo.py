"""Stable-Baselines3's PPO learns to reach the goal in small rooms, and is scored on the validation split."""

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecMonitor

from afield.integrations.sb3 import VecEnv

TASK = {"domains": "rooms", "size": (5, 7), "rooms": 1, "clutter": 0, "tasks": "reach", "max_steps": 40}
SETTINGS = {"n_steps": 32, "batch_size": 256, "n_epochs": 4, "learning_rate": 1e-3, "gamma": 0.9}
torch.set_num_threads(1)
model = PPO("MultiInputPolicy", VecEnv("navigation", 64, **TASK), ent_coef=0.01, seed=0, **SETTINGS)


def success_rate():
    """Return the share of validation episodes won. A win has the reward 1, so that is the mean reward."""
    envs = VecMonitor(VecEnv("navigation", 256, split="validation", **TASK))
    envs.seed(0)
    mean_reward, _deviation = evaluate_policy(model, envs, 256, deterministic=False)
    return mean_reward


print(f"before: {success_rate():.2f}")
model.learn(50_000)
print(f"after: {success_rate():.2f}")
