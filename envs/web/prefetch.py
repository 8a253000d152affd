"""Asks the processor to load memory into its caches early, since a batch of sites is too large for them."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from ...core.jit import Array, inlined

_CACHE_LINE_BYTES = 64
# The arguments of `llvm.prefetch` after the address.
_FOR_READING, _INTO_EVERY_CACHE, _AS_DATA = 0, 3, 1


@inlined
def prefetch(array: Array, slot: int, first: int, count: int) -> None:
    """Ask for `array[slot, first : first + count]`. It is only a hint, so it may be out of bounds."""
    slot_bytes = array.strides[0]
    item_bytes = array.strides[1]
    start = array.ctypes.data + slot * slot_bytes + first * item_bytes
    for offset in range(0, count * item_bytes, _CACHE_LINE_BYTES):
        _prefetch_address(start + offset)


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch_address(typing_context: Any, address: Any) -> Any:
    """Give kernels LLVM's prefetch instruction, which numba has no function for."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = ir.IntType(8).as_pointer()
        int32 = ir.IntType(32)
        function_type = ir.FunctionType(ir.VoidType(), [pointer, int32, int32, int32])
        function = get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, int32(_FOR_READING), int32(_INTO_EVERY_CACHE), int32(_AS_DATA)])

    return types.none(types.int64), emit
