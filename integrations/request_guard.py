"""The server's middleware, which turns a request away by its headers alone, before its body is read."""

import secrets
from dataclasses import dataclass, field

from fastapi import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from .api_messages import MAX_BODY_BYTES, MEGABYTE
from .api_routes import PREFIX, problem_response

LOOPBACK = "127.0.0.1"
_LOOPBACK_NAMES = (LOOPBACK.encode(), b"localhost")
Headers = dict[bytes, bytes]


@dataclass
class RequestGuard:
    """Checks each request's host, token, origin and length, and passes the acceptable requests to `app`."""

    app: ASGIApp
    token: str | None = field(repr=False)
    has_pages: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            rejection = self._rejection(scope["path"], dict(scope["headers"]))
            if rejection:
                await rejection(scope, receive, send)
                return
        await self.app(scope, receive, send)

    def _rejection(self, path: str, headers: Headers) -> Response | None:
        """Return the error reply for a request with this path and these headers, or None to accept it."""
        # Without this check, any web site could reach the routes that need no token, by pointing its own
        # domain name at this address (DNS rebinding).
        must_be_loopback = self.has_pages or not self.token
        host, _, _port = headers.get(b"host", b"").partition(b":")
        if must_be_loopback and host not in _LOOPBACK_NAMES:
            return problem_response(403, f"call this server {LOOPBACK} or localhost, or start it with --host")
        if path.startswith(PREFIX):
            if self.token and not _has_token(headers, self.token):
                message = "send the server's token as a bearer token"
                return problem_response(401, message, {"WWW-Authenticate": "Bearer"})
            # Browsers add these headers, and a page's script cannot remove them.
            if b"origin" in headers or b"sec-fetch-site" in headers:
                return problem_response(403, "the JSON API does not answer browsers")
        if b"transfer-encoding" in headers:
            return problem_response(411, "send the body whole, with its Content-Length")
        if int(headers.get(b"content-length", 0)) > MAX_BODY_BYTES:
            message = f"the body is larger than the limit of {MAX_BODY_BYTES // MEGABYTE} MB"
            return problem_response(413, message)
        return None


def _has_token(headers: Headers, token: str) -> bool:
    scheme, _, sent = headers.get(b"authorization", b"").partition(b" ")
    return scheme.lower() == b"bearer" and secrets.compare_digest(sent, token.encode())
