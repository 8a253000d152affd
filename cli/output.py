"""What the commands print. Results go to standard output, and all else to standard error."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from ..evaluation.runs import Run

Thing = TypeVar("Thing")
_aside = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(message: str) -> None:
    _aside.print(message)


def announce_compiling() -> None:
    """Say so, once, if numba finds a kernel missing from its cache."""
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        said = False

        def on_start(self, _: Any) -> None:
            if not self.said:
                self.said = True
                note("Compiling kernels. This takes up to half a minute, and only the first time.")

        def on_end(self, _: Any) -> None: ...

    event.register("numba:compile", Announcer())


def progress(things: Iterable[Thing], total: int, description: str) -> Iterable[Thing]:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=_aside, transient=True, disable=not _aside.is_terminal) as bar:
        yield from bar.track(things, total, description=description.replace("[", r"\["))


def report_errors(run: "Run") -> None:
    if errors := [(number, trace.error) for number, trace in enumerate(run.traces) if trace.error]:
        note(
            f"The agent raised an error in {len(errors)} episodes. In episode {errors[0][0]}: {errors[0][1]}"
        )


def print_results(run: "Run", out: Path | None) -> None:
    summary = run.summary()
    table = Table("task", box=SIMPLE_HEAD)
    for heading in ("episodes", "won", "success", "mean steps"):
        table.add_column(heading, justify="right")
    for task, row in [*summary["tasks"].items(), ("all", summary)]:
        figures = row["episodes"], row["successes"], f"{row['success_rate']:.1%}", f"{row['mean_steps']:.1f}"
        table.add_row(Text(task), *map(str, figures), style="bold" if row is summary else None)
    given = "with" if summary["sees_legal_actions"] else "without"
    access = (
        "privileged: it saw the hidden state"
        if summary["privileged"]
        else f"{given} the list of legal actions"
    )
    console = Console(markup=False, highlight=False, emoji=False)
    console.print(f"Agent: {summary['agent']} ({access})", table)
    if out:
        note(f"Traces are in {out / 'episodes.jsonl'}")
