"""The one tool, `act`, with which a model that calls tools gives a command."""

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


def command_of(call: ToolCall) -> str:
    """Return the command in a call of `act`, or "" if the call is of another tool or has no command."""
    command = call.parsed_arguments.get("command")
    if call.name != NAME or not isinstance(command, str):
        return ""
    return command.strip().encode(errors="replace").decode()  # JSON can hold a lone surrogate.
