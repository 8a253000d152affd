"""Hashes a state that is made of plain Python values, alike in every process."""

import dataclasses
import hashlib
from collections import deque
from collections.abc import Mapping, Set
from enum import Enum
from numbers import Number
from types import SimpleNamespace

from pydantic import BaseModel

from ..core.errors import InputError

DIGEST_BYTES = 16


def state_digest(state: object) -> bytes:
    """Return a hash that is the same for equal states. Raises `InputError` for a value that is not plain."""
    try:
        text = _canonical(state)
    except RecursionError:
        raise InputError("a text world's state must not contain itself") from None
    return hashlib.blake2b(text.encode(), digest_size=DIGEST_BYTES).digest()


def _canonical(value: object) -> str:
    """Like `repr`, but with sets and dicts in sorted order, and without any object's address."""
    if value is None or isinstance(value, str | int | bytes | Enum | Number):
        return repr(value)
    if isinstance(value, tuple | list | deque):
        return "[" + ",".join(map(_canonical, value)) + "]"
    if isinstance(value, Set):
        return "{" + ",".join(sorted(map(_canonical, value))) + "}"
    if isinstance(value, Mapping):
        return "{" + ",".join(sorted(map(_canonical, value.items()))) + "}"
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return type(value).__name__ + _canonical(fields)
    if isinstance(value, BaseModel):
        return type(value).__name__ + _canonical(dict(value))
    if isinstance(value, SimpleNamespace):
        return _canonical(vars(value))
    raise InputError(
        f"a text world's state cannot hold a value of type {type(value).__name__}; "
        "use numbers, strings, enums, tuples, lists, sets, dicts and dataclasses"
    )
