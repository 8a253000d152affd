"""`afield run`: runs an agent on one split, and prints a summary."""

from contextlib import closing

from . import from_options, options


def run(
    world: options.WorldArguments = None,
    scenarios: options.ScenarioPaths = None,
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
    threads: options.Threads = None,
    out: options.ResumedOut = None,
    same_agent: options.SameAgent = False,
    as_json: options.AsJson = False,
) -> None:
    """Run an agent, and print how it did."""
    from ..evaluation.reports import tables
    from ..evaluation.reports.summary import error_warnings, summary_of
    from ..evaluation.running import runs
    from ..evaluation.running.resuming import destination_of
    from ..evaluation.running.runner import EpisodeRunner
    from ..evaluation.traces.configuration import Origin
    from ..scenarios.files import EPISODES
    from . import output

    destination = destination_of(out, same_agent)
    chosen, count = from_options.choose_scenarios(
        world, scenarios, split, episodes, seed, settings, "household", hold_out
    )
    factory = from_options.agent_factory(agent, trained_on, model, base_url, memory, lifelong)
    runner = EpisodeRunner(factory, max_steps, trials, timeout)
    pool = from_options.worker_pool(runner, workers, threads)
    traces = runs.episodes(runner, pool, chosen, count, seed, destination)
    with output.while_playing(out), closing(traces):
        summary = summary_of(output.episode_progress(traces, count), Origin(count))
    output.warn(error_warnings(summary))
    if as_json:
        output.print_json(summary)
    else:
        output.say(f"Agent: {summary['agent']} ({tables.describe_agent(summary)})")
        output.print_table(tables.run_table(summary))
        if out:
            output.note(f"Traces are in {out / EPISODES}")
    output.exit_if_all_errors(summary)
