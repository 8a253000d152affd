"""Turns a request into a scenario: its goal, its witness, its step limits and its surprises."""

from collections.abc import Collection, Iterator, Sequence
from random import Random

from pydantic import BaseModel

from ...envs.office import rules
from ...envs.office.calls import USER, Call, Refusal
from ...envs.office.goal import Change, Goal, changes_between
from ...envs.office.layout import Layout
from ...envs.office.scenario import Interface, OfficeScenario
from ...envs.office.state import Office, Rows
from ...envs.office.values import Record
from ...envs.office.witness import witness_of
from ..difficulty import with_notice
from ..surprises import Surprise
from . import surprises
from .organisation import ROWS, NoFitError, Organisation, require
from .request import Request
from .surprises import Doubt
from .work import Work

MAX_STEPS = 4000
_MAX_LETTERS = 2000
_SPARE_CALLS = 10
_SLACK = 2
"""A step limit is this many times the steps of an agent that opens every record that it might need."""
_SCREEN_STEPS_PER_CALL = 4
"""And one more for each argument."""


def assemble(
    rng: Random,
    request: Request,
    layout: Layout,
    interface: Interface,
    names: Collection[Surprise],
    is_impossible: bool,
    tags: dict[str, str],
) -> OfficeScenario:
    """Return a request's scenario, with the named surprises. Raises `NoFitError` if one does not fit."""
    organisation = request.organisation
    software = organisation.software
    doubt = surprises.make_ambiguous(rng, request) if "ambiguity" in names else Doubt()
    obstacle = surprises.make_impossible(rng, request) if is_impossible else None
    if "decoy" in names:
        surprises.plant_decoy(rng, request, tags["split"])
    if "noise" in names:
        layout = surprises.with_typos(rng, software, layout)

    instruction = with_notice(request.instruction, int(tags["difficulty"]))
    require(max(len(instruction), len(request.revision)) <= _MAX_LETTERS)  # A user's examples may be long.

    office = _office_of(organisation, layout.page_size)
    works = [clause.work for clause in request.wanted]
    calls = [call for work in works for call in work.calls]
    step_limits = _step_limits(calls, sum(work.breadth for work in works))
    outages: tuple[str, ...] = ()
    glitches: tuple[str, ...] = ()
    if "glitch" in names:
        glitch, calls = surprises.make_a_write_fail_once(rng, software, calls)
        glitches = (glitch,)
    if obstacle:
        # The rest of the task does no harm, in any order.
        goal = _goal_of(office, [work for work in works if work is not obstacle.prevented], is_ordered=False)
        goal, calls = Goal(changes=goal.changes), obstacle.calls
    else:
        goal = _goal_of(office, works, request.plan.is_ordered)
    if "fault" in names:
        outage, calls = surprises.break_a_search(rng, calls)
        outages = (outage,)

    scenario = OfficeScenario(
        instruction=instruction,
        max_steps=step_limits[interface],
        step_limits=step_limits,
        interface=interface,
        software=software.asset,
        now=organisation.now,
        me=organisation.me,
        notes=f"The user works at {organisation.name}.",
        records=_stored_records(organisation),
        layout=layout,
        goal=goal,
        solution=tuple(_with_every_page(office, calls, glitches)),
        clarification=doubt.clarification,
        subjects=doubt.subjects,
        revision=request.revision,
        infeasible=obstacle.why if obstacle else "",
        glitches=glitches,
        outages=outages,
        tags=tags | {"interface": interface},
    )
    # pydantic's own copy does not check every record again, and a witness is not part of the id.
    return BaseModel.model_copy(scenario, update={"witness": witness_of(scenario)})


def _office_of(organisation: Organisation, page_size: int) -> Office:
    """The first state. Its records are not checked here, since the scenario checks them."""
    tables = {
        name: Rows({str(record["id"]): record for record in organisation.tables[name]})
        for name in organisation.software.tables
    }
    return Office(organisation.software, organisation.now, organisation.me, page_size, tables, tables)


def _stored_records(organisation: Organisation) -> dict[str, tuple[Record, ...]]:
    """The records as a scenario keeps them, with no blank fields."""
    return {
        name: tuple(
            {key: value for key, value in record.items() if value not in ("", ())} for record in records
        )
        for name, records in organisation.tables.items()
        if records and name != ROWS
    }


def _goal_of(first: Office, works: Sequence[Work], is_ordered: bool) -> Goal:
    """The changes that some pieces of work make, and any answer. No two pieces write the same record."""
    changes: list[Change] = []
    office = first
    earlier: tuple[int, ...] = ()
    for work in works:
        before = office
        for call in work.calls:
            if surprises.is_write(first.software, call):
                office = _after(office, call)
        start = len(changes)
        for change in changes_between(before, office):
            free = work.free.get(change.table, ())
            values = {key: value for key, value in change.values.items() if key not in free}
            changes.append(change.model_copy(update={"values": values, "free": free, "after": earlier}))
        if is_ordered:
            earlier = tuple(range(start, len(changes)))
    answers = [work.answer for work in works if work.answer]
    return Goal(changes=tuple(changes), answer=answers[0] if answers else None)


def _after(office: Office, call: Call) -> Office:
    try:
        return rules.apply(office, call).office
    except Refusal:  # As when a name is taken in the folder that a file is to go to.
        raise NoFitError from None


def _with_every_page(office: Office, calls: Sequence[Call], glitches: Collection[str]) -> Iterator[Call]:
    """Yield the calls, and after each search its further pages."""
    failing = set(glitches)
    for call in calls:
        yield call
        if call.name in failing:
            failing.remove(call.name)
        elif call.app != USER:
            result = rules.apply(office, call)
            office = result.office
            for page in range(2, result.pages + 1):
                yield call._replace(arguments=call.arguments | {"page": page})


def _step_limits(calls: Sequence[Call], breadth: int) -> dict[Interface, int]:
    """The limits of a task as if it were possible, so that they do not give an impossible one away."""
    call_count = len(calls) + breadth + _SPARE_CALLS
    screen_steps = _SCREEN_STEPS_PER_CALL * call_count + sum(len(call.arguments) for call in calls)
    return {"tools": _SLACK * call_count, "screen": min(_SLACK * screen_steps, MAX_STEPS)}
