"""One episode's calls to a model: each is looked up in the cache, or sent and checked for a cut prompt."""

from ...core.errors import InputError
from ..agent import Outage
from ..config import ModelSettings
from .cache import ReplyCache
from .chat_function import ChatFunction, FunctionTransport
from .protocol import Message, Tool
from .reply import Reply
from .transport import Transport
from .truncation import PromptCounts, probe_for


class Endpoint:
    """A model's server or a chat function, behind any cache. Settings that cannot work raise `InputError`."""

    def __init__(self, model: ModelSettings, function: ChatFunction | None = None) -> None:
        self._model = model
        self._transport = FunctionTransport(function) if function else Transport(model)
        self._cache = ReplyCache(model.cache) if model.cache else None
        self._counts = PromptCounts()
        self._unsaved: list[tuple[object, Reply]] = []
        """The requests and replies that wait to be cached until a usable reply comes. See `_cached_call`."""

    def discard_unsaved(self) -> None:
        """Drop the unusable replies since the last answer, so that they are never saved."""
        self._unsaved.clear()

    def complete(self, messages: list[Message], tools: list[Tool], draw: tuple[int, int]) -> Reply:
        """Return the model's reply, whose `fault` says whether it can be used.

        `draw` is the episode's seed and the call's number. It is part of the cache's key, so that calls with
        the same messages still get separate samples, unless the temperature is 0.
        Raises `Outage` if the server gives no reply, or the cache cannot be read or written.
        """
        try:
            if self._cache:
                reply = self._cached_call(self._cache, messages, tools, draw)
            else:
                reply = self._call(messages, tools)
        except InputError as error:
            raise Outage(str(error)) from None
        if not reply.too_long:
            self._counts.record(messages, reply.prompt_tokens)
        return reply

    def _cached_call(
        self, cache: ReplyCache, messages: list[Message], tools: list[Tool], draw: tuple[int, int]
    ) -> Reply:
        """Return the saved reply if there is one, and otherwise call the server.

        An unusable reply is saved only once asking again has led to an answer. So a cached run takes the same
        path to that answer, and a failure that never led to an answer is not replayed from the cache.
        """
        request = {  # This dict's hash names the cache's file, so changing a key loses saved replies.
            "base_url": self._model.base_url.rstrip("/"),
            "model": self._model.name,
            "request": self._model.request,
            "messages": messages,
            "draw": None if self._model.request.get("temperature") == 0 else draw,
        }
        if tools:
            request["tools"] = tools
        reply = cache.get(request)
        if reply is None:
            reply = self._call(messages, tools)
            self._unsaved.append((request, reply))
        if not reply.fault:
            while self._unsaved:  # Save the answer first, so that no failure is on file without its answer.
                cache.put(*self._unsaved.pop())
        return reply

    def _call(self, messages: list[Message], tools: list[Tool]) -> Reply:
        """Send a prompt. If the server may have cut the prompt, check with a probe (see truncation.py)."""
        reply = self._transport.send(messages, tools)
        if not tools:
            reply = reply.model_copy(update={"tool_call": None})
        if not self._counts.looks_cut(messages, reply.prompt_tokens):
            return reply
        probe = self._transport.send(probe_for(messages), tools)
        tokens = reply.tokens + probe.tokens
        if probe.prompt_tokens == reply.prompt_tokens:
            return Reply(text="", tokens=tokens, prompt_tokens=reply.prompt_tokens, too_long=True)
        return reply.model_copy(update={"tokens": tokens})
