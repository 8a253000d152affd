import base64
import io
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import gymnasium as gym
import numpy as np
import pytest
from PIL import Image

import afield
from afield.evaluation.running.replay import first_difference
from servers import AFIELD, needs, run, server
from support import FLAT_PLAN, ROOT, flat, lamps, site

SECRET = "a-secret-for-these-tests"
PAGE = afield.generate("web", "environment", seed=5)[0]


@contextmanager
def connected(address, **options):
    import httpx

    with httpx.Client(base_url=f"{address}v1/", trust_env=False, timeout=120, **options) as client:
        yield client


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    afield.save_scenarios([flat(), PAGE], file := tmp_path_factory.mktemp("api") / "served.jsonl")
    with server("--scenarios", file) as address:
        yield address


@pytest.fixture(scope="module")
def client(address):
    with connected(address) as client:
        yield client


@pytest.fixture
def call(client):
    def call(name, status=200, **fields):
        reply = client.post(name, content=json.dumps(fields), headers={"content-type": "application/json"})
        assert reply.status_code == status, reply.text
        return reply.json()

    return call


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_a_session_plays_as_the_environment_does_and_tells_nothing_hidden(call, world):
    env = gym.make(f"afield/{world.title()}-v0", split="task", surprises=True)
    turn = call("create", world=world, split="task", seed=11, parameters={"surprises": True})
    session = turn["session"]
    assert turn["observation"] == env.reset(seed=11)[0]
    for command in env.unwrapped.scenario.witness:
        *expected, info = env.step(command)
        del info["progress"]
        assert list(call("step", session=session, action=command).values()) == [session, *expected, info]
    assert info["success"]
    assert call("reset", session=session)["observation"] == env.reset()[0]
    call("close", session=session)
    call("step", 404, session=session, action="look")


def test_tensors_are_lists_and_pixels_are_a_png(call):
    for view in ("tensor", "pixels"):
        env = gym.make("afield/Navigation-v0", view=view)
        env.reset(seed=1)
        session = call("create", world="navigation", view=view, seed=1, progress=True)["session"]
        turn, (observation, *_, info) = call("step", session=session, action=1), env.step(1)
        if view == "pixels":
            turn["observation"] = np.array(Image.open(io.BytesIO(base64.b64decode(turn["observation"]))))
        np.testing.assert_equal((turn["observation"], turn["info"]), (observation, info))
        call("step", 422, session=session, action=7)
        call("step", 422, session=session, action="wait")


def test_a_screenshot_is_a_png_beside_the_text(call):
    turn = call("create", scenario=site().to_dict(), view="multimodal")
    expected, _ = gym.make("afield/Web-v0", view="multimodal", scenarios=[site()]).reset()
    screenshot = np.array(Image.open(io.BytesIO(base64.b64decode(turn["observation"]["screenshot"]))))
    np.testing.assert_equal(turn["observation"] | {"screenshot": screenshot}, expected)


def test_a_snapshot_returns_to_its_moment_in_its_own_session_and_episode_only(call):
    mine, other = (call("create", scenario=given)["session"] for given in (0, flat().to_dict()))
    there = call("step", session=mine, action=FLAT_PLAN[0])
    saved = call("snapshot", session=mine)["snapshot"]
    first = [call("step", session=mine, action=command) for command in FLAT_PLAN[1:]]
    assert call("restore", session=mine, snapshot=saved) == there
    assert [call("step", session=mine, action=command) for command in FLAT_PLAN[1:]] == first
    assert first[-1]["reward"] == 1
    call("restore", 404, session=other, snapshot=saved)
    call("reset", session=mine)
    call("restore", 404, session=mine, snapshot=saved)


def test_only_the_newest_snapshots_are_kept(client, call):
    session = call("create", scenario=0)["session"]
    saved = client.post("batch/snapshot", json=[{"session": session}] * 101).json()
    oldest, *others = client.post("batch/restore", json=saved).json()
    assert oldest["status"] == 404 and [turn["session"] for turn in others] == [session] * 100


def test_sessions_of_one_scenario_in_many_threads_do_not_see_each_other(address):
    def play(length):
        with connected(address) as client:
            session = client.post("create", json={"scenario": 0}).json()["session"]
            commands = [*FLAT_PLAN[:length], "inventory", "look"]
            return [
                client.post("step", json={"session": session, "action": one}).json()["observation"]
                for one in commands
            ]

    def alone(length):
        (env := gym.make("afield/Household-v0", scenarios=[flat()])).reset()
        return [env.step(command)[0] for command in [*FLAT_PLAN[:length], "inventory", "look"]]

    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(play, range(10))) == list(map(alone, range(10)))


@pytest.mark.parametrize("world", ["household", "navigation", "web"])
def test_pictures_drawn_in_many_threads_are_those_drawn_in_one(client, world):
    def picture(seed):
        return client.post("create", json={"world": world, "view": "pixels", "seed": seed}).json()[
            "observation"
        ]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(picture, range(12))) == list(map(picture, range(12)))


def test_each_entry_of_a_batch_succeeds_or_fails_alone(client):
    made = client.post("batch/create", json=[{"scenario": 0}, {"world": "moon"}, {"scenario": 2}]).json()
    assert [reply.get("status") for reply in made] == [None, 422, 404]
    steps = [{"session": name, "action": FLAT_PLAN[0]} for name in ("gone", made[0]["session"])]
    gone, stepped = client.post("batch/step", json=steps).json()
    assert gone["status"] == 404 and "fridge 1" in stepped["observation"]
    assert client.post("batch/close", json=[{"session": "gone"}] * 257).status_code == 422


def test_no_request_makes_the_server_read_a_file(call, tmp_path):
    (problem := tmp_path / "problem.pddl").write_text(lamps(2))
    afield.save_scenarios([flat()], file := tmp_path / "flat.jsonl")
    pddl = {"world": "PDDL", "instruction": "", "domain": {"asset": "0" * 16}, "problem": str(problem)}
    for request, cause in [
        ({"world": "pddl", "parameters": {"domain": str(problem), "problem": str(problem)}}, "server's own"),
        ({"world": "WebShop", "parameters": {"path": str(file)}}, "server's own"),
        ({"scenario": pddl}, "server's own"),
        ({"scenario": str(file)}, "scenario"),
        ({"world": "household", "parameters": {"scenarios": str(file)}}, "unknown parameter"),
        ({"scenario": flat().to_dict() | {"wording": str(tmp_path / "wording")}}, "wording: Input should be"),
    ]:
        assert cause in call("create", 422, **request)["error"]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({}, "name a world"),
        ({"world": "household", "sede": 1}, "sede: there is no such field"),
        ({"world": "\ud800"}, "world"),
        ({"world": "household", "seed": float("nan")}, "seed"),
        ({"world": "navigation", "parameters": {"size": [5, "256"]}}, "size: this server's limit is 48"),
        (
            {"world": "navigation", "parameters": {"layouts": 100_000}},
            "layouts: this server's limit is 1,000",
        ),
        ({"world": "web", "parameters": {"length": 100}}, "length: this server's limit is 25"),
        ({"scenario": site().to_dict() | {"tags": {"long": "x" * 100_000}}}, "limit of 100,000 bytes"),
        ({"scenario": {"world": "web", "deep": json.loads("[" * 400 + "]" * 400)}}, "scenario"),
        ({"scenario": site(*['text "' + "{size}" * 300 + '"'] * 9).to_dict()}, "a page could pass the limit"),
        ({"scenario": 0, "split": "task"}, "split"),
        ({"scenario": 0, "world": "web"}, "of the household world"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(call, request_, message):
    assert message in call("create", 422, **request_)["error"]


def test_what_is_not_a_call_is_refused_in_the_same_shape(client):
    as_json = {"content-type": "application/json"}
    for reply, status, cause in [
        (client.post("create", data={"world": "web"}), 422, "Content-Type: application/json"),
        (client.post("create", content="{'world': 'web'}", headers=as_json), 422, "not JSON"),
        (client.post("create", content=b"\xff", headers=as_json), 400, "body"),
        (client.post("batch/step", json=[{"session": "any"}]), 422, "0.action: Field required"),
        (client.post("jump", json={}), 404, "Not Found"),
        (client.get("step"), 405, "Not Allowed"),
        (client.get("status", headers={"host": "trainer.example"}), 403, "--host"),
    ]:
        assert reply.json().keys() == {"status", "error"} and cause in reply.json()["error"]
        assert reply.status_code == reply.json()["status"] == status


def test_a_body_past_the_limit_or_of_unknown_length_is_refused(client):
    assert client.post("create", content=b" " * (8 << 20 | 1)).status_code == 413
    assert client.post("create", content=iter([b"{}"])).status_code == 411


def test_a_task_that_is_served_to_browsers_cannot_be_tried_out_in_any_variant(call):
    call("create", 403, scenario=1)
    for split in ("environment", "validation", "instruction"):
        for parameters in ({}, {"surprises": True}):
            call("create", 403, world="web", split=split, seed=5, parameters=parameters)
    session = call("create", world="web", split="environment", seed=6)["session"]
    saved = call("snapshot", session=session)
    expected = call("step", session=session, action="go_back()")
    call("restore", **saved)
    call("reset", 403, session=session, seed=5)
    assert call("step", session=session, action="go_back()") == expected


@pytest.mark.slow
def test_with_a_host_every_call_needs_the_token_and_there_are_no_pages():
    with (
        server("--host", "127.0.0.1", "--episodes", "1", token=SECRET) as address,
        connected(address) as client,
    ):
        for wrong in ("", SECRET, f"Bearer {SECRET}x", f"Basic {SECRET}", "Bearer é"):
            reply = client.post("create", json={"scenario": 0}, headers={"authorization": wrong.encode()})
            assert reply.status_code == 401
        client.headers.update({"authorization": f"Bearer {SECRET}", "host": "trainer.example"})
        assert "Your task" in client.post("create", json={"scenario": 0}).json()["observation"]
        assert client.get(f"{address}start/0").status_code == 404
        assert client.get(f"{address}openapi.json").json()["paths"]["/v1/step"]["post"]["security"]
        lines = run(
            sys.executable, ROOT / "examples/http_client.py", address, AFIELD_TOKEN=SECRET
        ).splitlines()
        assert len(lines) == 8 and client.get("status").json()["sessions"] == 1


def test_with_out_the_first_fair_try_at_each_of_the_server_s_scenarios_is_scored(tmp_path):
    def start(number):
        return client.post("create", json={"scenario": number}).json()["session"]

    def play(session, commands):
        turns = client.post("batch/step", json=[{"session": session, "action": one} for one in commands])
        return turns.json()[-1]["info"]["success"]

    scenarios = [flat(max_steps=steps) for steps in (20, 21, 22, 23)]
    afield.save_scenarios(scenarios, file := tmp_path / "flats.jsonl")
    with server("--scenarios", file, "--out", tmp_path / "run") as address, connected(address) as client:
        assert play(start(0), FLAT_PLAN)
        saved = client.post("snapshot", json={"session": start(1)}).json()
        play(saved["session"], ["look"])
        client.post("restore", json=saved)
        assert play(saved["session"], FLAT_PLAN)
        play(start(scenarios[2].to_dict()), ["look"])
        assert play(start(2), FLAT_PLAN)
        start(3)
        play(start(flat().to_dict()), FLAT_PLAN)
        for easier in ({"max_steps": 99}, {"progress": True}):
            assert client.post("create", json={"scenario": 3} | easier).status_code == 403
    traces = afield.load_run(tmp_path / "run").traces
    assert [(scenarios.index(trace.scenario), trace.trial, trace.success) for trace in traces] == [
        (0, 1, True), (1, 1, False), (2, 1, False), (2, 2, True), (2, 3, False), (3, 1, False),
    ]  # fmt: skip
    assert not any(map(first_difference, traces))


def test_a_host_without_a_long_token_is_refused():
    needs("serve", "fastapi")
    command = [*AFIELD, "serve", "--host", "127.0.0.1", "--port", "0", "--episodes", "1"]
    env = os.environ | {"AFIELD_TOKEN": "brief"}
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "AFIELD_TOKEN" in done.stderr and "brief" not in done.stderr


@pytest.mark.slow
def test_schemathesis_finds_no_server_error_and_no_reply_outside_the_schema(address, call, tmp_path):
    needs("test", "schemathesis")
    # Without these it would hardly ever name a world or a session that exists.
    session = call("create", scenario=0)["session"]
    (tmp_path / "hooks.py").write_text(HOOKS.format(session=session))
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    examples = os.environ.get("AFIELD_API_EXAMPLES", "15")
    output = run(
        *(sys.executable, "-m", "schemathesis.cli", "run", f"{address}openapi.json", "--checks", checks),
        *("--max-examples", examples, "--seed", "0", "--phases", "fuzzing", "--generation-database", "none"),
        *("--request-timeout", "120"),  # A world's first episode may compile its kernels.
        folder=tmp_path,
        SCHEMATHESIS_HOOKS="hooks",
    )
    print(output)
    assert "Tested: 13" in output and call("snapshot", session=session)["snapshot"] > 1


HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    for body in case.body if isinstance(case.body, list) else [case.body]:
        if isinstance(body, dict) and "close" in case.path and body.get("session") == "{session}":
            body["session"] = "spared"
        elif isinstance(body, dict) and (choice := len(str(body)) % 4):
            if "create" in case.path and not body.get("scenario"):
                body.update(world=["household", "navigation", "web"][choice - 1], split=None)
            elif "session" in body and "close" not in case.path:
                body["session"] = "{session}"
"""
