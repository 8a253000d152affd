"""`afield serve`: the one server, with a JSON API for trainers and real pages for browsers."""

import os
import re
import socket
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from threading import Thread
from typing import Any

from ..core.errors import InputError, PathLike, input_errors
from ..envs.scenario import Scenario
from .extras import needing

with needing("serve"):
    import uvicorn
    from fastapi import APIRouter, FastAPI

from . import api_routes, browser, browser_visits
from .api_sessions import CLIENT, ApiSessions
from .request_guard import LOOPBACK, RequestGuard
from .served_run import ServedRun
from .webshop_site import routes as webshop_routes
from .webshop_site import visits as webshop_visits

TOKEN_VARIABLE = "AFIELD_TOKEN"
"""The environment variable that holds the API's secret. Other users could read a secret on a command line."""
_VALID_TOKEN = re.compile(r"[!-~]{16,}")
_HOW_TO_STOP = "Ctrl-C stops the server."
_NO_TELEMETRY: Any = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def create_app(visits: browser.Visits | None, sessions: ApiSessions, token: str | None) -> FastAPI:
    """Return the application: the JSON API, and the pages for browsers if there are `visits`."""
    app = FastAPI(
        title="afield",
        version="1",
        docs_url=None,
        redoc_url=None,
        exception_handlers=api_routes.EXCEPTION_HANDLERS,
        telemetry=_NO_TELEMETRY,
    )
    app.add_middleware(RequestGuard, token, visits is not None)
    app.include_router(api_routes.router(sessions, bool(token)))
    if visits:
        app.include_router(browser.router(visits))
    return app


def serve(
    scenarios: Sequence[Scenario],
    *,
    host: str | None,
    port: int,
    pages: bool,
    expire: float,
    out: PathLike | None,
) -> None:
    """Serve until interrupted.

    Args:
        scenarios: The server's own scenarios, which clients name by number.
        host: An address to listen on in place of 127.0.0.1. The server then needs a token, and has no pages.
        port: The port, or 0 for any that is free.
        pages: Whether scenarios that have pages are for browsers, not the JSON API.
        expire: The seconds after which an unused session is closed.
        out: A run's folder. Episodes that are under way when the server stops are written as truncated.
    """
    token = _read_token(is_required=host is not None)
    suits_browsers = any(map(browser_visits.has_pages, scenarios))
    has_pages = pages and suits_browsers and host is None  # A browser has no token to give.
    host = host or LOOPBACK
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        run = None
        if out is not None:
            run = stack.enter_context(_open_run(out, scenarios, has_pages))
        if has_pages:
            visits = browser.Visits(scenarios, run)
            visits.warm_up()
            app = create_app(visits, ApiSessions(scenarios, visits.would_give_away, expire), token)
        else:
            app = create_app(None, ApiSessions(scenarios, lambda _: False, expire, run), token)
        _announce(_url_of(host, listener), len(scenarios), has_pages, out)
        _http_server(app).run([listener])


def serve_webshop(scenarios: Sequence[Scenario], *, port: int, out: PathLike | None) -> None:
    """Serve WebShop's own site on 127.0.0.1 until interrupted. The arguments are as for `serve`."""
    goals = webshop_visits.goals_by_number(scenarios)
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(LOOPBACK, port))
        run = None
        if out is not None:
            planned = len({scenario.id for scenario in scenarios})
            run = ServedRun(out, "serve", webshop_visits.SHOPPER, scenarios=scenarios, planned=planned)
            stack.enter_context(run)
        app = _app_of_pages(webshop_routes.router(webshop_visits.Visits(goals, run)))
        print(f"WebShop is at {_url_of(LOOPBACK, listener)}\n{_HOW_TO_STOP}", file=sys.stderr, flush=True)
        _http_server(app).run([listener])


@contextmanager
def served_in_background(routes: APIRouter) -> Iterator[str]:
    """Serve pages from another thread, on a free port of 127.0.0.1. Gives the server's URL."""
    with _listen(LOOPBACK, 0) as listener:
        http_server = _http_server(_app_of_pages(routes))
        thread = Thread(target=http_server.run, args=([listener],), daemon=True)
        url = _url_of(LOOPBACK, listener)
        thread.start()
        try:
            yield url
        finally:
            http_server.should_exit = True
            thread.join()


def _app_of_pages(routes: APIRouter) -> FastAPI:
    """Return an application that has only these pages, and no JSON API."""
    app = FastAPI(openapi_url=None, telemetry=_NO_TELEMETRY)
    app.add_middleware(RequestGuard, None, True)
    app.include_router(routes)
    return app


def _http_server(app: FastAPI) -> uvicorn.Server:
    settings = uvicorn.Config(
        app, log_level="warning", lifespan="off", proxy_headers=False, timeout_keep_alive=300
    )
    return uvicorn.Server(settings)


def _read_token(is_required: bool) -> str | None:
    """Return the API's secret from the environment, or None if it is neither set nor required."""
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if not token and not is_required:
        return None
    if not _VALID_TOKEN.fullmatch(token):
        raise InputError(
            f"a server with --host or {TOKEN_VARIABLE} needs a secret there of 16 or more ASCII characters"
        )
    return token


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with input_errors(f"{host} port {port}"):
        listener = socket.create_server((host, port), family=family)
    # Otherwise each reply's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _url_of(host: str, listener: socket.socket) -> str:
    _address, port, *_ = listener.getsockname()
    if listener.family == socket.AF_INET6:
        return f"http://[{host}]:{port}/"
    return f"http://{host}:{port}/"


def _open_run(out: PathLike, scenarios: Sequence[Scenario], has_pages: bool) -> ServedRun:
    """Open the run. It has one agent: the browser if there are pages, and otherwise the API's client."""
    agent = CLIENT
    if has_pages:
        agent = browser.VISITOR
        scenarios = [scenario for scenario in scenarios if browser_visits.has_pages(scenario)]
    planned = len({scenario.id for scenario in scenarios})
    return ServedRun(out, "serve", agent, scenarios=scenarios, planned=planned)


def _announce(url: str, scenario_count: int, has_pages: bool, out: PathLike | None) -> None:
    lines = [f"The JSON API is at {url}v1, and is described at {url}openapi.json"]
    if has_pages:
        lines.append(f"Browsers find the tasks at {url}")
        scored = "browsers' visits"
    else:
        scored = f"the API's episodes of the {scenario_count} scenarios"
    if out is None:
        lines.append(f"Give --out to keep {scored}.")
    else:
        lines.append(f"The run in {out} keeps {scored}.")
    lines.append(_HOW_TO_STOP)
    print("\n".join(lines), file=sys.stderr, flush=True)
