"""One episode's conversation with a model, kept within the model's context and the episode's budget."""

from typing import Any

from ..agent import Outage, Stop, merge_notes
from ..config import ModelSettings
from .endpoint import Endpoint
from .prompt import Briefing, Exchange, Prompt, Question, fit_prompt
from .protocol import CHARACTERS_PER_TOKEN, estimate_tokens
from .reply import Reply

_MIN_PROMPT_TOKENS = 128
"""The tokens of the shortest prompt that is worth sending."""
_REMINDERS = (
    "\n\nYour last reply did not arrive whole. Think less, and answer briefly.",
    "\n\nYour last two replies did not arrive whole. Give only the answer, at once.",
)
_REMEDIES = {
    "cut off": "Raise or remove max_tokens in model.request, or give the server a larger context.",
    "filtered": "Use a model or a deployment whose content filter lets these prompts pass.",
    "empty": "Check the server's chat template, and any stop words in model.request.",
}


class Chat:
    """Asks a model questions, keeps the history, and gathers notes for the trace.

    `seed` goes into the cache's keys, so that episodes with different seeds do not share sampled replies.
    """

    def __init__(self, endpoint: Endpoint, model: ModelSettings, seed: int, briefing: Briefing) -> None:
        self._endpoint = endpoint
        self._model = model
        self._seed = seed
        self._briefing = briefing
        self._exchanges: list[Exchange] = []
        self._calls = 0
        self._noted_system = ""
        """The system message that the trace last recorded."""

        # These four are in tokens.
        self._reply_room = model.reply_room
        self._prompt_room = model.context - self._reply_room
        self._spent = 0
        self._longest_reply = 0
        self.notes: dict[str, Any] = {"model": model.name}

    def ask(self, question: str) -> str:
        """Return the model's answer to a question in words, without its thinking. See `reply_to`."""
        return self.reply_to(Question(question), question).answer

    def reply_to(self, question: Question, brief: str) -> Reply:
        """Return the model's reply. It is never empty, cut off or filtered.

        `brief` is a form of the question, perhaps shorter, which the history keeps in place of the whole.
        Raises `Stop` if the budget is spent, and `Outage` if no answer can be had.
        """
        for reminder in ("", *_REMINDERS):
            reply = self._complete(question._replace(text=question.text + reminder))
            if not reply.fault:
                self._exchanges.append(Exchange(brief, reply.answer, reply.tool_call))
                return reply
        self._endpoint.discard_unsaved()
        trouble = f"the model gave no answer in {1 + len(_REMINDERS)} tries; the last reply was {reply.fault}"
        if self._model.unanswered == "lose":
            raise Stop(trouble, self.take_notes())
        raise Outage(
            f"{trouble}. {_REMEDIES[reply.fault]} To count such episodes as lost and go on, "
            'set unanswered = "lose" under [model] in an agent\'s file'
        )

    def forget(self) -> None:
        """Drop the history."""
        self._exchanges.clear()

    def take_notes(self) -> dict[str, Any]:
        """Return and clear the trace's notes on the calls to the model."""
        notes = self.notes
        self.notes = {}
        return notes

    def _complete(self, question: Question) -> Reply:
        """Return the reply to a question, shortening the prompt until the server reads it whole."""
        while True:
            prompt = fit_prompt(self._briefing, self._exchanges, question, self._prompt_room)
            size = estimate_tokens(prompt.messages)
            self._check_budget(size + self._size_of_tools(question))
            reply = self._endpoint.complete(prompt.messages, list(question.tools), (self._seed, self._calls))
            self._spent += reply.tokens
            if not reply.too_long:
                break
            self.notes = merge_notes(self.notes, {"tokens": reply.tokens})
            self._shrink_prompt_room(size, reply)
        written = max(0, reply.tokens - (reply.prompt_tokens or size))
        self._calls += 1
        self._longest_reply = max(self._longest_reply, written)
        self._note(prompt, reply)
        if reply.cut_short and self._crowds_out_reply(prompt, written):
            self._prompt_room = size * 2 // 3
        return reply

    @staticmethod
    def _size_of_tools(question: Question) -> int:
        """A guess at the tokens of the tools' schemas. That of a single tool is too small to count."""
        return len(str(question.tools)) // CHARACTERS_PER_TOKEN if len(question.tools) > 1 else 0

    def _shrink_prompt_room(self, prompt_size: int, reply: Reply) -> None:
        """Cut the room for prompts by a third after one was too long. Raises `Outage` if little is left."""
        self._prompt_room = min(prompt_size, self._prompt_room) * 2 // 3
        if reply.prompt_tokens:  # The server cut the prompt to this many tokens, so stay well below.
            self._prompt_room = min(self._prompt_room, reply.prompt_tokens * 3 // 4)
        if self._prompt_room < _MIN_PROMPT_TOKENS:
            raise Outage(
                "the model's server finds even the shortest prompt too long. Give it a larger context, "
                "and delete any cache of its replies"
            )

    def _crowds_out_reply(self, prompt: Prompt, written: int) -> bool:
        """Whether a reply was cut off so early that the history must have filled the server's window."""
        history_tokens = prompt.history_length // CHARACTERS_PER_TOKEN
        can_make_room = history_tokens >= estimate_tokens(prompt.messages) // 3
        return can_make_room and written < self._reply_room

    def _check_budget(self, prompt_size: int) -> None:
        """Raise `Stop` if the next call might pass the episode's budget."""
        budget = self._model.tokens_per_episode
        wanted = prompt_size + (self._model.reply_limit or self._longest_reply)
        if budget is None or self._spent + wanted <= budget:
            return
        if not self._calls:  # The setting is at fault, so the episode says nothing of the model.
            raise Outage(f"model.tokens_per_episode is {budget}, but the first call may take {wanted}")
        self._endpoint.discard_unsaved()
        raise Stop(f"its budget of {budget} tokens is spent (model.tokens_per_episode)", self.take_notes())

    def _note(self, prompt: Prompt, reply: Reply) -> None:
        """Add a call to the notes. The history is left out, or a trace would grow quadratically."""
        system = prompt.messages[0]["content"]
        question = prompt.question
        new_text = question if system == self._noted_system else f"{system}\n\n{question}"
        self._noted_system = system
        notes = {"prompt": new_text, "reply": reply.text, "tokens": reply.tokens, "parts": ["model"]}
        optional_notes = {
            "reasoning": reply.reasoning,
            "tool_call": reply.tool_call and f"{reply.tool_call.name}({reply.tool_call.arguments})",
            "asked_again": reply.fault,
            "left_out": prompt.left_out,
            "clipped": prompt.is_clipped,
        }
        notes |= {key: value for key, value in optional_notes.items() if value}
        self.notes = merge_notes(self.notes, notes)
