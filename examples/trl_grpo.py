"""Trains a model that can call tools with TRL's GRPO: python trl_grpo.py MODEL [STEPS]."""

import sys
from functools import partial

import torch
from trl import GRPOConfig, GRPOTrainer

from afield.integrations.trl import Environment, dataset

if len(sys.argv) < 2:
    sys.exit(__doc__)
model = sys.argv[1]
steps = int(sys.argv[2]) if len(sys.argv) > 2 else 100
factory = partial(Environment, "household", rooms=1, tasks="pick_and_place_simple", max_steps=20)
GRPOTrainer(
    model,
    environment_factory=factory,
    train_dataset=dataset(1000),
    args=GRPOConfig(
        "runs/trl",
        max_steps=steps,
        num_generations=4,
        per_device_train_batch_size=4,
        max_completion_length=4096,
        logging_steps=1,
        use_cpu=not torch.cuda.is_available(),
    ),
).train()
