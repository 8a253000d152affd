"""What an agent in VirtualHome is shown, offered and told, and how its plans are scored."""

import pytest
from flats import FETCH_MILK, KITCHEN, ME, loaded, milk_task, playing, record, task

import afield
from support import flat, refused

TO_KITCHEN = f"[WALK] <kitchen> ({KITCHEN})"


def test_the_first_observation_has_the_description_and_every_condition():
    scenario = task((22, "ON"), (1000, "ON", 11), actions=["GRAB", "WASH|RINSE"])
    assert playing(scenario)[1].endswith(
        "Your task is to: Tidy up. Do as I say. At the end: <television> (22) is ON; "
        "<milk> (1000) ON <table> (11). On the way, use [GRAB], and then [WASH] or [RINSE]."
    )


@pytest.mark.parametrize("view", ["text", "facts"])
def test_the_agent_sees_its_room_less_what_is_shut_away(view):
    walk, to_freezer, open_it = {
        "text": [TO_KITCHEN, *FETCH_MILK[:2]],
        "facts": ["(walk kitchen-1)", "(walk freezer-12)", "(open freezer-12)"],
    }[view]

    def shown(*commands):
        _, observation, info = playing(task((22, "ON")), *commands, view=view)
        return observation + " ".join(info["admissible_commands"])

    assert "novel" in shown() and "cup" not in shown()
    assert "cup" in shown(walk) and "novel" not in shown(walk)
    assert "milk" not in shown(walk) + shown(walk, to_freezer)
    assert "milk" in shown(walk, to_freezer, open_it)


def test_moving_a_hidden_thing_changes_nothing_that_is_shown():
    moved = record((22, "ON"))
    for edge in moved["init_graph"]["edges"]:
        for end, other in (("from_id", "to_id"), ("to_id", "from_id")):
            if (edge[end], edge[other]) == (1000, 12):
                edge[other] = 13
    for commands in ([], [TO_KITCHEN], [FETCH_MILK[0]]):
        first, second = [playing(one, *commands)[1:] for one in loaded(record((22, "ON")), moved)]
        assert first == second


def test_a_carried_thing_is_seen_where_it_was_put_though_its_edge_is_a_room_behind():
    carry = ["[WALK] <novel> (1006)", "[GRAB] <novel> (1006)", "[WALK] <table> (11)"]
    env, _, _ = playing(milk_task(), *carry, "[PUTBACK] <novel> (1006) <table> (11)")
    assert "novel" not in env.step("[WALK] <bedroom> (2)")[0]
    assert "<novel> (1006): ON <table> (11)" in env.step(TO_KITCHEN)[0]


def test_full_observability_gives_the_whole_graph():
    _, observation, info = playing(milk_task(), observability="full")
    assert "<milk> (1000); properties: DRINKABLE GRABBABLE POURABLE; INSIDE: 1 12; CLOSE: 12\n" in observation
    assert "<floor> (10)" in observation
    assert "[WALK] <milk> (1000)" in info["admissible_commands"]
    assert "(inside milk-1000 freezer-12)" in playing(milk_task(), observability="full", view="facts")[1]
    with refused("observability"):
        playing(milk_task(), observability="some")


@pytest.mark.parametrize("line", ["[WALK] <bed> (1.20)", " [walk]<Bed>(20) [3]\n", "[WALK] <sofa> (20)"])
def test_a_line_is_read_by_its_id(line):
    assert playing(milk_task(), line)[1].startswith("You walk to <bed> (20).")


@pytest.mark.parametrize(
    ("line", "refusal"),
    [
        ("[GRAB] <cup> (1001)", "missing_step: You are not near <cup> (1001)."),
        ("[GRAB] <novel> (1006)", "wrong_order: You are not near <novel> (1006)."),
        ("[GRAB] <bed> (20)", "affordance: <bed> (20) cannot be picked up."),
        ("[STANDUP]", "additional_step: You are standing already."),
        ("[GRAB] <cup> (77)", "unseen: There is no node with the id 77."),
        ("[GRABB] <cup> (1001)", "hallucination: There is no action [GRABB]; did you mean 'GRAB'?"),
        ("[PUTIN] <cup> (1001)", "argument_number: [PUTIN] takes two objects, not 1."),
        ("[GRAB] cup", "parsing: 'cup' is not a <name> with its (id). Write a line such as"),
    ],
)
def test_a_refusal_has_eais_kind_and_a_plain_reason(line, refusal):
    env, _, _ = playing(milk_task(), "[WALK] <novel> (1006)", "[WALK] <television> (22)")
    assert env.step(line)[4]["refusal"].startswith(refusal)


def test_only_done_ends_the_episode_and_every_edge_goal_counts():
    env, _, info = playing(milk_task(), *FETCH_MILK)
    assert not info["success"]
    assert env.step("DONE")[1:3] == (1, True)

    both = task((1000, "ON", 11), (1006, "ON", 11))
    _, reward, terminated, _, info = playing(both, *FETCH_MILK)[0].step("done")
    assert (reward, terminated, info["success"], info["progress"]) == (0, True, False, 0.5)
    assert both.tags["scored"] == "no"


def test_action_goals_count_only_in_order():
    scenario = task(actions=["GRAB", "TOUCH|PUSH"])
    walk, grab, push = "[WALK] <novel> (1006)", "[GRAB] <novel> (1006)", "[PUSH] <bed> (20)"
    assert afield.score_plan(scenario, [walk, grab, push]).success
    assert afield.score_plan(scenario, [walk, push, grab]).goals.actions == (1, 2)


def test_a_plan_skips_additional_steps_and_is_judged_where_it_stops():
    score = afield.score_plan(milk_task(), ["[STANDUP]", *FETCH_MILK, "[READ] <novel> (1006)", "[SLEEP]"])
    assert (score.success, score.executable) == (True, False)
    assert [error[:2] for error in score.errors] == [(0, "additional_step"), (6, "missing_step")]


def test_a_plan_with_a_line_that_cannot_be_read_is_not_run():
    score = afield.score_plan(milk_task(), [*FETCH_MILK, "[FLY]"])
    assert (score.success, score.executable, score.errors[0].kind) == (False, False, "hallucination")
    assert not playing(task((22, "OFF")), "[FLY]\ndone")[2]["success"]


def test_a_models_answer_in_eais_json_is_a_plan():
    answer = """```json
    {"WALK": ["freezer", "12"], "OPEN": ["freezer", 12], "GRAB": ["milk", "1000"],
     "WALK": ["table", "11"], "PUTBACK": ["milk", "1000", "table", "11"]}```"""
    assert afield.score_plan(milk_task(), answer).success
    assert afield.score_plan(milk_task(), '{"WALK": ["freezer"]}').errors[0].kind == "parsing"


def test_totals_count_a_task_without_a_plan_as_failed():
    tasks = loaded(record((1000, "ON", 11)), record((22, "ON"), id="2_1"))
    totals = afield.score_plans(tasks, {"1_1": "\n".join(FETCH_MILK)})
    assert (totals.tasks, totals.successes, totals.executable, totals.errors) == (2, 1, 1, {"parsing": 1})
    with refused("such as '1_1'"):
        afield.score_plans(tasks, {"other": FETCH_MILK})
    with refused("household world"):
        afield.score_plan(flat(), FETCH_MILK)


def test_a_whole_plan_is_one_command_and_each_line_is_a_step():
    plan = "\n".join([*FETCH_MILK, "done"])
    env, _, info = playing(milk_task(), plan)
    assert (info["success"], env.moves_made) == (True, 6)
    assert "steps for only 4" in playing(milk_task(), max_steps=5)[0].step(plan)[4]["refusal"]


def test_a_goal_that_names_no_node_of_the_graph_is_refused():
    with refused("the goal names the node 77"):
        task((ME, "CLOSE", 77))
