"""Plays a scenario's witness, to make sure that a user's kind of site gives only tasks that can be won."""

from bisect import bisect_right
from functools import lru_cache

from ...envs.episode import Episode, PackedScenario
from ...envs.web.actions import RefusedError, read_call
from ...envs.web.arrays import Register, SiteArrays
from ...envs.web.compiler import CompiledSite
from ...envs.web.language import Role
from ...envs.web.rules import Move
from ...envs.web.scenario import MAX_LINES, MAX_TEXT_LENGTH, WebScenario
from ...envs.web.tensor_kernels import MAX_ELEMENTS
from ...envs.web.text import DONE, TextView
from ...envs.web.tree import ParsedCommand

_ALERT, _SHOWN_COUNT = Register.ALERT.value, Register.SHOWN_COUNT.value
_CLICK, _FILL, _SAY = Move.CLICK.value, Move.FILL.value, Move.SAY.value
_ON_ELEMENT = ("click", "fill", "select_option")
_read_call = lru_cache(maxsize=4096)(read_call)


def flaw_of(scenario: WebScenario) -> str:
    """Return why a scenario cannot be won in every view, or "" if it can."""
    site = scenario.compiled
    if site.max_shown > MAX_ELEMENTS:
        return (
            f"a page could show {site.max_shown} elements, and the tensor view has room for {MAX_ELEMENTS}; "
            "list fewer columns, filters or options"
        )
    if len(site.lines) > MAX_LINES or site.longest_line > MAX_TEXT_LENGTH:
        return (
            f"a site can have {MAX_LINES} lines of {MAX_TEXT_LENGTH} characters; use fewer or shorter parts"
        )
    if len(scenario.instruction) > MAX_TEXT_LENGTH:
        return f"its instruction has more than {MAX_TEXT_LENGTH} characters"
    if len(scenario.witness) > scenario.max_steps:
        return f"it takes more than the limit of {scenario.max_steps} steps"

    episode = Episode(PackedScenario(scenario))
    arrays, view = episode.arrays, TextView(scenario)
    expects_alert = "glitch" in scenario.tags.get("surprises", "")
    for command in scenario.witness:
        move = _move_of(site, arrays, command)
        try:
            view.act(arrays, episode.status, command, {command: move} if move else {})
        except RefusedError:
            return "a control that it needs is not on the page; check its action's `when`"
        alert = arrays.memory.item(_ALERT)
        if alert and not expects_alert:
            return f"the site refuses it with the alert {view.reader.text_of(arrays, alert)!r}"
    if not episode.status["reward"].item():
        return "doing it leaves the records other than its `goal` says"
    return ""


def _move_of(site: CompiledSite, arrays: SiteArrays, command: str) -> ParsedCommand | None:
    """The move of a witness's command, found without wording the page. With None, the text view decides."""
    if command == DONE:
        return _SAY, 0, "done"
    call = _read_call(command)
    if not call or call[0] not in _ON_ELEMENT:
        return None
    verb, (element_id, *texts) = call
    node = bisect_right(site.ids, int(element_id)) - 1
    record = int(element_id) - site.ids[node]
    if verb == "select_option":
        node = _option_named(site, node, texts[0])
    shown = arrays.shown[0, : arrays.memory.item(_SHOWN_COUNT)]
    places = list(zip(shown["node"].tolist(), shown["row"].tolist(), strict=True))
    if (node, record) not in places:
        return None
    position = places.index((node, record))
    return (_FILL, position, texts[0]) if verb == "fill" else (_CLICK, position, "")


def _option_named(site: CompiledSite, combobox: int, label: str) -> int:
    """The node of a combobox's first option with this label, or -1."""
    for node in range(combobox + 1, len(site.lines)):
        element = site.lines[node].element
        if element.role is not Role.OPTION:
            break
        if element.label == label:
            return node
    return -1
