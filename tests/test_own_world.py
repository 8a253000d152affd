import subprocess
import sys

from support import ROOT

USE = """
import afield, dials, gymnasium as gym

scenarios = afield.generate("dials", count=4)
afield.check_world(scenarios)
assert afield.evaluate("oracle", "dials", episodes=3, workers=2, out="run").success_rate == 1
assert afield.blame(afield.load_run("run").traces[0]).wasted == []

open("locks.toml", "w").write('[[hold_out]]\\nworld = "dials"\\ntask = "se*"')
assert afield.generate("dials", "custom", hold_out="locks.toml")[0].tags["held_out"] == "task"

dials.TextView.opening = lambda self, locks, count=iter(range(10**6)): str(next(count))
try:
    afield.check_world(scenarios)
except AssertionError as error:
    print(error)
"""


def test_a_world_from_outside_passes_the_conformance_suite_and_a_careless_one_fails(tmp_path):
    code = f"import sys; sys.path.append({str(ROOT / 'examples')!r})\n{USE}"
    assert "fails in the text view" in subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True
    )
