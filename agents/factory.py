"""Turns a user's description of an agent into fresh agents, a label for results, and a fingerprint."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from ..core.errors import InputError, PathLike, did_you_mean
from ..core.models import FailsFast
from ..core.plugins import installed_agents
from ..envs.scenario import Scenario
from ..envs.view_names import ALL_VIEWS
from ..scenarios.ontology import GIVEN
from ..scenarios.splits import TRAINING_SPLITS
from .agent import Agent, Outage
from .awaiting import awaited, is_async
from .composed import ComposedAgent
from .config import BUILT_IN, AgentConfig, CoordinatorSettings, find_config
from .coordinator import Coordinator
from .coordinator_policy import Policy, load_policy
from .fingerprint import Fingerprint
from .language.chat_function import ChatFunction
from .learner.agent import LearnerAgent
from .learner.learner import Learner, LearnerFile, Training
from .macro_agent import unwrapped
from .memory.store import UNKNOWN_SOURCE, Memory
from .parts import template_of
from .programs.acting import WithPrograms
from .skills.acting import WithSkills
from .skills.library import Library, read_library
from .sources import (
    Description,
    FunctionAgent,
    accepts_arguments,
    chat_function_in,
    check_chat_function,
    load_by_name,
    name_of,
    package_of,
    reasoner_source,
    with_settings,
    without_arguments,
)

_CONNECTION_SETTINGS = {"base_url", "key_variable", "timeout", "retries", "cache", "unanswered"}
"""The model's settings that may change while a run goes on, since they do not change how the agent plays."""


class AgentLabel(FailsFast, BaseModel, frozen=True, extra="forbid"):
    """What a reader of results must know about the agent."""

    name: str
    privileged: bool
    sees_legal_actions: bool
    hand_built: bool = False
    trained_on: tuple[str, ...] = ()
    """The worlds, domains or task types that the user says the agent was trained on, or "all"."""
    learned_from: tuple[str, ...] = ()
    """Each "world/split" that the agent's memory, skills or learner had learned from as the episode began."""
    template: tuple[str, ...] = ()
    """The parts that the agent says it has, whether or not they ran."""


@dataclass(frozen=True)
class AgentFactory:
    """Makes a fresh agent for each episode.

    The factory is pickled to other processes, so it holds a description and never an agent.
    """

    description: Description
    trained_on: tuple[str, ...] = ()
    model: str | ChatFunction | None = None
    """The name of the language model, or a chat function that stands for it."""
    base_url: str | None = None
    memory: PathLike | None = None
    lifelong: bool = False
    """Whether the memory learns from every episode, and not only from the train split's episodes."""
    skills: Library | None = None
    """Skills in place of those that the agent's file names."""
    config: AgentConfig | None = field(init=False, default=None)
    """The settings of an agent made from parts. They are read once, so editing the file changes no run."""
    chat: ChatFunction | None = field(init=False, default=None)
    """The chat function that was given as the model, or as the agent, which is then `react`."""

    def __post_init__(self) -> None:
        given = os.fspath(self.description) if isinstance(self.description, str | os.PathLike) else ""
        chat = chat_function_in(self.description)
        if chat and self.model:
            raise InputError("a chat function is the model, so it takes no other")
        if chat:
            given = "react"
        elif callable(self.model):
            chat = self.model
        model = name_of(chat) if chat else self.model
        config = find_config(given, str(model or ""), self.base_url, self.memory)
        if chat and config:
            check_chat_function(chat, config, self.base_url)
            object.__setattr__(self, "chat", chat)
        if config:
            object.__setattr__(self, "config", config)
        elif self.model or self.base_url or self.memory:
            raise InputError(
                f"a model or a memory goes with a TOML file, or with one of: {', '.join(sorted(BUILT_IN))}"
            )
        if self.lifelong and not (self.config and self.config.memory):
            raise InputError("a lifelong run needs an agent with a memory: give it one with --memory FILE")

    @property
    def name(self) -> str:
        """What results call the agent."""
        if isinstance(self.description, str | os.PathLike):
            name = Path(self.description).name
            return f"{name} (lifelong)" if self.lifelong else name
        return name_of(self.description)

    @property
    def is_users_own(self) -> bool:
        """Whether the agent's code is the user's, and not a built-in one's."""
        if self.coordinator:
            return any(factory.is_users_own for factory in self.option_factories.values())
        if isinstance(self.description, Learner):
            return False
        if self.chat or not isinstance(self.description, str | os.PathLike):
            return True
        name = self.config.reasoner if self.config else os.fspath(self.description)
        return ":" in name or name.lower() in installed_agents()

    @property
    def memory_path(self) -> Path | None:
        """The file of the agent's memory, if it has one."""
        return self.config.memory if self.config else None

    @property
    def coordinator(self) -> CoordinatorSettings | None:
        """The settings of the agent's coordinator, if it has one."""
        return self.config.coordinator if self.config else None

    @cached_property
    def option_factories(self) -> dict[str, "AgentFactory"]:
        """For each of the coordinator's options, by name, the factory of that option alone."""
        factories: dict[str, AgentFactory] = {}
        if self.config and self.config.coordinator:
            for name, option in self.config.coordinator.options.items():
                config = option.model_copy(update={"modules": option.modules or self.config.modules})
                factory = AgentFactory("planner", self.trained_on, skills=self.skills)  # Any name does.
                object.__setattr__(factory, "description", name)
                object.__setattr__(factory, "config", config)
                factories[name] = factory
        return factories

    @cached_property
    def learner_source(self) -> Learner | LearnerFile | None:
        """What makes the agent's reasoner, if that is the built-in learner. A file is read only once."""
        if isinstance(self.description, Learner):
            return self.description
        if not (self.config and self.config.reasoner == "learner"):
            return None
        return LearnerFile(self.config.weights) if self.config.weights else Learner()

    @cached_property
    def library(self) -> Library | None:
        """The agent's skills, if it has any. A file is read only once."""
        if self.skills is None and self.config and self.config.skills:
            return read_library(self.config.skills)
        return self.skills

    def with_skills(self, library: Library | None) -> "AgentFactory":
        """Return a factory of the same agent with these skills. The agent's file is not read again."""
        other = copy(self)
        for cached in ("library", "option_factories"):
            vars(other).pop(cached, None)
        object.__setattr__(other, "skills", library)
        return other

    def with_its_options(self) -> Iterator["AgentFactory"]:
        """Yield this factory, and then that of each of its coordinator's options."""
        yield self
        for factory in self.option_factories.values():
            yield from factory.with_its_options()

    def _sources_of_skills(self) -> list[str]:
        """Return each "world/split" that taught the agent's skills, or those of its coordinator's options."""
        libraries = [factory.library for factory in self.with_its_options() if factory.library]
        return [source for library in libraries for source in library.learned_from]

    def in_training(self, learner: Learner, world: str) -> "AgentFactory":
        """Return a copy whose reasoner is `learner`, which is being trained on a world as it plays."""
        factory = copy(self)
        trained_on = {world, *(source.world for source in learner.training)}
        vars(factory).update(learner_source=learner, trained_on=tuple(sorted(trained_on)))
        return factory

    def _training(self) -> list[Training]:
        """Return what taught the agent's built-in learners, if it has any."""
        learners = [factory.learner_source for factory in self.with_its_options() if factory.learner_source]
        return [source for learner in learners for source in learner.training]

    @cached_property
    def _policy(self) -> Policy | None:
        if self.coordinator and self.coordinator.policy:
            return load_policy(self.coordinator.policy, list(self.coordinator.options))
        return None

    def make(self, scenario: Scenario) -> Agent:
        """Return a fresh agent for a scenario. The agent is told at most the world and the instruction."""
        if self.coordinator:
            agents = {name: factory.make(scenario) for name, factory in self.option_factories.items()}
            return Coordinator(self.coordinator, agents, self._policy, scenario.instruction)
        source = self._source(scenario.world)
        is_class = isinstance(source, type)
        if self.config and self.config.settings and self.is_users_own and not self.chat:
            source = with_settings(source, self.config.settings)
        makes_agents = is_class or accepts_arguments(source, 0)
        agent: Agent = awaited(source()) if makes_agents else FunctionAgent(source)
        if self.config:
            agent = ComposedAgent(self.config, agent, scenario.world, scenario.instruction)
        if getattr(agent, "acts_by_programs", False) is True:
            agent = WithPrograms(agent)
        if self.library:
            agent = WithSkills(agent, self.library.of_world(scenario.world), scenario.instruction)
        return agent

    def label(self, agent: Agent | None) -> AgentLabel:
        """Return the agent's label for results. `agent` is None if the agent could not be made."""
        name = self.name
        if name == "<lambda>" and agent is not None and not self.chat:
            name = type(agent).__name__
        sources_of_memory: tuple[str, ...] = ()
        if self.memory_path:
            sources_of_memory = tuple(Memory(self.memory_path, frozen=True).learned_from())
        sources_of_skills = self._sources_of_skills()
        training = self._training()
        sources_of_learners = [f"{source.world}/{source.split}" for source in training]
        if not self.lifelong:
            name += _memory_warning(sources_of_memory) + _skills_warning(sources_of_skills)
        if any(source.is_test for source in training):
            name += " (taught on test scenarios)"
        return AgentLabel(
            name=name,
            privileged=bool(getattr(agent, "privileged", False)),
            sees_legal_actions=bool(getattr(agent, "sees_legal_actions", True)),
            hand_built=bool(getattr(agent, "hand_built", False)),
            trained_on=self.trained_on or tuple(sorted({source.world for source in training})),
            learned_from=tuple(dict.fromkeys([*sources_of_memory, *sources_of_skills, *sources_of_learners])),
            template=tuple(template_of(agent)),
        )

    def check(self, scenario: Scenario) -> Agent:
        """Make and return an agent, so that a wrong description raises `InputError` before any episode."""
        for factory in self.option_factories.values():
            factory.check(scenario)
        try:
            agent = self.make(scenario)
        except (InputError, Outage):
            raise
        except Exception as error:
            raise InputError(f"cannot make the agent: {type(error).__name__}: {error}") from error
        reasoner = _reasoner_of(agent)
        if not (hasattr(reasoner, "reset") and hasattr(reasoner, "act")):
            raise InputError("an agent needs reset(observation, info, seed) and act(observation, info)")
        view = getattr(agent, "view", "text")
        if view not in ALL_VIEWS:
            raise InputError(f"the agent has an unknown view {view!r}{did_you_mean(str(view), ALL_VIEWS)}")
        return agent

    def fingerprint(self, samples: Iterable[Scenario], *, with_state: bool = True) -> Fingerprint:
        """Hash the agent's code, settings and state, as it would be made for each of these scenarios.

        Without `with_state` no agent is made, and a fresh agent's attributes are left out.

        Raises:
            InputError: If the description gives no agent.
        """
        if self.coordinator:
            return self._fingerprint_with_options(self.coordinator, list(samples), with_state)
        sources = {scenario: self._source(scenario.world) for scenario in samples}
        own_packages = set()
        if isinstance(self.description, str | os.PathLike):
            own_packages = {package_of(source) for source in sources.values()}
            if self.chat and ":" in os.fspath(self.description):
                own_packages.add(package_of(self.chat))
        fingerprint = Fingerprint(own_packages)
        if self.config:
            settings = self.config.model_dump_json(
                exclude={"memory": True, "skills": True, "modules": True, "model": _CONNECTION_SETTINGS}
            )
            fingerprint.add("its settings", settings)
            fingerprint.add("its table [settings]", self.config.settings)  # With any files that it names.
            for name in (self.config.search.prior, self.config.search.value):
                if ":" in name:
                    fingerprint.add(name, resolve_name(name))
        if self.library:
            fingerprint.add("its skills", json.dumps(self.library.model_dump()))
        if self.chat:
            fingerprint.add("its chat function", self.chat)
        if self.learner_source:
            fingerprint.add("afield's built-in agents", LearnerAgent)
            fingerprint.add("its trained weights", self.learner_source.digest)
            return fingerprint
        for scenario, source in sources.items():
            if self.chat or not self.is_users_own:
                self.check(scenario)
                fingerprint.add("afield's built-in agents", without_arguments(source))
                continue
            fingerprint.add(f"its code or arguments for {scenario.world}", source)
            if with_state:
                agent = _reasoner_of(self.check(scenario))
                twin = _reasoner_of(self.check(scenario))
                _add_state(fingerprint, agent, twin, scenario.world)
        return fingerprint

    def _fingerprint_with_options(
        self, settings: CoordinatorSettings, samples: list[Scenario], with_state: bool
    ) -> Fingerprint:
        fingerprint = Fingerprint(set())
        thresholds = settings.model_dump_json(exclude={"options", "policy"})
        fingerprint.add("its coordinator's settings", f"{list(settings.options)} {thresholds}")
        fingerprint.add("its coordinator's policy", self._policy and self._policy.model_dump_json())
        for name, factory in self.option_factories.items():
            of_option = factory.fingerprint(samples, with_state=with_state)
            fingerprint.parts |= {f"{part}, in {name}": digest for part, digest in of_option.parts.items()}
            fingerprint.unreadable |= of_option.unreadable
        for scenario in samples:
            self.check(scenario)
        return fingerprint

    def _source(self, world: str) -> Callable[..., Any]:
        """Return the class or function that the description names. A function makes an agent, or acts."""
        source: Any = self.description
        if self.config:
            if self.config.modules and str(self.config.modules) not in sys.path:
                sys.path.append(str(self.config.modules))
            source = self.learner_source or reasoner_source(self.config, world, self.chat)
        if isinstance(source, str | os.PathLike):
            source = load_by_name(os.fspath(source), world)
        is_an_instance = hasattr(source, "act") and not isinstance(source, type)
        if is_an_instance or not callable(source):
            raise InputError(f"give the agent's class, not {source!r:.60}: each episode has a fresh agent")
        maker: Callable[..., Any] = source
        return maker


def acts_asynchronously(agent: Agent) -> bool:
    """Whether an agent chooses its actions in an `async def` method or function."""
    if isinstance(agent, Coordinator):
        return any(map(acts_asynchronously, agent.agents.values()))
    reasoner = _reasoner_of(agent)
    return getattr(reasoner, "is_async", False) is True or is_async(getattr(reasoner, "act", None))


def _memory_warning(sources: tuple[str, ...]) -> str:
    """Return what is added to an agent's name if its memory may hold the answers."""
    if any(not source.endswith("/train") for source in sources if source != UNKNOWN_SOURCE):
        return " (memory taught on test scenarios)"
    return " (memory of unknown origin)" if UNKNOWN_SOURCE in sources else ""


def _skills_warning(sources: list[str]) -> str:
    """Return what is added to an agent's name if its skills may hold the answers."""
    splits = {source.rpartition("/")[2] for source in sources}
    return " (skills taught on test scenarios)" if splits - {*TRAINING_SPLITS, GIVEN} else ""


def _reasoner_of(agent: Agent) -> Any:
    agent = unwrapped(agent)
    return agent.reasoner if isinstance(agent, ComposedAgent) else agent


def _add_state(fingerprint: Fingerprint, agent: Any, twin: Any, world: str) -> None:
    """Add a fresh agent's class and attributes, such as a model that it loaded, to the fingerprint.

    `twin` is a second fresh agent. An attribute that differs between the two, such as the time or a random
    id, does not define the agent, and is left out.
    """
    if not isinstance(agent, FunctionAgent):
        fingerprint.add(f"its class for {world}", type(agent))
        for name, value in getattr(agent, "__dict__", {}).items():
            if fingerprint.hash(value) == fingerprint.hash(vars(twin).get(name)):
                fingerprint.add(f"self.{name} for {world}", value)
    if hasattr(agent, "configuration"):
        fingerprint.add(f"its configuration for {world}", agent.configuration)
        fingerprint.unreadable.clear()  # `configuration` stands in for whatever could not be hashed.
