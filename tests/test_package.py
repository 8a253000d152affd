import ast
import subprocess
import sys

import pytest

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
