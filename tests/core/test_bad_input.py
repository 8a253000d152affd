"""Files with very many mistakes, control characters, or a version in quotes."""

import copy
import json
import shutil
import subprocess
import sys
import traceback

import pytest

import afield
from afield.envs.scenario import as_scenario
from support import LAMPS, ROOT, flat, lamps, refused, site

STORED = ROOT / "tests/frozen/stored-1"
ESCAPE = "\x1b]0!\x07\x9b31m"
MANY = 10_001
"""So many errors are counted and not listed, so a message that names a field has stopped at the first."""


def containers(value, path=()):
    """The path to each list and dict, going into only the first item of a list."""
    if isinstance(value, list | dict):
        yield path
        inside = value.items() if isinstance(value, dict) else enumerate(value[:1])
        for key, inner in inside:
            yield from containers(inner, (*path, key))


def with_bad_items(whole):
    """Copies, each with one list or dict full of nulls, and the path to it."""
    for path in filter(None, containers(whole)):
        changed = holder = copy.deepcopy(whole)
        for key in path[:-1]:
            holder = holder[key]
        if isinstance(holder[path[-1]], list):
            holder[path[-1]] = [None] * MANY
        elif path[-1] in ("tags", "accepts", "notes", "variables", "tables", "tea"):
            holder[path[-1]] = dict.fromkeys(f"key{number}" for number in range(MANY))
        else:
            continue
        yield changed, path


def test_every_list_and_dict_of_a_scenario_stops_at_its_first_bad_item():
    grid = afield.generate("navigation", tasks="then", surprises="decoy")[0].to_dict()
    grid["stages"][0][0]["what"]["things"] = [0]
    shop = afield.load_scenarios(STORED / "shop.webshop")[0].to_dict()
    tried = set()
    for scenario in (flat().to_dict(), site().to_dict(), grid, shop):
        for changed, path in with_bad_items(scenario):
            with refused(f"^scenario: {'.'.join(map(str, path))}"):
                as_scenario(changed)
            tried.add(path[-1])
    assert tried >= {"items", "traits", "states", "things", "tags", "witness", "price", "attributes"}


def test_a_flood_of_unknown_fields_is_counted():
    with refused("10,001 fields are unknown or wrong"):
        as_scenario(flat().to_dict() | dict.fromkeys(f"key{number}" for number in range(MANY)))


def test_a_trace_stops_at_its_first_bad_item(tmp_path):
    trace = json.loads((STORED / "evaluation/episodes.jsonl").read_text().splitlines()[0])
    agent = trace["agent"] | {"trained_on": [None] * MANY}
    for change, place in [({"steps": [{}] * MANY}, "steps.0.action"), ({"agent": agent}, "trained_on.0")]:
        (tmp_path / "episodes.jsonl").write_text(json.dumps(trace | change) + "\n")
        with refused(place):
            list(afield.load_run(tmp_path).traces)


@pytest.mark.parametrize("name", ["items_shuffle.json", "items_ins_v2.json"])
def test_a_shops_files_stop_at_their_first_bad_item(tmp_path, name):
    shutil.copytree(STORED / "shop", tmp_path, dirs_exist_ok=True)
    bad = [None] * MANY if name == "items_shuffle.json" else {"asin": {"attributes": [None] * MANY}}
    (tmp_path / name).write_text(json.dumps(bad))
    with refused("product 1: expected a JSON object|0: Input should be"):
        afield.load_scenarios(tmp_path)


def test_a_version_in_quotes_is_read_in_scenarios_and_runs(tmp_path):
    assert as_scenario(flat().to_dict() | {"version": "1"}).to_dict() == flat().to_dict()
    with refused("its format version is '2'"):
        as_scenario(flat().to_dict() | {"version": "2"})

    shutil.copytree(STORED / "evaluation", tmp_path, dirs_exist_ok=True)
    for name in ("episodes.jsonl", "seconds.log", "configuration.json"):
        text = (tmp_path / name).read_text()
        quoted = text.replace('"version": 1', '"version": "1"').replace('"version":1', '"version":"1"')
        assert quoted != text
        (tmp_path / name).write_text(quoted)
    traces, clean = (list(afield.load_run(folder).traces) for folder in (tmp_path, STORED / "evaluation"))
    assert traces == clean and traces[0].seconds == clean[0].seconds


@pytest.mark.parametrize(
    "fail",
    [
        lambda: as_scenario(flat().to_dict() | {ESCAPE: 1}),
        lambda: afield.plan(LAMPS.replace("(at ?b)", f"(at{ESCAPE} ?b)"), lamps(2)),
        lambda: afield.load_scenarios(f"missing{ESCAPE}.json"),
    ],
)
def test_an_error_and_its_traceback_show_control_characters_as_escapes(fail):
    with refused(r"\\x1b") as caught:
        fail()
    assert not set("\x1b\x07\x9b") & set("".join(traceback.format_exception(caught.value)))


def test_warnings_reasons_and_plans_show_control_characters_as_escapes(tmp_path):
    problem = lamps(2).replace("(:domain lamps)", f"(:domain {ESCAPE})").replace("l1", f"l{ESCAPE}")
    stuck = problem.replace("(at l0)", "")
    texts = [
        afield.plan(LAMPS, problem).warnings[0],
        afield.plan(LAMPS, stuck.replace("(bright)", f"(lit l{ESCAPE})")).reason,
        afield.validate(LAMPS, problem, [f"(flip l{ESCAPE})"]).reason,
        repr(flat(instruction=ESCAPE)),
    ]
    command = [sys.executable, "-m", "afield", "plan", tmp_path / "d.pddl", tmp_path / "p.pddl"]
    (tmp_path / "d.pddl").write_text(LAMPS)
    (tmp_path / "p.pddl").write_text(problem)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    for text in [*texts, done.stdout, done.stderr]:
        assert "\\x1b" in text and not set("\x1b\x07\x9b") & set(text)
