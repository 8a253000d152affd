"""`afield export`: writes a run's episodes as chats or preference pairs."""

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
    thoughts: Annotated[bool, typer.Option(help="Keep the agent's thought before each action.")] = True,
    metadata: Annotated[bool, typer.Option(help="Keep each episode's scenario id and rewards.")] = True,
    tools: Annotated[
        str | None,
        typer.Option(metavar="FORMAT", help="Write the actions as tool calls, for trl or for openai."),
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Leave out loops, and refused and wasted steps.")
    ] = False,
    distance_reward: Annotated[
        float, typer.Option(metavar="WEIGHT", help="Add a reward for each step nearer to the goal.")
    ] = 0,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="Write preference pairs of the lost episodes instead.")
    ] = False,
    include: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT", help="A test split to write all the same.")
    ] = None,
) -> None:
    """Write a run's won episodes as chats, for fine-tuning. Those of test splits are left out."""
    from ..evaluation.traces.folder import read_traces
    from ..training import export as exporting
    from ..training.conversations import ChatFormat
    from . import output

    traces = (trace for run in runs for trace in read_traces(run))
    included = []
    for comma_separated in include or ():
        included += [split.strip() for split in comma_separated.split(",")]
    form = ChatFormat(system, commands, thoughts, tools and tools.lower())
    options = exporting.ExportOptions(form, pairs, prune, distance_reward, metadata)
    exported = exporting.export(traces, out, options, included)
    output.warn(exported.warnings)
    if exported.omissions:
        output.note(exported.omissions)
    output.note(f"Wrote {exported.splits.total()} of {exported.episodes} episodes to {out}")
