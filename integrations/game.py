"""An episode for a model that calls tools: commands in, and one text out."""

from ..agents.recipe import AgentLabel
from ..envs.scenario import Scenario
from ..evaluation.session import Session
from ..evaluation.trace import Trace

RULES = (
    "You carry out a task in a simulated world. Give one command at a time with the tool `act`, and go on "
    "until you are told that the episode is over. Every command uses up a step, and steps are limited."
)


class Game:
    def __init__(self, scenario: Scenario, max_steps: int | None, commands: bool) -> None:
        label = AgentLabel(name="mcp", privileged=False, sees_legal_actions=commands)
        self.recorder, self._shows_commands = Session(scenario, label, max_steps=max_steps), commands

    def act(self, command: str) -> str:
        if self.recorder.over:
            return self._ending()
        self.recorder.step(command)
        return self.text()

    def text(self) -> str:
        """The latest observation, and then the commands that can follow it, or the ending."""
        parts = [self.recorder.observation]
        if self.recorder.over:
            parts.append(self._ending())
        elif self._shows_commands:
            parts.append("\n".join(["Admissible commands:", *self.recorder.info["admissible_commands"]]))
        return "\n\n".join(parts)

    @property
    def reward(self) -> float:
        return sum((turn.reward for turn in self.recorder.turns), 0.0)

    def trace(self, agent: str) -> Trace:
        return self.recorder.trace()

    def _ending(self) -> str:
        if self.recorder.info["success"]:
            return "The episode is over: you won."
        return (
            f"The episode is over: you {'did not win' if self.recorder.terminated else 'ran out of steps'}."
        )
