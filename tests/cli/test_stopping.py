"""Ctrl-C and a full disk lose no finished episode. Both are real: a signal, and a limit on files' sizes."""

import json
import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import gymnasium as gym
import pytest

import afield
from afield.evaluation.running.runner import EpisodeRunner
from support import HOUSEHOLD, flat, messages_in, refused

AGENT = """
import os, time

class Stalls:
    def reset(self, observation, info, seed):
        if str(seed) in os.environ.get("STALL", "").split():
            os.write(2, b"stalled\\n")
            time.sleep(600)

    def act(self, observation, info):
        return "look"
"""
SMALL = "--episodes 6 --max-steps 2 --set rooms=1"
RUN = f"run household {SMALL} --agent stalling:Stalls"
EVALUATE = f"evaluate household {SMALL} --agent stalling:Stalls --split task --judge 0"
LIFELONG = f"lifelong household {SMALL} --agent stalling.toml"
FIRST_TEST = "0-test-household-home"


@pytest.fixture(autouse=True)
def agent(tmp_path):
    (tmp_path / "stalling.py").write_text(AGENT)
    (tmp_path / "stalling.toml").write_text('reasoner = "stalling:Stalls"')


def interrupted(arguments, stalled):
    """What it says when Ctrl-C comes, as from a terminal, while the episodes of these seeds are played."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        env=os.environ | {"STALL": " ".join(map(str, stalled))},
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as child:
        try:
            assert [next(messages_in(child.stderr)) for _ in stalled] == ["stalled\n"] * len(stalled)
            os.killpg(child.pid, signal.SIGINT)
            said = child.communicate(timeout=60)[1]
        finally:
            child.kill()
    return child.returncode, said


@contextmanager
def room_for(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def lines_in(folder):
    return Path(folder, "episodes.jsonl").read_bytes().splitlines(keepends=True)


def but_for_time(printed):
    return json.loads(printed, object_hook=lambda found: found | {"mean_seconds": None})


@pytest.mark.parametrize(
    ("line", "inner", "stalled", "kept"),
    [
        (RUN, "", [3], [0, 1, 2]),
        (f"{EVALUATE} --threads 2", "", [1, 5], [0, 2, 3, 4]),
        (f"{EVALUATE} --workers 2", "", [0, 5], [1, 2, 3, 4]),
        (f"{LIFELONG} --threads 2", FIRST_TEST, [1, 5], [0, 2, 3, 4]),
    ],
)
@pytest.mark.slow
def test_ctrl_c_keeps_even_the_episodes_that_ended_out_of_turn(cli, line, inner, stalled, kept):
    alone = line.partition(" --workers")[0]
    result = cli(f"{alone} --out whole --json")[1]
    whole, folder = lines_in(Path("whole", inner)), Path("out", inner)
    seeds = [json.loads(whole[number])["seed"] for number in stalled]
    code, said = interrupted(["-m", "afield", *line.split(), "--out", "out"], seeds)
    assert code == 130 and said.startswith("afield: interrupted.") and said.count("\n") == 1
    assert lines_in(folder) == (before := [whole[number] for number in kept])
    assert cli(f"render {folder} --out run.html --detail 0")[0] == 0
    assert but_for_time(cli(f"{alone} --out out --json")[1]) == but_for_time(result)
    assert lines_in(folder) == [*before, *(one for one in whole if one not in before)]
    assert all(len(trace.seconds) == 2 for trace in afield.load_run(folder).traces)


@pytest.mark.parametrize("line", [RUN, f"{EVALUATE} --threads 2", f"{EVALUATE} --workers 2"])
@pytest.mark.slow
def test_a_full_disk_keeps_what_fitted(cli, line):
    alone = line.partition(" --workers")[0]
    cli(f"{alone} --out whole")
    whole = lines_in("whole")
    with room_for(sum(map(len, whole[:3])) + 100):
        code, out, said = cli(f"{line} --out out")
    assert (code, out) == (2, "") and said.count("\n") == 1
    assert "out: cannot write: File too large. The 3 episodes" in said and lines_in("out") == whole[:3]
    assert cli("render out --out run.html --detail 0")[0] == cli(f"{alone} --out out")[0] == 0
    assert lines_in("out") == whole


@pytest.mark.slow
def test_a_lifelong_run_goes_on_after_a_full_disk_but_not_with_other_domains(cli):
    result = cli(f"{LIFELONG} --out whole --json")[1]
    with room_for(1000):
        code, _, said = cli(f"{LIFELONG} --out out")
    assert code == 2 and said.count("\n") == 1
    afield.Memory("out/memory.db")
    with room_for(sum(map(len, lines_in(Path("whole", FIRST_TEST))[:3])) + 100):
        code, _, said = cli(f"{LIFELONG} --out out")
    assert code == 2 and "The 3 episodes" in said
    assert cli(f"{LIFELONG} --out out --json")[1] == result
    assert "seed was 0, and is now 1" in cli(f"{LIFELONG} --out out --seed 1")[2]
    with refused(f"holds runs, such as out/{FIRST_TEST}"):
        afield.load_run("out")


@pytest.mark.parametrize("stop_before", [4, 7])
def test_ctrl_c_while_a_memory_learns_changes_no_later_episode(tmp_path, monkeypatch, stop_before):
    homes, made = afield.generate("household", count=10, rooms=1), []
    whole = afield.run("planner", homes, out=tmp_path / "whole", memory=tmp_path / "whole.db", max_steps=9)

    def interrupt_once(player, job, play=EpisodeRunner.play):
        made.append(job)
        if len(made) == stop_before:
            raise KeyboardInterrupt
        return play(player, job)

    monkeypatch.setattr(EpisodeRunner, "play", interrupt_once)
    options = {"out": tmp_path / "out", "memory": tmp_path / "memory.db", "max_steps": 9}
    with pytest.raises(KeyboardInterrupt):
        afield.run("planner", homes, **options)
    assert len(lines_in(options["out"])) == stop_before - 1
    assert afield.run("planner", homes, **options) == whole and len(made) == len(homes) + 1
    for kind in ("episode", "prior", "plan"):
        assert afield.Memory(options["memory"]).recall(kind) == afield.Memory(tmp_path / "whole.db").recall(
            kind
        )


OWN_LOOP = """
import os, signal, afield, gymnasium
from afield.evaluation.traces import writer

def pressed_while_writing(trace, place, json_of=writer.json_of):
    if trace.seed == 2:
        os.kill(os.getpid(), signal.SIGINT)
    return json_of(trace, place)

signal.signal(signal.SIGINT, signal.default_int_handler)
writer.json_of = pressed_while_writing
env = afield.RecordTraces(gymnasium.make("afield/Household-v0", max_steps=1, rooms=1), out="out")
for seed in range(5):
    env.reset(seed=seed)
    env.step("look")
"""


def test_ctrl_c_waits_for_the_episode_that_is_being_written(tmp_path):
    done = subprocess.run([sys.executable, "-c", OWN_LOOP], cwd=tmp_path, capture_output=True)
    assert done.returncode == -signal.SIGINT
    assert [trace.seed for trace in afield.load_run(tmp_path / "out").traces] == [0, 1, 2]


def test_a_recorded_episode_that_did_not_fit_is_written_when_there_is_room(tmp_path):
    env = afield.RecordTraces(gym.make(HOUSEHOLD, scenarios=[flat()], max_steps=1), out=tmp_path / "out")
    env.reset(seed=0)
    env.step("look")
    env.reset(seed=1)
    with room_for(len(lines_in(tmp_path / "out")[0]) + 100), refused("cannot write: File too large"):
        env.step("look")
    assert [trace.seed for trace in afield.load_run(tmp_path / "out").traces] == [0]
    env.close()
    assert [trace.seed for trace in afield.load_run(tmp_path / "out").traces] == [0, 1]
