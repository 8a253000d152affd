"""`afield render`: draws a run, an episode or some scenarios."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError
from . import from_options

if TYPE_CHECKING:
    from ..evaluation.traces.trace import Trace


def render(
    out: Annotated[
        Path,
        typer.Option(metavar="FILE", help="The debugger as .html, an episode as .gif, or its end as .png."),
    ],
    run: Annotated[Path | None, typer.Argument(metavar="RUN", help="A run's folder.")] = None,
    other: Annotated[Path | None, typer.Argument(metavar="OTHER", help="A run to show beside it.")] = None,
    episode: Annotated[
        int | None, typer.Option(min=0, help="Counted from 0. By default all for .html, and otherwise 0.")
    ] = None,
    detail: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="STEPS", help="That get pictures and distances in .html; by default 2,000."
        ),
    ] = None,
    scenarios: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Instead of a run: a contact sheet of these, as .png.")
    ] = None,
) -> None:
    """Draw a run, an episode or some scenarios."""
    from ..evaluation.traces.folder import read_traces
    from ..viewer.render import render as render_to_file
    from . import output

    if scenarios and not run:
        _render_scenarios(scenarios, episode, out)
    elif scenarios or not run:
        raise InputError("give either a run's folder or --scenarios")
    elif out.suffix.lower() == ".html":
        _render_debugger(run, other, episode, detail, out)
    else:
        beside = read_traces(other) if other else None
        render_to_file(from_options.trace_at(run, episode or 0), out, beside=beside)
    output.note(f"Wrote {out}")


def _render_scenarios(path: Path, number: int | None, out: Path) -> None:
    """Draw the scenarios of a file or folder, or only the one with this number."""
    from ..scenarios.files import load_scenarios
    from ..viewer.render import render as render_to_file

    scenarios = load_scenarios(path)
    if number is not None:
        if number >= len(scenarios):
            raise InputError(f"{path}: there is no scenario {number}; the last is {len(scenarios) - 1}")
        scenarios = [scenarios[number]]
    render_to_file(scenarios, out)


def _render_debugger(
    run: Path, other: Path | None, episode: int | None, detail: int | None, out: Path
) -> None:
    """Write the debugger's page, and print how many episodes had each cause."""
    from ..evaluation.reports.tables import ResultTable
    from ..evaluation.traces.folder import read_traces
    from ..viewer.debugger.offline import DEFAULT_DETAIL, ShownRun, debugger_page, save_page
    from . import output

    traces: Iterable[tuple[int, Trace]]
    if episode is None:
        traces = enumerate(read_traces(run))
    else:
        traces = [(episode, from_options.trace_at(run, episode))]
    runs = [ShownRun(traces, run)]
    if other:
        runs.append(ShownRun(enumerate(read_traces(other)), other))
    page = debugger_page(
        runs, DEFAULT_DETAIL if detail is None else detail, out, is_excerpt=episode is not None
    )
    save_page(page, out)

    totals = sum(page.causes, Counter[str]())
    rows = [[cause, *(str(counts[cause]) for counts in page.causes)] for cause, _ in totals.most_common()]
    run_names = [str(path) for path in (run, other) if path]
    output.print_table(ResultTable("Causes", ["cause", *run_names], rows))
