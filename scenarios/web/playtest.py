"""Plays a scenario's witness, to make sure that a user's kind of site gives only tasks that can be won."""

from ...envs.episode import Episode, PackedScenario
from ...envs.web.scenario import WebScenario
from ...envs.web.tensor_kernels import MAX_ELEMENTS


def flaw_of(scenario: WebScenario) -> str:
    """Return why a scenario cannot be won in every view, or "" if it can."""
    max_shown = scenario.compiled.max_shown
    if max_shown > MAX_ELEMENTS:
        return (
            f"a page could show {max_shown} elements, and the tensor view has room for {MAX_ELEMENTS}; "
            "list fewer columns, filters or options"
        )
    if len(scenario.witness) > scenario.max_steps:
        return f"it takes more than the limit of {scenario.max_steps} steps"

    episode = Episode(PackedScenario(scenario))
    text_view = episode.packed.text
    for command in scenario.witness:
        page, refusal = text_view.step(episode.arrays, episode.status, command, {})
        if refusal:
            return "a control that it needs is not on the page; check its action's `when`"
        alerts = [line.partition(" alert ")[2] for line in page.splitlines() if "] alert " in line]
        if alerts and "glitch" not in scenario.tags.get("surprises", ""):
            return f"the site refuses it with the alert {alerts[0]}"
    if not episode.status["reward"].item():
        return "doing it leaves the records other than its `goal` says"
    return ""
