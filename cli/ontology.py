"""`afield ontology`: lists each world's domains and task types."""

from typing import Annotated

import typer

from ..core.errors import InputError
from ..core.registry import lookup
from . import from_options, options


def ontology(
    worlds: Annotated[list[str] | None, typer.Argument(metavar="WORLD", help="By default, all.")] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="content=FILE", help="Also list what a content file adds."),
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """List each world's domains, and their task types."""
    from ..scenarios.ontology import generated_worlds
    from ..scenarios.ontology import ontology as domains_of
    from . import output

    parameters = from_options.parse_settings(settings)
    if parameters.keys() - {"content"}:
        raise InputError("ontology takes only --set content=FILE")
    if parameters and not worlds:
        raise InputError(
            "name the world that the content is for, as in: afield ontology web --set content=FILE"
        )
    domains_by_world = {}
    for name in worlds or generated_worlds():
        world = lookup(name)
        if parameters and "content" not in world.load("generator").parameters_type.model_fields:
            raise InputError(f"the {world.name} world takes no content")
        domains_by_world[world.name] = domains_of(world.name, parameters)
    if as_json:
        output.print_json({"worlds": domains_by_world})
        return
    for name, domains in domains_by_world.items():
        output.say(name)
        for domain, tasks in domains.items():
            output.say(f"  {domain}: {', '.join(tasks)}")
