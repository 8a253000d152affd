"""Turns what a caller gives for a domain, problem, plan or state (a path, text or a list) into text."""

import os
import re
from collections.abc import Iterable

from ..core.errors import InputError, PathLike, path_of, read_text
from .s_expressions import MAX_BYTES

_TIME_STAMPED_STEP = re.compile(r"\s*[0-9.]+\s*:\s*\(")


def text_and_name(given: PathLike, role: str) -> tuple[str, str]:
    """Return the text that is given or that a path leads to, and what to call it in messages.

    `role` says what the text is meant to be, such as "domain". Raises `InputError` if it cannot be read.
    """
    if isinstance(given, str) and _is_text(given):
        return given.removeprefix("\ufeff"), f"<{role}>"
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"the {role} must be a path or PDDL text, not {given!r:.60}")
    # Old files have Latin-1 in their comments. The parser refuses such a byte anywhere else.
    text = read_text(path_of(given), MAX_BYTES, errors="replace")
    return text, os.fspath(given)


def join_lines(given: Iterable[str], role: str) -> str:
    """Return facts or actions as one text, a line each. Raises `InputError` if they are not strings."""
    if isinstance(given, Iterable):
        lines = list(given)
        if all(isinstance(line, str) for line in lines):
            return "\n".join(lines)
    raise InputError(f'the {role} must be strings such as "(on a b)", not {given!r:.60}')


def _is_text(given: str) -> bool:
    """Whether a string is PDDL or a plan, rather than a path."""
    stripped = given.lstrip("\ufeff \t")
    if not stripped or "\n" in given:
        return True
    return stripped.startswith(("(", ";")) or _TIME_STAMPED_STEP.match(given) is not None
