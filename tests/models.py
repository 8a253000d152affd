"""Chat endpoints on loopback: a fake that answers as a test's script says, and a small real model."""

import json
import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from urllib.request import urlopen

from servers import needs
from support import missing


def said(text, finish="stop", tokens=(100, 10), **more):
    """A chat completion. `more` goes in its message."""
    usage = {"prompt_tokens": tokens[0], "completion_tokens": tokens[1]}
    choice = {"index": 0, "message": {"role": "assistant", "content": text, **more}, "finish_reason": finish}
    return 200, {}, json.dumps({"choices": [choice], "usage": usage})


_CALL_NUMBERS = count()


def called(*commands, thought=None, name="act", **fields):
    """A chat completion that calls a tool once for each command. `fields` go in each call."""
    calls = [
        {
            "id": f"call-{next(_CALL_NUMBERS)}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps({"command": command})},
            **fields,
        }
        for command in commands
    ]
    return said(thought, "tool_calls", tool_calls=calls)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(request | {"key": self.headers["Authorization"]})
        answer = server.script[min(len(server.requests), len(server.script)) - 1]
        answer = answer(request) if callable(answer) else answer
        if answer is STALL:
            server.over.wait()
            return
        status, headers, body = (
            (200, {}, "") if answer is TRICKLE else said(answer) if isinstance(answer, str) else answer
        )
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())
            while answer is TRICKLE and not server.over.wait(0.02):
                self.wfile.write(b" ")

    def log_message(self, *_): ...


STALL, TRICKLE = object(), object()


@contextmanager
def fake(*script):
    """Each answer is a reply's text, (status, headers, body), STALL, TRICKLE or a function of the request
    that gives one. The last is repeated."""
    needs("llm", "openai")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.script, server.requests, server.over = script, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


@contextmanager
def small_model(context):
    """The address of llama.cpp, serving a small chat model with a window of so many tokens."""
    needs("llm", "openai")
    folder = Path(os.environ.get("AFIELD_MODEL_SERVER", Path.home() / ".cache/afield-model-server"))
    if not (folder / "model.gguf").exists():
        missing("needs llama.cpp and a small model, which .ci/model-server fetches")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size {context}"
    options += " --offline --no-webui"
    command = [folder / "llama/bin/llama-server", "--model", folder / "model.gguf", *options.split()]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _answers(f"http://127.0.0.1:{port}/health"):
                assert server.poll() is None
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _answers(address):
    try:
        with urlopen(address, timeout=5):
            return True
    except OSError as error:
        getattr(error, "close", lambda: None)()
        return False


def design(folder, *lines):
    (path := folder / "agent.toml").write_text("\n".join(lines), encoding="utf-8")
    return path
