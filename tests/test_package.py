import ast
import subprocess
import sys
from functools import cache
from graphlib import TopologicalSorter

import pytest

from support import ROOT

LAYERS = [
    "core",
    "planners",
    "envs",
    "scenarios",
    "agents",
    "evaluation/traces",
    "evaluation/analysis",
    "evaluation/reports",
    "evaluation/running",
    "training",
    "viewer",
    "integrations",
    "cli",
]


def modules_in(layer):
    return sorted((ROOT / layer).rglob("*.py"))


@cache
def imported_by(module):
    """The files of the package that it imports, inside functions and for type checking too."""
    found = set()
    for node in ast.walk(ast.parse(module.read_text())):
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("afield") for alias in node.names), module
        elif isinstance(node, ast.ImportFrom) and not node.level:
            assert node.module.partition(".")[0] != "afield", module
        elif isinstance(node, ast.ImportFrom):
            source = module.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            candidates = [source.with_suffix(".py"), *(source / f"{alias.name}.py" for alias in node.names)]
            files = {path for path in candidates if path.is_file()}
            assert files, f"{module} imports a name from a package, not from a module"
            found |= files
    return found


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_itself_and_those_before_it(layer):
    allowed = {module for earlier in LAYERS[: LAYERS.index(layer) + 1] for module in modules_in(earlier)}
    for module in modules_in(layer):
        assert imported_by(module) <= allowed, module


def test_no_files_import_each_other_in_a_circle():
    imports = {module: imported_by(module) for layer in LAYERS for module in modules_in(layer)}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_importing_the_package_or_its_command_loads_neither_numba_nor_pygame():
    code = "import sys, afield.cli.main; print({'numba', 'pygame'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
