"""ReAct: the model thinks and gives a command at each step. With reflection it is Reflexion."""

from typing import Any

from ..agent import Step
from .commands import command_in
from .language_agent import PROMPTS, LanguageAgent, examples_for

_MAX_LISTED_COMMANDS = 150


class React(LanguageAgent):
    """An agent whose model reads each observation and the admissible commands, and gives one command."""

    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        """Begin a chat whose examples are whole episodes."""
        examples = [example.episode for example in examples_for(self._world, self._model.examples)]
        self._start_chat(PROMPTS.react, examples, info, seed)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        """Ask the model for a command. Ask once more if the answer has no command, or has two."""
        self._reflect_if_stuck(info["refusal"])
        commands = info["admissible_commands"]
        listed = " | ".join(commands[:_MAX_LISTED_COMMANDS])
        if len(commands) > _MAX_LISTED_COMMANDS:
            listed += " | ..."
        answer = self._chat.ask(f"{observation}\n\nCommands: {listed}", brief=observation)
        command = command_in(answer, commands)
        if not command:
            # If the second answer has no command either, the model is at fault: "" is played, and costs
            # a step.
            command = command_in(self._chat.ask(PROMPTS.react_again), commands)
        return Step(command, **self._chat.take_notes())
