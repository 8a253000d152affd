"""An evaluation: one agent over every split, in a folder from which it can go on after a kill."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain, islice
from typing import Any

from ..agents.recipe import Description, Recipe
from ..core.errors import InputError, PathLike, read_text, reading
from ..envs.setup import whole_number
from ..scenarios.files import MOST_BYTES, parse_json
from .episodes import MOST_TRIES, Job, Player, jobs_of
from .folder import TraceWriter, read_traces
from .pool import Pool
from .report import Report, report_of
from .runs import names_in
from .suite import Given, Suite, generated_suite, given_suite
from .trace import Trace

CONFIGURATION, FORMAT_VERSION = "evaluation.json", 1
Watcher = Callable[[Iterable[Trace], int], Iterable[Trace]]


def evaluate(
    agent: Description,
    worlds: str | Sequence[str] = (),
    episodes: int | None = None,
    *,
    splits: str | Sequence[str] = (),
    scenarios: Given | None = None,
    hold_out: PathLike | None = None,
    out: PathLike | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    repeats: int = 1,
    trials: int = 1,
    trained_on: str | Sequence[str] = (),
    model: str | None = None,
    base_url: str | None = None,
    memory: PathLike | None = None,
    lifelong: bool = False,
    judge: int = 10,
    timeout: float | None = 600,
    workers: int = 1,
    threads: int = 1,
    ray: str | None = None,
    **parameters: Any,
) -> Report:
    """Play `episodes` scenarios (100) of each split of each world (all), or else the given ones."""
    recipe = Recipe(agent, names_in(trained_on), model, base_url, memory, lifelong)
    player = Player(recipe, max_steps, trials, timeout, judge)
    if scenarios is None:
        suite = generated_suite(names_in(worlds), names_in(splits), episodes, seed, hold_out, parameters)
    elif worlds or splits or hold_out or parameters:
        raise InputError("worlds, splits, hold-outs and parameters do not go with given scenarios")
    else:
        suite = given_suite(scenarios, episodes)
    return conduct(player, Pool(workers, threads, ray), suite, seed, repeats, out)


def conduct(
    player: Player,
    pool: Pool,
    suite: Suite,
    seed: int,
    repeats: int,
    out: PathLike | None,
    watch: Watcher = lambda traces, total: traces,
) -> Report:
    jobs = jobs_of(suite.scenarios, seed, whole_number("repeats", repeats, 1, MOST_TRIES))
    jobs = chain([next(jobs)], jobs)
    configuration = {
        "version": FORMAT_VERSION,
        "agent": player.recipe.name,
        **suite.configuration,
        "seed": int(seed),
        "repeats": int(repeats),
        "trials": player.trials,
        "max_steps": player.max_steps,
        "judge": player.judge,
        "trained_on": player.recipe.trained_on,
        "agent_code": [player.recipe.fingerprint(scenario) for scenario in suite.samples],
    }
    with ExitStack() as stack:
        traces: Iterable[Trace] = stack.enter_context(closing(pool.play(player, jobs)))
        if out is not None:
            writer = stack.enter_context(TraceWriter(out, append=True))
            _agree(writer, json.loads(json.dumps(configuration, default=int)))
            traces = chain(_finished(writer, player, jobs), _written(writer, traces))
        report = report_of(watch(traces, suite.count * repeats))
        if out is not None:
            report.save(out)
    return report


def _agree(writer: TraceWriter, configuration: dict[str, Any]) -> None:
    path = writer.folder / CONFIGURATION
    if not writer.count:
        with reading(path):
            path.write_text(json.dumps(configuration, indent=1) + "\n", encoding="utf-8")
        return
    stored = parse_json(read_text(path, MOST_BYTES), path) if path.exists() else None
    if not isinstance(stored, dict):
        raise InputError(
            f"{writer.folder}: this folder holds a run that is not an evaluation; choose another"
        )
    for name in stored | configuration:
        if (before := stored.get(name)) != (now := configuration.get(name)):
            change = f"{name} was {json.dumps(before):.200}, and is now {json.dumps(now):.200}"
            raise InputError(
                f"{path}: the configuration has changed since this evaluation began: "
                f"{'the code or arguments of the agent differ' if name == 'agent_code' else change}. "
                "Change it back to go on, or choose another folder"
            )


def _finished(writer: TraceWriter, player: Player, jobs: Iterator[Job]) -> Iterator[Trace]:
    """Traces are written in the jobs' order, so going on is passing over as many jobs as are there."""
    tries, kept = list[Trace](), 0
    for trace in read_traces(writer.folder) if writer.count else ():
        tries.append(trace)
        if player.is_last(trace):
            if [(job.scenario.id, job.seed) for job in islice(jobs, 1)] != [
                (trace.scenario.id, tries[0].seed)
            ]:
                raise InputError(
                    f"{writer.folder}: episode {kept} is not the one that this evaluation plays there; "
                    "the file was edited, or is from another version of afield"
                )
            yield from tries
            tries, kept = [], kept + len(tries)
    writer.keep(kept)


def _written(writer: TraceWriter, traces: Iterable[Trace]) -> Iterator[Trace]:
    for trace in traces:
        writer.write(trace)
        yield trace
