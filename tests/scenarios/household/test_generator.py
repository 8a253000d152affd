import os
import re
import runpy
import subprocess
import sys
from functools import cache

import gymnasium as gym
import pytest

import afield
from afield.envs.household.scenario import word_of
from afield.scenarios.household.catalogue import built_in_catalogue
from support import HOUSEHOLD, ROOT, data, refused

SPLITS, PRESETS = ["train", "validation", "environment"], [None, "alfworld"]


@cache
def sample(split, preset=None, **parameters):
    return afield.generate("household", split, 600, preset=preset, **parameters)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.slow
def test_every_witness_wins_within_the_limit_and_not_before_its_last_step(split, preset):
    env = gym.make(HOUSEHOLD, view="text")
    for scenario in sample(split, preset):
        assert env.reset(options={"scenario": scenario})[1]["progress"] < 1
        results = [env.step(command) for command in scenario.witness]
        assert [result[2] for result in results] == [False] * (len(results) - 1) + [True]
        assert not any(result[3] or result[4]["refusal"] for result in results)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("layouts", [20, None])
@pytest.mark.slow
def test_splits_are_disjoint_by_content(preset, layouts):
    train, validation, environment = (sample(split, preset, layouts=layouts) for split in SPLITS)
    assert not {s.layout_id for s in environment} & {s.layout_id for s in train + validation}
    assert not {(s.layout_id, s.goal) for s in validation} & {(s.layout_id, s.goal) for s in train}
    if layouts:
        assert {s.layout_id for s in validation} <= {s.layout_id for s in train}
    assert len({s.layout_id for s in train}) in (range(15, 21) if layouts else range(400, 601))


@pytest.mark.slow
def test_homes_are_varied_and_nothing_held_out_is_in_them():
    homes, aside = (
        [scenario for split in SPLITS for scenario in sample(split)],
        built_in_catalogue(None).held_out,
    )
    rooms = {word_of(room) for home in homes for room in home.rooms}
    receptacles = {one.kind for home in homes for one in home.receptacles}
    items = {item.kind for home in homes for item in home.items}
    assert rooms > {"kitchen", "livingroom", "bedroom", "bathroom", "office"}
    assert len(receptacles) >= 25 and len(items) >= 80
    assert {len(home.rooms) for home in homes} == {1, 2, 3, 4, 5}
    assert len({home.tags["task"] for home in homes}) == 10

    assert not aside.tasks & {home.tags["task"] for home in homes}
    assert not any(part.count > 2 or len(part.states) > 1 for home in homes for part in home.goal)
    for room in map(built_in_catalogue(None).rooms.get, aside.rooms):
        assert not {*room.furniture, *room.items} & (receptacles | items)
    for home in homes:
        assert home.goal[0].kind not in aside.pairs.get(home.tags["task"], ())


def test_no_built_in_agent_knows_a_held_out_kind():
    known = "".join(
        path.read_text() for path in (ROOT / "agents").rglob("*.*") if path.suffix in (".toml", ".json")
    )
    for kind in built_in_catalogue(None).held_out.rooms:
        room = built_in_catalogue(None).rooms[kind]
        assert not {kind, *room.furniture, *room.items} & set(re.findall(r"\w+", known))


def test_the_preset_says_nothing_that_alfworlds_training_games_do_not():
    def words_and_sentences(scenarios):
        kinds = {thing.kind for s in scenarios for thing in (*s.receptacles, *s.items)}
        blank = re.compile(rf"\b({'|'.join(kinds)})\b")
        return kinds, {blank.sub("_", s.instruction) for s in scenarios}, {s.tags["task"] for s in scenarios}

    kinds, sentences, tasks = words_and_sentences(afield.load_scenarios(data("alfworld/valid_train")))
    ours = words_and_sentences(sample("train", "alfworld"))
    assert ours[0] <= kinds and ours[1:] == (sentences, tasks) and len(sentences) == 12
    assert {(len(s.rooms), s.max_steps, s.wording) for s in sample("train", "alfworld")} == {
        (1, 50, "alfworld")
    }


@pytest.mark.slow
def test_the_shipped_statistics_and_priors_are_what_the_script_makes_of_the_training_games():
    learn = runpy.run_path(str(ROOT / "scripts/learn_from_alfworld.py"))["learn"]
    for path, text in learn(data("alfworld/valid_train"), data("procthor_receptacles.json")).items():
        assert path.read_text() == text


def test_a_seed_gives_the_same_scenarios_in_any_process():
    code = (
        "import afield; print(*[s.id + s.witness[0] for s in afield.generate('household', 'validation', 60)])"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": "1"}, text=True
    )
    assert printed.strip() == " ".join(s.id + s.witness[0] for s in sample("validation")[:60])


def test_parameters_choose_size_and_task():
    homes = afield.generate("household", count=10, rooms=10, tasks="three_chores")
    assert {(len(home.rooms), len(home.goal)) for home in homes} == {(10, 3)}


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rooms": 11}, "less than or equal to 10"),
        ({"rooms": (3, 2)}, "the fewest and then the most"),
        ({"preset": "alfworld", "rooms": 2}, "has one room"),
        ({"preset": "alfred"}, "'alfworld'"),
        ({"tasks": "four_chores"}, "held out for the `task` split"),
        ({"tasks": "carry_to_room", "rooms": 1}, "no home of these parameters"),
        ({"count": 0}, "count must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_impossible_parameters_are_named(parameters, message):
    with refused(message):
        afield.generate("household", **parameters)
