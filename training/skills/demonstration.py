"""A won episode, replayed so that skills can be learned from it and tried in it."""

from dataclasses import dataclass
from typing import NamedTuple

from ...agents.macro_agent import Percept
from ...agents.skills.patterns import Arguments
from ...agents.skills.performing import named_commands
from ...agents.wording import with_element_name
from ...envs.env import Env
from ...envs.episode import Snapshot
from ...evaluation.traces.trace import Trace


class Move(NamedTuple):
    """One accepted command of an episode. A page's elements are given by role and name."""

    command: str
    was_admissible: bool
    others: tuple[str, ...]
    """The other commands that were admissible."""
    before: Percept
    snapshot: Snapshot
    """The moment before the command."""
    progress: float
    """The share of the goal that was met after it. This judges replays, and no skill is shown it."""


@dataclass(frozen=True, eq=False)
class Demonstration:
    """A won episode without its refused steps."""

    instruction: str
    moves: list[Move]
    env: Env


class Use(NamedTuple):
    """A stretch of a demonstration that one call of a skill could have stood for."""

    demonstration: Demonstration
    start: int
    last: int
    """The position of the move that the skill's last step gives."""
    arguments: Arguments


def demonstration_of(trace: Trace) -> Demonstration | None:
    """Replay a trace of the text view. Return None if its actions do not win, whatever its outcome says."""
    scenario = trace.scenario
    env = Env(scenario.world, scenarios=[scenario], max_steps=trace.env_arguments.max_steps)
    observation, info = env.reset()
    moves = []
    for turn in trace.steps:
        before = Percept.of(observation, info)
        snapshot = env.snapshot()
        action = str(turn.action)
        observation, _reward, terminated, truncated, info = env.step(action)
        if not info["refusal"]:
            command = with_element_name(action, before.text)
            others = tuple(named for other, named in named_commands(before) if other != action)
            moves.append(Move(command, action in before.commands, others, before, snapshot, info["progress"]))
        if terminated or truncated:
            break
    return Demonstration(scenario.instruction, moves, env) if info["success"] else None
