"""The debugger: one run, or two side by side, as an HTML page with nothing to fetch."""

import base64
import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from markupsafe import Markup, escape

from ..core.data import packaged_text
from ..core.errors import InputError
from ..evaluation.analysis.blame import Blame
from ..evaluation.reports.templates import template
from ..evaluation.traces.trace import Trace
from ..scenarios.ontology import category_of, split_of
from .debugger_data import line_of, record_of

DETAIL = 2000
"""The steps that get pictures and distances, unless more or fewer are asked for."""
MAX_EPISODES, MAX_BYTES = 10_000, 40 << 20


@dataclass(frozen=True, repr=False)
class Page:
    html: str
    _causes: list[Counter[str]]
    """For each run, how many of the listed episodes had each cause."""

    def _repr_html_(self) -> str:
        """What a notebook shows. The frame keeps the page's styles and keys to itself."""
        return f'<iframe srcdoc="{escape(self.html)}" style="width: 100%; height: 820px; border: 0"></iframe>'


@dataclass
class _Row:
    number: int
    traces: list[Trace]
    """One of each run."""
    lines: list[dict[str, Any]]
    records: list[str]

    @property
    def cost(self) -> int:
        return sum(len(trace.steps) + 1 for trace in self.traces)

    @property
    def size(self) -> int:
        return sum(map(len, self.records))


def debugger(
    traces: Iterable[tuple[int, Trace]], others: Iterable[Trace] | None = None, detail: int = DETAIL
) -> Page:
    """The traces come with their numbers in their run."""
    listed, notices = list(islice(traces, MAX_EPISODES + 1)), list[str]()
    if len(listed) > MAX_EPISODES:
        listed.pop()
        notices.append(f"Only the run's first {MAX_EPISODES:,} episodes are listed.")
    rows = [_Row(number, [trace], [], []) for number, trace in listed]
    if others is not None and (unpaired := len(rows) - len(rows := _paired(rows, others))):
        notices.append(
            f"{unpaired:,} episodes are left out, since the second run has none of their scenarios."
        )

    room = MAX_BYTES
    for row in rows:
        blames = list(map(Blame, row.traces))
        row.lines = list(map(line_of, row.traces, blames))
        if room > 0:
            row.records = [record_of(*pair, detailed=False) for pair in zip(row.traces, blames, strict=True)]
            room -= row.size
    detailed = set()
    for row in _by_interest(rows):
        if row.cost <= detail or (len(rows) == 1 and detail):
            detail -= row.cost
            row.records = [record_of(trace, Blame(trace), detailed=True) for trace in row.traces]
            detailed.add(row.number)
    if len(detailed) < len(rows):
        notices.append(
            f"{len(detailed):,} of {len(rows):,} episodes (◉) have pictures and distances, failures "
            "of each kind first. Render with a larger --detail for more, or with --episode for any one."
        )
    if bare := sum(not row.records for row in rows):
        notices.append(f"The steps of {bare:,} episodes are left out, to keep the file small.")
    return Page(_html(rows, detailed, notices), list(map(Counter, _causes(rows))))


def _paired(rows: list[_Row], others: Iterable[Trace]) -> list[_Row]:
    """Episodes of the same scenario and try, in the order of their runs."""
    waiting: dict[tuple[str, int], list[_Row]] = {}
    for row in reversed(rows):
        waiting.setdefault((row.traces[0].scenario.id, row.traces[0].trial), []).append(row)
    for other in others:
        if partners := waiting.get((other.scenario.id, other.trial)):
            partners.pop().traces.append(other)
    if not (paired := [row for row in rows if len(row.traces) == 2]):
        raise InputError("the two runs have no scenario in common; run both on the same scenarios")
    return paired


def _by_interest(rows: list[_Row]) -> list[_Row]:
    """Where two runs end otherwise, then failures, then wins; of each, one of every cause before a second."""
    met: Counter[tuple[Any, ...]] = Counter()

    def rank(row: _Row) -> tuple[int, ...]:
        causes, place = tuple(line["cause"] for line in row.lines), category_of(row.traces[0].scenario)
        met.update([(causes, place), (causes,)])
        wins = {cause == "won" for cause in causes}
        return -len(wins), all(wins), met[causes,] > 1, met[causes, place], met[causes,]

    return sorted(rows, key=rank)


def _causes(rows: list[_Row]) -> Iterator[Iterable[str]]:
    return zip(*([line["cause"] for line in row.lines] for row in rows), strict=True)


def _parting(traces: Sequence[Trace]) -> int | None:
    """The first step at which two episodes' actions differ."""
    one, other = ([turn.action for turn in trace.steps] for trace in (traces[0], traces[-1]))
    steps = range(max(len(one), len(other)))
    return next((step for step in steps if one[step : step + 1] != other[step : step + 1]), None)


def _html(rows: list[_Row], detailed: set[int], notices: list[str]) -> str:
    episodes = [
        {
            "number": row.number,
            "instruction": (scenario := row.traces[0].scenario).instruction,
            "world": scenario.world,
            "task": category_of(scenario).task,
            "split": split_of(scenario),
            "trial": row.traces[0].trial,
            "detailed": row.number in detailed,
            "parting": _parting(row.traces),
            "runs": row.lines,
        }
        for row in rows
    ]
    agents = [trace.agent.name + " (privileged)" * trace.agent.privileged for trace in rows[0].traces]
    style, script = (packaged_text(__package__, f"debugger.{suffix}") for suffix in ("css", "js"))
    return template(__package__, "debugger.html").render(
        run={"agents": agents, "episodes": episodes},
        rows=rows,
        notices=notices,
        style=Markup(style),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
