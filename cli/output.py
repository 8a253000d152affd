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

Thing = TypeVar("Thing")
_aside = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    _aside.print(printable(message))


def announce_compiling() -> None:
    """Say so, once, if numba finds a kernel missing from its cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, compiling: Any) -> None:
            if not self.said:
                self.said = True
                is_kept = compiling.data["dispatcher"].stats.cache_path
                when = "only the first time" if is_kept else "each time until NUMBA_CACHE_DIR names a folder"
                note(f"Compiling kernels. This takes up to half a minute, and {when}.")

        def on_end(self, _: Any) -> None: ...

    event.register("numba:compile", Announcer())


@contextmanager
def playing(out: Path | None) -> Iterator[None]:
    """What an agent prints is not a result. Ctrl-C and an outage stop the run, and say how to go on."""
    from ..agents.agent import Outage

    kept = f"The finished episodes are in {out}, and the same command goes on from there."
    if out is None:
        kept = "Without --out, no episode is kept."
    try:
        with redirect_stdout(sys.stderr):
            yield
    except KeyboardInterrupt:
        note(f"afield: interrupted. {kept}")
        raise typer.Exit(130) from None
    except Outage as outage:
        note(f"afield: stopped by an outage, with no score: {printable(str(outage)).rstrip('.')}. {kept}")
        raise typer.Exit(3) from None


def progress(
    things: Iterable[Thing], total: int, description: str, counts: Callable[[Thing], bool] = lambda _: True
) -> Iterable[Thing]:
    if not _aside.is_terminal:  # Older versions of rich print a blank line even for a bar that is off.
        yield from things
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=_aside, transient=True) as bar:
        task = bar.add_task(description.replace("[", r"\["), total=total)
        for thing in things:
            bar.advance(task, counts(thing))
            yield thing


def episode_progress(traces: Iterable["Trace"], total: int) -> Iterable["Trace"]:
    return progress(traces, total, "playing", lambda trace: trace.trial == 1)


def print_table(table: "tables.Table") -> None:
    """No figure is ever cut or wrapped to fit the terminal."""
    if not table.rows:
        return
    drawn = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for number, heading in enumerate(table.headings):
        drawn.add_column(Text(printable(heading)), justify="right" if number else "left")
    for row in table.rows:
        drawn.add_row(*(Text(printable(cell)) for cell in row), style="bold" if row[0] == "all" else None)
    console = Console(highlight=False, width=10_000)
    console.print(Text(f"\n{printable(table.title)}".rstrip(), "bold"), drawn)


def print_json(result: Mapping[str, Any]) -> None:
    print(json.dumps({"version": 1, **result}, default=dict))


def conclude(result: Mapping[str, Any]) -> None:
    """Of a run in which nothing could be played, the exit status says so."""
    if result["errors"] == result["episodes"]:
        raise typer.Exit(1)


def say(text: str) -> None:
    print(printable(text))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        note(f"warning: {warning}")
