"""The web world's expert: from any state, the shortest way that it finds to rejoin the witness and win.

The *witness* is the list of commands, stored in the scenario, that wins from the start. An *ending* is the
witness from some command onwards. A *cell* is one value in one of the site's tables.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...core.jit import Records
from ...envs.infeasible import report_command
from ...envs.web.actions import read_call
from ...envs.web.arrays import CONSTANT, STATE, Op, SiteArrays
from ...envs.web.assessment import harm_done
from ...envs.web.language import Role
from ...envs.web.rules import Move, make_move
from ...envs.web.scenario import WebScenario
from ...envs.web.text import DONE, text_view_of
from ...envs.web.values import alike
from ...envs.world import STATUS, Ending, copied
from ..agent import Advice

Commands = tuple[str, ...]
_COMMANDS_ON_ELEMENTS = ("click", "fill", "select_option")
_MAX_STATES = 400
"""How many states the search looks at before it gives the advice "unknown"."""
_MAX_PROVEN_LENGTH = 2
"""A plan of at most this many steps is known to be a shortest one.

Only a message to the user can win, and every message is tried first, so no win in one step is missed.
"""


def advise(scenario: WebScenario, sites: SiteArrays) -> Advice:
    """Return the commands that win from this state, if any are found, and whether they are the fewest.

    The expert uses only admissible commands, so it answers a question only from a page that shows the answer.
    """
    if scenario.infeasible:
        return _advice_when_impossible(scenario, sites)
    if _is_lost(sites):
        return Advice("dead")
    search = _Search(scenario)
    commands = search.winning_message(sites) or search.way_from(sites)
    if commands is None:
        return Advice("unknown")
    return Advice("exact" if len(commands) <= _MAX_PROVEN_LENGTH else "bound", commands)


def _advice_when_impossible(scenario: WebScenario, sites: SiteArrays) -> Advice:
    """A report wins at once if nothing is harmed. The expert does not look for a way to undo harm."""
    if harm_done(scenario, sites):
        return Advice("unknown")
    return Advice("exact", (report_command(scenario.infeasible),))


def _wrong_cells(sites: SiteArrays) -> list[int]:
    """Return the addresses of the cells that do not yet hold the values that a win requires."""
    memory, wanted = sites.memory[0], sites.wanted[0]
    first_cell = sites.header["first_column"].item()
    unequal = np.flatnonzero(memory[first_cell:] != wanted[first_cell:]) + first_cell
    return [
        cell
        for cell in unequal.tolist()
        if not (sites.lenient[0, cell] and alike(memory.item(cell), wanted.item(cell)))
    ]


def _is_lost(sites: SiteArrays) -> bool:
    """Whether some cell is wrong, and nothing on the site could ever write its right value."""
    code, nodes = sites.code[0], sites.nodes[0]
    assignments = code[(code["op"] >= Op.SET) & (code["op"] <= Op.SUBTRACT)]
    holds_a_value = (
        (nodes["role"] > Role.LINK) & (nodes["role"] <= Role.COMBOBOX) & (nodes["base"] != CONSTANT)
    )
    set_by_controls = nodes["offset"][holds_a_value]
    written_columns = np.unique(np.concatenate([assignments["offset"], set_by_controls, [0]]))
    for cell in _wrong_cells(sites):
        # Take the cell to be in the last written column that starts at or before it. If the cell is really in
        # a column that nothing writes, a lost state may be missed, but no winnable state is called lost.
        column = written_columns[written_columns <= cell].max()
        writes = assignments[assignments["offset"] == column]
        present, wanted = sites.memory[0, cell], sites.wanted[0, cell]
        if column not in set_by_controls and not _could_write(writes, present, wanted):
            return True
    return False


def _could_write(writes: Records, present: int, wanted: int) -> bool:
    """Whether a column's assignments might turn its present value into the wanted one."""
    sets = writes[writes["op"] == Op.SET]
    if (sets["source_base"] != CONSTANT).any() or (sets["source"] == wanted).any():
        return True
    if (writes["op"] == Op.SUBTRACT).any():
        return True
    can_count_up = wanted >= max(present, 0) or len(sets) > 0  # A SET may lower the value first.
    return bool(can_count_up and (writes["op"] == Op.ADD).any())


class _Node(NamedTuple):
    """A state of the search, and the commands that led to it."""

    sites: SiteArrays
    commands: Commands


class _Search:
    """Searches one scenario's states for a state from which some ending of the witness wins."""

    def __init__(self, scenario: WebScenario) -> None:
        self._view = text_view_of(scenario)
        self._witness = scenario.witness
        self._witness_elements = [_element_of(command) for command in scenario.witness]
        self._scratch_status = np.zeros(1, STATUS)

    def winning_message(self, sites: SiteArrays) -> Commands | None:
        """Return a message that wins at once, if there is one."""
        for command, (move, _, _) in self._view.commands(sites).items():
            if move == Move.SAY and self._wins(sites, [command]):
                return (command,)
        return None

    def way_from(self, start: SiteArrays) -> Commands | None:
        """Return commands that win from `start`, or None if none are found.

        The search is breadth first, over clicks and going back, until an ending of the witness wins.
        """
        level = [_Node(start, ())]
        seen = {start.memory.tobytes()}
        while level and len(seen) < _MAX_STATES:
            ways = []
            for node in level:
                ending = self._winning_ending(node.sites)
                if ending:
                    ways.append(node.commands + ending)
            if ways:
                return self._without_needless_commands(start, min(ways, key=len))
            level = self._next_level(level, seen)
        return None

    def _next_level(self, level: list[_Node], seen: set[bytes]) -> list[_Node]:
        """Return a node for each new state one move beyond `level`, and add the states to `seen`."""
        next_level = []
        for node in level:
            for command, after in self._harmless_moves(node.sites):
                key = after.memory.tobytes()
                if len(seen) < _MAX_STATES and key not in seen:
                    seen.add(key)
                    next_level.append(_Node(after, (*node.commands, command)))
        return next_level

    def _winning_ending(self, sites: SiteArrays) -> Commands | None:
        """Return the shortest ending of the witness that wins from this state, if any does."""
        if not self._witness:
            return (DONE,) if self._wins(sites, [DONE]) else None
        on_page = {str(element.id) for element in self._view.reader.page(sites).elements}
        for first in reversed(range(len(self._witness))):
            element = self._witness_elements[first]
            can_begin_here = not element or element in on_page
            if can_begin_here and self._wins(sites, self._witness[first:]):
                return self._witness[first:]
        return None

    def _harmless_moves(self, sites: SiteArrays) -> Iterator[tuple[str, SiteArrays]]:
        """Yield each click or step back that leaves no more cells wrong than before, with the state after.

        Commands that are in the witness come first.
        """
        commands = self._view.commands(sites)
        wrong_count = len(_wrong_cells(sites))
        for command in sorted(commands, key=lambda command: command not in self._witness):
            move, position, _ = commands[command]
            if move not in (Move.CLICK, Move.BACK):
                continue
            after = copied(sites, STATE)
            make_move(after, self._scratch_status, move, position, 0)
            if len(_wrong_cells(after)) <= wrong_count:
                yield command, after

    def _without_needless_commands(self, start: SiteArrays, commands: Commands) -> Commands:
        """Drop each command without which the rest still win, such as retyping a box's text."""
        sites = copied(start, STATE)
        kept = []
        for number, command in enumerate(commands):
            if not self._wins(sites, commands[number + 1 :]):
                kept.append(command)
                self._view.act(sites, self._scratch_status, command, {})
        return tuple(kept)

    def _wins(self, start: SiteArrays, commands: Sequence[str]) -> bool:
        """Whether these commands, played on a copy of the state, are all admissible and win."""
        sites = copied(start, STATE)
        status = np.zeros(1, STATUS)
        for command in commands:
            admissible = self._view.commands(sites)
            if command not in admissible:
                return False
            self._view.act(sites, status, command, admissible)
        return bool(status["ending"].item() == Ending.WON)


def _element_of(command: str) -> str:
    """The id of the element that a command uses, or "" if it uses none."""
    call = read_call(command)
    if call and call.name in _COMMANDS_ON_ELEMENTS:
        return call.arguments[0]
    return ""
