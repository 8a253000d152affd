"""Computes a spreadsheet. It has no cycles, and the work is bounded."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter

from ...core.errors import did_you_mean
from .calls import Refusal
from .cells import cell_name, contents_of, size_of
from .formula_functions import FUNCTIONS, Argument, CellError, Scalar, number, scalar, shown
from .formula_parser import Application, Area, Node, parse_formula
from .values import MAX_NUMBER, Record, Value, number_in

MAX_CELLS_READ = 50_000
"""The most cells that all of a sheet's formulas may read."""
_ERRORS = ("#DIV/0!", "#N/A", "#NUM!", "#REF!", "#VALUE!")


def is_formula(content: object) -> bool:
    """Whether what was typed into a cell is a formula."""
    return isinstance(content, str) and content.startswith("=")


def reads_cells(content: object) -> bool:
    """Whether what was typed into a cell is a formula that depends on other cells."""
    return is_formula(content) and any(_checked_areas(parse_formula(str(content))))


def cell_values(sheet: Record) -> Mapping[str, Scalar]:
    """Return what each filled cell comes to. One that cannot be computed has a text such as "#DIV/0!".

    Raises:
        Refusal: If a formula is malformed or depends on itself, or the formulas read too many cells.
    """
    return _computed(tuple(sheet.items()))


@lru_cache(maxsize=256)  # The rules, the reply and the judge all ask for the same sheet.
def _computed(items: tuple[tuple[str, Value], ...]) -> Mapping[str, Scalar]:
    values: dict[str, Scalar] = {}
    trees = {}
    for cell, content in contents_of(dict(items)).items():
        if is_formula(content):
            trees[cell] = parse_formula(content)
        else:
            amount = number_in(content)
            values[cell] = content if amount is None else amount
    for cell in _in_order_of_need(trees):
        values[cell] = _value_of(trees[cell], values)
    return values


def rows_of(sheet: Record) -> list[list[str]]:
    """Return the text that each cell shows, row by row from A1."""
    values = cell_values(sheet)
    columns, rows = size_of(sheet)
    return [
        [shown(values.get(cell_name(column, row), "")) for column in range(columns)] for row in range(rows)
    ]


def _in_order_of_need(trees: Mapping[str, Node]) -> list[str]:
    """The cells with formulas, each after those that it reads."""
    areas = {cell: list(_checked_areas(tree)) for cell, tree in trees.items()}
    if sum(len(area.rows) * len(area.columns) for read in areas.values() for area in read) > MAX_CELLS_READ:
        raise Refusal(f"a sheet's formulas may read at most {MAX_CELLS_READ:,} cells in all")
    needs = {
        cell: [other for area in read for other in area.cells() if other in trees]
        for cell, read in areas.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise Refusal(f"the formula in {min(error.args[1])} would depend on itself") from None


def _checked_areas(tree: Node) -> Iterator[Area]:
    """The areas that a formula reads. Raises `Refusal` for a function that is unknown or wrongly used."""
    if isinstance(tree, Area):
        yield tree
    elif isinstance(tree, Application):
        name, arguments = tree
        if name not in FUNCTIONS:
            known = filter(str.isalpha, FUNCTIONS)
            raise Refusal(f"there is no function {name:.40}{did_you_mean(name, known)}")
        _, fewest, most = FUNCTIONS[name]
        if not fewest <= len(arguments) <= most:
            raise Refusal(f"{name} takes from {fewest} to {most} arguments, not {len(arguments)}")
        for argument in arguments:
            yield from _checked_areas(argument)


def _value_of(tree: Node, values: Mapping[str, Scalar]) -> Scalar:
    try:
        value = scalar(_evaluate(tree, values))
    except CellError as error:
        return str(error)
    except ZeroDivisionError:
        return "#DIV/0!"
    except ArithmeticError:
        return "#NUM!"
    except ValueError:  # Areas of different sizes, or a root of a negative number.
        return "#VALUE!"
    if not isinstance(value, float):
        return value
    if not abs(value) <= MAX_NUMBER:
        return "#NUM!"
    value = float(f"{value:.15g}")  # Spreadsheets keep 15 digits, so that 0.1 + 0.2 is 0.3.
    return int(value) if value.is_integer() else value


def _evaluate(tree: Node, values: Mapping[str, Scalar]) -> Argument:
    if isinstance(tree, Area):
        return [[_read(cell_name(column, row), values) for column in tree.columns] for row in tree.rows]
    if not isinstance(tree, Application):
        return tree
    if tree.function == "IF":  # An error in the branch that is not taken does not count.
        test, then, otherwise = (*tree.arguments, False)[:3]
        return _evaluate(then if number(_evaluate(test, values)) else otherwise, values)
    return FUNCTIONS[tree.function].compute(*[_evaluate(argument, values) for argument in tree.arguments])


def _read(cell: str, values: Mapping[str, Scalar]) -> Scalar:
    value = values.get(cell, "")
    if value in _ERRORS:
        raise CellError(value)
    return value
