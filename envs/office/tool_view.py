"""The text view of the tools interface: calls in, JSON out."""

from collections.abc import Iterable

from ...core.jit import Array
from .arrays import OfficeArrays
from .calls import Call, Refusal
from .playing import perform
from .scenario import OfficeScenario
from .tool_dialogue import ToolDialogue
from .tools import toolbox
from .workbench.view import WorkBenchView


class ToolView(ToolDialogue):
    """Each operation of each application is a tool."""

    def __init__(self, scenario: OfficeScenario) -> None:
        super().__init__(scenario)
        self._toolbox = toolbox(scenario)

    def listing(self) -> str:
        return self._toolbox.listing

    def plain_commands(self) -> Iterable[str]:
        calls = self._toolbox.plain_calls
        return self.commands_for(call for call in calls if call.name not in self.scenario.outages)

    def commands_for(self, calls: Iterable[Call]) -> list[str]:
        return [command for call in calls for command in self._toolbox.commands(call)]

    def carry_out(self, arrays: OfficeArrays, status: Array, command: str) -> tuple[str, str]:
        before = arrays.get()
        try:
            call = self._toolbox.read(command)
            result, remark = perform(self.scenario, arrays, status, call)
        except Refusal as refusal:
            return self._toolbox.error(refusal)
        if result.failure:
            return self._toolbox.error(Refusal(result.failure))[0], ""
        reply = self._toolbox.reply(before, call, result)
        return f"{reply}\n\n{remark}" if remark else reply, ""


def tool_view(scenario: OfficeScenario) -> ToolDialogue:
    """Return the view of a scenario's tools."""
    if scenario.layout.toolset == "workbench":
        return WorkBenchView(scenario)
    return ToolView(scenario)
