"""Bad input: the one error that reports it, and the two ways in which input arrives."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

PathLike = str | os.PathLike[str]
_MAX_LISTED_ERRORS = 10_000


class InputError(ValueError):
    """A file, argument or scenario is wrong. The message names the place and the cause."""

    def __str__(self) -> str:
        return printable(super().__str__())


def printable(text: str) -> str:
    """The text with its control characters written as escapes, so that a file cannot steer a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """The tail of a message about an unknown name: the likeliest valid one, or a few of them."""
    names = sorted(valid)
    if close := difflib.get_close_matches(name[:100], names[:20_000], n=1):
        return f"; did you mean '{close[0]}'?"
    return f"; expected one of: {', '.join(names)}" if 0 < len(names) <= 12 else ""


def check_version(found: object, known: int) -> None:
    """Of a stored format. Check it first, since a later one may differ in everything else."""
    if found not in (known, str(known)):
        raise InputError(f"its format version is {found!r:.60}; this afield reads {known}")


def path_of(given: PathLike) -> Path:
    """A user's path. As in a shell, `~` is the home folder where there is one."""
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"expected a path, not {given!r:.60}")
    return Path(os.path.expanduser(given))  # noqa: PTH111  # pathlib's would raise where there is none.


def read_text(path: PathLike, most_bytes: int, errors: str = "strict") -> str:
    """A user's text file. Raises `InputError` if it is larger than the limit. `errors` is as for `open`."""
    with input_errors(path):
        if Path(path).stat().st_size > most_bytes:
            raise InputError(f"the file is larger than the limit of {most_bytes >> 20} MB")
        return Path(path).read_text(encoding="utf-8-sig", errors=errors)


@contextmanager
def input_errors(place: object) -> Iterator[None]:
    """Turn what goes wrong with a file or a model into an `InputError` that starts with the place."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(f"{place}: this is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"{place}: {error.strerror or error}") from error
    except ValueError as error:
        # A traceback would print the cause as it is, with whatever it quotes from the file.
        raise InputError(f"{place}: {_explain(error)}".removeprefix(": ")) from None


def _explain(error: ValueError) -> str:
    from pydantic import ValidationError

    if not isinstance(error, ValidationError):
        return str(error)
    if error.error_count() > _MAX_LISTED_ERRORS:  # pydantic gives the first only by listing them all.
        return f"{error.error_count():,} fields are unknown or wrong"
    first = error.errors(include_url=False)[0]
    message = first["msg"].removeprefix("Value error, ")
    if first["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        message = "there is no such field"
    elif first["loc"] and isinstance(first["input"], str | int | float):
        message += f" (got {first['input']!r:.60})"
    # pydantic also names the branch of a union that it tried, as in "constrained-int" or "tuple[str, ...]".
    field = ".".join(part for part in map(str, first["loc"]) if not re.match(r"constrained-|[\w-]+\[", part))
    return f"{field}: {message}" if field else message
