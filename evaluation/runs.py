"""A run: one agent over many scenarios, held in memory or streamed to a folder."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from math import nan
from statistics import fmean
from typing import Any

from ..agents.recipe import Description, Recipe
from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario, as_scenarios
from ..scenarios.ontology import place_of
from . import metrics
from .configuration import Origin, origin_of
from .episodes import Player, jobs_of
from .folder import read_traces
from .ledger import Ledger
from .pool import Pool
from .report import FORMAT_VERSION, Report, extent_of, label_of, report_of
from .resuming import Destination, RunFolder, destination_of
from .trace import Trace

Watcher = Callable[[Iterable[Trace], int], Iterable[Trace]]
"""It is given traces as they are played, and how many scenarios there are, and passes them on."""


def unwatched(traces: Iterable[Trace], total: int) -> Iterable[Trace]:
    return traces


@dataclass(frozen=True, repr=False)
class Run:
    """The episodes that one agent played."""

    traces: list[Trace]
    """Later tries too, each after the one before it."""
    origin: Origin | None = field(default=None, compare=False)
    """What its folder's configuration says of it, if it was loaded."""

    @property
    def success_rate(self) -> float:
        """At the first try."""
        return fmean([trace.success for trace in self._first_tries()] or [nan])

    @property
    def mean_steps(self) -> float:
        """Over all first tries, won or not."""
        return fmean([len(trace.steps) for trace in self._first_tries()] or [nan])

    def by_task(self) -> dict[str, "Run"]:
        groups: dict[str, list[Trace]] = {}
        for trace in self.traces:
            groups.setdefault(place_of(trace.scenario).task, []).append(trace)
        return {task: Run(groups[task]) for task in sorted(groups)}

    def summary(self) -> dict[str, Any]:
        """What `afield run --json` prints."""
        return summary_of(self.traces, self.origin)

    def report(self) -> Report:
        """Every metric, by world, split and task type."""
        return report_of(self.traces, self.origin)

    def _first_tries(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.trial == 1]

    def __repr__(self) -> str:
        count = len(self._first_tries())
        extent = extent_of(count, self.origin)
        size = (
            f"partial run of {count} of {extent['planned_episodes']}"
            if extent["partial"]
            else f"run of {count}"
        )
        return f"<{size} episodes: {self.success_rate:.1%} won, {self.mean_steps:.1f} steps>"


def summary_of(traces: Iterable[Trace], origin: Origin | None = None) -> dict[str, Any]:
    """A run's counts and rates, for the whole and for each task type."""
    with Ledger() as ledger:
        for trace in traces:
            ledger.add(trace)
        summary = {"version": FORMAT_VERSION} | label_of(ledger, 0) | metrics.counts(ledger, {})
        summary |= extent_of(summary["episodes"], origin)
        summary["first_error"] = ledger.first_errors.get(0)
        summary["tasks"] = {part["task"]: metrics.counts(ledger, part) for part in ledger.within({}, "task")}
        return summary


def run(
    agent: Description,
    scenarios: Iterable[object],
    *,
    out: PathLike | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    trials: int = 1,
    trained_on: str | Sequence[str] = (),
    model: str | None = None,
    base_url: str | None = None,
    memory: PathLike | None = None,
    lifelong: bool = False,
    timeout: float | None = None,
    workers: int = 1,
    threads: int = 1,
    same_agent: bool = False,
) -> Run:
    """Play each scenario with a fresh agent.

    Args:
        agent: A built-in name, a TOML file, "module:name", a class, or a function that acts or makes one.
        scenarios: Scenarios, or their dicts.
        out: A folder for the traces. After a stop, the same call goes on from there.
        seed: Decides each episode's seed for the agent.
        max_steps: A step limit in place of each scenario's own.
        trials: The most tries at a scenario. Each is given the last one's lessons.
        trained_on: Worlds, domains or task types, as a label for `afield.compare`.
        model: The language model's name, for an agent that calls one.
        base_url: The address of that model's OpenAI-compatible server.
        memory: The file of the agent's memory.
        lifelong: Whether the memory learns from every split, and not only from `train`.
        timeout: The seconds that one call of the agent may take.
        workers: How many processes play.
        threads: How many episodes each process plays at once.
        same_agent: Go on with a stopped run, though afield cannot tell that the agent is the same.

    Returns:
        The run, with every trace.

    Raises:
        InputError: If an argument is wrong, or `out` holds another run.
        Outage: If a service that the agent needs has failed. Its episodes are not scored.
    """
    destination = destination_of(out, same_agent)
    recipe = Recipe(agent, names_in(trained_on), model, base_url, memory, lifelong)
    player = Player(recipe, max_steps, trials, timeout)
    given = as_scenarios(scenarios)
    with closing(episodes(player, Pool(workers, threads), given, len(given), seed, destination)) as traces:
        return Run(list(traces))


def episodes(
    player: Player,
    pool: Pool,
    scenarios: Iterable[Scenario],
    count: int,
    seed: int,
    destination: Destination | None,
    *,
    may_be_finished: bool = False,
) -> Generator[Trace, None, None]:
    """`run` on `count` scenarios, a trace at a time. Close it, if it is left unfinished."""
    jobs = jobs_of(scenarios, seed)
    first = next(jobs)
    jobs = chain([first], jobs)
    samples = one_of_each_world(scenarios if isinstance(scenarios, Sequence) else [first.scenario])
    if destination is None:
        for scenario in samples:
            player.recipe.check(scenario)
        yield from pool.play(player, jobs)
        return
    configuration = {"command": "run", "seed": seed, "first_scenario": first.scenario.id, "planned": count}
    with RunFolder(destination, configuration, player, samples) as folder:
        yield from folder.play(pool, jobs, folder.stored())
    if not (folder.has_played or may_be_finished):
        raise InputError(f"{folder.path}: this folder already holds a run; choose another, or delete it")


def one_of_each_world(scenarios: Iterable[Scenario]) -> list[Scenario]:
    return list({scenario.world: scenario for scenario in scenarios}.values())


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """From a list, or from words joined by commas."""
    words = (names if isinstance(names, str) else ",".join(names)).lower().split(",")
    return tuple(dict.fromkeys(filter(None, map(str.strip, words))))


def load_run(path: PathLike) -> Run:
    """A run's folder, or its `episodes.jsonl`."""
    return Run(list(read_traces(path)), origin_of(path))
