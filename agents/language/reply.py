"""What came of one call to a model, and how its thinking is told from its answer."""

import json
import re
from typing import Any

from pydantic import BaseModel, JsonValue, NonNegativeInt

_TAGS = "think|thinking|thought|reasoning"
_OPENING = re.compile(rf"<(?:{_TAGS})>|\[THINK\]|◁think▷|<\|channel\|>analysis<\|message\|>", re.IGNORECASE)
_CLOSING = re.compile(rf"</(?:{_TAGS})>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>", re.IGNORECASE)


class ToolCall(BaseModel, frozen=True, extra="forbid"):
    """A model's call of a tool."""

    id: str
    name: str
    arguments: str
    """A JSON object, unless the model has made a mistake."""
    extra_content: JsonValue = None
    """Where Gemini puts a signature of its thinking, which it must be sent back."""

    @property
    def parsed_arguments(self) -> dict[str, Any]:
        """The arguments by name, or {} if they are not a JSON object."""
        try:
            parsed = json.loads(self.arguments, strict=False)
        except (ValueError, RecursionError):
            return {}
        return parsed if isinstance(parsed, dict) else {}

    def as_message_field(self) -> dict[str, Any]:
        """Return the call as an item of a message's `tool_calls`. Servers refuse broken JSON there."""
        function = {"name": self.name, "arguments": json.dumps(self.parsed_arguments)}
        field: dict[str, Any] = {"id": self.id, "type": "function", "function": function}
        if self.extra_content is not None:
            field["extra_content"] = self.extra_content
        return field


class Reply(BaseModel, frozen=True, extra="forbid"):
    """A model's reply, usable or not. The cache stores it, so a new field needs a default."""

    text: str
    """The content as it came, with any thinking that the server left in it."""
    reasoning: str = ""
    """Thinking that the server sent apart from the content."""
    tool_call: ToolCall | None = None
    """The first of the calls that the model made, if it was offered tools."""
    tokens: NonNegativeInt = 0
    """The tokens of the prompt and the reply together."""
    prompt_tokens: NonNegativeInt = 0
    """The server's own count for the prompt, or 0 if it gave none."""
    cut_short: bool = False
    """Whether the reply hit a limit on its length before it was finished."""
    filtered: bool = False
    """Whether a content filter stopped the reply, or the server marked the reply as a refusal."""
    too_long: bool = False
    """Whether the server refused the prompt for its length, or read only a part of it."""

    @property
    def answer(self) -> str:
        """The text without its thinking."""
        return without_thinking(self.text)

    @property
    def fault(self) -> str:
        """Why the reply cannot be used, or "" if it can."""
        if self.too_long:
            return "too long a prompt"
        if self.filtered:
            return "filtered"
        if self.cut_short:
            return "cut off"
        if not (self.answer or self.tool_call):
            return "empty"
        return ""


def without_thinking(text: str) -> str:
    """Return the text that is outside tags such as `<think>`.

    Some chat templates put the opening tag in the prompt, so all before a lone closing tag is thinking.
    A model that never finished thinking leaves a lone opening tag, and all after it is thinking.
    """
    *closed_pieces, last_piece = _CLOSING.split(text)
    kept: list[str] = []
    for piece in closed_pieces:
        opening = _OPENING.search(piece)
        if opening:
            kept.append(piece[: opening.start()])
        else:
            kept.clear()
    kept.append(_OPENING.split(last_piece, maxsplit=1)[0])
    return "".join(kept).strip()
