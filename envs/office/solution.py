"""What plans are made from: the operations on a table, the solution's writes, and the commands for calls."""

from collections.abc import Iterable
from typing import NamedTuple

from . import rules
from .calls import USER, Call, Refusal, user_command
from .scenario import OfficeScenario
from .screen.desktop import Desktop
from .screen.witness import screen_commands
from .software import Software
from .state import Address, Office
from .tool_view import tool_view
from .values import Record


class Write(NamedTuple):
    """A call of a solution, and the record as that call leaves it."""

    call: Call
    record: Record


def operations_on(software: Software, table: str, kind: str) -> list[tuple[str, str]]:
    """Return the application and the name of each operation of one kind on a table."""
    return [
        (app_name, name)
        for app_name, app in software.applications.items()
        for name, operation in app.operations.items()
        if operation.table == table and operation.kind == kind
    ]


def writes_by_record(scenario: OfficeScenario) -> dict[Address, list[Write]]:
    """Return the calls of a scenario's solution that write each record. Those that fail are left out."""
    office = scenario.first_office
    writes: dict[Address, list[Write]] = {}
    for call in scenario.solution:
        if call.app == USER or not scenario.apps.operation(call.app, call.operation).writes:
            continue
        try:
            result = rules.apply(office, call)
        except Refusal:
            continue
        office = result.office
        table = scenario.apps.operation(call.app, call.operation).table
        for record in result.records:
            writes.setdefault((table, str(record["id"])), []).append(Write(call, record))
    return writes


def commands_for(
    scenario: OfficeScenario, calls: Iterable[Call], office: Office, desktop: Desktop | None = None
) -> list[str]:
    """Return the commands that make some calls from a state. One that will meet a glitch is tried again.

    Raises:
        Refusal: If a call cannot be made on the screen.
    """
    if scenario.interface == "screen":
        return screen_commands(scenario, calls, office, desktop)
    view = tool_view(scenario)
    glitches = set(office.glitches)
    commands = []
    for call in calls:
        spelled = [user_command(call)] if call.app == USER else view.commands_for([call])
        if call.name in glitches:
            glitches.remove(call.name)
            commands.append(spelled[0])
        commands += spelled
    return commands
