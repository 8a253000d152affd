"""`afield run`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path

import typer

from .options import AgentName, AsJson, Episodes, MaxSteps, Out, Paths, Seed, Settings, Split, Words, choose


def run(
    world: Words = None,
    scenarios: Paths = None,
    agent: AgentName = "planner",
    split: Split = None,
    episodes: Episodes = None,
    seed: Seed = 0,
    max_steps: MaxSteps = None,
    settings: Settings = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Run an agent, and print how it did."""
    from ..evaluation import runs
    from . import output

    output.announce_compiling()
    chosen = list(choose(world, scenarios, split, episodes, seed, settings, "household")[0])
    if ":" in agent:
        sys.path.append(str(Path.cwd()))
    with redirect_stdout(sys.stderr):  # Whatever an agent prints is not a result.
        result = runs.Run(
            list(output.progress(runs.episodes(agent, chosen, out, seed, max_steps), len(chosen), agent))
        )
    output.report_errors(result)
    if as_json:
        print(json.dumps(result.summary()))
    else:
        output.print_results(result, out)
    if all(trace.error for trace in result.traces):
        raise typer.Exit(1)
