"""The priors and values that guide tree search. Each is a function of an observation and its info.

A prior gives a weight to each admissible command. A value says how good the state is.
"""

from collections.abc import Callable, Sequence
from typing import Any

from .baselines import expert_advice
from .wording import with_element_name, without_numbers, words

Info = dict[str, Any]
DISCOUNT = 0.99
_ROLLOUT_STEPS = 10
_WEIGHT_PER_CLUE = 4.0
_MAX_SHARED_WORDS = 2


def words_prior(observation: str, info: Info) -> list[float]:
    """Favour the commands that share words with the instruction, and those that are in a recalled plan."""
    goal_words = words(info["instruction"])
    recalled = " ".join(info["recalled"])
    weights = []
    for command in info["admissible_commands"]:
        general = without_numbers(with_element_name(command, observation))
        clues = min(_MAX_SHARED_WORDS, len(goal_words & words(general)))
        if general in recalled:
            clues += 1
        weights.append(_WEIGHT_PER_CLUE**clues)
    return weights


def uniform_prior(observation: str, info: Info) -> list[float]:
    """Give every admissible command the same weight."""
    return [1] * len(info["admissible_commands"])


def progress_value(observation: str, info: Info) -> float:
    """Return how much of the goal is met, from 0 to 1."""
    progress: float = info["progress"]
    return progress


def rollout_value(observation: str, info: Info) -> float:
    """Return the most progress that a short random walk makes."""
    env = info["env"]
    rng = info["random"]
    best = float(info["progress"])
    for _ in range(_ROLLOUT_STEPS):
        _, _, terminated, truncated, info = env.step(rng.choice(info["admissible_commands"] or [""]))
        if terminated or truncated:
            return max(best, info["success"])
        best = max(best, info["progress"])
    return best


def expert_value(observation: str, info: Info) -> float:
    """Return a value that falls with the length of the expert's plan, or 0 if it has none."""
    distance = expert_advice(info["env"]).distance
    if distance is None:
        return 0
    return float((DISCOUNT**2) ** distance)


PRIORS: dict[str, Callable[[str, Info], Sequence[float]]] = {"words": words_prior, "uniform": uniform_prior}
VALUES: dict[str, Callable[[str, Info], float]] = {
    "progress": progress_value,
    "rollout": rollout_value,
    "expert": expert_value,
}
NEEDING_NO_ENV = (words_prior, uniform_prior, progress_value)
"""These heuristics never use `info["env"]`, so the search need not restore that environment for them."""
