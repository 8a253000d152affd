"""`run` and `evaluate` for code that has an event loop of its own, such as a notebook or a server."""

import asyncio
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from ...agents.awaiting import Cancelled, CancelScope
from ...agents.sources import Description
from ..reports.report import Report
from ..reports.results import Run
from .evaluate import evaluate
from .runs import run

Result = TypeVar("Result")


async def run_async(agent: Description, scenarios: Iterable[object], **options: Any) -> Run:
    """Do as `afield.run` does, but await the agent on the caller's event loop, and leave that loop free.

    Use it if the agent has a client or a lock that already belongs to your loop. Cancelling it stops the
    run, as Ctrl-C does.

    Args:
        agent: As for `afield.run`.
        scenarios: As for `afield.run`.
        **options: Any other arguments of `afield.run`.

    Returns:
        The run, with every trace.
    """
    return await _on_this_loop(partial(run, agent, scenarios, **options))


async def evaluate_async(agent: Description, *arguments: Any, **options: Any) -> Report:
    """Do as `afield.evaluate` does, on the caller's event loop. See `afield.run_async`.

    Args:
        agent: As for `afield.evaluate`.
        *arguments: The worlds, as for `afield.evaluate`.
        **options: Any other arguments of `afield.evaluate`.

    Returns:
        The report.
    """
    return await _on_this_loop(partial(evaluate, agent, *arguments, **options))


async def _on_this_loop(play: Callable[[], Result]) -> Result:
    """Call `play` in a thread, while the agents that it calls are awaited on the running loop."""
    loop = asyncio.get_running_loop()
    scope = CancelScope(loop)
    playing = loop.run_in_executor(None, scope.run, play)
    try:
        return await asyncio.shield(playing)
    except asyncio.CancelledError:
        scope.cancel()
        with suppress(Cancelled):
            await playing  # The run's folder is closed by then, so the run can resume at once.
        raise
