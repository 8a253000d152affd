"""A session in words, for a model that plays by calling the tool `act`."""

from ..agents.factory import AgentLabel
from ..evaluation.running.session import Session

RULES = (
    "You carry out a task in a simulated world. Give one command at a time with the tool `act`, and go on "
    "until you are told that the episode is over. Every command uses up a step, and steps are limited."
)


def model_label(name: str, commands: bool) -> AgentLabel:
    """Return the label of a model whose replies do, or do not, list the admissible commands."""
    return AgentLabel(name=name, privileged=False, sees_legal_actions=commands)


def act(session: Session, command: str) -> str:
    """Take a step, unless the episode is over, and return what the model reads."""
    if session.over:
        return _ending(session)
    session.step(command)
    return reply(session)


def reply(session: Session) -> str:
    """Return the latest observation, and then the commands that can follow it, or the ending."""
    observation, info = session.shown()
    parts = [observation]
    if session.over:
        parts.append(_ending(session))
    elif "admissible_commands" in info:
        parts.append("\n".join(["Admissible commands:", *info["admissible_commands"]]))
    return "\n\n".join(parts)


def _ending(session: Session) -> str:
    if session.info["success"]:
        return "The episode is over: you won."
    if session.terminated:
        return "The episode is over: you did not win."
    return "The episode is over: you ran out of steps."
