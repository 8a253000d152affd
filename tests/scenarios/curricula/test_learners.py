import runpy
import sys

import pytest

from servers import needs, run
from support import ROOT


def test_the_grpo_examples_groups_start_alike_and_their_advantages_cancel():
    batches = runpy.run_path(str(ROOT / "examples" / "grpo.py"))["batches"]("household", "learnability", 0)
    groups = next(batches) + next(batches) + next(batches)
    assert any(advantage for group in groups for _, advantage in group)
    for group in groups:
        assert len(group) == 8 and len({chat[0]["content"] for chat, _ in group}) == 1
        assert sum(advantage for _, advantage in group) == pytest.approx(0)


def test_the_grpo_example_runs_as_a_program(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["grpo.py", "--world", "web", "--rounds", "1"])
    runpy.run_path(str(ROOT / "examples" / "grpo.py"), run_name="__main__")
    assert capsys.readouterr().out.startswith("round 1: ")


@pytest.mark.slow
def test_the_ppo_example_learns_to_cross_a_small_room():
    needs("torch", "torch")
    code = """
import ppo
ppo.TASK = dict(domains="rooms", size=(7, 9), rooms=1, locks=0, clutter=0, tasks="reach")
ppo.MAX_STEPS, ppo.TESTS = 30, 30
ppo.main()
"""
    output = run(sys.executable, "-c", code, "--strategy=plr", "--steps=80000", folder=ROOT / "examples")
    first, *_, last = (int(line.partition("%")[0].split()[-1]) for line in output.splitlines())
    assert last - first > 30
