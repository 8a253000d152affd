"""Turns a request away by its headers alone, before its body is read."""

import secrets
from dataclasses import dataclass, field

from fastapi import Response
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from .api import PREFIX, problem
from .messages import MOST_BODY_BYTES


@dataclass
class Guard:
    app: ASGIApp
    token: str | None = field(repr=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        if path.startswith(PREFIX):
            scheme, _, token = headers.get("authorization", "").partition(" ")
            if self.token and not (
                scheme.lower() == "bearer" and secrets.compare_digest(token.encode(), self.token.encode())
            ):
                return problem(
                    401, "send the server's token as a bearer token", {"WWW-Authenticate": "Bearer"}
                )
            # A browser adds these, and no page's script can take them away.
            if "origin" in headers or "sec-fetch-site" in headers:
                return problem(403, "the JSON API does not answer browsers")
        if "transfer-encoding" in headers:
            return problem(411, "send the body whole, with its Content-Length")
        if int(headers.get("content-length", 0)) > MOST_BODY_BYTES:
            return problem(413, f"the body is larger than the limit of {MOST_BODY_BYTES >> 20} MB")
        return None
