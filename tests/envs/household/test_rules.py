"""The kernels against the PDDL domain, as the validator interprets it, and against hand-worked episodes."""

import itertools
import random

import pytest

import afield
from afield.envs.episode import Episode
from afield.envs.household.pddl import command_for, true_problem
from afield.envs.household.wording import load_wording
from afield.planners.parser import read_task
from afield.planners.plan_parser import read_step
from afield.planners.semantics import State
from afield.planners.task import format_fact
from support import FLAT_PLAN, FOOD, data, flat, started


def command(scenario, action):
    return command_for(read_step(action), load_wording(scenario.wording))


def task_now(env):
    problem = true_problem(env.scenario, Episode.restored(env.snapshot()).arrays)
    return read_task(afield.domain("household"), problem)


def legal(task, state):
    return sorted(
        format_fact((action.name, *values))
        for action in task.domain.actions.values()
        for values in itertools.product(*map(task.objects_of, action.parameters.values()))
        if state.holds(action.precondition, dict(zip(action.parameters, values, strict=True)))
    )


def assert_agreement(scenario, seed, steps):
    """Half the walks take the witness's next step now and then, so that goals are met too."""
    chance, env, words = (
        random.Random(seed),
        started(scenario, view="facts", max_steps=999),
        started(scenario),
    )
    task = task_now(env)
    state, (_, info) = State(task, set(task.init)), env.reset()
    script = list(scenario.witness[: chance.randrange(len(scenario.witness) + 2)])
    for _ in range(steps):
        assert info["admissible_commands"] == legal(task, state)
        by_verb = {
            verb: list(some) for verb, some in itertools.groupby(info["admissible_commands"], lambda a: a[:4])
        }
        action = chance.choice(by_verb[chance.choice(list(by_verb))])
        if script:
            wanted = script.pop(0)
            action = next(a for a in info["admissible_commands"] if command(scenario, a) == wanted)
        state, _ = state.after(read_step(action))
        _, _, won, _, info = env.step(action)
        words.step(command(scenario, action))
        assert set(task_now(env).init) == state.basic
        assert won == state.holds(task.goal, {})
        assert words.state_key() == env.state_key()
        if won:
            break


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.slow
def test_kernels_and_domain_agree_in_generated_homes(seed):
    parameters = {"rooms": (1, 3)} if seed % 4 else {"preset": "alfworld"}
    assert_agreement(afield.generate("household", seed=seed, **parameters)[0], seed, 30)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.slow
def test_kernels_and_domain_agree_in_a_crowded_home_with_alfworlds_oddities(seed):
    chance = random.Random(seed)
    receptacles = [
        {"name": "box 1", "room": "den 1", "spot": "loc 1", "lid": "closed", "function": "heats"},
        {"name": "box 2", "room": "den 1", "spot": "loc 1", "function": "cools"},
        {"name": "tub 1", "room": "den 1", "spot": "loc 2", "lid": "open", "function": "cleans"},
    ]
    traits = {
        "pear 1": FOOD,
        "pear 2": FOOD,
        "saw 1": ["portable", "sharp"],
        "lamp 1": ["switchable", "portable"],
    }
    through = seed % 3 > 0
    items = [
        {
            "name": name,
            "traits": own,
            "places": chance.sample(["box 1", "box 2", "tub 1"], chance.randint(1, 3) if through else 1),
            "lies_at": chance.sample(["loc 1", "loc 2"], chance.randint(0, 1)) if through else None,
        }
        for name, own in traits.items()
    ]
    goal = [
        {"kind": "pear", "count": 2, "states": ["sliced"], "place": "box"},
        {"kind": "lamp", "states": ["on"], "nearby": True},
    ]
    scenario = flat(
        rooms=["den 1"],
        doors=[],
        receptacles=receptacles,
        items=items,
        goal=goal,
        reach_through=through,
        accepts={},
    )
    assert_agreement(scenario, seed, 120)


@pytest.mark.slow
def test_kernels_and_domain_agree_in_alfworlds_games():
    for seed, path in enumerate(sorted(data("alfworld/valid_train").rglob("*.tw-pddl"))[::40]):
        assert_agreement(afield.load_scenarios(path)[0], seed, 30)


def test_progress_counts_taking_heating_and_delivering():
    env = started(flat())
    assert [round(3 * env.step(command)[4]["progress"]) for command in FLAT_PLAN] == [
        0,
        0,
        1,
        1,
        2,
        2,
        2,
        2,
        2,
        3,
    ]


def test_two_of_a_kind_must_share_one_receptacle():
    def carry(mug, cabinet):
        return [
            "go to countertop 1",
            f"take {mug}",
            f"go to {cabinet}",
            f"open {cabinet}",
            f"move {mug} to {cabinet}",
        ]

    env = started(flat(goal=[{"kind": "mug", "count": 2, "place": "cabinet"}]), *carry("mug 1", "cabinet 1"))
    assert not any(env.step(command)[2] for command in carry("mug 2", "cabinet 2"))
    assert [env.step(command)[2] for command in ("take mug 2", "go to cabinet 1", "put mug in cabinet")] == [
        0,
        0,
        1,
    ]
