import pytest
from offices import BUYER, CLERK, ME, OFFICE, RECORDS, after, call, office_scenario, wins

import afield
from afield.envs.office.calls import Refusal
from afield.envs.office.rules import apply, matching
from afield.envs.office.software import built_in, with_content
from support import ROOT, refused


def found(name, office=OFFICE, **arguments):
    return [record["id"] for record in matching(office, call(name, **arguments))]


@pytest.mark.parametrize(
    ("name", "arguments", "ids"),
    [
        ("mail.search_emails", {}, ["m2", "m1"]),
        ("mail.search_emails", {"query": "CAFE invoice"}, ["m2"]),
        ("mail.search_emails", {"query": "budget invoice"}, []),
        ("mail.search_emails", {"date_max": "2031-03-02"}, ["m1"]),
        ("mail.search_emails", {"date_min": "2031-03-03 16:30", "date_max": "2031-03-03T16:30:00"}, ["m2"]),
        ("mail.search_emails", {"sender": BUYER.upper(), "mailbox": "inbox"}, ["m1"]),
        ("calendar.search_events", {"query": "", "attendees": ""}, ["e2", "e1"]),
        ("calendar.search_events", {"attendees": CLERK}, ["e1"]),
        ("files.search_files", {}, ["f1"]),
        ("files.search_folders", {"parent": "plans"}, ["d2"]),
        ("board.search_tasks", {}, ["t1", "t2"]),
        ("board.search_tasks", {"due_max": "2031-12-31"}, ["t1"]),
        ("sheets.search_sheets", {"query": "rent"}, ["s1"]),
    ],
)
def test_a_search_finds_what_fits_in_the_tables_order(name, arguments, ids):
    assert found(name, **arguments) == ids


def test_a_search_sees_what_was_written_after_an_earlier_search():
    assert found("calendar.search_events", query="lunch") == ["e2"]
    office = after(
        call("calendar.update_event", id="e1", title="Lunch too"), call("calendar.delete_event", id="e2")
    )
    assert found("calendar.search_events", office, query="lunch") == ["e1"]
    assert found("calendar.search_events", query="lunch") == ["e2"]


def test_a_write_shares_all_that_it_leaves_alone():
    office = after(call("calendar.update_event", id="e1", duration="45"))
    assert (OFFICE.tables["events"]["e1"]["duration"], office.tables["events"]["e1"]["duration"]) == (30, 45)
    assert office.tables["emails"] is OFFICE.tables["emails"]
    assert office.tables["events"]["e2"] is OFFICE.tables["events"]["e2"]


def test_replies_and_forwards_are_made_from_the_original():
    (reply,) = apply(OFFICE, call("mail.reply_email", id="m2", body="{me}")).records
    (forward,) = apply(OFFICE, call("mail.forward_email", id="m2", to=f"Buyer <{BUYER}>")).records
    sent = {"id": "m3", "sender": ME, "cc": (), "date": "2031-03-04 09:00", "mailbox": "Sent"}
    sent["flagged"] = False
    assert reply == sent | {"to": (CLERK,), "subject": "Re: Invoice", "body": "{me}", "attachments": ()}
    kept = {"body": "From the café.", "attachments": ("f2",)}
    assert forward == sent | kept | {"to": (BUYER,), "subject": "Fwd: Invoice"}


def test_an_id_is_never_used_twice():
    make = call("board.create_task", title="New")
    office = after(call("board.delete_task", id="t2"), make, call("board.delete_task", id="t3"), make)
    assert list(office.tables["tasks"]) == ["t1", "t4"]


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("calendar.update_event", {"id": "e1", "start": "2031-02-30 09:00"}, "start: .* not a real date"),
        ("calendar.update_event", {"id": "e1", "start": "2031-03-01"}, "start: .* not a date and time"),
        ("calendar.update_event", {"id": "e1", "duration": 1.5}, "duration: .* not a whole number"),
        ("calendar.update_event", {"id": "e1", "duration": True}, "duration: .* not a number"),
        ("calendar.update_event", {"id": "e1", "title": " "}, "title: a value is required"),
        ("calendar.update_event", {"id": "e1", "title": ["a"]}, "title: expected one value"),
        ("calendar.update_event", {"id": "e1", "title": "x" * 10_001}, "at most 10,000"),
        ("calendar.update_event", {"id": "e1", "titel": "x"}, "did you mean 'title'"),
        ("calendar.update_event", {"id": "e1"}, "at least one field"),
        ("calendar.get_event", {"id": "e9"}, "there is no event 'e9'"),
        ("calendar.search_events", {"page": 2}, "from 1 to 1"),
        ("mail.send_email", {"to": "Buyer", "subject": "Hi"}, "to: 'Buyer' is not an e-mail address"),
        ("mail.send_email", {"to": [], "subject": "Hi"}, "to: a value is required"),
        ("board.update_task", {"id": "t1", "status": "Dune"}, "did you mean 'Done'"),
        ("files.delete_folder", {"id": "d1"}, "it is the folder of any file"),
        ("files.update_folder", {"id": "d1", "parent": "d2"}, "cannot be under itself"),
        ("files.create_file", {"name": "AGENDA", "folder": "d1"}, "the same folder and name"),
        ("files.delete_file", {"id": "f2"}, "can only be read or copied"),
        ("sheets.set_cell", {"id": "s1", "cell": "A0", "content": "x"}, "not a cell from A1 to Z200"),
    ],
)
def test_a_refusal_names_its_cause(name, arguments, cause):
    with pytest.raises(Refusal, match=cause):
        apply(OFFICE, call(name, **arguments))


def test_a_sent_mail_cannot_be_taken_back():
    with pytest.raises(Refusal, match="cannot be changed or taken back"):
        after(call("mail.send_email", to=BUYER, subject="Oops"), call("mail.delete_email", id="m3"))


def test_a_glitch_fails_once_and_an_outage_always():
    office = office_scenario(
        glitches=["board.delete_task"], outages=["board.search_tasks.query"]
    ).first_office
    first = apply(office, call("board.delete_task", id="t1"))
    assert first.failure and first.office.tables == office.tables
    assert found("board.search_tasks", after(call("board.delete_task", id="t1"), office=first.office)) == [
        "t2"
    ]
    with pytest.raises(Refusal, match="out of service"):
        found("board.search_tasks", office, query="rent")


def test_content_adds_to_an_application():
    tasks = {"fields": {"hours": {"type": "number"}, "status": {"choices": ["Blocked"]}}}
    finish = {"kind": "update", "table": "tasks", "description": "Finish.", "fields": []}
    board = {"tables": {"tasks": tasks}, "operations": {"finish": finish | {"sets": {"status": "Done"}}}}
    software = with_content(built_in(), {"applications": {"board": board}})
    office = after(
        call("board.update_task", id="t1", hours="2.5", status="blocked"),
        call("board.finish", id="t2"),
        office=office_scenario(software=software.asset).first_office,
    )
    tasks = office.tables["tasks"]
    assert (tasks["t1"]["hours"], tasks["t1"]["status"], tasks["t2"]["status"]) == (2.5, "Blocked", "Done")


@pytest.mark.parametrize(
    ("operation", "cause"),
    [
        ({"table": "task"}, "did you mean 'tasks'"),
        ({"fields": ["notes"]}, "nothing fills the required field 'title'"),
        ({"sets": {"notes": "{me.__class__} {boss}"}}, "no placeholder 'boss'"),
        ({"kind": "set_cell"}, "needs a table with `grid = true`"),
    ],
)
def test_a_wrong_operation_is_named(operation, cause):
    new = {"kind": "create", "table": "tasks", "description": "New."} | operation
    with pytest.raises(ValueError, match=cause):
        with_content(built_in(), {"applications": {"board": {"operations": {"new": new}}}})


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        ({"records": {"task": []}}, "did you mean 'tasks'"),
        ({"records": {"tasks": RECORDS["tasks"] * 2}}, "an id of its own"),
        ({"records": {"files": RECORDS["files"]}}, "folders has no record 'd1'"),
        ({"records": {"sheets": [{"id": "s1", "name": "Loop", "A1": "=A1"}]}}, "depend on itself"),
        ({"solution": [call("board.delete_task", key="t1")]}, "has no parameter 'key'"),
        ({"glitches": ["board.delete"]}, "no operation 'board.delete'"),
        ({"now": "noon"}, "not a date and time"),
        ({"goal": {"changes": [{"kind": "delete", "table": "tasks", "id": "t9"}]}}, "no record 't9'"),
        ({"layout": {"words": {"to": "cc"}}}, "calls two parameters of send_email 'cc'"),
    ],
)
def test_a_wrong_scenario_is_refused(update, cause):
    with refused(cause):
        office_scenario().model_copy(update=update)


@pytest.mark.parametrize("interface", ["screen", "tools"])
def test_the_example_application_has_tasks_that_are_won(interface):
    file = ROOT / "examples" / "expenses.toml"
    assert file.read_text().split("\n", 1)[1] in (ROOT / "docs" / "content-office.md").read_text()
    for task in ("set_claims_state", "ask_claims_amount", "delete_claim"):
        (scenario,) = afield.generate("office", count=1, content=file, tasks=task, interface=interface)
        assert wins(scenario, *scenario.witness) and not wins(scenario, "send_msg_to_user('done')")
