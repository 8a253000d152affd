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
    include: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT", help="A test split to write all the same.")
    ] = None,
) -> None:
    """Write a run's won episodes as chats, for fine-tuning. Those of test splits are left out."""
    from ..evaluation.traces.folder import read_traces
    from ..training.export import export_chats
    from . import output

    output.announce_compiling()
    traces = (trace for run in runs for trace in read_traces(run))
    included = [split.strip() for splits in include or () for split in splits.split(",")]
    done = export_chats(traces, out, system, commands, included)
    output.warn(done.warnings)
    if done.omissions:
        output.note(done.omissions)
    output.note(f"Wrote {done.splits.total()} of {done.episodes} episodes to {out}")
