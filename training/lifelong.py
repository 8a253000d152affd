"""A lifelong run: one memory learns a sequence of domains, and every domain is tested after each."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from ..agents.factory import AgentFactory
from ..agents.fingerprint import Fingerprint
from ..agents.memory.store import Memory
from ..agents.skills.library import EMPTY, Library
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
from ..evaluation.traces.trace import Trace
from ..scenarios.files import EPISODES
from ..scenarios.generate import MAX_SCENARIOS, stream
from ..scenarios.ontology import category_of, ontology
from .skills.learning import teach

MEMORY = "memory.db"
SKILLS = "skills.json"
_MAX_DRAWS_PER_SCENARIO = 50
"""A generator has only a few domains, so a domain not seen in this many draws is not in the split."""


class Stage(NamedTuple):
    """One domain of a lifelong run."""

    name: str
    """Its "world/domain"."""
    training: list[Scenario]
    tests: list[Scenario]


def stages_of(names: Sequence[str], count: int, seed: int, parameters: Mapping[str, Any]) -> list[Stage]:
    """Return a stage for each named domain, with `count` scenarios to learn from and `count` to test on.

    Each name is "world/domain", or a world, which stands for all its domains. Raises `InputError` if one is
    unknown, or if there are fewer than two domains.
    """
    chosen: list[tuple[str, str]] = []
    for name in names:
        world, _, domain = name.lower().partition("/")
        domains = list(ontology(world, parameters))
        if domain:
            if domain not in domains:
                raise InputError(f"the {world} world has no domain {domain!r}{did_you_mean(domain, domains)}")
            domains = [domain]
        chosen += [(lookup(world).name, domain) for domain in domains]
    distinct = dict.fromkeys(chosen)
    if len(distinct) < 2:
        raise InputError("a lifelong run needs at least two domains")
    return [_stage(world, domain, count, seed, parameters) for world, domain in distinct]


def _stage(world: str, domain: str, count: int, seed: int, parameters: Mapping[str, Any]) -> Stage:
    """Return one domain's stage, with `count` scenarios to learn from and `count` to test on.

    A domain that occurs in `train` is learned there, and tested on the `environment` split. A held-out domain
    occurs only in the `domain` split, so half of its scenarios are for learning and half for testing.
    """

    def draw(split: str, wanted: int) -> list[Scenario]:
        drawn = islice(
            stream(world, split, MAX_SCENARIOS, seed, parameters), _MAX_DRAWS_PER_SCENARIO * wanted
        )
        in_domain = (scenario for scenario in drawn if category_of(scenario).domain == domain)
        return list(islice(in_domain, wanted))

    is_trained_domain = bool(draw("train", 1))
    if is_trained_domain:
        training = draw("train", count)
        tests = draw("environment", count)
    else:
        both = draw("domain", 2 * count)
        training = both[:count]
        tests = both[count:]
    if len(training) + len(tests) < 2 * count:
        raise InputError(f"these parameters give too few scenarios of {world}/{domain}")
    return Stage(f"{world}/{domain}", training, tests)


def run_lifelong(
    runner: EpisodeRunner,
    pool: Pool,
    stages: Sequence[Stage],
    seed: int,
    destination: Destination | None,
    watch: Watcher = unwatched,
    learns_skills: bool = False,
) -> dict[str, Any]:
    """Learn each stage in turn, testing on all of them, and return what `afield lifelong --json` prints.

    Row 0 of each table is before any learning, and row N after the Nth domain. Tests teach nothing.

    With `learns_skills`, or if the agent has skills, each domain's won episodes also teach a copy of its
    library, which it uses from then on.
    """
    assert runner.factory.memory_path
    library = _first_library(runner.factory, learns_skills)
    samples = one_of_each_world(stage.tests[0] for stage in stages)
    fingerprint = runner.factory.fingerprint(samples)
    if destination:
        ids = " ".join(scenario.id for stage in stages for scenario in [*stage.training, *stage.tests])
        configuration = {"command": "lifelong", "domains": [stage.name for stage in stages], "seed": seed}
        configuration |= runner.configuration() | {"scenarios": digest(ids)}
        configuration["generators"] = generator_versions(samples)
        if library:
            configuration["skills"] = True
            _refuse_anothers_skills(destination.folder)
        _begin_or_go_on(destination, configuration, fingerprint)
    Memory(runner.factory.memory_path)  # Makes the file, which the first tests need.
    learner = replace(runner.factory, lifelong=True)
    frozen = replace(runner.factory, lifelong=False)

    def play(factory: AgentFactory, scenarios: list[Scenario], run_name: str) -> list[Trace]:
        count = len(scenarios)
        subfolder = None
        if destination:
            subfolder = _destination_of_run(destination, run_name.replace("/", "-"), count)
        player = replace(runner, factory=factory.with_skills(library))
        traces = episodes(player, pool, scenarios, count, seed, subfolder, may_be_finished=True)
        with closing(traces):
            return list(watch(traces, count))

    def test_every_stage(stages_learned: int) -> list[dict[str, Any]]:
        return [summary_of(play(frozen, one.tests, f"{stages_learned}-test-{one.name}")) for one in stages]

    training_runs = []
    rows = [test_every_stage(0)]
    libraries = [library]
    for number, stage in enumerate(stages, 1):
        traces = play(learner, stage.training, f"{number}-learn-{stage.name}")
        training_runs.append(summary_of(traces))
        if library:
            library = _taught(library, traces, stage)
            libraries.append(library)
            if destination:
                library.save(destination.folder / f"{number}-{SKILLS}")
        rows.append(test_every_stage(number))
    runs = [*training_runs, *chain.from_iterable(rows)]
    errors = [run["first_error"] for run in runs if run["first_error"]]
    return {
        "version": FORMAT_VERSION,
        "afield_version": __version__,
        "agent": learner.name,
        "domains": [stage.name for stage in stages],
        "episodes": sum(run["episodes"] for run in runs),
        "errors": sum(run["errors"] for run in runs),
        "first_error": errors[0] if errors else None,
        "success_rate": transfer([[run["success_rate"] for run in row] for row in rows], better=1),
        "mean_steps": transfer([[run["mean_steps"] for run in row] for row in rows], better=-1),
        "skills": [len(one.skills) for one in libraries if one],
    }


def _first_library(factory: AgentFactory, learns_skills: bool) -> Library | None:
    """Return the skills that the run starts from, or None if it learns none."""
    if factory.library or not learns_skills:
        return factory.library
    for name, option in factory.option_factories.items():
        if option.library:
            raise InputError(
                f"--skills gives all of a coordinator's options one new library, in place of the skills of "
                f"{name!r}; leave out either --skills or that option's line `skills`"
            )
    return EMPTY


def _taught(library: Library, traces: list[Trace], stage: Stage) -> Library:
    """Return the library after a stage. Its episodes count in the stage's order, and not as they ended."""
    places = {scenario.id: place for place, scenario in enumerate(stage.training)}
    in_order = sorted(traces, key=lambda trace: (places[trace.scenario.id], trace.trial))
    return teach(library, in_order, lifelong=True).library


def refuse_anothers_memory(folder: Path) -> None:
    """Raise `InputError` if a new run's folder already has a memory, which the run would go on teaching."""
    if (folder / MEMORY).exists() and not _has_episodes(folder) and read_configuration(folder) is None:
        raise InputError(
            f"{folder / MEMORY}: this run would change that file. Choose another folder, "
            "or name the file with --memory to go on from it"
        )


def _refuse_anothers_skills(folder: Path) -> None:
    """Raise `InputError` if a new run's folder already has a file with the name of one of its libraries."""
    existing = sorted(folder.glob(f"[0-9]*-{SKILLS}"))
    if existing and read_configuration(folder) is None:
        raise InputError(f"{existing[0]}: this run could replace that file; choose another folder")


def _begin_or_go_on(
    destination: Destination, configuration: dict[str, Any], fingerprint: Fingerprint
) -> None:
    """Record a new run's configuration, or check that a stopped run had the same one and the same agent."""
    folder = destination.folder
    is_new = not _has_episodes(folder)
    stored = agree(folder, configuration | {"agent_parts": fingerprint.parts}, is_new=is_new)
    if not (is_new or destination.same_agent):
        check_same_agent(folder, stored, fingerprint)


def _has_episodes(folder: Path) -> bool:
    """Whether a folder holds episodes, itself or in the subfolder of a lifelong run's test."""
    files = [*folder.glob(EPISODES), *folder.glob(f"[0-9]*-test-*/{EPISODES}")]
    return any(file.stat().st_size for file in files)


def _destination_of_run(destination: Destination, name: str, count: int) -> Destination:
    """Return the destination of one test or learning run of `count` scenarios, in the subfolder `name`.

    If that run is finished, its agent is not checked, since the memory has learned more since then.
    """
    folder = destination.folder / name
    is_finished = _has_episodes(folder) and sum(trace.trial == 1 for trace in read_traces(folder)) >= count
    return Destination(folder, same_agent=destination.same_agent or is_finished)


def transfer(table: list[list[float]], better: int) -> dict[str, Any]:
    """Return a table with its forward transfer, which is good above 0, and its forgetting, which is bad.

    `table[n][d]` is a measure on domain `d` after `n` domains were learned. `better` is 1 if a higher
    measure is better, and -1 if a lower one is.

    Forward transfer is the mean gain on a domain from learning the domains before it. Forgetting is the mean
    fall on a domain, from its best after it was learned to the end.
    """
    at_start = table[0]
    at_end = table[-1]
    domain_count = len(at_start)
    gains = []
    for domain in range(1, domain_count):
        just_before_learning = table[domain]
        gains.append(better * (just_before_learning[domain] - at_start[domain]))
    losses = []
    for domain in range(domain_count - 1):
        since_learning = table[domain + 1 : -1]
        losses.append(max(better * (row[domain] - at_end[domain]) for row in since_learning))
    return {"table": table, "forward_transfer": fmean(gains), "forgetting": fmean(losses)}


def lifelong_table(title: str, domains: list[str], figures: Mapping[str, Any], spec: str) -> ResultTable:
    """Lay out what `transfer` returned for printing. `spec` formats each number, as ".1%" does."""
    forward = f"forward transfer {figures['forward_transfer']:+z{spec}}"
    forgetting = f"forgetting {figures['forgetting']:+z{spec}}"
    rows = []
    for learned, values in zip(["nothing", *domains], figures["table"], strict=True):
        rows.append([learned, *(format(value, spec) for value in values)])
    return ResultTable(f"{title}: {forward}, {forgetting}", ["after learning", *domains], rows)
