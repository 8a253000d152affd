"""VirtualHome's expert: a short plan from any state, with nothing hidden."""

from ...envs.virtualhome.arrays import HomeArrays
from ...envs.virtualhome.home import Home
from ...envs.virtualhome.judge import is_won
from ...envs.virtualhome.plans import played
from ...envs.virtualhome.scenario import VirtualHomeScenario
from ...envs.virtualhome.script import DONE, Line, read_line
from ...envs.virtualhome.solutions import shortened, winning_lines
from ..agent import Advice


def advise(scenario: VirtualHomeScenario, arrays: HomeArrays) -> Advice:
    """Return the planner's plan or, if it finds none, what is needed of a witness that wins."""
    home = arrays.get()
    if is_won(home):
        return Advice("exact", (DONE,))
    if not scenario.goal.is_set or _needs_what_is_lost(home) or _needs_one_thing_in_both_hands(home):
        return Advice("dead")
    lines = winning_lines(home) or _from_witness(home)
    if not lines:
        return Advice("unknown")
    commands = (*[line.spelled(scenario.nodes) for line in lines], DONE)
    return Advice("exact" if len(lines) == 1 else "bound", commands)


def _from_witness(home: Home) -> list[Line]:
    witness = [line for line in map(read_line, home.scenario.witness) if isinstance(line, Line)]
    end, accepted = played(home, witness)
    return shortened(home, accepted) if is_won(end) else []


def _needs_what_is_lost(home: Home) -> bool:
    """Whether the goal needs a thing that was worn or poured away, which can never be picked up again."""
    lost = home.origins.keys() - home.held
    for source, relation, target in home.goal.edges:
        handled = target if relation in ("HOLDS_RH", "HOLDS_LH") else source
        if handled in lost and target not in home.all_targets(source, relation):
            return True
    return False


def _needs_one_thing_in_both_hands(home: Home) -> bool:
    """One of EAI's goals does. Picking a thing up with one hand takes it out of the other."""
    right = {target for _, relation, target in home.goal.edges if relation == "HOLDS_RH"}
    left = {target for _, relation, target in home.goal.edges if relation == "HOLDS_LH"}
    return any(home.held != (thing, thing) for thing in right & left)
