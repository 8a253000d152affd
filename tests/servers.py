"""What the tests of the server and of other tools' interfaces share."""

import os
import re
import resource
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
def serving(*arguments, token="", command="serve"):
    """`afield serve` or `view` on a free loopback port. Its process has an `address` and a `log`."""
    needs("test", "fastapi", "httpx")
    command, env = [*AFIELD, command, "--port", "0", *arguments], os.environ | QUIET | {"AFIELD_TOKEN": token}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        process.log = ""
        try:
            while "Ctrl-C" not in process.log:
                process.log += (line := process.stdout.readline())
                assert line, process.log
            process.address = re.search(r"http://\S+?/", process.log)[0]
            yield process
        finally:
            process.send_signal(signal.SIGINT)
            process.log += process.communicate(timeout=30)[0]
            assert "Traceback" not in process.log and not (token and token in process.log), process.log


@contextmanager
def server(*arguments, token=""):
    """Only its address."""
    with serving(*arguments, token=token) as process:
        yield process.address


def limit_files(process, size):
    """From now on its writes past this size fail, as on a full disk. With None there is room again."""
    if not hasattr(resource, "prlimit"):
        missing("needs Linux, to limit another process's files")
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (unlimited if size is None else size, unlimited))
