"""Checks on the numbers that users pass as arguments."""

from numbers import Integral

from .errors import InputError

MAX_SEED = 2**64


def whole_number(name: str, value: object, minimum: int, maximum: int) -> int:
    """Return the argument called `name` as an `int`.

    Raises `InputError` unless it is an integer from `minimum` to `maximum`, both included. A bool is refused.
    """
    if isinstance(value, Integral) and not isinstance(value, bool) and minimum <= int(value) <= maximum:
        return int(value)
    raise InputError(f"{name} must be a whole number from {minimum} to {maximum:,}, not {value!r:.60}")
