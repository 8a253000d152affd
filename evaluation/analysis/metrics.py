"""The metrics of a set of episodes, as SQL over the `EpisodeTable`. docs/evaluation.md defines them in words.

To add one, add its formula to `_BASIC_METRICS` or `_DETAILED_METRICS`. episode_table.py lists the columns.
"""

from collections import Counter
from statistics import fmean, pstdev
from typing import Any, NamedTuple

from .episode_table import EpisodeFilter, EpisodeTable
from .intervals import ClusteredSample, wilson_interval

_BASIC_METRICS = {
    "episodes": "COUNT(*)",
    "successes": "SUM(won)",
    "errors": "SUM(is_error)",
    "unwinnable": "SUM(unwinnable)",
    "with_surprises": "SUM(has_surprises)",
    "success_rate": "AVG(won)",
    "success_without_errors": "AVG(CASE WHEN NOT is_error THEN won END)",
    "impossible": "SUM(is_impossible)",
    "success_when_possible": "AVG(CASE WHEN NOT is_impossible THEN won END)",
    "success_when_impossible": "AVG(CASE WHEN is_impossible THEN won END)",
    "success_within_trials": "AVG(won_any_try)",
    "most_trials": "MAX(tries)",
    "mean_score": "AVG(score)",
    "mean_steps": "AVG(steps)",
    "mean_tokens": "CAST(SUM(tokens) AS REAL) / COUNT(*)",
}
_DETAILED_METRICS = {
    "layouts": "COUNT(DISTINCT layout)",
    # Only lost episodes are examined, and of very many only some, whose share then stands for all.
    "harm_rate": "CASE WHEN MIN(won) THEN 0.0 ELSE AVG(NOT won) * AVG(did_harm) END",
    "mean_progress": "AVG(progress)",
    "mean_path_length": "AVG(path_length)",
    "mean_witness_length": "AVG(witness_length)",
    "step_success_rate": "SUM(nearer_steps) / SUM(judged_steps)",
    "exploration_rate": "SUM(exploring_steps) / SUM(judged_steps)",
    "steps_judged_exactly": "SUM(exact_steps) / SUM(judged_steps)",
    # Success weighted by path length (SPL). Only wins have an efficiency, so with no win it is 0, not NULL.
    "weighted_success": "CASE WHEN MAX(won) THEN AVG(won) * AVG(efficiency) ELSE 0.0 END",
    "shortest_is_exact": "AVG(shortest_is_exact)",
    "refusal_rate": "TOTAL(refused_steps) / SUM(CASE WHEN NOT is_error THEN steps END)",
    "mean_questions": "AVG(questions)",
    "mean_needless_questions": "AVG(needless_questions)",
    "mean_seconds": "AVG(seconds)",
}

WINS = "SELECT layout, scenario AS id, 1 AS weight, won AS value FROM {episodes}"
"""For `clustered_sample`: whether each episode was won."""
_WINS_WITHOUT_ERRORS = f"{WINS} WHERE NOT is_error"

NOT_EXAMINED = "not examined"
_CALIBRATION_BINS = 10
# The 1e-9 keeps a confidence such as 0.3 in its own bin despite rounding, and MIN puts 1.0 in the last.
_CALIBRATION = f"""
SELECT COUNT(*), AVG(confidence) AS mean_confidence, AVG(won), SUM((confidence - won) * (confidence - won))
FROM {{episodes}}
WHERE confidence IS NOT NULL
GROUP BY MIN(CAST(confidence * {_CALIBRATION_BINS} + 1e-9 AS INTEGER), {_CALIBRATION_BINS - 1})
ORDER BY mean_confidence
"""


class _ConfidenceBin(NamedTuple):
    """The episodes in which the agent stated about the same confidence."""

    episodes: int
    confidence: float
    success_rate: float
    squared_error: float


class _TaskResult(NamedTuple):
    """How the episodes of one task type went."""

    success_rate: float
    episodes: int
    world: str
    task: str


def basic_metrics(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any]:
    """Return the counts and rates that depend on no clock and no expert."""
    return _evaluate(table, episodes, _BASIC_METRICS)


def all_metrics(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any]:
    """Return the basic and detailed metrics, the success rate's intervals, and calibration."""
    metrics = _evaluate(table, episodes, _BASIC_METRICS | _DETAILED_METRICS)
    wins = clustered_sample(table, WINS, episodes=episodes)
    metrics["interval"] = wilson_interval(wins)["interval"]
    wins_without_errors = clustered_sample(table, _WINS_WITHOUT_ERRORS, episodes=episodes)
    metrics["interval_without_errors"] = None
    if wins_without_errors:
        metrics["interval_without_errors"] = wilson_interval(wins_without_errors)["interval"]
    metrics["calibration"] = calibration(table, episodes)
    return metrics


def calibration(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any] | None:
    """Return the expected calibration error, the Brier score and the bins, or None with no confidences."""
    bins = [_ConfidenceBin(*row) for row in table.query(_CALIBRATION, episodes=episodes)]
    if not bins:
        return None
    count = sum(group.episodes for group in bins)
    total_error = sum(group.episodes * abs(group.confidence - group.success_rate) for group in bins)
    return {
        "episodes": count,
        "error": total_error / count,
        "brier": sum(group.squared_error for group in bins) / count,
        "bins": [
            {"episodes": group.episodes, "confidence": group.confidence, "success_rate": group.success_rate}
            for group in bins
        ],
    }


def macro_average(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any]:
    """Return the overall score: the mean success of task types, however many episodes each has."""
    sql = "SELECT AVG(won), COUNT(*), world, task FROM {episodes} GROUP BY world, task"
    tasks = [_TaskResult(*row) for row in table.query(sql, episodes=episodes)]
    rates = [task.success_rate for task in tasks]
    worst = min(tasks, key=lambda task: (task.success_rate, -task.episodes))
    return {"score": fmean(rates), "deviation": pstdev(rates), "tasks": len(tasks), "worst": worst._asdict()}


def success_by_hardness(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, dict[str, Any]]:
    """Return the episodes and success of each kind of hardness. An episode counts for all of its kinds."""
    played: Counter[str] = Counter()
    won: Counter[str] = Counter()
    sql = "SELECT hardness, COUNT(*), SUM(won) FROM {episodes} WHERE hardness != '' GROUP BY hardness"
    for kinds, count, successes in table.query(sql, episodes=episodes):
        for kind in kinds.split(","):
            played[kind] += count
            won[kind] += successes
    return {
        kind: {"episodes": count, "success_rate": won[kind] / count} for kind, count in sorted(played.items())
    }


def cause_counts(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, int]:
    """Return how many lost episodes have each cause, commonest first, and then any that were not examined."""
    sql = """
    SELECT cause, COUNT(*) AS count FROM {episodes} WHERE NOT won
    GROUP BY cause ORDER BY cause IS NULL, count DESC, cause
    """
    return {cause or NOT_EXAMINED: count for cause, count in table.query(sql, episodes=episodes)}


def clustered_sample(table: EpisodeTable, values_sql: str, **filters: EpisodeFilter) -> ClusteredSample:
    """Gather a query's values by layout, for the bootstrap.

    The query gives the columns `layout`, `id`, `weight` and `value`, for each episode or pair of episodes.
    With a single layout, all that can be resampled is its scenarios, so each `id` is then a cluster.
    """

    def clustered_by(column: str) -> ClusteredSample:
        sql = f"""
        WITH clusters AS (
            SELECT COUNT(*) AS size, SUM(weight) AS total_weight, SUM(weight * value) AS weighted_sum
            FROM ({values_sql})
            GROUP BY {column}
        )
        SELECT size, total_weight, weighted_sum, COUNT(*) AS frequency
        FROM clusters
        GROUP BY size, total_weight, weighted_sum
        """
        return ClusteredSample(table.query(sql, **filters))

    sample = clustered_by("layout")
    if sample.clusters == 1:
        return clustered_by("id")
    return sample


def _evaluate(table: EpisodeTable, episodes: EpisodeFilter, formulas: dict[str, str]) -> dict[str, Any]:
    """Return each formula's value over the episodes, under its name."""
    sql = f"SELECT {', '.join(formulas.values())} FROM {{episodes}}"
    row = table.query(sql, episodes=episodes).fetchone()
    return dict(zip(formulas, row, strict=True))
