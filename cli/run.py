"""`afield run`."""

from contextlib import closing

from . import options


def run(
    world: options.Words = None,
    scenarios: options.Paths = None,
    agent: options.AgentName = "planner",
    split: options.Split = None,
    episodes: options.Episodes = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    trials: options.Trials = 1,
    trained_on: options.TrainedOn = None,
    model: options.ModelName = None,
    base_url: options.BaseUrl = None,
    memory: options.MemoryFile = None,
    lifelong: options.Lifelong = False,
    timeout: options.Timeout = 0,
    workers: options.Workers = 1,
    threads: options.Threads = 1,
    out: options.ResumedOut = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Run an agent, and print how it did."""
    from ..evaluation.reports import tables
    from ..evaluation.reports.report import error_warnings
    from ..evaluation.reports.results import summary_of
    from ..evaluation.running import runs
    from ..evaluation.running.resuming import destination_of
    from ..evaluation.running.runner import EpisodeRunner
    from ..evaluation.traces.configuration import Origin
    from ..scenarios.files import EPISODES
    from . import output

    output.announce_compiling()
    destination = destination_of(out, same_agent)
    chosen, count = options.choose(world, scenarios, split, episodes, seed, settings, "household", hold_out)
    factory = options.factory_of(agent, trained_on, model, base_url, memory, lifelong)
    runner = EpisodeRunner(factory, max_steps, trials, timeout)
    traces = runs.episodes(
        runner, options.pool_of(runner, workers, threads), chosen, count, seed, destination
    )
    with output.playing(out), closing(traces):
        summary = summary_of(output.episode_progress(traces, count), Origin(count))
    output.warn(error_warnings(summary))
    if as_json:
        output.print_json(summary)
    else:
        output.say(f"Agent: {summary['agent']} ({tables.describe_agent(summary)})")
        output.print_table(tables.run_table(summary))
        if out:
            output.note(f"Traces are in {out / EPISODES}")
    output.conclude(summary)
