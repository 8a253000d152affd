"""What the commands print. Results go to standard output, and all else to standard error."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from ..core.errors import printable

if TYPE_CHECKING:
    from ..evaluation.reports import tables
    from ..evaluation.traces.trace import Trace

Item = TypeVar("Item")
_EXIT_OUTAGE = 3
_EXIT_INTERRUPTED = 130
_UNLIMITED_WIDTH = 10_000
_stderr = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    """Print a message that is not a result, to standard error."""
    _stderr.print(printable(message))


@contextmanager
def while_playing(
    out: Path | None, without_out: str = "Without --out, no episode is kept."
) -> Iterator[None]:
    """Send what an agent prints to standard error. On Ctrl-C or an outage, say how to go on, and exit."""
    from ..agents.agent import Outage

    if out is None:
        kept = without_out
    else:
        kept = f"The finished episodes are in {out}, and the same command goes on from there."
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        note(f"afield: interrupted. {kept}")
        raise typer.Exit(_EXIT_INTERRUPTED) from None
    except Outage as outage:
        note(f"afield: stopped by an outage, with no score: {printable(str(outage)).rstrip('.')}. {kept}")
        raise typer.Exit(_EXIT_OUTAGE) from None


def progress(
    items: Iterable[Item], total: int, description: str, is_counted: Callable[[Item], bool] = lambda _: True
) -> Iterable[Item]:
    """Yield the items, with a progress bar if standard error is a terminal."""
    if not _stderr.is_terminal:  # Older versions of rich print a blank line even for a bar that is off.
        yield from items
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=_stderr, transient=True) as bar:
        task = bar.add_task(description.replace("[", r"\["), total=total)
        for item in items:
            if is_counted(item):
                bar.advance(task)
            yield item


def episode_progress(traces: Iterable["Trace"], total: int) -> Iterable["Trace"]:
    """Yield the traces, with a progress bar that counts only first tries."""
    return progress(traces, total, "playing", lambda trace: trace.trial == 1)


def print_table(table: "tables.ResultTable") -> None:
    """Print a table, unless it has no rows. No figure is ever cut or wrapped to fit the terminal."""
    if not table.rows:
        return
    drawn = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, heading in enumerate(table.headings):
        drawn.add_column(Text(printable(heading)), justify="right" if number else "left")
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row), style="bold" if row[0] == "all" else None)
    console = Console(highlight=False, width=_UNLIMITED_WIDTH)
    console.print(Text(f"\n{printable(table.title)}".rstrip(), "bold"), drawn)


def print_json(result: Mapping[str, Any]) -> None:
    """Print a result as one JSON object, with its format's version."""
    print(json.dumps({"version": 1, **result}, default=dict))


def exit_if_all_errors(result: Mapping[str, Any]) -> None:
    """Exit with status 1 if every episode of a run ended in an error."""
    if result["errors"] == result["episodes"]:
        raise typer.Exit(1)


def say(text: str) -> None:
    """Print a line of the results, with control characters escaped."""
    print(printable(text))


def warn(warnings: Iterable[str]) -> None:
    """Print each warning to standard error."""
    for warning in warnings:
        note(f"warning: {warning}")
