"""A temporary SQLite table with a row of figures for each episode. The metrics are SQL queries over it.

The table is in a file, so that memory does not grow with the number of episodes.
"""

import json
import sqlite3
from math import log2
from statistics import fmean
from types import TracebackType
from typing import Any, Self

from ...agents.factory import AgentLabel
from ...core.errors import InputError, printable
from ...scenarios.ontology import category_of, split_of
from ..traces.graph import Graph
from ..traces.trace import Grades, Trace
from .causes import Diagnosis

EpisodeFilter = dict[str, Any]
"""Selects the episodes whose columns have these values, such as `{"world": "web", "split": "task"}`."""

_SCHEMA = """
CREATE TABLE episodes (
    -- What was played.
    run,                -- The run's number, where several are compared.
    world, split, domain, task,
    scenario,           -- The scenario's id.
    seed,               -- The agent's seed, which tells a scenario's repeats apart.
    layout,             -- Its layout's id. The bootstrap resamples layouts.
    pair,               -- A tag that it shares with its counterpart in another split, or NULL.
    witness_length,     -- The steps of its known solution, or NULL if it has none.
    length_band,        -- Scenarios whose witnesses are of about the same length share a band.
    unwinnable,         -- No action wins it, as in a few of the real benchmarks' tasks.
    has_surprises,
    difficulty,         -- The generator's level, or NULL.
    hardness,           -- The kinds of hardness in its task, joined by commas.
    interface,          -- How its world is presented, where a world has several ways; or NULL.
    task_id,            -- What it shares with the same task in another interface, or NULL.
    is_impossible,      -- It is won only by `report_infeasible`.

    -- How the first try ended.
    is_error, steps, score, won,

    -- Why the first try was lost. NULL if it was won, or was not examined.
    cause, did_harm,

    -- Over all tries.
    tries, won_any_try, tokens, seconds,

    -- How the first try was played. NULL if it ended in an error.
    progress,           -- The share of the goal that was met.
    path_length,        -- How much of the step limit was used.
    refused_steps,
    questions,
    needless_questions, -- Those that got the user to tell nothing new.
    confidence,         -- The mean of the agent's `confidence` notes.
    invalid_notes,      -- How many `confidence` and `tokens` notes could not be used.

    -- The graph of parts and calls that the first try ran. NULL after an error, or if no parts were noted.
    graph_size, graph_edges, graph_depth, graph_calls, graph_cost,
    graph_links,        -- JSON: a list of [source, part, count].

    -- What the world's expert made of it. NULL if it was not graded.
    efficiency,         -- For a win, the shortest path known over the path taken.
    shortest_is_exact,
    judged_steps, nearer_steps, exploring_steps, exact_steps,
    grading_error
);
CREATE INDEX by_category ON episodes (run, world, split, task, domain);
"""
_ADD_LATER_TRY = """
UPDATE episodes
SET tries = :trial,
    won_any_try = won_any_try OR :won,
    seconds = seconds + IFNULL(:seconds, 0),
    tokens = COALESCE(tokens + :tokens, tokens, :tokens)
WHERE rowid = (
    -- The scenario's latest row. On a server, other scenarios are played between the tries at one.
    SELECT rowid FROM episodes NOT INDEXED
    WHERE scenario = :scenario AND run = :run
    ORDER BY rowid DESC LIMIT 1
)
"""
_BANDS_PER_DOUBLING = 4
"""With 4, each band of witness lengths is about a fifth wider than the band before."""


class EpisodeTable:
    """The episodes of one run or several. Use it in a `with` block, which deletes its file.

    Each row is a first try at a scenario. A later try only updates that row's "over all tries" columns.

    Attributes:
        labels: For each run's number, its agent's label, with every privilege that it had in any episode.
        first_errors: For each run's number, the first error that ended an episode, if any did.
    """

    def __init__(self) -> None:
        self._database = sqlite3.connect("")  # With no name, SQLite makes a temporary file.
        self._database.executescript(_SCHEMA)
        self.labels: dict[int, AgentLabel] = {}
        self.first_errors: dict[int, str] = {}

    def add(self, trace: Trace, run: int = 0, diagnosis: Diagnosis | None = None) -> None:
        """Add an episode to the run with this number. Raises `InputError` for a retry with no first try."""
        known_label = self.labels.get(run, trace.agent)
        self.labels[run] = _merge_labels(known_label, trace.agent)
        if trace.error:
            self.first_errors.setdefault(run, trace.error)
        if trace.trial == 1:
            self._add_first_try(trace, run, diagnosis)
        else:
            self._add_later_try(trace, run)

    def query(self, sql: str, **filters: EpisodeFilter) -> sqlite3.Cursor:
        """Run SQL in which each `{name}` stands for the episodes that the filter of that name selects.

        For example, `query("SELECT AVG(won) FROM {web}", web={"world": "web"})`.
        """
        subqueries = {}
        parameters = {}
        for name, episode_filter in filters.items():
            conditions = []
            for column, value in episode_filter.items():
                conditions.append(f"{column} = :{name}_{column}")
                parameters[f"{name}_{column}"] = value
            where = " AND ".join(conditions) or "TRUE"
            subqueries[name] = f"(SELECT * FROM episodes WHERE {where})"
        return self._database.execute(sql.format_map(subqueries), parameters)

    def query_value(self, sql: str, **filters: EpisodeFilter) -> Any:
        """Run a `query` whose result is a single value, and return that."""
        (value,) = self.query(sql, **filters).fetchone()
        return value

    def group_by(self, episodes: EpisodeFilter, *columns: str) -> list[EpisodeFilter]:
        """Return a narrower filter for each combination of values that these columns have, in order."""
        names = ", ".join(columns)
        rows = self.query(f"SELECT DISTINCT {names} FROM {{episodes}} ORDER BY {names}", episodes=episodes)
        return [episodes | dict(zip(columns, row, strict=True)) for row in rows]

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._database.close()
        if isinstance(error, sqlite3.OperationalError):
            raise InputError(
                f"cannot keep figures in a temporary file: {error}; free some space, or set TMPDIR"
            )

    def _add_first_try(self, trace: Trace, run: int, diagnosis: Diagnosis | None) -> None:
        row = {"run": run, **_scenario_columns(trace), **_outcome_columns(trace)}
        if diagnosis:
            row |= {"cause": diagnosis.cause, "did_harm": bool(diagnosis.harm)}
        if not trace.error:
            row |= _play_columns(trace) | _graph_columns(trace.graph)
            if trace.grades:
                row |= _grade_columns(trace, trace.grades)
        columns = ", ".join(row)
        placeholders = ", ".join("?" * len(row))
        self._database.execute(f"INSERT INTO episodes ({columns}) VALUES ({placeholders})", [*row.values()])

    def _add_later_try(self, trace: Trace, run: int) -> None:
        parameters = {
            "trial": trace.trial,
            "won": trace.success,
            "seconds": _agent_seconds(trace),
            "tokens": trace.tokens,
            "scenario": trace.scenario.id,
            "run": run,
        }
        updated = self._database.execute(_ADD_LATER_TRY, parameters)
        if not updated.rowcount:
            raise InputError(f"try {trace.trial} at scenario {trace.scenario.id} does not follow a first try")


def _merge_labels(known: AgentLabel, new: AgentLabel) -> AgentLabel:
    """Return a label that has every privilege of either, and all that either's memory learned from."""
    if known == new:
        return known
    changes: dict[str, Any] = {name: True for name, value in new if value is True}
    changes["learned_from"] = tuple(sorted({*known.learned_from, *new.learned_from}))
    changes["template"] = tuple(dict.fromkeys([*known.template, *new.template]))
    if new.name.startswith(known.name):  # The name has gained a warning about the agent's memory.
        changes["name"] = new.name
    return known.model_copy(update=changes)


def _agent_seconds(trace: Trace) -> float | None:
    return sum(trace.seconds) if trace.seconds else None


def _scenario_columns(trace: Trace) -> dict[str, Any]:
    scenario = trace.scenario
    columns = {
        **category_of(scenario)._asdict(),
        "split": split_of(scenario),
        "scenario": scenario.id,
        "seed": str(trace.seed),  # SQLite's integers stop at 64 bits.
        "layout": scenario.layout_id,
        "unwinnable": scenario.tags.get("winnable") == "no",
        "has_surprises": bool(scenario.tags.get("surprises")),
        "difficulty": scenario.tags.get("difficulty"),
        "hardness": scenario.tags.get("hardness"),
        "is_impossible": bool(scenario.infeasible),
    }
    if "interface" in scenario.tags:
        columns["interface"] = scenario.tags["interface"]
        columns["task_id"] = getattr(scenario, "task_id", None)
    if "pair" in scenario.tags:
        columns["pair"] = f"{scenario.tags['pair']} at {columns['difficulty']} by {columns.get('interface')}"
    if scenario.witness:
        columns["witness_length"] = len(scenario.witness)
        columns["length_band"] = int(_BANDS_PER_DOUBLING * log2(len(scenario.witness)))
    return columns


def _outcome_columns(trace: Trace) -> dict[str, Any]:
    return {
        "is_error": trace.outcome == "error",
        "steps": len(trace.steps),
        "score": trace.score,
        "won": trace.success,
        "tries": 1,
        "won_any_try": trace.success,
        "tokens": trace.tokens,
        "seconds": _agent_seconds(trace),
    }


def _play_columns(trace: Trace) -> dict[str, Any]:
    """Return the columns that say how a first try was played."""
    confidences = []
    invalid_notes = 0
    for turn in trace.steps:
        if not turn.notes:
            continue
        if turn.confidence is not None:
            confidences.append(turn.confidence)
        elif turn.notes.get("confidence") is not None:
            invalid_notes += 1
        if turn.tokens is None and turn.notes.get("tokens") is not None:
            invalid_notes += 1
    questions = [str(turn.action) for turn in trace.steps if turn.is_question]
    needed_questions = int(any(map(trace.scenario.is_clarified_by, questions)))
    return {
        "progress": trace.progress,
        "path_length": trace.path_length,
        "refused_steps": sum(1 for turn in trace.steps if turn.refusal),
        "questions": len(questions),
        "needless_questions": len(questions) - needed_questions,
        "confidence": fmean(confidences) if confidences else None,
        "invalid_notes": invalid_notes,
    }


def _graph_columns(graph: Graph) -> dict[str, Any]:
    if not graph.calls:
        return {}
    return {
        "graph_size": graph.size,
        "graph_edges": len(graph.edges),
        "graph_depth": graph.depth,
        "graph_calls": sum(graph.calls.values()),
        "graph_cost": graph.cost,
        "graph_links": json.dumps([[*link, count] for link, count in graph.links.items()]),
    }


def _grade_columns(trace: Trace, grades: Grades) -> dict[str, Any]:
    columns: dict[str, Any] = {"grading_error": printable(grades.error) or None}
    if grades.shortest is not None:
        columns["efficiency"] = grades.shortest / max(trace.path_length, 1)
        columns["shortest_is_exact"] = grades.shortest_is_exact
    if grades.judged:
        # Only a sample of the steps was judged, so its counts are scaled up to stand for them all.
        scale = len(trace.steps) / grades.judged
        columns["judged_steps"] = grades.judged * scale
        columns["nearer_steps"] = grades.nearer * scale
        columns["exploring_steps"] = grades.exploring * scale
        columns["exact_steps"] = grades.exact * scale
    return columns
