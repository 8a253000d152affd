"""A run replaces no file that afield did not write, and reads back whatever it wrote."""

from pathlib import Path

import pytest

import afield
from support import flat

SMALL = "household --episodes 1 --max-steps 1 --set rooms=1"
COMMANDS = {
    f"run {SMALL}": [],
    f"evaluate {SMALL} --split task --judge 0": ["report.json", "report.csv", "report.html"],
    f"curriculum {SMALL} --rounds 1": ["state.jsonl", "weaknesses.txt", "scenarios.jsonl", "curriculum.html"],
}
CASES = [
    (command, name)
    for command, results in COMMANDS.items()
    for name in ["configuration.json", "seconds.log", "episodes.jsonl", *results]
]


def contents_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("text", ['{"version": 1, "mine": true}\n', "my notes"])
@pytest.mark.parametrize(
    ("command", "name"),
    [*CASES, (f"lifelong {SMALL}", "configuration.json"), (f"lifelong {SMALL}", "memory.db")],
)
def test_a_folder_with_a_users_file_of_the_same_name_is_refused_untouched(cli, command, name, text):
    Path("mine").mkdir()
    Path("mine", name).write_text(text)
    code, _, said = cli(f"{command} --out mine")
    assert code == 2 and name in said
    assert contents_of("mine") == {Path("mine", name): text.encode()}


def test_a_report_replaces_its_own_files_but_not_a_users(cli):
    cli(f"run {SMALL} --out run")
    assert cli("report run")[0] == cli("report run")[0] == 0
    Path("run/report.html").write_text("<h1>My paper</h1>")
    before = contents_of("run")
    assert cli("report run")[0] == 2 and contents_of("run") == before


@pytest.mark.parametrize("command", COMMANDS)
def test_no_other_command_touches_a_lifelong_folder(cli, command):
    cli(f"lifelong {SMALL} --out life")
    before = contents_of("life")
    code, _, said = cli(f"{command} --out life")
    assert code == 2 and "`lifelong` began" in said and contents_of("life") == before


@pytest.mark.slow
def test_a_run_whose_notes_hold_screenshots_loads_and_goes_on(tmp_path):
    def photographer(observation):
        return afield.Step("look", screenshot="A" * 1_500_000)

    homes = [flat(max_steps=50), flat(max_steps=1)]
    afield.run(photographer, homes[:1], out=tmp_path)
    assert afield.run(photographer, homes, out=tmp_path) == afield.load_run(tmp_path)
    assert afield.load_scenarios(tmp_path) == homes


@pytest.mark.parametrize("depth", [100, 300, 5000])
def test_a_run_with_notes_of_any_depth_is_written_and_read(tmp_path, depth):
    nested = []
    for _ in range(depth):
        nested = [nested]
    run = afield.run(lambda _: afield.Step("look", nested=nested), [flat(max_steps=1)], out=tmp_path)
    assert afield.load_run(tmp_path) == run
