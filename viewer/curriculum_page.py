"""A curriculum's rounds as one HTML page: charts, pictures of how the scenarios changed, and a table."""

import base64
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..core.errors import PathLike
from ..envs import canvas
from ..envs.episode import Episode, PackedScenario
from ..envs.scenario import Scenario
from ..evaluation.reports.tables import ResultTable
from ..evaluation.reports.templates import save_text, template
from ..scenarios.curricula.curriculum import Curriculum
from ..training.curriculum_loop import PAGE
from ..training.curriculum_round import Example, Round

_MAX_PICTURED_ROUNDS = 4
_MAX_TICKS = 6
_ORIGIN_LABELS = {"replay": "replayed", "mutant": "mutants"}
Series = Mapping[str, Sequence[float]]
"""For each name, a value for each round."""


class _Chart(NamedTuple):
    """A line chart. A curve's points are each a round's number and a height from 0 to 1."""

    title: str
    curves: dict[str, list[tuple[int, float]]]
    labels: list[str]
    """The labels at the bottom, middle and top of the vertical axis."""


class _Picture(NamedTuple):
    """A picture as a `data:` URL, and its width in pixels."""

    url: str
    width: int


def round_table(rounds: Sequence[Round]) -> ResultTable:
    """Return a table with a row for each round: how it went, and what its scenarios were like."""
    columns = {"won": [_percent(round_.success_rate) for round_ in rounds]}
    if rounds[-1].errors_so_far:
        columns["errors"] = [f"{len(round_.errors)} of {round_.episodes}" for round_ in rounds]
    columns["witness steps"] = [f"{round_.witness_length:.1f}" for round_ in rounds]
    if rounds[-1].rung:
        columns["rung"] = [str(round_.rung) for round_ in rounds]
    for name, shares in {**_origin_shares(rounds), **_weak_trait_shares(rounds)}.items():
        columns[name] = [_percent(share) for share in shares]
    rows = [[str(number), *cells] for number, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    return ResultTable("", ["round", *columns], rows)


def write_page(curriculum: Curriculum, agent: str, rounds: Sequence[Round], folder: PathLike) -> None:
    """Write the page in a run's folder. Its template is curriculum.html."""
    pictured = _evenly_spaced(len(rounds), _MAX_PICTURED_ROUNDS)
    page = template(__package__, "curriculum.html").render(
        curriculum=curriculum,
        agent=agent,
        rounds=rounds,
        distinct=len({scenario_id for round_ in rounds for scenario_id in round_.ids}),
        findings=rounds[-1].findings(),
        first_error=next((error for round_ in rounds for error in round_.errors), ""),
        charts=_charts(rounds),
        ticks=[index + 1 for index in _evenly_spaced(len(rounds), _MAX_TICKS)],
        shown={index + 1: rounds[index].examples for index in pictured},
        picture=_picture_of,
        outcome=_outcome_of,
        table=round_table(rounds),
    )
    save_text(page, Path(folder, PAGE))


def _charts(rounds: Sequence[Round]) -> list[_Chart]:
    lengths = [round_.witness_length for round_ in rounds]
    rungs = [round_.rung for round_ in rounds]
    top_length = 10 * ceil(max(lengths) / 10 + 0.01)  # The next multiple of ten, with a little room above.
    charts = [
        _chart("Episodes won", _outcome_shares(rounds)),
        _chart("Steps in a scenario's witness", {"": lengths}, top_length),
        _chart("Scenarios with a weak trait", _weak_trait_shares(rounds)),
        _chart("Scenarios that were not fresh", _origin_shares(rounds)),
    ]
    if any(rungs):
        top_rung = 2 * ceil(rungs[-1] / 2)  # Even, so that the middle label is a whole number.
        charts.append(_chart("Rung", {"": rungs}, top_rung))
    return [chart for chart in charts if chart.curves]


def _outcome_shares(rounds: Sequence[Round]) -> Series:
    """Return the share of episodes that were won and, if there were errors, the share of those."""
    won = [round_.success_rate for round_ in rounds]
    if not rounds[-1].errors_so_far:
        return {"": won}
    return {"won": won, "ended in an error": [len(round_.errors) / round_.episodes for round_ in rounds]}


def _weak_trait_shares(rounds: Sequence[Round]) -> Series:
    """Return the share of scenarios with each trait that the agent is weak at by the last round."""
    shares = {}
    for weakness in rounds[-1].weaknesses:
        trait = weakness.trait
        shares[f"{trait.kind}: {trait.value}"] = [round_.share_with(trait) for round_ in rounds]
    return shares


def _origin_shares(rounds: Sequence[Round]) -> Series:
    """Return the shares of scenarios that were replayed and that were mutated, if any were."""
    shares = {}
    for origin, label in _ORIGIN_LABELS.items():
        values = [round_.share_from(origin) for round_ in rounds]
        if any(values):
            shares[label] = values
    return shares


def _chart(title: str, series: Series, top: int | None = None) -> _Chart:
    """Return a chart whose vertical axis runs from 0 to `top` or, if `top` is None, from 0% to 100%."""
    labels = ["0%", "50%", "100%"] if top is None else ["0", f"{top / 2:g}", str(top)]
    scale = top or 1
    curves = {}
    for name, values in series.items():
        curves[name] = [(number, value / scale) for number, value in enumerate(values, 1)]
    return _Chart(title, curves, labels)


def _evenly_spaced(count: int, max_indices: int) -> list[int]:
    """Return up to `max_indices` indices, evenly spaced from 0 to `count - 1`."""
    return sorted(set(np.linspace(0, count - 1, max_indices).round().astype(int).tolist()))


def _percent(share: float) -> str:
    """Return a share in whole percent. Only none is 0%, and only all is 100%."""
    if 0 < share < 1:
        share = min(max(share, 0.01), 0.99)
    return f"{share:.0%}"


def _outcome_of(example: Example) -> str:
    """Say how the agent did on a scenario."""
    if example.errors == example.episodes:
        return "Ended in an error"
    if example.episodes == 1:
        return "Won" if example.wins else "Lost"
    won = f"Won {example.wins} of {example.episodes}"
    return f"{won}, and {example.errors} ended in an error" if example.errors else won


def _picture_of(scenario: Scenario) -> _Picture:
    """Draw a scenario's start at full size, since its labels cannot be read if it is shrunk."""
    episode = Episode(PackedScenario(scenario))
    pixels = canvas.trimmed(episode.packed.world.draw(scenario, episode.arrays, "", ""))
    return _Picture(f"data:image/png;base64,{base64.b64encode(canvas.png(pixels)).decode()}", pixels.shape[1])
