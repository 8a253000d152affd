"""Asks the processor for memory ahead of its use. A batch of sites is far larger than its caches."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from ...core.jit import Array, inlined

_LINE = 64


@intrinsic  # type: ignore[untyped-decorator]
def _hint(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, whole = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, whole, whole, whole])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # To read, into every level of cache, as data. A hint never faults, whatever the address.
        builder.call(function, [builder.inttoptr(arguments[0], pointer), whole(0), whole(3), whole(1)])

    return types.none(types.int64), emit


@inlined
def prefetch(array: Array, slot: int, first: int, count: int) -> None:
    """Some items of a slot's row."""
    start = array.ctypes.data + slot * array.strides[0] + first * array.strides[1]
    for offset in range(0, count * array.strides[1], _LINE):
        _hint(start + offset)
