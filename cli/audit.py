"""`afield audit`: reports what two sets of scenarios share."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from ..core.errors import InputError
from ..core.registry import is_world, lookup
from . import from_options, options

if TYPE_CHECKING:
    from ..scenarios.audit import Scenarios
    from ..scenarios.holdouts import HoldOuts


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
    from ..scenarios.holdouts import load_hold_outs
    from . import output

    world, split = _world_and_split(first)
    parameters = from_options.parse_settings(settings)
    named_worlds = [name for name in (world, _world_and_split(second or first)[0]) if is_world(name)]
    hold_outs = load_hold_outs(hold_out, named_worlds, parameters)
    generation = _Generation(hold_outs, count, seed, parameters)
    if second is None and not is_world(world):
        if Path(first).exists():
            raise InputError(f"give a second set of scenarios to set against {first}")
        lookup(world)  # This raises an error that suggests the nearest world's name.
    first_set = _scenarios_named(first, generation)
    second_set = _scenarios_named(second or world, generation, other_than=split or "train")
    results = auditing.audit(first_set, second_set, level=level, hold_out=hold_outs)
    if as_json:
        output.print_json(results)
    else:
        _print_sizes(results)
        _print_overlaps(results)
        _print_leaks(results)
    if results["leaks"]:
        raise typer.Exit(1)


class _Generation(NamedTuple):
    """How to generate the scenarios of a split."""

    hold_outs: "HoldOuts | None"
    per_split: int
    seed: int
    parameters: dict[str, Any]


def _world_and_split(argument: str) -> tuple[str, str]:
    world, _, split = argument.lower().partition(":")
    return world, split


def _scenarios_named(argument: str, generation: _Generation, other_than: str | None = None) -> "Scenarios":
    """Return the path that an argument names, or the scenarios of its WORLD[:SPLIT].

    A world alone means its train split or, given `other_than`, every split but that one.
    """
    from ..scenarios.generate import stream_with_hold_outs
    from ..scenarios.splits import CUSTOM
    from . import output

    world, split = _world_and_split(argument)
    if not is_world(world):
        return Path(argument)
    hold_outs, count, seed, parameters = generation
    if split or other_than is None:
        splits = [split or "train"]
    else:
        splits = list(lookup(world).load("generator").splits)
        if hold_outs and hold_outs.apply_to(world):
            splits.append(CUSTOM)
        splits = [name for name in splits if name != other_than]
    streams = [stream_with_hold_outs(hold_outs, world, name, count, seed, parameters) for name in splits]
    return output.progress(chain(*streams), count * len(splits), "generating")


def _print_sizes(results: dict[str, Any]) -> None:
    from ..evaluation.reports.tables import column, make_table
    from . import output

    columns = {
        "scenarios": column("scenarios", spec="d"),
        "layouts": column("layouts", spec="d"),
        "witness length": column("witness_length", "mean", spec=".1f"),
        "median": column("witness_length", "median", spec="g"),
        "most": column("witness_length", "most", spec="d"),
    }
    sets = {"(first)": results["first"], **results["second"]}
    output.print_table(make_table("The sets", "set", sets, columns))


def _print_overlaps(results: dict[str, Any]) -> None:
    from ..evaluation.reports.tables import ResultTable, format_figure
    from ..scenarios.audit import MEASURES, must_be_new
    from . import output

    rows = []
    for measure in MEASURES:
        row = [measure]
        for split, figures in results["second"].items():
            mark = "*" if measure in must_be_new(split) else " "
            row.append(format_figure(figures, "overlap", measure, spec="d") + mark)
        rows.append(row)
    title = "Scenarios that share each with the first set (* must be 0)"
    output.print_table(ResultTable(title, ["", *results["second"]], rows))


def _print_leaks(results: dict[str, Any]) -> None:
    from . import output

    print()
    sets = {"the first set": results["first"], **results["second"]}
    for name, figures in sets.items():
        for leak in figures["examples"]:
            output.say(f'Leak in {name}: the {leak["shares"]} of {leak["id"]}, "{leak["instruction"]}"')
    output.say(f"{results['leaks']} scenarios share what they must not.")
