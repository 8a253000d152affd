"""Prepares an evaluation on a frozen suite, and refuses whatever would change what its figure means."""

import sys
from collections.abc import Mapping, Sequence

from ...agents.config import ModelSettings
from ...agents.factory import AgentFactory
from ...core.errors import InputError
from ...envs.scenario import Scenario
from ...envs.view_names import NUMBERED_VIEWS
from ...scenarios.suites.frozen import load_suite, suite_named
from ..analysis.suite_check import held_out_among
from .runner import EpisodeRunner
from .runs import one_of_each_world
from .suite import Suite
from .token_estimate import estimate_tokens


def frozen_suite(name: str, runner: EpisodeRunner, is_given: Mapping[str, object]) -> Suite:
    """Return the scenarios of a frozen suite. If the agent may call a model, print what that could cost.

    Args:
        name: The suite's name.
        runner: Who is to play it.
        is_given: For each option that a suite does not allow, by the user's name for it, whether it is set.

    Raises:
        InputError: If there is no such suite, one of those options is set, or the agent may not play it.
    """
    suite = suite_named(name)
    refused = [option for option, value in is_given.items() if value]
    if refused:
        raise InputError(
            f"{suite.name} is played in one way, so that figures compare. Leave out: {', '.join(refused)}"
        )
    scenarios = load_suite(suite.name)
    samples = one_of_each_world(scenarios)
    _check_agent(runner.factory, samples)
    _print_estimate(runner, scenarios)
    return Suite(scenarios, suite.size, samples, {"suite": suite.name, "suite_sha256": suite.sha256})


def _check_agent(factory: AgentFactory, samples: Sequence[Scenario]) -> None:
    for scenario in samples:
        agent = factory.check(scenario)
        view = getattr(agent, "view", "text")
        if view in NUMBERED_VIEWS:
            raise InputError(f"a suite's tasks need words, and the {view} view has only numbered actions")
        held_out = held_out_among(factory.label(agent).learned_from)
        if held_out:
            raise InputError(f"a suite must be unseen, and this agent has learned from {', '.join(held_out)}")


def _print_estimate(runner: EpisodeRunner, scenarios: Sequence[Scenario]) -> None:
    factory = runner.factory
    models = [one.config.model for one in factory.with_its_options() if one.config]
    # A coordinator names no model itself, and its dearest option is the last.
    model = next((one for one in reversed(models) if one.name), models[0] if models else ModelSettings())
    if not (model.name or factory.is_users_own):
        return
    estimate = estimate_tokens(scenarios, model, runner.trials)
    print(
        f"afield: an agent that calls a model at each step, with a context of {model.context:,} tokens, "
        f"sends about {_rounded(estimate.by_witness)} prompt tokens if it wins by the known solutions, and "
        f"{_rounded(estimate.at_step_limit)} if it always runs to the step limit. Replies are extra.",
        file=sys.stderr,
    )


def _rounded(tokens: int) -> str:
    """Write a count with two significant digits, as in "12,000,000"."""
    return f"{float(f'{tokens:.2g}'):,.0f}"
