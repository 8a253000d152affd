"""The arguments that several commands share, and how they choose scenarios."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..core.errors import InputError
from ..core.registry import WORLDS

if TYPE_CHECKING:
    from ..envs.scenario import Scenario

Words = Annotated[
    list[str] | None, typer.Argument(metavar="[WORLD]", help="The world to generate scenarios of.")
]
Paths = Annotated[
    list[Path] | None,
    typer.Option(
        "--scenarios", metavar="PATH...", help="Files or folders to play instead of generated ones."
    ),
]
Split = Annotated[
    str | None,
    typer.Option(help="train, validation, instruction, task, environment (the default) or domain."),
]
Episodes = Annotated[int | None, typer.Option(min=1, help="By default 20, or all the given scenarios.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="A generator's parameter, such as rooms=3 or surprises=true."
    ),
]
AgentName = Annotated[
    str, typer.Option("--agent", help="planner, oracle, random, or your own as module:name.")
]
MaxSteps = Annotated[int | None, typer.Option(min=1, help="Instead of each scenario's own limit.")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="A folder for episodes.jsonl.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the results as one JSON object.")]


def choose(
    words: list[str] | None,
    paths: list[Path] | None,
    split: str | None,
    episodes: int | None,
    seed: int,
    settings: list[str] | None,
    default_world: str,
) -> tuple[Iterable["Scenario"], int]:
    """The scenarios that the arguments ask for, and how many they are. Generated ones are streamed."""
    from ..scenarios.files import load_scenarios
    from ..scenarios.generate import stream

    words = list(words or [])
    # An option takes one value, so the paths after the first of --scenarios arrive as arguments.
    name = words.pop(0).lower() if words and (not paths or words[0].lower() in WORLDS) else None
    if not paths:
        if words:
            raise InputError(f"unexpected argument {words[0]!r}; give files with --scenarios")
        count = episodes or 20
        return stream(
            name or default_world, split or "environment", count, seed, parameters_of(settings)
        ), count
    if split or settings:
        raise InputError("--split and --set are for generated scenarios, and do not go with --scenarios")
    chosen = [scenario for path in [*paths, *map(Path, words)] for scenario in load_scenarios(path)]
    if stranger := next((scenario for scenario in chosen if name not in (None, scenario.world)), None):
        raise InputError(f"scenario {stranger.id} is of the {stranger.world} world, not {name}")
    if episodes and episodes > len(chosen):
        raise InputError(f"--episodes is {episodes}, but there are only {len(chosen)} scenarios")
    return chosen[:episodes], episodes or len(chosen)


def parameters_of(settings: list[str] | None) -> dict[str, Any]:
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
