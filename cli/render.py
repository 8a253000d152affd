"""`afield render`."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError


def render(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .gif of the episode, or a .png of its end.")],
    episode: Annotated[int, typer.Option(min=0, help="Counted from 0.")] = 0,
) -> None:
    """Draw an episode of a run."""
    from ..evaluation.folder import read_traces
    from ..viewer import pictures
    from . import output

    output.announce_compiling()
    for number, trace in enumerate(read_traces(run)):
        if number == episode:
            pictures.render(trace, out)
            output.note(f"Wrote {out}")
            return
    raise InputError(f"{run}: there is no episode {episode}; the last is {number}")
