"""`afield view`: serves the debugger, which draws a run's episodes on demand."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def view(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, finished or not.")],
    other: Annotated[Path | None, typer.Argument(metavar="OTHER", help="A run to show beside it.")] = None,
    port: Annotated[
        int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes any that is free.")
    ] = 8100,
) -> None:
    """Serve a run's debugger and report to a browser."""
    from ..viewer.debugger.server import DebuggerServer
    from . import output

    with DebuggerServer([run, other] if other else [run], port) as server, suppress(KeyboardInterrupt):
        output.note(f"The debugger is at {server.url}")
        output.note("Ctrl-C stops the server.")
        server.serve_forever()
