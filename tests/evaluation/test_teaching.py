import json
import os
import runpy
import subprocess
import sys
from importlib.util import find_spec

import pytest
from typer.testing import CliRunner

import afield
from afield.cli.main import app
from support import FLAT_PLAN, ROOT, flat, missing, refused

AGENT = '''
import os

class Cold:
    """It never heats anything. It dies where the environment says."""
    privileged, episodes = True, 0

    def reset(self, observation, info, seed):
        Cold.episodes += 1
        if str(Cold.episodes) == os.environ.get("DIE_AT"):
            os._exit(9)
        self.plan = iter(info["env"].scenario.witness)

    def act(self, observation, info):
        command = next(self.plan, "look")
        return "shrug" if command.startswith("heat") else command

'''
LOOP = "curriculum household --agent cold:Cold --rounds 3 --episodes 25 --max-steps 30 --set rooms=1 --json"


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def test_the_command_names_a_weakness_and_a_killed_run_ends_as_one_left_alone(tmp_path, monkeypatch):
    (tmp_path / "cold.py").write_text(AGENT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    killed = [sys.executable, "-m", "afield", *LOOP.split(), "--out", "killed"]
    assert subprocess.run(killed, env=os.environ | {"DIE_AT": "33"}).returncode == 9
    assert len(afield.load_run("killed").traces) == 32

    results = [json.loads(command(*LOOP.split(), "--out", out).stdout) for out in ("killed", "alone")]
    assert results[0] == results[1] and sys.modules["cold"].Cold.episodes == (75 - 32) + 75
    for name in ("episodes.jsonl", "scenarios.jsonl", "state.jsonl", "weaknesses.txt", "curriculum.html"):
        assert (tmp_path / "killed" / name).read_bytes() == (tmp_path / "alone" / name).read_bytes()
    words = (tmp_path / "alone" / "weaknesses.txt").read_text()
    assert "need the command 'heat': 100%" in words and "where 'heat' was due" in words
    assert len(afield.load_scenarios("alone/scenarios.jsonl")) == 75
    assert (tmp_path / "alone" / "curriculum.html").read_text().count("<img") == 9
    with refused("seed was 0, and is now 1"):
        command(*LOOP.split(), "--out", "alone", "--seed", 1)


def test_an_agents_errors_are_not_failures(tmp_path):
    words = ["curriculum", "household", "--agent", "math:hypot", "--rounds", "2", "--episodes", "2", "--out"]
    with refused("agent"):
        command(*words, tmp_path)
    words[3] = "textwrap:indent"
    assert command(*words, tmp_path).exit_code == 1
    assert "ended in an error" in (tmp_path / "weaknesses.txt").read_text()


def scripted(plan):
    def make():
        steps = iter(plan)
        return type("Scripted", (), {"reset": lambda *_: None, "act": lambda *_: next(steps, "look")})()

    return make


def test_only_won_episodes_are_exported_and_each_action_follows_what_was_seen(tmp_path):
    home = flat(max_steps=12)
    won = afield.run(scripted(FLAT_PLAN), [home], out=tmp_path / "won").traces[0]
    afield.run(scripted([]), [home], out=tmp_path / "lost")
    out = tmp_path / "chats.jsonl"
    command("export", tmp_path / "lost", tmp_path / "won", "--out", out, "--system", "Act.", "--commands")
    ((system, *turns),) = [json.loads(line)["messages"] for line in out.read_text().splitlines()]
    assert system == {"role": "system", "content": "Act."}
    assert [turn["role"] for turn in turns] == ["user", "assistant"] * len(FLAT_PLAN)
    assert [turn["content"] for turn in turns[1::2]] == FLAT_PLAN
    assert home.instruction in turns[0]["content"] and turns[2]["content"].startswith(
        won.steps[0].observation
    )
    assert all(step in turn["content"].splitlines() for step, turn in zip(FLAT_PLAN, turns[::2], strict=True))

    before = out.read_text()
    with refused("none of the 1 episodes was won"):
        command("export", tmp_path / "lost", "--out", out)
    with refused("a run's own"):
        command("export", tmp_path / "won", "--out", tmp_path / "won" / "episodes.jsonl")
    assert out.read_text() == before


def test_exporting_test_splits_or_a_privileged_teacher_is_warned_of(tmp_path):
    afield.run("oracle", afield.generate("household", "environment", rooms=1), out=tmp_path)
    said = command("export", tmp_path, "--out", tmp_path / "chats.jsonl").stderr
    assert "splits environment" in said and "privileged" in said


def test_the_grpo_examples_groups_start_alike_and_their_advantages_cancel():
    batches = runpy.run_path(ROOT / "examples" / "grpo.py")["batches"]("household", "learnability", 0)
    groups = next(batches) + next(batches) + next(batches)
    assert any(advantage for group in groups for _, advantage in group)
    for group in groups:
        assert len(group) == 8 and len({chat[0]["content"] for chat, _ in group}) == 1
        assert sum(advantage for _, advantage in group) == pytest.approx(0)


def test_the_ppo_example_learns_to_cross_a_small_room():
    if not find_spec("torch"):
        missing("needs the torch extra")
    code = """
import afield, ppo, torch
torch.set_num_threads(1), torch.manual_seed(0)
task = dict(places="rooms", size=(7, 9), rooms=1, locks=0, clutter=0, tasks="reach")
policy, scenarios, ppo.MAX_STEPS = ppo.network(), afield.generate("navigation", "validation", 60, **task), 30
before = ppo.success_rate(policy, scenarios)
list(ppo.train(policy, afield.curriculum("navigation", "plr", **task), 160_000, 0))
print(ppo.success_rate(policy, scenarios) - before)
"""
    assert float(subprocess.check_output([sys.executable, "-c", code], cwd=ROOT / "examples")) > 0.3
