"""The language model that rewrites prompts for GEPA. Its replies are kept, so that a search can resume."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...agents.agent import Stop
from ...agents.config import ModelSettings
from ...agents.language.chat import Chat
from ...agents.language.chat_function import ChatFunction
from ...agents.language.endpoint import Endpoint
from ...agents.language.prompt import Briefing
from ...core.errors import check_version, input_errors, read_text
from ...core.json_files import MAX_JSON_BYTES, parse_json
from ...core.rng import stable_hash
from ...envs.scenario import digest
from ...evaluation.reports.templates import save_text

REWRITES = "rewrites"
FORMAT_VERSION = 1
_ROLE = "You improve the instructions that another assistant follows."


class Rewrite(BaseModel, frozen=True, extra="forbid"):
    """One call of the model, which is one file in the folder `rewrites`."""

    version: int
    prompt: str
    answer: str | None
    """None if the model gave no answer, and its settings say to go on."""
    tokens: int


class Rewriter:
    """Asks a model, or a chat function in its place. Settings that cannot work raise `InputError`.

    Attributes:
        calls: How many answers have been asked for, including those that were kept from before a stop.
        tokens: What those calls took.
    """

    def __init__(self, model: ModelSettings, function: ChatFunction | None, folder: Path, seed: int) -> None:
        self._model = model
        self._endpoint = Endpoint(model, function)
        self._folder = folder / REWRITES
        self._seed = seed
        self.calls = 0
        self.tokens = 0

    def answer(self, prompt: str) -> str | None:
        """Return the model's answer, or None if it gave none. Raises `Outage` if it cannot be asked."""
        prompt = _encodable(prompt)
        path = self._folder / f"{self.calls + 1:04}-{digest(prompt)}.json"
        if not path.exists():
            save_text(self._ask(prompt).model_dump_json(indent=1), path)
        stored: Any = parse_json(read_text(path, MAX_JSON_BYTES), path)
        with input_errors(path):
            if isinstance(stored, dict):
                check_version(stored.get("version"), FORMAT_VERSION)
            rewrite = Rewrite.model_validate(stored)
        self.calls += 1
        self.tokens += rewrite.tokens
        return rewrite.answer

    def _ask(self, prompt: str) -> Rewrite:
        briefing = Briefing(self._model.system or _ROLE, examples="", rules="")
        chat = Chat(self._endpoint, self._model, stable_hash(self._seed, self.calls), briefing)
        try:
            answer = _encodable(chat.ask(prompt))
            notes = chat.take_notes()
        except Stop as stop:
            answer, notes = None, stop.notes
        return Rewrite(version=FORMAT_VERSION, prompt=prompt, answer=answer, tokens=notes.get("tokens", 0))


def _encodable(text: str) -> str:
    """Put "?" for each character that UTF-8 cannot hold, as a model's broken reply may have."""
    return text.encode(errors="replace").decode()
