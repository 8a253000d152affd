"""Inspect tasks: `afield/WORLD` for each world, with the split as an argument."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from ..core.checks import whole_number
from ..core.errors import InputError, PathLike, path_of
from ..core.registry import every_world
from ..envs import tool_listing
from ..envs.scenario import Scenario, as_scenarios, digest
from ..envs.world import world_named
from ..evaluation.running.session import Session
from ..evaluation.traces.configuration import agree
from ..evaluation.traces.folder import read_traces
from ..evaluation.traces.writer import TraceWriter
from ..scenarios.files import load_scenarios
from ..scenarios.generate import MAX_SCENARIOS, generate
from . import tool_replies
from .extras import needing

with needing("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig
    from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import Tool, ToolDef, ToolParams

__all__ = ["make_task"]

_MAX_TOOL_OUTPUT_BYTES = 2**20
_MESSAGES_PER_STEP = 4
"""A step takes two messages. The other two allow for malformed tool calls, which use up no step."""
_DEFAULT_EPISODES = 100
_WRITE_WHEN_SCORED: dict[str, Callable[[], None]] = {}
"""By a sample's uuid, a function that writes its trace.

Inspect does not score a sample whose model failed, so such a sample gets no trace either.
"""


def make_task(
    scenarios: Iterable[object],
    *,
    max_steps: int | None = None,
    commands: bool = True,
    out: PathLike | None = None,
) -> Task:
    """Return a task with a sample for each scenario.

    Any solver that uses the state's tools can replace `generate()`.

    Args:
        scenarios: Scenarios, or their dicts.
        max_steps: A step limit in place of each scenario's own.
        commands: Whether replies list the admissible commands.
        out: A run's folder, for the trace of each sample that is scored.

    Returns:
        A task for `inspect_ai.eval`. A sample is correct if its episode is won.

    Raises:
        InputError: If a scenario is invalid, or there is none.
    """
    return _make_task(as_scenarios(scenarios), max_steps, commands, out)


def _make_task(
    scenarios: Sequence[Scenario],
    max_steps: int | None,
    commands: bool,
    out: PathLike | None,
    name: str | None = None,
) -> Task:
    run = None if out is None else _RunFolder(out, scenarios, max_steps, commands)

    def start(scenario: Scenario, model: str) -> Session:
        return Session(scenario, tool_replies.model_label(model, commands), max_steps=max_steps)

    @solver
    def episode() -> Solver:
        """Return the set-up, which starts the sample's episode and gives the model its tools."""

        async def solve(state: TaskState, generate: Generate) -> TaskState:
            index = int(state.sample_id) - 1  # Samples and epochs are numbered from 1.
            session = start(scenarios[index], str(state.model))
            if run:
                seed = (state.epoch - 1) * len(scenarios) + index
                run.check_can_write(session, seed)
                _WRITE_WHEN_SCORED[state.uuid] = partial(run.write, session, seed)
            _store_outcome(session, state)
            own_tools = [_own_tool(tool, session, state) for tool in tool_replies.own_tools(session.scenario)]
            state.tools = [*state.tools, *(own_tools or [_act_tool(session, state)])]
            return state

        return solve

    step_limit = max_steps or max(scenario.max_steps for scenario in scenarios)
    return Task(
        [_sample(number, start(scenario, "")) for number, scenario in enumerate(scenarios, 1)],
        setup=episode(),
        scorer=success(),
        config=GenerateConfig(max_tool_output=_MAX_TOOL_OUTPUT_BYTES),
        message_limit=_MESSAGES_PER_STEP * (step_limit + 1),
        display_name=name,
        metadata={"sees_legal_actions": commands},
    )


def _sample(number: int, session: Session) -> Sample:
    has_tools = bool(tool_replies.own_tools(session.scenario))
    rules = tool_replies.RULES_FOR_OWN_TOOLS if has_tools else tool_replies.RULES
    opening = tool_replies.reply(session, has_tools=has_tools)
    return Sample(
        [ChatMessageSystem(content=rules), ChatMessageUser(content=opening)],
        id=number,
        metadata={**session.scenario.tags, "scenario_id": session.scenario.id},
    )


def _act_tool(session: Session, state: TaskState) -> Tool:
    async def act(command: str) -> str:
        """Give one command, and see what happens.

        Args:
            command: The command, as the world words it.
        """
        return _step(session, state, command, has_tools=False)

    return ToolDef(act, parallel=False).as_tool()


def _own_tool(tool: tool_listing.Tool, session: Session, state: TaskState) -> Tool:
    async def call(**kwargs: Any) -> str:  # Under this name, Inspect passes the arguments as they are.
        return _step(session, state, tool.command(kwargs), has_tools=True)

    parameters = ToolParams.model_validate(tool.parameters)
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name  # Inspect wants one for each.
    return ToolDef(call, tool.native_name, tool.description, parameters, parallel=False).as_tool()


def _step(session: Session, state: TaskState, command: str, *, has_tools: bool) -> str:
    reply = tool_replies.act(session, command, has_tools=has_tools)
    _store_outcome(session, state)
    state.completed = session.over
    return reply


def _store_outcome(session: Session, state: TaskState) -> None:
    """Keep how the episode stands in the sample's store, where the scorer reads it."""
    outcome = {
        "success": session.info["success"],
        "progress": session.info["progress"],
        "reward": session.reward,
        "steps": len(session.turns),
    }
    state.store.set("afield", outcome)


@scorer(metrics=[accuracy(), stderr()])
def success() -> Scorer:
    """Whether the episode was won, whatever the model says."""

    async def score(state: TaskState, target: Target) -> Score:
        if state.uuid in _WRITE_WHEN_SCORED:
            _WRITE_WHEN_SCORED.pop(state.uuid)()
        outcome = state.store.get("afield", {"success": False, "progress": 0.0, "reward": 0.0, "steps": 0})
        return Score(value=CORRECT if outcome["success"] else INCORRECT, metadata=outcome)

    return score


class _RunFolder:
    """The run's folder that a task's traces go to.

    The folder is opened for each write and closed again, since Inspect does not tell a task when it ends. A
    trace's seed identifies its sample and epoch: (epoch - 1) * number of samples + the sample's index.
    """

    def __init__(
        self, out: PathLike, scenarios: Sequence[Scenario], max_steps: int | None, commands: bool
    ) -> None:
        self._folder = path_of(out).absolute()
        self._configuration = {
            "command": "inspect",
            "scenarios": digest(" ".join(scenario.id for scenario in scenarios)),
            "planned": len(scenarios),
            "sees_legal_actions": commands,
            "max_steps": max_steps,
        }
        self._seeds: set[int] | None = None
        """The seeds of the traces in the folder, or None until the folder has been read."""

    def check_can_write(self, session: Session, seed: int) -> None:
        """Refuse a sample that the folder could not take, before the model is paid for it."""
        if self._seeds is None:
            with self._writer(session) as writer:
                traces = read_traces(self._folder) if writer.count else []
                self._seeds = {trace.seed for trace in traces}
        if seed in self._seeds:
            raise InputError(f"{self._folder}: this folder already holds this sample; choose another")

    def write(self, session: Session, seed: int) -> None:
        """Add a sample's trace to the folder."""
        with self._writer(session) as writer:
            writer.write(session.trace(seed))
        if self._seeds is not None:
            self._seeds.add(seed)

    @contextmanager
    def _writer(self, session: Session) -> Iterator[TraceWriter]:
        """Open the folder for appending, and check that its run has this configuration and this model."""
        with TraceWriter(self._folder, append=True) as writer:
            agree(self._folder, self._configuration | {"agent": session.agent.name}, is_new=not writer.count)
            yield writer


def _register(world: str) -> None:
    """Make `afield/WORLD` known to Inspect."""

    @task(name=world)
    def of_world(
        split: str | None = None,
        episodes: int | None = None,
        seed: int = 0,
        scenarios: str | None = None,
        max_steps: int | None = None,
        commands: bool = True,
        out: str | None = None,
        **parameters: Any,
    ) -> Task:
        count = None if episodes is None else whole_number("episodes", episodes, 1, MAX_SCENARIOS)
        if scenarios is None:
            split = split or "environment"
            chosen = generate(world, split, count=count or _DEFAULT_EPISODES, seed=seed, **parameters)
            return _make_task(chosen, max_steps, commands, out, f"{world}/{split}")
        if split or parameters.keys() - world_named(world).settings:
            raise InputError(
                "a split and parameters are for generated scenarios, and do not go with given ones"
            )
        given = _load(scenarios, world, count)
        if parameters:
            given = [scenario.model_copy(update=parameters) for scenario in given]
        return _make_task(given, max_steps, commands, out)


def _load(path: str, world: str, count: int | None) -> list[Scenario]:
    """Return the first `count` scenarios of a file or folder, or all. They must be of this world."""
    scenarios = load_scenarios(path)[:count]
    if count and len(scenarios) < count:
        raise InputError(f"episodes is {count}, but there are only {len(scenarios)} scenarios")
    for scenario in scenarios:
        if scenario.world != world:
            raise InputError(f"scenario {scenario.id} is of the {scenario.world} world, not {world}")
    return scenarios


for _world in every_world():
    _register(_world.name)
