"""An optimisation's figures as sentences and tables, the same in the terminal and on the page."""

from ...evaluation.reports.tables import (
    Column,
    Figures,
    ResultTable,
    format_figure,
    format_gap,
    format_rate,
    make_table,
)
from .candidates import describe
from .carry_over import is_clear

_MAX_VALUE_LENGTH = 40
_MAX_CHANGES_LENGTH = 160
COSTS = {"mean_price": "price", "mean_tokens": "tokens", "mean_steps": "steps", "mean_seconds": "seconds"}
_COST_FORMATS = {"mean_price": ",.6g", "mean_tokens": ",.0f", "mean_steps": ".1f", "mean_seconds": ",.3f"}


def finding(figures: Figures) -> str:
    """Say what the search gained, and on which test splits the gain held."""
    if not figures["changes"]:
        return "No candidate did better than the starting agent on validation, so nothing was changed."
    gain = figures["splits"]["validation"]["gain"]
    points = f"{format_gap(gain)} points"
    if not is_clear(gain):
        return f"On new validation scenarios, the gain is not clear: {points}."
    sentences = [f"On new validation scenarios, the best candidate gains {points}."]
    for verdict, words in (
        ("held", "The gain held on"),
        ("partly held", "Only part of the gain held on"),
        ("did not carry over", "The gain did not carry over to"),
        ("unclear", "There are too few episodes to tell on"),
    ):
        names = [split for split, one in figures["splits"].items() if one["verdict"] == verdict]
        if names:
            sentences.append(f"{words} {_listed(names)}.")
    return " ".join(sentences)


def describe_budget(figures: Figures) -> str:
    """Say what the budget was spent on, and what was played or asked beside it."""
    episodes = figures["episodes"]
    text = (
        f"Of a budget of {figures['budget']:,} episodes, the search played {episodes['train']:,} on train "
        f"and {episodes['validation']:,} on validation. Measuring the result took {episodes['final']:,} more."
    )
    if figures["rewrites"]:
        text += f" The rewriter made {figures['rewrites']:,} calls, of {figures['rewrite_tokens']:,} tokens."
    return text


def split_table(figures: Figures) -> ResultTable:
    """Return the success of the starting agent and the best on each split, and how much of the gain held."""
    columns: dict[str, Column] = {
        "start": lambda row: _rate(row["start"]),
        "best": lambda row: _rate(row["best"]),
        "gain": lambda row: format_gap(row["gain"]),
        "share held": lambda row: _share(row["held"]),
        "verdict": lambda row: row["verdict"] or "",
    }
    return make_table("The gain on each split", "split", figures["splits"], columns)


def change_table(figures: Figures) -> ResultTable:
    """Return each changed line, and what the best candidate loses on `validation` if it is undone."""
    best = figures["splits"]["validation"]["best"]
    columns: dict[str, Column] = {
        "from": lambda row: _shortened(row["before"], _MAX_VALUE_LENGTH),
        "to": lambda row: _shortened(row["after"], _MAX_VALUE_LENGTH),
        "points": lambda row: format_gap(row["contribution"]) or "cannot be undone alone",
        "steps": lambda row: _added_cost(best, row["undone"], "mean_steps"),
        "price": lambda row: _added_cost(best, row["undone"], "mean_price"),
        "tokens": lambda row: _added_cost(best, row["undone"], "mean_tokens"),
    }
    rows = {change["line"]: change for change in figures["changes"]}
    return make_table("What each change contributed", "line", rows, columns)


def candidate_table(figures: Figures, candidates: list[Figures], stage: str) -> ResultTable:
    """Return how some candidates did in the search, with their costs in one stage."""
    columns: dict[str, Column] = {
        "validation": lambda row: _count_won(row["validation"]),
        "train": lambda row: _count_won(row["train"]),
    }
    for key, heading in COSTS.items():
        columns[heading] = _cost_column(stage, key)
    columns["changes"] = describe_changes
    rows = {name_of(figures, candidate): candidate for candidate in candidates}
    return make_table("", "candidate", rows, columns)


def name_of(figures: Figures, candidate: Figures) -> str:
    """Return a candidate's name, and say whether it is the best or the starting agent."""
    roles = [role for role in ("best", "start") if figures[role]["name"] == candidate["name"]]
    return f"{candidate['name']} ({', '.join(roles)})" if roles else str(candidate["name"])


def describe_changes(candidate: Figures) -> str:
    """Return a candidate's changed lines, with long texts cut short."""
    lines = (
        _shortened(describe({key: value}), _MAX_CHANGES_LENGTH) for key, value in candidate["changes"].items()
    )
    return ", ".join(lines) or "none"


def _cost_column(stage: str, key: str) -> Column:
    return lambda row: format_figure(row, stage, key, spec=_COST_FORMATS[key])


def _rate(measures: Figures) -> str:
    return format_rate(measures["success_rate"], measures["interval"])


def _count_won(measures: Figures | None) -> str:
    return f"{measures['successes']} of {measures['episodes']}" if measures else ""


def _share(share: Figures | None) -> str:
    if share is None:
        return ""
    low, high = share["interval"]
    return f"{share['value']:z.0%} [{100 * low:z.0f}, {100 * high:z.0f}]"


def _added_cost(with_it: Figures, without: Figures | None, key: str) -> str:
    if without is None or (with_it[key] is None and without[key] is None):
        return ""
    return format((with_it[key] or 0) - (without[key] or 0), f"+z{_COST_FORMATS[key]}")


def _listed(names: list[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last


def _shortened(text: str, max_length: int) -> str:
    return text if len(text) <= max_length else f"{text[: max_length - 1]}…"
