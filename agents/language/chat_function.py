"""A user's function in place of a model's server: it takes the messages, and returns the reply."""

import inspect
import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from pydantic import BaseModel

from ..agent import Outage
from ..awaiting import awaited
from . import protocol
from .protocol import Message, Tool
from .reply import Reply

ChatFunction = Callable[..., Any]
"""A function of `messages`, and of `tools` if the model is to call them. It may be `async def`."""


def is_chat_function(function: object) -> bool:
    """Whether this is a function whose first parameter is named `messages`."""
    return not isinstance(function, type) and _parameter_names(function)[:1] == ["messages"]


def takes_tools(function: ChatFunction) -> bool:
    """Whether the function has a parameter named `tools`."""
    return "tools" in _parameter_names(function)


def _parameter_names(function: Any) -> list[str]:
    try:
        return list(inspect.signature(function).parameters)
    except (TypeError, ValueError):  # It is not callable, or is compiled and has no signature.
        return []


class FunctionTransport:
    """Sends prompts to a chat function, as `Transport` sends them to a server."""

    def __init__(self, function: ChatFunction) -> None:
        self._function = function

    def send(self, messages: list[Message], tools: list[Tool]) -> Reply:
        """Return the function's reply. Raises `Outage` if it fails, or returns something else."""
        keywords = {"tools": deepcopy(tools) or None} if takes_tools(self._function) else {}
        try:
            returned = awaited(self._function(deepcopy(messages), **keywords))
        except Outage:
            raise
        except Exception as error:
            return _read_failure(error)
        try:
            return protocol.read_completion(json.dumps(_as_completion(returned), default=str), messages)
        except ValueError:
            raise Outage(
                f"a chat function returns text, a message or a chat completion, not {returned!r:.200}"
            ) from None


def _read_failure(error: Exception) -> Reply:
    """If the prompt was filtered or too long, return a `Reply` that says so. Otherwise raise `Outage`.

    Whatever went wrong, the model gave no answer, so the episode says nothing about the model.
    """
    status = getattr(error, "status_code", 0)  # As in the errors of OpenAI's and Anthropic's clients.
    body = str(getattr(error, "body", None) or error)
    if protocol.is_prompt_filtered(status, body):
        return Reply(text="", filtered=True)
    if protocol.is_prompt_too_long(status, body):
        return Reply(text="", too_long=True)
    if status in (401, 403):  # Such a message often quotes part of the key.
        body = f"status {status}"
    raise Outage(f"the chat function raised {type(error).__name__}: {body:.500}") from error


def _as_completion(returned: Any) -> dict[str, Any]:
    """Return text, a message or a chat completion in the form of a chat completion, or raise `ValueError`."""
    if isinstance(returned, BaseModel):
        returned = returned.model_dump()
    if returned is None or isinstance(returned, str):
        returned = {"content": returned}
    if not isinstance(returned, dict) or not returned.keys() & {"choices", "content", "tool_calls"}:
        raise ValueError("it is not a reply")
    if "choices" in returned:
        return returned
    # Anthropic's messages have their calls among their content, and say for themselves why they ended.
    message = {"tool_calls": _tool_uses(returned.get("content")), **returned}
    return {"choices": [{"message": message, "finish_reason": returned.get("stop_reason")}]}


def _tool_uses(content: object) -> list[dict[str, Any]]:
    """Return the `tool_use` parts of a message's content as OpenAI's tool calls."""
    parts = content if isinstance(content, list) else []
    return [
        {"id": part.get("id"), "function": {"name": part.get("name"), "arguments": part.get("input")}}
        for part in parts
        if isinstance(part, dict) and part.get("type") == "tool_use"
    ]
