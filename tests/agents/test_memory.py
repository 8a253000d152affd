import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from models import design

import afield
from afield.agents.memory.recall import recall_for_episode
from afield.scenarios.ontology import in_split
from afield.training.lifelong import transfer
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
    assert texts(memory.recall("plan", place="Web/shop")) == ["heat a mug", "cool a pan"]
    assert texts(memory.recall("plan", place="web", like='heating "mugs" OR (NOT')) == ["heat a mug", "a mug"]
    assert memory.recall("plan", like="") == memory.recall("plan", place="%") == []


def test_a_word_that_ends_in_a_double_s_is_found(memory):
    memory.insert("plan", "fill a glass")
    assert texts(memory.recall("plan", like="the glass")) == ["fill a glass"]


def test_a_wrong_argument_is_named(memory):
    first, _ = memory.insert("plan", "a"), memory.insert("plan", "b")
    for call, message in [
        (lambda: memory.recall("plans"), "kind"),
        (lambda: memory.recall("plan", limit=-2), "limit"),
        (lambda: memory.recall("plan", like=3), "like"),
        (lambda: memory.update(first, text="b"), "another entry has the same"),
        (lambda: memory.delete(memory.recall("plan")[0]), "no entry with the id"),
        (lambda: afield.Memory(memory.path, frozen=True).delete(first), "frozen=True"),
    ]:
        with refused(message):
            call()


def test_a_read_only_memory_is_read_but_refused_before_a_run_that_would_teach_it(memory):
    memory.insert("lesson", "doors stick")
    with memory.path.open("r+b") as file:  # SQLite's own mark of a read-only file, which binds root too.
        file.seek(18)
        file.write(b"\x03")
    assert texts(afield.Memory(memory.path, frozen=True).recall("lesson")) == ["doors stick"]
    with refused("is read-only"):
        afield.Memory(memory.path)


def test_a_full_disk_is_named_and_loses_nothing(memory, monkeypatch):
    def cramped(*arguments, connect=sqlite3.connect, **options):
        (database := connect(*arguments, **options)).execute("PRAGMA max_page_count = 1")
        return database

    memory.insert("lesson", "doors stick")
    monkeypatch.setattr(sqlite3, "connect", cramped)
    with refused("the disk is full"):
        memory.insert("lesson", "long " * 9999)
    assert texts(memory.recall("lesson")) == ["doors stick"]


def test_a_write_that_was_killed_is_undone_even_by_a_frozen_reader(memory, tmp_path):
    memory.insert("lesson", "doors stick")
    with closing(sqlite3.connect(memory.path)) as database:
        database.execute("PRAGMA cache_size = 1")  # So that the change spills to the file before its commit.
        database.execute("UPDATE entries SET text = ?", ["long " * 99_999])
        for ending in ("", "-journal"):
            shutil.copy(f"{memory.path}{ending}", tmp_path / f"killed.db{ending}")
    assert texts(afield.Memory(tmp_path / "killed.db", frozen=True).recall("lesson")) == ["doors stick"]


def test_several_writers_can_make_and_fill_one_file(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: afield.Memory(tmp_path / "new.db").insert("lesson", "wait"), range(8)))
    assert [one.count for one in afield.Memory(tmp_path / "new.db").recall("lesson")] == [8]


def test_an_agent_infers_its_place_from_what_it_sees(memory):
    for domain, seen, place in [("home", "fridge sofa", "drawer"), ("workshop", "lathe vice", "rack")]:
        memory.insert("episode", f"You see {seen}", about="fetch a cloth", place=f"household/{domain}/fetch")
        memory.insert("prior", place, about="cloth", place=f"household/{domain}")
    found = recall_for_episode(
        memory, "household", "fetch a cloth", "Around you, you see lathe 1 and vice 1."
    )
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
        ("notes.txt", "not an afield"),
    ]:
        with refused(message):
            afield.Memory(tmp_path / name)
    with refused("no such memory"):
        afield.run("planner", [flat()], memory=tmp_path / "absent.db")


def test_training_teaches_each_kind_once_and_a_later_episode_is_shorter(memory):
    home = flat(broken=["cabinet 1"], tags={"split": "train", "domain": "home", "task": "heat"})
    runs = [afield.run("planner", [home], memory=memory) for _ in range(2)]
    assert runs[1].mean_steps < runs[0].mean_steps
    assert [(one.place, one.count) for one in memory.recall("episode")] == [("household/home/heat", 1)]
    assert ("apple", "fridge") in [(one.about, one.text) for one in memory.recall("prior")]
    assert "go to microwave; heat apple with microwave" in texts(memory.recall("plan"))
    assert texts(memory.recall("lesson")) == ["a cabinet may not open"]
    assert runs[1].traces[0].steps[0].notes["parts"] == ["memory", "reasoner", "reasoner/planning"]


@pytest.mark.parametrize(
    "tags", [{}, {"split": "validation"}, {"split": "task"}, {"split": "train", "source": "x"}]
)
def test_memory_is_frozen_outside_train_unless_the_run_is_lifelong(memory, tags):
    before = memory.path.read_bytes()
    afield.run("planner", [flat(tags=tags)], memory=memory.path)
    assert memory.path.read_bytes() == before
    lifelong = afield.run("planner", [flat(tags=tags)], memory=memory.path, lifelong=True)
    assert memory.recall("episode") and lifelong.summary()["agent"] == "planner (lifelong)"


@pytest.mark.slow
def test_no_result_depends_on_the_workers_in_any_world(tmp_path):
    worlds = ["household", "navigation", "web", "office"]
    scenarios = [one for world in worlds for one in afield.generate(world, "train", 3)]
    scenarios += [in_split(one, "task") for one in scenarios[::3]]
    found = []
    for name, pool in {"alone": {}, "pool": {"workers": 2, "threads": 2}}.items():
        traces = afield.run("planner", scenarios, memory=tmp_path / name, max_steps=25, **pool).traces
        found.append((traces, [afield.Memory(tmp_path / name).recall(kind) for kind in ("episode", "prior")]))
    assert found[0] == found[1] and not any(trace.error for trace in traces)
    assert [trace.steps[0].notes["place"].split("/")[0] for trace in traces[-len(worlds) :]] == worlds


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
    assert [len(memory.recall("episode", place=domain)) for domain in found["domains"]] == [2, 2]


def test_a_memory_records_what_taught_it_and_results_say_so(cli):
    homes = "household --episodes 2 --set rooms=1 --memory homes.db"
    cli(f"run {homes} --split train")
    honest = json.loads(cli(f"run {homes} --json")[1])
    assert (honest["agent"], honest["learned_from"]) == ("planner", ["household/train"])
    cli(f"run {homes} --lifelong")
    assert afield.Memory("homes.db").learned_from() == {"household/environment": 2, "household/train": 2}
    printed = cli(f"evaluate {homes} --split environment --judge 0 --out out")[1]
    assert "it learned from household/environment, household/train" in printed
    for name in ("episodes.jsonl", "report.json", "report.csv", "report.html"):
        assert "planner (memory taught on test scenarios)" in Path("out", name).read_text()
