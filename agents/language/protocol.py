"""What OpenAI-compatible servers send back: chat completions, and the wordings of their refusals."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, Field, NonNegativeInt

from .reply import Reply, ToolCall, without_thinking

Message = dict[str, Any]
Tool = dict[str, Any]
CHARACTERS_PER_TOKEN = 3
"""A cautious guess. If a server still finds a prompt too long, the prompt is shortened again."""
PICTURE_TOKENS = 1200
"""A guess at what one screenshot costs."""
MAX_ANSWER_CHARACTERS = 65_536
_TOKENS_PER_MESSAGE = 4

# Values of `finish_reason`.
_CUT_OFF = ("length", "model_length", "max_tokens", "max_output_tokens", "model_context_window_exceeded")
_FAILED = ("error", "abort", "aborted", "insufficient_system_resource")
_FILTERED = (
    "content_filter",
    "refusal",
    "sensitive",
    "safety",
    "recitation",
    "blocklist",
    "prohibited_content",
    "spii",
    "guardrail_intervened",
)

# What the bodies of refusals say.
_QUOTA_SPENT = re.compile(r"insufficient_quota|billing_hard_limit|billing_not_active")
_PROMPT_FILTERED = re.compile(
    r"content_filter|content_policy|invalid_prompt|data_inspection_failed|was flagged"
)
_TOO_LONG = re.compile(
    r"context.(length|size|window|limit)|exceeds?\b.{0,30}context|too long|too many tokens"
    r"|maximum.{0,30}(length|tokens)|`inputs` tokens",
    re.IGNORECASE,
)
_NAMES_REPLY_LIMIT = re.compile(r"max_(completion_|new_)?tokens")
_STATED_WINDOW = re.compile(
    r"(?:context length (?:is|of)|max_model_len=|max_total_tokens=|must be <=|context limit: [\d +]+>) ?(\d+)"
)
_STATED_REPLY_LIMIT = re.compile(r"(?<=is too large: )\d+|\b\d+(?= output tokens| in the completion)")


class _Part(BaseModel):
    """One part of a message whose content is a list."""

    type: str = "text"
    text: str | None = None
    thinking: "str | list[_Part] | None" = None


class _Function(BaseModel):
    """The tool that a call names. A few servers send its arguments parsed."""

    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolCall(BaseModel):
    """One of a message's calls."""

    id: str | None = None
    function: _Function
    extra_content: Any = None


class _Message(BaseModel):
    """The model's message. Servers differ in where they put its thinking."""

    content: str | list[_Part | str] | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    """One of a completion's answers. afield reads only the first answer."""

    message: _Message
    finish_reason: str | None = None
    error: Any = None
    """OpenRouter reports a failure in the middle of an answer here, with the status 200."""


class _Usage(BaseModel):
    """The server's counts of tokens."""

    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    """The fields of a chat completion that afield reads."""

    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


def estimate_tokens(messages: list[Message]) -> int:
    """Return a guess at a prompt's tokens, which is more often too high than too low."""
    return sum(_TOKENS_PER_MESSAGE + length_of(message) // CHARACTERS_PER_TOKEN for message in messages)


def length_of(message: Message) -> int:
    """Return a message's length in characters. A picture counts as text of the same cost."""
    length = sum(len(call["function"]["arguments"]) for call in message.get("tool_calls", ()))
    if isinstance(message["content"], str):
        return length + len(message["content"])
    for part in message["content"] or ():
        length += len(part["text"]) if part["type"] == "text" else PICTURE_TOKENS * CHARACTERS_PER_TOKEN
    return length


def read_completion(body: str, messages: list[Message]) -> Reply:
    """Return the reply in the body of a chat completion.

    `messages` is the prompt, whose tokens are estimated if the server gives no count. Raises `ValueError` if
    the body is not a chat completion, or says that the server failed while writing the reply.
    """
    completion = _Completion.model_validate(json.loads(body))
    choice = completion.choices[0]
    finish_reason = (choice.finish_reason or "").lower()
    if finish_reason in _FAILED:
        raise ValueError(f"its finish_reason is {finish_reason}")
    if choice.error:
        raise ValueError("it holds an error")
    message = choice.message
    parts = _parts_of(message.content)
    text = "".join(part.text or "" for part in parts if part.type in ("text", "output_text"))
    thoughts = [_thinking_in(part) for part in parts if part.type in ("thinking", "reasoning")]
    reasoning = message.reasoning_content or message.reasoning or "".join(thoughts)
    refused = bool(message.refusal) or any(part.type == "refusal" for part in parts)
    call = _first_call(message, position=len(messages))
    arguments = call.arguments if call else ""

    usage = completion.usage or _Usage()
    read = usage.prompt_tokens or estimate_tokens(messages)
    written = usage.completion_tokens or len(text + reasoning + arguments) // CHARACTERS_PER_TOKEN
    return Reply(
        text=_storable(text or message.refusal or ""),
        reasoning=_storable(reasoning),
        tool_call=call,
        tokens=read + written,
        prompt_tokens=usage.prompt_tokens or 0,
        cut_short=finish_reason in _CUT_OFF
        or len(without_thinking(text) + arguments) > MAX_ANSWER_CHARACTERS,
        filtered=finish_reason in _FILTERED or refused,
    )


def is_quota_spent(body: str) -> bool:
    """Whether a refusal, such as a 429, says that the account is out of credit, so that waiting is useless.

    Only the error's code is matched, because Gemini also says "quota" for a limit on requests per minute.
    """
    return bool(_QUOTA_SPENT.search(body))


def is_prompt_filtered(status: int, body: str) -> bool:
    """Whether a content filter refused the prompt."""
    return status in (400, 403) and bool(_PROMPT_FILTERED.search(body))


def is_prompt_too_long(status: int, body: str) -> bool:
    """Whether the server says that the prompt, or the prompt with room for the reply, does not fit."""
    return status == 413 or (status in (400, 422) and bool(_TOO_LONG.search(body)))


def blames_reply_limit(status: int, body: str, reply_limit: int | None) -> bool:
    """Whether the request's `max_tokens`, given as `reply_limit`, is at fault rather than the prompt.

    vLLM gives the same message in both cases. The limit is taken to be at fault if it leaves the prompt less
    than half of the context window.
    """
    if status not in (400, 422):
        return False
    window = _STATED_WINDOW.search(body)
    if not window:
        return bool(_NAMES_REPLY_LIMIT.search(body))
    stated_limit = _STATED_REPLY_LIMIT.search(body)
    if stated_limit:
        reply_limit = int(stated_limit[0])
    return reply_limit is not None and reply_limit > int(window[1]) // 2


def _first_call(message: _Message, position: int) -> ToolCall | None:
    """Return a message's first tool call, if it has one. `position` makes an id for a call that has none."""
    if not message.tool_calls:
        return None
    call = message.tool_calls[0]
    arguments = call.function.arguments
    return ToolCall(
        id=_storable(call.id or f"call_{position}"),
        name=_storable(call.function.name or ""),
        arguments=_storable(arguments) if isinstance(arguments, str) else json.dumps(arguments),
        extra_content=call.extra_content,
    )


def _parts_of(content: str | list[_Part | str] | list[_Part] | None) -> list[_Part]:
    """Return a message's content as a list of parts, in whichever form the server sent it."""
    if isinstance(content, str):
        return [_Part(text=content)]
    return [_Part(text=item) if isinstance(item, str) else item for item in content or []]


def _thinking_in(part: _Part) -> str:
    return part.text or "".join(inner.text or "" for inner in _parts_of(part.thinking))


def _storable(text: str) -> str:
    """Replace any lone surrogate, which JSON can hold but UTF-8 cannot."""
    return text.encode(errors="replace").decode()
