"""A run: one agent over many scenarios, and the folder that keeps it."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from ..agents.agent import Agent, find_agent
from ..core.errors import InputError, PathLike, reading
from ..envs.env import Env
from ..envs.scenario import as_scenarios
from ..scenarios.files import lines_of, parse_json
from ..scenarios.generate import number_of
from .episodes import play
from .trace import FORMAT_VERSION, AgentLabel, EnvArguments, Trace

EPISODES = "episodes.jsonl"


@dataclass(frozen=True, repr=False)
class Run:
    traces: list[Trace]

    @property
    def success_rate(self) -> float:
        return fmean(trace.success for trace in self.traces)

    @property
    def mean_steps(self) -> float:
        """Over all episodes, won or not."""
        return fmean(len(trace.steps) for trace in self.traces)

    def by_task(self) -> dict[str, "Run"]:
        groups: dict[str, list[Trace]] = {}
        for trace in self.traces:
            groups.setdefault(trace.scenario.tags.get("task", "untagged"), []).append(trace)
        return {task: Run(groups[task]) for task in sorted(groups)}

    def summary(self) -> dict[str, Any]:
        """What `afield run --json` prints."""
        labels = [trace.agent for trace in self.traces]
        return self._figures() | {
            "agent": labels[0].name,
            "privileged": any(label.privileged for label in labels),
            "sees_legal_actions": any(label.sees_legal_actions for label in labels),
            "tasks": {task: run._figures() for task, run in self.by_task().items()},
        }

    def _figures(self) -> dict[str, Any]:
        return {
            "episodes": len(self.traces),
            "successes": sum(trace.success for trace in self.traces),
            "errors": sum(trace.outcome == "error" for trace in self.traces),
            "success_rate": self.success_rate,
            "mean_steps": self.mean_steps,
        }

    def __repr__(self) -> str:
        return (
            f"<run of {len(self.traces)} episodes: {self.success_rate:.1%} won, {self.mean_steps:.1f} steps>"
        )


def run(
    agent: str | Callable[[], Agent],
    scenarios: Iterable[object],
    out: PathLike | None = None,
    *,
    seed: int = 0,
    max_steps: int | None = None,
) -> Run:
    """Play each scenario once, with a fresh agent: a class, a function that makes one, or a name."""
    return Run(list(episodes(agent, scenarios, out, seed, max_steps)))


def episodes(
    agent: str | Callable[[], Agent],
    scenarios: Iterable[object],
    out: PathLike | None,
    seed: int,
    max_steps: int | None,
) -> Iterator[Trace]:
    """`run`, a trace at a time. Each is on disk before the next begins."""
    chosen = as_scenarios(scenarios)
    stages = {}
    for world in dict.fromkeys(scenario.world for scenario in chosen):
        factory = find_agent(agent, world) if isinstance(agent, str) else agent
        label, view = _describe(factory, agent if isinstance(agent, str) else None)
        env = Env(
            world, view=view, scenarios=[one for one in chosen if one.world == world], max_steps=max_steps
        )
        stages[world] = factory, label, env, EnvArguments(view=view, max_steps=max_steps)

    with ExitStack() as stack:
        if out is not None:
            path = Path(out).expanduser() / EPISODES
            with reading(out):
                if path.exists() and path.stat().st_size:
                    raise InputError("this folder already holds a run; choose another, or delete it")
                path.parent.mkdir(parents=True, exist_ok=True)
                file = stack.enter_context(path.open("w", encoding="utf-8"))
        repeats: Counter[str] = Counter()
        for scenario in chosen:
            # By id rather than by position, so that an episode can be run again alone.
            repeats[scenario.id] += 1
            trace = play(
                *stages[scenario.world], scenario, number_of(seed, scenario.id, repeats[scenario.id]) % 2**31
            )
            if out is not None:
                with reading(path):
                    file.write(trace.to_json(path.parent) + "\n")
                    file.flush()
            yield trace


def _describe(factory: Callable[[], Agent], name: str | None) -> tuple[AgentLabel, str]:
    if not callable(factory):
        raise InputError(f"give the agent's class, not {factory!r:.60}: each episode has a fresh agent")
    try:
        sample = factory()
    except Exception as error:
        raise InputError(f"cannot make the agent: {type(error).__name__}: {error}") from error
    if not (hasattr(sample, "reset") and hasattr(sample, "act")):
        raise InputError("an agent needs reset(observation, info, seed) and act(observation, info)")
    label = AgentLabel(
        name=name or type(sample).__name__,
        privileged=getattr(sample, "privileged", False),
        sees_legal_actions=getattr(sample, "sees_legal_actions", True),
    )
    return label, getattr(sample, "view", "text")


def load_run(path: PathLike) -> Run:
    """A run's folder, or its `episodes.jsonl`."""
    path = Path(path).expanduser()
    file = path / EPISODES if path.is_dir() else path
    traces: list[Trace] = []
    for number, line in lines_of(file):
        try:
            value = parse_json(line.rstrip(), file, number)
        except InputError:
            if line.endswith("\n") or not traces:
                raise
            warnings.warn(f"{file}:{number}: the last episode was cut off while it was written", stacklevel=2)
            break
        with reading(f"{file}:{number}"):
            if not isinstance(value, dict) or "outcome" not in value:
                raise InputError("this is not the trace of an episode")
            if value.get("version") != FORMAT_VERSION:
                raise InputError(
                    f"its format version is {value.get('version')!r}; this afield reads {FORMAT_VERSION}"
                )
            traces.append(Trace.model_validate(value, context=file.parent))
    if not traces:
        raise InputError(f"{file}: it holds no episodes")
    return Run(traces)
