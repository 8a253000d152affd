"""`afield serve`: the one server, with a JSON API for trainers and real pages for browsers."""

import os
import re
import socket
import sys
from collections.abc import Sequence
from contextlib import ExitStack

from ..core.errors import InputError, PathLike, input_errors
from ..envs.scenario import Scenario
from ..envs.web.scenario import WebScenario
from .extras import needing

with needing("serve"):
    import uvicorn
    from fastapi import FastAPI

from . import api_routes as api
from . import browser
from .api_sessions import CLIENT, ApiSessions
from .request_guard import LOOPBACK, Guard
from .served_run import ServedRun

TOKEN = "AFIELD_TOKEN"
"""The environment variable. On a command line, other users of the machine could read it."""


def create_app(visits: browser.Visits | None, sessions: ApiSessions, token: str | None) -> FastAPI:
    app = FastAPI(
        title="afield",
        version="1",
        docs_url=None,
        redoc_url=None,
        exception_handlers=api.HANDLERS,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, token, visits is not None)
    app.include_router(api.router(sessions, bool(token)))
    if visits:
        app.include_router(browser.router(visits))
    return app


def _run_in(out: PathLike, scenarios: Sequence[Scenario], pages: bool) -> ServedRun:
    """A run has one agent: the browser if there are pages, and otherwise the API's client."""
    agent = browser.VISITOR if pages else CLIENT
    scored = [one for one in scenarios if isinstance(one, WebScenario) or not pages]
    return ServedRun(out, "serve", agent, scenarios=scored, planned=len({one.id for one in scored}))


def serve(
    scenarios: Sequence[Scenario],
    *,
    host: str | None,
    port: int,
    pages: bool,
    expire: float,
    out: PathLike | None,
) -> None:
    """Serve until interrupted. Episodes that are under way then are written to `out` as truncated."""
    token = os.environ.get(TOKEN, "").strip() or None
    if (token or host is not None) and not re.fullmatch(r"[!-~]{16,}", token or ""):
        raise InputError(
            f"a server with --host or {TOKEN} needs a secret there of 16 or more ASCII characters"
        )
    # A browser has no token to give.
    pages = pages and host is None and any(isinstance(one, WebScenario) for one in scenarios)
    host = host or LOOPBACK
    with ExitStack() as stack:
        with input_errors(f"{host} port {port}"):
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = stack.enter_context(socket.create_server((host, port), family=family))
        # Otherwise each reply's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        run = None if out is None else stack.enter_context(_run_in(out, scenarios, pages))
        if pages:
            visits = browser.Visits(scenarios, run)
            app = create_app(visits, ApiSessions(scenarios, visits.would_spoil, expire), token)
        else:
            app = create_app(None, ApiSessions(scenarios, lambda _: False, expire, run), token)

        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        lines = [f"The JSON API is at {address}v1, and is described at {address}openapi.json"]
        if pages:
            lines.append(f"Browsers find the tasks at {address}")
        scored = "browsers' visits" if pages else f"the API's episodes of the {len(scenarios)} scenarios"
        lines.append(f"Give --out to keep {scored}." if out is None else f"The run in {out} keeps {scored}.")
        print(*lines, "Ctrl-C stops the server.", sep="\n", file=sys.stderr, flush=True)
        settings = uvicorn.Config(
            app, log_level="warning", lifespan="off", proxy_headers=False, timeout_keep_alive=300
        )
        uvicorn.Server(settings).run([listener])
