import os
from collections import Counter, deque
from random import Random

import gymnasium as gym
import pytest

import afield
from afield.agents.baselines import expert_advice
from afield.envs.navigation.moves import COMMANDS
from afield.envs.navigation.scenario import NavigationScenario
from afield.scenarios.splits import SPLITS
from support import NAVIGATION, level


def breadth_first(env, most_states=10**6):
    """The fewest steps to a win, by trying every action in every state of the environment itself."""
    queue, met = deque([(env.snapshot(), 1)]), {env.state_key()}
    while queue and len(met) < most_states:
        saved, steps = queue.popleft()
        for action in range(7):
            env.restore(saved)
            *_, ended, _, info = env.step(action)
            if info["success"]:
                return steps
            if not ended and (key := env.state_key()) not in met:
                met.add(key)
                queue.append((env.snapshot(), steps + 1))
    return "too many" if queue else None


def begun(scenario):
    env = gym.make(NAVIGATION, view="tensor", scenarios=[scenario]).unwrapped
    env.reset()
    return env


def tiny_grid(random):
    """Eight cells with anything in them, and any mission."""
    cells = [(x, y) for x in range(4) for y in range(2)]
    random.shuffle(cells)
    grid = [["."] * 4 for _ in range(2)]
    for x, y in cells[4 : 4 + random.randrange(3)]:
        grid[y][x] = random.choice("###~")
    things = [
        {"kind": kind, "colour": random.choice(["red", "blue"]), "at": at}
        | ({"state": random.choice(["open", "closed", "locked"])} if kind == "door" else {})
        for at in cells[1:4]
        for kind in [random.choice(["key", "key", "ball", "box", "door", "door", "sofa"])]
    ]
    if things[0]["kind"] == "box":
        things[0]["contains"] = 3
        things.append({"kind": "key", "colour": "red"})

    def clause():
        first, second = ({"kind": one["kind"], "colour": one["colour"]} for one in random.sample(things, 2))
        verb = random.choice(
            {"door": ["go", "open"], "sofa": ["go"]}.get(first["kind"], ["go", "pick", "put"])
        )
        return {"verb": verb, "what": first, "beside": second if verb == "put" else None}

    stages = [[clause() for _ in range(count)] for count in random.choice([(), (1,), (1,), (2,), (1, 1)])]
    if not stages:
        grid[cells[7][1]][cells[7][0]] = "G"
    shut = [one["at"] for one in things if one.get("state") == "closed"]
    return NavigationScenario(
        instruction="",
        max_steps=1000,
        grid=["".join(row) for row in grid],
        things=things,
        start=cells[0],
        stages=stages,
        minigrid=random.random() < 0.3,
        glitch=random.choice([None, None, cells[random.randrange(8)]]),
        jammed=random.choice([None, None, *shut]),
    )


def test_the_expert_agrees_with_trying_everything_from_any_state():
    verdicts = Counter()
    for seed in range(int(os.environ.get("AFIELD_TINY_GRIDS", "60"))):
        env = begun(tiny_grid(random := Random(seed)))
        if any(env.step(random.randrange(6))[2] for _ in range(random.randrange(8))):
            continue
        advice, saved = expert_advice(env), env.snapshot()
        if (fewest := breadth_first(env, 500)) != "too many":
            assert (advice.quality, advice.distance) == ("exact" if fewest else "dead", fewest), seed
            verdicts[advice.quality] += 1
        env.restore(saved)
        assert not advice.commands or [env.step(COMMANDS.index(c))[4] for c in advice.commands][-1]["success"]
    assert verdicts["exact"] > 15 and verdicts["dead"] > 5


def test_each_of_the_experts_commands_lowers_an_exact_distance_by_one():
    for scenario in afield.generate(
        "navigation", "validation", 6, size=11, tasks=["reach", "open"], surprises=True
    ):
        advice = expert_advice(env := begun(scenario))
        assert advice.quality == "exact"
        for left, command in reversed(list(enumerate(advice.commands[::-1]))):
            env.step(COMMANDS.index(command))
            assert expert_advice(env).distance == left


def test_a_jammed_door_can_be_gone_to_but_not_opened():
    for mission, verdict in [("go to", ("exact", 1)), ("open", ("dead", None))]:
        grid = afield.from_ascii(f">.D\nmission: {mission} the door").model_copy(update={"jammed": (2, 0)})
        advice = expert_advice(begun(grid))
        assert (advice.quality, advice.distance) == verdict


def test_opening_the_box_that_was_to_be_fetched_is_proven_fatal():
    env = begun(afield.from_ascii(">X" + "." * 30 + "\nmission: pick up the box"))
    assert expert_advice(env).distance == 1
    env.step(COMMANDS.index("toggle"))
    assert expert_advice(env).quality == "dead"


@pytest.mark.parametrize("split", SPLITS)
def test_the_oracle_wins_every_split_with_surprises(split):
    assert afield.run("oracle", afield.generate("navigation", split, 15, surprises=True)).success_rate == 1


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("agent", ["planner", "oracle"])
def test_rooms_of_three_by_three_are_not_too_cramped(agent):
    assert afield.run(agent, [afield.from_minigrid(level("BabyAI-MiniBossLevel-v0", 1))]).success_rate == 1


def assert_shortest(scenario):
    (trace,) = afield.run("oracle", [scenario]).traces
    assert (trace.success, len(trace.steps), trace.steps[0].notes["quality"]) == (
        True,
        breadth_first(begun(scenario)),
        "exact",
    )


@pytest.mark.parametrize(
    "parameters",
    [
        {"domains": place, "size": 13, "locks": 0, "clutter": 0}
        for place in ("rooms", "maze", "flat", "cave", "streets")
    ]
    + [
        {"domains": "rooms", "size": 9, "locks": 1, "clutter": 0},
        {"domains": "maze", "size": 7, "clutter": 1},
    ],
)
def test_the_oracle_reaches_a_place_in_the_fewest_steps(parameters):
    split = "domain" if parameters["domains"] in ("cave", "streets") else "train"
    for scenario in afield.generate("navigation", split, 2, tasks="reach", **parameters):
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


@pytest.mark.slow
def test_a_grid_of_256_by_256_works():
    (huge,) = afield.generate("navigation", "environment", domains="maze", size=256, tasks="reach")
    (trace,) = afield.run("oracle", [huge]).traces
    assert trace.success and len(trace.steps) <= len(huge.witness)
    assert trace.fork(5, render_mode="rgb_array").render().shape[0] < 1200


@pytest.mark.slow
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
