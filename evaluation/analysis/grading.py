"""Grades a finished episode with its world's expert: its shortest path, and how many of its steps helped."""

from collections.abc import Iterable
from random import Random

from ...agents.advising import has_expert
from ...envs.env import Env
from ...envs.scenario import MAX_STEPS, Scenario
from ..traces.trace import Grades, Trace
from .review import Review, StepEffect


def grade(trace: Trace, max_steps: int) -> Grades:
    """Judge all the steps or, of a longer episode, a sample of `max_steps`. With 0, ask no expert."""
    effects: list[StepEffect] = []
    plans = {trace.scenario.witness}
    shortest_is_exact = False
    if max_steps and has_expert(trace.scenario.world):
        review = Review(trace)
        effects = [review.effect(step) for step in _sample_steps(trace, max_steps)]
        if trace.success:
            advice = review.advice(0)
            plans.add(advice.commands)
            shortest_is_exact = advice.quality == "exact"
    judged = [effect for effect in effects if effect.nearer is not None]
    return Grades(
        shortest=_shortest_path_length(trace, plans),
        shortest_is_exact=shortest_is_exact,
        judged=len(judged),
        nearer=sum(1 for effect in judged if effect.nearer),
        exploring=sum(1 for effect in judged if effect.revealed and not effect.nearer),
        exact=sum(1 for effect in judged if effect.exact),
    )


def _sample_steps(trace: Trace, max_steps: int) -> list[int]:
    """Return the numbers of up to `max_steps` consecutive steps, starting at a random step.

    Each step ends in the state where the next begins, which halves the expert's searches. The sample wraps
    round from the last step to the first, so that every step is equally likely to be judged.
    """
    count = len(trace.steps)
    first = int(Random(trace.seed).random() * count)
    return sorted((first + offset) % count for offset in range(min(count, max_steps)))


def _shortest_path_length(trace: Trace, plans: Iterable[Iterable[str]]) -> int | None:
    """Return the shortest length among the agent's own path and the plans that win.

    The result is None if the agent did not win, or if none of the plans wins.
    """
    if not trace.success:
        return None
    lengths = [_path_length(trace.scenario, plan) for plan in plans]
    winning_lengths = [length for length in lengths if length is not None]
    if not winning_lengths:
        return None
    return min(*winning_lengths, trace.path_length)


def _path_length(scenario: Scenario, commands: Iterable[str]) -> int | None:
    """Return what a plan uses of the step limit, or None if it does not win."""
    env = Env(scenario.world, scenarios=[scenario], max_steps=MAX_STEPS)
    env.reset()
    for command in commands:
        *_, info = env.step(command)
        if info["success"]:
            return env.moves_made
    return None
