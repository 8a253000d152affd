"""The puzzle `share_out_work`: who takes each work order, when skills are few and no minute is spare."""

from itertools import combinations
from random import Random
from typing import NamedTuple

from ....core.rng import pick, shuffled
from ..content import DOCUMENTS
from ..documents import Fact, add_corrected_document
from ..organisation import Organisation, require
from ..words import filled, quoted
from ..work import Listing, Work, look_up_person
from .partitions import count_partitions

_MINUTES = range(35, 480)
_ERROR_MINUTES = range(5, 30)


class _Size(NamedTuple):
    people: int
    holders: int
    """How many of them have each skill."""
    unassigned: int
    assigned: int
    corrected: int


_SIZES = {4: _Size(3, 2, 9, 2, 1), 5: _Size(5, 3, 25, 6, 4)}


class _Order(NamedTuple):
    title: str
    skill: str
    minutes: int
    person: str
    """Who has it, or who is to get it."""
    status: str
    """"Backlog" for one that is not yet assigned."""


def plant_staffing(rng: Random, organisation: Organisation, work: Work, difficulty: int) -> dict[str, str]:
    """Add the puzzle's records and the witness's calls. Return the words that its command needs."""
    size = _SIZES[difficulty]
    procedure = DOCUMENTS.staffing
    people = shuffled(rng, organisation.colleagues)[: size.people]
    groups = shuffled(rng, combinations(people, size.holders))
    holders = dict(zip(shuffled(rng, organisation.domain.skills), groups, strict=False))
    orders = _draw_orders(rng, size, holders)
    _require_one_answer([order for order in orders if order.status == "Backlog"], people, holders)

    estimates = {order: order.minutes for order in orders}
    facts = []
    for order in shuffled(rng, [order for order in orders if order.status != "Done"])[: size.corrected]:
        true, false = order.minutes, order.minutes + pick(rng, _ERROR_MINUTES)
        facts.append(
            Fact(
                *(
                    filled(procedure.correction, order=order.title, minutes=str(minutes))
                    for minutes in (true, false)
                )
            )
        )
        estimates[order] -= pick(rng, _ERROR_MINUTES)
    add_corrected_document(rng, organisation, work, procedure.name, procedure.rules, procedure.subject, facts)

    team = [["Person", "Skills", "Capacity in minutes"]]
    for person in people:
        skills = ", ".join(sorted(skill for skill, group in holders.items() if person in group))
        capacity = sum(order.minutes for order in orders if order.person == person and order.status != "Done")
        team.append([organisation.names[person], skills, str(capacity)])
        look_up_person(organisation, work, person)
    rows = [
        ["Work order", "Skill", "Minutes"],
        *([order.title, order.skill, str(estimates[order])] for order in orders),
    ]
    sheets = Listing(organisation, "sheets", work)
    sheets.look_up(organisation.add_sheet("Work order estimates", rows), ["A1"])
    sheets.look_up(organisation.add_sheet("Team capacity", team), ["A1"])

    tasks = Listing(organisation, "tasks", work)
    tasks.survey(["assignee", "status"], {"project": procedure.project})
    for order in orders:
        assignee = "" if order.status == "Backlog" else order.person
        own = {
            "title": order.title,
            "project": procedure.project,
            "status": order.status,
            "assignee": assignee,
        }
        task = organisation.add("tasks", **(organisation.draw_all(rng, "tasks") | own))
        if not assignee:
            tasks.write("update_task", {"id": task["id"], "assignee": order.person}, task)
    return {"file": quoted(procedure.name)}


def _draw_orders(rng: Random, size: _Size, holders: dict[str, tuple[str, ...]]) -> list[_Order]:
    statuses = ["Backlog"] * size.unassigned + [
        pick(rng, ("In progress", "Done")) for _ in range(size.assigned)
    ]
    numbers = shuffled(rng, range(4100, 4200))
    minutes = shuffled(rng, _MINUTES)
    orders = []
    for status in statuses:
        skill = pick(rng, list(holders))
        orders.append(
            _Order(f"Work order {numbers.pop()}", skill, minutes.pop(), pick(rng, holders[skill]), status)
        )
    return sorted(orders)


def _require_one_answer(orders: list[_Order], people: list[str], holders: dict[str, tuple[str, ...]]) -> None:
    """Raise `NoFitError` unless there is just one way to share out the orders, and it is fairly even."""
    shares = [[order.minutes for order in orders if order.person == person] for person in people]
    require(min(map(len, shares)) >= len(orders) // len(people) - 1)
    allowed = [
        [index for index, order in enumerate(orders) if person in holders[order.skill]] for person in people
    ]
    require(count_partitions([order.minutes for order in orders], allowed, list(map(sum, shares))) == 1)
