"""Checks a client's scenario or parameters, so that they cannot make the server read files or work long."""

from typing import Any

import numpy as np

from ..core.errors import InputError, did_you_mean, input_errors
from ..core.registry import Registration, lookup
from ..envs.env import Env
from ..envs.scenario import Scenario, as_scenario
from ..envs.web.scenario import WebScenario
from .api_messages import MAX_OF_PARAMETER, MAX_PAGE_LENGTH, Create

_MAX_VALUE_LENGTH = 2000
"""The most characters that a site can show in place of one placeholder."""


def checked_env(request: Create, scenario: Scenario | None) -> Env:
    """Return the environment that a request describes: of its one scenario, or else of a generator."""
    arguments: dict[str, Any]
    if scenario is None:
        world = _generated_world(request.world)
        _check_parameters(world, request.parameters)
        arguments = request.parameters
    elif request.parameters:
        raise InputError("parameters are for generated scenarios, and do not go with a given one")
    else:
        world = lookup(request.world or scenario.world)
        arguments = {"scenarios": [scenario]}
    return Env(world.name, view=request.view, split=request.split, max_steps=request.max_steps, **arguments)


def checked_scenario(fields: dict[str, Any]) -> Scenario:
    """Return the scenario that a client sent. Raises `InputError` if it is invalid or too costly."""
    with input_errors("scenario.world"):
        _generated_world(fields.get("world"))
    scenario = as_scenario(fields)
    if isinstance(scenario, WebScenario) and _page_length_bound(scenario) > MAX_PAGE_LENGTH:
        raise InputError(f"scenario: a page could pass the limit of {MAX_PAGE_LENGTH:,} characters")
    return scenario


def _generated_world(name: object) -> Registration:
    """Look up a world, and refuse one with no generator.

    A world with no generator takes paths as arguments, and its scenarios name files and can be slow to load.
    """
    if name is None:
        raise InputError("name a world")
    world = lookup(str(name))
    if not world.generator:
        raise InputError(f"{world.name} scenarios must be the server's own: start it with --scenarios")
    return world


def _check_parameters(world: Registration, parameters: dict[str, Any]) -> None:
    """Raise `InputError` unless these are all the generator's parameters, and within the server's limits.

    The parameters are passed to `Env` as keywords, so any other name could set one of `Env`'s own arguments.
    """
    model = world.load("generator").parameters_type
    unknown = sorted(parameters.keys() - model.model_fields.keys())
    if unknown:
        raise InputError(f"unknown parameter {unknown[0]!r}{did_you_mean(unknown[0], model.model_fields)}")
    if "content" in parameters:  # This comes before validation, which would read the files that it names.
        raise InputError("parameters: content must be the server's own: start it with --set content=FILE")
    with input_errors("parameters"):
        validated = model.model_validate(parameters)
    for name, limit in MAX_OF_PARAMETER.items():
        if name not in parameters:
            continue
        value = getattr(validated, name)  # A number, a range of them, or None.
        if value and np.max(value) > limit:
            raise InputError(f"parameters: {name}: this server's limit is {limit:,}")


def _page_length_bound(scenario: WebScenario) -> int:
    """Return an upper bound on the characters in any page of a scenario's site.

    A small scenario can have huge pages, by repeating a long value in each placeholder of each row.
    """
    site = scenario.compiled
    longest_line = max(len(line.element.label) + _MAX_VALUE_LENGTH * len(line.shows) for line in site.lines)
    return site.max_shown * longest_line
