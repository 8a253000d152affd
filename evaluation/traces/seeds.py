"""The seeds that agents are given, which their traces record."""

from ...core.rng import stable_hash

_SEEDS = 2**31


def episode_seed(run_seed: int, scenario_id: str, repeat: int = 1) -> int:
    """Return the seed of a first try. `repeat` counts the times that the run has met the scenario."""
    return stable_hash(run_seed, scenario_id, repeat) % _SEEDS


def trial_seed(first_seed: int, trial: int) -> int:
    """Return the seed of a try, given that of the first try."""
    return first_seed if trial == 1 else stable_hash(first_seed, trial) % _SEEDS
