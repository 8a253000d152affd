"""Lets an agent have `async def` methods, by awaiting their results on one event loop."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextvars import ContextVar, copy_context
from functools import partial
from threading import Lock, Thread
from typing import Any, TypeVar

Result = TypeVar("Result")


class _SharedLoop:
    """An event loop in a thread of its own, which starts at its first use.

    The whole process shares one loop, since an async client belongs to the loop that first used it. The
    caller's own loop, as in a notebook, is left free.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def get(self) -> asyncio.AbstractEventLoop:
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                Thread(target=self._loop.run_forever, daemon=True).start()
            return self._loop


_LOOP = _SharedLoop()
_SCOPE: ContextVar["CancelScope | None"] = ContextVar("afield's cancel scope", default=None)


class Cancelled(BaseException):
    """Ends an episode whose result is no longer wanted."""


class CancelScope:
    """Episodes that are cancelled together, though each plays in a thread of its own.

    A scope that is made by another scope's work is cancelled with that scope, and shares its loop.

    Args:
        loop: The event loop on which the agents' coroutines run, if it is not the shared one.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._context = copy_context()
        self._cancellation: Future[None] = Future()
        self.loop = loop
        self.cancellations = [self._cancellation]
        """A future for this scope and each one around it. It is done once that scope is cancelled."""
        outer = _SCOPE.get()
        if outer:
            self.loop = loop or outer.loop
            self.cancellations += outer.cancellations
        self._context.run(_SCOPE.set, self)

    def run(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Do some work inside the scope. Any number of threads may call this at once."""
        return self._context.copy().run(work, *arguments)

    def cancel(self) -> None:
        """Cancel the agents' coroutines, and end each episode as soon as its agent's call returns."""
        self._cancellation.set_result(None)


def is_cancelled() -> bool:
    """Whether the caller is in a `CancelScope` that has been cancelled."""
    scope = _SCOPE.get()
    return scope is not None and any(cancellation.done() for cancellation in scope.cancellations)


def is_async(function: Any) -> bool:
    """Whether something callable is defined by `async def`, under any decorators or `partial`."""
    while isinstance(function, partial):
        function = function.func
    candidates = (function, inspect.unwrap(function), type(function).__call__)
    return any(map(inspect.iscoroutinefunction, candidates))


def awaited(value: Any) -> Any:
    """Return what an agent's method returned or, if that is awaitable, wait for its result.

    Only the calling thread waits, so other episodes go on meanwhile.

    Raises:
        Cancelled: If the caller is in a `CancelScope` that has been cancelled.
    """
    if is_cancelled():
        if inspect.iscoroutine(value):
            value.close()
        raise Cancelled
    if not inspect.isawaitable(value):
        return value

    scope = _SCOPE.get()
    cancellations = scope.cancellations if scope else []
    loop = scope.loop if scope and scope.loop else _LOOP.get()
    result: Future[Any] = Future()
    running = asyncio.run_coroutine_threadsafe(_settle(result, value), loop)
    try:
        wait([result, *cancellations], return_when=FIRST_COMPLETED)
    finally:
        if not result.done():  # The scope was cancelled, or Ctrl-C interrupted the wait.
            running.cancel()
    if not result.done() or running.cancelled():
        raise Cancelled
    return result.result()


async def _settle(result: Future[Any], awaitable: Awaitable[Any]) -> None:
    """Await `awaitable`, and pass its value or its exception to the thread that waits on `result`."""
    try:
        result.set_result(await awaitable)
    except BaseException as error:  # Even `SystemExit` goes to the episode, and must not stop the loop.
        result.set_exception(error)
