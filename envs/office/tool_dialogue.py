"""What every set of tools shares: the first observation, and the tools that speak to the user."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

from ...core.jit import Array
from ..tool_listing import Tool
from .arrays import OfficeArrays
from .calls import Call
from .playing import briefing, talk, user_commands
from .scenario import OfficeScenario

USAGE = "Call one tool at a time, with any arguments that it takes. Finish with send_msg_to_user."


def _user_tool(name: str, description: str) -> Tool:
    text = {"text": {"type": "string"}}
    return Tool(name, description, {"type": "object", "properties": text, "required": ["text"]})


MESSAGE_TOOL = _user_tool(
    "send_msg_to_user", "End the task. Give the answer alone, or 'done' if none is asked for."
)
ASK_TOOL = _user_tool("ask", "Ask the user a question, if the task is unclear.")
REPORT_TOOL = _user_tool("report_infeasible", "End the task as impossible, and say why.")


class ToolDialogue(ABC):
    """One scenario by tool calls. A subclass says which tools there are, and what they reply."""

    def __init__(self, scenario: OfficeScenario) -> None:
        self.scenario = scenario

    @abstractmethod
    def listing(self) -> str:
        """Return the end of the first observation, which lists the tools."""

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
        return f"{briefing(self.scenario)}\n{USAGE}{self.listing()}"

    def commands(self, _arrays: OfficeArrays) -> dict[str, None]:
        """Return the admissible commands, which are the same in every state."""
        return self._admissible

    def step(self, arrays: OfficeArrays, status: Array, command: str, _admissible: object) -> tuple[str, str]:
        """Carry out any string. Returns the observation, and why the command did nothing (or "")."""
        return talk(self.scenario, arrays, status, command) or self.carry_out(arrays, status, command)

    @cached_property
    def _admissible(self) -> dict[str, None]:
        return dict.fromkeys(sorted([*self.plain_commands(), *user_commands(self.scenario)]))
