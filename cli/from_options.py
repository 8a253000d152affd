"""Makes what the shared options ask for: scenarios, a generator's parameters, an agent and its workers."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.errors import InputError
from ..core.registry import is_world

if TYPE_CHECKING:
    from ..agents.factory import AgentFactory
    from ..envs.scenario import Scenario
    from ..evaluation.running.pool import Pool
    from ..evaluation.running.runner import EpisodeRunner
    from ..evaluation.traces.trace import Trace

ONLY_FOR_GENERATED = (
    "--split, --set and --hold-out are for generated scenarios, and do not go with --scenarios"
)
_DEFAULT_EPISODES = 20
_DEFAULT_SPLIT = "environment"


def choose_scenarios(
    arguments: list[str] | None,
    paths: list[Path] | None,
    split: str | None,
    episodes: int | None,
    seed: int,
    settings: list[str] | None,
    default_world: str,
    hold_out: Path | None = None,
) -> tuple[Iterable["Scenario"], int]:
    """Return the scenarios that a command asks for, and their number.

    If --scenarios gave `paths`, the scenarios are loaded from there. Otherwise they are generated as they are
    needed, in the world that the positional `arguments` name.
    """
    from ..scenarios.files import load_scenarios
    from ..scenarios.generate import stream_with_hold_outs
    from ..scenarios.holdouts import load_hold_outs

    if not paths:
        world = _only_world(arguments or [default_world])
        count = episodes or _DEFAULT_EPISODES
        parameters = parse_settings(settings)
        hold_outs = load_hold_outs(hold_out, [world], parameters)
        stream = stream_with_hold_outs(hold_outs, world, split or _DEFAULT_SPLIT, count, seed, parameters)
        return stream, count

    if split or hold_out:
        raise InputError(ONLY_FOR_GENERATED)
    scenarios = load_given(arguments or [], [str(path) for path in paths], load_scenarios)
    if episodes and episodes > len(scenarios):
        raise InputError(f"--episodes is {episodes}, but there are only {len(scenarios)} scenarios")
    scenarios = with_settings(scenarios[:episodes], settings)
    return scenarios, len(scenarios)


def with_settings(scenarios: list["Scenario"], settings: list[str] | None) -> list["Scenario"]:
    """Apply --set to given scenarios. It may name only what their world takes, such as an `interface`."""
    from ..envs.world import world_named

    parameters = parse_settings(settings)
    if not parameters:
        return scenarios
    if any(name not in world_named(one.world).settings for one in scenarios for name in parameters):
        raise InputError(ONLY_FOR_GENERATED)
    return [scenario.model_copy(update=parameters) for scenario in scenarios]


def _only_world(arguments: list[str]) -> str:
    """Return the world that the arguments name. Raises `InputError` for a path or a second name."""
    name, *extra = arguments
    if extra:
        raise InputError(f"unexpected argument {extra[0]!r}; give one world, or files with --scenarios")
    if not is_world(name) and Path(name).exists():
        raise InputError(f"{name} is not a world; to play its scenarios, give it with --scenarios")
    return name.lower()


def load_given(
    arguments: Sequence[str], paths: Sequence[str], load: Callable[[str], list["Scenario"]]
) -> list["Scenario"]:
    """Load the scenarios of --scenarios, and check that they are of the worlds named, if any are.

    An option takes one value, so in `--scenarios a b` the path `b` arrives among the positional `arguments`.
    """
    worlds = []
    all_paths = list(paths)
    for argument in arguments:
        if is_world(argument) and not Path(argument).exists():
            worlds.append(argument.lower())
        else:
            all_paths.append(argument)
    scenarios = [scenario for path in all_paths for scenario in load(path)]
    for scenario in scenarios:
        if worlds and scenario.world not in worlds:
            raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not {worlds[0]}")
    return scenarios


def trace_at(run: Path, episode: int) -> "Trace":
    """Return the trace with this number, counted from 0, in a run's folder."""
    from ..evaluation.traces.folder import read_traces

    for number, trace in enumerate(read_traces(run)):
        if number == episode:
            return trace
    raise InputError(f"{run}: there is no episode {episode}; the last is {number}")


def agent_factory(
    agent: str,
    trained_on: list[str] | None,
    model: str | None = None,
    base_url: str | None = None,
    memory: Path | None = None,
    lifelong: bool = False,
) -> "AgentFactory":
    """Return the factory of the agent that --agent names. A user's module may be in the working folder."""
    from ..agents.factory import AgentFactory
    from ..evaluation.running.runs import names_in

    allow_modules_here(agent)
    return AgentFactory(agent, names_in(trained_on or ()), model, base_url, memory, lifelong)


def allow_modules_here(agent: str) -> None:
    """Let an agent of the user's own be imported from the working folder."""
    if ":" in agent or agent.lower().endswith(".toml"):
        sys.path.append(str(Path.cwd()))


def worker_pool(runner: "EpisodeRunner", workers: int, threads: int | None, ray: str | None = None) -> "Pool":
    """Return the pool of workers that will play the episodes.

    If there is a time-out and only one thread, a user's own agent plays in a separate process. That process
    can crash, or be ended for taking too long, without stopping the run.
    """
    from ..evaluation.running.pool import Pool

    isolated = bool(runner.timeout) and runner.factory.is_users_own and threads in (None, 1)
    return Pool(workers, threads, ray, isolated)


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """Return the parameters that each `--set KEY=VALUE` gives.

    A later value of a key replaces an earlier one, except that each `content` adds its files.
    """
    parameters: dict[str, Any] = {}
    for setting in settings or ():
        if "=" not in setting:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
        key, text = setting.split("=", maxsplit=1)
        key = key.strip().lower()
        if key == "content":
            parameters[key] = parameters.get(key, []) + _content_files(text)
        else:
            parameters[key] = _parse_value(text)
    return parameters


def _parse_value(text: str) -> list[str] | str | None:
    """Parse the VALUE of a `--set`: "2,4" is a list, "none" is None, and anything else is one string.

    Numbers stay as strings, which the pydantic model of the parameters converts.
    """
    values = [value.strip(" \"'") for value in text.strip("[]() ").split(",")]
    if len(values) > 1:
        return values
    if values[0].lower() in ("none", "null"):
        return None
    return values[0]


def _content_files(text: str) -> list[str]:
    """Return the files that one `--set content=` names. The path of a file that exists is never split."""
    if os.path.isfile(os.path.expanduser(text)):  # noqa: PTH111, PTH113 - A Path raises on some such text.
        return [text]
    value = _parse_value(text)
    if isinstance(value, str):
        return [value]
    return value or []
