"""`afield render`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..core.errors import InputError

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
    from ..evaluation.reports.tables import ResultTable
    from ..evaluation.traces.folder import read_traces
    from ..scenarios.files import load_scenarios
    from ..viewer import debugger
    from ..viewer import render as pictures
    from . import output

    output.announce_compiling()
    others = read_traces(other) if other else None
    if scenarios and not run:
        loaded = load_scenarios(scenarios)
        if episode is not None and episode >= len(loaded):
            raise InputError(f"{scenarios}: there is no scenario {episode}; the last is {len(loaded) - 1}")
        pictures.render(loaded if episode is None else loaded[episode], out)
    elif scenarios or not run:
        raise InputError("give either a run's folder or --scenarios")
    elif out.suffix.lower() != ".html":
        pictures.render(trace_at(run, episode or 0), out, beside=others)
    else:
        traces = enumerate(read_traces(run)) if episode is None else [(episode, trace_at(run, episode))]
        page = debugger.debugger(traces, others, debugger.DETAIL if detail is None else detail)
        pictures.save_page(page, out)
        causes = sum(page._causes[1:], page._causes[0]).most_common()
        rows = [[cause, *(str(counts[cause]) for counts in page._causes)] for cause, _ in causes]
        output.print_table(
            ResultTable("Causes", ["cause", *(str(path) for path in (run, other) if path)], rows)
        )
    output.note(f"Wrote {out}")


def trace_at(run: Path, episode: int) -> "Trace":
    from ..evaluation.traces.folder import read_traces

    for number, trace in enumerate(read_traces(run)):
        if number == episode:
            return trace
    raise InputError(f"{run}: there is no episode {episode}; the last is {number}")
