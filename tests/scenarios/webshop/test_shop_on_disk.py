"""A catalogue that is indexed on disk plays as one in memory does."""

import json
import pickle
import shutil
import subprocess
import sys

import pytest
from shops import LISTINGS, recorded, shopping, write_shop

import afield
from afield.core import json_stream
from afield.integrations import webshop_sim_server
from afield.integrations.webshop import WebAgentTextEnv
from afield.scenarios.webshop import data_files, importer
from support import data, refused

LOAD = "import afield, sys; print(afield.from_webshop(sys.argv[1], on_disk=True)[0].id)"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("AFIELD_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "webshop-1"


@pytest.fixture
def every_file_is_large(monkeypatch):
    """Files are read in pieces that are little longer than a product."""
    for module in (data_files, importer):
        monkeypatch.setattr(module, "is_large", lambda _: True)
    monkeypatch.setattr(json_stream, "MAX_ITEM_LENGTH", 700)


def own_shop(folder):
    """A shop that no other test has, since a process keeps a catalogue open once it has opened it."""
    return write_shop(folder / "shop", [*LISTINGS, LISTINGS[3] | {"asin": "B05", "name": f"\u00c9 {folder}"}])


def goal_fields(scenarios):
    return [scenario.model_dump(exclude={"catalogue"}) for scenario in scenarios]


def test_the_recorded_goals_rankings_and_episodes_are_exact_on_disk(monkeypatch):
    monkeypatch.setattr(webshop_sim_server, "_MAX_LISTED_GOALS", 10)
    env = WebAgentTextEnv("text", data("webshop"), on_disk=True)
    goals = pickle.loads(pickle.dumps(env.server.goals))
    assert not isinstance(goals, list) and len(goals) == 6910
    for ours, theirs in zip(goals[::7], recorded("goals")[::7], strict=True):
        assert ours | {"session": theirs["session"]} == theirs | {"weight": pytest.approx(theirs["weight"])}
    for episode in recorded("transcripts"):
        assert env.reset(session=episode["session"])[0] == episode["observation"]
        for step in episode["steps"]:
            assert env.step(step["action"]) == (step["observation"], step["reward"], step["done"], None)
    shop = env.server._source.shop
    asins = list(shop.numbers)
    for case in recorded("search_top50"):
        assert [asins[at] for at in shop.search(case["query"])] == [hit[0] for hit in case["hits"]]


def test_a_large_file_is_indexed_once_and_has_the_goals_of_a_small_one(tmp_path, request, capsys):
    folder = own_shop(tmp_path)
    in_memory = afield.from_webshop(folder)
    request.getfixturevalue("every_file_is_large")
    on_disk = afield.from_webshop(folder)
    assert goal_fields(on_disk) == goal_fields(in_memory) and len(on_disk[0].catalogue.text) < 100
    for query in ("<c> fashion", "<q> tables", "<q> nothing", "\u00e9 wool", "\ud800"):
        assert shopping(on_disk[0], f"search[{query}]")[1] == shopping(in_memory[0], f"search[{query}]")[1]
    importer._read_goals.cache_clear()
    assert afield.from_webshop(folder) == on_disk
    assert capsys.readouterr().err.count("Indexing") == 1
    assert afield.from_webshop(folder, products=5) == in_memory  # So few products stay in memory.

    write_shop(folder, LISTINGS[:2])
    assert len(afield.from_webshop(folder)) == 4


def test_people_s_goals_share_the_index_of_the_synthetic_ones(tmp_path, cache):
    folder = own_shop(tmp_path)
    written = {"instruction": "socks.", "instruction_attributes": ["wool"], "instruction_options": ["red"]}
    (folder / "items_human_ins.json").write_text(json.dumps({"B01": [written]}))
    human = afield.from_webshop(folder, on_disk=True, human_goals=True)
    assert goal_fields(human) == goal_fields(afield.from_webshop(folder, human_goals=True))
    assert afield.from_webshop(folder, on_disk=True)[0].catalogue is human[0].catalogue
    assert len(list(cache.glob("catalogue-*"))) == 1


def test_more_goals_than_a_list_may_hold_must_be_narrowed(tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "MAX_GOALS_IN_MEMORY", 4)
    with refused("its 5 goals are more than the limit of 4 in one list; set human_goals, max_goals"):
        afield.from_webshop(own_shop(tmp_path), on_disk=True)
    scenarios = afield.from_webshop(tmp_path / "shop", on_disk=True, max_goals=2)
    assert [scenario.tags["goal"] for scenario in scenarios] == ["0", "1"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: "", r"expected a JSON list, which starts with \["),
        (lambda text: text[:-30], "item 4 is not JSON, or is cut short"),
        (lambda text: text[:-1], r"expected , or \] after item 4"),
        (lambda text: text + "[]", "there is more after the list"),
        (lambda text: "[3, " + text[1:], "product 1: expected a JSON object"),
        (lambda text: "[" * 2000, "item 1 is not JSON"),
        (lambda text: "[ ]", "no instruction is for a product"),
    ],
)
def test_a_bad_large_file_is_named_and_leaves_no_index(tmp_path, cache, every_file_is_large, change, message):
    file = write_shop(tmp_path / "shop") / "items_shuffle.json"
    file.write_text(change(file.read_text()))
    with refused(message):
        afield.from_webshop(file)
    assert {path.suffix for path in cache.iterdir()} == {".lock"}


def test_a_large_file_may_have_any_spacing_and_a_byte_order_mark(tmp_path, every_file_is_large):
    file = tmp_path / "list.json"
    text = " " * 5000 + json.dumps(LISTINGS).replace('}, {"asin', "}\r\n" + " " * 3000 + ',{"asin') + "\n"
    file.write_text(text, encoding="utf-8-sig")
    assert list(json_stream.items_of(file)) == LISTINGS


@pytest.mark.slow
def test_processes_share_one_indexing_and_a_run_names_what_is_missing(tmp_path, cache):
    def python(*arguments):
        command = [sys.executable, *arguments]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    folder = own_shop(tmp_path)
    outputs = [process.communicate() for process in [python("-c", LOAD, folder) for _ in range(3)]]
    assert len({printed for printed, _ in outputs}) == 1
    assert sum(messages.count("Indexing") for _, messages in outputs) == 1

    run = afield.run("oracle", afield.from_webshop(folder, on_disk=True), out=tmp_path / "run", workers=2)
    assert run.success_rate == 3 / 5
    read_run = ("-c", "import afield, sys; print(len(afield.load_scenarios(sys.argv[1])))", tmp_path / "run")
    assert python(*read_run).communicate()[0] == "5\n"

    (catalogue,) = cache.glob("catalogue-*")
    (catalogue / "search-divisors.npy").write_bytes(b"")
    assert "this index is damaged; delete it" in python(*read_run).communicate()[1]
    shutil.rmtree(catalogue)
    assert "load WebShop's files again" in python(*read_run).communicate()[1]
    assert python("-c", LOAD, folder).communicate()[0] == outputs[0][0]
