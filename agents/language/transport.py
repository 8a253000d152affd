"""One HTTP request to a chat endpoint, with its retries. Only this file sees the API key."""

import os
import random
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ...core.errors import InputError
from ..agent import Outage
from ..config import KEY_VARIABLE, ModelSettings
from . import protocol
from .protocol import Message, Tool
from .reply import Reply

if TYPE_CHECKING:
    import openai

_MAX_REPLY_BYTES = 8 * 2**20
_MAX_MESSAGE_LENGTH = 500
_MIN_SECRET_LENGTH = 6
"""A shorter key, such as "none", is a placeholder. Hiding such a key in replies would garble them."""

# In seconds.
_MAX_BACK_OFF = 8
_MAX_RETRY_AFTER = 120
_MAX_RETRYING = 600
_MAX_CONNECTING = 20

_ADDRESS = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?", re.IGNORECASE)


class _TransientError(Exception):
    """A fault that may pass. `retry_after` is the seconds that the server asks for, or 0."""

    def __init__(self, what: str, retry_after: float = 0) -> None:
        super().__init__(what)
        self.retry_after = retry_after


class Transport:
    """Sends prompts to `model`. The constructor raises `InputError` if the settings cannot work."""

    def __init__(self, model: ModelSettings) -> None:
        if not (model.base_url and model.name):
            raise InputError(
                "this agent needs a language model, and none is assumed. Give --model NAME and --base-url "
                "URL (or set OPENAI_BASE_URL) for any OpenAI-compatible server, such as "
                "http://127.0.0.1:8080/v1; in a TOML file, name and base_url under [model]. "
                "Any key is read from OPENAI_API_KEY"
            )
        if not _ADDRESS.fullmatch(model.base_url):  # The URL may hold a password, so the error omits it.
            raise InputError(
                "the base URL must be like http://127.0.0.1:8080/v1, with no password or query; "
                "a key is read from OPENAI_API_KEY"
            )
        if not find_spec("openai"):
            raise InputError("this needs the llm extra: pip install '.[llm]' in afield's folder")
        self._model = model
        self._key = os.environ.get(model.key_variable, "").strip()
        if not self._key and model.key_variable != KEY_VARIABLE:
            # The error omits the setting's value, since the user may have put the key itself there.
            raise InputError("model.key_variable must name an environment variable that is set to the key")
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError("the key has a space in it, or a character that is not ASCII")

    def send(self, messages: list[Message], tools: list[Tool]) -> Reply:
        """Return the server's reply, which may be unusable. Raises `Outage` if the server gives none."""
        deadline = time.monotonic() + _MAX_RETRYING
        retries = 0
        while True:
            try:
                return self._send_once(messages, tools)
            except _TransientError as fault:
                jitter = random.SystemRandom().uniform(0.75, 1)
                back_off = min(2**retries / 2, _MAX_BACK_OFF) * jitter
                wait = fault.retry_after or back_off
                out_of_time = wait > _MAX_RETRY_AFTER or time.monotonic() + wait >= deadline
                if retries == self._model.retries or out_of_time:
                    raise self._outage(str(fault)) from None
            time.sleep(wait)
            retries += 1

    def _send_once(self, messages: list[Message], tools: list[Tool]) -> Reply:
        """Make one request. Raises `_TransientError` if a retry may help, and `Outage` if it cannot."""
        import openai

        try:
            body = self._fetch(messages, tools)
        except openai.APIStatusError as error:
            return self._read_refusal(error)
        except (openai.APITimeoutError, TimeoutError):
            advice = "if it is only slow, raise model.timeout, and any --timeout with it"
            raise _TransientError(f"gave no answer in {self._model.timeout:g} s; {advice}") from None
        except openai.APIConnectionError:
            raise _TransientError("cannot be reached") from None
        except Exception as error:  # The HTTP library's own errors, which the client does not wrap.
            raise _TransientError(f"sent no whole chat completion ({type(error).__name__})") from None
        try:
            reply = protocol.read_completion(body, messages)
        except (ValueError, RecursionError):
            raise _TransientError(f"sent no whole chat completion: {body.strip() or 'nothing'}") from None
        hidden: dict[str, Any] = {
            "text": self._without_key(reply.text),
            "reasoning": self._without_key(reply.reasoning),
        }
        if reply.tool_call:
            arguments = self._without_key(reply.tool_call.arguments)
            hidden["tool_call"] = reply.tool_call.model_copy(update={"arguments": arguments})
        return reply.model_copy(update=hidden)

    def _fetch(self, messages: list[Message], tools: list[Tool]) -> str:
        """Return the body of the server's response.

        The client's own time-out applies to each read, so a server that trickles bytes would never reach it.
        The body is therefore streamed, and checked against a deadline for the whole response.
        """
        import openai

        chat: Any = _client(self._model.base_url, self._key).chat.completions
        seconds = self._model.timeout
        deadline = time.monotonic() + seconds
        body = bytearray()
        with chat.with_streaming_response.create(
            model=self._model.name,
            messages=messages,
            extra_body=({"tools": tools} if tools else {}) | self._model.request,
            timeout=openai.Timeout(seconds, connect=min(seconds, _MAX_CONNECTING)),
        ) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(body) > _MAX_REPLY_BYTES:
                    raise OverflowError
        return body.decode(errors="replace")

    def _read_refusal(self, error: "openai.APIStatusError") -> Reply:
        """Handle an HTTP error. If the prompt was filtered or too long, return a `Reply` that says so.

        Otherwise raise `_TransientError` if a retry may help, and `Outage` if it cannot.
        """
        status, body = error.status_code, error.response.text
        if protocol.is_prompt_filtered(status, body):
            return Reply(text="", filtered=True)
        if status in (401, 403):  # Such a message often quotes part of the key.
            raise self._outage(
                f"answered {status}: it does not accept the key, or bars this request"
            ) from None
        if protocol.is_quota_spent(body):
            raise self._outage(f"answered {status}, and the quota is spent: {body}") from None
        if status in (408, 409, 429) or status >= 500:
            raise _TransientError(f"answered {status}: {body}", _retry_after(error)) from None
        if protocol.blames_reply_limit(status, body, self._model.reply_limit):
            raise self._outage(
                f"refuses the limit on replies; change max_tokens in model.request: {body}"
            ) from None
        if protocol.is_prompt_too_long(status, body):
            return Reply(text="", too_long=True)
        raise self._outage(f"answered {status}: {body}") from None

    def _outage(self, what: str) -> Outage:
        """Return an `Outage` whose message is one short, printable line without the key."""
        words = self._without_key(f"the model at {self._model.base_url} {what}").split()
        printable = "".join(filter(str.isprintable, " ".join(words)))
        return Outage(printable[:_MAX_MESSAGE_LENGTH])

    def _without_key(self, text: str) -> str:
        if len(self._key) < _MIN_SECRET_LENGTH:
            return text
        as_in_json = self._key.replace("/", r"\/")
        return text.replace(self._key, "[key]").replace(as_in_json, "[key]")


def _retry_after(error: "openai.APIStatusError") -> float:
    """Return the seconds that the server asks for, or 0. The header holds either seconds or a date."""
    header = error.response.headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0, float(header))
    with suppress(ValueError, OverflowError):
        return max(0, parsedate_to_datetime(header).timestamp() - time.time())
    return 0


@lru_cache(maxsize=8)
def _client(base_url: str, key: str) -> "openai.OpenAI":
    """Return a client whose connections all episodes share.

    The client must be given some key, though a local server needs none. The client's own retries are off,
    since it would retry even when the quota is spent.
    """
    import openai

    return openai.OpenAI(base_url=base_url, api_key=key or "none", max_retries=0)
