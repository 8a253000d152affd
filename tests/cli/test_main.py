import json
import os
import subprocess
import sys

import pytest

import afield
from support import flat


def test_generate_run_and_render_chain(cli, tmp_path):
    assert (
        cli("generate household --count 3 --seed 2 --set rooms=1,2 --set layouts=none --out a.jsonl")[0] == 0
    )
    assert afield.load_scenarios("a.jsonl") == afield.generate(
        "household", count=3, seed=2, rooms=(1, 2), layouts=None
    )
    code, out, _ = cli("run --scenarios a.jsonl a.jsonl --agent oracle --out run --json")
    summary = json.loads(out)
    assert (code, summary["episodes"], summary["success_rate"], summary["privileged"]) == (0, 6, 1, True)
    assert summary["mean_steps"] == afield.load_run("run").mean_steps
    assert cli("render run --episode 5 --out a.png")[0] == 0
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_run_prints_a_row_for_each_task_type(cli):
    code, out, _ = cli("run household --episodes 4 --set preset=alfworld --set tasks=look_at_obj_in_light")
    rows = [line.split() for line in out.splitlines()]
    assert code == 0 and [row[:4] for row in rows if "%" in "".join(row)] == [
        ["look_at_obj_in_light", "4", "4", "100.0%"],
        ["all", "4", "4", "100.0%"],
    ]


def test_generate_writes_to_standard_output_by_default(cli):
    assert [json.loads(line)["world"] for line in cli("generate household --count 2")[1].splitlines()] == [
        "household"
    ] * 2


def test_a_users_agent_is_found_in_the_working_folder_and_its_prints_do_not_spoil_json(cli, tmp_path):
    (tmp_path / "my_agent.py").write_text(
        "class Mine:\n def reset(self, *_): print('hello')\n def act(self, *_): 1 / 0\n"
    )
    code, out, err = cli("run --agent my_agent:Mine --episodes 2 --json")
    assert json.loads(out)["errors"] == 2 and code == 1 and "ZeroDivisionError" in err


def test_plan_prints_the_competitions_format(cli, tmp_path):
    (tmp_path / "d.pddl").write_text(afield.domain("household"))
    (tmp_path / "p.pddl").write_text(flat().to_pddl())
    (tmp_path / "q.pddl").write_text(flat().to_pddl().replace("(heats microwave-1)", ""))
    code, out, _ = cli("plan d.pddl p.pddl --optimal")
    assert (code, out.splitlines()[-2:]) == (0, ["(put apple-1 desk-1)", "; cost = 10"])
    code, out, _ = cli("plan d.pddl q.pddl")
    assert code == 1 and out.startswith("; unsolvable")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run houshold", "did you mean 'household'"),
        ("run --scenarios nowhere", "nowhere: there is no such file"),
        ("run --scenarios a --split train", "do not go with --scenarios"),
        ("run --set rooms", "KEY=VALUE"),
        ("run --set rooms=many", "rooms.0: Input should be a valid integer"),
        ("run --set seed=3", "unknown parameter 'seed'"),
        ("generate household --out a.csv", "must end in .jsonl"),
        ("generate household --out .", "must end in .jsonl"),
        ("generate household --out run/episodes.jsonl", "the name of a run's traces"),
        ("run --out traces.jsonl", "a run is a folder"),
        ("run .", "give it with --scenarios"),
        ("report run/report.json", "expected a run's folder"),
        ("plan a.pddl b.pddl", "a.pddl: No such file"),
        ("render . --out a.gif", "episodes.jsonl: No such file"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, line, message):
    code, out, err = cli(line)
    assert (code, out) == (2, "") and message in err and len(err.splitlines()) == 1


@pytest.mark.slow
def test_it_says_when_kernels_compile_and_only_then(tmp_path):
    (tmp_path / "d.pddl").write_text("(define (domain d) (:predicates (p)) (:action a :effect (p)))")
    (tmp_path / "p.pddl").write_text("(define (problem p) (:goal (p)))")
    command = [sys.executable, "-m", "afield", "plan", "d.pddl", "p.pddl", "--time-limit", "1"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    cold, warm = (
        subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True) for _ in range(2)
    )
    assert cold.stdout == warm.stdout == "(a)\n; cost = 1\n"
    assert cold.stderr.startswith("Compiling afield.planners.") and warm.stderr == ""


def test_evaluate_report_and_compare_chain(cli, tmp_path):
    line = "evaluate household --episodes 2 --split validation --split task --judge 0"
    code, out, err = cli(f"{line} --agent oracle --trained-on all --out a")
    assert code == 0 and "privileged" in out and "fewer than 10 layouts" in err
    assert json.loads(cli(f"{line} --agent random --max-steps 1 --out b --json")[1])["episodes"] == 4
    (tmp_path / "a" / "report.html").unlink()
    assert cli("report a")[1] == out and (tmp_path / "a" / "report.html").exists()
    assert json.loads(cli("compare a b --json")[1])["runs"][1]["difference"]["value"] == -1
    assert "-100.0" in cli("compare a b")[1]


def test_evaluate_takes_files_as_splits(cli):
    afield.save_scenarios([flat(), flat(max_steps=2)], "a.jsonl")
    out = cli("evaluate household --scenarios validation=a.jsonl environment=a.jsonl --agent oracle --json")[
        1
    ]
    splits = json.loads(out)["worlds"]["household"]["splits"]
    assert {name: own["success_rate"] for name, own in splits.items()} == {
        "validation": 0.5,
        "environment": 0.5,
    }


def test_audit_exits_1_on_a_leak(cli):
    assert cli("generate household --split environment --count 3 --out a.jsonl")[0] == 0
    assert cli("audit household a.jsonl --count 5")[0] == 0
    code, out, _ = cli("audit a.jsonl household:environment --count 5")
    assert code == 1 and "3 scenarios share" in out


def test_hold_outs_are_named_as_the_ontology_lists_them(cli, tmp_path):
    task = afield.generate("household", "validation")[0].tags["task"]
    assert task in cli("ontology household")[1]
    (tmp_path / "mine.toml").write_text(f'[[hold_out]]\nworld = "household"\ntask = "{task}"')
    out = cli("run household --hold-out mine.toml --split custom --episodes 3 --agent random --json")[1]
    assert list(json.loads(out)["tasks"]) == [task]
    assert f'"task": "{task}"' not in cli("generate household --split validation --hold-out mine.toml")[1]
