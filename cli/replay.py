"""`afield replay`: checks that a run's traces play the same again, and confirms a suite's figure."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from . import options

if TYPE_CHECKING:
    from ..evaluation.running.confirmation import Confirmation


def replay(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")],
    as_json: options.AsJson = False,
) -> None:
    """Play every trace's actions again, name the first step that differs, and confirm a suite's figure."""
    from ..evaluation.running.confirmation import confirm
    from . import output

    confirmation = confirm(run)
    if as_json:
        output.print_json(_as_data(confirmation))
    else:
        _print(confirmation)
    if not confirmation.holds:
        raise typer.Exit(1)


def _as_data(confirmation: "Confirmation") -> dict[str, Any]:
    differences = [
        {"episode": episode, **difference._asdict()}
        for episode, difference in confirmation.differences.items()
    ]
    data: dict[str, Any] = {"episodes": confirmation.episodes, "differences": differences}
    figures = confirmation.figures
    if figures:
        data["suite"] = {key: figures["suite"][key] for key in ("name", "sha256", "problems")}
        if confirmation.holds:
            data["suite"] |= {key: figures[key] for key in ("success_rate", "interval")}
    return data


def _print(confirmation: "Confirmation") -> None:
    from ..evaluation.reports.suite_result import headline
    from . import output

    for episode, difference in confirmation.differences.items():
        output.say(f"Episode {episode}, {difference}")
    exact = confirmation.episodes - len(confirmation.differences)
    output.say(f"{exact} of {confirmation.episodes} episodes replay exactly.")
    if confirmation.figures:
        verdict = "Confirmed. " if confirmation.holds else ""
        output.say(verdict + headline(confirmation.figures))
