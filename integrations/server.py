"""`afield serve`: the one server, on this machine's loopback address."""

import socket
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager

from ..core.errors import InputError, PathLike, reading
from ..envs.scenario import Scenario
from ..evaluation.folder import TraceWriter

try:
    import uvicorn
    from fastapi import FastAPI
    from fastapi.middleware.trustedhost import TrustedHostMiddleware
except ImportError as error:
    raise InputError("serving needs an extra: pip install '.[serve]' in afield's folder") from error

from .browser import Visits, router

HOST = "127.0.0.1"


def create_app(scenarios: Sequence[Scenario], writer: TraceWriter | None = None) -> FastAPI:
    visits = Visits(scenarios, writer)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        visits.close()

    app = FastAPI(title="afield", lifespan=lifespan, docs_url=None, redoc_url=None)
    # Otherwise any site could reach this one, by pointing its own name at the loopback address.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=[HOST, "localhost"])
    app.include_router(router(visits))
    return app


def serve(scenarios: Sequence[Scenario], port: int = 8000, out: PathLike | None = None) -> None:
    """Until interrupted. Episodes that are under way then are written as truncated."""
    with ExitStack() as stack:
        with reading(f"port {port}"):
            listener = stack.enter_context(socket.create_server((HOST, port)))
        app = create_app(scenarios, None if out is None else stack.enter_context(TraceWriter(out)))
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        kept = "Give --out to keep traces." if out is None else f"Traces go to {out}."
        print(f"Serving {len(scenarios)} scenarios at {address} {kept}", file=sys.stderr, flush=True)
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
