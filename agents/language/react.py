"""ReAct: the model thinks and gives a command at each step. With reflection it is Reflexion."""

from base64 import b64encode
from io import BytesIO
from typing import Any

from PIL import Image

from ...core.errors import InputError
from ...envs.tool_listing import split_listing
from ...envs.views import text_of
from ...envs.world import world_named
from ..agent import Step
from ..config import ModelSettings
from .act_tool import command_of, offered_tools
from .chat_function import ChatFunction, takes_tools
from .commands import command_in, thought_in
from .language_agent import PROMPTS, LanguageAgent, examples_for, listing_of_commands, listing_of_skills
from .prompt import Question


class React(LanguageAgent):
    """An agent whose model reads each observation and the admissible commands, and gives one command.

    The settings say whether the model writes its command or calls a tool, and whether it sees screenshots.
    """

    def __init__(self, model: ModelSettings, world: str, function: ChatFunction | None = None) -> None:
        super().__init__(model, world, function)
        if function and model.tools and not takes_tools(function):
            raise InputError("with model.tools, the chat function needs a parameter named `tools`")
        if model.sees != "text" and "multimodal" not in world_named(world).views:
            raise InputError(f"model.sees needs the multimodal view, which the {world} world lacks")
        self._calls_tools = takes_tools(function) if function else model.tools
        self.view = "text" if model.sees == "text" else "multimodal"
        self.sees_legal_actions = model.sees != "screenshot"

    def reset(self, observation: Any, info: dict[str, Any], seed: int) -> None:
        """Begin a chat whose examples are whole episodes."""
        opening, self._listed = split_listing(text_of(observation) or "")
        self._tools = offered_tools(self._listed) if self._calls_tools else []
        self._prompts = PROMPTS.with_text
        if self._calls_tools:
            self._prompts = PROMPTS.with_own_tools if self._listed else PROMPTS.with_tools
        rules = [self._prompts.form]
        if self._listed:
            rules += self._rules_for_listed_tools(opening, info["instruction"])
        else:
            rules += self._rules_for_asking(info)
        rules += listing_of_skills(info)
        examples = [] if self._listed else examples_for(self._world, self._model.examples)
        if self._model.sees == "screenshot":
            rules.append(PROMPTS.screenshot_commands)
            examples = []  # They show pages as text.
        episodes = [example.episode.replace("\nAction:", f"\n{self._prompts.label}") for example in examples]
        self._start_chat(PROMPTS.react, "\n\n".join(rules), episodes, info, seed)

    def _rules_for_listed_tools(self, opening: str, instruction: str) -> list[str]:
        """What the first observation says of the tools and the setting, which must outlast the history."""
        setting = opening.partition(instruction)[2].strip()
        if self._calls_tools:
            return [setting]
        return [setting, "\n".join([PROMPTS.signatures, *(tool.signature for tool in self._listed)])]

    def act(self, observation: Any, info: dict[str, Any]) -> Step:
        """Ask the model for a command. Ask once more if the answer has no command, or has two."""
        self._reflect_if_stuck(info["refusal"])
        commands = info.get("admissible_commands", [])
        text = _what_a_skill_did(info) + self._text_of(observation, info)
        picture = "" if self.view == "text" else _data_url(observation["screenshot"])
        listing = "" if self._listed else listing_of_commands(commands)  # Few calls of tools can be listed.
        question = Question(text + listing, picture, self._tools)
        command = self._ask_for_command(question, text, commands)
        if not command:
            # If the second answer has no command either, the model is at fault: "" is played, and costs
            # a step.
            again = question._replace(text=self._prompts.again)
            command = self._ask_for_command(again, again.text, commands)
        return Step(command, **self._chat.take_notes())

    def _ask_for_command(self, question: Question, brief: str, admissible: list[str]) -> str:
        """Return the command in the model's reply, or "", and note the thought that came with it."""
        reply = self._chat.reply_to(question, brief)
        if reply.tool_call:
            command = command_of(reply.tool_call, self._listed)
            thought = reply.answer
        else:
            command = command_in(reply.answer, admissible)
            thought = thought_in(reply.answer)
        if command and thought:
            self._chat.notes["thought"] = thought
        return command

    def _text_of(self, observation: Any, info: dict[str, Any]) -> str:
        """Return the words that the model is shown of an observation."""
        if self._model.sees == "screenshot":
            height, width, _channels = observation["screenshot"].shape
            return f"{info['refusal']}\n{PROMPTS.screenshot.format(width=width, height=height)}".strip()
        text: str = observation if self.view == "text" else observation["text"]
        return split_listing(text)[0]


def _what_a_skill_did(info: dict[str, Any]) -> str:
    """Return the lines that tell of the skill that was just called, or "" if none was."""
    lines = []
    if info.get("skill_steps"):
        commands = "; ".join(command for command, _reply in info["skill_steps"])
        lines.append(PROMPTS.skill_steps.format(commands=commands))
    if info.get("skill_failure"):
        lines.append(info["skill_failure"])
    return "".join(f"{line}\n" for line in lines)


def _data_url(screenshot: Any) -> str:
    file = BytesIO()
    Image.fromarray(screenshot).save(file, "png")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
