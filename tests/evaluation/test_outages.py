"""What stops a run is not scored as the agent's loss, and no part of a run passes for the whole."""

import csv
import json
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

import afield
from servers import needs
from support import FLAT_PLAN, flat

AGENT = f"""
import ctypes, os, afield

class Winner:
    def reset(self, observation, info, seed):
        self.commands = iter({FLAT_PLAN})
        if "Xanadu" in observation and os.path.exists("down"):
            raise afield.Outage("the server is down")
        if "Segfault" in observation:
            ctypes.string_at(0)

    def act(self, observation, info):
        return next(self.commands)

class Wanderer(Winner):
    def __init__(self):
        os.chdir(os.path.join(os.path.dirname(__file__), "elsewhere"))
"""
GIVEN = "--scenarios homes.jsonl --agent winner:Winner"


@pytest.fixture(autouse=True)
def agent(tmp_path, monkeypatch):
    (tmp_path / "winner.py").write_text(AGENT)
    monkeypatch.delitem(sys.modules, "winner", raising=False)


def save(folder, *instructions):
    afield.save_scenarios([flat(instruction=one) for one in instructions], folder / "homes.jsonl")


@pytest.mark.parametrize("command", ["run --trials 2", "evaluate --judge 0", "run --workers 2 --threads 2"])
@pytest.mark.slow
def test_an_outage_stops_the_run_with_no_score_and_the_same_command_finishes_it(cli, tmp_path, command):
    save(tmp_path, "first", "second", "Xanadu", "last")
    Path("down").touch()
    code, printed, said = cli(line := f"{command} {GIVEN} --out out --json")
    assert (code, printed) == (3, "") and "the server is down" in said
    assert not Path("out/report.json").exists()
    assert all(trace.success for trace in afield.load_run("out").traces)
    Path("down").unlink()
    code, printed, _ = cli(line)
    found = json.loads(printed)
    assert (code, found["episodes"], found["success_rate"], found["partial"]) == (0, 4, 1, False)


def test_after_an_outage_no_thread_begins_another_episode():
    begun = []

    def cut_off(observation):
        begun.append(observation)
        raise afield.Outage("no quota")

    with pytest.raises(afield.Outage, match="no quota"):
        afield.run(cut_off, [flat()] * 100, threads=4)
    assert 1 <= len(begun) <= 4


def test_a_users_own_client_that_cannot_reach_its_model_is_an_outage():
    needs("llm", "openai")
    import openai

    with socket.socket() as deaf:  # It is bound, and does not listen.
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        with (
            openai.OpenAI(base_url=address, api_key="none", max_retries=0) as client,
            pytest.raises(afield.Outage, match="APIConnectionError"),
        ):
            afield.run(lambda _: client.models.list(), [flat()])


def failing_with(status, wrap):
    """An agent whose call of a web service gets this status."""

    def act(observation):
        try:
            httpx.Response(status, request=httpx.Request("POST", "http://127.0.0.1/")).raise_for_status()
        except httpx.HTTPStatusError as error:
            if wrap == "in a group":
                raise ExceptionGroup("tasks", [error]) from None
            if wrap == "as a cause":
                raise RuntimeError("out of retries") from error
            raise

    return act


@pytest.mark.parametrize("wrap", ["bare", "in a group", "as a cause"])
def test_a_status_that_refuses_the_caller_is_an_outage_and_a_bad_request_is_the_agents_error(wrap):
    for status in (402, 429, 503):
        with pytest.raises(afield.Outage, match=f"status {status}"):
            afield.run(failing_with(status, wrap), [flat()])
    assert afield.run(failing_with(400, wrap), [flat()]).summary()["errors"] == 1


def test_every_form_of_a_stopped_runs_report_says_that_it_is_partial(cli, tmp_path):
    save(tmp_path, "first", "Xanadu", "last")
    Path("down").touch()
    cli(f"evaluate {GIVEN} --judge 0 --timeout 0 --out out")
    words = "Partial: only 1 of this run"
    assert words in cli("report out")[1] and words in Path("out/report.html").read_text()
    figures = json.loads(Path("out/report.json").read_text())
    assert (figures["partial"], figures["planned_episodes"]) == (True, 3)
    assert figures["afield_version"] == afield.__version__
    assert {row["partial"] for row in csv.DictReader(Path("out/report.csv").read_text().splitlines())} == {
        "True"
    }
    run = afield.load_run("out/episodes.jsonl")
    assert run.summary()["partial"] and "partial" in repr(run) and "partial" in repr(run.report())
    assert any(words in warning for warning in afield.compare("out", run)["warnings"])


@pytest.mark.slow
def test_a_segfault_in_the_commands_one_worker_costs_one_episode(cli, tmp_path):
    save(tmp_path, "first", "Segfault", "last")
    code, printed, said = cli(f"evaluate {GIVEN} --judge 0 --json")
    assert (code, json.loads(printed)["success_rate"]) == (0, 2 / 3) and "Crash" in said


@pytest.mark.slow
def test_a_segfault_in_the_callers_process_says_where_and_the_same_call_gets_past_it(tmp_path):
    save(tmp_path, "first", "Segfault", "last")
    call = "import afield, winner; afield.run(winner.Winner, afield.load_scenarios('homes.jsonl'), out='out')"
    first, again = (
        subprocess.run([sys.executable, "-c", call], cwd=tmp_path, capture_output=True, text=True)
        for _ in range(2)
    )
    assert first.returncode == -signal.SIGSEGV and "winner.py" in first.stderr
    assert again.returncode == 0
    assert [trace.outcome for trace in afield.load_run(tmp_path / "out").traces] == [
        "success",
        "error",
        "success",
    ]


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("evaluate --scenarios homes.jsonl --judge 0", "report.html"),
        ("curriculum household --rounds 1 --episodes 2 --max-steps 1", "curriculum.html"),
    ],
)
def test_an_agent_that_changes_the_working_folder_misplaces_nothing(cli, tmp_path, command, result):
    save(tmp_path, "first")
    Path("elsewhere").mkdir()
    assert cli(f"{command} --agent winner:Wanderer --timeout 0 --out out")[0] == 0
    assert (tmp_path / "out" / result).exists() and not list((tmp_path / "elsewhere").iterdir())
