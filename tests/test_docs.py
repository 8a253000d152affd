"""The docs' examples run as they stand, in each page's order, but on few episodes and with stand-ins."""

import json
import lzma
import re
import shlex
import shutil
import sys
from itertools import islice
from pathlib import Path
from urllib.request import Request, urlopen

import pytest
from models import fake

import afield
from afield.agents.config import find_config
from afield.scenarios.suites import frozen
from servers import needs, run, server, serving
from support import ROOT, data

PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in (ROOT / "docs").glob("*.md"))]
TUTORIAL = "docs/tutorial.md"
OTHER_PAGES = [page for page in PAGES if page != TUTORIAL]
AGENT = """
class MyAgent:
    def reset(self, observation, info, seed): ...
    def act(self, observation, info): return info["admissible_commands"][0]
Agent = MyAgent
"""
DATA = {
    "alfworld/json_2.1.1/valid_unseen": "alfworld/valid_unseen",
    "valid_train": "alfworld/valid_train",
    "valid_unseen": "alfworld/valid_unseen",
    "webshop/data": "webshop",
    "WorkBench": "workbench",
    "virtualhome/data": "virtualhome",
    "eai/virtualhome_eval": "virtualhome/package/virtualhome_eval",
}
PACKAGES = {"minigrid": "test", "stable_baselines3": "sb3", "trl": "trl"}
SAVE = "# Save this as "
SMALLER = {
    "run": "--episodes 4 --max-steps 40",
    "evaluate": "--episodes 1 --max-steps 3 --workers 1 --judge 0",
    "curriculum": "--episodes 2 --rounds 2 --max-steps 3",
    "lifelong": "--episodes 1 --max-steps 3",
    "train": "--episodes 4",
    "optimise": "--budget 20 --episodes 1 --split environment --max-steps 3",
    "audit": "--count 10",
}


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.S | re.M)


def provide(example):
    """What its reader would have: the benchmarks' files and any other package."""
    for place, source in DATA.items():
        if re.search(rf"""[\s"=]{re.escape(place)}\b""", example) and not Path(place).exists():
            Path(place).parent.mkdir(parents=True, exist_ok=True)
            Path(place).symlink_to(data(source))
    for package, extra in PACKAGES.items():
        if re.search(rf'["\s.]{package}[:\s]', example):
            needs(extra, package)


@pytest.fixture
def short_suites(monkeypatch):
    """Each frozen suite is cut to its first four scenarios."""
    for name, suite in frozen.SUITES.items():
        with lzma.open(frozen.FOLDER / suite.file) as file:
            sha256 = frozen.hash_of(islice(file, 4))
        monkeypatch.setitem(frozen.SUITES, name, suite._replace(size=4, sha256=sha256))


@pytest.fixture
def folder(cli, tmp_path, own_registry, short_suites):
    for name in ("my_module", "my_agent"):
        (tmp_path / f"{name}.py").write_text(AGENT)
    shutil.copy(ROOT / "examples" / "jugs.py", tmp_path)
    shutil.copy(ROOT / "examples" / "bank.toml", tmp_path)
    shutil.copy(ROOT / "examples" / "laundry.toml", tmp_path)
    shutil.copy(ROOT / "examples" / "expenses.toml", tmp_path)
    yield tmp_path
    for name in ("my_module", "my_agent", "jugs"):
        sys.modules.pop(name, None)


@pytest.fixture
def saved_files(page, folder, monkeypatch):
    """Write each block of the page whose first line is like `# Save this as tidy.py`."""
    monkeypatch.syspath_prepend(folder)
    modules = []
    for _, block in blocks(page):
        if block.startswith(SAVE):
            file = folder / block.splitlines()[0].removeprefix(SAVE)
            file.write_text(block, encoding="utf-8")
            modules.append(file.stem)
    yield
    for name in modules:
        sys.modules.pop(name, None)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        linked = (ROOT / page).parent / target if target else ROOT / page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_the_api_page_lists_every_public_name():
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    listed = re.findall(r"^::: afield\.(\w+)$", page, re.M)
    assert sorted(listed) == sorted(afield.__all__)


def test_every_public_name_is_there_and_documented():
    docs = "".join((ROOT / page).read_text(encoding="utf-8") for page in PAGES)
    for name in afield.__all__:
        assert getattr(afield, name) and f"afield.{name}" in docs


@pytest.mark.parametrize(
    "page", [page for page in OTHER_PAGES if any(kind == "python" for kind, _ in blocks(page))]
)
@pytest.mark.slow
def test_python_examples_run(page, saved_files):
    names = {}
    for kind, example in blocks(page):
        if kind == "python":
            provide(example)
            exec(example, names)


def answers_on_loopback(address):
    import httpx

    return address.startswith("http://127.0.0.1:") and httpx.get(address, timeout=120).status_code < 500


def lines_that_begin(page, *starts):
    lines = [line for _, block in blocks(page) for line in block.splitlines() if line.startswith(starts)]
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", [page for page in OTHER_PAGES if lines_that_begin(page, "afield ")])
@pytest.mark.slow
def test_commands_run(page, saved_files, cli):
    afield.save_scenarios(afield.generate("household", count=2), "mine.jsonl")
    for _, command, *words in lines_that_begin(page, "afield "):
        provide(line := f" {shlex.join(words)}")
        if command == "serve":
            local = [word.replace("0.0.0.0", "127.0.0.1") for word in words]
            with server(*local, token="x" * 16 * ("--host" in words)) as address:
                assert answers_on_loopback(address)
        elif command == "view":
            with serving(*words, command="view") as process:
                assert answers_on_loopback(process.address)
        elif "--suite" in words:
            status, _, messages = cli(f"{command}{line} --workers 1 --judge 0")
            assert status == 0, messages
        elif "--model" in words:
            with fake("Action: look") as model:
                assert cli(f"{command}{line} {SMALLER[command]} --base-url {model.url}")[0] == 0
            assert model.requests
        else:
            status, _, messages = cli(f"{command}{line} {SMALLER.get(command, '')}", "quit")
            leaks = command == "audit" and "valid_unseen" in words  # As docs/performance.md reports.
            assert status == leaks, messages


@pytest.mark.parametrize("page", [TUTORIAL])
@pytest.mark.slow
def test_the_tutorial_prints_what_it_shows(page, saved_files, cli, capsys):
    """It runs at full size. If its output changes, scripts/draw_tutorial.py remakes the pictures."""
    names, printed = {}, ""
    for kind, block in blocks(page):
        if kind == "python":
            exec(block, names)
            printed = capsys.readouterr().out
        elif kind == "sh":
            command = block.removeprefix("afield ").strip()
            if command.startswith("evaluate"):
                command += " --judge 0"  # The tutorial shows no figure that the expert judges.
            status, printed, messages = cli(command)
            assert status == 0, messages
        else:
            assert " ".join(block.split()) in " ".join(printed.split())


@pytest.mark.slow
def test_the_servers_requests_are_answered():
    reply = {}
    with server("--no-pages") as address:
        for _, url, _, body in lines_that_begin("docs/server.md", "curl "):
            body = body.replace("THE NAME FROM THE REPLY", reply.get("session", ""))
            url = url.replace("127.0.0.1:8000/", address)
            with urlopen(Request(url, body.encode(), {"Content-Type": "application/json"})) as answer:
                reply = json.load(answer)
    assert reply["observation"].startswith("You are in ")


@pytest.mark.slow
def test_inspects_commands_run(folder):
    needs("inspect", "inspect_ai")
    for _, *words in lines_that_begin("docs/integrations.md", "inspect "):
        provide(shlex.join(words))
        local = [word.replace("openai/gpt-4o-mini", "openai-api/local/script") for word in words]
        with fake("I give up.") as model:
            settings = {"LOCAL_BASE_URL": model.url, "LOCAL_API_KEY": "none"}
            run(sys.executable, "-m", "inspect_ai", *local, "--limit=1", "--display=none", **settings)
        assert len(model.requests) == 1


def test_settings_files_are_read(folder):
    def written(page, name):
        (text,) = [block for kind, block in blocks(f"docs/{page}.md") if kind == "toml"]
        provide(text)
        Path(name).write_text(text)
        return name

    assert afield.generate("household", "custom", hold_out=written("evaluation", "held.toml"))
    defaults = find_config("react", None, None, None)
    assert find_config(written("language-models", "agent.toml"), None, None, None) == defaults
    assert len(afield.load_scenarios(written("webshop", "train.webshop"))) == 6910 - 500
