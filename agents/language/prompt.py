"""Lays out the messages of one call to a model, within the room that its context has."""

from collections.abc import Sequence
from typing import NamedTuple

from .protocol import CHARACTERS_PER_TOKEN, PICTURE_TOKENS, Message, Tool
from .reply import ToolCall

_MESSAGE_OVERHEAD = 16
"""The characters that a chat template is taken to add to each message."""
_ELLIPSIS = " [...] "


class Briefing(NamedTuple):
    """The parts of the system message, in order."""

    role: str
    """Who the model is: the user's own system prompt, or afield's."""
    examples: str
    rules: str
    """How to answer, any lessons, and the task."""


class Question(NamedTuple):
    """What is new in a call."""

    text: str
    picture: str = ""
    """A data URL, or "" if there is no picture."""
    tools: Sequence[Tool] = ()


class Exchange(NamedTuple):
    """An earlier question and its answer. Its picture is not kept."""

    question: str
    answer: str
    call: ToolCall | None = None

    @property
    def answer_in_words(self) -> str:
        """The answer with any call written out, for a prompt that offers no tools."""
        if self.call is None:
            return self.answer
        return f"{self.answer}\n{self.call.name}({self.call.arguments})".strip()


class Prompt(NamedTuple):
    """The messages of one call, and what had to be left out of them."""

    messages: list[Message]
    question: str
    """The question's text, as it was sent."""
    history_length: int
    """The characters of the earlier exchanges."""
    left_out: int
    """How many of the oldest exchanges were left out."""
    is_clipped: bool
    """Whether the middle was cut out of the system message or of the question."""


def fit_prompt(briefing: Briefing, exchanges: list[Exchange], question: Question, tokens: int) -> Prompt:
    """Return a prompt of at most so many tokens.

    The oldest exchanges are left out first, then the examples, and then the middle of long texts. However
    long the rules are, the question may take a third of the room. The variable `room` counts characters.
    """
    if question.picture:
        tokens -= PICTURE_TOKENS
    room = tokens * CHARACTERS_PER_TOKEN - 2 * _MESSAGE_OVERHEAD
    system = _paragraphs(*briefing)
    system_is_clipped = False
    crowds_out_question = len(system) + min(len(question.text), room // 2) > room
    if crowds_out_question or len(briefing.examples) > room // 2:
        without_examples = _paragraphs(briefing.role, briefing.rules)
        system = _clipped(without_examples, room - min(len(question.text), room // 3))
        system_is_clipped = system != without_examples
    asked_now = _clipped(question.text, room - len(system))
    room -= len(system) + len(asked_now)

    history: list[Exchange] = []
    history_length = 0
    for exchange in reversed(exchanges):
        length = len(exchange.question) + len(exchange.answer_in_words) + 2 * _MESSAGE_OVERHEAD
        if history_length + length > room:
            break
        history.append(exchange)
        history_length += length
    history.reverse()

    return Prompt(
        messages=_messages(system, history, question._replace(text=asked_now)),
        question=asked_now,
        history_length=history_length,
        left_out=len(exchanges) - len(history),
        is_clipped=system_is_clipped or asked_now != question.text,
    )


def _messages(system: str, history: list[Exchange], question: Question) -> list[Message]:
    """Return the messages in OpenAI's format. What follows a tool call is that call's result."""
    messages: list[Message] = [{"role": "system", "content": system}]
    asker: Message = {"role": "user"}
    for exchange in history:
        messages.append(asker | {"content": exchange.question})
        if exchange.call and question.tools:
            calls = [exchange.call.as_message_field()]
            messages.append({"role": "assistant", "content": exchange.answer or None, "tool_calls": calls})
            asker = {"role": "tool", "tool_call_id": exchange.call.id}
        else:
            messages.append({"role": "assistant", "content": exchange.answer_in_words})
            asker = {"role": "user"}

    picture = {"type": "image_url", "image_url": {"url": question.picture}}
    if not question.picture:
        messages.append(asker | {"content": question.text})
    elif asker["role"] == "tool":  # A tool's message can hold only text.
        messages.append(asker | {"content": question.text})
        messages.append({"role": "user", "content": [picture]})
    else:
        messages.append(asker | {"content": [{"type": "text", "text": question.text}, picture]})
    return messages


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def _clipped(text: str, max_length: int) -> str:
    """Cut the middle out of a text that is too long."""
    if len(text) <= max_length:
        return text
    half = max(1, (max_length - len(_ELLIPSIS) - 1) // 2)
    return text[:half] + _ELLIPSIS + text[-half:]
