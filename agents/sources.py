"""Finds the class or function that a user's description of an agent stands for: the agent's source."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pkgutil import resolve_name
from typing import Any

from ..core.errors import InputError, PathLike, did_you_mean
from ..core.plugins import installed_agents
from ..core.registry import lookup
from .agent import Agent
from .awaiting import is_async
from .config import BUILT_IN, AgentConfig
from .language.chat_function import ChatFunction, is_chat_function
from .language.code_agent import CodeAgent
from .language.llm_pddl import LlmPddl
from .language.react import React
from .mcts import TreeSearch

Description = PathLike | Callable[..., Any]
"""A built-in name, a TOML file, "module:name", a class, or a function: to make an agent, act or chat."""

_BASELINES = {"random": f"{__package__}.baselines:RandomAgent", "oracle": f"{__package__}.baselines:Oracle"}


class FunctionAgent:
    """Wraps a plain function as an agent. Attributes such as `view` are read from the function."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.is_async = is_async(function)
        self._takes_info = accepts_arguments(function, 2)
        if not (self._takes_info or accepts_arguments(function, 1)):
            raise InputError("an agent that is a function takes (observation, info), or just the observation")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._function, name)

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None: ...

    def act(self, observation: Any, info: dict[str, Any]) -> Any:
        if self._takes_info:
            return self._function(observation, info)
        return self._function(observation)


def chat_function_in(description: Description) -> ChatFunction | None:
    """Return the chat function that a description is or names, or None if it is of another kind."""
    source: Any = description
    if isinstance(description, str) and ":" in description and not description.lower().endswith(".toml"):
        with suppress(Exception):  # `load_by_name` says what is wrong with the name.
            source = resolve_name(description)
    return source if is_chat_function(source) else None


def check_chat_function(chat: ChatFunction, config: AgentConfig, base_url: str | None) -> None:
    """Raise `InputError` if the function cannot be called as one, or a setting would have no effect on it."""
    if not (accepts_arguments(chat, 1) or accepts_arguments(partial(chat, tools=None), 1)):
        raise InputError("a chat function takes (messages), or (messages, tools)")
    if base_url or config.model.request or config.model.cache:
        raise InputError("a chat function makes its own requests, so it takes no base URL, request or cache")


def reasoner_source(config: AgentConfig, world: str, chat: ChatFunction | None) -> Callable[[], Agent] | str:
    """Return a function that makes the reasoner, or just the reasoner's name if it takes no settings."""
    if config.reasoner == "mcts":
        return partial(TreeSearch, config.search)
    if config.reasoner == "react":
        return partial(React, config.model, world, chat)
    if config.reasoner == "llm-pddl":
        return partial(LlmPddl, config.model, world, chat)
    if config.reasoner == "code":
        return partial(CodeAgent, config.model, world, chat)
    return config.reasoner


def with_settings(source: Callable[..., Any], settings: dict[str, Any]) -> Callable[..., Any]:
    """Bind a copy of the table `[settings]` to a user's class or function, as keyword arguments."""
    try:
        inspect.signature(source).bind_partial(**settings)
    except TypeError as error:
        raise InputError(f"[settings] does not fit {name_of(source)}: it {error}") from None
    bound = partial(source, **deepcopy(settings))
    if inspect.isfunction(source):
        vars(bound).update(vars(source))  # Its attributes, such as `view`.
    return bound


def load_by_name(name: str, world: str) -> Any:
    """Import the agent that a known name or a "module:name" stands for."""
    built_in = {**installed_agents(), **_BASELINES, **lookup(world).agents}
    if ".py:" in name or ("." in name and ":" not in name):
        raise InputError(
            f"an agent of your own is MODULE:NAME, such as mine:MyAgent, or a .toml or .npz file; "
            f"not {name!r}"
        )
    if ":" not in name and name.lower() not in built_in:
        others = {*built_in, *BUILT_IN} - {name.lower()}
        hint = did_you_mean(name, others)
        if name.lower() in BUILT_IN:  # "planner" is no misspelling, though not every world has one.
            hint = f"; expected one of: {', '.join(sorted(others))}"
        raise InputError(f"the {world} world has no agent {name!r}{hint}")
    try:
        return resolve_name(built_in.get(name.lower(), name))
    except Exception as error:  # Importing a user's module runs it.
        raise InputError(f"cannot load the agent {name!r}: {type(error).__name__}: {error}") from error


def accepts_arguments(function: Callable[..., Any], count: int) -> bool:
    """Whether a function can be called with this many positional arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


def name_of(source: Callable[..., Any]) -> str:
    """Return what results call a class or function."""
    return str(getattr(without_arguments(source), "__name__", type(source).__name__))


def package_of(source: Callable[..., Any]) -> str:
    """Return the top-level package in which a class or function is defined."""
    module = str(getattr(without_arguments(source), "__module__", ""))
    return module.partition(".")[0]


def without_arguments(source: Callable[..., Any]) -> Callable[..., Any]:
    """Return a class or function less any arguments that are bound to it."""
    return source.func if isinstance(source, partial) else source
