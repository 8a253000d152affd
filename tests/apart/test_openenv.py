"""The OpenEnv environment, through OpenEnv's own client and a real server on loopback."""

import socket
from contextlib import contextmanager
from threading import Thread

import httpx
import pytest
import uvicorn
from openenv import GenericEnvClient
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import afield
from afield.evaluation.running.replay import first_difference
from afield.integrations.openenv import create_app
from support import FLAT_PLAN, examples_under, flat, refused


@contextmanager
def served(app):
    """The address of an application. It has shut down when the block ends."""
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def client(address):
    return GenericEnvClient(base_url=address).sync()


def stored(folder):
    traces = afield.load_run(folder).traces
    assert not any(map(first_difference, traces))
    return traces


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_a_client_wins_the_scenario_of_its_seed_and_the_trace_replays(tmp_path, world):
    (scenario,) = afield.generate(world, "environment", seed=7)
    with served(create_app(world, split="environment", out=tmp_path)) as address, client(address) as env:
        assert not env.reset(seed=7).done
        results = [env.step({"command": command}) for command in scenario.witness]
        assert env.state()["scenario_id"] == scenario.id and env.state()["step_count"] == len(results)
    assert [result.done for result in results] == [False] * (len(results) - 1) + [True]
    assert results[-1].observation["success"]
    (trace,) = stored(tmp_path)
    assert trace.success and trace.scenario == scenario
    assert [turn.reward for turn in trace.steps] == [result.reward for result in results]


def test_a_group_plays_one_scenario_at_once_and_whoever_leaves_has_lost(tmp_path):
    app = create_app("household", scenarios=[flat()], out=tmp_path)
    with served(app) as address, client(address) as winner, client(address) as leaver:
        assert winner.reset(seed=0).observation == leaver.reset(seed=0).observation
        for command in FLAT_PLAN:
            assert leaver.step({"command": "dance"}).observation["refusal"]
            winner.step({"command": command})
        leaver.reset()
    outcomes = [(trace.outcome, len(trace.steps), trace.trial) for trace in stored(tmp_path)]
    assert outcomes == [("success", 10, 1), ("truncated", 10, 1), ("truncated", 0, 1)]
    assert afield.load_run(tmp_path).success_rate == 1 / 3


def test_resets_without_a_seed_take_the_scenarios_in_turn():
    scenarios = afield.generate("household", count=3)
    with served(create_app("household", scenarios=scenarios)) as address, client(address) as env:
        played = []
        for seed in (None, 2, None, None):
            env.reset(seed=seed)
            played.append(env.state()["scenario_id"])
    assert played == [scenarios[index].id for index in (0, 2, 1, 2)]


def test_the_step_limit_holds_and_commands_can_be_withheld():
    app = create_app("household", scenarios=[flat()], max_steps=1, commands=False)
    with served(app) as address, client(address) as env:
        assert env.reset().observation["admissible_commands"] == []
        last = env.step({"command": FLAT_PLAN[0]})
        assert last.done and last.observation["truncated"] and not last.observation["success"]
        with pytest.raises(RuntimeError, match="no episode is under way"):
            env.step({"command": "look"})


def test_mistakes_are_named_and_do_not_end_the_episode(tmp_path):
    with served(create_app("household", scenarios=[flat()], out=tmp_path)) as address, client(address) as env:
        assert FLAT_PLAN[0] in env.reset().observation["admissible_commands"]
        for options, message in [({"split": "task"}, "not 'split'"), ({"seed": -1}, "seed must be")]:
            with pytest.raises(RuntimeError, match=message):
                env.reset(**options)
        with pytest.raises(RuntimeError, match="VALIDATION_ERROR"):
            env.step({"command": 3})
        assert [env.step({"command": command}) for command in FLAT_PLAN][-1].reward == 1
        stateless = httpx.post(f"{address}/step", json={"action": {"command": "look"}})
        assert stateless.status_code == 400 and "reset first" in stateless.text
    with refused("already holds a run"):
        create_app("household", out=tmp_path)
    with refused("`view` is no argument"):
        create_app("household", view="pixels")


def test_a_web_page_cannot_play():
    with served(create_app("household")) as address:
        with pytest.raises(InvalidStatus, match="403"):
            connect(address.replace("http", "ws") + "/ws", origin=address)
        assert httpx.post(f"{address}/reset", headers={"Origin": address}).status_code == 403
        assert httpx.get(f"{address}/schema").json()["action"]["required"] == ["command"]


def test_the_docs_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server_code, client_code = examples_under("integrations.md", "OpenEnv")
    names = {}
    exec(server_code, names)
    with served(names["app"]) as address:
        exec(client_code.replace("http://127.0.0.1:8000", address), {})
    assert [len(trace.steps) for trace in stored("runs/openenv")] == [1]
