"""`afield compare`: prints several runs side by side.

docs/evaluation.md describes the keys of a comparison. A generalist is a run that was trained on several task
types, and a specialist is a run that was trained on only some of those. The generalisability cost is how much
less often the generalist wins than the specialists do on their own task types.
"""

from pathlib import Path
from typing import Annotated, Any

import typer

from . import options


def compare(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN", help="Two or more, each set against the first.")
    ],
    as_json: options.AsJson = False,
) -> None:
    """Compare runs: success against cost, paired differences, and generalists against specialists."""
    from ..evaluation.reports import compare as comparing
    from . import output

    comparison = comparing.compare(*runs)
    output.warn(comparison["warnings"])
    if as_json:
        output.print_json(comparison)
        return
    baseline, *others = comparison["runs"]
    _print_success_and_cost(comparison["runs"])
    for run in others:
        _print_differences(run, baseline["run"])
    _print_trained_against_tested(comparison["trained_against_tested"])
    for cost in comparison["generalisability_cost"]:
        print()
        output.say(
            f"Generalisability cost of {cost['generalist']}: {100 * cost['cost']:+z.1f} points, "
            f"over {len(cost['tasks'])} task types"
        )


def _print_success_and_cost(runs: list[dict[str, Any]]) -> None:
    from ..evaluation.reports.tables import column, describe_agent, make_table, success_columns
    from . import output

    rows = {run["run"]: run for run in runs}
    for name, run in rows.items():
        output.say(f"{name}: {run['agent']} ({describe_agent(run)})")
    columns = {
        "episodes": column("episodes", spec="d"),
        **success_columns(rows),
        "steps": column("mean_steps", spec=".1f"),
        "tokens": column("mean_tokens", spec=",.0f"),
        "seconds": column("mean_seconds", spec=".3f"),
    }
    output.print_table(make_table("Success against the cost of an episode", "run", rows, columns))


def _print_differences(run: dict[str, Any], baseline_name: str) -> None:
    from ..evaluation.reports.tables import Column, column, format_gap, format_pairs, make_table
    from . import output

    rows = {}
    if len(run["splits"]) > 1:  # A single split's row would only repeat the whole.
        rows = {f"{split['world']} {split['split']}": split for split in run["splits"]}
    rows["all"] = run
    columns: dict[str, Column] = {
        "success": column("success_rate", spec=".1%"),
        "points ahead": lambda row: format_gap(row["difference"]),
        "pairs": lambda row: format_pairs(row["difference"]),
    }
    output.print_table(make_table(f"{run['run']} against {baseline_name}", "split", rows, columns))


def _print_trained_against_tested(runs: list[dict[str, Any]]) -> None:
    from ..evaluation.reports.tables import ResultTable, format_figure
    from . import output

    tasks = sorted({task for run in runs for task in run["tested_on"]})
    headings = ["tested on", *(", ".join(run["trained_on"]) for run in runs)]
    rows = [[task, *(format_figure(run, "tested_on", task, spec=".1%") for run in runs)] for task in tasks]
    output.print_table(ResultTable("Success by what each run was trained on", headings, rows))
