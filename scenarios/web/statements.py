"""Parses the single statements and conditions that a kind's file has, in the language of sites."""

from functools import lru_cache

from ...core.errors import InputError
from ...envs.web.language import Guard, Name, Statement, parse, quoted


@lru_cache(maxsize=4096)
def parse_statement(text: str) -> Statement:
    """Parse one statement, such as `item.cart += quantity`. Raises `InputError` for anything else."""
    statements = parse(f"button do {text}").statements
    if len(statements) > 1:
        raise InputError("give each statement as a text of its own, in a list")
    return statements[0]


@lru_cache(maxsize=4096)
def parse_condition(text: str) -> Guard:
    """Parse a condition, such as `order.status == "Sent"`. Raises `InputError` for anything else."""
    element = parse(f"button if {text}")
    guard = element.guards[0]
    is_simple = len(element.guards) == 1 and not element.statements and guard.comparison in ("==", "!=")
    if not is_simple or isinstance(guard.right, Name):
        raise InputError(
            'expected one == or != with a number or a quoted text, as in: order.status == "Sent"'
        )
    return guard


def split_name(name: Name | str | None) -> tuple[str, str]:
    """Return the two halves of `table.field`. A variable has "" as its table; a constant gives two blanks."""
    if not isinstance(name, Name):
        return "", ""
    table, _, field = name.text.rpartition(".")
    return table, field


def write_operand(operand: Name | str) -> str:
    """Return a name or a constant as a statement writes it."""
    if isinstance(operand, Name):
        return operand.text
    return operand if operand.isdecimal() else quoted(operand)
