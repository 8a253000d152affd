"""Results as tables of text and as sentences, the same in the terminal and on the report's page."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

Figures = Mapping[str, Any]
"""The metrics of some episodes, by their keys in the report."""
Column = Callable[[Figures], str]
"""Gives a row's cell from its figures, or "" if it has no value."""
_ROUNDING_ERROR = 1e-9
_SMALLEST_WHOLE_COST = 100


class ResultTable(NamedTuple):
    """A table whose cells are already formatted. The first cell of each row is its name."""

    title: str
    headings: list[str]
    rows: list[list[str]]


def make_table(
    title: str, row_heading: str, rows: Mapping[str, Figures], columns: Mapping[str, Column]
) -> ResultTable:
    """Return a table with a row for each named set of figures. A column with no value is left out."""
    headings = [row_heading]
    lines = [[name] for name in rows]
    for heading, cell_of in columns.items():
        cells = [cell_of(figures) for figures in rows.values()]
        if any(cells):
            headings.append(heading)
            for line, cell in zip(lines, cells, strict=True):
                line.append(cell)
    return ResultTable(title, headings, lines)


def format_figure(figures: Figures, *keys: str, spec: str) -> str:
    """Format the figure that these keys lead to, through nested dicts. Return "" if there is none."""
    value: Any = figures
    for key in keys:
        value = value.get(key)
        if value is None:
            return ""
    return format(value, spec)


def column(*keys: str, spec: str) -> Column:
    """Return a column of the figure that these keys lead to, in this format."""
    return lambda figures: format_figure(figures, *keys, spec=spec)


def format_rate(rate: float | None, interval: tuple[float, float] | None) -> str:
    """Return a rate and its interval as "62.0% [51, 72]"."""
    if rate is None:
        return ""
    if interval is None:
        return f"{rate:.1%}"
    low, high = interval
    return f"{rate:.1%} [{100 * low:.0f}, {100 * high:.0f}]"


def format_gap(gap: Figures | None) -> str:
    """Return a gap and its interval in percentage points, as "+12.0 [+3, +21]"."""
    if gap is None:
        return ""
    low, high = gap["interval"]
    return f"{100 * gap['value']:+z.1f} [{100 * low:+z.0f}, {100 * high:+z.0f}]"


def format_pairs(gap: Figures | None) -> str:
    """Return the number of pairs that a gap rests on, or "unpaired"."""
    if gap is None:
        return ""
    return str(gap["count"]) if gap["paired"] else "unpaired"


def success_columns(rows: Mapping[str, Figures]) -> dict[str, Column]:
    """Return the column of success, and a column for each related measure that adds something in some row."""
    columns: dict[str, Column] = {
        "success": lambda row: format_rate(row["success_rate"], row.get("interval"))
    }
    if any(row["errors"] for row in rows.values()):
        columns["errors"] = column("errors", spec="d")
        columns["without errors"] = column("success_without_errors", spec=".1%")
    if any(row["impossible"] for row in rows.values()):
        columns["if possible"] = column("success_when_possible", spec=".1%")
        columns["if impossible"] = _success_when_impossible
    if any(row.get("harm_rate") for row in rows.values()):
        columns["harm"] = column("harm_rate", spec=".1%")
    max_trials = max(row["most_trials"] for row in rows.values())
    if max_trials > 1:
        columns[f"within {max_trials} tries"] = column("success_within_trials", spec=".1%")
    if any(abs(row["mean_score"] - row["success_rate"]) > _ROUNDING_ERROR for row in rows.values()):
        columns["mean score"] = column("mean_score", spec=".3f")
    if any(row["unwinnable"] for row in rows.values()):
        columns["unwinnable"] = column("unwinnable", spec="d")
    return columns


def _success_when_impossible(row: Figures) -> str:
    """Return the rate with its count, since such tasks are few: "50.0% of 4"."""
    if not row["impossible"]:
        return ""
    return f"{row['success_when_impossible']:.1%} of {row['impossible']}"


def describe_agent(figures: Figures) -> str:
    """Say what a run's agent was given, such as the hidden state or the legal actions."""
    if figures["privileged"]:
        phrases = ["privileged: it saw the hidden state"]
    elif figures["sees_legal_actions"]:
        phrases = ["with the list of legal actions"]
    else:
        phrases = ["without the list of legal actions"]
    if figures["hand_built"]:
        phrases.append("hand-built: its author knew the world")
    if figures["trained_on"]:
        phrases.append(f"trained on {', '.join(figures['trained_on'])}")
    if figures["learned_from"]:
        phrases.append(f"it learned from {', '.join(figures['learned_from'])}")
    return "; ".join(phrases)


def describe_partial(figures: Figures) -> str:
    """Warn that a run is not finished."""
    return (
        f"Partial: only {figures['episodes']:,} of this run's {figures['planned_episodes']:,} episodes "
        "have been played, so these are not its results. The same command finishes it."
    )


def describe_overall(overall: Figures | None) -> str:
    """Say what the overall score is, how it varies across task types, and which of them is worst."""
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
    """Return the table that `afield run` prints: a row for each task type, and one for all."""
    rows = {**summary["tasks"], "all": summary}
    columns = {
        "episodes": column("episodes", spec="d"),
        "won": column("successes", spec="d"),
        **success_columns(rows),
        "mean steps": column("mean_steps", spec=".1f"),
        "mean tokens": column("mean_tokens", spec=",.0f"),
    }
    return make_table("", "task", rows, columns)


def success_table(splits: Mapping[str, Figures]) -> ResultTable:
    """Return each split's size and success, and how that varies across its task types."""
    columns = {
        "episodes": column("episodes", spec="d"),
        "layouts": column("layouts", spec="d"),
        **success_columns(splits),
        "overall": column("overall", "score", spec=".1%"),
        "deviation": column("overall", "deviation", spec=".1%"),
        "worst": column("overall", "worst", "success_rate", spec=".0%"),
    }
    return make_table("Success", "split", splits, columns)


def difficulty_table(levels: Mapping[str, Figures]) -> ResultTable:
    """Return the success at each difficulty. The table has no rows unless there are several."""
    if len(levels) < 2:
        return ResultTable("Success by difficulty", [], [])
    columns = {
        "episodes": column("episodes", spec="d"),
        **success_columns(levels),
        "steps": column("mean_steps", spec=".1f"),
        "witness length": column("mean_witness_length", spec=".1f"),
    }
    return make_table("Success by difficulty", "difficulty", levels, columns)


def hardness_table(kinds: Mapping[str, Figures]) -> ResultTable:
    """Return the success in tasks that have each kind of hardness."""
    columns = {"episodes": column("episodes", spec="d"), "success": column("success_rate", spec=".1%")}
    return make_table("Success by hardness", "hardness", kinds, columns)


def interface_table(interfaces: Mapping[str, Figures]) -> ResultTable:
    """Return the success through each interface. The table has no rows unless there are several."""
    if len(interfaces) < 2:
        return ResultTable("Success by interface", [], [])
    columns: dict[str, Column] = {
        "episodes": column("episodes", spec="d"),
        **success_columns(interfaces),
        "steps": column("mean_steps", spec=".1f"),
        f"points lost since {next(iter(interfaces))}": lambda row: format_gap(row["gap"]),
        "same tasks": lambda row: format_pairs(row["gap"]),
    }
    return make_table("Success by interface", "interface", interfaces, columns)


def cause_table(world: Figures) -> ResultTable:
    """Return how many of each split's lost episodes have each cause, with the commonest cause first."""
    splits = world["splits"]
    rows = []
    for cause in world["causes"]:
        rows.append([cause, *(str(split["causes"].get(cause, "")) for split in splits.values())])
    return ResultTable("Why it loses", ["cause", *splits], rows)


def gap_table(splits: Mapping[str, Figures]) -> ResultTable:
    """Return each split's gap from validation. The table has no rows if no split has a gap."""
    columns: dict[str, Column] = {
        "gap": lambda row: format_gap(row["gap"]),
        "pairs": lambda row: format_pairs(row["gap"]),
        "at matched length": lambda row: format_gap(row["matched_gap"]),
        "witness length": column("mean_witness_length", spec=".1f"),
    }
    has_gaps = any(row["gap"] for row in splits.values())
    return make_table("Points lost since validation", "split", splits if has_gaps else {}, columns)


def detail_table(splits: Mapping[str, Figures]) -> ResultTable:
    """Return how the agent played, with a row for each metric, since metrics outnumber splits."""
    columns = {
        "progress": column("mean_progress", spec=".1%"),
        "steps": column("mean_steps", spec=".1f"),
        "path length": column("mean_path_length", spec=".1f"),
        "weighted success": column("weighted_success", spec=".1%"),
        "shortest is exact": column("shortest_is_exact", spec=".0%"),
        "step success": column("step_success_rate", spec=".1%"),
        "exploration": column("exploration_rate", spec=".1%"),
        "judged exactly": column("steps_judged_exactly", spec=".0%"),
        "refused": column("refusal_rate", spec=".1%"),
        "questions": column("mean_questions", spec=".2f"),
        "needless questions": column("mean_needless_questions", spec=".2f"),
        "calibration error": column("calibration", "error", spec=".3f"),
        "Brier score": column("calibration", "brier", spec=".3f"),
        "tokens": column("mean_tokens", spec=",.0f"),
        "seconds": column("mean_seconds", spec=".3f"),
    }
    return _transpose(make_table("How it played", "metric", splits, columns))


def structure_table(splits: Mapping[str, Figures]) -> ResultTable:
    """Return the graphs of parts and calls that ran in each split. It has no rows if no parts were noted."""
    columns = {
        "parts": column("structure", "mean_parts", spec=".1f"),
        "edges": column("structure", "mean_edges", spec=".1f"),
        "depth": column("structure", "mean_depth", spec=".1f"),
        "calls": column("structure", "mean_calls", spec=",.1f"),
        "cost": lambda row: _format_cost((row["structure"] or {}).get("mean_cost")),
        "distance between tasks": column("structure", "between_tasks", "distance", spec=".2f"),
        "same shape between tasks": column("structure", "between_tasks", "same_shape", spec=".0%"),
        "distance from validation": column("structure_change", "distance", spec=".2f"),
        "same shape as validation": column("structure_change", "same_shape", spec=".0%"),
    }
    return _transpose(make_table("What ran", "mean", splits, columns))


def describe_rephrasing(splits: Mapping[str, Figures]) -> str:
    """Say how much the graph changes when only the phrasing does, or return "" if that was not played."""
    change = splits.get("instruction", {}).get("structure_change")
    if not change:
        return ""
    sentence = (
        f"When only the phrasing changes, the graph keeps its shape in {change['same_shape']:.0%} of "
        f"{change['pairs']:,} pairs, and moves by a distance of {change['distance']:.2f}."
    )
    between_tasks = splits["validation"]["structure"]["between_tasks"]
    if between_tasks:
        sentence += f" Two different tasks are {between_tasks['distance']:.2f} apart."
    return sentence


def _format_cost(cost: float | None) -> str:
    """Format a cost, whose unit may be anything from a token to a dollar."""
    if cost is None:
        return ""
    return f"{cost:,.0f}" if cost >= _SMALLEST_WHOLE_COST else f"{cost:.3g}"


def _transpose(table: ResultTable) -> ResultTable:
    headings, *rows = [list(cells) for cells in zip(table.headings, *table.rows, strict=True)]
    return ResultTable(table.title, headings, rows)
