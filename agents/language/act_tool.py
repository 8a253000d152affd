"""How a model that calls tools gives a command: with `act`, or with the tools that its world lists."""

from collections.abc import Sequence

from ...envs import tool_listing
from .protocol import Tool
from .reply import ToolCall

NAME = "act"
ACT_TOOL: Tool = {
    "type": "function",
    "function": {
        "name": NAME,
        "description": "Give one command, and see what happens.",
        "parameters": {
            "type": "object",
            "properties": {
                "command": {"type": "string", "description": "The command, as the world words it."}
            },
            "required": ["command"],
        },
    },
}


def offered_tools(listed: Sequence[tool_listing.Tool]) -> list[Tool]:
    """Return a world's own tools in OpenAI's format, or `act` if it lists none."""
    functions = [tool._asdict() | {"name": tool.native_name} for tool in listed]
    return [{"type": "function", "function": function} for function in functions] or [ACT_TOOL]


def command_of(call: ToolCall, listed: Sequence[tool_listing.Tool] = ()) -> str:
    """Return the command that a call gives, or "" if it is of a tool that was not offered, or is broken."""
    arguments = call.parsed_arguments
    command = arguments.get("command") if call.name == NAME else None
    is_broken = not arguments and "".join(call.arguments.split()) not in ("", "{}")
    for tool in listed:
        if call.name in (tool.native_name, tool.name) and not is_broken:
            command = tool.command(arguments)
    if not isinstance(command, str):
        return ""
    return command.strip().encode(errors="replace").decode()  # JSON can hold a lone surrogate.
