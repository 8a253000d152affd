"""The JSON API's routes: each call of `ApiSessions`, alone and in batches."""

import json
from collections.abc import Callable
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Body, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException

from ..core.errors import InputError
from .api_messages import (
    MAX_IN_BATCH,
    Act,
    Closed,
    Create,
    InSession,
    Problem,
    Refusal,
    Reset,
    Restore,
    Saved,
    Status,
    Turn,
)
from .api_sessions import ApiSessions, Reply

PREFIX = "/v1"
_STARTING_AT_ONCE = 4
Call = Callable[[Any], Reply]


def router(sessions: ApiSessions, has_token: bool) -> APIRouter:
    routes = APIRouter(
        prefix=PREFIX,
        responses={"4XX": {"model": Problem, "description": "A refusal, with its cause"}},
        # Only for the OpenAPI document: the guard checks the token, before any body is read.
        dependencies=[Security(HTTPBearer(auto_error=False))] if has_token else [],
    )

    @routes.get("/status", response_model=Status, operation_id="status")
    async def status() -> Response:
        """What the server has."""
        return _json(sessions.status())

    # Starting an episode can take a second. It has its own few threads, so that steps never queue behind it.
    starting = CapacityLimiter(_STARTING_AT_ONCE)
    _add(routes, sessions.create, Create, Turn, starting)
    _add(routes, sessions.reset, Reset, Turn, starting)
    _add(routes, sessions.step, Act, Turn)
    _add(routes, sessions.snapshot, InSession, Saved)
    _add(routes, sessions.restore, Restore, Turn)
    _add(routes, sessions.close, InSession, Closed)
    return routes


def _add(routes: APIRouter, call: Call, sent: Any, got: Any, limiter: CapacityLimiter | None = None) -> None:
    name = call.__name__

    def each(requests: list[Any]) -> list[Reply]:
        return [_attempt(call, request) for request in requests]

    @routes.post(f"/{name}", response_model=got, name=name, operation_id=name, description=call.__doc__)
    async def one(request: sent) -> Response:
        if limiter:
            reply = await to_thread.run_sync(_attempt, call, request, limiter=limiter)
        else:  # It takes less time than handing it to a thread would.
            reply = _attempt(call, request)
        return _json(reply, reply.get("status", 200))

    @routes.post(
        f"/batch/{name}",
        response_model=list[got | Problem],
        name=f"batch {name}",
        operation_id=f"batch_{name}",
    )
    async def batch(requests: Annotated[list[sent], Body(max_length=MAX_IN_BATCH)]) -> Response:
        """The same for a list, in order. Each well-formed entry succeeds or is refused on its own."""
        # Slow entries queue one by one, so that others' requests get in between them.
        parts = [[request] for request in requests] if limiter else [requests]
        return _json(
            [reply for part in parts for reply in await to_thread.run_sync(each, part, limiter=limiter)]
        )


def _attempt(call: Call, request: Any) -> Reply:
    try:
        return call(request)
    except InputError as error:
        return {"status": error.status if isinstance(error, Refusal) else 422, "error": str(error)[:1000]}


def problem(status: int, message: str, headers: Any = None) -> Response:
    return _json({"status": status, "error": message[:1000]}, status, headers)


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """FastAPI's own reply repeats the input, however large it is, and fails on some that JSON can hold."""
    first = max(error.errors(), key=lambda one: (len(one["loc"]), not one["type"].endswith("_type")))
    if first["type"] == "json_invalid":
        return problem(422, f"the body is not JSON: {first['ctx']['error']} (character {first['loc'][1]})")
    if isinstance(error.body, bytes):
        return problem(422, "send the body with the header 'Content-Type: application/json'")
    place = ".".join(map(str, first["loc"][1:] or first["loc"]))
    cause = "there is no such field" if first["type"] == "extra_forbidden" else first["msg"]
    return problem(422, f"{place}: {cause.removeprefix('Value error, ')}")


async def _failed(_: Request, error: HTTPException) -> Response:
    return problem(error.status_code, error.detail, error.headers)


async def _broken(_: Request, error: Exception) -> Response:
    return problem(500, "this is a fault in afield: the server's standard error has its traceback")


HANDLERS: dict[Any, Any] = {RequestValidationError: _invalid, HTTPException: _failed, Exception: _broken}


def _json(content: Any, status: int = 200, headers: Any = None) -> Response:
    # In ASCII, since a client's text can hold what UTF-8 cannot.
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")
