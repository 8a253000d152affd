"""Teachers' episodes: played for the learner, and rewritten in the commands that a model would use."""

from collections.abc import Sequence

from ..agents.factory import AgentFactory, Description
from ..agents.learner.agent import Demonstrated
from ..core.errors import InputError
from ..envs.env import Env
from ..envs.scenario import Scenario
from ..envs.world import world_named
from ..evaluation.running.runner import EpisodeRunner, jobs_of
from ..evaluation.running.session import Session
from ..evaluation.traces.trace import Trace

WITNESS = "witness"
"""The teacher that follows each scenario's stored solution or, if there is none, the oracle."""
_TEACHERS = ("planner", "oracle")


class Teacher:
    """Shows how scenarios are won. `description` is "witness", or any agent that plays the text view."""

    def __init__(self, description: Description, seed: int) -> None:
        self._follows_witness = isinstance(description, str) and description.lower() == WITNESS
        self._runner = EpisodeRunner(AgentFactory("oracle" if self._follows_witness else description))
        self._seed = seed
        self._checked_worlds: set[str] = set()
        self.name = WITNESS if self._follows_witness else self._runner.factory.name

    def demonstrate(self, scenario: Scenario) -> list[Demonstrated]:
        """Return the steps of the teacher's episode, or none if it lost."""
        env = Env(scenario.world, view="text", scenarios=[scenario])
        observation, info = env.reset()
        steps = []
        for command in self._commands(scenario):
            steps.append(Demonstrated(observation, info["admissible_commands"], command))
            observation, _, terminated, truncated, info = env.step(command)
            if terminated or truncated:
                break
        return steps if info["success"] else []

    def _commands(self, scenario: Scenario) -> Sequence[str]:
        if self._follows_witness and scenario.witness:
            return world_named(scenario.world).abridged(scenario, scenario.witness)
        if scenario.world not in self._checked_worlds:
            if getattr(self._runner.factory.check(scenario), "view", "text") != "text":
                raise InputError(f"the teacher {self.name} does not play the text view")
            self._checked_worlds.add(scenario.world)
        [trace] = self._runner.play(next(jobs_of([scenario], self._seed)))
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
