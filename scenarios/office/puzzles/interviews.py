"""The puzzle `move_interviews`: a slot for each interview, round the calendars of its panel."""

from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ..content import DOCUMENTS
from ..documents import Fact, add_corrected_document
from ..organisation import NoFitError, Organisation
from ..words import WEEKDAYS, date_words, filled, joined, moment_words, quoted
from ..work import Listing, Work, look_up_person
from .timetable import draw_timetable

_HOURS = (9, 11, 14, 16)
_SLOT_MINUTES = 60
_OVERLAPPING = ((0, 60), (0, 30), (-30, 60), (30, 60), (-30, 90), (15, 30))
"""When an event that takes a slot begins, in minutes from the slot's start, and how long it lasts."""
_TOUCHING = ((-30, 30), (60, 30), (60, 60), (-60, 60))
"""The same for a near miss, which overlaps no slot."""
_MAX_ATTENDEES = 3


class _Size(NamedTuple):
    people: int
    days: int
    slots_per_day: int
    near_misses: int
    corrected: int


_SIZES = {4: _Size(6, 4, 2, 2, 1), 5: _Size(10, 4, 4, 8, 4)}


def plant_interviews(rng: Random, organisation: Organisation, work: Work, difficulty: int) -> dict[str, str]:
    """Add the puzzle's records and the witness's calls. Return the words that its command needs."""
    size = _SIZES[difficulty]
    procedure = DOCUMENTS.interviews
    timetable = draw_timetable(rng, size.people, size.days, size.slots_per_day)
    if timetable is None:
        raise NoFitError
    people = shuffled(rng, organisation.colleagues)[: size.people]
    slots = range(len(timetable.attendees))

    def start_of(slot: int, offset: int = 0, week: int = 4) -> str:
        """A slot's start, in a week that is too far ahead for any ordinary event."""
        day, position = divmod(slot, size.slots_per_day)
        hour, minute = divmod(_HOURS[position] * 60 + offset, 60)
        return f"{organisation.day(organisation.monday(week) + day)} {hour:02}:{minute:02}"

    # The calendar is wrong wherever an e-mail corrects it. Each correction decides whether a slot would do.
    shown_busy = set(timetable.busy)
    facts = []
    planted = [(person, slot) for slot in slots for person in sorted(timetable.attendees[slot])]
    corrected = shuffled(rng, planted)[: size.corrected // 2]
    corrected += shuffled(rng, sorted(timetable.busy))[: size.corrected - len(corrected)]
    for person, slot in corrected:
        shown_busy ^= {(person, slot)}
        words = {"person": organisation.names[people[person]], "start": moment_words(start_of(slot))}
        is_free, is_busy = (
            filled(procedure.correction, availability=state, **words)
            for state in ("available", "not available")
        )
        facts.append(Fact(is_busy, is_free) if (person, slot) in timetable.busy else Fact(is_free, is_busy))
    times = joined([f"{hour:02}:00" for hour in _HOURS[: size.slots_per_day]])
    rules = filled(procedure.rules, last_day=WEEKDAYS[size.days - 1], times=times)
    add_corrected_document(rng, organisation, work, procedure.name, rules, procedure.subject, facts)
    for person, _ in corrected:
        look_up_person(organisation, work, people[person])

    def add_engagement(slot: int, attendees: list[str], timings: tuple[tuple[int, int], ...]) -> None:
        offset, minutes = pick(rng, timings)
        title = pick(rng, procedure.engagements)
        organisation.add(
            "events", title=title, start=start_of(slot, offset), duration=minutes, attendees=tuple(attendees)
        )

    for slot in slots:
        busy = shuffled(rng, [people[person] for person, when in sorted(shown_busy) if when == slot])
        for first in range(0, len(busy), _MAX_ATTENDEES):
            add_engagement(slot, busy[first : first + _MAX_ATTENDEES], _OVERLAPPING)
    for slot in shuffled(rng, slots)[: size.near_misses]:
        add_engagement(slot, [people[pick(rng, sorted(timetable.attendees[slot]))]], _TOUCHING)

    events = Listing(organisation, "events", work)
    events.survey(["start", "duration", "attendees"])
    room = organisation.draw(rng, "events", "location")
    for old_slot, slot in enumerate(shuffled(rng, slots)):
        event = organisation.add(
            "events",
            title=f"Interview {old_slot + 1:02}",
            start=start_of(old_slot, week=3),
            duration=_SLOT_MINUTES,
            attendees=tuple(people[person] for person in sorted(timetable.attendees[slot])),
            location=room,
        )
        events.write("update_event", {"id": event["id"], "start": start_of(slot)}, event)
    return {"monday": date_words(start_of(0)), "file": quoted(procedure.name)}
