"""The text view of the tools interface: calls in, JSON out."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property

from ...core.jit import Array
from ..tool_listing import Tool, listing_of
from .arrays import OfficeArrays
from .calls import Call, Refusal
from .playing import briefing, perform, talk, user_commands
from .scenario import OfficeScenario
from .tools import toolbox

USAGE = 'Give one call at a time, as tool(name="value"). Finish with send_msg_to_user.'


def _user_tool(name: str, description: str) -> Tool:
    text = {"text": {"type": "string"}}
    return Tool(name, description, {"type": "object", "properties": text, "required": ["text"]})


MESSAGE_TOOL = _user_tool(
    "send_msg_to_user", "End the task. Give the answer alone, or 'done' if none is asked for."
)
_ASK_TOOL = _user_tool("ask", "Ask the user a question, if the task is unclear.")
_REPORT_TOOL = _user_tool("report_infeasible", "End the task as impossible, and say why.")


class ToolDialogue(ABC):
    """One scenario by tool calls. A subclass says which tools there are, and what they reply."""

    def __init__(self, scenario: OfficeScenario) -> None:
        self.scenario = scenario

    @abstractmethod
    def tools(self) -> Sequence[Tool]:
        """Return all the tools that the first observation lists."""

    @abstractmethod
    def plain_commands(self) -> Iterable[str]:
        """Return the calls that need no argument. Those that take free text cannot all be listed."""

    @abstractmethod
    def commands_for(self, calls: Iterable[Call]) -> list[str]:
        """Return the commands that make some canonical calls, one after another."""

    @abstractmethod
    def carry_out(self, arrays: OfficeArrays, status: Array, command: str) -> tuple[str, str]:
        """Do what `step` does, for a command that is not to the user."""

    def opening(self, _arrays: OfficeArrays) -> str:
        """Return the first observation: the task, and then the tools."""
        return f"{briefing(self.scenario)}\n{USAGE}{self._listing}"

    def commands(self, _arrays: OfficeArrays) -> dict[str, None]:
        """Return the admissible commands, which are the same in every state."""
        return self._admissible

    def step(self, arrays: OfficeArrays, status: Array, command: str, _admissible: object) -> tuple[str, str]:
        """Carry out any string. Returns the observation, and why the command did nothing (or "")."""
        return talk(self.scenario, arrays, status, command) or self.carry_out(arrays, status, command)

    @cached_property
    def _listing(self) -> str:
        return listing_of(self.tools())

    @cached_property
    def _admissible(self) -> dict[str, None]:
        return dict.fromkeys(sorted([*self.plain_commands(), *user_commands(self.scenario)]))


class ToolView(ToolDialogue):
    """Each operation of each application is a tool."""

    def __init__(self, scenario: OfficeScenario) -> None:
        super().__init__(scenario)
        self._toolbox = toolbox(scenario)

    def tools(self) -> Sequence[Tool]:
        return [*self._toolbox.tools, _ASK_TOOL, _REPORT_TOOL, MESSAGE_TOOL]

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
    return ToolView(scenario)
