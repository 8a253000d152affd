"""A lifelong run: one memory learns a sequence of domains, and every domain is tested after each."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ..agents.fingerprint import Fingerprint
from ..agents.memory.store import Memory
from ..core.errors import InputError, did_you_mean
from ..core.registry import lookup
from ..core.version import __version__
from ..envs.scenario import Scenario, digest
from ..evaluation.reports.summary import FORMAT_VERSION, summary_of
from ..evaluation.reports.tables import ResultTable
from ..evaluation.running.pool import Pool
from ..evaluation.running.resuming import Destination, check_same_agent
from ..evaluation.running.runner import EpisodeRunner
from ..evaluation.running.runs import Watcher, episodes, one_of_each_world, unwatched
from ..evaluation.traces.configuration import agree, generator_versions, read_configuration
from ..evaluation.traces.folder import read_traces
from ..scenarios.files import EPISODES
from ..scenarios.generate import MAX_SCENARIOS, stream
from ..scenarios.ontology import category_of, ontology

MEMORY = "memory.db"
_SAMPLE = 50
"""How many training scenarios show which domains are trained on. A generator has only a few."""


class Stage(NamedTuple):
    name: str
    lessons: list[Scenario]
    tests: list[Scenario]


def stages_of(names: Sequence[str], count: int, seed: int, parameters: Mapping[str, Any]) -> list[Stage]:
    """Each name is "world/domain", or a world, which stands for all its domains."""
    chosen: dict[tuple[str, str], None] = {}
    for name in names:
        world, _, domain = name.lower().partition("/")
        if domain and domain not in ontology(world):
            raise InputError(
                f"the {world} world has no domain {domain!r}{did_you_mean(domain, ontology(world))}"
            )
        chosen |= dict.fromkeys(
            (lookup(world).name, one) for one in ([domain] if domain else ontology(world))
        )
    if len(chosen) < 2:
        raise InputError("a lifelong run needs at least two domains")
    return [_stage(world, domain, count, seed, parameters) for world, domain in chosen]


def _stage(world: str, domain: str, count: int, seed: int, parameters: Mapping[str, Any]) -> Stage:
    """A trained domain is learned on `train` and tested on `environment`. A held-out one is cut in two."""

    def some(split: str, wanted: int) -> list[Scenario]:
        scenarios = islice(stream(world, split, MAX_SCENARIOS, seed, parameters), _SAMPLE * wanted)
        return list(islice((one for one in scenarios if category_of(one).domain == domain), wanted))

    if some("train", 1):
        lessons, tests = some("train", count), some("environment", count)
    else:
        both = some("domain", 2 * count)
        lessons, tests = both[:count], both[count:]
    if len(lessons) + len(tests) < 2 * count:
        raise InputError(f"these parameters give too few scenarios of {world}/{domain}")
    return Stage(f"{world}/{domain}", lessons, tests)


def run_lifelong(
    runner: EpisodeRunner,
    pool: Pool,
    stages: Sequence[Stage],
    seed: int,
    destination: Destination | None,
    watch: Watcher = unwatched,
) -> dict[str, Any]:
    """Row 0 of each table is before any learning, and row N after the Nth domain. Tests teach nothing."""
    assert runner.factory.memory_path
    samples = one_of_each_world(stage.tests[0] for stage in stages)
    fingerprint = runner.factory.fingerprint(samples)
    if destination:
        ids = " ".join(scenario.id for stage in stages for scenario in [*stage.lessons, *stage.tests])
        configuration = {"command": "lifelong", "domains": [stage.name for stage in stages], "seed": seed}
        configuration |= runner.configuration() | {"scenarios": digest(ids)}
        configuration["generators"] = generator_versions(scenario.world for scenario in samples)
        _begin_or_go_on(destination, configuration, fingerprint)
    Memory(runner.factory.memory_path)
    learner = replace(runner, factory=replace(runner.factory, lifelong=True))
    frozen = replace(runner, factory=replace(runner.factory, lifelong=False))

    def played(who: EpisodeRunner, scenarios: list[Scenario], name: str) -> dict[str, Any]:
        count = len(scenarios)
        inner = destination and _inner(destination, name.replace("/", "-"), count)
        with closing(episodes(who, pool, scenarios, count, seed, inner, may_be_finished=True)) as traces:
            return summary_of(watch(traces, count))

    rows, lessons = [], []
    for done in range(len(stages) + 1):
        if done:
            lessons.append(played(learner, stages[done - 1].lessons, f"{done}-learn-{stages[done - 1].name}"))
        rows.append([played(frozen, stage.tests, f"{done}-test-{stage.name}") for stage in stages])
    runs = [*lessons, *(run for row in rows for run in row)]
    return {
        "version": FORMAT_VERSION,
        "afield_version": __version__,
        "agent": learner.factory.name,
        "domains": [stage.name for stage in stages],
        "episodes": sum(run["episodes"] for run in runs),
        "errors": sum(run["errors"] for run in runs),
        "first_error": next(filter(None, (run["first_error"] for run in runs)), None),
        "success_rate": transfer([[run["success_rate"] for run in row] for row in rows], better=1),
        "mean_steps": transfer([[run["mean_steps"] for run in row] for row in rows], better=-1),
    }


def refuse_anothers_memory(folder: Path) -> None:
    """A new run makes a new memory in its folder. It must not go on teaching one that it finds there."""
    if (folder / MEMORY).exists() and not _has_episodes(folder) and read_configuration(folder) is None:
        raise InputError(
            f"{folder / MEMORY}: this run would change that file. Choose another folder, "
            "or name the file with --memory to go on from it"
        )


def _begin_or_go_on(
    destination: Destination, configuration: dict[str, Any], fingerprint: Fingerprint
) -> None:
    folder = destination.folder
    is_new = not _has_episodes(folder)
    stored = agree(folder, configuration | {"agent_parts": fingerprint.parts}, is_new=is_new)
    if not (is_new or destination.same_agent):
        check_same_agent(folder, stored, fingerprint)


def _has_episodes(folder: Path) -> bool:
    """Whether it holds a run, or one of a lifelong run's own."""
    files = [*folder.glob(EPISODES), *folder.glob(f"[0-9]*-test-*/{EPISODES}")]
    return any(file.stat().st_size for file in files)


def _inner(destination: Destination, name: str, count: int) -> Destination:
    """The folder of one of its runs. The memory has gone on learning since any that is finished."""
    folder = destination.folder / name
    is_finished = _has_episodes(folder) and sum(trace.trial == 1 for trace in read_traces(folder)) >= count
    return Destination(folder, same_agent=destination.same_agent or is_finished)


def transfer(table: list[list[float]], better: int) -> dict[str, Any]:
    """Forward transfer is good above 0, and forgetting bad, whichever way the measure itself runs."""
    domains = len(table[0])
    forward = (better * (table[domain][domain] - table[0][domain]) for domain in range(1, domains))
    forgotten = (
        max(better * (row[domain] - table[-1][domain]) for row in table[domain + 1 : -1])
        for domain in range(domains - 1)
    )
    return {"table": table, "forward_transfer": fmean(forward), "forgetting": fmean(forgotten)}


def lifelong_table(title: str, domains: list[str], figures: Mapping[str, Any], form: str) -> ResultTable:
    changes = (
        f"{name.replace('_', ' ')} {figures[name]:+z{form}}" for name in ("forward_transfer", "forgetting")
    )
    rows = [
        [name, *(format(value, form) for value in row)]
        for name, row in zip(["nothing", *domains], figures["table"], strict=True)
    ]
    return ResultTable(f"{title}: {', '.join(changes)}", ["after learning", *domains], rows)
