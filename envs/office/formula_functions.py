"""What a formula's operators and functions compute."""

import math
import operator
import re
import statistics
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import partial
from typing import Any, NamedTuple

from .values import MAX_LETTERS, as_text, number_in

Scalar = str | bool | int | float
"""What a cell comes to. An empty cell is ""."""
Block = list[list[Scalar]]
"""The values of an area, row by row."""
Argument = Scalar | Block
MANY = 100
_COMPARISONS = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_CRITERION = re.compile(r"(<=|>=|<>|<|>|=)?(.*)", re.DOTALL)


class CellError(Exception):
    """A value that cannot be computed. Its message is what the cell shows, such as "#VALUE!"."""


class Function(NamedTuple):
    """How to compute something, and how many arguments it takes."""

    compute: Callable[..., Scalar]
    fewest: int
    most: int


def scalar(argument: Argument) -> Scalar:
    """Return a value, or that of an area of one cell."""
    values = _flat(argument)
    if len(values) != 1:
        raise CellError("#VALUE!")
    return values[0]


def number(argument: Argument) -> float:
    """Return a value as a number. An empty cell is 0."""
    value = scalar(argument)
    if not isinstance(value, str):
        return float(value)
    spelled = number_in(value or "0")
    if spelled is None:
        raise CellError("#VALUE!")
    return float(spelled)


def is_number(value: object) -> bool:
    """Whether a value is a number, which a truth value is not."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def shown(value: Scalar) -> str:
    """Return a value as a cell shows it."""
    return str(value).upper() if isinstance(value, bool) else as_text(value)


def _flat(argument: Argument) -> list[Scalar]:
    if isinstance(argument, list):
        return [value for row in argument for value in row]
    return [argument]


def _numbers(*arguments: Argument) -> list[float]:
    """The numbers that are given. An area's texts and empty cells are passed over."""
    numbers = []
    for argument in arguments:
        if isinstance(argument, list):
            numbers += [float(value) for value in _flat(argument) if is_number(value)]
        else:
            numbers.append(number(argument))
    return numbers


def _arithmetic(compute: Callable[[float, float], float], left: Argument, right: Argument) -> float:
    return compute(number(left), number(right))


def _rank(value: Scalar, other: Scalar) -> tuple[int, Any]:
    """Spreadsheets put numbers before texts and texts before truth values, and ignore letter case."""
    if isinstance(value, bool):
        return 2, value
    if isinstance(value, str) and (value or not is_number(other)):
        return 1, value.casefold()
    return 0, round(value or 0, 10)


def _compare(mark: str, left: Argument, right: Argument) -> bool:
    first, second = scalar(left), scalar(right)
    return bool(_COMPARISONS[mark](_rank(first, second), _rank(second, first)))


def _join(*arguments: Argument) -> str:
    texts = [shown(value) for argument in arguments for value in _flat(argument)]
    if sum(map(len, texts)) > MAX_LETTERS:
        raise CellError("#VALUE!")
    return "".join(texts)


def _average(*arguments: Argument) -> float:
    numbers = _numbers(*arguments)
    return math.fsum(numbers) / len(numbers)


def _round(value: Argument, digits: Argument = 0) -> float:
    """Round halves away from zero, as spreadsheets do and Python does not."""
    unit = Decimal(1).scaleb(-max(-15, min(10, int(number(digits)))))
    return float(Decimal(f"{number(value):.15g}").quantize(unit, ROUND_HALF_UP))


def _fitting(area: Argument, criterion: Argument) -> Iterator[bool]:
    """For each cell, whether it fits a criterion such as 5, "Paid" or ">=100"."""
    parts = _CRITERION.fullmatch(shown(scalar(criterion)))
    assert parts
    mark, text = parts[1] or "=", parts[2].strip()
    amount = number_in(text)
    for value in _flat(area):
        if is_number(value) != (amount is not None):
            yield mark == "<>"
        elif amount is not None:
            yield _compare(mark, value, amount)
        else:
            yield (value != "" or mark in ("=", "<>")) and _compare(mark, shown(value), text)


def _selected(area: Argument, *conditions: Argument) -> Block:
    """The values of an area, where each area of `conditions` fits the criterion after it."""
    values = _flat(area)
    tests = [list(_fitting(*pair)) for pair in zip(conditions[::2], conditions[1::2], strict=True)]
    return [[value for value, *fits in zip(values, *tests, strict=True) if all(fits)]]


def _if_fitting(
    compute: Callable[[Block], float], area: Argument, criterion: Argument, taken: Argument | None = None
) -> float:
    return compute(_selected(area if taken is None else taken, area, criterion))


def _sum(*arguments: Argument) -> float:
    return math.fsum(_numbers(*arguments))


def _count_fitting(*conditions: Argument) -> int:
    return len(_selected(conditions[0], *conditions)[0])


def _sum_of_products(*areas: Argument) -> float:
    rows = zip(*map(_flat, areas), strict=True)
    return math.fsum(math.prod(map(float, row)) for row in rows if all(map(is_number, row)))


def _look_up(key: Argument, area: Argument, column: Argument, is_sorted: Argument = True) -> Scalar:
    index = int(number(column)) - 1
    if not isinstance(area, list) or not 0 <= index < len(area[0]):
        raise CellError("#REF!")
    found = [row for row in area if _compare("=", row[0], key)][:1]
    if not found and number(is_sorted):
        alike = [row for row in area if row[0] != "" and is_number(row[0]) == is_number(scalar(key))]
        found = [row for row in alike if _compare("<", row[0], key)]
    if not found:
        raise CellError("#N/A")
    return found[-1][index]


FUNCTIONS = {
    "+": Function(partial(_arithmetic, operator.add), 2, 2),
    "-": Function(partial(_arithmetic, operator.sub), 2, 2),
    "*": Function(partial(_arithmetic, operator.mul), 2, 2),
    "/": Function(partial(_arithmetic, operator.truediv), 2, 2),
    "^": Function(partial(_arithmetic, math.pow), 2, 2),
    "&": Function(_join, 2, 2),
    **{mark: Function(partial(_compare, mark), 2, 2) for mark in _COMPARISONS},
    "ABS": Function(lambda value: abs(number(value)), 1, 1),
    "AND": Function(lambda *values: all(map(number, values)), 1, MANY),
    "AVERAGE": Function(_average, 1, MANY),
    "AVERAGEIF": Function(partial(_if_fitting, _average), 2, 3),
    "CONCAT": Function(_join, 1, MANY),
    "COUNT": Function(lambda *areas: sum(is_number(one) for area in areas for one in _flat(area)), 1, MANY),
    "COUNTA": Function(lambda *areas: sum(one != "" for area in areas for one in _flat(area)), 1, MANY),
    "COUNTIF": Function(_count_fitting, 2, 2),
    "COUNTIFS": Function(_count_fitting, 2, MANY),
    "IF": Function(lambda test, then, otherwise=False: scalar(then if number(test) else otherwise), 2, 3),
    "MAX": Function(lambda *areas: max(_numbers(*areas), default=0), 1, MANY),
    "MEDIAN": Function(lambda *areas: statistics.median(_numbers(*areas)), 1, MANY),
    "MIN": Function(lambda *areas: min(_numbers(*areas), default=0), 1, MANY),
    "NOT": Function(lambda value: not number(value), 1, 1),
    "OR": Function(lambda *values: any(map(number, values)), 1, MANY),
    "PRODUCT": Function(lambda *areas: math.prod(_numbers(*areas) or [0]), 1, MANY),
    "ROUND": Function(_round, 1, 2),
    "SUM": Function(_sum, 1, MANY),
    "SUMIF": Function(partial(_if_fitting, _sum), 2, 3),
    "SUMIFS": Function(lambda *arguments: _sum(_selected(*arguments)), 3, MANY),
    "SUMPRODUCT": Function(_sum_of_products, 1, MANY),
    "VLOOKUP": Function(_look_up, 3, 4),
}
