"""`afield ontology`: lists each world's domains and task types."""

from typing import Annotated

import typer

from ..core.registry import lookup
from . import options


def ontology(
    worlds: Annotated[list[str] | None, typer.Argument(metavar="WORLD", help="By default, all.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List each world's domains, and their task types."""
    from ..scenarios.ontology import generated_worlds
    from ..scenarios.ontology import ontology as domains_of
    from . import output

    domains_by_world = {lookup(world).name: domains_of(world) for world in worlds or generated_worlds()}
    if as_json:
        output.print_json({"worlds": domains_by_world})
        return
    for world, domains in domains_by_world.items():
        output.say(world)
        for domain, tasks in domains.items():
            output.say(f"  {domain}: {', '.join(tasks)}")
