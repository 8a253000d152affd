"""The one place where an agent's description becomes fresh agents, a label and a fingerprint."""

import inspect
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from ..core.errors import InputError, PathLike, did_you_mean
from ..core.models import FailsFast
from ..core.plugins import installed_agents
from ..core.registry import lookup
from ..envs.scenario import Scenario
from ..envs.views import VIEWS
from .agent import Agent, Outage
from .composed import ComposedAgent
from .config import BUILT_IN, AgentConfig, find_config
from .fingerprint import Fingerprint
from .language.llm_pddl import LlmPddl
from .language.react import React
from .mcts import TreeSearch
from .memory.store import UNKNOWN_SOURCE, Memory

Description = PathLike | Callable[..., Any]
"""A built-in name, a TOML file, "module:name", a class, or a function that makes an agent or acts."""

_EVERY_WORLD = {"random": f"{__package__}.baselines:RandomAgent", "oracle": f"{__package__}.baselines:Oracle"}
_HOW_IT_IS_REACHED = {"base_url", "key_variable", "timeout", "retries", "cache", "unanswered"}


class AgentLabel(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """What a reader of results must know about the agent."""

    name: str
    privileged: bool
    sees_legal_actions: bool
    hand_built: bool = False
    trained_on: tuple[str, ...] = ()
    """Worlds, domains or task types, or "all"."""
    learned_from: tuple[str, ...] = ()
    """Each "world/split" that had taught its memory when the episode began."""


@dataclass(frozen=True)
class AgentFactory:
    """It is pickled to other processes, so it holds a description and never an agent."""

    description: Description
    trained_on: tuple[str, ...] = ()
    model: str | None = None
    base_url: str | None = None
    memory: PathLike | None = None
    lifelong: bool = False
    """Whether the memory learns from every episode, and not only from those of the train split."""
    config: AgentConfig | None = field(init=False, default=None)
    """Read once, so that editing its file cannot change a run that is under way."""

    def __post_init__(self) -> None:
        given = os.fspath(self.description) if isinstance(self.description, str | os.PathLike) else ""
        if config := find_config(given, self.model, self.base_url, self.memory):
            object.__setattr__(self, "config", config)
        elif self.model or self.base_url or self.memory:
            raise InputError(
                f"a model or a memory goes with a TOML file, or with one of: {', '.join(sorted(BUILT_IN))}"
            )
        if self.lifelong and not (self.config and self.config.memory):
            raise InputError("a lifelong run needs an agent with a memory: give it one with --memory FILE")

    @property
    def name(self) -> str:
        if isinstance(self.description, str | os.PathLike):
            return Path(self.description).name + " (lifelong)" * self.lifelong
        return str(getattr(_unwrapped(self.description), "__name__", type(self.description).__name__))

    @property
    def is_users_own(self) -> bool:
        """Whether the agent's code is the user's, and not a built-in one's."""
        if not isinstance(self.description, str | os.PathLike):
            return True
        name = self.config.reasoner if self.config else os.fspath(self.description)
        return ":" in name or name.lower() in installed_agents()

    @property
    def memory_path(self) -> Path | None:
        """The file of the agent's memory, if it has one."""
        return self.config.memory if self.config else None

    def make(self, scenario: Scenario) -> Agent:
        """A fresh agent for this scenario, of which it is told at most the world and the instruction."""
        source = self._source(scenario.world)
        agent: Agent = source() if isinstance(source, type) or _takes(source, 0) else _Policy(source)
        return (
            ComposedAgent(self.config, agent, scenario.world, scenario.instruction) if self.config else agent
        )

    def label(self, agent: Agent | None) -> AgentLabel:
        """What results say of this agent. With None, of one that could not be made."""
        name = type(agent).__name__ if agent is not None and self.name == "<lambda>" else self.name
        sources = tuple(Memory(self.memory_path, frozen=True).learned_from()) if self.memory_path else ()
        if not self.lifelong:
            name += _memory_warning(sources)
        return AgentLabel(
            name=name,
            privileged=bool(getattr(agent, "privileged", False)),
            sees_legal_actions=bool(getattr(agent, "sees_legal_actions", True)),
            hand_built=bool(getattr(agent, "hand_built", False)),
            trained_on=self.trained_on,
            learned_from=sources,
        )

    def check(self, scenario: Scenario) -> Agent:
        """Make one, so that a wrong description is refused before any episode."""
        try:
            agent = self.make(scenario)
        except (InputError, Outage):
            raise
        except Exception as error:
            raise InputError(f"cannot make the agent: {type(error).__name__}: {error}") from error
        reasoner = _reasoner_of(agent)
        if not (hasattr(reasoner, "reset") and hasattr(reasoner, "act")):
            raise InputError("an agent needs reset(observation, info, seed) and act(observation, info)")
        if (view := getattr(agent, "view", "text")) not in VIEWS:
            raise InputError(f"the agent has an unknown view {view!r}{did_you_mean(str(view), VIEWS)}")
        return agent

    def fingerprint(self, samples: Iterable[Scenario], *, with_state: bool = True) -> Fingerprint:
        """Hash the agent's code, settings and state, as it would be made for each of these scenarios.

        Without `with_state` no agent is made, and what a fresh one would hold is left out.

        Raises:
            InputError: If the description gives no agent.
        """
        sources = {scenario: self._source(scenario.world) for scenario in samples}
        modules = {str(getattr(_unwrapped(source), "__module__", "")) for source in sources.values()}
        is_named = isinstance(self.description, str | os.PathLike)
        found = Fingerprint({module.partition(".")[0] for module in modules} if is_named else set())
        if self.config:
            settings = self.config.model_dump_json(exclude={"memory": True, "model": _HOW_IT_IS_REACHED})
            found.add("its settings", settings)
            for name in (self.config.search.prior, self.config.search.value):
                if ":" in name:
                    found.add(name, resolve_name(name))
        for scenario, source in sources.items():
            if not self.is_users_own:
                self.check(scenario)
                found.add("afield's built-in agents", _unwrapped(source))
                continue
            found.add(f"its code or arguments for {scenario.world}", source)
            if with_state:
                agent, twin = self.check(scenario), self.check(scenario)
                _add_state(found, _reasoner_of(agent), _reasoner_of(twin), scenario.world)
        return found

    def _source(self, world: str) -> Callable[..., Any]:
        source: Any = self.description
        if config := self.config:
            source = {
                "mcts": partial(TreeSearch, config.search),
                "react": partial(React, config.model, world),
                "llm-pddl": partial(LlmPddl, config.model, world),
            }.get(config.reasoner, config.reasoner)
        source = _find(os.fspath(source), world) if isinstance(source, str | os.PathLike) else source
        if not callable(source) or (hasattr(source, "act") and not isinstance(source, type)):
            raise InputError(f"give the agent's class, not {source!r:.60}: each episode has a fresh agent")
        maker: Callable[..., Any] = source
        return maker


class _Policy:
    """A plain function as an agent. Attributes such as `view` are the function's."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._arity = 2 if _takes(function, 2) else 1
        if not _takes(function, self._arity):
            raise InputError("a function that acts takes (observation, info), or just the observation")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None: ...

    def act(self, observation: Any, info: dict[str, Any]) -> Any:
        return self._function(*(observation, info)[: self._arity])


def _memory_warning(sources: tuple[str, ...]) -> str:
    """What is added to an agent's name, if its memory may hold the answers."""
    if any(not source.endswith("/train") for source in sources if source != UNKNOWN_SOURCE):
        return " (memory taught on test scenarios)"
    return " (memory of unknown origin)" if UNKNOWN_SOURCE in sources else ""


def _reasoner_of(agent: Agent) -> Any:
    return agent.reasoner if isinstance(agent, ComposedAgent) else agent


def _add_state(fingerprint: Fingerprint, agent: Any, twin: Any, world: str) -> None:
    """Hash what a fresh agent holds, such as a model that it loaded.

    What differs between two fresh ones, such as the time or a random id, does not define them.
    """
    if not isinstance(agent, _Policy):
        fingerprint.add(f"its class for {world}", type(agent))
        for name, value in getattr(agent, "__dict__", {}).items():
            if fingerprint.hash(value) == fingerprint.hash(vars(twin).get(name)):
                fingerprint.add(f"self.{name} for {world}", value)
    if hasattr(agent, "configuration"):
        fingerprint.add(f"its configuration for {world}", agent.configuration)
        fingerprint.unreadable.clear()  # Its author has said what else it depends on.


def _find(name: str, world: str) -> Any:
    built_in = {**installed_agents(), **_EVERY_WORLD, **lookup(world).agents}
    if ".py:" in name or ("." in name and ":" not in name):
        raise InputError(
            f"an agent of your own is MODULE:NAME, such as mine:MyAgent, or a .toml file; not {name!r}"
        )
    if ":" not in name and name.lower() not in built_in:
        raise InputError(f"the {world} world has no agent {name!r}{did_you_mean(name, built_in | BUILT_IN)}")
    try:
        return resolve_name(built_in.get(name.lower(), name))
    except Exception as error:  # Importing a user's module runs it.
        raise InputError(f"cannot load the agent {name!r}: {type(error).__name__}: {error}") from error


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    return True


def _unwrapped(source: Callable[..., Any]) -> Callable[..., Any]:
    return source.func if isinstance(source, partial) else source
