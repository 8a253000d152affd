"""`afield compare`."""

from pathlib import Path
from typing import Annotated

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
    from ..evaluation.reports.tables import (
        Column,
        ResultTable,
        describe_agent,
        pairs_in,
        points,
        shown,
        success_columns,
        table,
    )
    from . import output

    found = comparing.compare(*runs)
    output.warn(found["warnings"])
    if as_json:
        output.print_json(found)
        return
    rows = {row["run"]: row for row in found["runs"]}
    for name, row in rows.items():
        output.say(f"{name}: {row['agent']} ({describe_agent(row)})")
    costs = {
        "steps": shown("mean_steps", ".1f"),
        "tokens": shown("mean_tokens", ",.0f"),
        "seconds": shown("mean_seconds", ".3f"),
    }
    columns = {"episodes": shown("episodes", "d")} | success_columns(rows) | costs
    output.print_table(table("Success against the cost of an episode", "run", rows, columns))
    differences: dict[str, Column] = {
        "points ahead": lambda row: points(row["difference"]),
        "pairs": lambda row: pairs_in(row["difference"]),
    }
    for row in found["runs"][1:]:
        parts = {f"{part['world']} {part['split']}": part for part in row["splits"]}
        parts = (parts if len(parts) > 1 else {}) | {"all": row}
        columns = {"success": shown("success_rate", ".1%")} | differences
        output.print_table(table(f"{row['run']} against {runs[0]}", "split", parts, columns))

    trained = found["trained_against_tested"]
    tasks = sorted({task for row in trained for task in row["tested_on"]})
    headings = ["tested on", *(", ".join(row["trained_on"]) for row in trained)]
    cells = [[task, *(shown(task, ".1%")(row["tested_on"]) for row in trained)] for task in tasks]
    output.print_table(ResultTable("Success by what each run was trained on", headings, cells))
    for cost in found["generalisability_cost"]:
        print()
        output.say(
            f"Generalisability cost of {cost['generalist']}: {100 * cost['cost']:+z.1f} points, "
            f"over {len(cost['tasks'])} task types"
        )
