"""Rewrites a built-in agent's episode in the commands that a language model would use."""

from ..envs.world import world_named
from ..evaluation.running.session import Session
from ..evaluation.traces.trace import Trace

_TEACHERS = ("planner", "oracle")


def in_fewer_commands(trace: Trace) -> Trace:
    """Return a teacher's episode with the same moves, in its world's longer commands, such as `go to`.

    Any other agent's episode is returned as it is, since its actions are its own.
    """
    if trace.agent.name not in _TEACHERS or trace.env_arguments.view != "text":
        return trace
    commands = [str(turn.action) for turn in trace.steps]
    fewer = world_named(trace.scenario.world).abridged(trace.scenario, commands)
    if len(fewer) == len(commands):
        return trace
    session = Session(trace.scenario, trace.agent, **trace.env_arguments.model_dump())
    for command in fewer:
        session.step(command)
    return session.trace(trace.seed, trial=trace.trial)
