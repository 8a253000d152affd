"""A real package, installed into a temporary folder, offers worlds, agents and content."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec

import pytest

from support import ROOT, missing

FILES = {
    "pyproject.toml": """
[project]
name = "tiny"
version = "1"
[project.entry-points."afield.worlds"]
jugs = "tiny.jugs"
broken = "tiny.broken"
silent = "tiny"
[project.entry-points."afield.agents"]
pourer = "tiny.agents:pour"
broken = "tiny.broken:Agent"
[project.entry-points."afield.content"]
banking = "tiny:bank"
[tool.setuptools]
packages = ["tiny"]
package-data = { tiny = ["*.toml"] }
""",
    "tiny/__init__.py": "",
    "tiny/broken.py": "raise RuntimeError('no water')",
    "tiny/agents.py": """
def pour(observation):
    if "red jug holds 0 " in observation:
        return "fill red"
    return "pour red" if "blue jug holds 0 " in observation else "empty blue"
""",
}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """Runs Python where the package is installed, and returns the finished process."""
    if not (find_spec("pip") and find_spec("setuptools")):
        missing("needs pip and setuptools, to install a package")
    source, site, work = (tmp_path_factory.mktemp(name) for name in ("source", "site", "work"))
    (source / "tiny").mkdir()
    for name, text in FILES.items():
        (source / name).write_text(text)
    for name in ("jugs.py", "bank.toml"):
        shutil.copy(ROOT / "examples" / name, source / "tiny")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "--target", site, source], check=True)

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=environment, cwd=work, capture_output=True, text=True, check=False)

    return run


@pytest.mark.slow
def test_an_installed_agent_plays_an_installed_world_in_workers(python):
    command = "-m afield evaluate jugs --agent pourer --episodes 2 --workers 2 --json"
    result = python(*command.split())
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["overall"]["score"] == 1


def test_installed_content_is_found_by_its_name(python):
    code = "import afield; print(afield.generate('web', content='banking', domains='bank')[0].tags['domain'])"
    result = python("-c", code)
    assert result.stdout.strip() == "bank", result.stderr


def test_importing_afield_imports_no_plugin_and_a_broken_one_harms_only_itself(python):
    code = """
import sys, warnings, afield, gymnasium as gym
warnings.simplefilter("error")
assert "tiny" not in sys.modules
assert gym.make("afield/Jugs-v0").reset(seed=0)[0].startswith("The red jug")
scenarios = afield.generate("jugs", count=2)
afield.save_scenarios(scenarios, "jugs.jsonl")
assert afield.load_scenarios("jugs.jsonl") == scenarios

for use in (
    lambda: gym.make("afield/Broken-v0"),
    lambda: afield.generate("silent"),
    lambda: afield.run("broken", scenarios),
):
    try:
        use()
    except afield.InputError as error:
        print(error)
"""
    result = python("-c", code)
    assert result.returncode == 0, result.stderr
    world, silent, agent = result.stdout.splitlines()
    assert "'broken' from tiny.broken: RuntimeError: no water (broken.py, line 1)" in world
    assert "tiny must call afield.register('silent', ...)" in silent
    assert "cannot load the agent 'broken': RuntimeError: no water" in agent
