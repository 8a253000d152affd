"""`afield evaluate`: runs an agent on every split, and prints the report."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError
from . import from_options, options
from .report import print_report

if TYPE_CHECKING:
    from ..envs.scenario import Scenario


def evaluate(
    worlds: Annotated[
        list[str] | None, typer.Argument(metavar="WORLD", help="By default, all that can be generated.")
    ] = None,
    agent: options.AgentName = "planner",
    suite: Annotated[
        str | None, typer.Option(metavar="NAME", help="A frozen suite to play: afield-1 or afield-1-mini.")
    ] = None,
    episodes: Annotated[int | None, typer.Option(min=1, help="For each split; by default 100.")] = None,
    splits: Annotated[list[str] | None, typer.Option("--split", help="By default, all.")] = None,
    scenarios: Annotated[
        list[str] | None,
        typer.Option(metavar="[SPLIT=]PATH...", help="Files or folders to play instead of generated ones."),
    ] = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    repeats: Annotated[int, typer.Option(min=1, help="Episodes of each scenario, with other seeds.")] = 1,
    trials: options.Trials = 1,
    trained_on: options.TrainedOn = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    memory: options.MemoryFile = None,
    lifelong: options.Lifelong = False,
    judge: Annotated[
        int,
        typer.Option(min=0, metavar="STEPS", help="Of each episode, for the expert to judge; 0 is fastest."),
    ] = 10,
    timeout: options.Timeout = 600,
    workers: options.Workers = 1,
    threads: options.Threads = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a running Ray cluster.")] = None,
    out: options.ResumedOut = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Run an agent on every split, and report where it stops working."""
    from ..evaluation.analysis.suite_check import SUITE_SEED
    from ..evaluation.running.evaluate import conduct
    from ..evaluation.running.frozen_suite import frozen_suite
    from ..evaluation.running.resuming import destination_of
    from ..evaluation.running.runner import EpisodeRunner
    from ..evaluation.running.runs import names_in
    from ..evaluation.running.suite import generated_suite, given_suite
    from . import output

    destination = destination_of(out, same_agent)
    factory = from_options.agent_factory(agent, trained_on, model, base_url, memory, lifelong)
    runner = EpisodeRunner(factory, max_steps, trials, timeout, judge)
    if suite is not None:
        is_given = {
            "WORLD": worlds,
            "--episodes": episodes,
            "--split": splits,
            "--scenarios": scenarios,
            "--seed": seed != SUITE_SEED,
            "--max-steps": max_steps,
            "--set": settings,
            "--hold-out": hold_out,
            "--repeats": repeats != 1,
            "--lifelong": lifelong,
        }
        chosen = frozen_suite(suite, runner, is_given)
    elif not scenarios:
        parameters = from_options.parse_settings(settings)
        chosen = generated_suite(
            names_in(worlds or ()), names_in(splits or ()), episodes, seed, hold_out, parameters
        )
    elif splits or hold_out:
        raise InputError(from_options.ONLY_FOR_GENERATED)
    else:
        given = from_options.load_given(worlds or [], scenarios, _load_with_split)
        chosen = given_suite(from_options.with_settings(given, settings), episodes)
    pool = from_options.worker_pool(runner, workers, threads, ray)
    with output.while_playing(out):
        report = conduct(runner, pool, chosen, seed, repeats, destination, output.episode_progress)
    print_report(report.summary(), out, as_json)


def _load_with_split(argument: str) -> list["Scenario"]:
    """Load the scenarios of `PATH`, or those of `SPLIT=PATH` and tag them with that split."""
    from ..scenarios.files import load_scenarios
    from ..scenarios.ontology import in_split

    if "=" not in argument or Path(argument).exists():
        return load_scenarios(argument)
    split, path = argument.split("=", maxsplit=1)
    return [in_split(scenario, split.lower()) for scenario in load_scenarios(path)]
