"""Each metric, as a question to the ledger. docs/evaluation.md defines them in words."""

from statistics import fmean, pstdev
from typing import Any

from .episode_table import EpisodeTable, Part
from .intervals import ClusteredSample, Estimate, newcombe_interval, paired_t_interval, wilson_interval

_COUNTS = {
    "episodes": "COUNT(*)",
    "successes": "SUM(won)",
    "errors": "SUM(errors)",
    "unwinnable": "SUM(unwinnable)",
    "with_surprises": "SUM(surprised)",
    "success_rate": "AVG(won)",
    "success_without_errors": "AVG(CASE WHEN NOT errors THEN won END)",
    "success_within_trials": "AVG(eventually)",
    "most_trials": "MAX(tries)",
    "mean_score": "AVG(score)",
    "mean_steps": "AVG(steps)",
    "mean_tokens": "SUM(tokens) * 1.0 / COUNT(*)",
}
_DETAILS = {
    "layouts": "COUNT(DISTINCT layout)",
    "mean_progress": "AVG(progress)",
    "mean_path_length": "AVG(path)",
    "mean_witness_length": "AVG(witness)",
    "step_success_rate": "SUM(nearer) / SUM(judged)",
    "exploration_rate": "SUM(exploring) / SUM(judged)",
    "steps_judged_exactly": "SUM(exact) / SUM(judged)",
    "weighted_success": "AVG(won) * IFNULL(AVG(efficiency), CASE WHEN NOT MAX(won) THEN 0 END)",
    "shortest_is_exact": "AVG(shortest_is_exact)",
    "refusal_rate": "TOTAL(refused) / SUM(steps * NOT errors)",
    "mean_questions": "AVG(questions)",
    "mean_seconds": "AVG(seconds)",
}
_BINS = 10


def counts(episode_table: EpisodeTable, part: Part) -> dict[str, Any]:
    """The figures that no clock and no expert bears on."""
    return _ask_for(_COUNTS, episode_table, part)


def figures(episode_table: EpisodeTable, part: Part) -> dict[str, Any]:
    found = _ask_for(_COUNTS | _DETAILS, episode_table, part)
    found["interval"] = wilson_interval(_sample(episode_table, _EVERY, part=part))["interval"]
    played = _sample(episode_table, _WITHOUT_ERRORS, part=part)
    found["interval_without_errors"] = wilson_interval(played)["interval"] if played else None
    return found | {"calibration": calibration(episode_table, part)}


def _ask_for(formulas: dict[str, str], episode_table: EpisodeTable, part: Part) -> dict[str, Any]:
    row = episode_table.ask(f"SELECT {', '.join(formulas.values())} FROM {{part}}", part=part).fetchone()
    return dict(zip(formulas, row, strict=True))


def calibration(episode_table: EpisodeTable, part: Part) -> dict[str, Any] | None:
    bins = episode_table.ask(
        f"""SELECT COUNT(*), AVG(confidence), AVG(won), SUM((confidence - won) * (confidence - won))
        FROM {{part}} WHERE confidence NOT NULL
        GROUP BY MIN(CAST(confidence * {_BINS} + 1e-9 AS INTEGER), {_BINS - 1}) ORDER BY 2""",
        part=part,
    ).fetchall()
    if not (total := sum(count for count, *_ in bins)):
        return None
    return {
        "episodes": total,
        "error": sum(count * abs(stated - won) for count, stated, won, _ in bins) / total,
        "brier": sum(squares for *_, squares in bins) / total,
        "bins": [dict(zip(("episodes", "confidence", "success_rate"), row[:3], strict=True)) for row in bins],
    }


def overall(episode_table: EpisodeTable, part: Part) -> dict[str, Any]:
    """Each task type of each world counts once, however many episodes it has."""
    rows = episode_table.ask(
        "SELECT AVG(won), COUNT(*), world, task FROM {part} GROUP BY world, task",
        part=part,
    ).fetchall()
    rates = [row[0] for row in rows]
    worst = min(rows, key=lambda row: (row[0], -row[1]))
    return {
        "score": fmean(rates),
        "deviation": pstdev(rates),
        "tasks": len(rows),
        "worst": dict(zip(("success_rate", "episodes", "world", "task"), worst, strict=True)),
    }


# Each of these gives a layout, an id, a weight and a value for each episode or pair.
_EVERY = "SELECT layout, scenario AS id, 1 AS weight, won AS value FROM {part}"
_WITHOUT_ERRORS = "SELECT layout, scenario AS id, 1 AS weight, won AS value FROM {part} WHERE NOT errors"
_PAIRS = """
WITH one AS (SELECT KEY, MIN(layout) AS layout, AVG(won) AS won FROM {first} GROUP BY 1),
    other AS (SELECT KEY, MIN(layout) AS layout, AVG(won) AS won FROM {second} GROUP BY 1)
SELECT SIDE.layout, KEY AS id, 1 AS weight, one.won - other.won AS value FROM one JOIN other USING (KEY)"""
_MATCHED = """
WITH own AS (SELECT band, COUNT(won) AS size FROM {part} GROUP BY band),
    other AS (SELECT band, COUNT(won) AS size FROM {other} GROUP BY band)
SELECT layout, scenario AS id, MIN(own.size, other.size) * 1.0 / own.size AS weight, won AS value
FROM {part} JOIN own USING (band) JOIN other USING (band) WHERE other.size"""


def _sample(episode_table: EpisodeTable, values: str, **parts: Part) -> ClusteredSample:
    """Within a single layout, all that can be resampled is its scenarios."""
    query = f"""
    WITH layouts (size, weight, total) AS (
        SELECT COUNT(*), SUM(weight), SUM(weight * value) FROM ({values}) GROUP BY UNIT
    ) SELECT *, COUNT(*) FROM layouts GROUP BY size, weight, total"""
    sample = ClusteredSample(episode_table.ask(query.replace("UNIT", "layout"), **parts))
    return (
        ClusteredSample(episode_table.ask(query.replace("UNIT", "id"), **parts))
        if sample.layouts == 1
        else sample
    )


def paired_gap(episode_table: EpisodeTable, first: Part, second: Part, key: str) -> Estimate | None:
    """Over the episodes that share a key. Of the two sides' layouts, those that give the wider interval."""
    samples = (
        _sample(episode_table, _PAIRS.replace("KEY", key).replace("SIDE", side), first=first, second=second)
        for side in ("one", "other")
    )
    estimates = [paired_t_interval(sample) for sample in samples if sample]
    return max(estimates, key=lambda one: one["interval"][1] - one["interval"][0], default=None)


def gap(episode_table: EpisodeTable, first: Part, second: Part, key: str) -> dict[str, Any] | None:
    """The first's success less the second's: paired where most episodes have a partner."""
    one, other = (_sample(episode_table, _EVERY, part=part) for part in (first, second))
    if not (one and other):
        return None
    fewer = min(
        episode_table.ask("SELECT COUNT(DISTINCT scenario) FROM {part}", part=part).fetchone()[0]
        for part in (first, second)
    )
    if (paired := paired_gap(episode_table, first, second, key)) and 2 * paired["count"] > fewer:
        return {**paired, "paired": True}
    return {**newcombe_interval(one, other), "paired": False}


def matched_gap(episode_table: EpisodeTable, first: Part, second: Part) -> Estimate | None:
    """Both sides weighted to the witness lengths that they have in common."""
    one, other = (
        _sample(episode_table, _MATCHED, part=a, other=b) for a, b in ((first, second), (second, first))
    )
    return newcombe_interval(one, other) if one and other else None
