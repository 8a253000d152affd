"""Draws a timetabling problem that has one solution, in which no meeting's slot is obvious.

There are as many meetings as slots. A slot takes one meeting, nobody has two meetings on one day, and nobody
has a meeting while busy. People, meetings and slots are numbers, and the slots are counted day by day.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from random import Random

from ....core.rng import shuffled

_ATTENDEES = 2
_MIN_CHOICES = 3
"""Looked at alone, every meeting fits at least this many slots."""
_CHOICES_BEFORE_SEARCH = 6


@dataclass
class Timetable:
    """A problem whose solution puts each meeting in the slot of the same number."""

    slots_per_day: int
    attendees: list[frozenset[int]]
    """The people at each meeting."""
    busy: set[tuple[int, int]] = field(default_factory=set)
    """Each person and slot at which that person is not free."""

    def free_slots(self, meeting: int) -> list[int]:
        """Return the slots at which all who attend a meeting are free."""
        people = self.attendees[meeting]
        slots = range(len(self.attendees))
        return [slot for slot in slots if self.busy.isdisjoint((person, slot) for person in people)]

    def solutions(self) -> Iterator[dict[int, int]]:
        """Yield each way to give every meeting a slot."""
        choices = {
            meeting: sum(1 << slot for slot in self.free_slots(meeting))
            for meeting in range(len(self.attendees))
        }
        return self._completions(choices)

    def _completions(self, choices: dict[int, int]) -> Iterator[dict[int, int]]:
        """Search by backtracking. `choices` has a bit for each slot that an unplaced meeting could take."""
        if not choices:
            yield {}
            return
        usable = 0
        for slots in choices.values():
            usable |= slots
        if usable.bit_count() < len(choices):
            return
        meeting = min(choices, key=lambda other: choices[other].bit_count())
        people = self.attendees[meeting]
        for slot in range(len(self.attendees)):
            if not choices[meeting] >> slot & 1:
                continue
            day = (2**self.slots_per_day - 1) << (slot - slot % self.slots_per_day)
            rest = {
                other: slots & ~(1 << slot if people.isdisjoint(self.attendees[other]) else day)
                for other, slots in choices.items()
                if other != meeting
            }
            for completion in self._completions(rest):
                yield completion | {meeting: slot}


def draw_timetable(rng: Random, people: int, days: int, slots_per_day: int) -> Timetable | None:
    """Plant a solution, and make people busy until it is the only one. Return None after bad luck."""
    attendees: list[frozenset[int]] = []
    while len(attendees) < days * slots_per_day:
        queue = shuffled(rng, range(people))
        day = [frozenset(queue.pop() for _ in range(_ATTENDEES)) for _ in range(slots_per_day)]
        if set(day).isdisjoint(attendees):  # Two meetings of the same people could always change places.
            attendees += day
    timetable = Timetable(slots_per_day, attendees)
    free = {meeting: set(range(len(attendees))) for meeting in range(len(attendees))}
    meetings_of = [[meeting for meeting in free if person in attendees[meeting]] for person in range(people)]

    def fewest_choices_left(time: tuple[int, int]) -> int:
        """How many slots the worst hit meeting would keep, or 0 if the planted solution would be lost."""
        person, slot = time
        if slot in meetings_of[person]:
            return 0
        return min((len(free[meeting] - {slot}) for meeting in meetings_of[person]), default=0)

    def make_busy(time: tuple[int, int]) -> None:
        person, slot = time
        timetable.busy.add(time)
        for meeting in meetings_of[person]:
            free[meeting].discard(slot)

    # Searching is slow while there are many solutions, so most of them are first removed blindly.
    for time in shuffled(rng, product(range(people), range(len(attendees)))):
        if fewest_choices_left(time) >= _CHOICES_BEFORE_SEARCH:
            make_busy(time)
    while rival := _rival_solution(timetable):
        times = [(person, slot) for meeting, slot in rival.items() for person in sorted(attendees[meeting])]
        time = max(shuffled(rng, times), key=fewest_choices_left)
        if fewest_choices_left(time) < _MIN_CHOICES:
            return None
        make_busy(time)
    return timetable


def _rival_solution(timetable: Timetable) -> dict[int, int] | None:
    """A solution other than the planted one."""
    for solution in timetable.solutions():
        if any(meeting != slot for meeting, slot in solution.items()):
            return solution
    return None
