"""The one place where an agent's description becomes fresh agents, a label and a fingerprint."""

import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from ..core.errors import InputError, nearest
from ..core.registry import lookup
from ..envs.scenario import Scenario, digest
from ..envs.views import VIEWS
from .agent import Agent

Description = str | Callable[..., Any]
"""A built-in name, "module:name", a class, a function that makes an agent, or a function that acts."""

_EVERY_WORLD = {"random": f"{__package__}.baselines:RandomAgent", "oracle": f"{__package__}.baselines:Oracle"}


class AgentLabel(BaseModel, frozen=True, extra="forbid"):
    """What a reader of results must know about the agent."""

    name: str
    privileged: bool
    sees_legal_actions: bool
    hand_built: bool = False
    trained_on: tuple[str, ...] = ()
    """Worlds, domains or task types, or "all"."""


@dataclass(frozen=True)
class Recipe:
    """It is pickled to other processes, so it holds a description and never an agent."""

    description: Description
    trained_on: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        if isinstance(self.description, str):
            return self.description
        return str(getattr(_unwrapped(self.description), "__name__", type(self.description).__name__))

    def make(self, scenario: Scenario) -> Agent:
        """A fresh agent for this scenario, of which it is told nothing."""
        source = self._source(scenario.world)
        if not isinstance(source, type) and not _takes(source, 0):
            return _Policy(source)
        agent: Agent = source()
        return agent

    def label(self, agent: Agent | None) -> AgentLabel:
        return AgentLabel(
            name=type(agent).__name__ if agent is not None and self.name == "<lambda>" else self.name,
            privileged=bool(getattr(agent, "privileged", False)),
            sees_legal_actions=bool(getattr(agent, "sees_legal_actions", True)),
            hand_built=bool(getattr(agent, "hand_built", False)),
            trained_on=self.trained_on,
        )

    def check(self, scenario: Scenario) -> Agent:
        """Make one, so that a wrong description is refused before any episode."""
        try:
            agent = self.make(scenario)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"cannot make the agent: {type(error).__name__}: {error}") from error
        if not (hasattr(agent, "reset") and hasattr(agent, "act")):
            raise InputError("an agent needs reset(observation, info, seed) and act(observation, info)")
        if (view := getattr(agent, "view", "text")) not in VIEWS:
            raise InputError(f"the agent has an unknown view {view!r}{nearest(str(view), VIEWS)}")
        return agent

    def fingerprint(self, scenario: Scenario) -> str:
        """A hash of its own code, the arguments bound to it, and any `configuration` attribute."""
        agent, source = self.check(scenario), self._source(scenario.world)
        parts: list[Any] = [getattr(agent, "configuration", None)]
        if isinstance(source, partial):
            parts += [source.args, sorted(source.keywords.items())]
        enclosed = (cell.cell_contents for cell in getattr(_unwrapped(source), "__closure__", None) or ())
        parts += [value for value in enclosed if isinstance(value, str | int | float)]
        for code in (_unwrapped(source), type(agent)):
            with suppress(OSError, TypeError):  # What is typed at a prompt has no source.
                parts.append(inspect.getsource(code))
        return digest(re.sub(r" at 0x[0-9a-fA-F]+", "", ascii(parts)))

    def _source(self, world: str) -> Callable[..., Any]:
        source = _find(self.description, world) if isinstance(self.description, str) else self.description
        if not callable(source) or (hasattr(source, "act") and not isinstance(source, type)):
            raise InputError(f"give the agent's class, not {source!r:.60}: each episode has a fresh agent")
        return source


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


def _find(name: str, world: str) -> Any:
    built_in = _EVERY_WORLD | dict(lookup(world).agents)
    if ":" not in name and name.lower() not in built_in:
        raise InputError(f"the {world} world has no agent {name!r}{nearest(name, built_in)}")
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
