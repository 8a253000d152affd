"""`afield mcp`: offers episodes as tools to an MCP client."""

import signal
from typing import Annotated

import typer

from . import from_options, options


def mcp(
    world: options.WorldArguments = None,
    scenarios: options.ScenarioPaths = None,
    split: options.Split = None,
    episodes: options.Episodes = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    max_steps: options.MaxSteps = None,
    commands: Annotated[bool, typer.Option(help="Whether replies list the admissible commands.")] = True,
    out: options.ResumedOut = None,
) -> None:
    """Offer episodes as tools to an MCP client, over standard input and output."""
    from ..integrations.mcp import serve

    chosen, count = from_options.choose_scenarios(
        world, scenarios, split, episodes, seed, settings, "household"
    )
    if scenarios:  # The files may hold a scenario twice, and the run counts it once.
        chosen = list(chosen)
        count = len({scenario.id for scenario in chosen})
    # Treat SIGTERM as Ctrl-C, so that the trace of an open episode is written.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve(chosen, count, max_steps=max_steps, commands=commands, out=out)
