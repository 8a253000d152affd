"""`--set content=FILE` in the commands that generate scenarios."""

import json
import shlex
from pathlib import Path

import pytest

import afield
from support import ROOT

BANK = (ROOT / "examples" / "bank.toml").read_text(encoding="utf-8")
ONLY_BANK = "--set content=bank.toml --set domains=bank"


@pytest.fixture(autouse=True)
def content_files(tmp_path):
    (tmp_path / "bank.toml").write_text(BANK, encoding="utf-8")
    (tmp_path / "lender.toml").write_text(BANK.replace('name = "bank"', 'name = "lender"'), encoding="utf-8")


def web_domains(cli, settings):
    status, output, _ = cli(f"ontology web --json {settings}")
    assert status == 0
    return json.loads(output)["worlds"]["web"]


def test_the_ontology_lists_what_a_content_file_adds(cli):
    assert "bank" not in web_domains(cli, "")
    assert web_domains(cli, "--set content=bank.toml")["bank"] == ["look_up", "pay", "block"]
    assert web_domains(cli, "--set content=none") == web_domains(cli, "")


@pytest.mark.parametrize(
    "settings", ["--set content=bank.toml,lender.toml", "--set content=bank.toml --set content=lender.toml"]
)
def test_several_content_files_add_up(cli, settings):
    assert web_domains(cli, settings).keys() >= {"bank", "lender"}


@pytest.mark.parametrize("name", ["banks, old.toml", "none.toml", "(old) bank.toml", "a=b.toml"])
def test_a_content_files_name_is_taken_as_it_is(cli, name):
    Path("bank.toml").rename(name)
    status, output, _ = cli(f"generate web --count 1 --set domains=bank --set content={shlex.quote(name)}")
    assert status == 0
    assert json.loads(output)["tags"]["domain"] == "bank"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ontology --set content=bank.toml", "name the world"),
        ("ontology navigation --set content=bank.toml", "takes no content"),
        ("ontology web --set rooms=2", "only --set content"),
        ("ontology web --set content=missing.toml", "missing.toml"),
    ],
)
def test_the_ontology_refuses_content_that_it_cannot_list(cli, line, cause):
    status, _, messages = cli(line)
    assert status == 2
    assert cause in messages


@pytest.mark.parametrize(
    "line",
    [
        "run web --episodes 1",
        "evaluate web --episodes 1 --split validation --judge 0",
        "curriculum web --rounds 1 --episodes 1",
    ],
)
def test_the_commands_that_run_an_agent_play_the_contents_scenarios(cli, line):
    status, _, _ = cli(f"{line} --agent random --max-steps 1 --out run {ONLY_BANK}")
    assert status == 0
    traces = [trace for path in Path("run").rglob("episodes.jsonl") for trace in afield.load_run(path).traces]
    assert {trace.scenario.tags["domain"] for trace in traces} == {"bank"}
