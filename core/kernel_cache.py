"""The disk cache of kernels. It holds all of afield's use of numba's private cache classes."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import EnumMeta
from types import FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from .bytecode import code_blocks, contents_of

UNSUPPORTED_NUMBA = (
    f"afield's kernels do not work with numba {numba.__version__}; "
    "install afield again to get a version of numba that it supports"
)

try:
    from numba.core.caching import FunctionCache
except ImportError as error:
    raise ImportError(UNSUPPORTED_NUMBA) from error

_COMPILER_PACKAGES = ("numba", "numpy", "llvmlite")


class KernelCache(FunctionCache):  # type: ignore[misc]
    """A cache that is stale once anything compiled into its kernel has changed.

    numba's own cache watches only the kernel's file, and misses a changed callee or constant elsewhere.
    """

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)
        self._kernel = kernel
        if not hasattr(getattr(self, "_cache_file", None), "_source_stamp"):
            raise ImportError(UNSUPPORTED_NUMBA)

    def is_fresh(self) -> bool:
        """Whether the cache has machine code for the kernel as it is now."""
        self._cache_file._source_stamp = fingerprint(self._kernel)
        return bool(self._cache_file._load_index())

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Return the cached machine code for a signature, or None if there is none or it is stale."""
        # Only now, just before compiling, are all the names that the kernel uses sure to be defined.
        self._cache_file._source_stamp = fingerprint(self._kernel)
        return super().load_overload(signature, target_context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store the machine code for a signature, if the disk allows."""
        with suppress(OSError):  # On a full disk, the next start just compiles the kernel again.
            super().save_overload(signature, compiled)


def fingerprint(kernel: Callable[..., Any]) -> str:
    """Return a hash of all that is compiled into a kernel: its code, its callees and their constants.

    Callees and constants are found by the names that the code uses, however they were imported.
    """
    digest = hashlib.sha256()
    for part in _describe(kernel, names=(), visited=set()):
        digest.update(f"{part}\n".encode())
    return digest.hexdigest()


def _describe(value: Any, names: tuple[str, ...], visited: set[Any]) -> Iterator[str]:
    """Yield texts that describe a value, and that change when the value does.

    `names` are the global and attribute names in the code that refers to the value. If the value is a module,
    only its attributes of those names are described.
    """
    if isinstance(value, ModuleType):
        yield from _describe_module(value, names, visited)
    elif isinstance(value, EnumMeta):
        yield repr({name: member.value for name, member in vars(value)["_member_map_"].items()})
    elif isinstance(value, type):
        yield repr((value.__name__, getattr(value, "_fields", None), getattr(value, "_field_defaults", None)))
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()))
    elif isinstance(value, tuple):
        yield from _describe(type(value), names, visited)
        for item in value:
            yield from _describe(item, names, visited)
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | None):
        yield repr(value)
    elif hasattr(value, "__wrapped__"):  # A compiled function, or an intrinsic.
        yield repr(getattr(value, "targetoptions", None))
        yield from _describe(value.__wrapped__, names, visited)
    elif isinstance(value, FunctionType):
        yield from _describe_function(value, visited)
    else:
        yield getattr(value, "__name__", type(value).__name__)


def _describe_module(module: ModuleType, names: tuple[str, ...], visited: set[Any]) -> Iterator[str]:
    """A module's name, and those of its attributes that the code may use."""
    yield module.__name__
    if _is_of_the_compiler(module.__name__) or (module, names) in visited:
        return
    visited.add((module, names))
    for name in names:
        if name in vars(module):
            yield from _describe(vars(module)[name], names, visited)


def _describe_function(function: FunctionType, visited: set[Any]) -> Iterator[str]:
    """A function's code, and the globals, enclosed values and defaults that it uses."""
    yield function.__qualname__
    if _is_of_the_compiler(function.__module__) or function in visited:
        return
    visited.add(function)
    blocks = list(code_blocks(function.__code__))
    for block in blocks:
        yield repr(contents_of(block))
    names = tuple(name for block in blocks for name in block.co_names)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (*used, *enclosed, function.__defaults__):
        yield from _describe(value, names, visited)


def _is_of_the_compiler(module_name: str) -> bool:
    return module_name.partition(".")[0] in _COMPILER_PACKAGES
