"""`afield.learn_coordinator`: plays each option on training scenarios, and learns where each one wins."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import closing
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents.config import Option
from ..agents.coordinator import cost_of, reasoner_calls
from ..agents.coordinator_policy import (
    Opening,
    Policy,
    WinModel,
    checked_policy_path,
    opening_of,
    save_policy,
)
from ..agents.factory import AgentFactory
from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario, as_scenarios
from ..evaluation.running.pool import Pool
from ..evaluation.running.runner import EpisodeRunner, jobs_of
from ..evaluation.running.runs import Watcher, one_of_each_world, unwatched
from ..evaluation.traces.trace import Trace
from ..scenarios.ontology import source_split
from ..scenarios.splits import TRAINING_SPLITS
from ..scenarios.suites.frozen import refuse_if_frozen

_MIN_EPISODES_WITH_A_WORD = 3
_MAX_WORDS = 500
"""The most words of instructions, and the most of first observations, that get a weight."""
# The precision of each weight's Gaussian prior. An observation has many words, most of which do not matter.
_BIAS_PENALTY = 0.01
_INSTRUCTION_PENALTY = 1.0
_OBSERVATION_PENALTY = 10.0
_NEWTON_STEPS = 15
_DECIMALS = 3

Floats = NDArray[np.float64]


def learn_coordinator(
    agent: PathLike,
    scenarios: Iterable[object],
    *,
    seed: int = 0,
    max_steps: int | None = None,
    base_url: str | None = None,
    timeout: float | None = None,
    workers: int = 1,
    threads: int | None = None,
) -> dict[str, Any]:
    """Learn which of a coordinator's options to start a task with, and write that to its `policy` file.

    Each option plays every scenario alone. A memory is read, and learns nothing.

    Args:
        agent: An agent's TOML file, whose table `[coordinator]` names a `policy`.
        scenarios: Scenarios of the `train` split, or their dicts.
        seed: Decides each episode's seed for the agent.
        max_steps: A step limit in place of each scenario's own.
        base_url: The address of the server of the options' language models.
        timeout: The seconds that one call of an option may take.
        workers: How many processes play.
        threads: How many episodes each process plays at once.

    Returns:
        What the file holds. Under "options" are each option's `success_rate`, `mean_cost` and weights.

    Raises:
        InputError: If an argument is wrong, a scenario is not for training, or an option raised an error.
        Outage: If a service that an option needs has failed.
    """
    runner = EpisodeRunner(AgentFactory(agent, base_url=base_url), max_steps, timeout=timeout)
    return learn_policy(runner, Pool(workers, threads), as_scenarios(scenarios), seed).model_dump()


def learn_policy(
    runner: EpisodeRunner, pool: Pool, scenarios: Sequence[Scenario], seed: int, watch: Watcher = unwatched
) -> Policy:
    """Learn and save the policy of the runner's agent, as `learn_coordinator` does."""
    settings = runner.factory.coordinator
    if settings is None or settings.policy is None:
        raise InputError('the agent needs a TOML file with policy = "FILE.json" under [coordinator]')
    checked_policy_path(settings.policy)
    _check_are_for_training(scenarios)
    factories = runner.factory.option_factories
    for factory in factories.values():
        for scenario in one_of_each_world(scenarios):
            factory.check(scenario)

    models = {}
    for name, option in settings.options.items():
        alone = EpisodeRunner(factories[name], runner.max_steps, timeout=runner.timeout)
        with (
            pool.suited_to(alone.factory, scenarios[0]).open(alone) as play,
            closing(play(jobs_of(scenarios, seed))) as played,
        ):
            models[name] = _model_of(name, option, watch((tries[0] for tries in played), len(scenarios)))
    policy = Policy(version=1, learned_from=Counter(scenario.world for scenario in scenarios), options=models)
    save_policy(policy, settings.policy)
    return policy


def _check_are_for_training(scenarios: Sequence[Scenario]) -> None:
    for scenario in scenarios:
        refuse_if_frozen(scenario)
        if source_split(scenario) not in TRAINING_SPLITS:
            raise InputError(
                f"a coordinator learns only from the train split, but scenario {scenario.id} is of "
                f'{source_split(scenario)!r}; tag training scenarios of your own with split = "train"'
            )


def _model_of(name: str, option: Option, traces: Iterable[Trace]) -> WinModel:
    """Return the model of an option's wins in these episodes. Raises `InputError` if all ended in errors."""
    openings, wins, costs, errors = [], [], [], []
    for trace in traces:
        openings.append(opening_of(trace.scenario.instruction, trace.observation))
        wins.append(trace.success)
        calls = sum(map(reasoner_calls, [*(turn.notes for turn in trace.steps), trace.notes]))
        costs.append(cost_of(option, calls, trace.tokens))
        errors.append(trace.error)
    if all(errors):
        raise InputError(f"every episode of the option {name!r} ended in an error. The first: {errors[0]}")
    return fit_win_model(openings, wins, fmean(costs))


def fit_win_model(openings: Sequence[Opening], wins: Sequence[bool], mean_cost: float) -> WinModel:
    """Fit a logistic regression of wins on the words that the episodes began with."""
    asked = _common_words(opening.instruction for opening in openings)
    seen = _common_words(opening.observation for opening in openings)
    features = np.array([_features_of(opening, asked, seen) for opening in openings], dtype=np.float64)
    penalties = (
        [_BIAS_PENALTY] + [_INSTRUCTION_PENALTY] * (1 + len(asked)) + [_OBSERVATION_PENALTY] * len(seen)
    )
    weights = _fit_logistic(features, np.array(wins, dtype=np.float64), np.array(penalties))
    bias, unfamiliar, *of_words = np.round(weights, _DECIMALS).tolist()
    return WinModel(
        success_rate=fmean(wins),
        mean_cost=mean_cost,
        bias=bias,
        unfamiliar=unfamiliar,
        instruction=_strongest_first(asked, of_words[: len(asked)]),
        observation=_strongest_first(seen, of_words[len(asked) :]),
    )


def _common_words(texts: Iterable[frozenset[str]]) -> list[str]:
    counts = Counter(word for text in texts for word in sorted(text))
    return [word for word, count in counts.most_common(_MAX_WORDS) if count >= _MIN_EPISODES_WITH_A_WORD]


def _features_of(opening: Opening, asked: list[str], seen: list[str]) -> list[int]:
    """Return 1 for the bias, the count of unfamiliar words, and whether each common word is there."""
    return [
        1,
        len(opening.instruction.difference(asked)),
        *(word in opening.instruction for word in asked),
        *(word in opening.observation for word in seen),
    ]


def _fit_logistic(features: Floats, wins: Floats, penalties: Floats) -> Floats:
    """Return the weights that maximise the likelihood less an L2 penalty, by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(_NEWTON_STEPS):
        predicted = (1 + np.tanh(features @ weights / 2)) / 2
        gradient = features.T @ (predicted - wins) + penalties * weights
        hessian = (features.T * (predicted * (1 - predicted))) @ features + np.diag(penalties)
        weights -= np.linalg.solve(hessian, gradient)
    return weights


def _strongest_first(words: list[str], weights: list[float]) -> dict[str, float]:
    return dict(sorted(zip(words, weights, strict=True), key=lambda pair: -abs(pair[1])))
