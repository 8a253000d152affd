"""ReAct: the model thinks and gives a command at each step. With reflection it is Reflexion."""

import re
from functools import cache
from typing import Any

from ...envs.env import Env
from ...envs.scenario import Scenario
from ..agent import Step
from ..perception import filtered
from .cache import Reply
from .speaker import PROMPTS, Speaker, answer_in, training_scenarios

_ACTION = re.compile(r"\baction ?\d*[*_ ]*:[*_\s]*(?:```\w*\n)?(.*)(\n?)", re.IGNORECASE)
_MOST_LISTED, _LONGEST_COMMAND = 150, 2000


class React(Speaker):
    def reset(self, observation: str, info: dict[str, Any], seed: int) -> None:
        examples = list(map(_played, training_scenarios(self._world, self._model.examples)))
        self._begin(PROMPTS.react, examples, info, seed)

    def act(self, observation: str, info: dict[str, Any]) -> Step:
        self._mind(info["refusal"])
        commands = info["admissible_commands"]
        listed = " | ".join(commands[:_MOST_LISTED] + ["..."] * (len(commands) > _MOST_LISTED))
        reply = self._chat.ask(f"{observation}\n\nCommands: {listed}", brief=observation)
        # With no command twice over, the step is spent on an empty one, so that the episode moves on.
        command = command_in(reply, commands) or command_in(self._chat.ask(PROMPTS.react_again), commands)
        return Step(command, **self._chat.take_notes())


def command_in(reply: Reply, commands: list[str]) -> str:
    """The first, since a model may go on to imagine the rest of the episode."""
    text = answer_in(reply.text)
    marked = _ACTION.search(text)
    if reply.cut_short and not (marked and marked[2]):  # "go to shelf 1" may have been "go to shelf 12".
        return ""
    said = (marked[1] if marked else text).strip().removesuffix(".").strip("`*> ")
    said = said[1:-1] if said[:1] in ("'", '"') and said[-1:] == said[:1] else said
    if said in commands:
        return said
    known = {command.casefold(): command for command in commands}.get(said.casefold())
    return known or (said[:_LONGEST_COMMAND] if marked or "\n" not in said else "")


@cache
def _played(scenario: Scenario) -> str:
    env, lines = Env(scenario.world, scenarios=[scenario]), []
    observation = env.reset()[0]
    for command in scenario.witness:
        lines += [
            filtered("similar", observation, scenario.instruction, tell=False).text,
            f"Action: {command}",
        ]
        observation = env.step(command)[0]
    return "\n".join(lines)
