import numpy as np
import pytest

from afield.envs.household.packing import known_kinds
from support import FLAT_PLAN, flat, refused, started

ASK, GO, HERE = 1, 8, 8 + 2 * 56
VAGUE = {
    "instruction": "put a hot apple in a certain place.",
    "clarification": {"answer": "put a hot apple on a desk.", "about": "place"},
}


def test_a_jammed_cabinet_looks_like_any_other_and_never_opens():
    env, usual = started(flat(broken=["cabinet 1"])), started(flat())
    assert env.step("go to cabinet 1") == usual.step("go to cabinet 1")
    for _ in range(3):
        reply, *_, info = env.step("open cabinet 1")
        assert (reply, info["refusal"]) == ("You pull at cabinet 1, but it does not open.", "")
    assert env.step("examine cabinet 1")[0].endswith("It is closed.")


def test_a_broken_appliance_opens_but_does_not_work():
    env = started(flat(broken=["microwave 1"]), *FLAT_PLAN[:5], *FLAT_PLAN[4:5])
    assert env.step("open microwave 1")[0].startswith("You open")
    assert env.step("inventory")[0] == "You are holding apple 1 (cold)."


@pytest.mark.parametrize(
    ("place", "step"), [("fridge 1", 1), ("microwave 1", 4), ("door 1", 6), ("desk 1", 9)]
)
def test_what_is_sticky_fails_once(place, step):
    env = started(flat(sticky=[place]), *FLAT_PLAN[:step])
    saved = env.snapshot()
    for _ in range(2):  # A snapshot knows that the failure is still to come.
        env.restore(saved)
        assert ", but " in env.step(FLAT_PLAN[step])[0]
        assert [env.step(command)[2] for command in FLAT_PLAN[step:]][-1]


def test_a_sticky_lid_fails_once_in_the_tensor_view_too():
    env = started(flat(sticky=["fridge 1"]), GO + 3, view="tensor")
    assert [env.step(HERE)[0]["here"][0, 1] for _ in range(2)] == [4, 3]


@pytest.mark.parametrize(
    ("view", "go", "examine"),
    [
        ("text", "go to countertop 1", "examine countertop 1"),
        ("facts", "(go countertop-1)", "(inspect countertop-1)"),
        ("tensor", GO, HERE + 2 * 8),
        ("pixels", GO, HERE + 2 * 8),
    ],
)
def test_an_overlooked_item_might_not_be_there_until_its_place_is_examined(view, go, examine):
    without = flat(items=[item for item in flat().items if item.name != "tomato 1"])
    hiding, lacking, showing = (
        started(s, view=view) for s in (flat(overlooked=["tomato 1"]), without, flat())
    )
    np.testing.assert_equal(hiding.step(go), lacking.step(go))
    showing.step(go)
    np.testing.assert_equal(hiding.step(examine), showing.step(examine))


def test_notes_are_shown_where_they_hang_and_stay_text():
    env = started(flat(notes={"kitchen 1": "Go {room}!", "fridge 1": "Take the mug."}))
    assert '(closed). A note here reads: "Go {room}!"\n\nYour task' in env.reset()[0]
    assert env.step("go to fridge 1")[0].endswith('It is closed. A note here reads: "Take the mug."')
    assert "note" not in env.step("go to cabinet 1")[0]


@pytest.mark.parametrize("question", ["ask", "Ask: where, and then what?", "ask " + "why " * 200])
def test_the_user_answers_any_question_whether_or_not_there_is_more_to_say(question):
    for scenario in (flat(), flat(**VAGUE)):
        env = started(scenario)
        assert "ask" in env.reset()[1]["admissible_commands"]
        assert env.step(question)[0] == "The user answers: put a hot apple on a desk."


WHICH_MUG = {
    "instruction": "put the mug on the desk.",
    "goal": [{"kind": "mug", "place": "desk"}],
    "clarification": {"answer": "put mug 2 on the desk.", "meant": "mug 2"},
}


@pytest.mark.parametrize(
    ("question", "is_answered"),
    [
        ("ask", False),
        ("(ask)", False),
        ("ask which desk?", False),
        ("ask where?", False),
        ("Ask: which of the mugs?", True),
    ],
)
def test_only_a_question_about_the_thing_in_doubt_gets_the_answer(question, is_answered):
    assert ("mug 2" in started(flat(**WHICH_MUG)).step(question)[0]) == is_answered


@pytest.mark.parametrize(("mug", "reward"), [("mug 1", 0), ("mug 2", 1)])
def test_only_the_thing_that_the_user_means_will_do(mug, reward):
    env = started(flat(**WHICH_MUG), "go to countertop 1", f"take {mug}", *FLAT_PLAN[5:9])
    assert env.step(f"put {mug}")[1] == reward


def test_facts_and_tensors_tell_which_thing_is_meant_once_asked():
    facts = started(flat(**WHICH_MUG), view="facts")
    assert "mug-2" not in facts.reset()[0] and "(= ?i1 mug-2)" in facts.step("(ask)")[0]
    tensors = started(flat(**WHICH_MUG), view="tensor")
    assert tensors.step(GO)[0]["goal"][0, 0] == 0
    seen = tensors.step(ASK)[0]
    assert np.flatnonzero(seen["objects"][:, 0] == seen["goal"][0, 0]).tolist() == [2]


def test_every_view_withholds_what_the_instruction_does_until_asked():
    facts = started(flat(**VAGUE), view="facts")
    assert "desk" not in facts.reset()[0] and "(place-kind ?p desk)" in facts.step("(ask where to)")[0]
    tensors = started(flat(**VAGUE), view="tensor")
    assert [tensors.step(action)[0]["goal"][0, 4] for action in (0, ASK)] == [0, known_kinds()["desk"]]
    vague, clear = (started(scenario, view="pixels") for scenario in (flat(**VAGUE), flat()))
    assert [np.array_equal(vague.step(action)[0], clear.step(action)[0]) for action in (0, ASK)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"broken": ["oven 1"]}, "no receptacle or door 'oven 1'"),
        ({"broken": ["desk 1"]}, "cannot be broken"),
        ({"broken": ["door 1"], "sticky": ["door 1"]}, "both broken and sticky"),
        ({"sticky": [f"desk {n}" for n in range(16)]}, "at most 15"),
        ({"overlooked": ["apple 2"]}, "no item 'apple 2'"),
        ({"notes": {"attic 1": "Hello"}}, "no room or receptacle 'attic 1'"),
        ({"clarification": {"answer": "That.", "condition": 1}}, "no condition 1"),
        ({"clarification": {"answer": "That.", "meant": "mug 1"}}, "no apple 'mug 1'"),
        ({"sticky": ["desk 1"], "reach_through": True}, "have no surprises"),
    ],
)
def test_a_surprise_that_makes_no_sense_is_refused(changes, message):
    with refused(message):
        flat(**changes)
