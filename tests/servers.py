"""What the tests of the server and of other tools' interfaces share."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from importlib.util import find_spec

from support import missing

AFIELD = [sys.executable, "-m", "afield"]
QUIET = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "INSPECT_EVAL_CTL_SERVER": "false",
    "INSPECT_TELEMETRY": "",
    "OTEL_SDK_DISABLED": "true",
    "AFIELD_TOKEN": "",
}


def needs(extra, *packages):
    if not all(map(find_spec, packages)):
        missing(f"needs the {extra} extra")


def run(*command, folder=None, **variables):
    """The output of a program that must succeed, with telemetry off."""
    env = os.environ | QUIET | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@contextmanager
def server(*arguments, token=""):
    """The address of `afield serve`, on a free port of the loopback interface."""
    needs("test", "fastapi", "httpx")
    command, env = [*AFIELD, "serve", "--port", "0", *arguments], os.environ | QUIET | {"AFIELD_TOKEN": token}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        log = ""
        try:
            while not (found := re.search(r"http://\S+/", log)):
                log += (line := process.stdout.readline())
                assert line, log
            yield found[0]
        finally:
            process.send_signal(signal.SIGINT)
            log += process.communicate(timeout=30)[0]
            assert "Traceback" not in log and not (token and token in log), log
