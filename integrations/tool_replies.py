"""A session in words, for a model that plays by calling the tool `act`, or the tools that its world lists."""

from ..agents.factory import AgentLabel
from ..envs.episode import pack
from ..envs.scenario import Scenario
from ..envs.tool_listing import Tool, split_listing
from ..evaluation.running.session import Session

RULES = (
    "You carry out a task in a simulated world. Give one command at a time with the tool `act`, and go on "
    "until you are told that the episode is over. Every command uses up a step, and steps are limited."
)
RULES_FOR_OWN_TOOLS = (
    "You carry out a task in a simulated world. Call one tool at a time, and go on until you are told that "
    "the episode is over. Every call uses up a step, and steps are limited."
)


def own_tools(scenario: Scenario) -> list[Tool]:
    """Return the tools that a scenario's first observation lists. Most worlds list none."""
    packed = pack(scenario)
    return split_listing(packed.text.opening(packed.arrays))[1]


def model_label(name: str, commands: bool) -> AgentLabel:
    """Return the label of a model whose replies do, or do not, list the admissible commands."""
    return AgentLabel(name=name, privileged=False, sees_legal_actions=commands)


def act(session: Session, command: str, *, has_tools: bool = False) -> str:
    """Take a step, unless the episode is over, and return what the model reads."""
    if session.over:
        return _ending(session)
    session.step(command)
    return reply(session, has_tools=has_tools)


def reply(session: Session, *, has_tools: bool = False) -> str:
    """Return the latest observation, and then the commands that can follow it, or the ending.

    A model that has been given the world's own tools is told neither of them again nor of commands.
    """
    observation, info = session.shown()
    parts = [split_listing(observation)[0] if has_tools else observation]
    if session.over:
        parts.append(_ending(session))
    elif "admissible_commands" in info and not has_tools:
        parts.append("\n".join(["Admissible commands:", *info["admissible_commands"]]))
    return "\n\n".join(parts)


def _ending(session: Session) -> str:
    if session.info["success"]:
        return "The episode is over: you won."
    if session.terminated:
        return "The episode is over: you did not win."
    return "The episode is over: you ran out of steps."
