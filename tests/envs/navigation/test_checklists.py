"""The judge of composed tasks, and the commands that name things, in grids typed by hand."""

import gymnasium as gym
import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.envs.navigation.abridging import abridged
from support import NAVIGATION, refused

FLAT = afield.from_ascii("""
    ###########
    #>K..#..s.#
    #....L....#
    #B..X#....#
    ##L########
    #...#######
    ###########
    s = sofa
    mission: go to the sofa
""")
INDEX = {thing.kind: index for index, thing in enumerate(FLAT.things)}
OPEN_BOX = {"step": 1, "verb": "open", "thing": INDEX["box"]}
PUT_BALL = {"step": 2, "verb": "put", "thing": INDEX["ball"], "beside": INDEX["sofa"]}
TASK = FLAT.model_copy(
    update={
        "stages": (),
        "checklist": {"items": [OPEN_BOX, PUT_BALL], "revision": "Move the ball too."},
        "signs": [{"at": FLAT.things[INDEX["sofa"]].at, "text": "Rule 1"}],
    }
)
UNLOCK = ["pick up the yellow key", "go to the door at 4 ahead, 1 right", "open the door", "go forward"]
TO_THE_BOX = ["go to the box"]
FETCH_BALL = ["turn right", "go to the ball", "take the blue ball"]


def play(scenario, commands):
    env = gym.make(NAVIGATION, scenarios=[scenario]).unwrapped
    env.reset()
    return env, [env.step(command) for command in commands]


def test_steps_done_in_order_win_and_the_user_speaks_after_the_first():
    commands = [*UNLOCK, *TO_THE_BOX, "open the box", *FETCH_BALL, "put the ball next to the sofa"]
    _, results = play(TASK, commands)
    assert not any(info["refusal"] for *_, info in results)
    assert ["The user says" in observation for observation, *_ in results].index(True) == 5
    assert [reward for _, reward, *_ in results] == [0] * 9 + [1] and results[5][4]["progress"] == 0.5


@pytest.mark.parametrize(
    "commands",
    [
        FETCH_BALL,
        [*TO_THE_BOX, "pick up"],
        [*TO_THE_BOX, "toggle", "turn right", *FETCH_BALL, "drop"],
        [*UNLOCK, *TO_THE_BOX, "toggle", *FETCH_BALL, "put it next to the door"],
    ],
)
def test_a_deed_out_of_turn_or_in_the_wrong_place_loses_at_once(commands):
    env, results = play(TASK, commands)
    assert [terminated for _, _, terminated, *_ in results] == [False] * (len(commands) - 1) + [True]
    assert not results[-1][4]["success"] and "not what the task asked for" in results[-1][0]
    assert expert_advice(env).quality == "dead"


def test_a_key_opens_one_door_and_the_wrong_door_is_a_dead_end():
    env, results = play(TASK, ["pick up", "turn right", "go to the door at 3 ahead, 1 left", "toggle"])
    assert results[-1][0].startswith("The key stays in the lock.") and "carry nothing" in results[-1][0]
    assert expert_advice(env).quality == "dead"
    assert expert_advice(play(TASK, UNLOCK)[0]).quality == "bound"
    assert "carry a yellow key" in play(FLAT, UNLOCK)[1][-1][0]


def test_things_of_one_name_are_told_apart_by_their_positions():
    env, (_, refusal, walk) = play(TASK, ["turn right", "go to the door", "go to 0 east, 1 south"])
    assert (
        refusal[0] == "Say which you mean: yellow door at 4 east, 1 south or yellow door at 1 east, 3 south."
    )
    assert "You are at 0 east, 1 south." in walk[0]
    assert not env.step("go to the yellow door at 1 east, 3 south")[4]["refusal"]


def test_a_sign_on_furniture_is_read_by_facing_it():
    _, (*_, afar, near) = play(TASK, [*UNLOCK, "go to the sofa"])
    assert "The sofa has a sign on it." in afar[0] and "Rule 1" not in afar[0]
    assert 'The sign on the sofa says: "Rule 1"' in near[0]


def test_a_snapshot_keeps_what_is_done():
    env, _ = play(TASK, [*UNLOCK, *TO_THE_BOX, "toggle"])
    other, _ = play(TASK, [])
    other.restore(env.snapshot())
    assert [other.step(command) for command in [*FETCH_BALL, "put it beside the sofa"]][-1][4]["success"]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (OPEN_BOX | {"thing": INDEX["ball"]}, "is no box"),
        (PUT_BALL | {"beside": 99}, "no piece of furniture"),
        (PUT_BALL | {"beside": None}, "needs a `beside`"),
    ],
)
def test_a_checklist_about_the_wrong_things_is_refused(item, message):
    with refused(message):
        TASK.model_copy(update={"checklist": {"items": [item]}})


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        (["Pick up the yellow key."], ["pick up"]),
        (["Action 1: pick the key up", "drop the key"], ["pick up", "drop"]),
        (["take key", "put the yellow key down"], ["pick up", "drop"]),
        (["pick up the key at 1 east, 0 north"], ["pick up"]),
        (["pick up", "go forward 9"], ["pick up", *["go forward"] * 3]),
        (
            ["pick up", "go to 2 ahead, 1 right"],
            ["pick up", "go forward", "go forward", "turn right", "go forward"],
        ),
        (["pick up", "go to 2 east, 0 north"], ["pick up", "go forward", "go forward"]),
        ([*UNLOCK[:3], "close the yellow door"], [*UNLOCK[:2], "toggle", "toggle"]),
    ],
)
def test_a_command_that_names_a_thing_makes_the_same_moves(said, meant):
    (env, results), (other, _) = play(FLAT, said), play(FLAT, meant)
    assert not any(info["refusal"] for *_, info in results)
    assert (env.snapshot().state, env.moves_made) == (other.snapshot().state, other.moves_made)


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        (["pick up the grey key"], "There is no grey key right in front of you."),
        (["open the door"], "There is no door right in front of you."),
        (["pick up", "drop the ball"], "You are carrying no ball."),
        (["pick up", "put it next to the sofa"], "You have seen no sofa."),
        (["go to 110 behind, 7 left"], "You have not seen that cell."),
        (["take the key at 2 east"], "That cell is not right in front of you."),
        (["go to 9 ahead"], "You have not seen that cell."),
        (["go to the ball at 1 ahead"], "There is no ball there."),
        ([*UNLOCK[:3], "open the door"], "The door is open already."),
    ],
)
def test_a_thing_that_is_not_at_hand_is_refused(commands, reason):
    assert play(FLAT, commands)[1][-1][4]["refusal"] == reason


def test_the_facts_show_ambiguity_only_as_two_things_that_fit():
    clear = afield.from_ascii(">.B.r\nr = red ball\nmission: pick up a red ball")
    unclear = clear.model_copy(update={"clarification": "a red ball", "in_doubt": ["ball"]})
    env = gym.make(NAVIGATION, view="facts", scenarios=[unclear])
    before = env.reset()[0]
    assert "(unclear)" not in before
    assert (before.count("(wants-pick"), env.step("(ask)")[0].count("(wants-pick")) == (2, 1)


def test_an_imported_level_has_none_of_these_commands():
    level = FLAT.model_copy(update={"minigrid": True})
    for command in ("pick up the yellow key", "report_infeasible('no')"):
        assert play(level, [command])[1][0][0].startswith("That is not a command.")


def test_single_moves_are_abridged_to_the_same_walk_past_a_glitch():
    moves = ["pick up", *["go forward"] * 4, "turn right", "go forward"]
    glitchy = FLAT.model_copy(update={"glitch": (3, 1)})
    shorter = abridged(glitchy, moves)
    assert len(shorter) == 3
    assert play(glitchy, shorter)[0].snapshot().state == play(glitchy, moves)[0].snapshot().state
