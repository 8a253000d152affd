import json
import os
import signal
import subprocess
import sys

import pytest
from typer.testing import CliRunner

import afield
from afield.cli.main import app
from afield.scenarios.generator import Generator
from servers import AFIELD, limit_files
from support import flat, messages_in, refused

AGENT = '''
import itertools, os, time

class Cold:
    """It never heats anything. It dies or hangs where the environment says."""
    privileged, episodes = True, itertools.count(1)

    def reset(self, observation, info, seed):
        number = str(next(Cold.episodes))
        if number == os.environ.get("DIE_AT"):
            os._exit(9)
        if number in os.environ.get("HANG_AT", "").split():
            print("hanging", flush=True)
            time.sleep(100)
        self.plan = iter(info["env"].scenario.witness)

    def act(self, observation, info):
        command = next(self.plan, "look")
        return "shrug" if command.startswith("heat") else command

'''
LOOP = (
    "curriculum household --agent cold:Cold --rounds 3 --episodes 25 --max-steps 30 --set rooms=1 "
    "--timeout 0 --json"
)
SHORT = "curriculum household --agent oracle --episodes 3 --repeats 2 --set rooms=1 --out"


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.mark.slow
def test_the_command_names_a_weakness_and_a_stopped_run_ends_as_one_left_alone(tmp_path, monkeypatch):
    def started(*more, **variables):
        words = [*AFIELD, *LOOP.split(), "--out", stopped, *more]
        return subprocess.Popen(words, env=os.environ | variables, stderr=subprocess.PIPE, text=True)

    def kept():
        return len(afield.load_run(stopped).traces)

    (tmp_path / "cold.py").write_text(AGENT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    result = json.loads(command(*LOOP.split(), "--out", alone := tmp_path / "alone").stdout)
    words = (alone / "weaknesses.txt").read_text()
    assert "need the command 'heat': 100%" in words and "where 'heat' was due" in words
    assert result["weaknesses"][0]["value"] == "heat"
    assert len(afield.load_scenarios(alone / "scenarios.jsonl")) == 75
    assert (alone / "curriculum.html").read_text().count("<img") == 9

    stopped = tmp_path / "stopped"
    with started(DIE_AT="33") as process:
        assert (process.wait(), kept()) == (9, 32)
    # One thread hangs in its first episode, so the four that the other finishes are waiting their turn.
    with started("--threads", "2", HANG_AT="1 6") as process:
        assert [next(messages_in(process.stderr)) for _ in range(2)] == ["hanging\n"] * 2
        process.send_signal(signal.SIGINT)
        (said,) = messages_in(process.stderr)
        assert "the same command goes on" in said and (process.wait(), kept()) == (130, 36)
    lines = (alone / "episodes.jsonl").read_bytes().splitlines(keepends=True)
    with started() as process:
        limit_files(process, len(b"".join(lines[:60])) + 10)
        (said,) = messages_in(process.stderr)
        assert "File too large" in said and (process.wait(), kept()) == (2, 60)

    assert json.loads(command(*LOOP.split(), "--out", stopped).stdout) == result
    assert next(sys.modules["cold"].Cold.episodes) == 75 + (75 - 60) + 1
    assert sorted((stopped / "episodes.jsonl").read_bytes().splitlines(keepends=True)) == sorted(lines)
    for name in ("scenarios.jsonl", "state.jsonl", "weaknesses.txt", "curriculum.html"):
        assert (stopped / name).read_bytes() == (alone / name).read_bytes()


def test_a_folder_goes_on_with_a_release_whose_generator_makes_other_scenarios(tmp_path, monkeypatch):
    command(*SHORT.split(), tmp_path, "--rounds", 2)
    before = afield.load_scenarios(tmp_path / "scenarios.jsonl")
    (file := tmp_path / "episodes.jsonl").write_text("".join(file.read_text().splitlines(True)[:9]))
    make = Generator.__call__
    monkeypatch.setattr(Generator, "__call__", lambda self, seed, index: make(self, seed + 1, index))
    command(*SHORT.split(), tmp_path, "--rounds", 3)
    after = afield.load_scenarios(tmp_path / "scenarios.jsonl")
    assert after[:5] == before[:5] and len({*before, *after}) == 10
    assert [trace.scenario for trace in afield.load_run(tmp_path).traces] == [
        one for one in after for _ in range(2)
    ]
    rows = [json.loads(line) for line in (tmp_path / "state.jsonl").read_text().splitlines()[1:]]
    assert [row["wins"] for row in rows if row["tries"]] == [2] * 9


def test_a_folder_that_is_anothers_or_was_edited_is_refused(tmp_path):
    command(*SHORT.split(), run := tmp_path / "run", "--rounds", 2)
    with refused("seed was 0, and is now 1"):
        command(*SHORT.split(), run, "--seed", 1)
    with refused('is now .*"layouts": null'):
        command(*SHORT.split(), run, "--set", "layouts=none")
    (file := run / "episodes.jsonl").write_text(file.read_text().partition("\n")[2])
    with refused("is not one that would be played"):
        command(*SHORT.split(), run)
    afield.save_scenarios([flat()], tmp_path / "scenarios.jsonl")
    with refused("would be overwritten"):
        command(*SHORT.split(), tmp_path)


@pytest.mark.slow
def test_an_agent_that_raises_in_every_episode_fails_the_command(tmp_path):
    words = ["curriculum", "household", "--agent", "math:hypot", "--rounds", "2", "--episodes", "2", "--out"]
    with refused("agent"):
        command(*words, tmp_path)
    words[3] = "textwrap:indent"
    assert command(*words, tmp_path).exit_code == 1
    assert "ended in an error" in (tmp_path / "weaknesses.txt").read_text()


def test_errors_in_early_rounds_are_told_though_the_last_round_is_all_won(tmp_path, monkeypatch):
    shaky = AGENT.replace("Cold", "Shaky").replace('"heat"', '"never"').replace("os._exit(9)", "1 / 0")
    (tmp_path / "shaky.py").write_text(shaky)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("DIE_AT", "2")
    words = (
        "curriculum household --agent shaky:Shaky --rounds 2 --episodes 2 --set rooms=1 --timeout 0 --out run"
    )
    printed = command(*words.split()).stdout
    page = (tmp_path / "run" / "curriculum.html").read_text()
    for text in (printed, page, (tmp_path / "run" / "weaknesses.txt").read_text()):
        assert "1 of all 4 episodes ended in an error" in text and "last round it won 2 of 2" in text
    assert "ZeroDivisionError" in page and page.count("<b>Ended in an error</b>") == 1
    assert "<td>1 of 2</td>" in page
