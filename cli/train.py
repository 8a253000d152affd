"""`afield train`: trains the built-in learner to imitate a teacher, and writes its file."""

from pathlib import Path
from typing import Annotated

import typer

from . import from_options, options

DEFAULT_EPISODES = 2000


def train(
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="The learner, for --agent to play.")],
    world: options.WorldArguments = None,
    scenarios: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH...", help="Files or folders to learn from instead of generated ones."),
    ] = None,
    teacher: options.Teacher = "witness",
    episodes: Annotated[
        int | None, typer.Option(min=1, help=f"By default {DEFAULT_EPISODES:,}, or all the given scenarios.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="Passes through the teacher's episodes.")] = 15,
    start: Annotated[Path | None, typer.Option(metavar="FILE.npz", help="A learner to go on from.")] = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    include: Annotated[
        list[str] | None, typer.Option(metavar="SPLIT", help="A test split to learn from all the same.")
    ] = None,
) -> None:
    """Train an agent that knows no world, by imitating a teacher from text."""
    from ..agents.learner.learner import checked_learner_path, load_learner
    from ..evaluation.running.runs import names_in
    from ..training import cloning
    from . import output

    checked_learner_path(out)
    split = None if scenarios else "train"
    count = episodes if scenarios else episodes or DEFAULT_EPISODES
    chosen, count = from_options.choose_scenarios(
        world, scenarios, split, count, seed, settings, "household", hold_out
    )
    earlier = load_learner(start) if start else None
    from_options.allow_modules_here(teacher)
    learner = cloning.train(
        output.progress(chosen, count, "watching the teacher"),
        teacher=teacher,
        start=earlier,
        epochs=epochs,
        seed=seed,
        include=names_in(include or ()),
    )
    learner.save(out)
    won = learner.episodes - (earlier.episodes if earlier else 0)
    output.note(f"The teacher won {won:,} of {count:,} episodes. The learner is {out}")
