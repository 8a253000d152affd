"""One episode's talk with a model: it keeps to the context and the budget, and takes the trace's notes."""

from typing import Any

from ..agent import Stop, joined
from ..design import Model
from .cache import Reply
from .endpoint import CHARACTERS_A_TOKEN, Endpoint, EndpointError, Message, tokens_in

_LEAST_ROOM = 128


class Chat:
    def __init__(self, endpoint: Endpoint, model: Model, seed: int, rules: str, examples: str) -> None:
        self._endpoint, self._model, self._seed = endpoint, model, seed
        self._rules, self._examples = rules, examples
        self._exchanges: list[tuple[str, str]] = []
        wanted = model.request.get("max_tokens", model.request.get("max_completion_tokens"))
        self._longest_reply = wanted if isinstance(wanted, int) else 512
        self._room = model.context - min(self._longest_reply, model.context // 2)
        self._spent = self._calls = 0
        self._system = ""
        self.notes: dict[str, Any] = {"model": model.name}

    def ask(self, question: str, brief: str | None = None) -> Reply:
        """`brief` is what stands for the question in the history from then on."""
        while True:
            messages, left_out = self._fitted(question)
            self._mind_budget(tokens_in(messages) + self._longest_reply)
            try:
                reply = self._endpoint.complete(messages, (self._seed, self._calls))
            except EndpointError as error:
                self._note(messages, {})
                raise Stop(str(error), self.take_notes(), is_error=True) from None
            if not reply.too_long:
                break
            self._room = tokens_in(messages) * 2 // 3
            if self._room < _LEAST_ROOM:
                raise Stop(
                    "the model finds even the shortest prompt too long", self.take_notes(), is_error=True
                )
        self._spent, self._calls = self._spent + reply.tokens, self._calls + 1
        self._exchanges.append((brief or question, reply.text.strip() or "(nothing)"))
        self._note(
            messages,
            {"reply": reply.text, "tokens": reply.tokens} | ({"left_out": left_out} if left_out else {}),
        )
        return reply

    def forget(self) -> None:
        self._exchanges.clear()

    def take_notes(self) -> dict[str, Any]:
        notes, self.notes = self.notes, {}
        return notes

    def _mind_budget(self, wanted: int) -> None:
        if self._spent + wanted <= (budget := self._model.tokens_per_episode):
            return
        if not self._calls:  # The setting is at fault, so the episode says nothing of the model.
            reason = f"model.tokens_per_episode is {budget}, but the first call may take {wanted}"
            raise Stop(reason, self.take_notes(), is_error=True)
        raise Stop(f"its budget of {budget} tokens is spent (model.tokens_per_episode)", self.take_notes())

    def _note(self, messages: list[Message], more: dict[str, Any]) -> None:
        """Only what is new in the prompt, or a trace would grow with the square of its length."""
        system, question = messages[0]["content"], messages[-1]["content"]
        prompt = question if system == self._system else f"{system}\n\n{question}"
        self._system, self.notes = system, joined(self.notes, {"prompt": prompt} | more)

    def _fitted(self, question: str) -> tuple[list[Message], int]:
        """The prompt and how many of the oldest exchanges it leaves out. Examples may fill half the room."""
        room = self._room * CHARACTERS_A_TOKEN - 32
        system = f"{self._examples}\n\n{self._rules}".strip()
        if len(system) + min(len(question), room // 2) > room or len(self._examples) > room // 2:
            system = _clipped(self._rules, room - min(len(question), room // 3))
        question = _clipped(question, room - len(system))
        room -= len(system) + len(question)
        kept: list[Message] = []
        for asked, answered in reversed(self._exchanges):
            if (room := room - len(asked) - len(answered) - 32) < 0:
                break
            kept += [{"role": "assistant", "content": answered}, {"role": "user", "content": asked}]
        messages = [{"role": "system", "content": system}, *kept[::-1], {"role": "user", "content": question}]
        return messages, len(self._exchanges) - len(kept) // 2


def _clipped(text: str, most: int) -> str:
    half = max(1, most // 2 - 4)
    return text if len(text) <= most else f"{text[:half]} [...] {text[-half:]}"
