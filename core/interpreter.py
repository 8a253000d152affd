"""Runs a kernel's Python source as it is, with no compiler."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from itertools import cycle
from time import process_time
from types import FunctionType
from typing import Any, cast

import numpy as np
from numba.core.registry import CPUDispatcher

from .jit import Array, Function

_CALLS_A_CHECK = 64
"""Reading the processor time takes about as long as a small helper does, so it is not read at every call."""
_STAND_INS: dict[Callable[..., Any], Callable[..., Any]] = {}


def interpreted(function: Function) -> Function:
    """Return a kernel or helper as a plain Python function, which checks bounds and can be debugged.

    It and its callees must import helpers by name, and not through their modules. They must do no arithmetic
    that overflows a narrow integer, since numba widens those and numpy does not.
    """
    return cast(Function, Interpreter(getattr(function, "py_func", function), seconds=math.inf))


def interpreted_as(stand_in: Callable[..., Any]) -> Callable[[Function], Function]:
    """Decorate a helper whose results a Python function gives far sooner than its own source would."""

    def register(compiled: Function) -> Function:
        _STAND_INS[compiled] = stand_in
        return compiled

    return register


class TimeIsUp(Exception):
    """An `Interpreter` has used all its time."""


class Interpreter:
    """Calls a kernel's source, and raises `TimeIsUp` once that has taken `seconds` of processor time."""

    def __init__(self, function: Callable[..., Any], seconds: float) -> None:
        self._seconds_left = seconds
        self._deadline = 0.0
        self._is_time_to_check = cycle([True] + [False] * (_CALLS_A_CHECK - 1))
        self._globals_by_module: dict[str, dict[str, Any]] = {}
        self._function = self._in_python(function)

    def __call__(self, *arguments: Any) -> Any:
        self._deadline = process_time() + self._seconds_left
        try:
            with np.errstate(over="ignore"):  # Hashes wrap round on purpose.
                return self._function(*map(_with_attributes, arguments))
        finally:
            self._seconds_left = self._deadline - process_time()

    def _in_python(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """A copy of a function that checks the time, and calls such copies in place of compiled helpers."""
        copy = FunctionType(function.__code__, self._globals_of(function), argdefs=function.__defaults__)

        def call(*arguments: Any) -> Any:
            if next(self._is_time_to_check) and process_time() >= self._deadline:
                raise TimeIsUp
            return copy(*arguments)

        return call

    def _globals_of(self, function: Callable[..., Any]) -> dict[str, Any]:
        module = function.__module__
        if module not in self._globals_by_module:
            names = self._globals_by_module[module] = dict(function.__globals__)
            for name, value in function.__globals__.items():
                if isinstance(value, CPUDispatcher):
                    names[name] = _STAND_INS.get(value) or self._in_python(value.py_func)
        return self._globals_by_module[module]


class _Record:
    """A record whose fields are attributes, as they are in a kernel. `_record_class` adds them."""

    def __init__(self, value: np.void) -> None:
        self._value = value


class _Records:
    """An array of records, each of which it gives as a `_Record`."""

    def __init__(self, array: Array) -> None:
        self._array = array
        self._record_class = _record_class(array.dtype)

    def __getitem__(self, index: Any) -> "_Record | _Records":
        part = self._array[index]
        return _Records(part) if isinstance(part, np.ndarray) else self._record_class(part)

    def __setitem__(self, index: Any, record: Any) -> None:
        self._array[index] = record._value if isinstance(record, _Record) else record

    def __len__(self) -> int:
        return len(self._array)


@cache
def _record_class(dtype: np.dtype[Any]) -> type[_Record]:
    """A `_Record` with a property for each field, which is several times quicker than a `__getattr__`."""
    return type("Record", (_Record,), {name: _field(name, dtype[name]) for name in dtype.names or ()})


def _field(name: str, dtype: np.dtype[Any]) -> Any:
    if dtype.kind == "V":  # An array or a record. It is a view, so it stays true.
        return cached_property(lambda record: _with_attributes(record._value[name]))

    def write(record: Any, value: Any) -> None:
        record._value[name] = value

    return property(lambda record: record._value[name], write)


def _with_attributes(value: Any) -> Any:
    """Wrap records, arrays of them, and those in a named tuple. Other values stay as they are."""
    if isinstance(value, np.void):
        return _record_class(value.dtype)(value)
    if isinstance(value, np.ndarray) and value.dtype.names:
        return _Records(value)
    if isinstance(value, tuple):
        return type(value)(*map(_with_attributes, value))
    return value
