"""A curriculum's rounds as one HTML page: its curves, and pictures of how the scenarios changed."""

import base64
import io
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image

from ..core.errors import PathLike, reading
from ..envs.episode import Episode, Packed
from ..envs.scenario import Scenario
from ..evaluation.tables import Table
from ..evaluation.teaching import Round, findings
from ..evaluation.templates import template
from ..scenarios.curricula.curriculum import Curriculum

PAGE = "curriculum.html"
_ROUNDS_SHOWN, _PICTURES, _WIDEST = 4, 3, 720
Curves = Mapping[str, Sequence[float | None]]


def round_table(rounds: Sequence[Round]) -> Table:
    columns = {
        "won": ["error" if one.success_rate is None else f"{one.success_rate:.0%}" for one in rounds],
        "witness steps": [f"{one.witness_length:.1f}" for one in rounds],
    }
    if rounds[-1].rung:
        columns["rung"] = [str(one.rung) for one in rounds]
    for name, shares in {**_origins(rounds), **_weak_shares(rounds)}.items():
        columns[name] = [f"{share:.0%}" for share in shares]
    rows = [[str(number), *cells] for number, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    return Table("", ["round", *columns], rows)


def write_page(curriculum: Curriculum, agent: str, rounds: Sequence[Round], folder: PathLike) -> None:
    lengths = [one.witness_length for one in rounds]
    charts = [
        _chart("Episodes won", {"": [one.success_rate for one in rounds]}),
        _chart("Steps in a scenario's witness", {"": lengths}, 10 * ceil(max(lengths) / 10 + 0.01)),
        _chart("Scenarios with a weak trait", _weak_shares(rounds)),
        _chart("Scenarios that were not fresh", _origins(rounds)),
        _chart(
            "Rung", {"": [one.rung for one in rounds]} if rounds[-1].rung else {}, rounds[-1].rung + 1 & ~1
        ),
    ]
    shown = {index + 1: _examples(rounds[index]) for index in _spread(len(rounds), _ROUNDS_SHOWN)}
    page = template(__package__, "curriculum.html").render(
        curriculum=curriculum,
        agent=agent,
        rounds=rounds,
        distinct=len({scenario.id for one in rounds for scenario in one.scenarios}),
        findings=findings(rounds[-1]),
        charts=[chart for chart in charts if chart["curves"]],
        ticks=[index + 1 for index in _spread(len(rounds), 6)],
        shown=shown,
        table=round_table(rounds),
    )
    with reading(path := Path(folder).expanduser() / PAGE):
        path.write_text(page, encoding="utf-8", errors="replace")


def _weak_shares(rounds: Sequence[Round]) -> dict[str, list[float]]:
    traits = [weakness.trait for weakness in rounds[-1].weaknesses]
    return {f"{trait.kind}: {trait.value}": [one.share_with(trait) for one in rounds] for trait in traits}


def _origins(rounds: Sequence[Round]) -> dict[str, list[float]]:
    names = {"replay": "replayed", "mutant": "mutants"}
    shares = {name: [one.share_from(origin) for one in rounds] for origin, name in names.items()}
    return {name: values for name, values in shares.items() if any(values)}


def _chart(title: str, curves: Curves, top: int | None = None) -> dict[str, Any]:
    """A point is a round and a height from 0 to 1. Without a top, the values are shares."""
    points = {
        name: [(number, value / (top or 1)) for number, value in enumerate(values, 1) if value is not None]
        for name, values in curves.items()
    }
    labels = ["0%", "50%", "100%"] if top is None else ["0", f"{top / 2:g}", str(top)]
    return {"title": title, "curves": points, "labels": labels}


def _spread(count: int, most: int) -> list[int]:
    """A few indices, evenly from the first to the last."""
    return sorted(set(np.linspace(0, count - 1, most).round().astype(int).tolist()))


def _examples(played: Round) -> list[dict[str, Any]]:
    """The middle one of each third by witness length, so that they stand for the round."""
    ordered = sorted(played.scenarios, key=lambda scenario: len(scenario.witness))
    examples = []
    for index in sorted({int((part + 0.5) / _PICTURES * len(ordered)) for part in range(_PICTURES)}):
        wins = [won for name, won in played.outcomes if name == ordered[index].id]
        rate = fmean(wins) if wins else None
        examples.append({"scenario": ordered[index], "picture": _picture(ordered[index]), "rate": rate})
    return examples


def _picture(scenario: Scenario) -> str:
    image, file = Image.fromarray(Episode(Packed(scenario)).draw()), io.BytesIO()
    image.thumbnail((_WIDEST, _WIDEST), Image.Resampling.LANCZOS)
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
