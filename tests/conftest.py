import io
import shlex
import sys

import pytest

from afield.cli.main import main


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder with no display, and gives its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")

    def call(line, *typed):
        monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(typed)))
        monkeypatch.setattr(sys, "argv", ["afield", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call
