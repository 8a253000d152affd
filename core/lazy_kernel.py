"""Kernels that Python interprets at first, so that a first episode need not wait for the compiler."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from inspect import signature
from typing import Any, cast

import numba
import numpy as np

from .interpreter import Interpreter, TimeIsUp
from .jit import Function, kernel
from .kernel_cache import KernelCache

_INTERPRETED_ROWS = 100
"""Interpreting this many usual scenarios takes about a fifth as long as compiling their generator."""
_INTERPRETED_SECONDS = 8.0
"""A limit in processor time, for scenarios that are far larger than usual."""


def lazy_kernel(function: Function) -> Function:
    """Make a `hot_kernel` that is interpreted for its first 100 rows, and only then compiled.

    A call counts as one row, or as many as it has in an argument named `rows`. So a large batch is compiled
    for at once. A kernel in the disk cache is loaded at the first call. Either way the results are the same.

    If interpreting takes too long, the call is abandoned, and made again in compiled code. So the kernel must
    not read what it overwrites, such as the state of an `rng`, without setting it first. The rules of
    `interpreted` apply too.
    """
    return cast(Function, _LazyKernel(function))


class _LazyKernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.py_func = function
        self.__doc__ = function.__doc__
        self._compiled: Any = kernel(function)
        self._rows_left = _INTERPRETED_ROWS
        self._entry: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._entry is None:
            self._rows_left -= self._count_rows(arguments)
            if self._rows_left >= 0 and not self._is_cached:
                with suppress(TimeIsUp):
                    return self._interpreter(*arguments)
            self._entry = self._compiled.compile(tuple(map(numba.typeof, arguments)))
        return self._entry(*arguments)

    def _count_rows(self, arguments: tuple[Any, ...]) -> int:
        by_name = signature(self.py_func).bind(*arguments).arguments
        return int(np.size(by_name["rows"])) if "rows" in by_name else 1

    @cached_property
    def _is_cached(self) -> bool:
        cache = self._compiled._cache
        return isinstance(cache, KernelCache) and cache.is_fresh()

    @cached_property
    def _interpreter(self) -> Interpreter:
        return Interpreter(self.py_func, _INTERPRETED_SECONDS)
