"""The web world's expert: the shortest way that it finds to rejoin the witness, from any state."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...envs.web.actions import read_call
from ...envs.web.arrays import CONSTANT, STATE, Op, SiteArrays
from ...envs.web.language import Role
from ...envs.web.rules import Move, make_move
from ...envs.web.scenario import WebScenario
from ...envs.web.text import DONE, text_view_of
from ...envs.web.values import alike
from ...envs.world import STATUS, Ending, copied
from ..agent import Advice

_AIMED = ("click", "fill", "select_option")
_STATES = 400
"""How many the search looks at before it says that it does not know."""


def advise(scenario: WebScenario, sites: SiteArrays) -> Advice:
    """An answer counts only from a page that shows it, as among the admissible commands."""
    if _is_ruined(sites):
        return Advice("dead")
    search = _Search(scenario)
    # Only a message wins, so trying each proves that a way of two steps is a shortest one.
    if (way := search.last_word(sites) or search.way_from(sites)) is None:
        return Advice("unknown")
    return Advice("exact" if len(way) <= 2 else "bound", way)


def _is_ruined(sites: SiteArrays) -> bool:
    """Whether some field is wrong, and nothing on the site could ever write its right value."""
    code, nodes = sites.code[0], sites.nodes[0]
    memory, wanted = sites.memory[0], sites.wanted[0]
    effects = code[(code["op"] >= Op.SET) & (code["op"] <= Op.SUBTRACT)]
    held = nodes["offset"][
        (nodes["role"] <= Role.COMBOBOX) & (nodes["role"] > Role.LINK) & (nodes["base"] != CONSTANT)
    ]
    columns = np.unique(np.concatenate([effects["offset"], held, [0]]))
    for cell in _wrong_cells(sites):
        column = columns[columns <= cell].max()  # No nearer one is written; a farther one only proves less.
        writes = effects[effects["offset"] == column]
        sets = (writes["op"] == Op.SET) & (
            (writes["source_base"] != CONSTANT) | (writes["source"] == wanted[cell])
        )
        adds = (writes["op"] == Op.ADD) & (wanted[cell] >= max(memory[cell], 0))
        resets = (writes["op"] == Op.SET).any() and (writes["op"] == Op.ADD).any()
        if not (column in held or sets.any() or adds.any() or resets or (writes["op"] == Op.SUBTRACT).any()):
            return True
    return False


class _Search:
    def __init__(self, scenario: WebScenario) -> None:
        self.narrator, self.witness = text_view_of(scenario), scenario.witness
        self._status = np.zeros(1, STATUS)
        calls = [read_call(command) for command in self.witness]
        self._aims = [call.arguments[0] if call and call.name in _AIMED else "" for call in calls]

    def last_word(self, sites: SiteArrays) -> tuple[str] | None:
        """A message that wins at once."""
        messages = (one for one, (move, _, _) in self.narrator.commands(sites).items() if move == Move.SAY)
        return next(((one,) for one in messages if self._wins(sites, [one])), None)

    def way_from(self, start: SiteArrays) -> tuple[str, ...] | None:
        """Breadth first over clicks and going back, trying from each state to finish as the witness does."""
        level, seen = [(start, tuple[str, ...]())], {start.memory.tobytes()}
        while level and len(seen) < _STATES:
            ways = [(*way, *ending) for sites, way in level for ending in self.endings(sites)]
            if ways:
                return self._tightened(start, min(ways, key=len))
            following = []
            for sites, way in level:
                for command, after in self._moves(sites):
                    if len(seen) < _STATES and (key := after.memory.tobytes()) not in seen:
                        seen.add(key)
                        following.append((after, (*way, command)))
            level = following
        return None

    def endings(self, sites: SiteArrays) -> Iterator[tuple[str, ...]]:
        """The shortest end of the witness that wins from here, if any does."""
        shown = {"", *(str(element.id) for element in self.narrator.reader.page(sites).elements)}
        if not self.witness and self._wins(sites, [DONE]):
            yield (DONE,)
        for first in reversed(range(len(self.witness))):
            if self._aims[first] in shown and self._wins(sites, self.witness[first:]):
                yield self.witness[first:]
                return

    def _moves(self, sites: SiteArrays) -> Iterator[tuple[str, SiteArrays]]:
        """Those that leave no more of the tables wrong than before; the witness's own come first."""
        commands, wrong = self.narrator.commands(sites), len(_wrong_cells(sites))
        for command in sorted(commands, key=lambda one: one not in self.witness):
            move, position, _ = commands[command]
            if move in (Move.CLICK, Move.BACK):
                make_move(after := copied(sites, STATE), self._status, move, position, 0)
                if len(_wrong_cells(after)) <= wrong:
                    yield command, after

    def _tightened(self, sites: SiteArrays, way: tuple[str, ...]) -> tuple[str, ...]:
        """Without the commands that it can spare, such as filling a box that is full."""
        sites, kept = copied(sites, STATE), list[str]()
        for number, command in enumerate(way):
            if not self._wins(sites, way[number + 1 :]):
                kept.append(command)
                self.narrator.act(sites, self._status, command, {})
        return tuple(kept)

    def _wins(self, sites: SiteArrays, commands: Sequence[str]) -> bool:
        sites, status = copied(sites, STATE), np.zeros(1, STATUS)
        for command in commands:
            if command not in (admissible := self.narrator.commands(sites)):
                return False
            self.narrator.act(sites, status, command, admissible)
        return bool(status["ending"].item() == Ending.WON)


def _wrong_cells(sites: SiteArrays) -> list[int]:
    """Those of the tables that do not hold what they must at the end."""
    memory, wanted, first = sites.memory[0], sites.wanted[0], sites.header["first_column"].item()
    unequal = np.flatnonzero(memory[first:] != wanted[first:]) + first
    return [
        cell
        for cell in unequal.tolist()
        if not (sites.lenient[0, cell] and alike(memory.item(cell), wanted.item(cell)))
    ]
