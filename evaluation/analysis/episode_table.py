"""A row of figures for each episode, in a temporary SQLite file, so that memory does not grow with them."""

import sqlite3
from math import log2
from statistics import fmean
from typing import Any, Self

from ...agents.factory import AgentLabel
from ...core.errors import InputError
from ...scenarios.ontology import category_of, split_of
from ..traces.trace import Grades, Trace

Part = dict[str, Any]
"""Some of the episodes, as the values of columns: `{"world": "web", "split": "task"}`."""

_TABLE = """
CREATE TABLE episodes (
    run, world, split, domain, task, scenario, layout, pair, witness, band, unwinnable, errors, steps, score,
    won, surprised, tries, eventually, tokens, seconds,
    -- NULL for an episode that ended in an error.
    progress, path, refused, questions, confidence, odd_notes,
    efficiency, shortest_is_exact, judged, nearer, exploring, exact, ungraded
);
CREATE INDEX parts ON episodes (run, world, split, task, domain);
"""
_BANDS_AN_OCTAVE = 4


class EpisodeTable:
    """A row is a first try. Later ones add only to its `tries`, `eventually`, `tokens` and `seconds`."""

    def __init__(self) -> None:
        self._base = sqlite3.connect("")
        self._base.executescript(_TABLE)
        self.labels: dict[int, AgentLabel] = {}
        """For each run, the most that its agent was given in any episode."""
        self.first_errors: dict[int, str] = {}

    def add(self, trace: Trace, run: int = 0) -> None:
        self._label(run, trace.agent)
        if trace.error:
            self.first_errors.setdefault(run, trace.error)
        seconds = sum(trace.seconds) if trace.seconds else None
        if trace.trial > 1:
            updated = self._base.execute(
                """UPDATE episodes SET tries = ?, eventually = eventually OR ?,
                seconds = seconds + IFNULL(?, 0), tokens = COALESCE(tokens + ?4, tokens, ?4)
                WHERE rowid = (
                    -- On a server, other scenarios are played between the tries at one.
                    SELECT rowid FROM episodes NOT INDEXED WHERE scenario = ?5 AND run = ?6
                    ORDER BY rowid DESC LIMIT 1
                )""",
                (trace.trial, trace.success, seconds, trace.tokens, trace.scenario.id, run),
            )
            if not updated.rowcount:
                raise InputError(
                    f"try {trace.trial} at scenario {trace.scenario.id} does not follow a first try"
                )
            return
        row = _setting(trace) | {"run": run, "seconds": seconds} | ({} if trace.error else _play(trace))
        self._base.execute(
            f"INSERT INTO episodes ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )

    def _label(self, run: int, label: AgentLabel) -> None:
        known = self.labels.setdefault(run, label)
        if known == label:
            return
        widened: dict[str, Any] = {name: True for name, value in label if value is True}
        widened["learned_from"] = tuple(sorted({*known.learned_from, *label.learned_from}))
        if label.name.startswith(known.name):  # It has gained a warning about its memory.
            widened["name"] = label.name
        self.labels[run] = known.model_copy(update=widened)

    def ask(self, query: str, **parts: Part) -> sqlite3.Cursor:
        """A query in which each `{name}` is a table of that part's episodes."""
        tables, values = {}, dict[str, Any]()
        for name, part in parts.items():
            tests = [f"{column} = :{name}_{column}" for column in part]
            tables[name] = f"(SELECT * FROM episodes WHERE {' AND '.join(tests) or 'TRUE'})"
            values |= {f"{name}_{column}": value for column, value in part.items()}
        return self._base.execute(query.format_map(tables), values)

    def within(self, part: Part, *columns: str) -> list[Part]:
        """The part, divided by these columns' values."""
        names = ", ".join(columns)
        rows = self.ask(f"SELECT DISTINCT {names} FROM {{part}} ORDER BY {names}", part=part)
        return [part | dict(zip(columns, row, strict=True)) for row in rows]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._base.close()
        if isinstance(error, sqlite3.OperationalError):
            raise InputError(
                f"cannot keep figures in a temporary file: {error}; free some space, or set TMPDIR"
            )


def _setting(trace: Trace) -> dict[str, Any]:
    scenario = trace.scenario
    witness = len(scenario.witness)
    return category_of(scenario)._asdict() | {
        "split": split_of(scenario),
        "scenario": scenario.id,
        "layout": scenario.layout_id,
        "pair": scenario.tags.get("pair"),
        "witness": witness or None,
        "band": int(_BANDS_AN_OCTAVE * log2(witness)) if witness else None,
        "unwinnable": scenario.tags.get("winnable") == "no",
        "surprised": bool(scenario.tags.get("surprises")),
        "errors": trace.outcome == "error",
        "steps": len(trace.steps),
        "score": trace.score,
        "won": trace.success,
        "tries": 1,
        "eventually": trace.success,
        "tokens": trace.tokens,
    }


def _play(trace: Trace) -> dict[str, Any]:
    noted = [turn for turn in trace.steps if turn.notes]
    stated = [turn.confidence for turn in noted if turn.confidence is not None]
    row = {
        "progress": trace.progress,
        "path": trace.path_length,
        "refused": sum(bool(turn.refusal) for turn in trace.steps),
        "questions": sum(turn.is_question for turn in trace.steps),
        "confidence": fmean(stated) if stated else None,
        "odd_notes": sum(
            turn.notes.get(name) is not None and getattr(turn, name) is None
            for turn in noted
            for name in ("confidence", "tokens")
        ),
    }
    return row | (_graded(trace, trace.grades) if trace.grades else {})


def _graded(trace: Trace, grades: Grades) -> dict[str, Any]:
    row: dict[str, Any] = {"ungraded": grades.error or None}
    if grades.shortest is not None:
        row["efficiency"] = grades.shortest / max(trace.path_length, 1)
        row["shortest_is_exact"] = grades.shortest_is_exact
    if grades.judged:
        # A sample of an episode's steps stands for them all.
        scale = len(trace.steps) / grades.judged
        row |= {name: getattr(grades, name) * scale for name in ("judged", "nearer", "exploring", "exact")}
    return row
