import itertools
import random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import afield
from afield.envs.episode import Episode
from afield.envs.navigation.geometry import MARGIN
from afield.envs.navigation.unpacking import seen_cells
from afield.envs.view_names import VIEWS
from afield.planners.parser import read_task
from afield.planners.semantics import State
from afield.planners.task import format_fact
from support import NAVIGATION, refused, val_accepts

CORRIDOR = """
    #########
    #>.K#..B#
    #...L...#
    #b..#.~G#
    #########
    b = red ball
"""


def playing(art=CORRIDOR, *commands, **arguments):
    env = gym.make(NAVIGATION, scenarios=[afield.from_ascii(art)], **arguments).unwrapped
    env.reset()
    for command in commands:
        assert env.step(command)[4]["refusal"] == "", command
    return env


def test_the_text_says_what_is_in_sight():
    observation, info = playing().reset()
    assert observation == (
        "Each map looks ahead from you (^): # wall, . floor, ~ lava, o a thing, ? out of sight.\n"
        "Commands: turn left, turn right, go forward, pick up, drop, toggle, wait, "
        "or go to a thing that you have seen.\n\n"
        "You face east and carry nothing. You see a red ball at 0 ahead, 2 right; a yellow key at 2 ahead; "
        "a yellow door (locked) at 3 ahead, 1 right.\n"
        "???????\n???????\n???????\n??##o##\n??#o..#\n??#...#\n??#^.o#\n\n"
        "Your task is to: get to the green goal square"
    )
    landmarks = [f"go to the {name}" for name in ("red ball", "yellow door", "yellow key")]
    assert info["admissible_commands"] == ["ask", "go forward", *landmarks, "turn left", "turn right", "wait"]


def test_going_to_things_wins_and_each_move_costs_a_step():
    commands = [
        "Go to the key.",
        "pickup",
        "go to yellow door",
        "toggle",
        "forward",
        "go to the green goal square",
    ]
    # 1 forward, take, 2 + 3 to the door, toggle, 1 forward, then 3 forward, a turn and a step round the lava.
    assert [
        playing(CORRIDOR, *commands[:-1], max_steps=limit).step(commands[-1])[1:4] for limit in (12, 13, 14)
    ] == [
        (0, False, True),
        (1, True, True),
        (1, True, False),
    ]


@pytest.mark.parametrize(
    ("before", "command", "reason"),
    [
        ([], "go to the blue ball", "You have seen no blue ball."),
        ([], "go to the purple ball", "You have seen no purple ball."),
        (["go to door"], "toggle", "The door is locked."),
        (["go to door"], "go to door", "You are facing the yellow door already."),
        (
            ["go to key", "pick up", "go to door", "toggle"],
            "go to ball",
            "Say which you mean: red ball or blue ball.",
        ),
        ([], "drop", "You are carrying nothing."),
        ([], "fly", "That is not a command."),
    ],
)
def test_a_refusal_says_why(before, command, reason):
    assert playing(CORRIDOR, *before).step(command)[4]["refusal"].startswith(reason)


def test_lava_loses():
    assert playing("#####\n#>~G#\n#####").step("go forward")[1:3] == (0, True)


def test_the_mission_is_numbers_as_documented():
    env = playing(
        CORRIDOR + "mission: open a door after you put the red ball on your right next to a key",
        view="tensor",
    )
    assert env.reset()[0]["mission"].reshape(4, 8).tolist() == [
        [1, 4, 6, 1, 2, 5, 0, 0],
        [2, 3, 4, 0, 0, 0, 0, 0],
        *[[0] * 8] * 2,
    ]


def test_a_later_stage_counts_only_after_the_earlier_one():
    env = playing(CORRIDOR + "mission: go to the key, then go to the red ball")
    steps = [env.step(command) for command in ("go to red ball", "go to key", "go to red ball")]
    assert [(step[2], step[4]["progress"]) for step in steps] == [(False, 0), (False, 0.5), (True, 1)]


def walk(env, scenario, seed, steps=25):
    chance, results, actions = random.Random(seed), [env.reset(options={"scenario": scenario})], []
    while len(actions) < steps and not any(results[-1][2:4] if actions else ()):
        info = results[-1][-1]
        actions.append(chance.choice(info.get("admissible_commands") or np.flatnonzero(info["action_mask"])))
        results.append(env.step(actions[-1]))
    return actions, results


def test_the_cells_marked_as_seen_are_those_that_were_in_view():
    env = gym.make(NAVIGATION, view="tensor").unwrapped
    for seed, scenario in enumerate(afield.generate("navigation", count=10)):
        actions, _ = walk(env, scenario, seed, 60)
        env.reset(options={"scenario": scenario})
        expected = set()
        for action in [6, *actions]:
            image = env.step(action)[0]["image"]
            arrays = Episode.restored(env.snapshot()).arrays
            position, forward = (
                complex(*arrays.agent[["x", "y"]].item()),
                1j ** arrays.agent["heading"].item(),
            )
            expected |= {
                position + forward * complex(6 - row, column - 3)
                for column, row in np.argwhere(image[..., 0])
            }
        assert {complex(x, y) for y, x in np.argwhere(seen_cells(arrays))} == expected


@pytest.mark.parametrize("view", VIEWS)
def test_what_was_never_seen_makes_no_difference(view):
    env, changed = gym.make(NAVIGATION, view=view).unwrapped, 0
    for seed, scenario in enumerate(afield.generate("navigation", count=12, tasks="reach")):
        actions, results = walk(env, scenario, seed, 12)
        seen = seen_cells(Episode.restored(env.snapshot()).arrays)[MARGIN:, MARGIN:]
        grid = [
            "".join(letter if seen[y, x] else "." for x, letter in enumerate(row))
            for y, row in enumerate(scenario.grid)
        ]
        things = [thing for thing in scenario.things if seen[thing.at[::-1]]]
        twin = scenario.model_copy(update={"grid": grid, "things": things[::-1]})
        again = [env.reset(options={"scenario": twin}), *map(env.step, actions)]
        for result in (results[-1], again[-1]):
            result[-1].pop("scenario_id", None)
        assert data_equivalence(results, again, exact=True)
        changed += len(things) < len(scenario.things)
    assert changed > 8


def test_the_facts_view_offers_the_domains_applicable_actions():
    env = gym.make(NAVIGATION, view="facts").unwrapped
    for seed, scenario in enumerate(
        afield.generate("navigation", count=6, size=11, clutter=3, tasks=["put_next", "reach"])
    ):
        for observation, *_, info in walk(env, scenario, seed, 8)[1]:
            *facts, goal = observation.splitlines()
            names = {name for fact in facts for name in fact.strip("()").split()[1:]} | {"clause0"}
            sorts = {"place": ("ground", "spot"), "clause": ("clause",), "kind": ("a-",)}
            typed = {
                n: next(
                    (s for s, heads in sorts.items() if n.startswith(heads)),
                    "thing" if "-" in n else "colour",
                )
                for n in names
            }
            objects = " ".join(f"{name} - {sort}" for name, sort in typed.items())
            task = read_task(
                afield.domain("navigation"),
                f"(define (problem p) (:objects {objects}) (:init {' '.join(facts)}) {goal})",
            )
            state = State(task, set(task.init))
            applicable = {
                format_fact((action.name, *values))
                for action in task.domain.actions.values()
                for values in itertools.product(*map(task.objects_of, action.parameters.values()))
                if state.holds(action.precondition, dict(zip(action.parameters, values, strict=True)))
            }
            assert set(info["admissible_commands"]) == applicable


def test_exported_missions_are_solved_and_accepted_by_val(tmp_path):
    grids = afield.generate("navigation", count=12)
    afield.save_pddl(grids, tmp_path)
    for grid in grids:
        files = tmp_path / "domain.pddl", tmp_path / f"{grid.id}.pddl"
        assert val_accepts(*files, afield.plan(*files, time_limit=None).actions, tmp_path)


def test_a_picture_shows_what_is_unseen_and_the_path():
    def frame(*commands):
        return (
            playing(CORRIDOR.replace(">", "^"), *commands, render_mode="rgb_array")
            .render()[:-100]
            .astype(int)
        )

    assert frame("left", "left", "left", "left").mean() > frame().mean()
    about_turn = ["left", "left"]
    assert not np.array_equal(frame(*about_turn, "forward", *about_turn, "forward"), frame(*about_turn * 2))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"start": (0, 0)}, "cannot stand"),
        ({"start": (-1, 99)}, "outside the grid"),
        ({"grid": ["###", "#"]}, "equally long"),
        ({"grid": ["#?#"]}, "expected a row of"),
        ({"things": [{"kind": "key", "at": (0, 0)}]}, "an empty cell to itself"),
        ({"things": [{"kind": "kee", "at": (2, 1)}]}, "did you mean 'key'"),
        ({"things": [{"kind": "key"}]}, "exactly one place"),
        ({"held": 9}, "exactly one place"),
        ({"things": [{"kind": "door"}], "held": 0}, "only a key, ball or box"),
        ({"stages": [[{"verb": "go", "what": {"kind": "sofa"}}]]}, "there is no sofa"),
        ({"stages": [[{"verb": "go", "what": {"things": [99]}}]]}, "there is no object"),
        ({"stages": [[{"verb": "open", "what": {"kind": "key"}}]]}, "cannot open a key"),
    ],
)
def test_a_faulty_scenario_never_reaches_a_kernel(changes, message):
    with refused(message):
        afield.from_ascii(CORRIDOR).model_copy(update=changes)


def surprising(view="text", **changes):
    scenario = afield.from_ascii("#######\n#>D.BG#\n#######\nmission: pick up a blue ball")
    env = gym.make(NAVIGATION, scenarios=[scenario.model_copy(update=changes)], view=view).unwrapped
    return env, env.reset()


@pytest.mark.parametrize(
    ("changes", "states"), [({"jammed": (2, 1)}, [1, 1, 1]), ({"glitch": (2, 1)}, [1, 0, 1])]
)
def test_a_failing_door_looks_like_any_other_until_it_is_tried(changes, states):
    for view in VIEWS:
        assert data_equivalence(surprising(view, **changes)[1], surprising(view)[1], exact=True)
    env, _ = surprising("tensor", **changes)
    results = [env.step(5) for _ in states]
    assert [(result[0]["image"][3, 5, 2], result[4]["refusal"]) for result in results] == [
        (s, "") for s in states
    ]
    assert surprising(**changes)[0].step("toggle")[0].startswith("Your move fails.\n")


def test_a_walk_stops_where_a_move_fails():
    env, _ = surprising(glitch=(3, 1))
    env.step("toggle")
    assert "a blue ball at 2 ahead" in env.step("go to the ball")[0]
    assert "a blue ball at 1 ahead" in env.step("go to the ball")[0]


def test_noise_leaves_out_a_quarter_of_what_is_two_or_more_ahead():
    field = afield.from_ascii("\n".join(["." * 7] * 3 + [">" + "." * 5 + "G"] + ["." * 7] * 3))
    env = gym.make(NAVIGATION, view="tensor").unwrapped
    scenarios = [field.model_copy(update={"noise": seed}) for seed in range(1, 101)]
    unseen = np.array([env.reset(options={"scenario": one})[0]["image"][..., 0] == 0 for one in scenarios])
    assert not unseen[:, :, 5:].any() and unseen[:, :, :5].mean() == pytest.approx(0.25, abs=0.03)


def test_a_sign_is_read_only_while_it_is_in_sight():
    env, (observation, _) = surprising(signs=[{"at": (3, 0), "text": "Turn back."}])
    assert "sign" not in observation and 'A sign says: "Turn back."' in env.step("toggle")[0]
    with refused("signs"):
        surprising(signs=[{"at": (3, 0), "text": "Two\nlines"}])


def test_the_user_answers_a_question_in_words_and_in_facts():
    assert surprising()[0].step("Ask: which one?")[0].startswith('The user says: "It is just as I said."')
    vague = {"instruction": "pick up that ball", "clarification": "a blue ball", "see_through": True}
    assert surprising(**vague)[0].step("ask")[0].startswith('The user says: "I mean a blue ball."')
    env, (before, _) = surprising("facts", **vague)
    after = env.step("(ask which ball)")[0]
    assert set(before.splitlines()) ^ set(after.splitlines()) == {
        "(unclear)",
        "(wants-pick clause0 blue-ball-3e0s)",
    }
    assert surprising(minigrid=True)[0].step("ask")[4]["refusal"]
