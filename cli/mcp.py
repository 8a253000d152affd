"""`afield mcp`."""

import signal
from typing import Annotated

import typer

from .options import Episodes, MaxSteps, Paths, ResumedOut, Seed, Settings, Split, Words, choose


def mcp(
    world: Words = None,
    scenarios: Paths = None,
    split: Split = None,
    episodes: Episodes = None,
    seed: Seed = 0,
    settings: Settings = None,
    max_steps: MaxSteps = None,
    commands: Annotated[bool, typer.Option(help="Whether replies list the admissible commands.")] = True,
    out: ResumedOut = None,
) -> None:
    """Offer episodes as tools to an MCP client, over standard input and output."""
    from ..integrations.mcp import serve
    from . import output

    output.announce_compiling()
    chosen, count = choose(world, scenarios, split, episodes, seed, settings, "household")
    if scenarios:  # Files may hold one twice, and it counts once.
        chosen = list(chosen)
        count = len({scenario.id for scenario in chosen})
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that an open episode is written.
    serve(chosen, count, max_steps=max_steps, commands=commands, out=out)
