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
from servers import AFIELD, needs, run
from support import ROOT, refused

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


def test_an_evaluation_that_was_stopped_goes_on_to_the_same_episodes_and_report(stored):
    episodes, report = stored / "evaluation/episodes.jsonl", stored / "evaluation/report.json"
    whole, summary = objects_in(episodes), json.loads(report.read_text())
    columns = (stored / "evaluation/report.csv").read_text().partition("\n")[0].split(",")
    assert holds(afield.load_run("evaluation").report().summary(), summary)
    episodes.write_text("".join(episodes.read_text().splitlines(keepends=True)[:4]))
    splits = ["--split", "validation", "--split", "environment"]
    command = ["evaluate", "navigation", *splits, "--episodes=3", "--trials=2", *OPTIONS, "--out=evaluation"]
    assert afield.load_run("evaluation").report().summary()["partial"]
    unsure = subprocess.run([*AFIELD, *command], capture_output=True, text=True)
    assert unsure.returncode == 2 and "recorded too little of the agent" in unsure.stderr
    run(*AFIELD, *command, "--same-agent")
    assert holds(objects_in(episodes), whole)
    assert set(columns) <= set((stored / "evaluation/report.csv").read_text().partition("\n")[0].split(","))


def test_a_curriculums_folder_takes_another_round(stored):
    played = objects_in(episodes := stored / "curriculum/episodes.jsonl")
    rounds = ["--strategy=plr", "--rounds=3", "--episodes=3"]
    run(*AFIELD, "curriculum", "navigation", *rounds, *OPTIONS, "--out=curriculum", "--same-agent")
    assert objects_in(episodes)[:6] == played and len(objects_in(episodes)) == 9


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
    reply = endpoint.complete([{"role": "user", "content": "Hello"}], (0, 0))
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
