"""The figures of a finished optimisation, which are what `optimisation.json` holds."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ...evaluation.analysis import gaps, metrics
from ...evaluation.analysis.episode_table import EpisodeFilter, EpisodeTable
from ...evaluation.analysis.intervals import FEW_LAYOUTS_WARNING, MIN_LAYOUTS
from ...evaluation.reports.summary import agent_fields, sorted_by_split
from .agent_file import value_at
from .candidates import Candidate, as_typed
from .carry_over import share_held, verdict_on
from .store import STAGES, EpisodeStore, Stage, run_of

_METRICS = (
    *("episodes", "successes", "errors", "layouts", "success_rate", "interval"),
    *("mean_steps", "mean_tokens", "mean_seconds"),
)


class Choice(NamedTuple):
    """The result of a search."""

    start: Candidate
    best: Candidate
    undone: dict[str, Candidate | None]
    """For each change of `best`, the candidate that lacks only that one, or None if that gives no agent."""


def figures_of(choice: Choice, store: EpisodeStore, refused: dict[str, str]) -> dict[str, Any]:
    """Return the figures. `refused` has the reason for each combination of choices that gave no agent."""
    with EpisodeTable() as table:
        runs = _Runs(table, store)
        splits = _split_figures(runs, choice)
        changes = [_change_figures(runs, choice, key) for key in choice.best.changes]
        changes.sort(key=lambda change: -change["contribution"]["value"] if change["contribution"] else 0)
        played = dict.fromkeys([*store.candidates("train"), *store.candidates("validation")])
        return {
            "start": runs.about(choice.start),
            "best": runs.about(choice.best),
            "splits": splits,
            "changes": changes,
            "candidates": [_candidate_figures(runs, candidate) for candidate in played],
            "episodes": {stage: store.count(stage) for stage in STAGES},
            "errors": table.query_value("SELECT SUM(is_error) FROM {all}", all={}),
            "warnings": list(_warnings(runs, choice, splits, refused)),
        }


class _Runs:
    """Every episode of an optimisation, in one table."""

    def __init__(self, table: EpisodeTable, store: EpisodeStore) -> None:
        self.table = table
        self.numbers: dict[tuple[Candidate, Stage], int] = {}
        for stage in STAGES:
            for candidate in store.candidates(stage):
                number = self.numbers[candidate, stage] = len(self.numbers)
                for trace in store.traces(candidate, stage):
                    table.add(trace, number)

    def about(self, candidate: Candidate) -> dict[str, Any]:
        """Return the name, labels and run of a candidate that was measured at the end."""
        labels = agent_fields(self.table, self.numbers[candidate, "final"])
        return {"name": candidate.name, "run": run_of(candidate, "final").as_posix(), **labels}

    def final(self, candidate: Candidate, split: str) -> EpisodeFilter:
        return {"run": self.numbers[candidate, "final"], "split": split}

    def measures(self, episodes: EpisodeFilter) -> dict[str, Any]:
        found = metrics.all_metrics(self.table, episodes)
        mean_price = self.table.query_value("SELECT AVG(graph_cost) FROM {episodes}", episodes=episodes)
        return {name: found[name] for name in _METRICS} | {"mean_price": mean_price}

    def gain(self, after: Candidate, before: Candidate, split: str) -> Any:
        """Return one candidate's success less another's, on the same scenarios of a split."""
        return gaps.success_gap(self.table, self.final(after, split), self.final(before, split), "scenario")


def _split_figures(runs: _Runs, choice: Choice) -> dict[str, dict[str, Any]]:
    reference = runs.gain(choice.best, choice.start, "validation")
    splits = {}
    for group in sorted_by_split(
        runs.table.group_by({"run": runs.numbers[choice.best, "final"]}, "world", "split")
    ):
        split = group["split"]
        gain = runs.gain(choice.best, choice.start, split)
        share = None if split == "validation" else share_held(gain, reference)
        splits[split] = {
            "start": runs.measures(runs.final(choice.start, split)),
            "best": runs.measures(runs.final(choice.best, split)),
            "gain": gain,
            "held": share,
            "verdict": share and verdict_on(share),
        }
    return splits


def _change_figures(runs: _Runs, choice: Choice, key: str) -> dict[str, Any]:
    """Return what one changed line contributes: how much worse the best candidate is with it undone."""
    undone = choice.undone[key]
    before = value_at(choice.start.settings, key)
    return {
        "line": key,
        "before": as_typed(before),
        "after": as_typed(choice.best.changes[key]),
        "contribution": undone and runs.gain(choice.best, undone, "validation"),
        "undone": undone and runs.measures(runs.final(undone, "validation")),
    }


def _candidate_figures(runs: _Runs, candidate: Candidate) -> dict[str, Any]:
    figures: dict[str, Any] = {"name": candidate.name, "changes": candidate.changes}
    for stage in ("train", "validation"):
        number = runs.numbers.get((candidate, stage))
        figures[stage] = None if number is None else runs.measures({"run": number})
    return figures


def _warnings(
    runs: _Runs, choice: Choice, splits: dict[str, dict[str, Any]], refused: dict[str, str]
) -> Iterator[str]:
    best = runs.about(choice.best)
    if best["privileged"] and not runs.about(choice.start)["privileged"]:
        yield "The best candidate sees the hidden state, and the starting agent does not."
    _, _, caveats = best["agent"].partition(" ")  # Such as "(memory taught on test scenarios)".
    if caveats:
        yield f"The best candidate may know the answers {caveats}."
    errors = runs.table.query_value("SELECT SUM(is_error) FROM {all}", all={})
    if errors:
        first = runs.table.first_errors[min(runs.table.first_errors)]
        yield f"{errors} episodes ended in an error, and count as lost. The first: {first}"
    if refused:
        lines, reason = next(iter(refused.items()))
        yield f"{len(refused)} combinations gave no agent, and were not played. The first: {lines}: {reason}"
    few = [split for split, figures in splits.items() if figures["best"]["layouts"] < MIN_LAYOUTS]
    if few:
        yield f"{FEW_LAYOUTS_WARNING} These splits have fewer: {', '.join(few)}."
