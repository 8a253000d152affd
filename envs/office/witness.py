"""Turns a scenario's canonical solution into the commands of its interface."""

from itertools import groupby

from ...core.errors import InputError
from ..infeasible import report_command
from .calls import USER, Refusal, user_command
from .playing import DONE
from .scenario import OfficeScenario
from .screen.witness import screen_commands
from .tool_view import tool_view


def witness_of(scenario: OfficeScenario) -> tuple[str, ...]:
    """Return commands that win: the solution in the scenario's interface, and then the last message.

    Raises:
        InputError: If the solution cannot be carried out on the screen.
    """
    if scenario.interface == "tools":
        return (*_tool_commands(scenario), last_command(scenario))
    try:
        return (*screen_commands(scenario, scenario.solution), last_command(scenario))
    except Refusal as refusal:
        raise InputError(f"a call of the solution is refused: {refusal}") from None


def with_witness(scenario: OfficeScenario) -> OfficeScenario:
    """Return the scenario with the witness of its interface."""
    return scenario.model_copy(update={"witness": witness_of(scenario)})


def last_command(scenario: OfficeScenario) -> str:
    """Return the command that ends a won episode."""
    if scenario.infeasible:
        return report_command(scenario.infeasible)
    if scenario.goal.answer:
        return f"send_msg_to_user({scenario.goal.answer.value!r})"
    return DONE


def _tool_commands(scenario: OfficeScenario) -> list[str]:
    view = tool_view(scenario)
    commands: list[str] = []
    for is_to_user, calls in groupby(scenario.solution, lambda call: call.app == USER):
        if is_to_user:
            commands += map(user_command, calls)
        else:
            commands += view.commands_for(calls)
    return commands
