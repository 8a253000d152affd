"""Plays a won episode again without the steps that served nothing."""

from collections.abc import Sequence

from ..evaluation.analysis.blame import Blame
from ..evaluation.running.session import Session
from ..evaluation.traces.trace import Trace, Turn


def without_wasted_steps(trace: Trace) -> Trace:
    """Return a won episode less its loops, and its refused and wasted steps. Steps that explore stay.

    The observations and rewards are those of the shorter episode. A step goes only if the episode is still
    won without it, and no other step is then refused.
    """
    blame = Blame(trace)
    verdicts = [judgement.verdict for judgement in blame.steps]
    refused = {step for step, verdict in enumerate(verdicts) if verdict == "refused"}
    wasted = [{step} for step, verdict in enumerate(verdicts) if verdict == "wasted"]
    loops = [set(loop) for loop in blame.loops]

    shortest = trace
    left_out: set[int] = set()
    for steps in (refused, *loops, *wasted):
        if steps <= left_out:
            continue
        kept = [turn for step, turn in enumerate(trace.steps) if step not in left_out | steps]
        shorter = _replayed(trace, kept)
        if shorter:
            shortest = shorter
            left_out |= steps
    return shortest


def _replayed(trace: Trace, turns: Sequence[Turn]) -> Trace | None:
    """Return the episode that these turns make, or None if it is not won or has a new refusal."""
    session = Session(trace.scenario, trace.agent, **trace.env_arguments.model_dump())
    for turn in turns:
        again = session.step(turn.action, turn.notes)
        if again.refusal and not turn.refusal:
            return None
        if session.over:
            break
    shorter = session.trace(trace.seed, trial=trace.trial)
    return shorter if shorter.success else None
