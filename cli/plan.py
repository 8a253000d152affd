"""`afield plan`: solves a PDDL task."""

from pathlib import Path
from typing import Annotated

import typer


def plan(
    domain: Annotated[Path, typer.Argument(metavar="DOMAIN", help="A PDDL file.")],
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM", help="Another.")],
    optimal: Annotated[bool, typer.Option("--optimal", help="Find a cheapest plan.")] = False,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS", help="After which it gives up.")] = 30,
    memory_limit: Annotated[float, typer.Option(metavar="MB", help="Past which it gives up.")] = 4096,
) -> None:
    """Solve a PDDL task. Exits 0 with a plan, and 1 without."""
    from ..planners import planner
    from . import output

    result = planner.plan(domain, problem, optimal=optimal, time_limit=time_limit, memory_limit=memory_limit)
    output.warn(result.warnings)
    if result.status != "solved":
        output.say(f"; {result.status}: {result.reason}")
        raise typer.Exit(1)
    for action in result.actions:
        output.say(action)
    output.say(f"; cost = {result.cost}")
