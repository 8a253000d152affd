"""A small office written by hand, and tasks in it."""

import gymnasium

from afield.envs.office.calls import Call, ask
from afield.envs.office.goal import Answer, Goal, changes_between
from afield.envs.office.layout import Layout
from afield.envs.office.rules import apply
from afield.envs.office.scenario import OfficeScenario
from afield.envs.office.software import built_in
from afield.envs.office.witness import with_witness

ME, BUYER, CLERK = "me@firm.example", "buyer@firm.example", "clerk@firm.example"
RECORDS = {
    "folders": [{"id": "d1", "name": "Plans"}, {"id": "d2", "name": "Old", "parent": "d1"}],
    "files": [
        {"id": "f1", "name": "Agenda", "folder": "d1", "content": "Budget first."},
        {"id": "f2", "name": "Invoice", "content": "Due: 400"},
    ],
    "emails": [
        {"id": "m1", "sender": BUYER, "to": [ME], "subject": "Budget", "date": "2031-03-02 10:00"},
        {"id": "m2", "sender": CLERK, "to": [ME], "subject": "Invoice", "date": "2031-03-03 16:30"}
        | {"body": "From the café.", "attachments": ["f2"]},
    ],
    "events": [
        {"id": "e1", "title": "Budget review", "start": "2031-03-05 14:00", "duration": 30}
        | {"attendees": [BUYER, CLERK]},
        {"id": "e2", "title": "Lunch", "start": "2031-03-04 12:00", "duration": 60},
    ],
    "sheets": [
        {"id": "s1", "name": "Costs", "A1": "Item", "B1": "Cost"}
        | {"A2": "Rent", "B2": "1200", "A3": "Tea", "B3": "15.5"}
    ],
    "contacts": [
        {"id": "p1", "name": "Buyer", "email": BUYER, "team": "Sales"},
        {"id": "p2", "name": "Clerk", "email": CLERK, "team": "Accounts"},
    ],
    "customers": [{"id": "c1", "name": "Mill", "value": 1200}, {"id": "c2", "name": "Yard", "value": 90}],
    "tasks": [{"id": "t1", "title": "Pay rent", "due": "2031-03-09"}, {"id": "t2", "title": "Tidy"}],
}
ODD_LAYOUT = Layout(
    apps={"calendar": "agenda"},
    tools={"calendar.update_event": "amend"},
    words={"id": "ref", "start": "begins", "query": "q", "attendees": "guests"},
    updates="one_field",
    lists="commas",
    dates="iso",
    envelope="data",
    page_size=1,
)


def call(name, /, **arguments):
    return Call(*name.split("."), arguments)


def office_scenario(**fields):
    base = {"instruction": "Do it.", "now": "2031-03-04 09:00", "me": ME, "records": RECORDS}
    return OfficeScenario(**{"software": built_in().asset, "interface": "tools", **base, **fields})


OFFICE = office_scenario().first_office


def after(*calls, office=OFFICE):
    for one in calls:
        office = apply(office, one).office
    return office


def goal_of(*calls):
    return Goal(changes=changes_between(OFFICE, after(*calls)))


def task(*calls, **fields):
    """The scenario whose goal is what these calls do."""
    goal = goal_of(*[one for one in calls if one.app != "user"])
    return with_witness(office_scenario(**{"goal": goal, "solution": calls, **fields}))


def small_tasks(interface="tools"):
    move = call("calendar.update_event", id="e1", start="2031-03-06 09:30", attendees=[BUYER])
    tell = call("mail.send_email", to=[BUYER, CLERK], subject="Moved", body="Thursday", attachments=["f1"])
    question = Goal(answer=Answer(value="Accounts", name="team", table="contacts", field="team"))
    return [
        task(move, tell, interface=interface),
        task(ask("Which?"), move, layout=ODD_LAYOUT, clarification="The review.", interface=interface),
        task(call("sheets.set_cell", id="s1", cell="B4", content="=SUM(B2:B3)"), interface=interface),
        task(call("contacts.search_contacts", query="clerk"), goal=question, interface=interface),
    ]


def started(scenario):
    """An environment after its reset, and the first observation."""
    env = gymnasium.make("afield/Office-v0", scenarios=[scenario]).unwrapped
    return env, env.reset()[0]


def wins(scenario, *commands):
    env, _ = started(scenario)
    return [env.step(command)[4]["success"] for command in commands][-1]
