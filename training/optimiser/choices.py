"""Searches the choices of a space with Optuna, on training scenarios.

The search goes in rounds. In each, the leader and a few of Optuna's proposals play the same new scenarios.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from math import ceil
from statistics import fmean
from typing import Any

import numpy as np
import optuna
from numpy.typing import NDArray
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution

from ...core.rng import stable_hash
from ...envs.scenario import Scenario
from .agent_file import value_at
from .candidates import Candidate, Candidates
from .space import is_a_scale
from .store import EpisodeStore

_PLAYERS_IN_A_ROUND = 6
_MIN_SCENARIOS_IN_A_ROUND = 3
_MAX_ROUNDS = 20
_MAX_PROPOSALS_IN_A_ROUND = 30
# Standard deviations, for `_estimated_scores`.
_EPISODE_NOISE = 0.4
_EFFECT_OF_A_CHOICE = 0.15
_EFFECT_OF_A_STEP_UP_A_SCALE = 0.1
_EFFECT_OF_A_COMBINATION = 0.1

Round = dict[Candidate, list[float]]
"""The scores of some candidates in the same scenarios."""
Picks = dict[str, int]
"""For each line, the position of one of its choices. These are a trial's parameters in Optuna."""
SamplerMaker = Callable[[int], optuna.samplers.BaseSampler]


def tpe_sampler(seed: int) -> optuna.samplers.BaseSampler:
    """Return Optuna's tree-structured Parzen estimator, which proposes choices like those that did best."""
    return optuna.samplers.TPESampler(seed=seed)


def search_choices(
    candidates: Candidates,
    store: EpisodeStore,
    scenarios: Iterator[Scenario],
    budget: int,
    seed: int,
    make_sampler: SamplerMaker = tpe_sampler,
) -> list[Candidate]:
    """Play at most `budget` episodes, and return the candidates that played, the most promising first."""
    players_in_a_round = min(_PLAYERS_IN_A_ROUND, candidates.space.size + 1)
    round_size = max(_MIN_SCENARIOS_IN_A_ROUND, ceil(budget / (_MAX_ROUNDS * players_in_a_round)))
    rounds: list[Round] = []
    estimates = {candidates.start: 0.0}
    proposed: list[tuple[Picks, Candidate | None]] = []
    left = budget
    while left >= players_in_a_round:
        players = [max(estimates, key=estimates.__getitem__)]
        sampler = make_sampler(stable_hash(seed, len(rounds)) % 2**32)
        for picks in islice(_proposals(candidates, proposed, estimates, sampler), _MAX_PROPOSALS_IN_A_ROUND):
            lines = {key: values[picks[key]] for key, values in candidates.space.choices.items()}
            candidate = candidates.make_if_possible(lines)
            if (picks, candidate) not in proposed:
                proposed.append((picks, candidate))
            if candidate and candidate not in players:
                players.append(candidate)
            if len(players) == players_in_a_round:
                break
        if len(players) == 1:  # The leader has no rival left.
            break

        batch = list(islice(scenarios, min(round_size, left // len(players))))
        outcomes = store.play("train", players, batch)
        rounds.append({player: [outcome.score for outcome in outcomes[player]] for player in players})
        left -= len(players) * len(batch)
        estimates = _estimated_scores(rounds, candidates.space.choices)
    return sorted(estimates, key=estimates.__getitem__, reverse=True)


def _proposals(
    candidates: Candidates,
    earlier: list[tuple[Picks, Candidate | None]],
    estimates: dict[Candidate, float],
    sampler: optuna.samplers.BaseSampler,
) -> Iterator[Picks]:
    """Yield Optuna's proposals, given what the earlier ones are now thought to be worth.

    Optuna cannot revise a finished trial, so each round has a new study. Choices that gave no agent count as
    the worst.
    """
    distributions = {key: _positions_in(values) for key, values in candidates.space.choices.items()}
    with _quiet_optuna():
        study = optuna.create_study(direction="maximize", sampler=sampler)
    for picks, candidate in earlier:
        value = estimates[candidate] if candidate else -np.inf
        study.add_trial(optuna.trial.create_trial(params=picks, distributions=distributions, value=value))
    while True:
        yield study.ask(distributions).params


def _positions_in(choices: list[Any]) -> BaseDistribution:
    if is_a_scale(choices):
        return IntDistribution(0, len(choices) - 1)
    return CategoricalDistribution(range(len(choices)))


def _estimated_scores(rounds: list[Round], choices: dict[str, list[Any]]) -> dict[Candidate, float]:
    """Estimate how much better than the others each candidate is, by ridge regression.

    A few episodes say little about one candidate, but all the candidates that share a choice say more about
    that choice. So a score is taken to be the sum of an effect for each choice, and one for the combination.
    Candidates are compared only within a round, since some rounds have easier scenarios.
    """
    players = list(dict.fromkeys(player for round_ in rounds for player in round_))
    columns = []
    for key in choices:
        columns += _effects_of([value_at(player.settings, key) for player in players], choices[key])
    # (players, effects) float64, scaled so that each effect's coefficient has a prior variance of 1.
    features = np.column_stack([*columns, _EFFECT_OF_A_COMBINATION * np.eye(len(players))])

    precision = np.eye(features.shape[1])
    evidence = np.zeros(features.shape[1])
    for round_ in rounds:
        rows = features[[players.index(player) for player in round_]]
        rows -= rows.mean(axis=0)
        means = np.array([fmean(scores) for scores in round_.values()])
        weight = len(next(iter(round_.values()))) / _EPISODE_NOISE**2
        precision += weight * rows.T @ rows
        evidence += weight * rows.T @ (means - means.mean())
    estimates = features @ np.linalg.solve(precision, evidence)
    # Rounded, so that a tie is a tie on every machine.
    return dict(zip(players, estimates.round(9).tolist(), strict=True))


def _effects_of(values: list[Any], choices: list[Any]) -> list[NDArray[np.float64]]:
    """Return the regression's columns for one line, given each player's value for it.

    On a scale there is a column for each step up. Otherwise there is one for each value.
    """
    if is_a_scale(choices):
        numbers = np.array([value if isinstance(value, int | float) else np.nan for value in values], float)
        return [_EFFECT_OF_A_STEP_UP_A_SCALE * (numbers >= step) for step in choices[1:]]
    names = np.array([repr(value) for value in values])
    return [_EFFECT_OF_A_CHOICE * (names == name) for name in dict.fromkeys(names)]


@contextmanager
def _quiet_optuna() -> Iterator[None]:
    """Keep Optuna from announcing a study, and leave its setting as it was for the user's own studies."""
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)
