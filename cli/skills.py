"""`afield skills`: learns a library of skills from runs' won training episodes."""

from pathlib import Path
from typing import Annotated

import typer

from . import options


def skills(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN", help="Runs' folders.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE.json", help="The library. One that is there is updated.")
    ],
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    agent: Annotated[
        str | None,
        typer.Option(metavar="FILE.toml", help="An agent whose language model proposes skills too."),
    ] = None,
) -> None:
    """Learn skills from a run's won training episodes, for any agent to use as further commands."""
    from ..training.skills.learning import update_library
    from ..training.skills.table import skills_table
    from . import output

    with output.while_playing(None, f"{out} is as it was."):
        learned = update_library(runs, out, agent=agent, model=model, base_url=base_url)
    output.print_table(skills_table(learned.library))
    output.note(f"Learned from {learned.episodes} episodes, and wrote {out}. {learned.omissions}".strip())
