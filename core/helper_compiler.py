"""Compiles helpers only as far as a kernel needs, which saves most of the time of a kernel with many.

numba optimises each function with all its callees and turns it into machine code, and then does both again in
each caller. A helper never runs on its own, so here it stops at LLVM's intermediate code.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

_NARROW_INTEGERS = (types.int8, types.int16, types.int32)


class _LinkOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A function's intermediate code, which other functions can link in but nothing can run."""

    def _optimize_final_module(self) -> None:
        """The kernel that links this in optimises it."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """numba uses this last, to point the machine code at Python objects. There is no such code here."""
        if self._finalized:
            return SimpleNamespace(set_env=lambda name, environment: None)
        return self._codegen


class HelperCompiler(Compiler):  # type: ignore[misc]
    """numba's usual pipeline, writing to a `_LinkOnlyLibrary`."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        """Compile a function for other functions to call."""
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class HelperDispatcher(CPUDispatcher):  # type: ignore[misc]
    """A helper that is compiled once for all the constants and signed integers that it is called with."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        super().__init__(function, targetoptions={"nopython": True, **options}, pipeline_class=HelperCompiler)

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """Compile the helper for the most general form of a call's types."""
        return super().get_call_template(tuple(map(_generalised, arguments)), keywords)


def _generalised(argument_type: Any) -> Any:
    """Take a constant as any number, and a signed integer as the int64 that arithmetic makes of it."""
    if isinstance(argument_type, types.IntegerLiteral | types.BooleanLiteral):
        return argument_type.literal_type
    return types.int64 if argument_type in _NARROW_INTEGERS else argument_type
