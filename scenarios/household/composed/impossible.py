"""Makes a composed task impossible, by one change that neither its form nor its first observation shows."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

from ....core.rng import pick
from ....envs.household.scenario import HouseholdScenario
from ....envs.infeasible import report_command
from .jobs import Job

Change = dict[str, Any]
"""New values for some of a scenario's fields, `infeasible` among them."""


def made_impossible(rng: Random, scenario: HouseholdScenario, jobs: list[Job]) -> HouseholdScenario:
    """Return the scenario with one of these jobs made impossible, and a witness that reports it."""
    changes = [change for job in jobs for change in _changes(scenario, job)]
    change = pick(rng, changes)
    return scenario.model_copy(update=change | {"witness": (report_command(change["infeasible"]),)})


def _changes(scenario: HouseholdScenario, job: Job) -> Iterator[Change]:
    """Yield the ways to make a job impossible. There is always at least one."""
    delivery = job.deliveries[0]
    items = [
        replace(item, traits=tuple(set(item.traits) - {"portable"})) if item.name == delivery.item else item
        for item in scenario.items
    ]
    yield {"infeasible": f"{delivery.item} cannot be carried", "items": items}

    for place in scenario.receptacles:
        if place.name == delivery.place and place.lid == "closed":
            yield _broken(scenario, [place.name]) | {"infeasible": f"{place.name} does not open"}

    for treatment in scenario.treatment_table.in_working_order(delivery.states):
        appliances = [place.name for place in scenario.receptacles if place.function == treatment.function]
        yield _broken(scenario, appliances) | {"infeasible": f"nothing here can {treatment.verb} things"}

    assert scenario.request
    if job.subject and job.subject.absent and scenario.instruction.count(job.subject.text) == 1:
        yield _about_nothing(scenario, job, job.subject.text, job.subject.absent)


def _broken(scenario: HouseholdScenario, names: list[str]) -> Change:
    return {"broken": (*scenario.broken, *names), "sticky": tuple(set(scenario.sticky) - set(names))}


def _about_nothing(scenario: HouseholdScenario, job: Job, phrase: str, absent: str) -> Change:
    """Change one colour in a job's description, so that nothing fits it."""
    assert scenario.request
    others = tuple(d for d in scenario.request.deliveries if d.item != job.deliveries[0].item)
    change: Change = {
        "infeasible": f"nothing is {absent}",
        "instruction": scenario.instruction.replace(phrase, absent),
        "request": replace(scenario.request, deliveries=others),
    }
    if scenario.clarification:
        answer = scenario.clarification.answer.replace(phrase, absent)
        change["clarification"] = replace(scenario.clarification, answer=answer)
    return change
