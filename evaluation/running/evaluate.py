"""An evaluation: one agent over every split, and its report."""

import warnings
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from ...agents.factory import AgentFactory
from ...agents.language.chat_function import ChatFunction
from ...agents.sources import Description
from ...core.checks import whole_number
from ...core.errors import InputError, PathLike
from ..analysis.suite_check import SUITE_SEED
from ..reports.report import Report, report_of, report_paths
from ..traces.configuration import Origin, origin_of
from .frozen_suite import frozen_suite
from .pool import Pool
from .resuming import Destination, RunFolder, destination_of
from .runner import MAX_TRIES, EpisodeRunner, jobs_of
from .runs import Watcher, names_in, unwatched
from .suite import Given, Suite, generated_suite, given_suite


def evaluate(
    agent: Description,
    worlds: str | Sequence[str] = (),
    *,
    suite: str | None = None,
    episodes: int | None = None,
    splits: str | Sequence[str] = (),
    scenarios: Given | None = None,
    hold_out: PathLike | None = None,
    out: PathLike | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    repeats: int = 1,
    trials: int = 1,
    trained_on: str | Sequence[str] = (),
    model: str | ChatFunction | None = None,
    base_url: str | None = None,
    memory: PathLike | None = None,
    lifelong: bool = False,
    judge: int = 10,
    timeout: float | None = 600,
    workers: int = 1,
    threads: int | None = None,
    ray: str | None = None,
    same_agent: bool = False,
    **parameters: Any,
) -> Report:
    """Play an agent on every split, and report where it stops working.

    Args:
        agent: A built-in name, a TOML file, "module:name", a class, or a function that acts or makes one.
        worlds: The worlds to generate scenarios of; by default all.
        suite: A frozen suite to play instead, "afield-1" or "afield-1-mini". Arguments that would change what
            its figure means are then refused.
        episodes: How many scenarios of each split; by default 100, or all the given ones.
        splits: The splits to play; by default all.
        scenarios: A list to play instead of generated ones, or a list for each split.
        hold_out: A TOML file of the user's own hold-outs.
        out: A folder for the traces and the report. After a stop, the same call resumes it.
        seed: Decides the scenarios, and each episode's seed for the agent.
        max_steps: A step limit in place of each scenario's own.
        repeats: How many times each scenario is played, with other seeds.
        trials: The most tries at a scenario. Each try is given the lessons of the try before.
        trained_on: Worlds, domains or task types, as a label for `afield.compare`.
        model: The language model's name, or a chat function, for an agent that calls one.
        base_url: The address of that model's OpenAI-compatible server.
        memory: The file of the agent's memory.
        lifelong: Whether the memory learns from every split, and not only from `train`.
        judge: How many steps of each episode the world's expert judges.
        timeout: The seconds that one call of the agent may take.
        workers: How many processes play.
        threads: How many episodes each process plays at once; by default 256 for an async agent, or else 1.
        ray: The address of a running Ray cluster to play on.
        same_agent: Resume a stopped run, though afield cannot tell that the agent is the same.
        parameters: The generator's parameters, such as `surprises=True`. Here `difficulty` and the
            office's `interface` may be lists.

    Returns:
        The report.

    Raises:
        InputError: If an argument is wrong, or `out` holds another run.
        Outage: If a service that the agent needs has failed. No report is made.
    """
    destination = destination_of(out, same_agent)
    factory = AgentFactory(agent, names_in(trained_on), model, base_url, memory, lifelong)
    runner = EpisodeRunner(factory, max_steps, trials, timeout, judge)
    if suite is not None:
        is_given = {
            "worlds": worlds,
            "episodes": episodes is not None,
            "splits": splits,
            "scenarios": scenarios is not None,
            "hold_out": hold_out,
            "seed": seed != SUITE_SEED,
            "max_steps": max_steps,
            "repeats": repeats != 1,
            "lifelong": lifelong,
        }
        chosen = frozen_suite(suite, runner, is_given | dict.fromkeys(parameters, True))
    elif scenarios is None:
        chosen = generated_suite(names_in(worlds), names_in(splits), episodes, seed, hold_out, parameters)
    elif worlds or splits or hold_out or parameters:
        given = {"worlds": worlds, "splits": splits, "hold_out": hold_out} | dict.fromkeys(parameters, True)
        extra = ", ".join(name for name, value in given.items() if value)
        raise InputError(f"these arguments do not go with given scenarios: {extra}")
    else:
        chosen = given_suite(scenarios, episodes)
    return conduct(runner, Pool(workers, threads, ray), chosen, seed, repeats, destination)


def conduct(
    runner: EpisodeRunner,
    pool: Pool,
    suite: Suite,
    seed: int,
    repeats: int,
    destination: Destination | None,
    watch: Watcher = unwatched,
) -> Report:
    """Play a suite, and report on it. With a destination, the traces and the report are saved there."""
    jobs = jobs_of(suite.scenarios, seed, whole_number("repeats", repeats, 1, MAX_TRIES))
    planned = suite.count * repeats
    if destination is None:
        for scenario in suite.samples:
            runner.factory.check(scenario)
        with closing(pool.play(runner, jobs)) as traces:
            return report_of(watch(traces, planned), Origin(planned))
    report_paths(destination.folder)  # Fail now, and not at the end, if the report cannot be saved.
    configuration = {"command": "evaluate", **suite.configuration, "seed": seed, "repeats": repeats}
    configuration["planned"] = planned
    with (
        RunFolder(destination, configuration, runner, suite.samples) as folder,
        closing(folder.play(pool, jobs, folder.stored())) as traces,
    ):
        report = report_of(watch(traces, planned), origin_of(folder.path))
    if not folder.has_played:
        warnings.warn(
            f"{folder.path}: this evaluation was finished already, so nothing was played", stacklevel=3
        )
    report.save(folder.path)
    return report
