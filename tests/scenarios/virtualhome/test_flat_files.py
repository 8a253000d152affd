"""Reading VirtualHome's and EAI's files."""

import json
import lzma

import gymnasium as gym
import pytest
from flats import FETCH_MILK, ME, VIRTUALHOME, graph, loaded, playing, real_tasks, record, small_tasks

import afield
from support import data, refused

PROGRAM = "Fetch milk\nGet the milk out.\n\n\n" + "\n".join(FETCH_MILK).replace("(", "(1.")


def test_a_graph_with_its_program_gets_the_goal_that_the_program_brings_about(tmp_path):
    (tmp_path / "file7_1.json").write_text(json.dumps({"init_graph": graph(), "final_graph": {}}))
    (tmp_path / "file7_1.txt").write_bytes(PROGRAM.replace("\n", "\r\n").encode("utf-8-sig"))
    (tmp_path / "notes.json").write_text('{"nodes": [{"id": 1}], "edges": []}')
    (scenario,) = afield.load_scenarios(tmp_path)
    assert scenario.instruction == (
        "Fetch milk. Get the milk out. At the end: <freezer> (12) is OPEN; <milk> (1000) ON <table> (11)."
    )
    assert (scenario.tags["id"], scenario.tags["goal"], scenario.tags["scored"]) == ("7_1", "program", "no")
    assert scenario.witness == (*FETCH_MILK, "done")

    (tmp_path / "bare.json").write_text(json.dumps(graph()))
    assert afield.from_virtualhome(tmp_path / "bare.json", tmp_path / "file7_1.txt")[0].id == scenario.id


def test_a_graph_with_no_task_cannot_be_won_though_eais_empty_goal_is_met(tmp_path):
    (tmp_path / "bare.json").write_text(json.dumps(graph()))
    assert not playing(afield.load_scenarios(tmp_path / "bare.json")[0], "done")[2]["success"]
    assert playing(loaded(record())[0], "done")[2]["success"]


def test_tasks_share_their_flat_and_keep_their_ids_whichever_is_read_first(tmp_path):
    tidy, untidy = record((22, "ON")), record((22, "ON"), id="2_1")
    untidy["init_graph"]["edges"].append({"from_id": 21, "relation_type": "on", "to_id": 20})
    forwards, backwards = loaded(tidy, untidy), loaded(untidy, tidy)
    assert forwards[0].flat is forwards[1].flat
    assert forwards[0].id == backwards[1].id != forwards[1].id == backwards[0].id
    assert playing(forwards[0])[1] == playing(backwards[1])[1] != playing(forwards[1])[1]

    afield.save_scenarios(forwards, tmp_path / "saved.jsonl")
    assert afield.load_scenarios(tmp_path / "saved.jsonl") == forwards
    assert len(list((tmp_path / "assets").iterdir())) == 1


def test_an_environment_reads_a_packed_file_and_names_one_that_is_cut_short(tmp_path):
    path = tmp_path / "tasks.jsonl.xz"
    path.write_bytes(lzma.compress(json.dumps(record((22, "ON"))).encode()))
    assert "The graph is" in gym.make(VIRTUALHOME, path=path, observability="FULL").reset()[0]
    path.write_bytes(path.read_bytes()[:-40])
    with refused(r"tasks\.jsonl\.xz: this is not a whole \.xz file"):
        afield.load_scenarios(path)


def edge(source, relation, target):
    return {"from_id": source, "relation_type": relation, "to_id": target}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda graph: graph["edges"].append(edge(11, "ON", 77)), "an edge names the node 77"),
        (lambda graph: graph["edges"].append(edge(11, "UNDER", 12)), "unknown relation 'UNDER'"),
        (lambda graph: graph["edges"].append(edge(ME, "CLOSE", 11)), "goes only one way"),
        (lambda graph: graph["edges"].pop(0), r"<character> \(3\) is not INSIDE a room"),
        (lambda graph: graph["edges"][1].pop("to_id"), r"init_graph\.edges\.1\.to_id: Field required"),
        (lambda graph: graph["nodes"].append(graph["nodes"][4]), "two nodes have the id 11"),
        (lambda graph: graph["nodes"][2].update(class_name="cat"), "no node of the class 'character'"),
        (lambda graph: graph["nodes"][4]["states"].append("OPENED"), "'OPENED'; did you mean 'OPEN'"),
        (lambda graph: graph["nodes"][4].update(class_name="a (b)"), r"node 11: class_name.*'a_\(b\)'"),
        (lambda graph: graph.pop("nodes"), r"init_graph\.nodes: Field required"),
    ],
)
def test_a_broken_graph_is_refused_with_its_line_and_the_cause(damage, message):
    broken = record()
    damage(broken["init_graph"])
    with refused(rf"tasks\.jsonl:2: .*{message}"):
        loaded(record(), broken)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("[JUMP] <bed> (1.20)", r"no action \[JUMP\]"),
        ("[WALK] <bed> (1.77)", "no node with the id 77"),
        ("[WALK] <bed> (1)", r"that id is <kitchen> \(1\)"),
    ],
)
def test_a_broken_program_is_refused_with_its_line_and_the_cause(line, message):
    with refused(f"line 2 of the program.*{message}"):
        loaded(record(program=[FETCH_MILK[0], line]))


def test_the_small_tasks_have_their_programs_as_witnesses():
    assert [len(scenario.witness) for scenario in small_tasks()] == [6, 6, 5]


@pytest.mark.slow
def test_the_installed_package_gives_the_same_tasks_as_the_packed_file():
    package = data("virtualhome/package")
    (one_graph,) = package.rglob("file27_2.json")
    for path, count in [(package, 4), (package / "virtualhome_eval", 4), (one_graph, 1)]:
        scenarios = afield.load_scenarios(path)
        assert len(scenarios) == count
        for scenario in scenarios:
            same = real_tasks()[scenario.tags["id"]]
            assert (scenario.id, scenario.tags, scenario.witness) == (same.id, same.tags, same.witness)
