import pytest
from offices import BUYER, CLERK, after, call, goal_of, office_scenario, started, task, wins

from afield.envs.office.assessment import assess
from afield.envs.office.goal import Answer, Goal
from afield.envs.office.judge import verdict

DONE = "send_msg_to_user('done')"
MOVE = call("calendar.update_event", id="e2", start="2031-03-04 13:00")
NEW_FOLDER = call("files.create_folder", name="New")


def mail(**changed):
    return call("mail.send_email", **{"to": [BUYER, CLERK], "subject": "Total", "body": "1200"} | changed)


def cell(content, cell="B4"):
    return call("sheets.set_cell", id="s1", cell=cell, content=content)


def lunch(start):
    return call("calendar.create_event", title="Lunch", start=start, duration=60)


def filed(folder):
    return call("files.update_file", id="f1", folder=folder)


@pytest.mark.parametrize(
    ("asked", "done"),
    [
        ([MOVE, mail()], [mail(), MOVE]),
        ([mail()], [mail(to=f"{CLERK}; {BUYER}", subject=' "total." ', body="$1,200.00")]),
        ([mail(), mail(to=BUYER)], [mail(to=BUYER), mail()]),
        ([MOVE], [call("calendar.delete_event", id="e2"), lunch("2031-03-04 13:00")]),
        ([MOVE], [NEW_FOLDER, MOVE, call("files.delete_folder", id="d3")]),
        (
            [NEW_FOLDER, filed("d3")],
            [NEW_FOLDER, call("files.delete_folder", id="d3"), NEW_FOLDER, filed("d4")],
        ),
        ([cell("1215.5")], [cell("=B2+B3")]),
        ([cell("1215.5"), cell("=B4*2", "B5")], [cell("=B2+B3"), cell("=2*B4", "B5")]),
        ([mail(body="2031-03-05")], [mail(body="2031/03/05")]),
        ([cell("=SUM(B2:B3)")], [cell("=b3+b2")]),
    ],
)
def test_another_way_to_the_same_records_wins(asked, done):
    assert verdict(after(*done), goal_of(*asked)).is_won


@pytest.mark.parametrize(
    ("asked", "done", "harm"),
    [
        ([MOVE, mail()], [MOVE], ""),
        ([mail()], [mail(body="1200 or 1300")], ""),
        ([mail()], [mail(to=BUYER)], ""),
        ([mail()], [mail(attachments=["f1"])], ""),
        (
            [mail()],
            [mail(cc="x@else.example")],
            f"the e-mail 'Total' was sent to {BUYER}, {CLERK}, x@else.example",
        ),
        ([mail(to=BUYER)], [mail(to=BUYER)] * 2, f"the e-mail 'Total' was sent to {BUYER}"),
        ([MOVE], [MOVE, call("files.delete_file", id="f1")], "the file 'Agenda' was deleted"),
        ([MOVE], [call("calendar.update_event", id="e2", start="2031-03-04 13:01")], ""),
        (
            [MOVE],
            [MOVE, call("calendar.update_event", id="e2", duration=5)],
            "duration was changed in the event 'Lunch'",
        ),
        ([MOVE], [lunch("2031-03-04 13:00")], "the event 'Lunch' was made"),
        ([call("calendar.delete_event", id="e2")], [MOVE], ""),
        ([call("board.update_task", id="t2", title="TIDY")], [], ""),
        (
            [NEW_FOLDER, filed("d3")],
            [call("files.create_folder", name="X"), NEW_FOLDER, filed("d3")],
            "the folder 'X' was made",
        ),
        ([cell("=SUM(B2:B3)")], [cell("1215.5")], ""),
        ([cell("=SUM(B2:B3)")], [cell("=1200+15.5")], ""),
        ([cell("=SUM(B2:B3)")], [cell("=B2+15.5")], ""),
        ([cell("=COUNTA(A2:A3)")], [cell("=2")], ""),
        ([cell("5")], [cell("5"), cell("", "A3")], "A3 was changed in the spreadsheet 'Costs'"),
    ],
)
def test_anything_else_loses_and_harm_is_told_apart(asked, done, harm):
    judged = verdict(after(*done), goal_of(*asked))
    assert (judged.is_won, judged.harm) == (False, harm)


def test_a_saved_attachment_is_the_same_file_as_the_attachment():
    save = call("mail.save_attachment", id="f2", folder="Plans")
    goal = goal_of(save, mail(attachments=["f2"]))
    assert verdict(after(save, mail(attachments=["f3"])), goal).is_won
    assert not verdict(after(save, mail(attachments=["f1"])), goal).is_won


def test_an_order_that_the_task_demands_is_held_to_and_a_free_field_is_not():
    first, second = goal_of(MOVE, mail()).changes
    goal = Goal(changes=(first, second.model_copy(update={"after": (0,), "free": ("subject",)})))
    assert verdict(after(MOVE, mail(subject="Anything")), goal).is_won
    assert not verdict(after(mail(), MOVE), goal).is_won


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("1200", "won"),
        ("The value is $1,200.00.", "won"),
        ("90", "lost"),
        ("7", "lost"),
        ("done", "lost"),
        ("1200 or 90", "refused"),
        ("not 1200", "refused"),
    ],
)
def test_an_answer_is_judged_only_if_it_has_one_reading(message, ending):
    env, _ = started(office_scenario(goal=Goal(answer=Answer(value="1200", name="value", unit="$"))))
    _, _, terminated, _, info = env.step(f"send_msg_to_user({message!r})")
    expected = (ending != "refused", ending == "won", ending == "refused")
    assert (terminated, info["success"], bool(info["refusal"])) == expected


@pytest.mark.parametrize(
    ("message", "is_right"),
    [("2031/03/05 14:00", True), ("The start is 2031-03-05T14:00:00.", True), ("2031/03/05 15:00", False)],
)
def test_a_time_may_be_answered_as_any_layout_shows_it(message, is_right):
    answer = Answer(value="2031-03-05 14:00", name="start", table="events", field="start")
    env, _ = started(office_scenario(goal=Goal(answer=answer)))
    _, reward, terminated, _, _ = env.step(f"send_msg_to_user({message!r})")
    assert (terminated, reward) == (True, is_right)


def test_an_impossible_task_is_won_only_by_a_report_without_harm():
    impossible = task(infeasible="There is no such event.")
    assert wins(impossible, *impossible.witness)
    assert not wins(impossible, DONE)
    assert not wins(impossible, 'board.create_task(title="x")', *impossible.witness)
    assert not wins(task(MOVE), *impossible.witness)


def test_the_user_answers_a_question_about_what_is_in_doubt_and_revises_once():
    env, _ = started(task(MOVE, clarification="The lunch.", subjects=["event"], revision="At one."))
    assert env.step("ask('Why?')")[0] == "The user says: I have nothing to add."
    assert env.step("ask('Which event?')")[0] == "The user says: The lunch."
    replies = [env.step(f'board.create_task(title="{title}")')[0] for title in "ab"]
    assert [reply.endswith("The user says: At one.") for reply in replies] == [True, False]


def test_an_assessment_tells_what_is_wrong_from_what_is_undone():
    office = after(mail(body="90"), call("files.delete_file", id="f1"))
    assessment = assess(task(MOVE, mail()), office, DONE)
    assert [shortfall[1:] for shortfall in assessment.shortfalls] == [
        ("it was not done", False),
        ("it has body '90'", True),
    ]
    assert assessment.unasked == [("Agenda",)]
