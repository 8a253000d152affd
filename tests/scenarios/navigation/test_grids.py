from functools import cache

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.navigation.mission_parser import parse_mission
from afield.envs.navigation.packing import pack
from support import NAVIGATION, refused

ART = "#######\n#>.K#.#\n#...L.#\n#~..#G#\n#######\n"


@cache
def sample(split, **parameters):
    return afield.generate("navigation", split, 150, **parameters)


@pytest.mark.parametrize("place", ["rooms", "maze", "flat", "cave", "streets"])
def test_every_witness_wins_and_every_instruction_says_its_mission(place):
    env = gym.make(NAVIGATION)
    split = "domain" if place in ("cave", "streets") else "environment"
    for scenario in afield.generate("navigation", split, 25, domains=place, size=(9, 18)):
        env.reset(options={"scenario": scenario})
        results = [env.step(command) for command in scenario.witness]
        assert [result[1] for result in results] == [0] * (len(results) - 1) + [1]
        said = scenario.model_copy(update={"stages": parse_mission(scenario.instruction)})
        assert np.array_equal(pack(said).targets, pack(scenario).targets)


def test_splits_are_disjoint_and_keep_indoors():
    train, validation, environment = (
        sample(split, layouts=10) for split in ("train", "validation", "environment")
    )
    assert len({s.layout_id for s in train + validation}) == 10
    assert len({s.layout_id for s in environment} - {s.layout_id for s in train + validation}) == 150
    assert not {(s.layout_id, s.stages) for s in train if s.stages} & {
        (s.layout_id, s.stages) for s in validation
    }
    assert {s.tags["domain"] for s in environment} == {"rooms", "maze", "flat"}
    assert len({s.tags["task"] for s in environment}) == 7


def test_parameters_set_size_rooms_locks_and_clutter():
    for grid in afield.generate("navigation", count=8, domains="rooms", size=20, rooms=7, locks=3, clutter=5):
        doors = [thing for thing in grid.things if thing.kind == "door"]
        assert (len(grid.grid), len(doors), sum(door.state == "locked" for door in doors)) == (20, 6, 3)
        assert len(grid.things) == 6 + 3 + 5


def test_a_layout_id_ignores_turning_and_mirroring_but_not_a_moved_wall():
    letters = np.array([list(row) for row in ART.split()])
    turned = [np.rot90(grid, turns) for grid in (letters, letters[::-1]) for turns in range(4)]
    assert len({afield.from_ascii("\n".join(map("".join, grid))).layout_id for grid in turned}) == 1
    assert afield.from_ascii(ART.replace("#...L", "#.#.L")).layout_id != afield.from_ascii(ART).layout_id


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            {"split": "environment", "count": 200, "domains": "maze", "size": 7, "clutter": 0},
            "too narrow for 200",
        ),
        ({"layouts": 500, "domains": "maze", "size": 7}, "only about"),
        ({"domains": "rooms", "size": 7, "rooms": 9}, "too small for so many rooms"),
        ({"domains": "maze", "tasks": "open"}, "no task 'open' in maze"),
        ({"size": 257}, "less than or equal to 256"),
    ],
)
def test_a_space_too_small_says_so(arguments, message):
    with refused(message):
        afield.generate("navigation", **arguments)


@pytest.mark.parametrize(
    "typed",
    [
        ART.lower(),
        "\ufeff; My level\r\n\r\n" + ART.replace("\n", "  \r\n"),
        "\n".join(f"\t{row}" for row in ART.replace(".", " ").splitlines()),
        ART.replace("K", "7").replace("L", "é") + "7: Yellow Key\né = locked yellow door",
    ],
)
def test_art_as_people_type_it_gives_the_same_scenario(tmp_path, typed):
    (tmp_path / "my level.TXT").write_bytes(typed.encode())
    assert afield.load_scenarios(tmp_path) == [afield.from_ascii(ART)]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (ART.replace("K", "Z"), "<grid>:2:4: unknown letter 'Z'"),
        ("My level\n" + ART, "<grid>:1:1: .*start a title"),
        (ART.replace("L.#", "L#"), "<grid>:3: this row has 6 cells"),
        (ART.replace(">", "."), "expected one agent"),
        (ART.replace("G", "."), "there is no goal"),
        (ART + "K = pink key", "colour: Input should be"),
        (ART + "mission: pick up the red key", "there is no red key"),
        (ART + "mission: dance", "cannot read 'dance'"),
        (ART + "mission: pick up the ball, then go to the goal", "can ask for nothing else"),
        ("#" * 513, "1 to 512 rows"),
    ],
)
def test_faulty_art_is_named(typed, message):
    with refused(message):
        afield.from_ascii(typed)
