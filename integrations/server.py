"""`afield serve`: the one server, with a JSON API for trainers and real pages for browsers."""

import os
import re
import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager

from ..core.errors import InputError, PathLike, reading
from ..envs.scenario import Scenario
from ..evaluation.folder import TraceWriter
from .extras import needing

with needing("serve"):
    import uvicorn
    from fastapi import FastAPI
    from fastapi.exceptions import RequestValidationError
    from fastapi.middleware.trustedhost import TrustedHostMiddleware
    from starlette.exceptions import HTTPException

from . import api, browser
from .guard import Guard
from .sessions import Sessions

LOOPBACK = "127.0.0.1"
TOKEN = "AFIELD_TOKEN"
"""The environment variable. On a command line, other users of the machine could read it."""


def create_app(visits: browser.Visits | None, sessions: Sessions, token: str | None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        if visits:
            visits.close()

    app = FastAPI(
        title="afield",
        version="1",
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        exception_handlers={RequestValidationError: api.invalid, HTTPException: api.failed},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, token)
    if visits or not token:
        # Otherwise any site could reach this one, by pointing its own name at the loopback address.
        app.add_middleware(TrustedHostMiddleware, allowed_hosts=[LOOPBACK, "localhost"])
    app.include_router(api.router(sessions, bool(token)))
    if visits:
        app.include_router(browser.router(visits))
    return app


def serve(
    scenarios: Sequence[Scenario],
    host: str | None = None,
    port: int = 8000,
    pages: bool = True,
    expiry: float = 3600,
    out: PathLike | None = None,
) -> None:
    """Until interrupted. Visits that are under way then are written as truncated."""
    token = os.environ.get(TOKEN, "").strip() or None
    if (token or host is not None) and not re.fullmatch(r"[!-~]{16,}", token or ""):
        raise InputError(
            f"a server with --host or {TOKEN} needs a secret there of 16 or more ASCII characters"
        )
    pages = pages and host is None  # A browser has no token to give.
    if out is not None and not pages:
        raise InputError(
            "--out keeps the traces of browsers' visits, so it goes with neither --host nor --no-pages"
        )
    host = host or LOOPBACK
    with ExitStack() as stack:
        with reading(f"{host} port {port}"):
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = stack.enter_context(socket.create_server((host, port), family=family))
        # Otherwise each reply's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        writer = None if out is None else stack.enter_context(TraceWriter(out))
        visits = browser.Visits(scenarios if pages else (), writer)
        app = create_app(visits if pages else None, Sessions(scenarios, visits.would_spoil, expiry), token)

        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
        kept = "Give --out to keep traces of visits." if out is None else f"Traces of visits go to {out}."
        notice = f"Serving {len(scenarios)} scenarios at {address} The JSON API is described in openapi.json."
        print(notice, kept if visits.scenarios else "", file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=300)).run([listener])
