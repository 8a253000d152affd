"""Inspect tasks: `afield/WORLD` for each world, with the split as an argument."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..core.errors import InputError
from ..core.registry import WORLDS
from ..envs.scenario import Scenario, as_scenarios
from ..envs.setup import whole_number
from ..scenarios.files import load_scenarios
from ..scenarios.generate import MOST_SCENARIOS, generate
from .extras import needing
from .game import RULES, Game

with needing("inspect"):
    from inspect_ai import Task, task
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ChatMessageSystem, ChatMessageUser, GenerateConfig
    from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
    from inspect_ai.solver import Generate, Solver, TaskState, solver
    from inspect_ai.tool import ToolDef

__all__ = ["make_task"]


def make_task(scenarios: Iterable[object], *, max_steps: int | None = None, commands: bool = True) -> Task:
    """A sample for each scenario. Any solver that uses the state's tools can replace `generate()`."""
    return _task(as_scenarios(scenarios), max_steps, commands)


def _task(
    scenarios: Sequence[Scenario], max_steps: int | None, commands: bool, name: str | None = None
) -> Task:
    samples = [
        Sample(
            [
                ChatMessageSystem(content=RULES),
                ChatMessageUser(content=Game(one, max_steps, commands).text()),
            ],
            id=number,
            metadata={**one.tags, "scenario_id": one.id},
        )
        for number, one in enumerate(scenarios, 1)
    ]

    @solver
    def episode() -> Solver:
        async def solve(state: TaskState, generate: Generate) -> TaskState:
            _offer(Game(scenarios[int(state.sample_id) - 1], max_steps, commands), state)
            return state

        return solve

    return Task(
        samples,
        setup=episode(),
        scorer=success(),
        config=GenerateConfig(max_tool_output=1 << 20),
        # A call that is malformed uses up no step.
        message_limit=4 * (max_steps or max(one.max_steps for one in scenarios)) + 4,
        display_name=name,
        metadata={"sees_legal_actions": commands},
    )


def _offer(game: Game, state: TaskState) -> None:
    async def act(command: str) -> str:
        """Give one command, and see what happens.

        Args:
            command: The command, as the world words it.
        """
        reply, recorder = game.act(command), game.recorder
        outcome = {key: recorder.info[key] for key in ("success", "progress")}
        state.store.set("afield", outcome | {"reward": game.reward, "steps": len(recorder.turns)})
        state.completed = recorder.over
        return reply

    state.tools = [*state.tools, ToolDef(act, parallel=False).as_tool()]


@scorer(metrics=[accuracy(), stderr()])
def success() -> Scorer:
    """Whether the episode was won, whatever the model says."""

    async def score(state: TaskState, target: Target) -> Score:
        outcome = state.store.get("afield", {"success": False, "progress": 0.0, "reward": 0.0, "steps": 0})
        return Score(value=CORRECT if outcome["success"] else INCORRECT, metadata=outcome)

    return score


def _register(world: str) -> None:
    @task(name=world)
    def of_world(
        split: str | None = None,
        episodes: int | None = None,
        seed: int = 0,
        scenarios: str | None = None,
        max_steps: int | None = None,
        commands: bool = True,
        **parameters: Any,
    ) -> Task:
        count = None if episodes is None else whole_number("episodes", episodes, 1, MOST_SCENARIOS)
        if scenarios is None:
            split = split or "environment"
            chosen = generate(world, split, count=count or 100, seed=seed, **parameters)
            return _task(chosen, max_steps, commands, f"{world}/{split}")
        if split or parameters:
            raise InputError(
                "a split and parameters are for generated scenarios, and do not go with given ones"
            )
        chosen = load_scenarios(scenarios)[:count]
        if count and len(chosen) < count:
            raise InputError(f"episodes is {count}, but there are only {len(chosen)} scenarios")
        if stranger := next((one for one in chosen if one.world != world), None):
            raise InputError(f"scenario {stranger.id} is of the {stranger.world} world, not {world}")
        return _task(chosen, max_steps, commands)


for _world in WORLDS:
    _register(_world)
