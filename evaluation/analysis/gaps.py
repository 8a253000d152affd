"""The gap in success rate between two sets of episodes, such as two splits or two runs, with its interval."""

from typing import Any, Literal

from .episode_table import EpisodeFilter, EpisodeTable
from .intervals import Estimate, newcombe_interval, paired_t_interval
from .metrics import WINS, clustered_sample

PairingColumn = Literal["pair", "scenario", "task_id"]
"""The column whose value two episodes share if they are partners."""

_SCENARIO_COUNT = "SELECT COUNT(DISTINCT scenario) FROM {episodes}"
# Episodes are weighted so that both sides have the same mix of witness lengths. If a band of lengths has 10
# episodes on this side and 4 on the other, each of the 10 has the weight 0.4.
_WINS_MATCHED_BY_LENGTH = """
WITH these_bands AS (SELECT length_band, COUNT(won) AS size FROM {episodes} GROUP BY length_band),
    other_bands AS (SELECT length_band, COUNT(won) AS size FROM {others} GROUP BY length_band)
SELECT layout,
    scenario AS id,
    CAST(MIN(these_bands.size, other_bands.size) AS REAL) / these_bands.size AS weight,
    won AS value
FROM {episodes} JOIN these_bands USING (length_band) JOIN other_bands USING (length_band)
WHERE other_bands.size > 0
"""


def success_gap(
    table: EpisodeTable, first: EpisodeFilter, second: EpisodeFilter, paired_by: PairingColumn
) -> dict[str, Any] | None:
    """Return the success rate of `first` less that of `second`, as an `Estimate` with the added key `paired`.

    Two episodes are partners if they agree in the column `paired_by`. The gap is paired if most scenarios of
    the smaller side have a partner. The result is None if a side has no episodes.
    """
    first_wins = clustered_sample(table, WINS, episodes=first)
    second_wins = clustered_sample(table, WINS, episodes=second)
    if not first_wins or not second_wins:
        return None
    smaller_side = min(table.query_value(_SCENARIO_COUNT, episodes=side) for side in (first, second))
    paired = _paired_gap(table, first, second, paired_by)
    if paired and paired["count"] > smaller_side / 2:
        return {**paired, "paired": True}
    return {**newcombe_interval(first_wins, second_wins), "paired": False}


def length_matched_gap(table: EpisodeTable, first: EpisodeFilter, second: EpisodeFilter) -> Estimate | None:
    """Return the unpaired gap with both sides weighted to the witness lengths that they share, if any."""
    first_wins = clustered_sample(table, _WINS_MATCHED_BY_LENGTH, episodes=first, others=second)
    second_wins = clustered_sample(table, _WINS_MATCHED_BY_LENGTH, episodes=second, others=first)
    if not first_wins or not second_wins:
        return None
    return newcombe_interval(first_wins, second_wins)


def _paired_gap(
    table: EpisodeTable, first: EpisodeFilter, second: EpisodeFilter, paired_by: PairingColumn
) -> Estimate | None:
    """Return the mean difference between partners, or None if there are none.

    Partners may be in different layouts. So the pairs are clustered by each side's layouts in turn, and the
    wider interval is kept.
    """
    estimates = []
    for side in ("first_side", "second_side"):
        sql = _paired_differences_sql(paired_by, layouts_from=side)
        differences = clustered_sample(table, sql, first=first, second=second)
        if differences:
            estimates.append(paired_t_interval(differences))
    return max(estimates, key=_interval_width, default=None)


def _paired_differences_sql(paired_by: PairingColumn, layouts_from: str) -> str:
    """Return a query with a row for each pair. Repeats of a scenario are averaged first."""
    columns = f"{paired_by} AS id, MIN(layout) AS layout, AVG(won) AS won"
    return f"""
    WITH first_side AS (SELECT {columns} FROM {{first}} GROUP BY {paired_by}),
        second_side AS (SELECT {columns} FROM {{second}} GROUP BY {paired_by})
    SELECT {layouts_from}.layout, id, 1 AS weight, first_side.won - second_side.won AS value
    FROM first_side JOIN second_side USING (id)
    """


def _interval_width(estimate: Estimate) -> float:
    low, high = estimate["interval"]
    return high - low
