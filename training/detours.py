"""Adds harmless wrong turns to a stored solution, so that a learner sees what to do after one.

A solution goes straight to what it needs. A learner that has seen nothing else takes whatever it finds in the
first place that it looks. This is the noise injection of DART (Laskey et al., 2017), with no teacher to ask.
"""

from collections import Counter
from collections.abc import Sequence
from random import Random

from ..agents.learner.text import words_of
from ..core.rng import pick
from ..envs.env import Env

_CHANCE = 0.45
"""Of one more detour before a command."""
_FREE_TRIES = 10
_TRIES_PER_SUCCESS = 2


class Detours:
    """Draws detours. It stops trying verbs whose detours are seldom harmless, since each try takes time."""

    def __init__(self) -> None:
        self._tries: Counter[str] = Counter()
        self._successes: Counter[str] = Counter()

    def before(self, ahead: Sequence[str], env: Env, admissible: Sequence[str], rng: Random) -> list[str]:
        """Return other commands, after which the first of the commands `ahead` still has the same outcome.

        They mimic the commands ahead, verb for verb: before "go to box 1" and "open box 1" may come
        "go to box 2" and "open box 2". The environment is left as it was.
        """
        verb = _verb_of(ahead[0])
        count = 0
        while rng.random() < _CHANCE:
            count += 1
        if not count or self._tries[verb] > _FREE_TRIES + _TRIES_PER_SUCCESS * self._successes[verb]:
            return []

        detours = _harmless(count, ahead, env, admissible, rng)
        self._tries[verb] += 1
        self._successes[verb] += bool(detours)
        return detours


def _harmless(
    count: int, ahead: Sequence[str], env: Env, admissible: Sequence[str], rng: Random
) -> list[str]:
    """Draw `count` detours, and return the commands of those that are harmless."""
    start = latest = env.snapshot()
    wanted = _outcome_of(ahead[0], env)
    detours = []
    for _ in range(count):
        for mimicked in ahead:
            alike = [other for other in admissible if _verb_of(other) == _verb_of(mimicked)]
            alike = [other for other in alike if other not in ahead]
            if not alike:
                break
            detour = pick(rng, alike)
            env.restore(latest)
            _, _, terminated, truncated, info = env.step(detour)
            after_detour = env.snapshot()
            if terminated or truncated or _outcome_of(ahead[0], env) != wanted:
                break
            detours.append(detour)
            latest, admissible = after_detour, info["admissible_commands"]
    env.restore(start)
    return detours


def _outcome_of(command: str, env: Env) -> tuple[str, Sequence[str]]:
    observation, _, _, _, info = env.step(command)
    return observation, info["admissible_commands"]


def _verb_of(command: str) -> str:
    return "".join(words_of(command)[:1])
