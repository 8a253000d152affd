import json

import gymnasium as gym
import pytest

import afield
from afield.agents.household.instruction_parser import readings
from afield.agents.household.lexicon import stem
from afield.agents.household.planner import HouseholdPlanner
from afield.envs.household.scenario import Condition
from support import FLAT_PLAN, HOUSEHOLD, data, flat


@pytest.mark.slow
def test_it_wins_every_unseen_alfworld_game_in_few_steps():
    run = afield.run("planner", afield.load_scenarios(data("alfworld/valid_unseen")))
    assert (len(run.traces), run.success_rate) == (134, 1) and run.mean_steps <= 8.5


def test_it_speaks_alfworlds_older_wording_too():
    assert afield.run("planner", afield.load_scenarios(data("alfworld/valid_seen"))).success_rate >= 0.95


@pytest.mark.slow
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


def test_a_measure_that_is_also_a_place_is_read_as_what_it_holds():
    (condition,) = readings("put two tubs of icecream together on the diningtable.")[0]
    assert (condition.kind, condition.count, condition.place) == ("icecream", 2, "diningtable")


@pytest.mark.parametrize("preset", [None, "alfworld"])
def test_it_reads_every_generated_instruction_as_its_goal(preset):
    def meaning(goal):
        return [(stem(c.kind), c.count, c.states, c.place, c.room, c.held, c.nearby) for c in goal]

    for scenario in afield.generate("household", count=1500, preset=preset):
        assert meaning(readings(scenario.instruction, alfworld=bool(preset))[0]) == meaning(scenario.goal), (
            scenario.instruction
        )


@pytest.mark.slow
def test_it_wins_most_unseen_games_from_peoples_own_sentences():
    """Each game's first sentence. benchmarks/household_agents.py tries them all."""
    rows = map(json.loads, data("alfworld/human_instructions.jsonl").read_text().splitlines())
    sentences = {"/".join(row["game"].split("/")[1:3]): row["sentences"][0] for row in rows}
    games = afield.load_scenarios(data("alfworld/valid_unseen"))
    reworded = [game.model_copy(update={"instruction": sentences[game.tags["game"]]}) for game in games]
    assert afield.run("planner", reworded).success_rate >= 0.6


@pytest.mark.parametrize(
    ("sentence", "goal"),
    [
        (
            "Microwave a potato from the fridge, then throw it away.",
            [Condition("potato", 1, ("hot",), "garbagecan")],
        ),
        (
            "Move the remotes from the chair to the end of the couch",
            [Condition("remotecontrol", 2, place="sofa")],
        ),
        (
            "Rinse a rag. Put it in the desk drawer by the sink.",
            [Condition("cloth", 1, ("clean",), "drawer")],
        ),
        (
            "Turn the lamp on while holding a red credit card",
            [Condition("creditcard", held=True), Condition("desklamp", states=("on",), nearby=True)],
        ),
    ],
)
def test_it_reads_everyday_english(sentence, goal):
    assert readings(sentence)[0] == goal


@pytest.mark.parametrize("step", range(1, len(FLAT_PLAN)))
def test_it_takes_over_at_any_step_and_wastes_none(step):
    commands = iter(command.replace("move", "put") for command in FLAT_PLAN)
    (trace,) = afield.run(lambda _: next(commands), [flat()]).traces
    rescued = trace.hand_over("planner", step=step)
    assert rescued.success and not any(turn.refusal for turn in rescued.steps)


def test_it_takes_over_an_alfworld_game_knowing_the_furniture_from_the_first_observation():
    for game in afield.load_scenarios(data("alfworld/valid_seen"))[::20]:
        (trace,) = afield.run("oracle", [game]).traces
        assert trace.hand_over("planner", len(trace.steps) - 2).success
