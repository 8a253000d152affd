"""A curriculum's rounds as one HTML page: its curves, and pictures of how the scenarios changed."""

import base64
import io
from collections.abc import Mapping, Sequence
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ..core.errors import PathLike
from ..envs.episode import Episode, PackedScenario
from ..envs.scenario import Scenario
from ..evaluation.reports.tables import ResultTable
from ..evaluation.reports.templates import save_text, template
from ..scenarios.curricula.curriculum import Curriculum
from ..training.curriculum_loop import PAGE
from ..training.curriculum_round import Round

_ROUNDS_SHOWN, _WIDEST = 4, 720
Curves = Mapping[str, Sequence[float | None]]


def round_table(rounds: Sequence[Round]) -> ResultTable:
    columns = {
        "won": [f"{one.success_rate:.0%}" for one in rounds],
        "witness steps": [f"{one.witness_length:.1f}" for one in rounds],
    }
    if rounds[-1].rung:
        columns["rung"] = [str(one.rung) for one in rounds]
    for name, shares in {**_origins(rounds), **_weak_shares(rounds)}.items():
        columns[name] = [f"{share:.0%}" for share in shares]
    rows = [[str(number), *cells] for number, cells in enumerate(zip(*columns.values(), strict=True), 1)]
    return ResultTable("", ["round", *columns], rows)


def write_page(curriculum: Curriculum, agent: str, rounds: Sequence[Round], folder: PathLike) -> None:
    lengths, rungs = [one.witness_length for one in rounds], [one.rung for one in rounds]
    charts = [
        _chart("Episodes won", {"": [one.success_rate for one in rounds]}),
        _chart("Steps in a scenario's witness", {"": lengths}, 10 * ceil(max(lengths) / 10 + 0.01)),
        _chart("Scenarios with a weak trait", _weak_shares(rounds)),
        _chart("Scenarios that were not fresh", _origins(rounds)),
        _chart("Rung", {"": rungs} if any(rungs) else {}, 2 * ceil(rungs[-1] / 2)),
    ]
    shown = {index + 1: rounds[index].examples for index in _spread(len(rounds), _ROUNDS_SHOWN)}
    page = template(__package__, "curriculum.html").render(
        curriculum=curriculum,
        agent=agent,
        rounds=rounds,
        distinct=len({name for one in rounds for name in one.ids}),
        findings=rounds[-1].findings(),
        charts=[chart for chart in charts if chart["curves"]],
        ticks=[index + 1 for index in _spread(len(rounds), 6)],
        shown=shown,
        picture=_picture,
        table=round_table(rounds),
    )
    save_text(page, Path(folder, PAGE))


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


def _picture(scenario: Scenario) -> str:
    image, file = Image.fromarray(Episode(PackedScenario(scenario)).draw()), io.BytesIO()
    image.thumbnail((_WIDEST, _WIDEST), Image.Resampling.LANCZOS)
    image.save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
