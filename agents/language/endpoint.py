"""One call to a chat endpoint, with its retries. Only this file sees the key."""

import json
import os
import re
import time
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BaseModel, Field, NonNegativeInt

from ...core.errors import InputError
from ..design import KEY_VARIABLE, Model
from .cache import Reply, ReplyCache

if TYPE_CHECKING:
    import openai

Message = dict[str, str]
CHARACTERS_A_TOKEN = 3
"""A cautious guess. A server that disagrees says so, and the history is shortened again."""
_MOST_BYTES, _MOST_CHARACTERS = 1 << 23, 1 << 16
_ADDRESS = re.compile(r"https?://[^\s/@?#]+(/[^\s?#]*)?", re.IGNORECASE)
_TOO_LONG = re.compile(r"context|too long|too many tokens|maximum.{0,30}(length|tokens)", re.IGNORECASE)


class EndpointError(Exception):
    """Its message has no key in it."""


class _Content(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Content
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class _Completion(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


def tokens_in(messages: list[Message]) -> int:
    return sum(4 + len(message["content"]) // CHARACTERS_A_TOKEN for message in messages)


class Endpoint:
    def __init__(self, model: Model) -> None:
        if not (model.base_url and model.name):
            raise InputError(
                "this agent needs a language model, and none is assumed. Give --model NAME and --base-url "
                "URL (or set OPENAI_BASE_URL) for any OpenAI-compatible server, such as "
                "http://127.0.0.1:8080/v1; in a TOML file, name and base_url under [model]. "
                "Any key is read from OPENAI_API_KEY"
            )
        if not _ADDRESS.fullmatch(model.base_url):  # It is not quoted, since it may hold a password.
            raise InputError(
                "the base URL must be like http://127.0.0.1:8080/v1, with no password or query; "
                "a key is read from OPENAI_API_KEY"
            )
        if not find_spec("openai"):
            raise InputError("this needs the llm extra: pip install '.[llm]' in afield's folder")
        self._model, self._key = model, os.environ.get(model.key_variable, "").strip()
        if not self._key and model.key_variable != KEY_VARIABLE:
            # Not quoted, since it may be the key itself.
            raise InputError("model.key_variable must name an environment variable that is set to the key")
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError("the key has a space in it, or a character that is not ASCII")
        self._cache = ReplyCache(model.cache) if model.cache else None

    def complete(self, messages: list[Message], draw: tuple[int, int]) -> Reply:
        """`draw` tells apart the calls that should be sampled anew although their messages are the same."""
        model = self._model
        if self._cache is None:
            return self._call(messages)
        request = {  # Saved replies are found by its hash, so it is part of the cache's format.
            "base_url": model.base_url.rstrip("/"),
            "model": model.name,
            "request": model.request,
            "messages": messages,
            "draw": None if model.request.get("temperature") == 0 else draw,
        }
        try:
            if (reply := self._cache.get(request)) is None:
                reply = self._call(messages)
                if reply.text.strip() or reply.too_long:
                    self._cache.put(request, reply)
        except InputError as error:
            raise EndpointError(str(error)) from None
        return reply

    def _call(self, messages: list[Message]) -> Reply:
        """The client retries until an answer begins, minding Retry-After. This retries a broken one."""
        import openai

        for attempt in range(min(2, self._model.retries) + 1):
            time.sleep(attempt / 2)
            try:
                return self._reply(messages, _Completion.model_validate(json.loads(self._fetch(messages))))
            except openai.APIStatusError as error:
                status, said = error.status_code, error.response.text
                if status == 413 or (status in (400, 422) and _TOO_LONG.search(said)):
                    return Reply(text="", too_long=True)
                if status in (401, 403):  # Such a message often quotes part of the key.
                    said = "it does not accept the key"
                raise self._failure(f"answered {status}: {said}") from None
            except openai.APITimeoutError:
                raise self._failure(f"gave no answer in {self._model.timeout:g} s") from None
            except openai.APIConnectionError:
                raise self._failure("cannot be reached") from None
            except Exception as error:  # The transport's own errors, which the client does not wrap.
                cause = type(error).__name__
        raise self._failure(f"sent no whole chat completion ({cause})")

    def _fetch(self, messages: list[Message]) -> str:
        """The client's time-out is for each read, so alone it would wait for ever on a trickle."""
        model, body = self._model, bytearray()
        chat: Any = _client(model.base_url, self._key, model.timeout, model.retries).chat.completions
        with chat.with_streaming_response.create(
            model=model.name, messages=messages, extra_body=model.request
        ) as response:
            deadline = time.monotonic() + model.timeout
            for chunk in response.iter_bytes():
                body += chunk
                if time.monotonic() > deadline or len(body) > _MOST_BYTES:
                    raise TimeoutError
        return body.decode(errors="replace")

    def _reply(self, messages: list[Message], completion: _Completion) -> Reply:
        choice, usage = completion.choices[0], completion.usage or _Usage()
        text = self._hidden(choice.message.content or "")
        read = usage.prompt_tokens or tokens_in(messages)
        return Reply(
            text=text[:_MOST_CHARACTERS].encode(errors="replace").decode(),
            tokens=read + (usage.completion_tokens or len(text) // CHARACTERS_A_TOKEN),
            cut_short=choice.finish_reason == "length" or len(text) > _MOST_CHARACTERS,
        )

    def _failure(self, what: str) -> EndpointError:
        said = " ".join(self._hidden(f"{self._model.base_url} {what}").split())
        return EndpointError(f"the model at {said:.400}")

    def _hidden(self, text: str) -> str:
        """A stand-in such as "none" or "x" is no secret, and hiding it would garble replies."""
        for spelling in {self._key, self._key.replace("/", r"\/")} if len(self._key) > 5 else ():
            text = text.replace(spelling, "[key]")
        return text


@lru_cache(maxsize=8)
def _client(base_url: str, key: str, timeout: float, retries: int) -> "openai.OpenAI":
    """Episodes share its connections. It must be given some key, though a local server needs none."""
    import openai

    return openai.OpenAI(base_url=base_url, api_key=key or "none", timeout=timeout, max_retries=retries)
