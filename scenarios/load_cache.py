"""Lets importers share work between the files of one `load_scenarios` call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")
_results: ContextVar[dict[object, Any] | None] = ContextVar("results", default=None)


@contextmanager
def one_load() -> Iterator[None]:
    """Keep the results of `once_per_load` until the block ends, and no longer, since files may change."""
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def once_per_load(function: Callable[[Path], Result], path: Path) -> Result:
    """Return `function(path)`, which is worked out only the first time that a load asks for it."""
    results = _results.get()
    if results is None:
        return function(path)
    if (function, path) not in results:
        results[function, path] = function(path)
    result: Result = results[function, path]
    return result
