"""`afield evaluate`, and `afield report`, which works its report out again from a run's folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import InputError
from . import options

if TYPE_CHECKING:
    from ..envs.scenario import Scenario


def evaluate(
    worlds: Annotated[
        list[str] | None, typer.Argument(metavar="WORLD", help="By default, all that can be generated.")
    ] = None,
    agent: options.AgentName = "planner",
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
    threads: options.Threads = 1,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Of a running Ray cluster.")] = None,
    out: options.ResumedOut = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Run an agent on every split, and report where it stops working."""
    from ..evaluation.running.evaluate import conduct
    from ..evaluation.running.resuming import destination_of
    from ..evaluation.running.runner import EpisodeRunner
    from ..evaluation.running.runs import names_in
    from ..evaluation.running.suite import generated_suite, given_suite
    from . import output

    output.announce_compiling()
    destination = destination_of(out, same_agent)
    factory = options.factory_of(agent, trained_on, model, base_url, memory, lifelong)
    runner = EpisodeRunner(factory, max_steps, trials, timeout, judge)
    if not scenarios:
        parameters = options.parameters_of(settings)
        suite = generated_suite(
            names_in(worlds or ()), names_in(splits or ()), episodes, seed, hold_out, parameters
        )
    elif splits or settings or hold_out:
        raise InputError(options.ONLY_FOR_GENERATED)
    else:
        suite = given_suite(options.given(worlds or [], scenarios, _given), episodes)
    pool = options.pool_of(runner, workers, threads, ray)
    with output.playing(out):
        found = conduct(runner, pool, suite, seed, repeats, destination, output.episode_progress)
    _show(found.summary(), out, as_json)


def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, finished or not.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, the run's own folder.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Report on any run, from its traces."""
    from ..evaluation.reports.report import report_of
    from ..evaluation.traces.configuration import origin_of
    from ..evaluation.traces.folder import read_traces

    found = report_of(read_traces(run), origin_of(run))
    try:
        found.save(out := out or (run if run.is_dir() else run.parent))
    except InputError as error:
        raise InputError(f"{error}; --out DIR saves the report elsewhere") from error
    _show(found.summary(), out, as_json)


def _given(word: str) -> list["Scenario"]:
    from ..scenarios.files import load_scenarios
    from ..scenarios.ontology import in_split

    split, equals, path = word.partition("=")
    if not equals or Path(word).exists():
        return load_scenarios(word)
    return [in_split(scenario, split.lower()) for scenario in load_scenarios(path)]


def _show(figures: dict[str, Any], out: Path | None, as_json: bool) -> None:
    from ..evaluation.reports import tables
    from . import output

    if as_json:
        output.print_json(figures)
    else:
        output.say(f"Agent: {figures['agent']} ({tables.describe_agent(figures)})")
        if figures["partial"]:
            output.say(tables.describe_partial(figures))
        for world, found in figures["worlds"].items():
            for make in (tables.success_table, tables.gap_table, tables.detail_table):
                table = make(found["splits"])
                output.print_table(table._replace(title=f"{world}: {table.title.lower()}"))
        print()
        output.say(tables.describe_overall(figures["overall"]))
    output.warn(figures["warnings"])
    if out:
        output.note(f"The report is {out / 'report.html'}")
    output.conclude(figures)
