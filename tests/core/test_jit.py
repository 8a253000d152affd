import os
import subprocess
import sys

import pytest


def run(folder, **environment):
    code = "from toy.top import answer; print(answer(), sum(answer.stats.cache_hits.values()))"
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=env, text=True).split()


def toy(folder):
    (folder / "toy").mkdir()
    (folder / "toy/constants.py").write_text("VALUE = 1\n")
    (folder / "toy/top.py").write_text(
        "from afield.core.jit import kernel\n"
        "from .constants import VALUE\n@kernel\ndef answer():\n    return VALUE\n"
    )


@pytest.mark.parametrize(
    ("statement", "expression"),
    [
        ("from .constants import VALUE", "VALUE"),
        ("from . import constants", "constants.VALUE"),
        ("import toy.constants", "toy.constants.VALUE"),
        ("from toy.middle import doubled as twice", "twice() // 2"),
        ("from .middle import TABLE", "TABLE[0]"),
        ("from .middle import Number", "Number.ONLY.value"),
    ],
)
@pytest.mark.slow
def test_a_kernel_is_cached_until_something_that_it_uses_changes(tmp_path, statement, expression):
    toy(tmp_path)
    (tmp_path / "toy/middle.py").write_text(
        "import enum, numpy\nfrom afield.core.jit import helper\nfrom . import constants\n"
        "TABLE = numpy.array([constants.VALUE])\n"
        "class Number(enum.IntEnum):\n    ONLY = constants.VALUE\n"
        "@helper\ndef doubled():\n    return 2 * constants.VALUE\n"
    )
    (tmp_path / "toy/top.py").write_text(
        f"from afield.core.jit import kernel\n{statement}\n@kernel\ndef answer():\n    return {expression}\n"
    )
    assert run(tmp_path) == ["1", "0"]
    assert run(tmp_path) == ["1", "1"]
    (tmp_path / "toy/constants.py").write_text("VALUE = 2\n")
    assert run(tmp_path) == ["2", "0"]


def test_a_numba_without_the_private_hooks_is_refused_by_name():
    code = "import numba.core.caching as caching; del caching.FunctionCache; import afield.core.jit"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "afield's kernels do not work with numba" in result.stderr


def test_a_kernel_runs_with_nowhere_to_cache_it(tmp_path):
    toy(tmp_path)
    (blocked := tmp_path / "toy/__pycache__").touch()  # A file in a folder's place stops even root.
    nowhere = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert run(tmp_path, **nowhere) == run(tmp_path, **nowhere) == ["1", "0"]


def test_a_kernel_runs_when_the_disk_is_too_full_to_cache_it(tmp_path):
    toy(tmp_path)
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n"
    (tmp_path / "toy/__init__.py").write_text(limit)
    assert run(tmp_path) == run(tmp_path) == ["1", "0"]


@pytest.mark.slow
def test_a_kernel_is_named_on_standard_error_when_it_is_compiled_and_only_then(tmp_path):
    toy(tmp_path)
    others = "import numba; numba.njit(lambda: 0)()"
    command = [sys.executable, "-c", f"from toy.top import answer; print(answer()); {others}"]
    cold, warm = (subprocess.run(command, cwd=tmp_path, capture_output=True, text=True) for _ in range(2))
    assert (cold.stdout, cold.stderr) == ("1\n", "Compiling toy.top.answer (only this once)...\n")
    assert (warm.stdout, warm.stderr) == ("1\n", "")
