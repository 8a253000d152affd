"""Teachers' episodes: played for the learner, and rewritten in the commands that a model would use."""

from collections.abc import Sequence
from random import Random

from ..agents.factory import AgentFactory
from ..agents.learner.agent import Demonstrated
from ..agents.sources import Description
from ..core.errors import InputError
from ..core.rng import seeded_rng
from ..envs.env import Env
from ..envs.scenario import Scenario
from ..envs.world import world_named
from ..evaluation.running.runner import EpisodeRunner, jobs_of
from ..evaluation.running.session import Session
from ..evaluation.traces.trace import Trace
from .detours import Detours

WITNESS = "witness"
"""The teacher that follows each scenario's stored solution or, if there is none, the oracle."""
_TEACHERS = ("planner", "oracle")


class Teacher:
    """Shows how scenarios are won. `description` is "witness", or any agent that plays the text view."""

    def __init__(self, description: Description, seed: int) -> None:
        self._follows_witness = isinstance(description, str) and description.lower() == WITNESS
        self._runner = EpisodeRunner(AgentFactory("oracle" if self._follows_witness else description))
        self._seed = seed
        self._detours = Detours()
        self._checked_worlds: set[str] = set()
        self.name = WITNESS if self._follows_witness else self._runner.factory.name
        self.last_error = ""
        """What last went wrong with the teacher itself, if anything has."""

    def demonstrate(self, scenario: Scenario) -> list[Demonstrated]:
        """Return the steps of the teacher's episode, or none if it lost.

        A witness never takes a wrong turn, so it would not show what to do after one. It is given detours.
        """
        env = Env(scenario.world, view="text", scenarios=[scenario])
        commands = self._commands(scenario)
        if self._follows_witness:
            steps = self._played(env, commands, seeded_rng(self._seed, scenario.id))
            if steps:
                return steps
        return self._played(env, commands)

    def _played(self, env: Env, commands: Sequence[str], rng: Random | None = None) -> list[Demonstrated]:
        """Return the steps of these commands, or none if they do not win. With `rng`, add detours."""
        observation, info = env.reset()
        steps = []
        for position, command in enumerate(commands):
            ahead = commands[position : position + 2]
            detours = self._detours.before(ahead, env, info["admissible_commands"], rng) if rng else []
            for given in (*detours, command):
                steps.append(Demonstrated(observation, info["admissible_commands"], given, given in detours))
                observation, _, terminated, truncated, info = env.step(given)
                if terminated or truncated:
                    return steps if info["success"] else []
        return []

    def _commands(self, scenario: Scenario) -> Sequence[str]:
        if self._follows_witness and scenario.witness:
            return world_named(scenario.world).abridged(scenario, scenario.witness)
        if scenario.world not in self._checked_worlds:
            if getattr(self._runner.factory.check(scenario), "view", "text") != "text":
                raise InputError(f"the teacher {self.name} does not play the text view")
            self._checked_worlds.add(scenario.world)
        [trace] = self._runner.play(next(jobs_of([scenario], self._seed)))
        self.last_error = trace.error or self.last_error
        return [str(turn.action) for turn in in_fewer_commands(trace).steps]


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
