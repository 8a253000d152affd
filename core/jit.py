"""The decorators that compile functions with numba. A compiled function that Python calls is a kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable
from numpy.typing import NDArray

from .compile_progress import KERNELS
from .helper_compiler import HelperCompiler, HelperDispatcher
from .kernel_cache import UNSUPPORTED_NUMBA, KernelCache

Array = NDArray[Any]
Records = Any
"""An array of records, or one of them. Kernels read fields as attributes, which no numpy type describes."""
Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing: Python owns every array. That lets them drop numba's runtime, whose atomic
# reference counts on array views would otherwise cost more than the rules do.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy"}
_INTERNAL = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}

if not hasattr(CPUDispatcher.targetdescr.options, "_nrt"):
    raise ImportError(UNSUPPORTED_NUMBA)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk where there is a folder to write to.

    Call it with one set of types only: if two processes cache it for different types at once, their cache
    files can be mixed up.
    """
    compiled = numba.njit(**_OPTIONS)(function)
    if not hasattr(compiled, "_cache"):
        raise ImportError(UNSUPPORTED_NUMBA)
    with suppress(RuntimeError):  # A read-only install with no home folder compiles at each start.
        compiled._cache = KernelCache(compiled)
    KERNELS.add(compiled)
    return cast(Function, compiled)


def hot_kernel(function: Function) -> Function:
    """Compile a `kernel` whose arguments always have the same types, as a world's packed arrays do.

    After the first call it skips numba's check of the arguments' types, which takes longer than a small step.
    """
    compiled: Any = kernel(function)
    entry = None

    def call(*arguments: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = compiled.compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(Function, call)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. Calling it from Python would crash the process."""
    return cast(Function, HelperDispatcher(function, **_OPTIONS, **_INTERNAL))


def inlined(function: Function) -> Function:
    """Compile a `helper` that is small or hot enough to be copied into its callers."""
    return cast(Function, HelperDispatcher(function, forceinline=True, **_OPTIONS, **_INTERNAL))


def inlined_or_python(function: Function) -> Function:
    """Let kernels inline a small function, which stays a plain function for callers in Python."""
    register_jitable(forceinline=True, pipeline_class=HelperCompiler, **_OPTIONS, **_INTERNAL)(function)
    return function


def slicer(function: Function) -> Function:
    """Compile a `helper` that returns parts of arrays, which numba allows only if it is inlined early."""
    return cast(Function, numba.njit(inline="always")(function))
