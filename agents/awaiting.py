"""Lets an agent have `async def` methods, by awaiting their results on one shared event loop."""

import asyncio
import inspect
from collections.abc import Awaitable
from concurrent.futures import Future
from threading import Lock, Thread
from typing import Any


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


def awaited(value: Any) -> Any:
    """Return what an agent's method returned or, if that is awaitable, wait for its result.

    Only the calling thread waits, so other episodes go on meanwhile.
    """
    if not inspect.isawaitable(value):
        return value
    result: Future[Any] = Future()
    running = asyncio.run_coroutine_threadsafe(_settle(result, value), _LOOP.get())
    try:
        return result.result()
    finally:
        running.cancel()  # The coroutine is still running only if Ctrl-C interrupted the wait.


async def _settle(result: Future[Any], awaitable: Awaitable[Any]) -> None:
    """Await `awaitable`, and pass its value or its exception to the thread that waits on `result`."""
    try:
        result.set_result(await awaitable)
    except BaseException as error:  # Even `SystemExit` goes to the episode, and must not stop the loop.
        result.set_exception(error)
