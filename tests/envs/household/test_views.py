import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.household.packing import known_kinds
from afield.scenarios.household.catalogue import built_in_catalogue
from support import HOUSEHOLD, data, flat, refused, started


def test_the_text_of_a_short_episode():
    env = started(flat())
    assert env.reset()[0] == (
        "You are in kitchen 1. Around you, you see countertop 1, cabinet 1, cabinet 2, fridge 1, "
        "microwave 1 and sinkbasin 1. Ways out: door 1 to office 1 (closed).\n\n"
        "Your task is to: put a hot apple on a desk."
    )
    for command, reply in [
        ("go to fridge 1", "You go to fridge 1. It is closed."),
        ("open fridge 1", "You open fridge 1. It is open. Inside you see apple 1 (cold)."),
        ("take apple 1 from fridge 1", "You take apple 1 from fridge 1."),
        ("inventory", "You are holding apple 1 (cold)."),
        ("go to door 1", "You go to door 1. It is closed."),
        ("open door 1", "You open door 1. It is open, and leads to office 1."),
        (
            "go to office 1",
            "You are in office 1. Around you, you see desk 1. Ways out: door 1 to kitchen 1 (open).",
        ),
        ("go to desk 1", "You go to desk 1. There you see nothing."),
    ]:
        assert env.step(command)[0] == reply


def test_an_instruction_is_never_read_as_a_template():
    assert started(flat(instruction="{room} {0} %s")).reset()[0].endswith("to: {room} {0} %s")


def test_facts_are_those_in_sight():
    facts = started(flat(), "(go fridge-1)", view="facts").step("(OPEN Fridge-1)")[0].splitlines()
    assert {"(near fridge-1)", "(inside apple-1 fridge-1)", "(is-cold apple-1)", "(closed door-1)"} < set(
        facts
    )
    assert not [fact for fact in facts if "mug" in fact or "desk-1" in fact or "(closed cabinet" in fact]
    assert facts[-1].startswith("(:goal")


def test_tensor_tables_and_actions_are_laid_out_as_documented():
    env, kind = started(flat(), view="tensor"), known_kinds()
    go, here, touch = 8, 8 + 2 * 56, 8 + 2 * 56 + 8 * 8
    env.step(go + 3)
    observation = env.step(here)[0]
    assert observation["places"][2:8].tolist() == [
        *([kind["cabinet"], 1], [kind["fridge"], 3], [kind["microwave"], 1], [kind["sinkbasin"], 1]),
        *([kind["office"], 6], [0, 0]),
    ]
    assert observation["here"][0].tolist() == [kind["fridge"], 3]
    assert observation["objects"][:2].tolist() == [[kind["apple"], 2, 0], [0, 0, 0]]
    assert observation["goal"][0].tolist() == [kind["apple"], 1, 1, 2, kind["desk"], 0]
    assert env.step(touch)[0]["agent"].tolist() == [kind["kitchen"], kind["apple"], 2]
    assert env.action_space.n == touch + 4 * 40


@pytest.mark.parametrize("preset", [None, "alfworld"])
def test_every_step_of_a_witness_is_some_unmasked_action(preset):
    words, numbers = gym.make(HOUSEHOLD).unwrapped, gym.make(HOUSEHOLD, view="tensor").unwrapped
    for scenario in afield.generate("household", count=30, preset=preset):
        words.reset(options={"scenario": scenario})
        _, info = numbers.reset(options={"scenario": scenario})
        for command in scenario.witness:
            words.step(command)
            before = numbers.snapshot()
            for action in np.flatnonzero(info["action_mask"]):
                numbers.restore(before)
                *_, after = numbers.step(action)
                if numbers.state_key() == words.state_key():
                    break
            assert numbers.state_key() == words.state_key(), command
            info = after
        assert info["success"]


def test_a_room_too_large_for_the_spaces_is_refused_unless_it_was_there_from_the_start():
    shelves = [{"name": f"shelf {number}", "room": "office 1"} for number in range(70)]
    large = flat(receptacles=[*flat().to_dict()["receptacles"], *shelves])
    with refused("needs 72 rows of 'places'"):
        gym.make(HOUSEHOLD, view="tensor").reset(options={"scenario": large})
    assert started(large, view="tensor").observation_space["places"].shape == (72, 2)
    assert gym.make(HOUSEHOLD).reset(options={"scenario": large})[0].startswith("You are in kitchen 1")


def test_alfworlds_games_have_the_same_spaces_as_generated_ones():
    games = gym.make(HOUSEHOLD, view="tensor", scenarios=afield.load_scenarios(data("alfworld/valid_train")))
    ours = gym.make(HOUSEHOLD, view="tensor", preset="alfworld")
    assert (games.observation_space, games.action_space) == (ours.observation_space, ours.action_space)


@pytest.mark.parametrize("preset", [None, "alfworld"])
def test_every_kind_in_a_catalogue_has_a_number_of_its_own(preset):
    parts = built_in_catalogue(preset)
    assert {*parts.rooms, *parts.receptacles, *parts.items} <= known_kinds().keys()
