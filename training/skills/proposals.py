"""Asks a language model to write skills from a few demonstrations, and tries each in the others."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from pydantic import BaseModel

from ...agents.config import ModelSettings
from ...agents.language.chat import Chat
from ...agents.language.chat_function import ChatFunction
from ...agents.language.endpoint import Endpoint
from ...agents.language.prompt import Briefing
from ...agents.skills.library import Skill
from ...core.data import packaged
from .demonstration import Demonstration
from .replay import tried

_CALLS = 3
_EPISODES_IN_A_CALL = 4
_MAX_SKILLS_IN_A_REPLY = 10
_MAX_REPLY_LENGTH = 100_000
_START_OF_A_SKILL = re.compile(r'\{\s*"(?:name|description|parameters|steps)"')


class _Prompts(BaseModel, frozen=True, extra="forbid"):
    role: str
    rules: str


_PROMPTS = packaged(__package__, "prompts.toml", _Prompts)


class ModelProposer:
    """Has a model propose skills. They are data in the library's own format, so nothing of theirs is run."""

    def __init__(self, model: ModelSettings, function: ChatFunction | None = None) -> None:
        self._model = model
        self._endpoint = Endpoint(model, function)

    def __call__(self, demonstrations: Sequence[Demonstration], world: str) -> list[Skill]:
        """Return the model's skills, with the evidence of replays in episodes that it was not shown.

        It is shown at most half of the episodes. Raises `Outage` if it gives no answer.
        """
        shown_count = min(_CALLS * _EPISODES_IN_A_CALL, len(demonstrations) // 2)
        shown, unseen = demonstrations[:shown_count], demonstrations[shown_count:]
        skills = []
        for first in range(0, shown_count, _EPISODES_IN_A_CALL):
            chat = Chat(self._endpoint, self._model, first, Briefing(_PROMPTS.role, "", _PROMPTS.rules))
            episodes = map(_in_words, shown[first : first + _EPISODES_IN_A_CALL])
            skills += skills_in(chat.ask("\n\n".join(episodes)), world)
        return [tried(skill, unseen) for skill in skills]


def skills_in(answer: str, world: str) -> list[Skill]:
    """Return the well-formed skills in a model's answer, wherever they stand in it."""
    answer = answer[:_MAX_REPLY_LENGTH]
    skills = []
    for start in _START_OF_A_SKILL.finditer(answer):
        with suppress(ValueError, RecursionError):
            fields, _end = json.JSONDecoder().raw_decode(answer, start.start())
            if isinstance(fields.get("parameters"), list):
                fields["parameters"] = {str(name): () for name in fields["parameters"]}
            skills.append(Skill.model_validate(fields | {"world": world, "evidence": {}}))
    return skills[:_MAX_SKILLS_IN_A_REPLY]


def _in_words(demonstration: Demonstration) -> str:
    commands = [move.command for move in demonstration.moves]
    return "\n".join([f"Task: {demonstration.instruction}", *commands])
