"""What users saved with version 1 of each format opens whole, in every later release."""

import json
import shutil
import subprocess
import tomllib

import pytest

import afield
from afield.agents.config import find_config
from afield.agents.language.endpoint import Endpoint
from afield.evaluation.running.replay import first_difference
from servers import AFIELD, needs
from support import ROOT, flat, refused

TINY = {"domains": "rooms", "size": 7, "rooms": 1, "locks": 0, "clutter": 0, "tasks": "reach"}
OPTIONS = ["--agent", "steady:steady", "--max-steps", "8", *(f"--set={key}={TINY[key]}" for key in TINY)]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := shutil.copytree(ROOT / "tests/frozen/stored-1", tmp_path / "moved here"))
    return folder


def objects_in(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def holds(now, then):
    """Whether all that was there is there still. A later release may add to it."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.mark.parametrize(("name", "count"), [("run", 5), ("evaluation", 11), ("curriculum", 6)])
def test_traces_open_with_every_field_and_replay(stored, name, count):
    traces = afield.load_run(name).traces
    assert len(traces) == count
    lines, times = objects_in(stored / name / "episodes.jsonl"), objects_in(stored / name / "seconds.log")
    for trace, line, time in zip(traces, lines, times, strict=True):
        now = json.loads(trace.to_json()) | {"scenario": trace.scenario.to_dict(stored / name)}
        assert holds(now, line) and first_difference(trace) is None
        assert (trace.scenario.id, list(trace.seconds)) == (time["scenario"], time["seconds"])


def refusal_of(*command):
    done = subprocess.run([*AFIELD, *command], capture_output=True, text=True)
    assert done.returncode == 2
    return done.stderr


def test_an_evaluation_gives_the_same_report(stored):
    summary = json.loads((stored / "evaluation/report.json").read_text())
    columns = (stored / "evaluation/report.csv").read_text().partition("\n")[0].split(",")
    report = afield.load_run("evaluation").report()
    assert holds(report.summary(), summary)
    report.save("again")
    assert set(columns) <= set((stored / "again/report.csv").read_text().partition("\n")[0].split(","))


def test_an_evaluation_that_was_stopped_reports_and_says_why_it_cannot_resume(stored):
    episodes = stored / "evaluation/episodes.jsonl"
    episodes.write_text(kept := "".join(episodes.read_text().splitlines(keepends=True)[:4]))
    assert afield.load_run("evaluation").report().summary()["partial"]
    splits = ["--split", "validation", "--split", "environment"]
    command = ["evaluate", "navigation", *splits, "--episodes=3", "--trials=2", *OPTIONS, "--out=evaluation"]
    assert "began with version 1 of the navigation generator" in refusal_of(*command, "--same-agent")
    assert episodes.read_text() == kept


def test_a_curriculums_folder_says_why_it_takes_no_more_rounds(stored):
    played = objects_in(episodes := stored / "curriculum/episodes.jsonl")
    command = ["curriculum", "navigation", "--strategy=plr", "--rounds=3", "--episodes=3", *OPTIONS]
    assert "began with version 1 of the navigation generator" in refusal_of(*command, "--out=curriculum")
    assert objects_in(episodes) == played


def test_a_stopped_run_of_an_imported_benchmark_goes_on_if_the_agent_is_said_to_be_the_same(stored):
    games = [flat(max_steps=limit, tags={"source": "alfworld"}) for limit in (2, 3)]
    afield.run("random", games[:1], out="imported")
    first_release = json.loads((stored / "run/configuration.json").read_text())
    first_release |= {"agent": "random", "first_scenario": games[0].id}
    (stored / "imported/configuration.json").write_text(json.dumps(first_release))
    with refused("recorded too little of the agent"):
        afield.run("random", games, out="imported")
    assert len(afield.run("random", games, out="imported", same_agent=True).traces) == 2


def test_a_curriculums_state_keeps_every_scenario_and_outcome(stored):
    curriculum = afield.curriculum("navigation", "plr", seed=1, **TINY)
    curriculum.load("state.jsonl")
    curriculum.save("again.jsonl")
    rows = objects_in(stored / "again.jsonl")
    assert holds(rows, objects_in(stored / "state.jsonl"))
    assert [(row["wins"], row["score"]) for row in rows[1:]] == [(1, 0.25), (0, 2), (0, 0.5)]


def test_a_memory_keeps_every_entry_and_learns_more():
    memory = afield.Memory("memory.db")
    counts = {kind: len(memory.recall(kind, limit=1000)) for kind in ("episode", "prior", "lesson", "plan")}
    assert counts == {"episode": 2, "prior": 78, "lesson": 3, "plan": 9}
    assert memory.recall("lesson", like="safe", limit=1)[0].text == "a safe may be locked"
    trace = afield.run("agent.toml", afield.generate("household", seed=1, rooms=1)).traces[0]
    assert trace.success and trace.steps[0].notes["recalled"]
    assert len(memory.recall("episode", limit=1000)) == 3
    assert memory.learned_from() == {"household/train": 1, "unknown": 2}
    assert trace.agent.name == "agent.toml (memory of unknown origin)"


def test_a_saved_reply_is_found_again(monkeypatch):
    needs("llm", "openai")
    monkeypatch.delattr(Endpoint, "_call")
    endpoint = Endpoint(find_config("speaker.toml", None, None, None).model)
    reply = endpoint.complete([{"role": "user", "content": "Hello"}], [], (0, 0))
    assert (reply.text, reply.tokens) == ("Action: look", 12)


def test_files_that_people_typed_mean_what_they_did(stored):
    for name in ("searcher.toml", "speaker.toml"):
        design, typed = find_config(name, None, None, None), tomllib.loads((stored / name).read_text())
        typed.get("model", {}).pop("cache", None)  # It becomes a whole path.
        assert holds(design.model_dump() | {"version": 1}, typed)
    held = afield.generate("household", "custom", 8, hold_out="hold-outs.toml")
    assert {one.tags["task"] for one in held} == {"pick_heat_then_place_in_recep", "slice_and_place"}
    assert [one.id for one in afield.load_scenarios("typed.grid")] == ["f7a46458e0531e47"]
    goals = afield.load_scenarios("shop.webshop")
    assert len(goals) == 5 and (goals[0].id, goals[0].mode) == ("d26922d68c687a6a", "text_rich")


def test_a_typed_version_may_be_in_quotes_but_not_a_later_one(stored):
    text = (path := stored / "shop.webshop").read_text()
    path.write_text(text.replace("version = 1", 'version = "1"'))
    assert len(afield.load_scenarios(path)) == 5
    path.write_text(text.replace("version = 1", "version = 2"))
    with refused("shop.webshop: its format version is 2; this afield reads 1"):
        afield.load_scenarios(path)
