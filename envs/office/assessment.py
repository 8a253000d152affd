"""Says in words how an office differs from its goal, so that a lost episode can be explained."""

from contextlib import suppress
from dataclasses import replace

from ..assessment import Assessment, Shortfall
from .calls import USER, Refusal
from .goal import Change, changes_between
from .judge import Stray, addressees_of, name_of, verdict
from .playing import is_right_answer, message_in
from .scenario import OfficeScenario
from .state import Address, Office, ids_in
from .values import Record, as_text


def assess(scenario: OfficeScenario, office: Office, last_command: str) -> Assessment:
    """Return the parts of the goal that are not met, and what was done that was not asked for."""
    judged = verdict(office, scenario.goal)
    shortfalls = []
    for index, change in enumerate(scenario.goal.changes):
        wrong = judged.wrong_fields.get(index)
        if wrong:
            shortfalls.append(Shortfall(_asked(office, change), f"it has {_listed(wrong)}", is_wrong=True))
        elif not judged.met[index]:
            shortfalls.append(Shortfall(_asked(office, change), "it was not done"))
    if not shortfalls and not judged.is_in_order:
        shortfalls.append(Shortfall("the changes in the order given", "they were made in another", True))
    answer = scenario.goal.answer
    if answer:
        asked = f"the answer {answer.value!r}"
        try:
            message = message_in(last_command)
            if not is_right_answer(scenario, message):
                shortfalls.append(
                    Shortfall(asked, f"it answered {message!r:.80}", is_wrong=message != "done")
                )
        except Refusal:
            shortfalls.append(Shortfall(asked, "it gave none"))
    elif not (shortfalls or judged.strays or last_command):
        shortfalls.append(
            Shortfall("a message to the user at the end", "all else is done, but none was sent")
        )
    return Assessment(shortfalls, [_names_in(office, stray) for stray in judged.strays])


def changes_in_words(office: Office) -> list[str]:
    """Return a phrase for each record that has been written, for an onlooker."""
    first = replace(office, tables=office.first_tables)
    return [_done(office, change) for change in changes_between(first, office)]


def _done(office: Office, change: Change) -> str:
    verb = {"create": "Made", "update": "Changed", "delete": "Deleted"}[change.kind]
    return f"{verb} {name_of(office, change.table, change.id)}: {_listed(change.values)}".rstrip(": ")


def needed_records(scenario: OfficeScenario) -> dict[Address, str]:
    """Return the records that must be found, with their titles: those to change, and those to read."""
    office = scenario.first_office
    addresses = [(change.table, change.id) for change in scenario.goal.changes]
    for call in scenario.solution:
        if call.app != USER:
            with suppress(Refusal):
                table = scenario.apps.operation(call.app, call.operation).table
                addresses.append((table, str(call.arguments.get("id"))))
    return {
        (table, record_id): office.title_of(table, record_id)
        for table, record_id in addresses
        if record_id in office.tables[table] and not scenario.apps.tables[table].single
    }


def _asked(office: Office, change: Change) -> str:
    if change.kind == "create":
        return f"a new {office.software.tables[change.table].noun} with {_listed(change.values)}"
    name = name_of(office, change.table, change.id)
    if change.kind == "delete":
        return f"{name} to be deleted"
    return f"{name} to have {_listed(change.values)}"


def _listed(values: Record) -> str:
    return ", ".join(f"{key} {as_text(value)!r:.80}" for key, value in values.items())


def _names_in(office: Office, stray: Stray) -> tuple[str, ...]:
    """The names that an order to make a stray change would use."""
    table = office.software.tables[stray.table]
    title = office.title_of(stray.table, stray.id)
    if stray.kind == "create" and table.final:
        record = office.tables[stray.table][stray.id]
        return tuple(addressees_of(office, stray.table, record)) or (title,)
    if table.single:
        return ids_in(office.tables[stray.table][stray.id][stray.field]) or (stray.field,)
    return (title,)
