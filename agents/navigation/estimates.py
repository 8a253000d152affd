"""Lower bounds on the moves that are left, which let a search prove that a plan is a shortest one.

Walking and handling are counted apart, so the two add up. Walking is measured in a simpler world, in which
loose things are no obstacle, hands hold any number of keys, and a thing once moved is wherever it is needed.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ...core.jit import Array
from ...envs.navigation.arrays import Grids, Wants
from ...envs.navigation.cells import AHEAD, EMPTY, Sort
from ...envs.navigation.chart import Cell, beside, having
from ...envs.navigation.search import FAR, distances, spread

_MAX_ENTRIES = 1 << 22
_PASSABLE = (Sort.CLOSED, Sort.EMPTY, Sort.FLOOR, Sort.OPEN, Sort.GOAL, Sort.KEY, Sort.BALL, Sort.BOX)
_CHANGING = (Sort.CLOSED, Sort.LOCKED, Sort.OPEN, Sort.KEY, Sort.BALL, Sort.BOX)

ROLE = np.dtype([(field, "i4") for field in ("thing", "meets", "in_the_way", "fetched_for")])
"""For a thing that can change: the needs that are met once it has, as bits; whether it is a door that every
plan opens; and a bit for the clause, if any, for which it or one like it must be picked up."""


class Estimates(NamedTuple):
    walks: Array
    """By the needs that are met, and the pose."""
    roles: Array
    met_by_clause: Array


class _Need(NamedTuple):
    """One of these cells must be faced: for a clause or, to pass the doors of a code, for their key."""

    cells: tuple[Cell, ...]
    after: int = 0
    """The needs that come first, as bits."""
    unlocks: int = 0


def estimates(grids: Grids) -> Estimates | None:
    """For a state with a wall in place of any jammed door. None if the tables would be too large."""
    survey = _Survey(grids)
    cells, (_, x, y, *_) = grids.cells[0], grids.agent.item()
    if cells.size * 4 << len(survey.needs) > _MAX_ENTRIES:
        return None
    # What is opened or moved changes nothing here, so the steps of an episode share their tables.
    plain = np.where(having(cells, *_PASSABLE) & ~having(cells, Sort.GOAL), np.uint8(EMPTY), cells)
    plain[y, x] = cells[y, x] if cells[y, x] >> 3 == Sort.GOAL else EMPTY
    walks = _walks(plain.tobytes(), cells.shape[1], tuple(survey.needs), bool(survey.clauses))
    return Estimates(walks, survey.roles[survey.changing], survey.met_by_clause)


class _Survey:
    def __init__(self, grids: Grids) -> None:
        about, self._cells = grids.about[0], grids.cells[0]
        _, *self._here, _, self._held, done, _, _, _ = grids.agent.item()
        self._things = grids.things[0, : about["things"]].tolist()
        self._boxes = {thing[5]: index for index, thing in enumerate(self._things) if thing[5] >= 0}
        self._targets = grids.targets[0, : about["targets"]].tolist()
        self._mission = about["mission"].tolist()
        self.clauses = [clause for clause in range(about["clauses"]) if not done >> clause & 1]
        self.needs: list[_Need] = []
        self.roles, self.met_by_clause = np.zeros(len(self._things), ROLE), np.zeros(4, np.int64)
        self.roles["thing"] = np.arange(len(self._things))
        self.changing = [index for index, thing in enumerate(self._things) if thing[0] >> 3 in _CHANGING]
        self._key_needs: dict[int, _Need] = {}
        self._doors = {
            index: (x, y)
            for index, (_, x, y, *_) in enumerate(self._things)
            if x >= 0 and self._cells.item(y, x) >> 3 in (Sort.CLOSED, Sort.LOCKED)
        }

        goals = having(self._cells, Sort.GOAL)
        places = [place for clause in self.clauses for place in self._add_clause(clause)]
        self._add_keys()
        # Where a goal square wins as well as the mission, nothing is certain to be handled.
        if not (self.clauses and goals.any()):
            self._mark_fetching(self._mark_doors(places if self.clauses else [goals]))

    def _add_clause(self, clause: int) -> list[Array]:
        """Return, for each of its needs, the cells of which one must be within reach."""
        (stage, verb, *_), places = self._mission[clause], []
        for is_beside in range(1 + (verb == Wants.PUT)):
            meant = self._meant(clause, is_beside)
            if (cells := self._cells_of(meant, self._bit())) is None:
                continue
            if verb == Wants.GO:  # In MiniGrid a thing may count as being where it was.
                cells += [self._things[index][3:5] for index in meant if self._things[index][3] >= 0]
            if is_beside:
                cells += [(x + across, y + down) for x, y in cells for across, down in AHEAD]
            fixed = not any(Sort.KEY <= self._things[index][0] >> 3 <= Sort.BOX for index in meant)
            earlier = [self.met_by_clause.item(one) for one in self.clauses if self._mission[one][0] < stage]
            self.met_by_clause[clause] |= self._bit()
            self.needs.append(_Need(tuple(dict.fromkeys(cells)), sum(earlier) * fixed))
            places.append(self._mask(cells) if verb == Wants.OPEN else beside(self._mask(cells)))
        return places

    def _add_keys(self) -> None:
        for code in sorted({self._cells.item(y, x) for x, y in self._doors.values()}):
            if (
                code >> 3 == Sort.LOCKED
                and (cells := self._cells_of(self._keys(code), self._bit())) is not None
            ):
                for index, (x, y) in self._doors.items():
                    self.roles["meets"][index] |= self._bit() * (self._cells.item(y, x) == code)
                self._key_needs[code] = _Need(tuple(cells), unlocks=code)
                self.needs.append(self._key_needs[code])

    def _mark_doors(self, places: list[Array]) -> set[int]:
        """Mark those without which a place is out of reach. Return the codes of the locked ones."""
        passable, locks = having(self._cells, Sort.LOCKED, *_PASSABLE), set[int]()
        reach = {}
        for index, (x, y) in list(self._doors.items())[: _MAX_ENTRIES // self._cells.size]:
            passable[y, x] = False
            reach[index] = distances(passable, (self._here[0], self._here[1])) < FAR
            passable[y, x] = True
        for place in places:  # It grows as locked doors call for their keys.
            cells = np.flatnonzero(place)
            for index in [index for index in reach if not reach[index].take(cells).any()]:
                del reach[index]
                self.roles["in_the_way"][index] = 1
                code = self._cells.item(self._doors[index][::-1])
                if code >> 3 == Sort.LOCKED and code not in locks:
                    locks.add(code)
                    if code in self._key_needs:
                        places.append(beside(self._mask(list(self._key_needs[code].cells))))
        return locks

    def _mark_fetching(self, locks: set[int]) -> None:
        """Only clauses that share no thing with a lock or with each other are sure to need their own move."""
        claimed = {key for code in locks for key in self._keys(code)}
        for clause in self.clauses:
            meant = self._meant(clause, False)
            if self._mission[clause][1] in (Wants.PICK, Wants.PUT) and claimed.isdisjoint(meant):
                claimed.update(meant)
                self.roles["fetched_for"][meant] = 1 << clause

    def _cells_of(self, things: list[int], need: int) -> list[Cell] | None:
        """Where these or their boxes are; moving those meets the need. None if one is held."""
        outermost = []
        for index in things:
            opened = set()  # A typed scenario's boxes may hold each other.
            while self._things[index][1] < 0 and index != self._held and index not in opened:
                opened.add(index)
                index = self._boxes.get(index, index)
            outermost.append(index)
        if self._held in outermost:
            return None
        for index in outermost:
            self.roles["meets"][index] |= need * (Sort.KEY <= self._things[index][0] >> 3 <= Sort.BOX)
        return [self._things[index][1:3] for index in outermost if self._things[index][1] >= 0]

    def _meant(self, clause: int, is_beside: int) -> list[int]:
        return [thing for own, thing, other in self._targets if (own, other) == (clause, is_beside)]

    def _keys(self, door: int) -> list[int]:
        return [index for index, thing in enumerate(self._things) if thing[0] == Sort.KEY << 3 | door & 7]

    def _bit(self) -> int:
        """The next need's."""
        return 1 << len(self.needs)

    def _mask(self, cells: list[Cell]) -> Array:
        mask = np.zeros(self._cells.shape, np.bool_)
        for x, y in cells:
            mask[y, x] = True
        return mask


@lru_cache(maxsize=8)
def _walks(codes: bytes, width: int, needs: tuple[_Need, ...], has_mission: bool) -> Array:
    cells = np.frombuffer(codes, np.uint8).reshape(-1, width)
    walks = np.full((1 << len(needs), *cells.shape, 4), FAR, np.int32)
    walks[:, having(cells, Sort.GOAL)] = 0
    mission = sum(1 << number for number, need in enumerate(needs) if not need.unlocks)
    passable = having(cells, Sort.LOCKED, *_PASSABLE)
    for met in reversed(range(len(walks))):
        if has_mission and met & mission == mission:
            walks[met] = 0
            continue
        unmet = {1 << number: need for number, need in enumerate(needs) if not met >> number & 1}
        entry = passable.astype(np.int32)
        for need in unmet.values():
            entry[cells == need.unlocks] = 0
        for bit, need in unmet.items():
            for (x, y), (heading, (across, down)) in product(need.cells, enumerate(AHEAD)):
                pose = y - down, x - across, heading
                if entry[pose[:2]] and met & need.after == need.after:
                    walks[met][pose] = min(walks[met][pose], walks[met | bit][pose])
        spread(entry, walks[met], backwards=True)
    return walks
