"""The structure of what an agent ran: the size, depth and cost of its graphs, and how much they vary."""

import json
from collections.abc import Iterable
from typing import Any

from ..traces.graph import jaccard_distance
from .episode_table import EpisodeFilter, EpisodeTable

_MEANS = {
    "episodes": "COUNT(*)",
    "mean_parts": "AVG(graph_size)",
    "mean_edges": "AVG(graph_edges)",
    "mean_depth": "AVG(graph_depth)",
    "mean_calls": "AVG(graph_calls)",
    # An episode in which nothing with a price ran cost nothing.
    "mean_cost": "CAST(SUM(graph_cost) AS REAL) / COUNT(*)",
}
# A scenario's id is a hash, so neighbours by id are random pairs, in whatever order they were played.
_GRAPHS_OF_DIFFERENT_TASKS = """
SELECT graph_links, next_links FROM (
    SELECT graph_links, scenario,
        LEAD(graph_links) OVER by_id AS next_links, LEAD(scenario) OVER by_id AS next_scenario
    FROM {episodes} WHERE graph_links IS NOT NULL
    WINDOW by_id AS (ORDER BY scenario, graph_links)
)
WHERE next_scenario != scenario
"""
# Of a scenario's repeats, only the first counts.
_GRAPHS_OF_PARTNERS = """
WITH first_side AS (SELECT pair, graph_links, MIN(seed) FROM {first} GROUP BY pair),
    second_side AS (SELECT pair, graph_links, MIN(seed) FROM {second} GROUP BY pair)
SELECT first_side.graph_links, second_side.graph_links FROM first_side JOIN second_side USING (pair)
WHERE first_side.graph_links IS NOT NULL AND second_side.graph_links IS NOT NULL
"""


def structure_of(table: EpisodeTable, episodes: EpisodeFilter) -> dict[str, Any] | None:
    """Return the means of the episodes' graphs, and how they differ between tasks. None if there are none."""
    sql = f"SELECT {', '.join(_MEANS.values())} FROM {{episodes}} WHERE graph_links IS NOT NULL"
    figures = dict(zip(_MEANS, table.query(sql, episodes=episodes).fetchone(), strict=True))
    if not figures["episodes"]:
        return None
    figures["between_tasks"] = _compare(table.query(_GRAPHS_OF_DIFFERENT_TASKS, episodes=episodes))
    return figures


def structure_change(
    table: EpisodeTable, first: EpisodeFilter, second: EpisodeFilter
) -> dict[str, Any] | None:
    """Return how the graphs of partners in two paired splits differ, or None if there are no such pairs."""
    return _compare(table.query(_GRAPHS_OF_PARTNERS, first=first, second=second))


def _compare(pairs: Iterable[tuple[str, str]]) -> dict[str, Any] | None:
    """Return the mean distance between pairs of graphs, and the share of pairs that have the same shape.

    Two graphs have the same shape if they have the same parts and edges, however often each ran.
    """
    count = same_shape = 0
    total_distance = 0.0
    for first_json, second_json in pairs:
        first, second = _links_in(first_json), _links_in(second_json)
        count += 1
        same_shape += _shape_of(first) == _shape_of(second)
        total_distance += jaccard_distance(first, second)
    if not count:
        return None
    return {"pairs": count, "distance": total_distance / count, "same_shape": same_shape / count}


def _links_in(column: str) -> dict[tuple[str, str], int]:
    return {(source, part): count for source, part, count in json.loads(column)}


def _shape_of(links: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    return {(source, part) for source, part in links if source != part}
