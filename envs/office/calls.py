"""The canonical call, to which both the screen and the tools reduce."""

from typing import Any, NamedTuple

USER = "user"
"""The `app` of a call that speaks to the user, and touches no record."""


class Call(NamedTuple):
    """An operation of an application, under the names of applications.toml whatever the layout shows."""

    app: str
    operation: str
    arguments: dict[str, Any]

    @property
    def name(self) -> str:
        """The operation as "app.operation"."""
        return f"{self.app}.{self.operation}"


class Refusal(Exception):
    """A call that does nothing. Its message tells the agent why, after the parameter at fault if one is."""

    def __init__(self, cause: str, parameter: str = "") -> None:
        super().__init__(f"{parameter}: {cause}" if parameter else cause)
        self.cause = cause
        self.parameter = parameter


def ask(question: str) -> Call:
    """Return the step of a solution that asks the user a question."""
    return Call(USER, "ask", {"text": question})


def user_command(call: Call) -> str:
    """Return the command for a call to the user, which is the same in both interfaces."""
    return f"{call.operation}({call.arguments['text']!r})"
