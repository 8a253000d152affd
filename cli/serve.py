"""`afield serve`."""

from typing import Annotated

import typer

from .options import Episodes, Out, Paths, Seed, Settings, Split, Words, choose


def serve(
    world: Words = None,
    scenarios: Paths = None,
    split: Split = None,
    episodes: Episodes = None,
    seed: Seed = 0,
    settings: Settings = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    out: Out = None,
) -> None:
    """Serve scenarios on this machine, to a browser or any HTTP client."""
    from ..integrations import server
    from . import output

    output.announce_compiling()
    chosen, _ = choose(world, scenarios, split, episodes, seed, settings, "web")
    server.serve(list(chosen), port=port, out=out)
