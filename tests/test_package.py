import ast
import re
import subprocess
import sys

import pytest

import afield
from support import ROOT

LAYERS = ["core", "planners", "envs", "scenarios", "agents", "evaluation", "viewer", "integrations", "cli"]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    for path in (ROOT / layer).rglob("*.py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                assert not any(alias.name.startswith("afield") for alias in node.names), path
            elif isinstance(node, ast.ImportFrom):
                top = (node.module or "").partition(".")[0]
                assert top != "afield", path
                assert node.level < depth or top in LAYERS[: LAYERS.index(layer)], f"{path} imports {top}"


def test_importing_the_package_or_its_command_loads_neither_numba_nor_pygame():
    code = "import sys, afield.cli.main; print({'numba', 'pygame'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_public_name_is_there_and_documented():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    for name in afield.__all__:
        assert callable(getattr(afield, name))
        assert f"afield.{name}" in docs


@pytest.mark.parametrize(
    "page", ["README.md", *sorted(f"docs/{p.name}" for p in (ROOT / "docs").glob("*.md"))]
)
def test_the_examples_in_the_docs_run_and_their_links_lead_somewhere(page, tmp_path, monkeypatch):
    text = (ROOT / page).read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert ((ROOT / page).parent / target).exists(), target
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
