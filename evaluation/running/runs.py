"""`afield.run`: one agent over many scenarios."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain

from ...agents.factory import AgentFactory
from ...agents.language.chat_function import ChatFunction
from ...agents.sources import Description
from ...core.errors import InputError, PathLike
from ...envs.scenario import Scenario, as_scenarios
from ..reports.results import Run
from ..traces.trace import Trace
from .pool import Pool
from .resuming import Destination, RunFolder, destination_of
from .runner import EpisodeRunner, jobs_of

Watcher = Callable[[Iterable[Trace], int], Iterable[Trace]]
"""A function such as a progress bar. It takes the traces and their planned count, and yields the traces."""


def unwatched(traces: Iterable[Trace], total: int) -> Iterable[Trace]:
    """The `Watcher` that does nothing."""
    return traces


def run(
    agent: Description,
    scenarios: Iterable[object],
    *,
    out: PathLike | None = None,
    seed: int = 0,
    max_steps: int | None = None,
    trials: int = 1,
    trained_on: str | Sequence[str] = (),
    model: str | ChatFunction | None = None,
    base_url: str | None = None,
    memory: PathLike | None = None,
    lifelong: bool = False,
    timeout: float | None = None,
    workers: int = 1,
    threads: int | None = None,
    same_agent: bool = False,
) -> Run:
    """Play each scenario with a fresh agent.

    Args:
        agent: A built-in name, a TOML file, "module:name", a class, a function that acts or makes an agent,
            or a chat function, whose first parameter is named `messages`.
        scenarios: Scenarios, or their dicts.
        out: A folder for the traces. After a stop, the same call resumes it.
        seed: Decides each episode's seed for the agent.
        max_steps: A step limit in place of each scenario's own.
        trials: The most tries at a scenario. Each try is given the lessons of the try before.
        trained_on: Worlds, domains or task types, as a label for `afield.compare`.
        model: The language model's name, for an agent that calls one, or a chat function in its place.
        base_url: The address of that model's OpenAI-compatible server.
        memory: The file of the agent's memory.
        lifelong: Whether the memory learns from every split, and not only from `train`.
        timeout: The seconds that one call of the agent may take.
        workers: How many processes play.
        threads: How many episodes each process plays at once; by default 256 for an async agent, or else 1.
        same_agent: Resume a stopped run, though afield cannot tell that the agent is the same.

    Returns:
        The run, with every trace.

    Raises:
        InputError: If an argument is wrong, or `out` holds another run.
        Outage: If a service that the agent needs has failed. Its episodes are not scored.
    """
    destination = destination_of(out, same_agent)
    factory = AgentFactory(agent, names_in(trained_on), model, base_url, memory, lifelong)
    runner = EpisodeRunner(factory, max_steps, trials, timeout)
    given = as_scenarios(scenarios)
    with closing(episodes(runner, Pool(workers, threads), given, len(given), seed, destination)) as traces:
        return Run(list(traces))


def episodes(
    runner: EpisodeRunner,
    pool: Pool,
    scenarios: Iterable[Scenario],
    count: int,
    seed: int,
    destination: Destination | None,
    *,
    may_be_finished: bool = False,
) -> Generator[Trace, None, None]:
    """Play `count` scenarios as `run` does, and yield each trace.

    Close the generator if you do not finish it. If the destination's run is finished already, this raises
    `InputError` after yielding the stored traces, unless `may_be_finished` is set.
    """
    jobs = jobs_of(scenarios, seed)
    first = next(jobs)
    jobs = chain([first], jobs)
    samples = one_of_each_world(scenarios if isinstance(scenarios, Sequence) else [first.scenario])
    if destination is None:
        for scenario in samples:
            runner.factory.check(scenario)
        yield from pool.play(runner, jobs)
        return
    configuration = {"command": "run", "seed": seed, "first_scenario": first.scenario.id, "planned": count}
    with RunFolder(destination, configuration, runner, samples) as folder:
        yield from folder.play(pool, jobs, folder.stored())
    if not (folder.has_played or may_be_finished):
        raise InputError(f"{folder.path}: this folder already holds a run; choose another, or delete it")


def one_of_each_world(scenarios: Iterable[Scenario]) -> list[Scenario]:
    """Return a sample scenario for each world among them."""
    return list({scenario.world: scenario for scenario in scenarios}.values())


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return the distinct names in a list or a comma-separated text: "Web, web,home" gives web and home."""
    text = names if isinstance(names, str) else ",".join(names)
    words = [word.strip() for word in text.lower().split(",")]
    return tuple(dict.fromkeys(word for word in words if word))
