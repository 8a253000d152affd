"""`InputError`, which reports all bad input, and helpers that raise it with a clear message."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]
MEGABYTE = 2**20
_MAX_LISTED_ERRORS = 10_000
_MAX_LISTED_NAMES = 12
# Comparing names is slow, so `did_you_mean` compares only this many names and letters.
_MAX_COMPARED_NAMES = 20_000
_MAX_COMPARED_LETTERS = 100
_UNION_BRANCH = re.compile(r"constrained-|[\w-]+\[")
"""pydantic's name for the branch of a union that it tried, as in "constrained-int" or "tuple[str, ...]"."""


class InputError(ValueError):
    """A file, argument or scenario is wrong. The message names the place and the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())


def printable(text: str) -> str:
    """Return a text with its control characters as escapes, so that a file cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else _escaped(letter) for letter in text)


def _escaped(letter: str) -> str:
    return letter.encode("unicode_escape").decode()


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """Return the end of a message about an unknown name, such as "; did you mean 'train'?".

    The text suggests the closest valid name. If none is close, it lists the valid names, or is "" if they
    are too many.
    """
    names = sorted(valid)
    closest = difflib.get_close_matches(name[:_MAX_COMPARED_LETTERS], names[:_MAX_COMPARED_NAMES], n=1)
    if closest:
        return f"; did you mean '{closest[0]}'?"
    if 0 < len(names) <= _MAX_LISTED_NAMES:
        return f"; expected one of: {', '.join(names)}"
    return ""


def check_version(found: object, known: int) -> None:
    """Raise `InputError` unless a stored file's format version is the one that this afield reads.

    Check the version first, since a later format may differ in every other field.
    """
    if found not in (known, str(known)):
        raise InputError(f"its format version is {found!r:.60}; this afield reads {known}")


def path_of(given: PathLike) -> Path:
    """Return a user's path as a `Path`. As in a shell, `~` is the home folder where there is one."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"expected a path, not {given!r:.60}")
    return Path(os.path.expanduser(given))  # noqa: PTH111  # pathlib raises if there is no home.


def read_text(path: PathLike, max_bytes: int, errors: str = "strict") -> str:
    """Read a user's UTF-8 file. `errors` is as for `open`.

    Raises `InputError` if it cannot be read, or is larger than `max_bytes`.
    """
    with input_errors(path):
        if Path(path).stat().st_size > max_bytes:
            raise InputError(f"the file is larger than the limit of {max_bytes // MEGABYTE} MB")
        return Path(path).read_text(encoding="utf-8-sig", errors=errors)


@contextmanager
def input_errors(place: object) -> Iterator[None]:
    """Turn an `OSError` or `ValueError` in the block into an `InputError` whose message starts with `place`.

    `place` says where the bad input is, as "episodes.jsonl:12" does. pydantic's errors are `ValueError`s.
    """
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: this is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or error}") from error
    except ValueError as error:
        # The cause is dropped: a traceback would print it unescaped, with any text quoted from the file.
        raise InputError(f"{place}: {_explain(error)}".removeprefix(": ")) from None


def _explain(error: ValueError) -> str:
    """An error's message or, for pydantic's, the first wrong field and what is wrong with it."""
    from pydantic import ValidationError  # Not at the top, where it would slow `import afield`.

    if not isinstance(error, ValidationError):
        return str(error)
    if error.error_count() > _MAX_LISTED_ERRORS:  # To get the first error, pydantic must list them all.
        return f"{error.error_count():,} fields are unknown or wrong"
    first = error.errors(include_url=False)[0]
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        message = "there is no such field"
    elif first["loc"] and isinstance(first["input"], str | int | float):
        message += f" (got {first['input']!r:.60})"
    field = ".".join(part for part in map(str, first["loc"]) if not _UNION_BRANCH.match(part))
    return f"{field}: {message}" if field else message
