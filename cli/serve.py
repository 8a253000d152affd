"""`afield serve`: starts the JSON API and the pages for browsers."""

import signal
from typing import Annotated

import typer

from ..core.errors import InputError
from . import from_options, options


def serve(
    world: options.WorldArguments = None,
    scenarios: options.ScenarioPaths = None,
    split: options.Split = None,
    episodes: options.Episodes = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    host: Annotated[
        str | None, typer.Option(help="An address for the JSON API alone. It needs a secret in AFIELD_TOKEN.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8000,
    pages: Annotated[
        bool, typer.Option(help="Whether sites and office screens are for browsers, not the JSON API.")
    ] = True,
    expire: Annotated[int, typer.Option(min=1, metavar="SECONDS", help="For a session left unused.")] = 3600,
    out: options.ResumedOut = None,
    webshop: Annotated[
        bool, typer.Option("--webshop", help="Serve WebShop's goals at its own addresses, and nothing else.")
    ] = False,
) -> None:
    """Serve environments as a JSON API, and sites and office screens as pages for a browser."""
    from ..integrations import server

    chosen, _ = from_options.choose_scenarios(world, scenarios, split, episodes, seed, settings, "web")
    # Treat SIGTERM as Ctrl-C, so that the traces of open episodes are written.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not webshop:
        server.serve(list(chosen), host=host, port=port, pages=pages, expire=expire, out=out)
    elif host is None:
        server.serve_webshop(list(chosen), port=port, out=out)
    else:
        raise InputError("--webshop serves only this machine, so it takes no --host")
