"""Results as tables of words, the same in the terminal and on the page."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Figures = Mapping[str, Any]
Column = Callable[[Figures], str]
"""It gives "" where it has nothing to say, and a column of nothing is left out."""


class ResultTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[list[str]]


def table(title: str, corner: str, rows: Mapping[str, Figures], columns: Mapping[str, Column]) -> ResultTable:
    cells = {heading: [column(row) for row in rows.values()] for heading, column in columns.items()}
    kept = {heading: column for heading, column in cells.items() if any(column)}
    return ResultTable(title, [corner, *kept], [list(row) for row in zip(rows, *kept.values(), strict=True)])


def shown(name: str, form: str) -> Column:
    return lambda row: "" if row.get(name) is None else format(row[name], form)


def with_interval(value: float | None, interval: tuple[float, float] | None) -> str:
    if value is None or interval is None:
        return "" if value is None else f"{value:.1%}"
    return f"{value:.1%} [{100 * interval[0]:.0f}, {100 * interval[1]:.0f}]"


def points(gap: Figures | None) -> str:
    if gap is None:
        return ""
    low, high = gap["interval"]
    return f"{100 * gap['value']:+z.1f} [{100 * low:+z.0f}, {100 * high:+z.0f}]"


def pairs_in(gap: Figures | None) -> str:
    return _of(gap, "{0[count]}" if gap and gap["paired"] else "unpaired")


def success_columns(rows: Mapping[str, Figures]) -> dict[str, Column]:
    """Success, and each other reading of it that differs."""
    columns: dict[str, Column] = {
        "success": lambda row: with_interval(row["success_rate"], row.get("interval"))
    }
    if any(row["errors"] for row in rows.values()):
        columns["errors"] = shown("errors", "d")
        columns["without errors"] = shown("success_without_errors", ".1%")
    if (trials := max(row["most_trials"] for row in rows.values())) > 1:
        columns[f"within {trials} tries"] = shown("success_within_trials", ".1%")
    if any(abs(row["mean_score"] - row["success_rate"]) > 1e-9 for row in rows.values()):
        columns["mean score"] = shown("mean_score", ".3f")
    if any(row["unwinnable"] for row in rows.values()):
        columns["unwinnable"] = shown("unwinnable", "d")
    return columns


def describe_agent(figures: Figures) -> str:
    legal = f"{'with' if figures['sees_legal_actions'] else 'without'} the list of legal actions"
    words = ["privileged: it saw the hidden state" if figures["privileged"] else legal]
    words += ["hand-built: its author knew the world"] if figures["hand_built"] else []
    words += [f"trained on {', '.join(figures['trained_on'])}"] if figures["trained_on"] else []
    if figures["learned_from"]:
        words.append(f"its memory learned from {', '.join(figures['learned_from'])}")
    return "; ".join(words)


def describe_partial(figures: Figures) -> str:
    return (
        f"Partial: only {figures['episodes']:,} of this run's {figures['planned_episodes']:,} episodes "
        "have been played, so these are not its results. The same command finishes it."
    )


def describe_overall(overall: Figures | None) -> str:
    if overall is None:
        return ""
    worst = overall["worst"]
    return (
        f"Overall score {overall['score']:.1%}, with a standard deviation of "
        f"{100 * overall['deviation']:.1f} points across {overall['tasks']} task types. "
        f"The worst is {worst['task']} ({worst['world']}): "
        f"{worst['success_rate']:.1%} of {worst['episodes']} episodes."
    )


def run_table(summary: Figures) -> ResultTable:
    rows = {**summary["tasks"], "all": summary}
    counts = {"episodes": shown("episodes", "d"), "won": shown("successes", "d")}
    costs = {"mean steps": shown("mean_steps", ".1f"), "mean tokens": shown("mean_tokens", ",.0f")}
    return table("", "task", rows, counts | success_columns(rows) | costs)


def success_table(splits: Mapping[str, Figures]) -> ResultTable:
    sizes = {"episodes": shown("episodes", "d"), "layouts": shown("layouts", "d")}
    spread: dict[str, Column] = {
        "overall": lambda row: _of(row["overall"], "{0[score]:.1%}"),
        "deviation": lambda row: _of(row["overall"], "{0[deviation]:.1%}"),
        "worst": lambda row: _of(row["overall"], "{0[worst][success_rate]:.0%}"),
    }
    return table("Success", "split", splits, sizes | success_columns(splits) | spread)


def gap_table(splits: Mapping[str, Figures]) -> ResultTable:
    columns: dict[str, Column] = {
        "gap": lambda row: points(row["gap"]),
        "pairs": lambda row: pairs_in(row["gap"]),
        "at matched length": lambda row: points(row["matched_gap"]),
        "witness length": shown("mean_witness_length", ".1f"),
    }
    rows = splits if any(row["gap"] for row in splits.values()) else {}
    return table("Points lost since validation", "split", rows, columns)


def detail_table(splits: Mapping[str, Figures]) -> ResultTable:
    """Turned on its side, since there are more metrics than splits."""
    columns: dict[str, Column] = {
        "progress": shown("mean_progress", ".1%"),
        "steps": shown("mean_steps", ".1f"),
        "path length": shown("mean_path_length", ".1f"),
        "weighted success": shown("weighted_success", ".1%"),
        "shortest is exact": shown("shortest_is_exact", ".0%"),
        "step success": shown("step_success_rate", ".1%"),
        "exploration": shown("exploration_rate", ".1%"),
        "judged exactly": shown("steps_judged_exactly", ".0%"),
        "refused": shown("refusal_rate", ".1%"),
        "questions": shown("mean_questions", ".2f"),
        "calibration error": lambda row: _of(row["calibration"], "{0[error]:.3f}"),
        "Brier score": lambda row: _of(row["calibration"], "{0[brier]:.3f}"),
        "tokens": shown("mean_tokens", ",.0f"),
        "seconds": shown("mean_seconds", ".3f"),
    }
    upright = table("", "metric", splits, columns)
    headings, *rows = map(list, zip(upright.headings, *upright.rows, strict=True))
    return ResultTable("How it played", headings, rows)


def _of(figures: Figures | None, form: str) -> str:
    return form.format(figures) if figures else ""
