"""`afield generate`: writes new scenarios."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import InputError
from . import from_options, options


def generate(
    world: Annotated[str, typer.Argument(metavar="WORLD", help="The world to generate scenarios of.")],
    split: Annotated[
        str, typer.Option(help="train, validation, instruction, task, environment or domain.")
    ] = "train",
    count: Annotated[int, typer.Option(min=1, help="How many.")] = 10,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    hold_out: options.HoldOut = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="By default, standard output.")
    ] = None,
    pddl: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write domain.pddl and the problems here.")
    ] = None,
) -> None:
    """Write new scenarios as JSON Lines, or as PDDL files."""
    from ..scenarios.files import save_scenarios
    from ..scenarios.generate import stream_with_hold_outs
    from ..scenarios.holdouts import load_hold_outs
    from ..scenarios.pddl import save_pddl
    from . import output

    parameters = from_options.parse_settings(settings)
    hold_outs = load_hold_outs(hold_out, [world], parameters)
    scenarios = stream_with_hold_outs(hold_outs, world, split, count, seed, parameters)
    if out and pddl:
        raise InputError("give --out or --pddl, not both; the same seed gives the same scenarios")
    if pddl:
        save_pddl(output.progress(scenarios, count, "generating"), pddl)
        output.note(f"Wrote {count} problems and their domain to {pddl}")
    elif out is None:
        sys.stdout.writelines(json.dumps(scenario.to_dict()) + "\n" for scenario in scenarios)
    else:
        save_scenarios(output.progress(scenarios, count, "generating"), out)
        output.note(f"Wrote {count} scenarios to {out}")
