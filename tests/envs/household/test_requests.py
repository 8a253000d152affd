import pytest

from support import flat, refused, started

DELIVERIES = [
    {"item": "mug 2", "place": "cabinet 1"},
    {"item": "tomato 1", "place": "sinkbasin 1", "states": ["clean"], "stage": 1},
]
REQUEST = {"deliveries": DELIVERIES, "keep_shut": ["cabinet 2"], "revision": "Wash the tomato too."}
LABELS = {"mug 2": "red tag: the cook's, 300 g, 9 cm wide, $25"}
MUG_AWAY = ["go to countertop 1", "take mug 2", "go to cabinet 1", "open cabinet 1", "put mug 2"]
TOMATO_TO_SINK = ["go to countertop 1", "take tomato 1", "go to sinkbasin 1"]
REPORT = "report_infeasible('it is stuck')"


def home(**changes):
    return flat(**{"request": REQUEST, "labels": LABELS} | changes)


@pytest.mark.parametrize(
    ("commands", "damage"),
    [
        (["go to countertop 1", "take mug 1", *MUG_AWAY[2:4], "put mug 1"], "mug 1 was not to be moved"),
        ([*MUG_AWAY[:2], "go to sinkbasin 1", "put mug 2"], "mug 2 was not to be moved to sinkbasin 1"),
        (["go to countertop 1", "use desklamp 1"], "desklamp 1 was not to be changed"),
        ([*MUG_AWAY, *TOMATO_TO_SINK[:2], "go to microwave 1", "heat tomato 1"], "tomato 1 was not to be"),
        (["go to cabinet 2", "open cabinet 2"], "cabinet 2 was to stay shut"),
        ([*TOMATO_TO_SINK, "clean tomato 1"], "an earlier job was to be finished"),
        ([*TOMATO_TO_SINK, "put tomato 1"], "an earlier job was to be finished"),
    ],
)
def test_damage_loses_at_once_and_says_why(commands, damage):
    reply, reward, terminated, _, info = started(home(), *commands[:-1]).step(commands[-1])
    assert (reward, terminated, info["success"]) == (0, True, False) and damage in reply


def test_looking_about_and_putting_things_back_do_no_harm():
    harmless = ["go to countertop 1", "take knife 1", "put knife 1", "go to fridge 1", "open fridge 1"]
    env = started(home(), *harmless, *MUG_AWAY, *TOMATO_TO_SINK)
    unwashed = env.step("put tomato 1")
    assert not unwashed[2] and unwashed[4]["progress"] == 0.5
    assert [env.step(c)[1] for c in ("take tomato 1", "clean tomato 1", "put tomato 1")] == [0, 0, 1]


def test_a_thing_may_be_put_in_the_appliance_that_is_to_treat_it():
    request = {"deliveries": [{"item": "tomato 1", "place": "desk 1", "states": ["clean"]}]}
    assert not started(home(request=request), *TOMATO_TO_SINK).step("put tomato 1")[2]


def test_meeting_the_plain_goal_wins_nothing():
    env = started(home(goal=[{"kind": "mug", "held": True}]), "go to countertop 1")
    assert env.step("take mug 1")[1:3] == (0, False)


def test_the_revision_comes_once_the_first_job_is_done_and_can_be_asked_for_again():
    env = started(home(), *MUG_AWAY[:-1])
    replies = [env.step(command)[0] for command in ("ask", MUG_AWAY[-1], "look", "ask")]
    assert ["Wash the tomato too." in reply for reply in replies] == [False, True, False, True]


def test_a_label_is_shown_with_its_item_and_may_be_copied_into_a_command():
    env = started(home())
    assert f"mug 1, mug 2 [{LABELS['mug 2']}], knife 1" in env.step("go to countertop 1")[0]
    assert env.step(f"take mug 2 [{LABELS['mug 2']}] from countertop 1")[0].startswith("You take mug 2")


def test_the_facts_view_gives_the_words_and_not_the_answer():
    env = started(home(notes={"countertop 1": "Mind\nthe mugs."}), view="facts")
    seen = env.step("(go countertop-1)")[0]
    assert ":goal" not in seen and f"; mug 2: {LABELS['mug 2']}\n; note: Mind the mugs.\n; task: put" in seen
    assert env.step("(use desklamp-1)")[1:3] == (0, True)


def test_an_impossible_request_is_won_only_by_a_report_even_after_work_that_was_asked_for():
    env = started(home(infeasible="no such mug"), *MUG_AWAY, *TOMATO_TO_SINK, "clean tomato 1")
    assert env.step("put tomato 1")[1:3] == (0, False)
    assert env.step(REPORT)[1:3] == (1, True)
    assert started(home()).step(REPORT)[1:3] == (0, True)


def test_alfworlds_wording_has_no_report():
    game = flat(
        wording="alfworld",
        rooms=["kitchen 1"],
        doors=[],
        receptacles=flat().receptacles[:-1],
        goal=[{"kind": "mug", "held": True}],
    )
    assert started(game).step(REPORT)[:3] == ("Nothing happens.", 0, False)


def test_a_request_has_no_tensors_and_no_pddl():
    with refused("numbered actions cannot express"):
        started(home(), view="tensor")
    with refused("has no PDDL"):
        home().to_pddl()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"deliveries": []}, "at least one delivery"),
        ({"deliveries": DELIVERIES * 2}, "two deliveries"),
        ({"deliveries": [{"item": "mug 3", "place": "desk 1"}]}, "no item 'mug 3'"),
        ({"deliveries": [{"item": "mug 1", "place": "door 1"}]}, "no receptacle 'door 1'"),
        ({"deliveries": [{"item": "mug 1", "place": "desk 1", "states": ["wet"]}]}, "no state 'wet'"),
        ({"keep_shut": ["desk 1"]}, "no closed receptacle 'desk 1'"),
    ],
)
def test_a_request_that_makes_no_sense_is_refused(changes, message):
    with refused(message):
        home(request=REQUEST | changes)
