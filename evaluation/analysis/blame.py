"""Where an episode went wrong: a verdict on each step, and a cause for each failure."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from ...core.errors import InputError
from ..traces.trace import Trace
from .review import Review, StepEffect

Verdict = Literal["nearer", "exploring", "wasted", "loop", "refused", "fatal", "doomed", "unknown"]
Cause = Literal[
    "won", "error", "unwinnable", "dead end", "lost", "refusals", "loops", "still searching", "out of steps"
]
_FINAL_STEPS = 20
"""If an episode ran out of steps, its cause is found from this many final steps."""
_MIN_STUCK_SHARE = 0.5
"""The share of the final steps that must be refused, looping or wasted for "refusals" or "loops"."""
_MIN_EXPLORING_SHARE = 0.25
"""The share of the final steps that must be exploring for the cause to be "still searching"."""


@dataclass(frozen=True)
class Judgement:
    """The verdict on one step, and what the expert says of the state that it was taken in.

    Attributes:
        verdict: What the step did, in a word.
        reason: The same in a sentence.
        distance: The steps to the goal from the state before it, if that is known.
        quality: Whether that distance is exact or an upper bound, the goal is out of reach, or none is known.
        expert_move: What the expert would have done, or "".
    """

    verdict: Verdict
    reason: str
    distance: int | None = None
    quality: Literal["exact", "bound", "dead", "unknown"] = "unknown"
    expert_move: str = ""


class _Diagnosis(NamedTuple):
    """Why an episode ended as it did."""

    cause: Cause
    explanation: str


class Blame:
    """An episode's steps, judged. Each attribute is worked out when it is first read.

    Steps are counted from 0, as in `trace.steps`. Only `steps` and `wasted` ask the expert about every step,
    so they are much slower than the rest.

    Args:
        trace: The episode.

    Raises:
        InputError: If it is not a trace.
    """

    def __init__(self, trace: Trace) -> None:
        if not isinstance(trace, Trace):
            raise InputError(
                f"expected a trace, such as afield.load_run(folder).traces[0], not {trace!r:.60}"
            )
        self._trace = trace
        self.review = Review(trace)

    @property
    def cause(self) -> Cause:
        """Why the episode ended as it did, such as "won", "dead end" or "loops"."""
        return self._diagnosis.cause

    @property
    def explanation(self) -> str:
        """The cause in a sentence."""
        return self._diagnosis.explanation

    @cached_property
    def first_refusal(self) -> int | None:
        """The first step that the world refused, if any."""
        for step, turn in enumerate(self._trace.steps):
            if turn.refusal:
                return step
        return None

    @cached_property
    def fatal(self) -> int | None:
        """The first step after which the goal is proved to be out of reach, if any."""
        if self._first_dead_moment is None or self._first_dead_moment == 0:
            return None
        return self._first_dead_moment - 1

    @cached_property
    def loops(self) -> list[range]:
        """Stretches of steps that end where they began, with nothing learned on the way."""
        loops: list[range] = []
        situations = self.review.situations
        # `path` holds the situations that the agent has passed through since it last learned something, in
        # order and with loops cut out. Each maps to the number of steps taken when it was last visited.
        path = {situations[0]: 0}
        for step, (before, after) in enumerate(pairwise(situations)):
            if self._exploration_reasons[step]:
                path = {}
            elif after in path and after != before:
                start = path[after]
                while next(reversed(path)) != after:
                    path.popitem()
                while loops and loops[-1].start >= start:  # This loop takes in the smaller ones inside it.
                    loops.pop()
                loops.append(range(start, step + 1))
            path[after] = step + 1
        return loops

    @cached_property
    def steps(self) -> list[Judgement]:
        """A judgement of each step, with the expert's distance to the goal."""
        judgements = []
        for step, quick in enumerate(self.quick_judgements):
            if quick.verdict == "doomed":
                judgements.append(quick)
                continue
            effect = self.review.effect(step)
            verdict, reason = self._refine(step, quick, effect)
            advice = effect.before
            expert_move = advice.commands[0] if advice.commands else ""
            judgements.append(Judgement(verdict, reason, advice.distance, advice.quality, expert_move))
        return judgements

    @property
    def wasted(self) -> list[int]:
        """The steps that are proved to have served nothing, including those of loops."""
        return [step for step, judgement in enumerate(self.steps) if judgement.verdict in ("wasted", "loop")]

    @cached_property
    def quick_judgements(self) -> list[Judgement]:
        """A judgement of each step without distances. A verdict that needs a distance is "unknown"."""
        loop_of_step = {step: loop for loop in self.loops for step in loop}
        return [self._judge_quickly(step, loop_of_step.get(step)) for step in range(len(self._trace.steps))]

    def __repr__(self) -> str:
        return f"<{self.cause}: {self.explanation}>"

    def _judge_quickly(self, step: int, loop: range | None) -> Judgement:
        """Judge a step without its distance to the goal. `loop` is the loop that the step is in, if any."""
        refusal = self._trace.steps[step].refusal
        if self._first_dead_moment is not None and step >= self._first_dead_moment:
            return Judgement("doomed", "The goal was already out of reach.", quality="dead")
        if step == self.fatal:
            return Judgement("fatal", "After this step, the goal was out of reach.")
        if refusal:
            return Judgement("refused", refusal)
        if self._exploration_reasons[step]:
            return Judgement("exploring", self._exploration_reasons[step])
        if loop:
            reason = f"Steps {loop.start} to {loop[-1]} end where they began, and show nothing new."
            return Judgement("loop", reason)
        if self.review.changed_nothing(step):
            return Judgement("wasted", "It changed nothing, and showed nothing new.")
        return Judgement("unknown", "")

    def _refine(self, step: int, quick: Judgement, effect: StepEffect) -> tuple[Verdict, str]:
        """Return a step's verdict and reason, now that its effect on the distance is known."""
        if quick.verdict in ("unknown", "exploring") and effect.nearer:
            if effect.exact:
                return "nearer", "The goal came nearer."
            return "nearer", "The best plan known grew shorter."
        if quick.verdict != "unknown":
            return quick.verdict, quick.reason
        if self.review.leads_to_discovery(step):
            return "exploring", "It was on the way to something new."
        if effect.exact:
            return "wasted", "It brought the goal no nearer, and led to nothing new."
        return "unknown", "No exact distance is known here, so there is no telling whether it helped."

    @cached_property
    def _diagnosis(self) -> _Diagnosis:
        trace = self._trace
        count = len(trace.steps)
        if trace.success:
            return _Diagnosis("won", f"It won in {count} steps.")
        if trace.error:
            return _Diagnosis("error", f"The episode ended in an error after {count} steps. {trace.error}")
        if self._first_dead_moment == 0:
            return _Diagnosis("unwinnable", "There was no way to win, from the start.")
        if self.fatal is None:
            return self._diagnose_running_out_of_steps()
        step = f"step {self.fatal}, {trace.steps[self.fatal].action!r:.200}"
        if trace.outcome == "failure" and self.fatal == count - 1:
            return _Diagnosis("lost", f"It ended the episode without reaching the goal, at {step}.")
        return _Diagnosis("dead end", f"The goal was out of reach after {step}, though the episode went on.")

    def _diagnose_running_out_of_steps(self) -> _Diagnosis:
        verdicts = Counter(judgement.verdict for judgement in self.quick_judgements[-_FINAL_STEPS:])
        refused = verdicts["refused"]
        idle = verdicts["loop"] + verdicts["wasted"]
        exploring = verdicts["exploring"]
        is_stuck = refused + idle >= _MIN_STUCK_SHARE * verdicts.total()

        unfinished = f"It did not finish in {len(self._trace.steps)} steps"
        opening = f"{unfinished}. Of the last {verdicts.total()},"
        if is_stuck and refused > idle:
            return _Diagnosis("refusals", f"{opening} {refused} were refused.")
        if is_stuck and idle:
            return _Diagnosis("loops", f"{opening} {idle} went in circles or changed nothing.")
        if exploring and exploring >= _MIN_EXPLORING_SHARE * verdicts.total():
            return _Diagnosis("still searching", f"{opening} {exploring} still showed something new.")
        return _Diagnosis("out of steps", f"{unfinished}, and made no one mistake that explains it.")

    @cached_property
    def _first_dead_moment(self) -> int | None:
        """The number of steps after which the goal is first out of reach, or None if it never is.

        A goal that is out of reach stays out of reach, so a binary search finds the moment.
        """

        def is_dead(moment: int) -> bool:
            return self.review.advice(moment).quality == "dead"

        last = len(self._trace.steps)
        if self._trace.success or not is_dead(last):
            return None
        if last == 0 or not is_dead(last - 1):  # The usual case, which needs no search.
            return last
        return bisect_left(range(last), True, key=is_dead)

    @cached_property
    def _exploration_reasons(self) -> list[str]:
        """For each step, why it counts as exploration, or "" if it does not."""
        reasons = []
        questions_asked = set()
        worth_a_retry = set()  # An action that showed something new may fairly be repeated once.
        for step, turn in enumerate(self._trace.steps):
            attempt = (self.review.situations[step + 1], turn.action)
            if turn.is_question and not turn.refusal and turn.action not in questions_asked:
                questions_asked.add(turn.action)
                reasons.append("It asked the user.")
            elif self.review.revealed[step]:
                worth_a_retry.add(attempt)
                reasons.append("It showed something new.")
            elif self.review.changed_nothing(step) and attempt in worth_a_retry and not turn.refusal:
                worth_a_retry.remove(attempt)
                reasons.append("It tried again, for the first time.")
            else:
                reasons.append("")
        return reasons


def blame(trace: Trace) -> Blame:
    """Replay an episode, and judge it with its world's expert.

    Args:
        trace: The episode, such as `afield.load_run(folder).traces[0]`.

    Returns:
        The episode's `cause` and `explanation`, and a verdict on each of its `steps`.

    Raises:
        InputError: If it is not a trace.
    """
    return Blame(trace)
