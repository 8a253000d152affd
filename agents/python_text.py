"""Parses Python that a model or a user wrote. Nothing is run."""

import ast
import warnings
from threading import Lock

_WARNING_FILTERS = Lock()
"""Episodes play in threads, and the filters belong to the whole process."""


def parse_python(text: str) -> ast.Module:
    """Return the syntax tree of a text. Raises `SyntaxError`, and nothing else, if it is not Python."""
    try:
        with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):  # Of escapes such as "\d".
            return ast.parse(text, "the program")
    except (RecursionError, MemoryError):  # The parser raises the second when its own stack is full.
        raise SyntaxError("it is nested too deeply") from None
    except ValueError as error:  # Such as a null byte, or half of a surrogate pair.
        raise SyntaxError(str(error)) from None


def parse_expression(text: str) -> ast.expr | None:
    """Return the syntax tree of a text that is one expression, or else None."""
    try:
        statements = parse_python(text).body
    except SyntaxError:
        return None
    return statements[0].value if len(statements) == 1 and isinstance(statements[0], ast.Expr) else None
