"""Plays one episode, showing the agent only what it may see."""

import json
import operator
import traceback
from collections.abc import Callable
from typing import Any

from ..agents.agent import Agent, Step
from ..core.registry import lookup
from ..envs.env import Env
from ..envs.scenario import Scenario
from .trace import AgentLabel, EnvArguments, Trace, Turn


def play(
    make_agent: Callable[[], Agent],
    label: AgentLabel,
    env: Env,
    arguments: EnvArguments,
    scenario: Scenario,
    seed: int,
) -> Trace:
    """An agent's exception ends the episode as an error, which is not a failure."""
    observation, info = env.reset(options={"scenario": scenario})
    first, turns, error = _text(observation), [], ""
    terminated = truncated = False
    try:
        agent = make_agent()
        agent.reset(observation, _for_agent(info, label, env), seed)
        while not (terminated or truncated):
            choice = agent.act(observation, _for_agent(info, label, env))
            action, notes = (choice.action, choice.notes) if isinstance(choice, Step) else (choice, {})
            notes = (
                json.loads(json.dumps(notes, default=str, skipkeys=True), parse_constant=str) if notes else {}
            )
            observation, reward, terminated, truncated, info = env.step(action)
            action = str(action) if isinstance(action, str) else operator.index(action)
            turns.append(
                Turn(
                    action=action,
                    observation=_text(observation),
                    reward=reward,
                    refusal=info["refusal"],
                    notes=notes,
                )
            )
    except Exception as exception:
        where = traceback.extract_tb(exception.__traceback__)[-1]
        error = f"{type(exception).__name__}: {exception} (in {where.name}, line {where.lineno})"
    return Trace(
        version=1,
        env_id=lookup(scenario.world).env_id,
        env_arguments=arguments,
        agent=label,
        seed=seed,
        outcome="error"
        if error
        else "success"
        if info["success"]
        else "failure"
        if terminated
        else "truncated",
        error=error,
        progress=info["progress"],
        scenario=scenario,
        observation=first,
        steps=tuple(turns),
    )


def _for_agent(info: dict[str, Any], label: AgentLabel, env: Env) -> dict[str, Any]:
    """Never `progress`, which can tell of what is hidden."""
    allowed = ("success", "refusal", "admissible_commands", "action_mask")[
        : 4 if label.sees_legal_actions else 2
    ]
    return {key: info[key] for key in allowed if key in info} | ({"env": env} if label.privileged else {})


def _text(observation: Any) -> str | None:
    return observation if isinstance(observation, str) else None
