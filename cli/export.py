"""`afield export`: writes a run's won episodes as chats."""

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
    included = []
    for comma_separated in include or ():
        included += [split.strip() for split in comma_separated.split(",")]
    exported = export_chats(traces, out, system, commands, included)
    output.warn(exported.warnings)
    if exported.omissions:
        output.note(exported.omissions)
    output.note(f"Wrote {exported.splits.total()} of {exported.episodes} episodes to {out}")
