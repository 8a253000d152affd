"""`afield optimise`: searches an agent's settings and prompts, and prints how much of the gain held."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import from_options, options


def optimise(
    world: Annotated[str, typer.Argument(metavar="WORLD", help="The world to generate scenarios of.")],
    space: Annotated[
        Path, typer.Option(metavar="FILE.toml", help="Choices for the agent's lines, and texts to rewrite.")
    ],
    budget: Annotated[
        int, typer.Option(metavar="EPISODES", help="On train and validation. The final measurement is extra.")
    ],
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For best.toml and the page. The same command resumes.")
    ],
    agent: options.AgentName = "planner",
    episodes: Annotated[int, typer.Option(min=1, help="For each split, in the final measurement.")] = 100,
    splits: Annotated[list[str] | None, typer.Option("--split", help="To test on; by default, all.")] = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = 600,
    workers: options.Workers = 1,
    threads: options.Threads = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Search an agent's settings and prompts, and test whether the gain carries over."""
    from ..training.optimiser.optimise import check_extra

    check_extra()
    from ..evaluation.running.pool import Pool
    from ..evaluation.running.resuming import Destination
    from ..evaluation.running.runs import names_in
    from ..training.optimiser import wording
    from ..training.optimiser.folder import BEST, PAGE
    from ..training.optimiser.scenarios import Scenarios
    from ..training.optimiser.search import Search
    from ..training.optimiser.space import read_space
    from . import output

    destination = Destination(out.expanduser().absolute(), same_agent)
    sys.path.append(str(Path.cwd()))  # The space may name a module of the user's, even if the agent does not.
    parameters = from_options.parse_settings(settings)
    search = Search(
        start=from_options.agent_factory(agent, None, model, base_url),
        space=read_space(space),
        scenarios=Scenarios(world, names_in(splits or ()), episodes, seed, hold_out, parameters),
        budget=budget,
        seed=seed,
        max_steps=max_steps,
        timeout=timeout,
        announce=output.note,
    )
    pool = Pool(workers, threads, isolated=bool(timeout) and threads in (None, 1))
    with output.while_playing(out):
        figures = search.conduct(destination, pool)

    output.warn(figures["warnings"])
    if as_json:
        output.print_json(figures)
    else:
        output.say(figures["finding"])
        output.print_table(wording.split_table(figures))
        output.print_table(wording.change_table(figures))
        print()
        output.say(wording.describe_budget(figures))
    output.note(f"The best candidate is {out / BEST}, and the page is {out / PAGE}")
    output.exit_if_all_errors({"errors": figures["errors"], "episodes": sum(figures["episodes"].values())})
