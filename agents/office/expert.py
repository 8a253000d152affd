"""The office's expert: from any state, it undoes what was not asked for and then does the rest.

Nothing is hidden from it, so its plans make no call that only reads, and ask the user nothing.
"""

from ...envs.office.arrays import OfficeArrays
from ...envs.office.calls import Refusal
from ...envs.office.scenario import OfficeScenario
from ...envs.office.solution import commands_for
from ...envs.office.witness import last_command
from ..agent import Advice
from .repairs import Repairs

_MAX_PROVEN_LENGTH = 2
"""Only a last message wins, so one command before it is the least if the records are not yet right."""


def advise(scenario: OfficeScenario, arrays: OfficeArrays) -> Advice:
    """Return commands of the scenario's interface that win from this state, or say that none can."""
    office = arrays.get()
    repairs = Repairs(scenario)
    if repairs.is_lost(office):
        return Advice("dead")
    calls = repairs.calls_from(office)
    if calls is None:
        return Advice("unknown")
    try:
        commands = commands_for(scenario, calls, office, arrays.get_desktop())
    except Refusal:  # As when a text to put back is too long to type.
        return Advice("unknown")
    commands.append(last_command(scenario))
    return Advice("exact" if len(commands) <= _MAX_PROVEN_LENGTH else "bound", tuple(commands))
