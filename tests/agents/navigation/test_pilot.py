from collections import deque

import gymnasium as gym
import numpy as np
import pytest

import afield
from support import NAVIGATION, level


def breadth_first(scenario):
    """The fewest steps to a win, by trying every action in every state of the environment itself."""
    env = gym.make(NAVIGATION, view="tensor", scenarios=[scenario]).unwrapped
    _, info = env.reset()
    queue, met = deque([(env.snapshot(), info["action_mask"], 1)]), {env.state_key()}
    while queue:
        saved, mask, steps = queue.popleft()
        for action in np.flatnonzero(mask[:6]):
            env.restore(saved)
            *_, ended, _, info = env.step(action)
            if info["success"]:
                return steps
            if not ended and (key := env.state_key()) not in met:
                met.add(key)
                queue.append((env.snapshot(), info["action_mask"], steps + 1))
    return None


def assert_shortest(scenario):
    (trace,) = afield.run("oracle", [scenario]).traces
    assert (trace.success, len(trace.steps), trace.steps[0].notes["quality"]) == (
        True,
        breadth_first(scenario),
        "exact",
    )


@pytest.mark.parametrize(
    "parameters",
    [
        {"places": place, "size": 13, "locks": 0, "clutter": 0}
        for place in ("rooms", "maze", "flat", "cave", "streets")
    ]
    + [{"places": "rooms", "size": 9, "locks": 1, "clutter": 0}, {"places": "maze", "size": 7, "clutter": 1}],
)
def test_the_oracle_reaches_a_place_in_the_fewest_steps(parameters):
    for scenario in afield.generate("navigation", count=4, tasks="reach", **parameters):
        assert_shortest(scenario)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["DoorKey-6x6", "LavaCrossingS9N2", "MultiRoom-N4-S5", "FourRooms"])
def test_the_oracle_is_shortest_in_minigrids_levels(name):
    for seed in range(3):
        assert_shortest(afield.from_minigrid(level(f"MiniGrid-{name}-v0", seed)))


@pytest.mark.parametrize("agent", ["planner", "oracle"])
def test_what_blocks_a_door_is_moved(agent):
    blocked = afield.from_ascii("#########\n#>..#...#\n#..BL..G#\n#K..#...#\n#########")
    assert afield.run(agent, [blocked]).success_rate == 1
    assert_shortest(blocked)


def test_a_grid_of_256_by_256_works():
    (huge,) = afield.generate("navigation", "environment", places="maze", size=256, tasks="reach")
    (trace,) = afield.run("oracle", [huge]).traces
    assert trace.success and len(trace.steps) <= len(huge.witness)
    assert trace.fork(5, "rgb_array").render().shape[0] < 1200


def test_the_planner_wins_generated_grids_that_chance_does_not():
    grids = afield.generate("navigation", "validation", 60, seed=1)
    assert afield.run("oracle", grids).success_rate == 1
    assert afield.run("planner", grids).success_rate > 0.95
    assert afield.run("random", grids).success_rate < 0.15


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name", ["BabyAI-BossLevel-v0", "MiniGrid-ObstructedMaze-2Dlhb-v1", "BabyAI-PutNextS6N3Carrying-v1"]
)
def test_the_planner_wins_imported_levels(name):
    run = afield.run("planner", [afield.from_minigrid(level(name, seed)) for seed in range(10)])
    assert run.success_rate >= 0.9 and not run.summary()["errors"]


def test_the_oracle_does_not_shuffle_a_thing_about_to_save_a_walk_on_paper():
    art = """
        #########
        #.......#
        #.X.....#
        #.......#
        #L#######
        #.......#
        #D#######
        #.......#
        #.K...B.#
        #.>.....#
        #########
        mission: put the ball next to the box
    """
    assert afield.run("oracle", [afield.from_ascii(art)]).success_rate == 1
