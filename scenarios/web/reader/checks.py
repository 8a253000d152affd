"""The checks and defaults that every part of a kind's file needs."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from ....core.errors import did_you_mean
from ...content import ContentError
from ..kind import Keys


def check_known(keys: Keys, name: str, known: Collection[str], what: str) -> None:
    """Raise `ContentError` unless the name is among the known. `what` is, for instance, "table"."""
    if name not in known:
        raise ContentError(keys, f"there is no {what} {name!r}{did_you_mean(name, known)}")


def check_all_known(keys: Keys, names: Collection[str], known: Collection[str], what: str) -> None:
    """Raise `ContentError` unless each name is known, and is listed only once."""
    for name in names:
        check_known(keys, name, known, what)
    check_distinct(keys, names)


def check_distinct(keys: Keys, names: Iterable[object]) -> None:
    """Raise `ContentError` if something is listed twice."""
    seen = set()
    for name in names:
        if name in seen:
            raise ContentError(keys, f"{name!r} is listed twice")
        seen.add(name)


def check_not_reserved(keys: Keys, name: str, reserved: Collection[str]) -> None:
    """Raise `ContentError` if every site already has a use for this name."""
    if name in reserved:
        raise ContentError(keys, f"the name {name!r} is built into every site; choose another")


@contextmanager
def mistakes_at(keys: Keys) -> Iterator[None]:
    """Blame any `ValueError`, such as the parser's, on the value at these keys."""
    try:
        yield
    except ValueError as error:
        raise ContentError(keys, str(error)) from None


def label_from(name: str) -> str:
    """Return the default label for a name: "Sort code" for `sort_code`."""
    return name.replace("_", " ").capitalize()
