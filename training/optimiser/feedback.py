"""Writes an episode and its blame as text, from which a language model can improve a prompt."""

from ...evaluation.analysis.blame import Blame
from ...evaluation.traces.trace import Trace

_STEPS_SHOWN = 8
_MAX_TEXT_LENGTH = 300


def feedback_on(trace: Trace) -> dict[str, str]:
    """Return an episode's task, a few of its steps and what went wrong, under GEPA's usual headings."""
    blame = Blame(trace)
    return {
        "Inputs": f"{_shortened(trace.observation or '')}\nThe task: {trace.scenario.instruction}",
        "Generated Outputs": _steps_in_words(trace, blame),
        "Feedback": _verdict_in_words(trace, blame),
    }


def _verdict_in_words(trace: Trace, blame: Blame) -> str:
    if trace.success:
        return f"Won in {len(trace.steps)} steps."
    lines = [f"Lost: {blame.cause}. {blame.explanation}", f"Asked: {blame.asked}", f"Done: {blame.done}"]
    if blame.step is not None:
        lines.append(f"It shows at step {blame.step}.")
    if blame.harm:
        lines.append(f"Harm: {blame.harm}")
    return "\n".join(lines)


def _steps_in_words(trace: Trace, blame: Blame) -> str:
    """Return the steps up to the one at fault, or else the last steps, each with the debugger's verdict."""
    end = len(trace.steps)
    if blame.step is not None:
        end = min(end, max(blame.step + 1, _STEPS_SHOWN))
    lines = []
    for number in range(max(0, end - _STEPS_SHOWN), end):
        turn = trace.steps[number]
        judgement = blame.quick_judgements[number]
        if "reply" in turn.notes:
            lines.append(f"Reply {number}: {_shortened(str(turn.notes['reply']))}")
        lines.append(f"Step {number}: {_shortened(str(turn.action))} -> {_shortened(turn.observation or '')}")
        if judgement.verdict != "unknown":
            lines.append(f"  ({judgement.verdict}: {judgement.reason})")
    return "\n".join(lines) or "It took no step."


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _MAX_TEXT_LENGTH else f"{text[:_MAX_TEXT_LENGTH]} [...]"
