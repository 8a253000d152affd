import gymnasium as gym
import pytest

import afield
from afield.agents.household.expert import advise
from afield.agents.household.knowledge import stem
from afield.agents.household.planner import HouseholdPlanner
from afield.agents.household.reading import read_goal
from afield.envs.episode import Episode
from afield.envs.household.scenario import Condition
from support import FLAT_PLAN, HOUSEHOLD, data, flat, started


def test_it_wins_every_unseen_alfworld_game_in_few_steps():
    run = afield.run("planner", afield.load_scenarios(data("alfworld/valid_unseen")))
    assert (len(run.traces), run.success_rate) == (134, 1) and run.mean_steps <= 8.5


def test_it_speaks_alfworlds_older_wording_too():
    assert afield.run("planner", afield.load_scenarios(data("alfworld/valid_seen"))).success_rate >= 0.95


def test_it_wins_generated_homes_that_chance_does_not():
    homes = afield.generate("household", "validation", 60, seed=1)
    assert afield.run("planner", homes).success_rate == afield.run("oracle", homes).success_rate == 1
    assert afield.run("random", homes).success_rate < 0.05


def test_it_needs_only_the_text_and_whether_a_command_was_refused():
    env, agent = gym.make(HOUSEHOLD, scenarios=[flat()]), HouseholdPlanner()
    observation, info = env.reset()
    agent.reset(observation, {}, 0)
    for _ in range(30):
        observation, _, won, _, info = env.step(
            agent.act(observation, {"refusal": bool(info["refusal"])}).action
        )
        if won:
            break
    assert won


@pytest.mark.parametrize(
    ("instruction", "goal"),
    [
        (
            "slice and heat a tomato, then put it in a cabinet",
            [Condition("tomato", 1, ("hot", "sliced"), "cabinet")],
        ),
        ("Bring two mugs to the office.", [Condition("mug", 2, room="office")]),
        (
            "pick up a knife; turn on the desk lamp",
            [Condition("knife", held=True), Condition("desklamp", 1, ("on",))],
        ),
        (
            "put a mug in the fridge and put a mug on a desk",
            [Condition("mug", place=p) for p in ("fridge", "desk")],
        ),
    ],
)
def test_it_does_chores_that_no_generator_makes(instruction, goal):
    assert afield.run("planner", [flat(instruction=instruction, goal=goal)]).success_rate == 1


def test_it_plans_round_an_appliance_that_does_not_work():
    receptacles = flat().to_dict()["receptacles"]
    del receptacles[4]["function"]
    receptacles.append({"name": "oven 1", "room": "office 1", "function": "heats"})
    assert afield.run("planner", [flat(receptacles=receptacles)]).success_rate == 1


@pytest.mark.parametrize(
    "instruction", ["", "sing", "put a pear on a desk", "heat and cool a mug", "put 9 é in ?"]
)
def test_an_instruction_that_it_cannot_follow_is_no_error(instruction):
    assert afield.run("planner", [flat(instruction=instruction)]).traces[0].outcome == "truncated"


@pytest.mark.parametrize("preset", [None, "alfworld"])
def test_it_reads_every_generated_instruction_as_its_goal(preset):
    def meaning(goal):
        return [(stem(c.kind), c.count, c.states, c.place, c.room, c.held, c.nearby) for c in goal]

    for scenario in afield.generate("household", count=1500, preset=preset):
        assert meaning(read_goal(scenario.instruction)) == meaning(scenario.goal), scenario.instruction


def advice(env):
    return advise(env.scenario, Episode.restored(env.snapshot()).arrays)


def test_the_expert_wins_from_the_middle_of_an_episode():
    env = started(flat(), "go to countertop 1", "take mug 1")
    commands = advice(env).commands
    assert [env.step(command)[2] for command in commands][-1] and len(commands) >= len(FLAT_PLAN)
    assert (advice(env).quality, advice(env).distance) == ("exact", 0)


def test_the_expert_knows_a_dead_end():
    picky = {receptacle.kind: ["apple"] for receptacle in flat().receptacles}
    stuck = advice(started(flat(accepts=picky), "go to countertop 1", "take mug 1"))
    assert (stuck.quality, stuck.distance) == ("dead", None)
