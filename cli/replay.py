"""`afield replay`: checks that a run's traces play the same again."""

from pathlib import Path
from typing import Annotated

import typer

from . import options


def replay(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    as_json: options.AsJson = False,
) -> None:
    """Play every trace's actions again, and name the first step that differs."""
    from ..evaluation.running.replay import first_difference
    from ..evaluation.traces.folder import read_traces
    from . import output

    count = 0
    differences = []
    for episode, trace in enumerate(read_traces(run)):
        count += 1
        difference = first_difference(trace)
        if difference:
            differences.append({"episode": episode, **difference._asdict()})
            if not as_json:
                output.say(f"Episode {episode}, {difference}")
    if as_json:
        output.print_json({"episodes": count, "differences": differences})
    else:
        output.say(f"{count - len(differences)} of {count} episodes replay exactly.")
    if differences:
        raise typer.Exit(1)
