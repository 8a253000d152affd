"""The JSON API over HTTP: a route for each call of `ApiSessions`, alone and in batches."""

import json
from collections.abc import Callable, Mapping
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
    HttpError,
    InSession,
    Problem,
    Reset,
    Restore,
    Saved,
    Status,
    Turn,
)
from .api_sessions import ApiSessions, Reply

PREFIX = "/v1"
_MAX_STARTING_AT_ONCE = 4
_MAX_ERROR_LENGTH = 1000
Call = Callable[[Any], Reply]


def router(sessions: ApiSessions, has_token: bool) -> APIRouter:
    """Return the API's routes. `has_token` says whether its OpenAPI document asks for a bearer token."""
    routes = APIRouter(
        prefix=PREFIX,
        responses={"4XX": {"model": Problem, "description": "A refusal, with its cause"}},
        # Only for the OpenAPI document: `RequestGuard` checks the token, before any body is read.
        dependencies=[Security(HTTPBearer(auto_error=False))] if has_token else [],
    )

    @routes.get("/status", response_model=Status, operation_id="status")
    async def status() -> Response:
        """What the server has."""
        return _json_response(sessions.status())

    # Starting an episode can take a second, so starts have a few threads of their own and steps never wait
    # for them.
    starting_threads = CapacityLimiter(_MAX_STARTING_AT_ONCE)
    _add_routes(routes, sessions.create, Create, Turn, starting_threads)
    _add_routes(routes, sessions.reset, Reset, Turn, starting_threads)
    _add_routes(routes, sessions.step, Act, Turn)
    _add_routes(routes, sessions.snapshot, InSession, Saved)
    _add_routes(routes, sessions.restore, Restore, Turn)
    _add_routes(routes, sessions.close, InSession, Closed)
    return routes


def _add_routes(
    routes: APIRouter, call: Call, request_type: Any, reply_type: Any, threads: CapacityLimiter | None = None
) -> None:
    """Add the routes `/NAME` and `/batch/NAME` for a method of `ApiSessions`.

    `threads` is given for a slow method, and limits how many of its calls run at once.
    """
    name = call.__name__

    def call_each(requests: list[Any]) -> list[Reply]:
        return [_reply_or_problem(call, request) for request in requests]

    @routes.post(
        f"/{name}", response_model=reply_type, name=name, operation_id=name, description=call.__doc__
    )
    async def single(request: request_type) -> Response:
        if threads:
            reply = await to_thread.run_sync(_reply_or_problem, call, request, limiter=threads)
        else:  # A quick call takes less time than handing it to a thread would.
            reply = _reply_or_problem(call, request)
        return _json_response(reply, reply.get("status", 200))

    @routes.post(
        f"/batch/{name}",
        response_model=list[reply_type | Problem],
        name=f"batch {name}",
        operation_id=f"batch_{name}",
    )
    async def batch(requests: Annotated[list[request_type], Body(max_length=MAX_IN_BATCH)]) -> Response:
        """The same for a list, in order. Each well-formed entry succeeds or is refused on its own."""
        if not threads:
            return _json_response(await to_thread.run_sync(call_each, requests))
        replies = []
        # Slow entries queue one by one, so that other clients' requests get in between.
        for request in requests:
            replies.append(await to_thread.run_sync(_reply_or_problem, call, request, limiter=threads))
        return _json_response(replies)


def _reply_or_problem(call: Call, request: Any) -> Reply:
    try:
        return call(request)
    except HttpError as error:
        return _problem(error.status, str(error))
    except InputError as error:
        return _problem(422, str(error))


def problem_response(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """Return an error reply, whose body is a `Problem`."""
    return _json_response(_problem(status, message), status, headers)


def _problem(status: int, message: str) -> Reply:
    return {"status": status, "error": message[:_MAX_ERROR_LENGTH]}


async def _on_invalid_request(_: Request, error: RequestValidationError) -> Response:
    """Reply with just one of a request's mistakes.

    FastAPI's own reply repeats the input, however large it is, and can fail to encode that input.
    """
    mistake = max(error.errors(), key=_specificity)
    source, *keys = mistake["loc"]
    if mistake["type"] == "json_invalid":
        return problem_response(422, f"the body is not JSON: {mistake['ctx']['error']} (character {keys[0]})")
    if isinstance(error.body, bytes):
        return problem_response(422, "send the body with the header 'Content-Type: application/json'")
    location = ".".join(str(key) for key in keys or [source])
    cause = mistake["msg"].removeprefix("Value error, ")
    if mistake["type"] == "extra_forbidden":
        cause = "there is no such field"
    return problem_response(422, f"{location}: {cause}")


def _specificity(mistake: Mapping[str, Any]) -> tuple[int, bool]:
    """Return a key that is greatest for the most informative of a request's mistakes.

    For a field of several possible types, pydantic reports a mistake for each type. The most deeply nested
    mistake says the most, and a mere wrong type says the least.
    """
    is_wrong_type = mistake["type"].endswith("_type")
    return len(mistake["loc"]), not is_wrong_type


async def _on_http_exception(_: Request, error: HTTPException) -> Response:
    return problem_response(error.status_code, error.detail, error.headers)


async def _on_bug(_: Request, error: Exception) -> Response:
    return problem_response(500, "this is a fault in afield: the server's standard error has its traceback")


EXCEPTION_HANDLERS: dict[Any, Any] = {
    RequestValidationError: _on_invalid_request,
    HTTPException: _on_http_exception,
    Exception: _on_bug,
}


def _json_response(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # `json.dumps` escapes all but ASCII. A client's text may hold lone surrogates, which UTF-8 cannot encode.
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")
