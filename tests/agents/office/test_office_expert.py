"""The office's expert wins from any state that can be won, and knows those that cannot."""

import pytest
from offices import BUYER, CLERK, ODD_LAYOUT, call, goal_of, started, task

import afield
from afield.agents.baselines import expert_advice
from afield.envs.office.goal import Goal
from afield.envs.office.screen.witness import screen_commands
from afield.envs.office.tool_view import tool_view

MOVE = call("calendar.update_event", id="e1", start="2031-03-06 09:30", attendees=[BUYER])
TELL = call("mail.send_email", to=[BUYER], subject="Moved", body="Thursday")
ADD = call("board.create_task", title="Book a room")
CANCEL = call("calendar.delete_event", id="e1")
DROP = call("board.delete_task", id="t2")
both_interfaces = pytest.mark.parametrize("interface", ["tools", "screen"])


def after_calls(scenario, calls):
    env, _ = started(scenario)
    if scenario.interface == "screen":
        commands = screen_commands(scenario, calls)
    else:
        commands = tool_view(scenario).commands_for(calls)
    for command in commands:
        assert not env.step(command)[4]["refusal"]
    return env


def assert_wins_step_by_step(env):
    """Asked again after each step, the expert has a shorter plan, and its last command wins."""
    advice = expert_advice(env)
    while advice.distance > 1:
        assert not env.step(advice.commands[0])[4]["refusal"]
        earlier, advice = advice, expert_advice(env)
        assert advice.distance < earlier.distance
    assert env.step(advice.commands[0])[4]["success"]


def in_order(first, second, interface):
    one, other = goal_of(first, second).changes
    goal = Goal(changes=(one, other.model_copy(update={"after": (0,)})))
    return task(first, second, goal=goal, interface=interface)


@both_interfaces
@pytest.mark.parametrize(
    "mistakes",
    [
        [],
        [TELL],
        [call("calendar.update_event", id="e1", start="2031-03-07 09:30", location="Attic")],
        [CANCEL],
        [call("board.create_task", title="Book a hall"), ADD, ADD],
        [
            call("sheets.set_cell", id="s1", cell="B2", content="7"),
            call("sheets.append_row", id="s1", values=["x"]),
        ],
        [call("sheets.delete_sheet", id="s1")],
        [
            call("files.delete_file", id="f1"),
            call("files.delete_folder", id="d2"),
            call("files.delete_folder", id="d1"),
        ],
        [call("files.create_folder", name="New"), call("files.update_file", id="f1", folder="d3")],
        [
            call("settings.update_settings", out_of_office=True),
            call("mail.update_email", id="m1", flagged=True),
        ],
    ],
)
def test_the_expert_undoes_mistakes_and_finishes_the_task(interface, mistakes):
    scenario = task(MOVE, TELL, ADD, interface=interface, layout=ODD_LAYOUT)
    assert_wins_step_by_step(after_calls(scenario, mistakes))


@both_interfaces
@pytest.mark.parametrize(
    "mistakes",
    [
        [call("mail.send_email", to=[CLERK], subject="Moved", body="Thursday")],
        [call("mail.send_email", to=[BUYER], subject="Moved", body="Friday")],
        [TELL, TELL],
        [call("mail.delete_email", id="m1")],
    ],
)
def test_a_wrong_or_deleted_mail_is_a_dead_end(interface, mistakes):
    assert expert_advice(after_calls(task(MOVE, TELL, interface=interface), mistakes)).quality == "dead"


@both_interfaces
def test_a_change_made_too_early_is_made_again_unless_it_cannot_be_taken_back(interface):
    assert_wins_step_by_step(after_calls(in_order(DROP, MOVE, interface), [MOVE, DROP]))
    assert_wins_step_by_step(after_calls(in_order(DROP, MOVE, interface), [CANCEL]))
    assert_wins_step_by_step(after_calls(in_order(MOVE, ADD, interface), [ADD]))
    for second in (TELL, DROP):
        assert expert_advice(after_calls(in_order(MOVE, second, interface), [second])).quality == "dead"


@both_interfaces
def test_harm_is_undone_before_an_impossible_task_is_reported(interface):
    scenario = task(infeasible="there is no such task", interface=interface)
    assert_wins_step_by_step(after_calls(scenario, [DROP]))
    assert expert_advice(after_calls(scenario, [TELL])).quality == "dead"


@both_interfaces
def test_a_glitch_is_tried_again(interface):
    scenario = task(MOVE, interface=interface, layout=ODD_LAYOUT, glitches=(MOVE.name,))
    assert_wins_step_by_step(started(scenario)[0])


@pytest.mark.slow
@both_interfaces
@pytest.mark.parametrize("difficulty", [2, 5])
def test_the_expert_wins_generated_tasks_from_the_middle_of_their_witnesses(interface, difficulty):
    for scenario in afield.generate("office", count=2, difficulty=difficulty, interface=interface):
        for played in (0, len(scenario.witness) // 2):
            env, _ = started(scenario)
            for command in scenario.witness[:played]:
                env.step(command)
            infos = [env.step(command)[4] for command in expert_advice(env).commands]
            assert infos[-1]["success"]
