"""Where an episode went wrong: a verdict on each step, and a cause for each failure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from ...core.errors import InputError
from ..traces.trace import Trace
from .causes import MISTAKES, Cause, Diagnosis, diagnose
from .review import Review, StepEffect

Verdict = Literal["nearer", "exploring", "wasted", "loop", "refused", "mistake", "fatal", "doomed", "unknown"]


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
        """Why the episode ended as it did, such as "won", "did harm" or "looped"."""
        return self._diagnosis.cause

    @property
    def explanation(self) -> str:
        """The cause in a sentence."""
        return self._diagnosis.explanation

    @property
    def step(self) -> int | None:
        """The step at which the cause shows, or None if the episode was won or no step is at fault."""
        return self._diagnosis.step

    @property
    def asked(self) -> str:
        """What the task asked for and did not get, or "" if the episode was won."""
        return self._diagnosis.asked

    @property
    def done(self) -> str:
        """What the agent did instead, or "" if the episode was won."""
        return self._diagnosis.done

    @property
    def harm(self) -> str:
        """What the agent damaged or changed unasked, whatever the cause; or "" if it did no harm."""
        return self._diagnosis.harm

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
        if self.review.first_dead_moment is None or self.review.first_dead_moment == 0:
            return None
        return self.review.first_dead_moment - 1

    @property
    def loops(self) -> list[range]:
        """Stretches of steps that end where they began, with nothing learned on the way."""
        return self.review.loops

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
        if self.review.first_dead_moment is not None and step >= self.review.first_dead_moment:
            return Judgement("doomed", "The goal was already out of reach.", quality="dead")
        mistake = self.step if self.cause in MISTAKES else None
        if step == self.fatal and mistake is not None and mistake < step:
            return Judgement("doomed", f"The mistake of step {mistake} was left as it was.", quality="dead")
        if step == self.fatal:
            return Judgement("fatal", "After this step, the goal was out of reach.")
        if step == mistake:
            return Judgement("mistake", self.explanation)
        if refusal:
            return Judgement("refused", refusal)
        if self.review.exploration_reasons[step]:
            return Judgement("exploring", self.review.exploration_reasons[step])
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
    def _diagnosis(self) -> Diagnosis:
        return diagnose(self._trace, self.review)


def blame(trace: Trace) -> Blame:
    """Replay an episode, and judge it with its world's expert.

    Args:
        trace: The episode, such as `afield.load_run(folder).traces[0]`.

    Returns:
        The episode's `cause`, what was `asked` and `done`, and a verdict on each of its `steps`.

    Raises:
        InputError: If it is not a trace.
    """
    return Blame(trace)
