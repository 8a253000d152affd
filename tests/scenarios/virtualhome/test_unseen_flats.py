"""The people's tasks, placed afresh in other flats."""

import json

import pytest
from flats import FETCH_MILK, graph, playing, record

import afield
from afield.scenarios.ontology import generated_worlds
from support import data, refused


@pytest.fixture
def small_data(tmp_path):
    """Eight ways to ask for milk, and two flats with other ids and none of the tasks' things."""
    tasks = [
        record((1000, "ON", 11), program=FETCH_MILK, id=str(number), description=f"Milk for {number}.")
        for number in range(8)
    ]
    (tmp_path / "tasks.jsonl").write_text("\n".join(map(json.dumps, tasks)))
    for scene in (2, 6):
        nodes = [node | {"id": node["id"] + 100 * scene} for node in graph()["nodes"] if node["id"] < 1000]
        edges = [
            edge | {end: edge[end] + 100 * scene for end in ("from_id", "to_id")}
            for edge in graph()["edges"]
            if max(edge["from_id"], edge["to_id"]) < 1000
        ]
        (tmp_path / f"TrimmedTestScene{scene}_graph.json").write_text(
            json.dumps({"nodes": nodes, "edges": edges})
        )
    return {"path": tmp_path / "tasks.jsonl", "flats": tmp_path}


@pytest.mark.parametrize(("split", "table"), [("train", 211), ("environment", 611)])
def test_a_task_is_matched_with_the_new_flats_furniture(small_data, split, table):
    (scenario,) = afield.generate("virtualhome", split, **small_data)
    assert scenario.instruction.endswith(f"<milk> (1000) ON <table> ({table}).")
    assert f"[OPEN] <freezer> ({table + 1})" in scenario.witness
    assert playing(scenario, *scenario.witness)[2]["success"]
    assert afield.generate("virtualhome", split, **small_data) == [scenario]


def test_the_generator_says_what_data_it_lacks(small_data):
    with refused("give path= and flats="):
        afield.generate("virtualhome")
    with refused("none of these tasks is in the split 'task'"):
        afield.generate("virtualhome", "task", **small_data)
    with refused("did you mean 'tidy up'"):
        afield.generate("virtualhome", tasks="tidy it", **small_data)
    with refused("found none of the scenes"):
        afield.generate("virtualhome", path=small_data["path"], flats=small_data["path"])
    assert "virtualhome" not in generated_worlds()


@pytest.mark.slow
def test_real_splits_hold_out_what_they_name_and_every_witness_wins():
    real = {"path": data("virtualhome/tasks.jsonl.xz"), "flats": data("virtualhome/extra-tasks.jsonl.xz")}
    splits = {
        split: afield.generate("virtualhome", split, 20, **real)
        for split in ("train", "validation", "task", "environment")
    }

    def values(split, tag):
        return {scenario.tags[tag] for scenario in splits[split]}

    assert values("environment", "flat") == {"scene6", "scene7"}
    assert values("train", "flat") == {"scene2", "scene3", "scene4", "scene5"}
    assert values("task", "task").isdisjoint(values("train", "task"))
    for split, scenarios in splits.items():
        assert all(playing(scenario, *scenario.witness)[2]["success"] for scenario in scenarios)
        assert not any(playing(scenario, "done")[2]["success"] for scenario in scenarios)
        if split != "train":
            assert values(split, "from").isdisjoint(values("train", "from"))
            assert afield.audit(splits["train"], scenarios)["leaks"] == 0
