"""A run: one agent over many scenarios, held in memory or streamed to a folder."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain
from math import nan
from statistics import fmean
from typing import Any

from ..agents.recipe import Description, Recipe
from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario, as_scenarios
from ..scenarios.ontology import place_of
from . import metrics
from .episodes import Player, jobs_of
from .folder import read_traces
from .ledger import Ledger
from .pool import Pool
from .report import FORMAT_VERSION, Report, label_of, report_of
from .resuming import play_into
from .trace import Trace

Watcher = Callable[[Iterable[Trace], int], Iterable[Trace]]
"""It is given traces as they are played, and how many scenarios there are, and passes them on."""


def unwatched(traces: Iterable[Trace], total: int) -> Iterable[Trace]:
    return traces


@dataclass(frozen=True, repr=False)
class Run:
    traces: list[Trace]
    """Later tries too, each after the one before it."""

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
        return summary_of(self.traces)

    def report(self) -> Report:
        return report_of(self.traces)

    def _first_tries(self) -> list[Trace]:
        return [trace for trace in self.traces if trace.trial == 1]

    def __repr__(self) -> str:
        count = len(self._first_tries())
        return f"<run of {count} episodes: {self.success_rate:.1%} won, {self.mean_steps:.1f} steps>"


def summary_of(traces: Iterable[Trace]) -> dict[str, Any]:
    with Ledger() as ledger:
        for trace in traces:
            ledger.add(trace)
        tasks = {part["task"]: metrics.counts(ledger, part) for part in ledger.within({}, "task")}
        more = {"first_error": ledger.first_errors.get(0), "tasks": tasks}
        return {"version": FORMAT_VERSION} | label_of(ledger, 0) | metrics.counts(ledger, {}) | more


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
) -> Run:
    """Play each scenario with a fresh agent: a class, a function that makes one or acts, or a name."""
    recipe = Recipe(agent, names_in(trained_on), model, base_url, memory, lifelong)
    player = Player(recipe, max_steps, trials, timeout)
    with closing(episodes(player, Pool(workers, threads), as_scenarios(scenarios), seed, out)) as traces:
        return Run(list(traces))


def episodes(
    player: Player,
    pool: Pool,
    scenarios: Iterable[Scenario],
    seed: int,
    out: PathLike | None,
    *,
    may_be_finished: bool = False,
) -> Generator[Trace, None, None]:
    """`run`, a trace at a time. Close it, if it is left unfinished."""
    first = next(rest := jobs_of(scenarios, seed))
    jobs = chain([first], rest)
    samples = one_of_each_world(scenarios if isinstance(scenarios, Sequence) else [first.scenario])
    if out is None:
        for scenario in samples:
            player.recipe.check(scenario)
        return pool.play(player, jobs)

    def if_finished() -> None:
        # The agent may have learned since, in a way that no hash of its code shows.
        if not may_be_finished:
            raise InputError(f"{out}: this folder already holds a run; choose another, or delete it")

    configuration = {"command": "run", "seed": seed} | player.configuration(samples)
    return play_into(
        out, configuration | {"first_scenario": first.scenario.id}, player, pool, jobs, if_finished
    )


def one_of_each_world(scenarios: Iterable[Scenario]) -> list[Scenario]:
    return list({scenario.world: scenario for scenario in scenarios}.values())


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """From a list, or from words joined by commas."""
    words = (names if isinstance(names, str) else ",".join(names)).lower().split(",")
    return tuple(dict.fromkeys(filter(None, map(str.strip, words))))


def load_run(path: PathLike) -> Run:
    """A run's folder, or its `episodes.jsonl`."""
    return Run(list(read_traces(path)))
