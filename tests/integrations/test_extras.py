import sys
from importlib import import_module

import pytest

import afield


@pytest.mark.parametrize(
    ("module", "package", "extra"),
    [
        ("server", "uvicorn", "serve"),
        ("browsergym", "browsergym.core.registration", "browsergym"),
        ("mcp", "mcp.server", "mcp"),
        ("inspect", "inspect_ai", "inspect"),
        ("trl", "datasets", "trl"),
        ("sb3", "stable_baselines3.common.vec_env", "sb3"),
        ("minari", "minari", "minari"),
        ("openenv", "openenv.core.env_server", "openenv"),
        ("verifiers", "verifiers.v1", "verifiers"),
    ],
)
def test_a_missing_package_names_its_extra(monkeypatch, module, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, name := f"afield.integrations.{module}", raising=False)
    with pytest.raises(afield.InputError, match=rf"pip install '\.\[{extra}\]'"):
        import_module(name)
