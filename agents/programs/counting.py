"""Rewrites a program so that it counts its own work. A count, unlike a clock, is the same on any machine.

The sandbox has no counter of its own. Here the program is only parsed, and never run.
"""

import ast

from ..python_text import parse_python

MAX_WORK = 200_000
"""How many turns of loops and calls of its own functions a program may make."""
OUT_OF_WORK = "_out_of_work"
"""The function that a program calls, outside the sandbox, when it has passed `MAX_WORK`."""
_COUNT = "_count_work"
COUNTER = f"""
_work_done = 0
def {_COUNT}():
    global _work_done
    _work_done += 1
    if _work_done > {MAX_WORK}:
        {OUT_OF_WORK}()
    return True
"""
"""The code that must run before each counted program."""


def counted(program: str) -> str:
    """Return the program with a count in each loop, comprehension and function.

    Raises `SyntaxError` if it is not Python.
    """
    tree = parse_python(program)
    for node in list(ast.walk(tree)):
        _add_count(node)
    try:
        return f"{ast.unparse(tree)}\npass"  # So that no last value has to leave the sandbox.
    except (RecursionError, ValueError):
        raise SyntaxError("it is nested too deeply, or has too long a number") from None


def as_written(line: str) -> str:
    """Take the counts out of a line of a counted program, for a message."""
    return line.replace(f" if {_COUNT}()", "").replace(f"{_COUNT}() and ", "").strip()


def _add_count(node: ast.AST) -> None:
    count = ast.Call(ast.Name(_COUNT), args=[], keywords=[])
    if isinstance(node, ast.For | ast.AsyncFor | ast.While | ast.FunctionDef | ast.AsyncFunctionDef):
        node.body.insert(0, ast.Expr(count))
    elif isinstance(node, ast.comprehension):
        node.ifs.insert(0, count)
    elif isinstance(node, ast.Lambda):
        node.body = ast.BoolOp(ast.And(), [count, node.body])
