"""The server of `afield view`. It listens on 127.0.0.1, and only reads.

| address | reply |
|---|---|
| `/debugger.html` | The page |
| `/report.html`, `/other-report.html` | The report of the first run, and of the second |
| `/entries?run=0&start=N` | A batch of the list's entries |
| `/causes?run=0&episodes=3,5` | Some of those entries, with their causes |
| `/steps?run=0&episode=3`, `/distances?run=0&episode=3` | Those parts of an episode's record |
| `/pictures?run=0&episode=3&moment=7` | Its pictures after so many steps |
"""

import json
import sys
import traceback
from collections import defaultdict
from collections.abc import Sequence
from email.message import Message
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from ...core.errors import InputError, input_errors
from .entries import run_names
from .live_run import LiveRun
from .page import page_html

_LOOPBACK = "127.0.0.1"
_LOOPBACK_NAMES = (_LOOPBACK, "localhost")
_REPORTS = ("/report.html", "/other-report.html")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class _Reply(NamedTuple):
    text: str
    media_type: str = "text/plain"
    status: HTTPStatus = HTTPStatus.OK


class DebuggerServer(ThreadingTCPServer):  # `HTTPServer` would first look its own name up, which can be slow.
    """Serves the debugger of one run, or of two side by side. `serve_forever` starts it.

    Args:
        paths: Each run's folder.
        port: The port, or 0 for any that is free.

    Raises:
        InputError: If a path is not a run, or the port is taken.
    """

    daemon_threads = True
    allow_reuse_address = sys.platform != "win32"  # There it would let two servers share the port.

    def __init__(self, paths: Sequence[Path], port: int) -> None:
        self.runs = [LiveRun(path, is_compared=len(paths) > 1) for path in paths]
        self.page = page_html(run_names(paths), has_report=True)
        try:
            super().__init__((_LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(f"port {port}: {error.strerror}; choose another with --port") from error

    @property
    def url(self) -> str:
        """The address of the debugger's page."""
        _address, port = self.socket.getsockname()
        return f"http://{_LOOPBACK}:{port}/debugger.html"

    def reply_to(self, path: str, query: defaultdict[str, str]) -> _Reply:
        """Answer a request. Raises `InputError` if its query is wrong, or the run cannot be read."""
        if path in ("/", "/debugger.html"):
            return _Reply(self.page, "text/html")
        if path in _REPORTS[: len(self.runs)]:
            return _Reply(self.runs[_REPORTS.index(path)].report(), "text/html")
        if path == "/entries":
            return _json(self._run_in(query).entries_from(_number(query["start"])))
        if path == "/causes":
            numbers = [_number(text) for text in query["episodes"].split(",")]
            return _json(self._run_in(query).diagnosed(numbers))
        if path == "/steps":
            return _json(self._run_in(query).steps(_number(query["episode"])))
        if path == "/distances":
            return _json(self._run_in(query).distances(_number(query["episode"])))
        if path == "/pictures":
            return _json(self._run_in(query).pictures(_number(query["episode"]), _number(query["moment"])))
        return _Reply("There is no such page. The debugger is at /debugger.html", status=HTTPStatus.NOT_FOUND)

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # That is only a page that was closed.
            super().handle_error(request, client_address)

    def _run_in(self, query: dict[str, str]) -> LiveRun:
        index = _number(query["run"])
        if index >= len(self.runs):
            raise InputError(f"there is no run {index}")
        return self.runs[index]


class _Handler(BaseHTTPRequestHandler):
    server: DebuggerServer

    def do_GET(self) -> None:
        reply = self._reply()
        body = reply.text.encode(errors="replace")  # A model's broken reply may not be Unicode.
        self.send_response(reply.status)
        self.send_header("Content-Type", f"{reply.media_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        for name, value in _HEADERS.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Print nothing: the page asks for new episodes every second."""

    def _reply(self) -> _Reply:
        refusal = _refusal(self.headers)
        if refusal:
            return _Reply(refusal, status=HTTPStatus.FORBIDDEN)
        path, _, query = self.path.partition("?")
        try:
            return self.server.reply_to(path, defaultdict(str, parse_qsl(query)))
        except InputError as error:
            return _Reply(str(error), status=HTTPStatus.BAD_REQUEST)
        except Exception as error:  # A world of the user's own may raise anything.
            traceback.print_exc()
            return _Reply(f"{type(error).__name__}: {error}", status=HTTPStatus.INTERNAL_SERVER_ERROR)


def _refusal(headers: Message) -> str:
    """Return why a request is turned away, or "". Another web site must not read the run."""
    # A site could otherwise pass for this server, by pointing its own name at this address (DNS rebinding).
    host = headers.get("Host", "")
    if host.partition(":")[0].lower() not in _LOOPBACK_NAMES:
        return f"Call this server {_LOOPBACK} or localhost."
    # Browsers add these headers, and a page's script cannot change them.
    has_foreign_origin = headers.get("Origin", f"http://{host}") != f"http://{host}"
    is_from_elsewhere = headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    is_followed_link = headers.get("Sec-Fetch-Dest") == "document"
    if has_foreign_origin or (is_from_elsewhere and not is_followed_link):
        return "This server does not answer other sites."
    return ""


def _number(text: str) -> int:
    with input_errors("the query"):
        if not text.isdecimal():
            raise InputError(f"expected a whole number, not {text!r:.60}")
        return int(text)


def _json(value: Any) -> _Reply:
    return _Reply(json.dumps(value), "application/json")
