"""The commands and their arguments. Each imports its work when it runs, so that `--help` is quick."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.errors import InputError
from ..core.registry import WORLDS

app = typer.Typer(
    help="Does your agent still work somewhere it has never been?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A generator's parameter, such as rooms=3 or preset=alfworld."
    ),
]


@app.command()
def run(
    world: Annotated[
        list[str] | None, typer.Argument(metavar="[WORLD]", help="The world to generate scenarios of.")
    ] = None,
    scenarios: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH...", help="Files or folders to play instead of generated ones."),
    ] = None,
    agent: Annotated[
        str, typer.Option(help="planner, oracle, random, or your own as module:Class.")
    ] = "planner",
    split: Annotated[str | None, typer.Option(help="train, validation or environment (the default).")] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, help="By default 20, or all the given scenarios.")
    ] = None,
    seed: Seed = 0,
    max_steps: Annotated[
        int | None, typer.Option(min=1, help="Instead of each scenario's own limit.")
    ] = None,
    settings: Settings = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for episodes.jsonl.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the results as one JSON object.")] = False,
) -> None:
    """Run an agent, and print how it did."""
    from ..evaluation import runs
    from ..scenarios.files import load_scenarios
    from ..scenarios.generate import stream
    from . import output

    output.announce_compiling()
    words = list(world or [])
    # An option takes one value, so the paths after the first of --scenarios arrive as arguments.
    name = words.pop(0).lower() if words and (not scenarios or words[0].lower() in WORLDS) else None
    if not scenarios:
        if words:
            raise InputError(f"unexpected argument {words[0]!r}; give files with --scenarios")
        made = stream(
            name or "household", split or "environment", episodes or 20, seed, _parameters(settings)
        )
        chosen = list(made)
    elif split or settings:
        raise InputError("--split and --set are for generated scenarios, and do not go with --scenarios")
    else:
        chosen = [scenario for path in [*scenarios, *map(Path, words)] for scenario in load_scenarios(path)]
        if stranger := next((scenario for scenario in chosen if name not in (None, scenario.world)), None):
            raise InputError(f"scenario {stranger.id} is of the {stranger.world} world, not {name}")
        if episodes and episodes > len(chosen):
            raise InputError(f"--episodes is {episodes}, but there are only {len(chosen)} scenarios")
        chosen = chosen[:episodes]

    if ":" in agent:
        sys.path.append(str(Path.cwd()))
    with redirect_stdout(sys.stderr):  # Whatever an agent prints is not a result.
        result = runs.Run(
            list(output.progress(runs.episodes(agent, chosen, out, seed, max_steps), len(chosen), agent))
        )
    output.report_errors(result)
    if as_json:
        print(json.dumps(result.summary()))
    else:
        output.print_results(result, out)
    if all(trace.error for trace in result.traces):
        raise typer.Exit(1)


@app.command()
def generate(
    world: Annotated[str, typer.Argument(metavar="WORLD")],
    split: Annotated[str, typer.Option(help="train, validation or environment.")] = "train",
    count: Annotated[int, typer.Option(min=1)] = 10,
    seed: Seed = 0,
    settings: Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE.jsonl", help="By default, standard output.")
    ] = None,
    pddl: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write domain.pddl and the problems here.")
    ] = None,
) -> None:
    """Write new scenarios as JSON Lines, or as PDDL files."""
    from ..scenarios.files import save_scenarios
    from ..scenarios.generate import stream
    from ..scenarios.pddl import save_pddl
    from . import output

    made = stream(world, split, count, seed, _parameters(settings))
    if out and pddl:
        raise InputError("give --out or --pddl, not both; the same seed gives the same scenarios")
    if pddl:
        save_pddl(output.progress(made, count, "generating"), pddl)
        output.note(f"Wrote {count} problems and their domain to {pddl}")
    elif out is None:
        sys.stdout.writelines(json.dumps(scenario.to_dict()) + "\n" for scenario in made)
    else:
        save_scenarios(output.progress(made, count, "generating"), out)
        output.note(f"Wrote {count} scenarios to {out}")


@app.command()
def plan(
    domain: Annotated[Path, typer.Argument(metavar="DOMAIN")],
    problem: Annotated[Path, typer.Argument(metavar="PROBLEM")],
    optimal: Annotated[bool, typer.Option("--optimal", help="Find a cheapest plan.")] = False,
    time_limit: Annotated[float, typer.Option(metavar="SECONDS")] = 30,
    memory_limit: Annotated[float, typer.Option(metavar="MB")] = 4096,
) -> None:
    """Solve a PDDL task. Exits 0 with a plan, and 1 without."""
    from ..planners import planner
    from . import output

    output.announce_compiling()
    result = planner.plan(domain, problem, optimal, time_limit, memory_limit)
    for warning in result.warnings:
        output.note(f"warning: {warning}")
    if result.status != "solved":
        print(f"; {result.status}: {result.reason}")
        raise typer.Exit(1)
    print(*result.actions, f"; cost = {result.cost}", sep="\n")


@app.command()
def render(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .gif of the episode, or a .png of its end.")],
    episode: Annotated[int, typer.Option(min=0, help="Counted from 0.")] = 0,
) -> None:
    """Draw an episode of a run."""
    from ..evaluation.runs import load_run
    from ..viewer import pictures
    from . import output

    output.announce_compiling()
    traces = load_run(run).traces
    if episode >= len(traces):
        raise InputError(f"{run}: there is no episode {episode}; the last is {len(traces) - 1}")
    pictures.render(traces[episode], out)
    output.note(f"Wrote {out}")


def _parameters(settings: list[str] | None) -> dict[str, Any]:
    """The parameters' model reads numbers from strings, so only lists and `none` are told apart here."""
    parameters: dict[str, Any] = {}
    for setting in settings or ():
        key, equals, text = setting.lower().partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}")
        values = [value.strip(" \"'") for value in text.strip("[]() ").split(",")]
        parameters[key.strip()] = (
            values if len(values) > 1 else None if values[0] in ("none", "null") else values[0]
        )
    return parameters


def main() -> None:
    try:
        app(prog_name="afield")
    except InputError as error:
        print(f"afield: {error}", file=sys.stderr)
        sys.exit(2)
