"""The text view of the screen interface: an accessibility tree out, BrowserGym's actions in."""

from typing import Any

from ....core.jit import Array
from ...episode import pack
from ...scenario import Scenario
from ...web.actions import USAGE, RefusedError, read_call
from ...web.actions import Call as Action
from ...web.html import accent_of
from ...web.page import Scene
from ...web.text import NO_HISTORY, aim_at_element
from ...web.tree import accessibility_tree
from .. import playing
from ..arrays import OfficeArrays
from ..calls import Call
from ..rules import Result
from ..scenario import OfficeScenario
from ..state import Address
from .addresses import Addresses
from .behaviour import Behaviour
from .context import ScreenContext
from .desktop import EMPTY_DESKTOP, Control, Desktop, Kind, Verb
from .display import Display
from .forms import BACK

GO_BACK = "go_back()"


class ScreenView:
    """One scenario's desktop as text. It keeps no episode's state, so episodes share it."""

    def __init__(self, scenario: OfficeScenario) -> None:
        self.scenario = scenario
        self.context = ScreenContext(scenario)
        self.addresses = Addresses(self.context)
        self._last_display: Display | None = None
        self._user_commands = dict.fromkeys(playing.user_commands(scenario))

    def display(self, arrays: OfficeArrays) -> Display:
        """Return what the screen shows."""
        office, desktop = arrays.get(), desktop_in(arrays)
        display = self._last_display
        if display is None or not display.is_of(office, desktop):
            display = self._last_display = Display(self.context, office, desktop)
        return display

    def scene(self, arrays: OfficeArrays) -> Scene:
        """Return what a picture of the screen shows."""
        task = f"{self.scenario.instruction} {self.scenario.notes} {playing.said_so_far(arrays)}"
        return Scene(self.display(arrays).page, task, accent_of(self.scenario))

    def records_shown(self, arrays: OfficeArrays) -> list[Address]:
        """Return the table and id of the record that is open, and of each that the screen links to."""
        controls = self.display(arrays).controls().values()
        places = [desktop_in(arrays).place, *(one.value for one in controls if one.verb is Verb.OPEN)]
        return [(place.name, place.record_id) for place in places if place.kind is Kind.RECORD]

    def opening(self, arrays: OfficeArrays) -> str:
        """Return the first observation: the task, the actions that there are, and the screen."""
        return self.reply(arrays, f"{playing.briefing(self.scenario)}\nActions: {USAGE}.")

    def reply(self, arrays: OfficeArrays, remark: str) -> str:
        """Return a later observation: any remark, and then the screen."""
        tree = accessibility_tree(self.display(arrays).page)
        return f"{remark}\n\n{tree}" if remark else tree

    def commands(self, arrays: OfficeArrays) -> dict[str, Any]:
        """Return the admissible commands. Any text can be typed, but only the task's phrases are listed."""
        commands: dict[str, Any] = self.display(arrays).commands()
        commands.update(self._user_commands)
        if desktop_in(arrays).can_go_back:
            commands[GO_BACK] = BACK, ""
        return commands

    def step(
        self, arrays: OfficeArrays, status: Array, command: str, admissible: dict[str, Any]
    ) -> tuple[str, str]:
        """Carry out any string. Returns the observation, and why the command did nothing (or "")."""
        try:
            remark = self.act(arrays, status, command, admissible)
        except RefusedError as refusal:
            return self.reply(arrays, str(refusal)), str(refusal)
        if remark == playing.GOODBYE:
            return remark, ""
        return self.reply(arrays, remark), ""

    def act(self, arrays: OfficeArrays, status: Array, command: str, admissible: dict[str, Any]) -> str:
        """Carry out a command, with no observation. Returns any remark, or raises `RefusedError`.

        `admissible` only spares parsing, so it may be empty.
        """
        use = admissible.get(command)
        if use is None:
            spoken = playing.talk(self.scenario, arrays, status, command)
            if spoken:
                reply, refusal = spoken
                if refusal:
                    raise RefusedError(refusal)
                return reply
            use = self._parse(arrays, command)
        remarks = []

        def perform(call: Call) -> Result:
            result, remark = playing.perform(self.scenario, arrays, status, call)
            if not result.failure:  # The screen has an alert for that.
                remarks.append(remark)
            return result

        arrays.set_desktop(Behaviour(self.context, arrays.get(), desktop_in(arrays), perform).after(*use))
        return "".join(remarks)

    def _parse(self, arrays: OfficeArrays, command: str) -> tuple[Control, str]:
        """The control that a command uses, and any text. Raises `RefusedError` if the screen has none."""
        match read_call(command):
            case Action("go_back", _) if desktop_in(arrays).can_go_back:
                return BACK, ""
            case Action("go_back", _):
                raise RefusedError(NO_HISTORY)
            case Action("click" | "fill" | "select_option" as verb, (element_id, *texts)):
                display = self.display(arrays)
                _, position, text = aim_at_element(
                    display.page, verb, element_id.strip("[] "), "".join(texts)
                )
                return display.controls()[display.page.elements[position].id], text
        raise RefusedError(f"That is not an action. Give one of: {USAGE}.")


def desktop_in(arrays: OfficeArrays) -> Desktop:
    """Return an episode's desktop, which is empty at the start."""
    return arrays.get_desktop() or EMPTY_DESKTOP


def screen_view_of(scenario: Scenario) -> ScreenView:
    """Return the `ScreenView` that a scenario's episodes share."""
    view = pack(scenario).text
    assert isinstance(view, ScreenView)
    return view
