"""A taskset, an environment and a harness for verifiers. `afield_verifiers` exports them under its id."""

import ssl
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self, cast

from pydantic import model_validator

from ..agents.language.commands import command_in, thought_in
from ..agents.language.language_agent import PROMPTS
from ..agents.language.reply import without_thinking
from ..core.errors import InputError
from ..envs.scenario import Scenario, StepLimit, digest
from ..evaluation.running.session import Session
from ..evaluation.traces.configuration import agree
from ..evaluation.traces.writer import TraceWriter
from ..scenarios.files import load_scenarios
from ..scenarios.generate import generate
from . import tool_replies
from .extras import needing

with needing("verifiers"):
    import verifiers.v1 as vf
    from openai import APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient
    from verifiers.v1.dialects.chat import message_to_wire
    from verifiers.v1.harnesses.utils.compaction import is_context_overflow

__all__ = ["AfieldEnv", "AfieldTaskset", "ChatHarness"]

_RULES = f"{PROMPTS.react}\n\n{PROMPTS.with_text.form}"
_FOR_GENERATED = ("world", "split", "episodes", "seed", "parameters")


class AfieldTasksetConfig(vf.TasksetConfig):
    """Which scenarios are played."""

    world: str = "household"
    """The world to generate scenarios in."""
    split: str = "train"
    """The split to generate them from."""
    episodes: int = 100
    """How many to generate."""
    seed: int = 0
    """The generator's seed."""
    parameters: dict[str, Any] = {}  # noqa: RUF012 - pydantic copies it.
    """The parameters of the world's generator."""
    scenarios: Path | None = None
    """A file or folder of scenarios, to play instead of generated ones."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        # A saved configuration sets every field, so a field counts only if it is not at its default.
        for name in _FOR_GENERATED:
            if self.scenarios and getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is for generated scenarios, and does not go with given ones")
        return self


class AfieldTaskset(vf.Taskset[vf.Task, AfieldTasksetConfig]):
    """A task for each scenario. A task holds only the scenario's id, so its record hides what is hidden."""

    @cached_property
    def scenarios(self) -> dict[str, Scenario]:
        """The scenarios, by their ids."""
        config = self.config
        if config.scenarios:
            chosen = load_scenarios(config.scenarios)
        else:
            chosen = generate(
                config.world, config.split, count=config.episodes, seed=config.seed, **config.parameters
            )
        return {scenario.id: scenario for scenario in chosen}

    def load(self) -> Iterator[vf.Task]:
        """Yield the tasks. They have no prompt, since the environment opens with the first observation."""
        for scenario in self.scenarios.values():
            data = vf.TaskData(id=scenario.id, name=scenario.instruction, system_prompt=_RULES)
            yield vf.Task(data, self.config.task)


class AfieldEnvConfig(vf.EnvConfig):
    """How the scenarios are played."""

    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    """The model runs no code, so it needs none of the remote sandboxes that verifiers uses by default."""
    max_steps: StepLimit | None = None
    """A step limit in place of each scenario's own."""
    commands: bool = True
    """Whether each observation lists the admissible commands."""
    out: Path | None = None
    """A folder for afield's traces."""


class AfieldEnv(vf.Env[AfieldEnvConfig]):
    """Each observation is a message from the user, and each of the model's replies gives one command."""

    _writer: TraceWriter | None = None

    async def start(self) -> None:
        """Open the folder of traces."""
        if self.config.out:
            self._writer = TraceWriter(self.config.out, append=True)

    async def stop(self) -> None:
        """Close the folder of traces."""
        if self._writer:
            self._writer.close()

    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        """Play one episode. If the model's server fails, the episode gets neither a reward nor a trace."""
        model = str(agents.agent.config.model)
        label = tool_replies.model_label(model, self.config.commands)
        session = Session(self._scenario_of(task), label, max_steps=self.config.max_steps)
        if self._writer:
            agree(self._writer.folder, self._configuration | {"agent": model}, is_new=not self._writer.count)

        async with agents.agent.interaction(task) as interaction:
            while not session.over:
                segment = await interaction.turn(tool_replies.reply(session))
                if segment.terminated:
                    break
                _take_step(session, segment.last_reply)

        rollout = interaction.trace
        if not rollout.ok:
            return
        rollout.record_reward("afield", session.reward)
        outcome = {key: session.info[key] for key in ("success", "progress")}
        rollout.record_metrics(outcome | {"steps": len(session.turns)})
        if self._writer:
            self._writer.write(session.trace(seed=self._writer.count))

    @property
    def _scenarios(self) -> dict[str, Scenario]:
        return cast(AfieldTaskset, self.taskset).scenarios

    def _scenario_of(self, task: vf.Task) -> Scenario:
        if task.data.id not in self._scenarios:
            raise InputError(f"the task {task.data.id!r} is not of this environment's taskset")
        return self._scenarios[task.data.id]

    @cached_property
    def _configuration(self) -> dict[str, Any]:
        """What must be the same for more episodes to be added to the folder."""
        return {
            "command": "verifiers",
            "scenarios": digest(" ".join(self._scenarios)),
            "sees_legal_actions": self.config.commands,
            "max_steps": self.config.max_steps,
        }


def _take_step(session: Session, reply: str) -> None:
    """Read a reply as `react` does. If it has no command, the step is spent on an empty one."""
    answer = without_thinking(reply)
    _, info = session.shown()
    command = command_in(answer, info.get("admissible_commands", ()))
    thought = thought_in(answer)
    session.step(command, {"reply": reply, "thought": thought} if thought else {"reply": reply})


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Asks the model for one reply, with no tools. Unlike the harness `null`, it starts no process."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        """Send the conversation so far to verifiers' own endpoint, which records the reply."""
        system, conversation = self.resolve_prompt(data)
        messages: list[Any] = [{"role": "system", "content": system}] if system else []
        messages += map(message_to_wire, cast(vf.Messages, conversation))
        connection = DefaultAsyncHttpxClient(verify=_ssl_context())
        client = AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None, http_client=connection)
        try:
            async with client:
                await client.chat.completions.create(model=ctx.model, messages=messages)
        except APIStatusError as error:
            if not is_context_overflow(error):  # As in verifiers' harnesses, a full context ends the episode.
                raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")


@cache
def _ssl_context() -> ssl.SSLContext:
    """One for all clients, since reading the certificates takes longer than the rest of a turn."""
    return ssl.create_default_context()
