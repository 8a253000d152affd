"""Says which extra to install when another tool's package is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..core.errors import InputError


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn an `ImportError` in the block into an `InputError` that names the extra to install."""
    try:
        yield
    except ImportError as error:
        raise InputError(
            f"this needs the {extra} extra ({error}): pip install '.[{extra}]' in afield's folder"
        ) from error
