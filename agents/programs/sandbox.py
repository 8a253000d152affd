"""Runs an episode's programs in Monty, a Python interpreter with no access to anything outside itself.

Monty runs in a process of its own, and pauses whenever a program calls a function that it has not defined.
Only those calls' arguments and results, and what is printed, pass between it and this process.
"""

import atexit
import os
import sys
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from ...core.errors import MEGABYTE, InputError
from ..agent import Outage
from .counting import COUNTER, MAX_WORK, OUT_OF_WORK, as_written, counted

if TYPE_CHECKING:
    from pydantic_monty import Monty, MontyRuntimeError, MontySession, OSPolicy, ResourceLimits

MAX_PROGRAM_LENGTH = 20_000
MAX_MEMORY = 32 * MEGABYTE
MAX_SAVED = 4 * MEGABYTE
"""Of variables between programs. Saving and loading them take several times their size."""
MAX_CALLS = 2000
"""How often a program may call out of the sandbox."""
MAX_SECONDS = 5
"""A backstop for work that is not counted, because a built-in function does it: `sum(range(10**15))`."""
MAX_OUTPUT_LENGTH = 4000
_MAX_PRINTED = 10 * MEGABYTE
_MAX_ERROR_LENGTH = 500
_SECONDS_BEFORE_KILLING = 300
_MAX_PROCESSES = 4096
"""More than there can be episodes under way, so that no program waits for another. Each starts on demand."""
_FROZEN_TIME = datetime(2000, 1, 1)
_LIMITS: "ResourceLimits" = {
    "max_memory": MAX_MEMORY,
    "max_feed_duration_secs": MAX_SECONDS,
    "max_recursion_depth": 200,
    "max_suspensions": 2 * MAX_CALLS,
}
OPEN = "_open"
_PRELUDE = f"""
def open(*arguments, **keywords):
    return {OPEN}(*arguments, **keywords)

def print(*values, sep=" ", end="\\n", file=None, flush=False):
    global _room_to_print
    text = sep.join([str(value) for value in values]) + end
    if _room_to_print > 0:
        _print(text[:_room_to_print], end="")
    _room_to_print -= len(text)
    if _room_to_print < -{_MAX_PRINTED}:
        raise MemoryError
"""
"""`open` becomes one of the world's commands, and `print` sends no more than is kept."""
_BEFORE_EACH_PROGRAM = f"{COUNTER}\n_room_to_print = {MAX_OUTPUT_LENGTH + 1}"


class Call(NamedTuple):
    """A program's call of a function that is outside the sandbox."""

    name: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


class _Stopped(Exception):
    """A program has broken a rule of the sandbox. It is dropped where it is, so it cannot catch this."""


class _Printed:
    """Keeps the beginning of what a program prints."""

    def __init__(self) -> None:
        self._kept = ""
        self._length = 0

    def write(self, _stream: str, text: str) -> None:
        self._kept += text[: MAX_OUTPUT_LENGTH - len(self._kept)]
        self._length += len(text)

    def __str__(self) -> str:
        if self._length > MAX_OUTPUT_LENGTH:
            return f"{self._kept}\n[the output is cut off here]"
        return self._kept.rstrip()


def check_installed() -> None:
    """Raise `InputError` if the sandbox is not installed."""
    if not find_spec("pydantic_monty"):
        raise InputError("programs need the code extra: pip install '.[code]' in afield's folder")


class Sandbox:
    """One episode's interpreter. Its variables last from one program to the next.

    Between programs it is only a string of bytes, so an episode that waits for its model holds no process.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._programs = 0
        self._saved: bytes | None = None

    def run(self, program: str) -> Generator[Call, Any, str]:
        """Run a program. Yield each of its calls, and return what it printed, followed by any error.

        Send the call's result, or an exception for the call to raise in the program.

        Raises:
            Outage: If the sandbox's process cannot be started.
        """
        from pydantic_monty import MontyError

        if len(program) > MAX_PROGRAM_LENGTH:
            return f"The program was not run: it is longer than {MAX_PROGRAM_LENGTH} characters."
        try:
            code = counted(program)
        except SyntaxError as error:
            return f"SyntaxError: {error}"

        self._programs += 1
        printed = _Printed()
        with self._session() as session:
            try:
                ending = yield from _run_counted(session, code, printed)
                saved = session.dump()
                if len(saved) > MAX_SAVED:
                    raise _Stopped(f"it left more than {MAX_SAVED // MEGABYTE} MB of variables")
                self._saved = saved
            except (_Stopped, MontyError) as error:
                reason = str(error)[:_MAX_ERROR_LENGTH].rstrip(".")
                ending = f"The program was stopped: {reason}. Variables are as they were before it."
        return f"{printed}\n{ending}".strip()

    @contextmanager
    def _session(self) -> Iterator["MontySession"]:
        """Hold one of Monty's processes, with the variables that the last program left."""
        from pydantic_monty import MontyError

        policy: OSPolicy = {
            "datetime": _FROZEN_TIME,
            "sleep": "zero",
            "random_start": {"seed": f"{self._seed}/{self._programs}"},
        }
        with ExitStack() as stack:
            try:
                session = stack.enter_context(_pool(os.getpid()).checkout(limits=_LIMITS, os_policy=policy))
                if self._saved is None:
                    session.feed_run("_print = print")
                    session.feed_run(_PRELUDE)
            except (MontyError, OSError, RuntimeError) as error:  # Nothing of the agent's has run yet.
                raise Outage(f"the sandbox for programs cannot start: {error}") from error
            if self._saved is not None:
                session.load_session(self._saved)
            yield session


def _run_counted(session: "MontySession", code: str, printed: _Printed) -> Generator[Call, Any, str]:
    """Run code to its end, and return any ordinary error that it raised. Raises if it must be stopped."""
    from pydantic_monty import FunctionSnapshot, MontyComplete, MontyRuntimeError, NameLookupSnapshot

    session.feed_run(_BEFORE_EACH_PROGRAM)
    try:
        paused = session.feed_start(code, print_callback=printed.write)
        for _ in range(MAX_CALLS + 1):
            if isinstance(paused, MontyComplete):
                return ""
            if isinstance(paused, NameLookupSnapshot):
                paused = paused.resume()  # The name stays undefined.
                continue
            if not isinstance(paused, FunctionSnapshot):
                raise _Stopped("there is nothing here to await")
            if paused.function_name == OUT_OF_WORK:
                raise _Stopped(f"it made more than {MAX_WORK} turns of loops and calls of functions")
            if paused.is_os_function and paused.function_name == "import":
                raise _Stopped(f"it cannot import {paused.args[0]}")
            if paused.is_os_function:
                raise _Stopped(f"it cannot reach files or the system ({paused.function_name})")
            result = yield Call(paused.function_name, paused.args, paused.kwargs)
            if isinstance(result, Exception):
                paused = paused.resume({"exception": result})
            else:
                paused = paused.resume({"return_value": result})
    except MontyRuntimeError as error:
        if isinstance(error.exception(), TimeoutError):
            raise _Stopped(f"it computed for more than {MAX_SECONDS} seconds") from None
        if isinstance(error.exception(), MemoryError):
            raise _Stopped(f"it used more than {MAX_MEMORY // MEGABYTE} MB, or printed too much") from None
        return _in_words(error)
    raise _Stopped(f"it made more than {MAX_CALLS} calls")


def _in_words(error: "MontyRuntimeError") -> str:
    """Return an error's type and message, with the line of the program that it came from."""
    message = error.display("type-msg")[:_MAX_ERROR_LENGTH]
    frames = [frame for frame in error.traceback() if frame.function_name not in ("open", "print")]
    line = as_written(frames[-1].source_line or "") if frames else ""
    return f"{message}\nIn the line: {line[:_MAX_ERROR_LENGTH]}" if line else message


@cache
def _pool(_process: int) -> "Monty":
    """Return the pool of Monty's processes. A forked process must not use its parent's, so it has its own."""
    from pydantic_monty import Monty

    pool = Monty(
        min_processes=0,
        max_processes=_MAX_PROCESSES,
        execution_clock="cpu" if sys.platform == "linux" else "wall",  # Monty has the first only on Linux.
        request_timeout=_SECONDS_BEFORE_KILLING,
    )
    atexit.register(pool.__exit__, None, None, None)
    return pool.__enter__()
