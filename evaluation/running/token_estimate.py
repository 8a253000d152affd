"""Estimates the prompt tokens that a language model would be sent while it plays some scenarios."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from ...agents.config import ModelSettings
from ...agents.factory import AgentLabel
from ...agents.language.protocol import CHARACTERS_PER_TOKEN
from ...envs.scenario import Scenario
from .session import Session

_SAMPLE = 80
"""How many scenarios are measured. A frozen suite begins with one of each world, split and difficulty."""
_SYSTEM_MESSAGE_TOKENS = 600
_PLAYER = AgentLabel(name="witness", privileged=False, sees_legal_actions=True)


class TokenEstimate(NamedTuple):
    """The prompt tokens of a whole run, for an agent that calls its model once a step with the history."""

    by_witness: int
    """If every episode is as short as its known solution."""
    at_step_limit: int
    """If every try runs to its step limit."""


def estimate_tokens(scenarios: Sequence[Scenario], model: ModelSettings, trials: int) -> TokenEstimate:
    """Play the witnesses of the first scenarios, measure what they show, and scale that up to all."""
    by_witness, at_step_limit = [], []
    for scenario in scenarios[:_SAMPLE]:
        session = Session(scenario, _PLAYER)
        observations, listings = [], []
        for command in scenario.witness:
            observations.append(_tokens_in(session.observation))
            listings.append(_tokens_in(" | ".join(session.info["admissible_commands"])))
            session.step(command)
        step = _StepSize(fmean(observations), fmean(listings))
        by_witness.append(_episode_tokens(step, len(scenario.witness), model))
        at_step_limit.append(_episode_tokens(step, scenario.max_steps, model) * trials)
    return TokenEstimate(
        round(fmean(by_witness) * len(scenarios)), round(fmean(at_step_limit) * len(scenarios))
    )


class _StepSize(NamedTuple):
    """The mean tokens of what one step shows."""

    observation: float
    listing: float
    """The admissible commands, which are sent for the present step only."""


def _episode_tokens(step: _StepSize, steps: int, model: ModelSettings) -> float:
    total = 0.0
    for observations in range(1, steps + 1):
        prompt = _SYSTEM_MESSAGE_TOKENS + observations * step.observation + step.listing
        total += min(prompt, model.context - model.reply_room)
    return min(total, model.tokens_per_episode or total)


def _tokens_in(text: str) -> float:
    return len(text) / CHARACTERS_PER_TOKEN
