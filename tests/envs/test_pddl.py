import json
import random
import shutil
import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

import afield
from afield.envs.pddl.scenario import from_files
from afield.planners.plan_parser import read_step
from afield.planners.semantics import State
from afield.planners.task import format_fact
from support import LAMPS, competition_tasks, lamps, refused

ID = "afield/Pddl-v0"


def test_a_task_plays_as_text():
    env = gym.make(ID, domain=LAMPS, problem=lamps(2))
    observation, info = env.reset()
    assert "(:action flip" in observation and "(:init (at l0) (next l0 l1))" in observation
    assert info["admissible_commands"] == ["(flip l0)", "(power)", "(walk l0 l1)"]
    assert env.step("(flip l1)")[0] == "Cannot take (flip l1): its precondition (at l1) does not hold."
    assert env.step("FLIP l0")[0] == "Now: (at l0) (lit l0)"
    results = [env.step(action) for action in ("(walk l0 l1)", "(flip l1)", "(power)")]
    assert [result[1:3] for result in results] == [(0, False), (0, False), (1, True)]
    assert "(bright)" in results[-1][0]


def test_tensors_follow_the_scenarios_lists():
    env = gym.make(ID, domain=LAMPS, problem=lamps(2, "(and (lit l1) (not (at l1)))"), view="tensor")
    env.reset()
    actions, facts = env.unwrapped.scenario.ground_actions, env.unwrapped.scenario.ground_facts
    observation, *_, info = env.step(actions.index("(flip l0)"))
    assert [facts[n] for n in np.flatnonzero(observation["facts"])] == ["(at l0)", "(lit l0)"]
    assert {facts[n]: observation["goal"][n] for n in np.flatnonzero(observation["goal"])} == {
        "(lit l1)": 1,
        "(at l1)": -1,
    }
    assert info["progress"] == 0.5
    with refused("does not fit"):
        env.reset(options={"scenario": from_files(LAMPS, lamps(3))})


def test_a_state_with_no_action_is_a_loss():
    problem = lamps(1).replace("(at l0)", "")
    assert afield.run("random", [from_files(LAMPS, problem)]).traces[0].outcome == "failure"


def test_random_walks_in_competition_tasks_follow_the_definitions():
    chance = random.Random(0)
    for _, domain, problem in list(competition_tasks())[::5]:
        env = gym.make(ID, domain=domain, problem=problem, view="facts")
        _, info = env.reset()
        task = env.unwrapped.scenario.task
        state = State(task, set(task.init))
        for _ in range(10):
            state, _ = state.after(read_step(action := chance.choice(info["admissible_commands"])))
            observation, _, ended, _, info = env.step(action)
            assert set(observation.splitlines()[:-1]) == set(map(format_fact, state.facts)), problem
            assert info["success"] == state.holds(task.goal, {})
            if ended:
                break


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "tasks").mkdir()
    for name, text in {"Domain.pddl": LAMPS, "p1.pddl": lamps(2), "p2.PDDL": lamps(3)}.items():
        (tmp_path / "tasks" / name).write_text(text)
    return tmp_path / "tasks"


@pytest.mark.parametrize("agent", ["planner", "oracle"])
def test_problems_load_with_the_domain_beside_them_and_are_won(folder, agent):
    assert afield.load_scenarios(folder / "p1.pddl") == afield.load_scenarios(folder)[:1]
    run = afield.run(agent, afield.load_scenarios(folder))
    assert (run.success_rate, list(run.by_task()), len(run.traces)) == (1, ["lamps"], 2)


@pytest.mark.slow
def test_a_domain_is_held_once_and_stored_once_and_a_run_can_move(folder, tmp_path):
    first, second = afield.load_scenarios(folder)
    assert first.domain is second.domain
    afield.run("planner", [first, second], out=tmp_path / "run")
    afield.save_scenarios([first, second], tmp_path / "run" / "both.jsonl")
    moved = shutil.move(tmp_path / "run", tmp_path / "moved")
    assert [
        path.name
        for path in moved.rglob("*.*")
        if ":derived" in path.read_text() and path.name != "episodes.jsonl"
    ] == [f"{first.domain.hash}.txt"]
    assert json.loads((moved / "episodes.jsonl").read_text().splitlines()[0])["scenario"]["domain"] == {
        "asset": first.domain.hash
    }
    command = [sys.executable, "-m", "afield", "render", moved, "--out", tmp_path / "a.png"]
    assert subprocess.run(command, capture_output=True).returncode == 0
    shutil.rmtree(moved / "assets")
    assert b".txt: No such file" in subprocess.run(command, capture_output=True).stderr


def test_exported_problems_of_several_domains_load_again(folder, tmp_path):
    scenarios = [*afield.generate("household", rooms=1), *afield.load_scenarios(folder)]
    afield.save_pddl(scenarios, tmp_path / "out")
    loaded = afield.load_scenarios(tmp_path / "out")
    assert sorted(scenario.tags["task"] for scenario in loaded) == ["household", "lamps", "lamps"]


def test_misuse_is_named(folder):
    with refused("domain= and problem="):
        gym.make(ID, domain=LAMPS)
    with refused("has no generator"):
        afield.generate("pddl")
    (folder / "p1.pddl").write_text(lamps(2, "(lt l0)"))
    with refused(r"p1.pddl:4:9: unknown predicate 'lt'"):
        afield.load_scenarios(folder)
    (folder / "Domain.pddl").unlink()
    with refused("no domain.pddl"):
        afield.load_scenarios(folder)
