"""The base class of the agents that call a language model: their prompts, examples and reflection."""

from typing import Any

from pydantic import BaseModel

from ...core.data import packaged
from ...core.questions import is_question
from ..agent import Stop
from ..awaiting import is_async
from ..config import ModelSettings
from .chat import Chat
from .chat_function import ChatFunction
from .endpoint import Endpoint
from .prompt import Briefing

_REFUSALS_BEFORE_REFLECTING = 3
_MAX_LESSONS = 5
_MAX_EARLIER_COMMANDS = 20
_MAX_LISTED_COMMANDS = 150
_MAX_LESSON_LENGTH = 400


class AnswerPrompts(BaseModel, frozen=True, extra="forbid"):
    """How `react` asks for a command: in words, or as a tool call."""

    form: str
    again: str
    label: str
    """What stands before each command in the examples."""


class Prompts(BaseModel, frozen=True, extra="forbid"):
    """The contents of prompts.toml."""

    react: str
    with_text: AnswerPrompts
    with_tools: AnswerPrompts
    with_own_tools: AnswerPrompts
    signatures: str
    ask: str
    report: str
    past: str
    skills: str
    skill_steps: str
    code: str
    code_form: str
    code_tools: str
    code_output: str
    screenshot: str
    screenshot_commands: str
    pddl: str
    pddl_form: str
    pddl_again: str
    reflect: str
    stuck: str
    failed: str


class Example(BaseModel, frozen=True, extra="forbid"):
    """A worked example for prompts. No generator sets its task, so it cannot give away a held-out task."""

    task: str
    goal: str
    """The task's goal, in the world's PDDL domain."""
    episode: str
    """Observations in the text view, each followed by a line "Action: ..."."""


PROMPTS = packaged(__package__, "prompts.toml", Prompts)
EXAMPLES = packaged(__package__, "examples.toml", dict[str, list[Example]])


def examples_for(world: str, count: int) -> list[Example]:
    """Return up to `count` of the world's examples."""
    return EXAMPLES.get(world, [])[:count]


def listing_of_commands(commands: list[str]) -> str:
    """Return the end of a question, which lists the admissible commands."""
    if not commands:
        return ""
    listed = " | ".join(commands[:_MAX_LISTED_COMMANDS])
    if len(commands) > _MAX_LISTED_COMMANDS:
        listed += " | ..."
    return f"\n\nCommands: {listed}"


def listing_of_skills(info: dict[str, Any]) -> list[str]:
    """Return a paragraph that lists the agent's skills, or no paragraph if it has none."""
    lines = [f"{skill.signature}: {skill.description}" for skill in info.get("skills", ())]
    return ["\n".join([PROMPTS.skills, *lines])] if lines else []


def _earlier_commands(info: dict[str, Any]) -> list[str]:
    """Return a paragraph on what was done before the agent took over, or none if it plays from the start."""
    commands = [str(action) for action, _reply in info.get("past", ())][-_MAX_EARLIER_COMMANDS:]
    return [PROMPTS.past.format(commands="; ".join(commands))] if commands else []


class LanguageAgent:
    """The base of the agents that talk to a model. Any call may raise `Outage`."""

    reflection = False
    declared_parts = ("model",)

    def __init__(self, model: ModelSettings, world: str, function: ChatFunction | None = None) -> None:
        self._model = model
        self._world = world
        self._endpoint = Endpoint(model, function)
        self.is_async = is_async(function)
        self.lessons: list[str] = []
        self._refusals_in_a_row = 0

    def finish(self, observation: Any, info: dict[str, Any]) -> dict[str, Any]:
        """If the agent reflects and the episode was lost, draw a lesson. Return the trace's last notes."""
        try:
            if self.reflection and not info["success"]:
                ending = self._text_of(observation, info)[:_MAX_LESSON_LENGTH]
                self._draw_lesson(f"{ending}\n{PROMPTS.failed}")
        except Stop as stop:  # The episode was played to its end, so its outcome stands.
            return stop.notes | {"no_lesson": str(stop)}
        return self._chat.take_notes()

    def _text_of(self, observation: Any, info: dict[str, Any]) -> str:
        """Return the words that the model is shown of an observation."""
        return str(observation)

    @staticmethod
    def _rules_for_asking(info: dict[str, Any]) -> list[str]:
        """Return how to ask and how to give up. Generated worlds have both, and benchmarks neither."""
        if any(map(is_question, info.get("admissible_commands", ()))):
            return [PROMPTS.ask, PROMPTS.report]
        return []

    def _start_chat(
        self, role: str, rules: str, examples: list[str], info: dict[str, Any], seed: int
    ) -> None:
        """Begin an episode's chat. The task and lessons go in the system message, which is shortened last.

        A system prompt of the user's takes the place of `role`.
        """
        lessons = [f"From an earlier try: {lesson}" for lesson in self.lessons[-_MAX_LESSONS:]]
        task = f"The task: {info['instruction']}"
        rules = "\n\n".join([rules, *info["recalled"], *lessons, *_earlier_commands(info), task])
        shown = "\n\n".join(f"An example from another place:\n{example}" for example in examples)
        briefing = Briefing(self._model.system or role, shown, rules)
        self._chat = Chat(self._endpoint, self._model, seed, briefing)

    def _reflect_if_stuck(self, refusal: str) -> None:
        """Draw a lesson when several commands in a row did nothing."""
        self._refusals_in_a_row = self._refusals_in_a_row + 1 if refusal else 0
        if self.reflection and self._refusals_in_a_row == _REFUSALS_BEFORE_REFLECTING:
            self._draw_lesson(f"{refusal}\n{PROMPTS.stuck}")

    def _draw_lesson(self, trouble: str) -> None:
        """Tell the model what went wrong, and keep its answer as a lesson."""
        answer = self._chat.ask(PROMPTS.reflect.format(trouble=trouble))
        lesson = " ".join(answer.split())[:_MAX_LESSON_LENGTH]
        self.lessons = [*self.lessons, lesson]
        self._chat.notes["lesson"] = lesson
