"""What users may rely on from one release to the next. Nothing in tests/frozen is ever edited, only added."""

import os
import subprocess
import sys

import pytest
from transcripts import generated, transcript

from afield.core.registry import WORLDS
from support import ROOT

FROZEN = ROOT / "tests" / "frozen"
OWN_WORLDS = [name for name, world in WORLDS.items() if world.world.startswith("afield.")]


@pytest.mark.parametrize("world", OWN_WORLDS)
def test_saved_scenarios_play_as_they_did(world):
    saved = FROZEN / "worlds" / f"{world}.jsonl"
    assert transcript(saved) == saved.with_suffix(".txt").read_text(encoding="utf-8")


def test_seeds_give_the_scenarios_that_they_did():
    assert generated() == (FROZEN / "generated.txt").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_same_seed_gives_the_same_bytes_whatever_the_hash_seed(tmp_path):
    code = """
import sys, afield
for world in ("household", "navigation", "web"):
    scenarios = afield.generate(world, split="environment", count=4, surprises=True)
    for agent in ("planner", "oracle", "random"):
        afield.run(agent, scenarios, out=f"{world}-{agent}")
    for strategy in ("accel", "failures"):
        curriculum = afield.curriculum(world, strategy)
        for _ in range(3):
            ids = [scenario.id for scenario in curriculum.sample(12)]
            curriculum.update(ids, [index % 3 == 0 for index in range(12)])
        curriculum.save(f"{world}-{strategy}.jsonl")
"""
    written = []
    for hash_seed in ("1", "2"):
        (folder := tmp_path / hash_seed).mkdir()
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        subprocess.run([sys.executable, "-c", code], cwd=folder, env=environment, check=True)
        written.append({path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.jsonl")})
    assert len(written[0]) == 15 and written[0] == written[1]
