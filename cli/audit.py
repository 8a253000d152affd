"""`afield audit` and `afield ontology`: what the splits hold."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import InputError
from ..core.registry import is_world, lookup
from . import options

if TYPE_CHECKING:
    from ..scenarios.audit import Scenarios


def audit(
    first: Annotated[str, typer.Argument(metavar="FIRST", help="A file, a folder, or WORLD[:SPLIT].")],
    second: Annotated[
        str | None, typer.Argument(metavar="SECOND", help="The same. By default, the world's other splits.")
    ] = None,
    level: Annotated[str | None, typer.Option(help="What the second set is meant to hold out.")] = None,
    count: Annotated[int, typer.Option(min=1, help="Of each generated split.")] = 1000,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    as_json: options.AsJson = False,
) -> None:
    """Report how much of the second set is in the first. Exits 1 on a leak."""
    from ..scenarios import audit as auditing
    from ..scenarios.generate import stream_with_hold_outs
    from ..scenarios.holdouts import load_hold_outs
    from ..scenarios.splits import CUSTOM
    from . import output

    output.announce_compiling()
    held, parameters = load_hold_outs(hold_out), options.parameters_of(settings)

    def scenarios_of(word: str, other_than: str | None) -> "Scenarios":
        world, _, split = word.lower().partition(":")
        if not is_world(world):
            return Path(word)
        if split or not other_than:
            splits = [split or "train"]
        else:
            every = list(lookup(world).load("generator").splits)
            if held and held.apply_to(world):
                every.append(CUSTOM)
            splits = [one for one in every if one != other_than]
        streams = [stream_with_hold_outs(held, world, one, count, seed, parameters) for one in splits]
        return output.progress(chain(*streams), count * len(splits), "generating")

    world, _, split = first.lower().partition(":")
    if second is None and not is_world(world):
        if Path(first).exists():
            raise InputError(f"give a second set of scenarios to set against {first}")
        lookup(world)
    found = auditing.audit(
        scenarios_of(first, None),
        scenarios_of(second or world, split or "train"),
        level=level,
        hold_out=hold_out,
    )
    if as_json:
        output.print_json(found)
    else:
        _show(found)
    if found["leaks"]:
        raise typer.Exit(1)


def _show(found: dict[str, Any]) -> None:
    from ..evaluation.reports.tables import Column, ResultTable, shown, table
    from ..scenarios.audit import MEASURES, must_be_new
    from . import output

    splits = found["second"]
    sizes: dict[str, Column] = {
        "scenarios": shown("scenarios", "d"),
        "layouts": shown("layouts", "d"),
        "witness length": lambda row: shown("mean", ".1f")(row["witness_length"] or {}),
        "median": lambda row: shown("median", "g")(row["witness_length"] or {}),
        "most": lambda row: shown("most", "d")(row["witness_length"] or {}),
    }
    output.print_table(table("The sets", "set", {"(first)": found["first"]} | splits, sizes))
    rows = [
        [
            measure,
            *(
                shown(measure, "d")(own["overlap"]) + ("*" if measure in must_be_new(split) else " ")
                for split, own in splits.items()
            ),
        ]
        for measure in MEASURES
    ]
    output.print_table(
        ResultTable("Scenarios that share each with the first set (* must be 0)", ["", *splits], rows)
    )
    print()
    for name, own in ({"the first set": found["first"]} | splits).items():
        for leak in own["examples"]:
            output.say(f'Leak in {name}: the {leak["shares"]} of {leak["id"]}, "{leak["instruction"]}"')
    output.say(f"{found['leaks']} scenarios share what they must not.")


def ontology(
    worlds: Annotated[list[str] | None, typer.Argument(metavar="WORLD", help="By default, all.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """List each world's domains, and their task types."""
    from ..scenarios import ontology as places
    from . import output

    trees = {lookup(world).name: places.ontology(world) for world in worlds or places.generated_worlds()}
    if as_json:
        output.print_json({"worlds": trees})
        return
    for world, domains in trees.items():
        print(world, *(f"  {domain}: {', '.join(tasks)}" for domain, tasks in domains.items()), sep="\n")
