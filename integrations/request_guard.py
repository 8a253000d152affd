"""Turns a request away by its headers alone, before its body is read."""

import secrets
from dataclasses import dataclass, field

from fastapi import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .api_messages import MAX_BODY_BYTES
from .api_routes import PREFIX, problem

LOOPBACK = "127.0.0.1"
_OWN_NAMES = LOOPBACK.encode(), b"localhost"


@dataclass
class Guard:
    app: ASGIApp
    token: str | None = field(repr=False)
    has_pages: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope["path"], dict(scope["headers"])) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, path: str, headers: dict[bytes, bytes]) -> Response | None:
        # Otherwise any site could reach what needs no token, by pointing its own name at this address.
        if (self.has_pages or not self.token) and headers.get(b"host", b"").split(b":")[0] not in _OWN_NAMES:
            return problem(403, f"call this server {LOOPBACK} or localhost, or start it with --host")
        if path.startswith(PREFIX):
            scheme, _, token = headers.get(b"authorization", b"").partition(b" ")
            if self.token and not (
                scheme.lower() == b"bearer" and secrets.compare_digest(token, self.token.encode())
            ):
                return problem(
                    401, "send the server's token as a bearer token", {"WWW-Authenticate": "Bearer"}
                )
            # A browser adds these, and no page's script can take them away.
            if b"origin" in headers or b"sec-fetch-site" in headers:
                return problem(403, "the JSON API does not answer browsers")
        if b"transfer-encoding" in headers:
            return problem(411, "send the body whole, with its Content-Length")
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            return problem(413, f"the body is larger than the limit of {MAX_BODY_BYTES >> 20} MB")
        return None
