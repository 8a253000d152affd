"""Code as action: the model writes a short Python program at each turn, and reads what it printed."""

import re
from textwrap import dedent
from typing import Any

from ...core.errors import InputError
from ...envs.tool_listing import split_listing
from ..agent import Step
from ..config import ModelSettings
from .chat_function import ChatFunction
from .language_agent import PROMPTS, LanguageAgent, examples_for, listing_of_commands, listing_of_skills
from .prompt import Question

_FENCED = re.compile(r"```[ \t]*(?:[\w+-]*[ \t]*\r?\n)?(.*?)(?:```|\Z)", re.DOTALL)
_TAGGED = re.compile(r"<(code|execute)>(.*?)</\1>", re.DOTALL)
_ACTION_LINE = re.compile(r"^Action: (.*)$", re.MULTILINE)


class CodeAgent(LanguageAgent):
    """The agent `code`. Its actions are programs, which call the world's commands as functions."""

    acts_by_programs = True

    def __init__(self, model: ModelSettings, world: str, function: ChatFunction | None = None) -> None:
        if model.tools or model.sees != "text":
            raise InputError("the reasoner 'code' reads and writes text, so it takes no model.tools or .sees")
        super().__init__(model, world, function)

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        """Begin a chat that says what a program can call."""
        opening, tools = split_listing(observation)
        self._lists_commands = not tools
        rules = [PROMPTS.code_form]
        examples = []
        if tools:
            signatures = [tool._replace(name=tool.native_name).signature for tool in tools]
            rules += [
                opening.partition(info["instruction"])[2].strip(),
                "\n".join([PROMPTS.code_tools, *signatures]),
            ]
        else:
            rules += self._rules_for_asking(info)
            examples = [
                _with_programs(one.episode) for one in examples_for(self._world, self._model.examples)
            ]
        rules += listing_of_skills(info)
        self._start_chat(PROMPTS.code, "\n\n".join(rules), examples, info, seed)

    def act(self, observation: Any, info: dict[str, Any]) -> Step:
        """Ask the model for a program."""
        self._reflect_if_stuck(info["refusal"])
        text = self._text_of(observation, info)
        listing = listing_of_commands(info["admissible_commands"]) if self._lists_commands else ""
        answer = self._chat.reply_to(Question(text + listing), text).answer
        program, thought = program_in(answer)
        if thought:
            self._chat.notes["thought"] = thought
        return Step(program, **self._chat.take_notes())

    def _text_of(self, observation: Any, info: dict[str, Any]) -> str:
        """Return the last program's output, followed by the world's latest reply."""
        text = split_listing(observation)[0]
        if info["output"]:
            return PROMPTS.code_output.format(output=info["output"], observation=text)
        return text


def program_in(answer: str) -> tuple[str, str]:
    """Return the first block of code in a model's answer, and the words before it.

    Only the first is taken, since a model that writes more has often made up the replies between them. An
    answer with no block is taken to be all code.
    """
    block = _FENCED.search(answer) or _TAGGED.search(answer)
    if not block:
        return answer, ""
    return dedent(block.groups()[-1]).strip(), answer[: block.start()].strip()


def _with_programs(episode: str) -> str:
    """Rewrite an example's actions as programs."""
    return _ACTION_LINE.sub(lambda action: f"```python\ndo({action[1]!r})\n```", episode)
