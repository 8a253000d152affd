"""Notices from a server's token counts that it has cut a prompt without saying so.

Ollama drops the oldest messages that do not fit its context window, and then cuts what is left to the window
or to half of the window. It counts only the tokens that it kept. But a count may also be low because the text
has long tokens, or because the server leaves out what it had cached. So a low count is only a reason to send
a *probe*: the same prompt with a few words more in its oldest message. If the count stays the same, the
server did not read the added words.
"""

from .protocol import Message, length_of

_PADDING = "(This is the earliest message that is shown to you here.)\n"
_MIN_WINDOW = 1000
"""A count of this many tokens or fewer is suspect only if it fills a window exactly."""
_MIN_GROWTH = 32
"""Growth by fewer characters than this is too little to judge, so it adds up until a later prompt."""
_MAX_CHARACTERS_PER_TOKEN = 6


class PromptCounts:
    """The server's count for the longest prompt that it has read whole in this episode."""

    def __init__(self) -> None:
        self._length = 0
        """The longest prompt's length in characters."""
        self._count = 0
        """The server's count of the longest prompt's tokens."""

    def looks_cut(self, messages: list[Message], count: int) -> bool:
        """Whether `count` is what a full window gives, or has not grown in step with the prompt."""
        length = _length_of(messages)
        if length <= self._length or count > length:
            return False
        if _fills_a_window(count):
            return True
        if count <= _MIN_WINDOW:
            return False
        if not self._count:
            return count < length / _MAX_CHARACTERS_PER_TOKEN
        growth = length - self._length
        expected_rise = growth * self._count / self._length
        return growth >= _MIN_GROWTH and count - self._count < expected_rise / 2

    def record(self, messages: list[Message], count: int) -> None:
        """Note the count for a prompt that was read whole."""
        length = _length_of(messages)
        if count and length - self._length >= _MIN_GROWTH:
            self._length, self._count = length, count


def probe_for(messages: list[Message]) -> list[Message]:
    """Return the prompt with a few words more at the place that a server would cut first."""
    probe = [dict(message) for message in messages]
    oldest = next(message for message in probe if message["role"] != "system")
    if isinstance(oldest["content"], str):
        oldest["content"] = _PADDING + oldest["content"]
    else:
        oldest["content"] = [{"type": "text", "text": _PADDING}, *oldest["content"]]
    return probe


def _length_of(messages: list[Message]) -> int:
    return sum(map(length_of, messages))


def _fills_a_window(count: int) -> bool:
    """Whether a count of tokens is what Ollama leaves after cutting a prompt to a window of a usual size.

    Depending on its version, Ollama keeps the whole window, one token less, or half the window plus two.
    """
    windows = count, count + 1, count - 2
    return any(window in (256, 512) or (window > 0 and window % 1024 == 0) for window in windows)
