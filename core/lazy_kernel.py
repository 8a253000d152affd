"""Kernels that Python interprets at first, so that a handful of calls need not wait for the compiler."""

import math
from collections.abc import Callable
from time import perf_counter
from types import FunctionType
from typing import Any, cast

import numba
import numpy as np
from numba.core.registry import CPUDispatcher

from .jit import Function, kernel
from .kernel_cache import KernelCache

_SECONDS_BEFORE_COMPILING = 2.0


def lazy_kernel(function: Function) -> Function:
    """Make a `hot_kernel` that is compiled only once interpreting it has taken two seconds in all.

    If it is in the disk cache, it is loaded at the first call. Either way the results are the same.

    The call in which the time runs out is abandoned, and made again in compiled code. So the kernel must not
    read what it overwrites, such as the state of an `rng`, without setting it first. The rules of
    `interpreted` apply too.
    """
    return cast(Function, _LazyKernel(function))


def interpreted(function: Function) -> Function:
    """Return a kernel or helper as a plain Python function, which checks bounds and can be debugged.

    It and its callees must import helpers by name, and not through their modules. They must do no arithmetic
    that overflows a narrow integer, since numba widens those and numpy does not.
    """
    return cast(Function, _Interpreter(getattr(function, "py_func", function), seconds=math.inf))


class _LazyKernel:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.py_func = function
        self.__doc__ = function.__doc__
        self._compiled: Any = kernel(function)
        self._interpreter: _Interpreter | None = None
        self._entry: Callable[..., Any] | None = None

    def __call__(self, *arguments: Any) -> Any:
        if self._entry is None:
            if self._interpreter is None:
                self._interpreter = _Interpreter(self.py_func, self._seconds_to_interpret())
            try:
                return self._interpreter(*arguments)
            except _TimeIsUp:
                self._entry = self._compiled.compile(tuple(map(numba.typeof, arguments)))
        return self._entry(*arguments)

    def _seconds_to_interpret(self) -> float:
        cache = self._compiled._cache
        return 0 if isinstance(cache, KernelCache) and cache.is_fresh() else _SECONDS_BEFORE_COMPILING


class _TimeIsUp(Exception):
    """An `_Interpreter` has used all its time."""


class _Interpreter:
    """Calls a kernel's Python source, and raises `_TimeIsUp` once its calls have taken `seconds` in all."""

    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self._seconds_left = seconds
        self._deadline = 0.0
        self._globals_by_module: dict[str, dict[str, Any]] = {}
        self._function = self._in_python(function)

    def __call__(self, *arguments: Any) -> Any:
        self._deadline = perf_counter() + self._seconds_left
        try:
            with np.errstate(over="ignore"):  # Hashes wrap round on purpose.
                return self._function(*map(_with_attributes, arguments))
        finally:
            self._seconds_left = self._deadline - perf_counter()

    def _in_python(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A copy of a function that checks the time, and calls such copies in place of compiled helpers."""
        copy = FunctionType(function.__code__, self._globals_of(function), argdefs=function.__defaults__)

        def call(*arguments: Any) -> Any:
            if perf_counter() >= self._deadline:
                raise _TimeIsUp
            return copy(*arguments)

        return call

    def _globals_of(self, function: Callable[..., Any]) -> dict[str, Any]:
        module = function.__module__
        if module not in self._globals_by_module:
            names = self._globals_by_module[module] = dict(function.__globals__)
            for name, value in function.__globals__.items():
                if isinstance(value, CPUDispatcher):
                    names[name] = self._in_python(value.py_func)
        return self._globals_by_module[module]


class _Records:
    """A record, or an array of them, whose fields are attributes as they are in a kernel."""

    __slots__ = ("_value",)

    def __init__(self, value: Any) -> None:
        object.__setattr__(self, "_value", value)

    def __getattr__(self, field: str) -> Any:
        return _with_attributes(self._value[field])

    def __setattr__(self, field: str, value: Any) -> None:
        self._value[field] = value

    def __getitem__(self, index: Any) -> "_Records":
        return _Records(self._value[index])

    def __setitem__(self, index: Any, record: Any) -> None:
        self._value[index] = record._value if isinstance(record, _Records) else record

    def __len__(self) -> int:
        return len(self._value)


def _with_attributes(value: Any) -> Any:
    """Wrap records, and those in a named tuple, in `_Records`. Other values stay as they are."""
    if isinstance(value, np.ndarray | np.void):
        return _Records(value) if value.dtype.names else value
    if isinstance(value, tuple):
        return type(value)(*map(_with_attributes, value))
    return value
