import io
import shlex
import signal
import sys

import gymnasium
import pytest

from afield.cli.main import main
from afield.core.registry import WORLDS

# A background job ignores Ctrl-C, and so would the programs that tests start and then interrupt.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)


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


@pytest.fixture
def own_registry():
    """Forgets the worlds that a test registers."""
    worlds, env_ids = set(WORLDS), set(gymnasium.registry)
    yield
    for name in WORLDS.keys() - worlds:
        del WORLDS[name]
    for env_id in gymnasium.registry.keys() - env_ids:
        if gymnasium.registry[env_id].entry_point == "afield.envs.env:Env":
            del gymnasium.registry[env_id]
