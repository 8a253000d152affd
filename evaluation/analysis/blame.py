"""Where an episode went wrong: a verdict on each step, and a cause for each failure."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

from ...core.errors import InputError
from ..traces.trace import Trace
from .review import Review

Verdict = Literal["nearer", "exploring", "wasted", "loop", "refused", "fatal", "doomed", "unknown"]
Cause = Literal[
    "won", "error", "unwinnable", "dead end", "lost", "refusals", "loops", "still searching", "out of steps"
]
_LATE = 20
"""An episode that ran out of steps takes its cause from this many at its end."""


@dataclass(frozen=True)
class Judgement:
    """Of one step. The rest is of the state that it was taken in."""

    verdict: Verdict
    reason: str
    distance: int | None = None
    quality: Literal["exact", "bound", "dead", "unknown"] = "unknown"
    expert_move: str = ""


class Blame:
    """Steps are counted from 0, as in `trace.steps`. Only `steps` and `wasted` ask the expert about each."""

    def __init__(self, trace: Trace) -> None:
        if not isinstance(trace, Trace):
            raise InputError(
                f"expected a trace, such as afield.load_run(folder).traces[0], not {trace!r:.60}"
            )
        self._trace, self._review = trace, Review(trace)

    @cached_property
    def first_refusal(self) -> int | None:
        return next((step for step, turn in enumerate(self._trace.steps) if turn.refusal), None)

    @cached_property
    def fatal(self) -> int | None:
        """The first step after which the goal is proved to be out of reach."""
        return self._dead_from - 1 if self._dead_from else None

    @cached_property
    def loops(self) -> list[range]:
        """Stretches of steps that end where they began, with nothing learned on the way."""
        loops: list[range] = []
        situations = self._review.situations
        way = {situations[0]: 0}
        for step, (before, after) in enumerate(pairwise(situations)):
            if self._learned[step]:
                way = {}
            elif after in way and after != before:
                while next(reversed(way)) != after:
                    way.popitem()
                while loops and loops[-1].start >= way[after]:
                    loops.pop()
                loops.append(range(way[after], step + 1))
            way[after] = step + 1
        return loops

    @cached_property
    def steps(self) -> list[Judgement]:
        judgements = []
        for step, plain in enumerate(self._at_a_glance):
            if plain.verdict == "doomed":
                judgements.append(plain)
                continue
            effect = self._review.effect(step)
            verdict, reason = plain.verdict, plain.reason
            if verdict in ("unknown", "exploring") and effect.nearer:
                proof = "The goal came nearer." if effect.exact else "The best plan known grew shorter."
                verdict, reason = "nearer", proof
            elif verdict == "unknown" and self._review.leads_to_news(step):
                verdict, reason = "exploring", "It was on the way to something new."
            elif verdict == "unknown" and effect.exact:
                verdict, reason = "wasted", "It brought the goal no nearer, and led to nothing new."
            elif verdict == "unknown":
                reason = "No exact distance is known here, so there is no telling whether it helped."
            before = effect.before
            judgements.append(
                Judgement(verdict, reason, before.distance, before.quality, *before.commands[:1])
            )
        return judgements

    @property
    def wasted(self) -> list[int]:
        """The steps that are proved to have served nothing, those of loops too."""
        return [step for step, one in enumerate(self.steps) if one.verdict in ("wasted", "loop")]

    @cached_property
    def _at_a_glance(self) -> list[Judgement]:
        """`steps`, as far as they can be judged without distances."""
        loop_of = {step: loop for loop in self.loops for step in loop}
        situations, judgements = self._review.situations, []
        for step, turn in enumerate(self._trace.steps):
            if self._dead_from is not None and step >= self._dead_from:
                judgement = Judgement("doomed", "The goal was already out of reach.", quality="dead")
            elif step == self.fatal:
                judgement = Judgement("fatal", "After this step, the goal was out of reach.")
            elif turn.refusal:
                judgement = Judgement("refused", turn.refusal)
            elif self._learned[step]:
                judgement = Judgement("exploring", self._learned[step])
            elif loop := loop_of.get(step):
                reason = f"Steps {loop.start} to {loop[-1]} end where they began, and show nothing new."
                judgement = Judgement("loop", reason)
            elif situations[step] == situations[step + 1]:
                judgement = Judgement("wasted", "It changed nothing, and showed nothing new.")
            else:
                judgement = Judgement("unknown", "")
            judgements.append(judgement)
        return judgements

    @property
    def cause(self) -> Cause:
        return self._finding[0]

    @property
    def explanation(self) -> str:
        """The cause in a sentence."""
        return self._finding[1]

    def __repr__(self) -> str:
        return f"<{self.cause}: {self.explanation}>"

    @cached_property
    def _finding(self) -> tuple[Cause, str]:
        trace, count = self._trace, len(self._trace.steps)
        if trace.success:
            return "won", f"It won in {count} steps."
        if trace.error:
            return "error", f"The episode ended in an error after {count} steps. {trace.error}"
        if self._dead_from == 0:
            return "unwinnable", "There was no way to win, from the start."
        if self.fatal is not None:
            step = f"step {self.fatal}, {trace.steps[self.fatal].action!r:.200}"
            if trace.outcome == "failure" and self.fatal == count - 1:
                return "lost", f"It ended the episode without reaching the goal, at {step}."
            return "dead end", f"The goal was out of reach after {step}, though the episode went on."
        late = Counter(one.verdict for one in self._at_a_glance[-_LATE:])
        start, idle = f"It did not finish in {count} steps", late["loop"] + late["wasted"]
        last = f"{start}. Of the last {late.total()},"
        if late["refused"] > idle and 2 * (late["refused"] + idle) >= late.total():
            return "refusals", f"{last} {late['refused']} were refused."
        if idle and 2 * (late["refused"] + idle) >= late.total():
            return "loops", f"{last} {idle} went in circles or changed nothing."
        if late["exploring"] and 4 * late["exploring"] >= late.total():
            return "still searching", f"{last} {late['exploring']} still showed something new."
        return "out of steps", f"{start}, and made no one mistake that explains it."

    @cached_property
    def _dead_from(self) -> int | None:
        """Once out of reach the goal stays so, and a few of the expert's answers find the moment."""

        def is_dead(moment: int) -> bool:
            return self._review.advice(moment).quality == "dead"

        last = len(self._trace.steps)
        if self._trace.success or not is_dead(last):
            return None
        return bisect_left(range(last), True, key=is_dead) if last and is_dead(last - 1) else last

    @cached_property
    def _learned(self) -> list[str]:
        """For each step, why it counts as exploration, or ""."""
        situations, reasons = self._review.situations, []
        asked, may_retry = set(), set()
        for step, turn in enumerate(self._trace.steps):
            attempt, reason = (situations[step + 1], turn.action), ""
            if turn.is_question and not turn.refusal and turn.action not in asked:
                asked.add(turn.action)
                reason = "It asked the user."
            elif self._review.revealed[step]:
                may_retry.add(attempt)
                reason = "It showed something new."
            elif situations[step] == situations[step + 1] and attempt in may_retry and not turn.refusal:
                may_retry.remove(attempt)
                reason = "It tried again, for the first time."
            reasons.append(reason)
        return reasons


def blame(trace: Trace) -> Blame:
    """Replay an episode, and judge it with its world's expert."""
    return Blame(trace)
