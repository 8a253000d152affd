"""Which of the domains and task types that a user names a split may use."""

from collections.abc import Collection, Sequence
from typing import TypeVar

from ..core.errors import InputError

Name = TypeVar("Name", bound=str)


def not_held_out(named: Sequence[Name], held: Collection[str], level: str) -> tuple[Name, ...]:
    """The others are passed over, so that one set of parameters can serve every split."""
    if not (kept := tuple(name for name in named if name not in held)):
        raise InputError(f"the {level} {named[0]!r} is held out for the `{level}` split")
    return kept


def domains_for(split: str, named: Sequence[Name], held: Sequence[Name]) -> tuple[Name, ...]:
    """The `domain` split has the held-out ones that are named or, if none is, all of them."""
    if split != "domain":
        return not_held_out(named, held, "domain")
    return tuple(name for name in named if name in held) or tuple(held)
