import json
import os
import subprocess
import sys

import pytest

import afield
from afield.cli.main import main
from support import flat


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(line):
        monkeypatch.setattr(sys, "argv", ["afield", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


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
        ("plan a.pddl b.pddl", "a.pddl: No such file"),
        ("render . --out a.gif", "episodes.jsonl: No such file"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, line, message):
    code, out, err = cli(line)
    assert (code, out) == (2, "") and message in err and len(err.splitlines()) == 1


def test_it_says_when_kernels_compile_and_only_then(tmp_path):
    (tmp_path / "d.pddl").write_text("(define (domain d) (:predicates (p)) (:action a :effect (p)))")
    (tmp_path / "p.pddl").write_text("(define (problem p) (:goal (p)))")
    command = [sys.executable, "-m", "afield", "plan", "d.pddl", "p.pddl", "--time-limit", "1"]
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    cold, warm = (
        subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True) for _ in range(2)
    )
    assert cold.stdout == warm.stdout == "(a)\n; cost = 1\n"
    assert cold.stderr.count("Compiling") == 1 and warm.stderr == ""
