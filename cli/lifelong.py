"""`afield lifelong`: has an agent learn domains in turn, and prints transfer and forgetting."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from . import from_options, options


def lifelong(
    domains: Annotated[
        list[str], typer.Argument(metavar="WORLD[/DOMAIN]", help="In the order in which to learn them.")
    ],
    agent: options.AgentName = "planner",
    episodes: Annotated[int, typer.Option(min=1, help="To learn each domain from, and to test it on.")] = 20,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
    trials: options.Trials = 1,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    memory: Annotated[
        Path | None, typer.Option(metavar="FILE", help="To start from and add to; by default a new one.")
    ] = None,
    skills: Annotated[bool, typer.Option("--skills", help="Learn skills too, after each domain.")] = False,
    timeout: options.Timeout = 600,
    workers: options.Workers = 1,
    threads: options.Threads = None,
    out: options.ResumedOut = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Learn domains one after another, and report forward transfer and forgetting."""
    from ..evaluation.reports.summary import error_warnings
    from ..evaluation.running.resuming import destination_of
    from ..evaluation.running.runner import EpisodeRunner
    from ..training.lifelong import MEMORY, lifelong_table, refuse_anothers_memory, run_lifelong, stages_of
    from . import output

    destination = destination_of(out, same_agent)
    stages = stages_of(domains, episodes, seed, from_options.parse_settings(settings))
    with TemporaryDirectory() as scratch, output.while_playing(out):
        if memory is None:
            folder = destination.folder if destination else Path(scratch)
            refuse_anothers_memory(folder)
            memory = folder / MEMORY
        factory = from_options.agent_factory(agent, None, model, base_url, memory)
        runner = EpisodeRunner(factory, max_steps, trials, timeout)
        pool = from_options.worker_pool(runner, workers, threads)
        results = run_lifelong(runner, pool, stages, seed, destination, output.episode_progress, skills)
    if as_json:
        output.print_json(results)
    else:
        output.say(f"Agent: {results['agent']}")
        output.print_table(lifelong_table("Success", results["domains"], results["success_rate"], ".1%"))
        output.print_table(lifelong_table("Mean steps", results["domains"], results["mean_steps"], ".1f"))
        if results["skills"]:
            output.say(
                f"Skills at the start, and after each domain: {', '.join(map(str, results['skills']))}"
            )
    output.warn(error_warnings(results))
    output.exit_if_all_errors(results)
