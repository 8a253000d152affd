import json
import sqlite3
from contextlib import closing

import pytest
from models import design

import afield
from afield.agents.memory.recall import recollect
from afield.evaluation.lifelong import transfer
from afield.scenarios.ontology import in_split
from servers import AFIELD, run
from support import flat, refused


@pytest.fixture
def memory(tmp_path):
    return afield.Memory(tmp_path / "odd? name#.db")


def texts(entries):
    return [entry.text for entry in entries]


def test_entries_are_inserted_updated_and_deleted(memory):
    first, second = memory.insert("lesson", "ovens are slow"), memory.insert("lesson", "doors stick")
    assert memory.insert("lesson", "doors stick", count=2) == second
    assert [(one.text, one.count) for one in memory.recall("lesson")] == [
        ("doors stick", 3),
        ("ovens are slow", 1),
    ]
    memory.update(first, text="fridges hum")
    assert (memory.recall("lesson", like="oven"), texts(memory.recall("lesson", like="a fridge"))) == (
        [],
        ["fridges hum"],
    )
    memory.delete(second)
    assert memory.recall("lesson", like="doors") == []
    with refused("there is no entry"):
        memory.delete(second)
    with refused("count"):
        memory.update(first, count=-1)


def test_entries_are_found_by_place_and_by_likeness(memory):
    for text, place in [
        ("heat a mug", "web/shop"),
        ("cool a pan", "web/shop/cart"),
        ("a mug", "web/shopping"),
    ]:
        memory.insert("plan", text, place=place)
    assert texts(memory.recall("plan", "Web/shop")) == ["heat a mug", "cool a pan"]
    assert texts(memory.recall("plan", "web", like='heating "mugs" OR (NOT')) == ["heat a mug", "a mug"]
    assert memory.recall("plan", like="") == memory.recall("plan", "%") == []


def test_an_agent_infers_its_place_from_what_it_sees(memory):
    for domain, seen, place in [("home", "fridge sofa", "drawer"), ("workshop", "lathe vice", "rack")]:
        memory.insert("episode", f"You see {seen}", about="fetch a cloth", place=f"household/{domain}/fetch")
        memory.insert("prior", place, about="cloth", place=f"household/{domain}")
    found = recollect(memory, "household", "fetch a cloth", "Around you are lathe 1 and vice 1.")
    assert (found.place, found.priors) == ("household/workshop/fetch", {("cloth", "rack"): 1})


def test_what_is_not_a_memory_of_this_version_is_refused_and_left_alone(memory, tmp_path):
    for path, change in [
        (memory.path, "PRAGMA user_version = 9"),
        (tmp_path / "other.db", "CREATE TABLE t (a)"),
    ]:
        with closing(sqlite3.connect(path)) as database:
            database.execute(change)
    (tmp_path / "notes.txt").write_text("my notes\n" * 99)
    for name, message in [
        (memory.path, "version is 9"),
        ("other.db", "not an afield"),
        ("notes.txt", "not a database"),
    ]:
        with refused(message):
            afield.Memory(tmp_path / name)
    with refused("no such memory"):
        afield.run("planner", [flat()], memory=tmp_path / "absent.db")


def test_training_teaches_each_kind_once_and_a_later_episode_is_shorter(memory):
    home = flat(broken=["cabinet 1"], tags={"split": "train", "domain": "home", "task": "heat"})
    runs = [afield.run("planner", [home], memory=memory.path) for _ in range(2)]
    assert runs[1].mean_steps < runs[0].mean_steps
    assert [(one.place, one.count) for one in memory.recall("episode")] == [("household/home/heat", 1)]
    assert ("apple", "fridge") in [(one.about, one.text) for one in memory.recall("prior")]
    assert "go to microwave; heat apple with microwave" in texts(memory.recall("plan"))
    assert texts(memory.recall("lesson")) == ["a cabinet may not open"]
    assert runs[1].traces[0].steps[0].notes["parts"] == ["memory", "reasoner"]


@pytest.mark.parametrize(
    "tags", [{}, {"split": "validation"}, {"split": "task"}, {"split": "train", "source": "x"}]
)
def test_memory_is_frozen_outside_train_unless_the_run_is_lifelong(memory, tags):
    before = memory.path.read_bytes()
    afield.run("planner", [flat(tags=tags)], memory=memory.path)
    assert memory.path.read_bytes() == before
    lifelong = afield.run("planner", [flat(tags=tags)], memory=memory.path, lifelong=True)
    assert memory.recall("episode") and lifelong.summary()["agent"] == "planner (lifelong)"


def test_no_result_depends_on_the_workers_in_any_world(tmp_path):
    worlds = ["household", "navigation", "web"]
    scenarios = [one for world in worlds for one in afield.generate(world, "train", 3)]
    scenarios += [in_split(one, "task") for one in scenarios[::3]]
    found = []
    for name, pool in {"alone": {}, "pool": {"workers": 2, "threads": 2}}.items():
        traces = afield.run("planner", scenarios, memory=tmp_path / name, max_steps=25, **pool).traces
        found.append((traces, [afield.Memory(tmp_path / name).recall(kind) for kind in ("episode", "prior")]))
    assert found[0] == found[1] and not any(trace.error for trace in traces)
    assert [trace.steps[0].notes["place"].split("/")[0] for trace in traces[-3:]] == worlds


def test_transfer_and_forgetting_follow_their_definitions():
    table = [[0.1, 0.2, 0.3], [0.9, 0.4, 0.3], [0.7, 0.8, 0.7], [0.5, 0.9, 1.0]]
    found = transfer(table, better=1)
    assert found["forward_transfer"] == pytest.approx((0.2 + 0.4) / 2)
    assert found["forgetting"] == pytest.approx((0.4 - 0.1) / 2)
    assert transfer([[30, 30], [20, 25], [22, 20]], better=-1)["forgetting"] == 2


def test_a_lifelong_run_learns_each_domain_and_never_its_tests(tmp_path):
    agent = design(tmp_path, 'reasoner = "random"')
    options = ["--agent", agent, "--episodes", "2", "--max-steps", "3", "--out", tmp_path / "out", "--json"]
    found = json.loads(run(*AFIELD, "lifelong", "household", *options))
    assert found["domains"] == ["household/home", "household/workshop"]
    assert found["mean_steps"]["table"] == [[3, 3]] * 3
    memory = afield.Memory(tmp_path / "out/memory.db")
    assert [len(memory.recall("episode", domain)) for domain in found["domains"]] == [2, 2]
