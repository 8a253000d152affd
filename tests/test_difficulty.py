"""What the dial promises in every generated world."""

import csv
from functools import cache

import gymnasium as gym
import pytest

import afield
from afield.core.registry import lookup
from afield.envs.infeasible import NOTICE
from support import refused

NUMBERED_WORLDS = ["household", "navigation", "web"]
WORLDS = [*NUMBERED_WORLDS, "office"]
REPORT = "report_infeasible('I looked everywhere')"
in_every_world = pytest.mark.parametrize("world", WORLDS)
in_worlds_with_tensors = pytest.mark.parametrize("world", NUMBERED_WORLDS)


@cache
def hard_scenarios(world):
    return afield.generate(world, "validation", count=30, seed=1, difficulty=3)


def ending_of(scenario, commands):
    env = gym.make(lookup(scenario.world).env_id, scenarios=[scenario])
    env.reset()
    for command in commands:
        _, reward, terminated, _, info = env.step(command)
    return terminated, info["success"], reward > 0


@pytest.mark.parametrize("level", [1, 2, 3, 4, 5])
@in_every_world
@pytest.mark.slow
def test_witnesses_win_and_tags_give_the_level(world, level):
    for scenario in afield.generate(world, "environment", count=3, difficulty=level):
        assert ending_of(scenario, scenario.witness) == (True, True, True)
        assert scenario.tags["difficulty"] == str(level) and scenario.tags["composition"]
        assert (NOTICE in scenario.instruction) == (level >= 3)


@in_every_world
def test_the_default_level_is_two(world):
    assert afield.generate(world, count=3) == afield.generate(world, count=3, difficulty="2")


@pytest.mark.parametrize("level", [0, 6, 2.5, True, "hard"])
@in_every_world
def test_another_level_is_refused(world, level):
    with refused("difficulty.*from 1 to 5"):
        afield.generate(world, difficulty=level)


@in_every_world
@pytest.mark.slow
def test_a_report_wins_exactly_the_impossible_tasks(world):
    scenarios = [*hard_scenarios(world), *afield.generate(world, count=2)]
    assert any(scenario.infeasible for scenario in scenarios)
    for scenario in scenarios:
        is_impossible = bool(scenario.infeasible)
        assert ending_of(scenario, [REPORT]) == (True, is_impossible, is_impossible)
        assert ("impossible" in scenario.tags.get("hardness", "")) == is_impossible


@in_worlds_with_tensors
def test_numbered_actions_get_no_task_that_they_cannot_express(world):
    env_id = lookup(world).env_id
    env = gym.make(env_id, view="tensor", difficulty=3)
    assert env.action_space == gym.make(env_id, view="tensor").action_space
    env.reset(seed=1)
    for expected in afield.generate(world, count=12, seed=1, difficulty=3, view="tensor"):
        assert env.unwrapped.scenario == expected and not expected.infeasible
        env.reset()
    impossible = next(scenario for scenario in hard_scenarios(world) if scenario.infeasible)
    with refused("numbered actions cannot express"):
        env.reset(options={"scenario": impossible})


@in_worlds_with_tensors
def test_a_task_that_an_agents_view_cannot_express_stops_its_run_and_is_no_loss(world):
    def first_legal(observation, info):
        return int(info["action_mask"].argmax())

    first_legal.view = "tensor"
    with refused("--set view=tensor"):
        afield.run(first_legal, hard_scenarios(world), max_steps=2)
    settings = {"splits": "validation", "episodes": 12, "max_steps": 2, "judge": 0}
    report = afield.evaluate(first_legal, world, difficulty=3, view="tensor", **settings)
    assert (report.summary()["episodes"], report.summary()["errors"]) == (12, 0)


@in_worlds_with_tensors
@pytest.mark.slow
def test_a_curriculum_gives_a_tensor_environment_only_what_it_can_play(world):
    curriculum = afield.curriculum(world, "uniform", difficulty=3)
    env = gym.make(lookup(world).env_id, view="tensor", curriculum=curriculum)
    for _ in range(30):
        env.reset()
        assert not env.unwrapped.scenario.needs_words


@in_every_world
@pytest.mark.slow
def test_a_ladder_climbs_the_dial_up_to_the_level_asked_for(world):
    curriculum = afield.curriculum(world, "ladder", difficulty=3, window=1)
    levels = []
    for _ in range(10):
        (scenario,) = curriculum.sample()
        levels.append(int(scenario.tags["difficulty"]))
        curriculum.update([scenario.id], [True])
    assert levels == sorted(levels) and set(levels) == {1, 2, 3}


@pytest.mark.slow
@in_every_world
def test_the_task_split_has_only_compositions_that_no_level_trains_on(world):
    quickest = {"interface": "tools"} if world == "office" else {}  # The tasks are the same.

    def sample(split, count):
        return [
            scenario
            for level in range(1, 6)
            for scenario in afield.generate(world, split, count=count, difficulty=level, **quickest)
        ]

    result = afield.audit(sample("train", 60), sample("task", 20))
    assert result["second"]["task"]["overlap"]["composition"] == 0 and result["leaks"] == 0


@in_every_world
@pytest.mark.slow
def test_a_report_gives_each_level_and_impossible_tasks_apart(world, tmp_path):
    def sceptic(observation, info):
        return REPORT

    levels = {"difficulty": [2, 3], "splits": "validation", "episodes": 30, "seed": 1}
    report = afield.evaluate(sceptic, world, judge=0, out=tmp_path, **levels)
    figures = report.summary()["worlds"][world]
    impossible = sum(bool(scenario.infeasible) for scenario in hard_scenarios(world))
    assert (figures["success_when_possible"], figures["success_when_impossible"]) == (0, 1)
    assert figures["hardness"]["impossible"] == {"episodes": impossible, "success_rate": 1}
    with (tmp_path / "report.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["difficulty"]]
    assert [(row["difficulty"], row["episodes"], row["successes"]) for row in rows] == [
        ("2", "30", "0"),
        ("3", "30", str(impossible)),
    ]
    assert "Success by difficulty" in (tmp_path / "report.html").read_text(encoding="utf-8")


@in_every_world
def test_a_question_about_nothing_in_doubt_is_needless(world):
    class Chatty:
        def reset(self, observation, info, seed):
            self.commands = iter(["ask how is the weather?", "ask is it Tuesday?", REPORT])

        def act(self, observation, info):
            command = next(self.commands)
            return f"ask({command[4:]!r})" if world in ("web", "office") and command != REPORT else command

    scenarios = afield.generate(world, count=3, surprises="ambiguity")
    figures = afield.evaluate(Chatty, scenarios=scenarios, judge=0).summary()
    assert figures["mean_questions"] == figures["mean_needless_questions"] == 2
