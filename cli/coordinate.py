"""`afield coordinate`: learns a coordinator's policy, and prints how each option did alone."""

from typing import Annotated

import typer

from . import from_options, options

_DEFAULT_EPISODES = 200


def coordinate(
    agent: Annotated[str, typer.Option(metavar="FILE.toml", help="An agent with a table [coordinator].")],
    world: options.WorldArguments = None,
    scenarios: options.ScenarioPaths = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="For each option; by default 200, or all the given scenarios.")
    ] = None,
    seed: options.Seed = 0,
    max_steps: options.MaxSteps = None,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    base_url: options.BaseUrl = None,
    timeout: options.Timeout = 0,
    workers: options.Workers = 1,
    threads: options.Threads = None,
    as_json: options.AsJson = False,
) -> None:
    """Learn from training episodes which of a coordinator's options should start a task."""
    from ..evaluation.reports.tables import column, make_table
    from ..evaluation.running.runner import EpisodeRunner
    from ..training.coordinator import learn_policy
    from . import output

    split = None
    if not scenarios:
        split, episodes = "train", episodes or _DEFAULT_EPISODES
    chosen, _count = from_options.choose_scenarios(
        world, scenarios, split, episodes, seed, settings, "household", hold_out
    )
    factory = from_options.agent_factory(agent, None, base_url=base_url)
    runner = EpisodeRunner(factory, max_steps, timeout=timeout)
    pool = from_options.worker_pool(runner, workers, threads)
    with output.while_playing(None):
        policy = learn_policy(runner, pool, list(chosen), seed, output.episode_progress).model_dump()
    if as_json:
        output.print_json(policy)
        return
    columns = {
        "success alone": column("success_rate", spec=".1%"),
        "mean cost": column("mean_cost", spec=".4g"),
    }
    output.print_table(make_table("", "option", policy["options"], columns))
    assert factory.coordinator
    output.note(f"The policy is in {factory.coordinator.policy}")
