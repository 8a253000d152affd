"""`afield report`: works out a run's report from its folder, and prints it."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import InputError
from . import options


def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, finished or not.")],
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, the run's own folder.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Report on any run, from its traces."""
    from ..evaluation.reports.report import report_of
    from ..evaluation.traces.configuration import origin_of
    from ..evaluation.traces.folder import read_traces

    run_report = report_of(read_traces(run), origin_of(run))
    if out is None:
        out = run if run.is_dir() else run.parent
    try:
        run_report.save(out)
    except InputError as error:
        raise InputError(f"{error}; --out DIR saves the report elsewhere") from error
    print_report(run_report.summary(), out, as_json)


def print_report(figures: dict[str, Any], out: Path | None, as_json: bool) -> None:
    """Print a report's figures and warnings, and where it was saved. Exits if every episode was an error."""
    from . import output

    if as_json:
        output.print_json(figures)
    elif figures["suite"]:
        _print_suite_result(figures)
    else:
        _print_tables(figures)
    output.warn(figures["warnings"])
    if out:
        output.note(f"The report is {out / 'report.html'}")
    output.exit_if_all_errors(figures)


def _print_suite_result(figures: dict[str, Any]) -> None:
    from ..evaluation.reports import suite_result
    from . import output

    output.say(suite_result.headline(figures))
    for table in suite_result.suite_tables(figures):
        output.print_table(table)
    print()
    for heading, condition in suite_result.conditions(figures).items():
        output.say(f"{heading}: {condition}")


def _print_tables(figures: dict[str, Any]) -> None:
    from ..evaluation.reports import tables
    from . import output

    output.say(f"Agent: {figures['agent']} ({tables.describe_agent(figures)})")
    if figures["partial"]:
        output.say(tables.describe_partial(figures))
    for world_figures in figures["worlds"].values():
        output.say(world_figures["finding"])
    for world, world_figures in figures["worlds"].items():
        splits = world_figures["splits"]
        for table in (
            tables.success_table(splits),
            tables.cause_table(world_figures),
            tables.gap_table(splits),
            tables.interface_table(world_figures["interfaces"]),
            tables.difficulty_table(world_figures["difficulties"]),
            tables.hardness_table(world_figures["hardness"]),
            tables.detail_table(splits),
        ):
            output.print_table(table._replace(title=f"{world}: {table.title.lower()}"))
    print()
    output.say(tables.describe_overall(figures["overall"]))
