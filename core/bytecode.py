"""Reads Python's compiled code, for the hashes that tell whether a kernel or an agent has changed."""

from collections.abc import Iterator
from types import CodeType
from typing import Any


def code_blocks(code: CodeType) -> Iterator[CodeType]:
    """Yield a function's own code, and that of the functions and comprehensions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from code_blocks(constant)


def contents_of(block: CodeType) -> tuple[bytes, tuple[str, ...], tuple[str, ...], list[Any]]:
    """Return a block's instructions, names and literals. Its comments, file and line numbers are left out."""
    literals = [constant for constant in block.co_consts if not isinstance(constant, CodeType)]
    return block.co_code, block.co_names, block.co_varnames, literals
