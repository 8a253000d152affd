"""`afield export`."""

from pathlib import Path
from typing import Annotated

import typer


def export(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Runs' folders.")],
    out: Annotated[Path, typer.Option(metavar="FILE.jsonl", help="A conversation a line.")],
    system: Annotated[str | None, typer.Option(metavar="TEXT", help="A system message for each.")] = None,
    commands: Annotated[
        bool, typer.Option("--commands", help="List the admissible commands after each observation.")
    ] = False,
) -> None:
    """Write a run's won episodes as chats, for fine-tuning."""
    from ..evaluation.chat import export_chats
    from ..evaluation.folder import read_traces
    from . import output

    output.announce_compiling()
    done = export_chats((trace for run in runs for trace in read_traces(run)), out, system, commands)
    output.warn(done.warnings)
    output.note(f"Wrote {done.splits.total()} of {done.episodes} episodes to {out}")
