"""Notices from a server's token counts that it has cut a prompt without saying so.

Ollama drops the oldest messages that do not fit its window, and then cuts what is left to the window or to
half of it. It counts only what it kept. But a count may also be low because the text has long tokens, or
because the server leaves out what it had cached. So a low count is only a reason to send a probe: the same
prompt with a few words more in its oldest message. If the count stays the same, those words were not read.
"""

from .protocol import Message, estimate_tokens

_PADDING = "(This is the earliest message that is shown to you here.)\n"
_MIN_WINDOW, _MIN_ROUND_WINDOW = 1000, 256
_MIN_GROWTH = 12
"""A prompt that grew by fewer tokens than this is judged together with the next."""


class PromptCounts:
    """The server's count for the longest prompt that it has read whole in this episode."""

    def __init__(self) -> None:
        self._estimate = self._count = 0

    def looks_cut(self, messages: list[Message], count: int) -> bool:
        """Whether `count` is lower than the longest earlier prompt leads one to expect."""
        estimate = estimate_tokens(messages)
        growth = estimate - self._estimate
        if growth < _MIN_GROWTH or count > 2 * estimate:
            return False
        if not self._count:
            return _is_round(count) or _MIN_WINDOW < count < estimate / 2
        expected_rise = growth * self._count / self._estimate
        rise = count - self._count
        if _is_round(count):
            return rise < 0.95 * expected_rise
        return count > _MIN_WINDOW and rise < 0.5 * expected_rise

    def record(self, messages: list[Message], count: int) -> None:
        """Note the count for a prompt that was read whole."""
        estimate = estimate_tokens(messages)
        if count and estimate - self._estimate >= _MIN_GROWTH:
            self._estimate, self._count = estimate, count


def probe_for(messages: list[Message]) -> list[Message]:
    """Return the prompt with a few words more at the place that a server would cut first."""
    probe = [dict(message) for message in messages]
    oldest = next(message for message in probe if message["role"] != "system")
    oldest["content"] = _PADDING + oldest["content"]
    return probe


def _is_round(count: int) -> bool:
    """Most windows are a power of two, and a cut prompt fills all or half of one, within a few tokens."""
    return count >= _MIN_ROUND_WINDOW - 4 and any(
        number.bit_count() == 1 for number in range(count - 4, count + 5)
    )
