"""The arguments that several commands share, and how they choose scenarios."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import InputError
from ..core.registry import is_world

if TYPE_CHECKING:
    from ..agents.factory import AgentFactory
    from ..envs.scenario import Scenario
    from ..evaluation.running.pool import Pool
    from ..evaluation.running.runner import EpisodeRunner

ONLY_FOR_GENERATED = (
    "--split, --set and --hold-out are for generated scenarios, and do not go with --scenarios"
)

Words = Annotated[
    list[str] | None, typer.Argument(metavar="WORLD", help="The world to generate scenarios of.")
]
Paths = Annotated[
    list[Path] | None,
    typer.Option(
        "--scenarios", metavar="PATH...", help="Files or folders to play instead of generated ones."
    ),
]
Split = Annotated[
    str | None,
    typer.Option(help="train, validation, instruction, task, environment (the default) or domain."),
]
Episodes = Annotated[int | None, typer.Option(min=1, help="By default 20, or all the given scenarios.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A generator's parameter, such as rooms=3 or surprises=true."
    ),
]
AgentName = Annotated[
    str,
    typer.Option(
        "--agent",
        help="planner, oracle, random, mcts, react, reflexion, llm-pddl, a TOML file, or module:name.",
    ),
]
ModelName = Annotated[str | None, typer.Option(metavar="NAME", help="For an agent with a language model.")]
BaseUrl = Annotated[
    str | None, typer.Option(metavar="URL", help="Its OpenAI-compatible server; by default OPENAI_BASE_URL.")
]
MemoryFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A memory, which learns on train and is frozen elsewhere.")
]
Lifelong = Annotated[bool, typer.Option("--lifelong", help="Let the memory learn on every split.")]
MaxSteps = Annotated[int | None, typer.Option(min=1, help="Instead of each scenario's own limit.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for episodes.jsonl.")]
ResumedOut = Annotated[
    Path | None, typer.Option(metavar="DIR", help="For traces and results. The same command resumes.")
]
HoldOut = Annotated[
    Path | None, typer.Option(metavar="FILE.toml", help="What to keep out of every split but `custom`.")
]
Trials = Annotated[
    int, typer.Option(min=1, help="The most tries at a scenario, each with the last's lessons.")
]
TrainedOn = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A world, domain or task type; or all.")
]
Timeout = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="For each call of the agent; 0 for none.")
]
Workers = Annotated[int, typer.Option(min=1, help="Processes.")]
Threads = Annotated[
    int, typer.Option(min=1, help="Episodes at once in each process, for an agent that waits.")
]
SameAgent = Annotated[
    bool,
    typer.Option("--same-agent", help="Go on with a stopped run, though the agent may seem to have changed."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as one JSON object.")]


def choose(
    words: list[str] | None,
    paths: list[Path] | None,
    split: str | None,
    episodes: int | None,
    seed: int,
    settings: list[str] | None,
    default_world: str,
    hold_out: Path | None = None,
) -> tuple[Iterable["Scenario"], int]:
    """The scenarios that the arguments ask for, and how many they are. Generated ones are streamed."""
    from ..scenarios.files import load_scenarios
    from ..scenarios.generate import stream_with_hold_outs
    from ..scenarios.holdouts import load_hold_outs

    if not paths:
        name, *more = words or [default_world]
        if more:
            raise InputError(f"unexpected argument {more[0]!r}; give one world, or files with --scenarios")
        if not is_world(name) and Path(name).exists():
            raise InputError(f"{name} is not a world; to play its scenarios, give it with --scenarios")
        count, held, parameters = episodes or 20, load_hold_outs(hold_out), parameters_of(settings)
        return stream_with_hold_outs(held, name.lower(), split or "environment", count, seed, parameters), count
    if split or settings or hold_out:
        raise InputError(ONLY_FOR_GENERATED)
    chosen = given(words or [], list(map(str, paths)), load_scenarios)
    if episodes and episodes > len(chosen):
        raise InputError(f"--episodes is {episodes}, but there are only {len(chosen)} scenarios")
    return chosen[:episodes], episodes or len(chosen)


def given(
    words: Sequence[str], paths: Sequence[str], load: Callable[[str], list["Scenario"]]
) -> list["Scenario"]:
    """An option takes one value, so the paths after the first of --scenarios arrive among the worlds."""
    worlds = [word.lower() for word in words if is_world(word) and not Path(word).exists()]
    paths = [*paths, *(word for word in words if word.lower() not in worlds)]
    scenarios = [scenario for path in paths for scenario in load(path)]
    for scenario in scenarios:
        if worlds and scenario.world not in worlds:
            raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not {worlds[0]}")
    return scenarios


def factory_of(
    agent: str,
    trained_on: list[str] | None,
    model: str | None = None,
    base_url: str | None = None,
    memory: Path | None = None,
    lifelong: bool = False,
) -> "AgentFactory":
    from ..agents.factory import AgentFactory
    from ..evaluation.running.runs import names_in

    if ":" in agent or agent.lower().endswith(".toml"):
        sys.path.append(str(Path.cwd()))
    return AgentFactory(agent, names_in(trained_on or ()), model, base_url, memory, lifelong)


def pool_of(runner: "EpisodeRunner", workers: int, threads: int, ray: str | None = None) -> "Pool":
    """With a time-out, a user's agent plays in a process of its own, which can crash or be ended."""
    from ..evaluation.running.pool import Pool

    isolated = bool(runner.timeout) and runner.factory.is_users_own and threads == 1
    return Pool(workers, threads, ray, isolated)


def parameters_of(settings: list[str] | None) -> dict[str, Any]:
    """The parameters' model reads numbers from strings, so only lists and `none` are told apart here."""
    parameters: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
        values = [value.strip(" \"'") for value in text.strip("[]() ").split(",")]
        value = None if values[0].lower() in ("none", "null") else values[0]
        parameters[key.strip().lower()] = values if len(values) > 1 else value
    return parameters
