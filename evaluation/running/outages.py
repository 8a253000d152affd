"""Tells an outage of a service from an agent's own error, in the exceptions of well-known HTTP clients."""

from collections.abc import Iterator

_MODEL_CLIENTS = {"openai", "anthropic"}
_HTTP_CLIENTS = {"httpx", "httpx2", "requests", "aiohttp", "urllib"}
_CANNOT_CONNECT = {
    "APIConnectionError",  # openai and anthropic
    "TimeoutException",  # httpx
    "NetworkError",
    "RemoteProtocolError",
    "ConnectionError",  # requests
    "Timeout",
    "ClientConnectionError",  # aiohttp
}
_REFUSED = {401, 402, 403, 408, 429}
"""The statuses with which a service refuses a caller, whatever was asked."""
_UNKNOWN_MODEL = 404
_FIRST_SERVER_ERROR = 500
_NO_CREDIT = "credit balance"
"""Anthropic reports a spent quota as a bad request, in these words."""


def outage_behind(error: BaseException) -> str | None:
    """Describe the outage that an exception reports or was caused by. Return None if there is none.

    The description leaves out the exception's message, which may hold a key.
    """
    for cause in _with_causes(error):
        clients = {kind.__module__.partition(".")[0] for kind in type(cause).__mro__}
        if not clients & (_MODEL_CLIENTS | _HTTP_CLIENTS):
            continue
        name = type(cause).__name__
        status = _status_of(cause)
        if status is None:
            if _is_a_failure_to_connect(cause):
                return name
        elif _is_an_outage(status, str(cause), is_from_a_model=bool(clients & _MODEL_CLIENTS)):
            return f"{name}, status {status}"
    return None


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    """Yield an exception, what it was raised from, and the members of any group among them."""
    waiting = [error]
    seen = set()
    while waiting:
        cause = waiting.pop()
        if id(cause) in seen:
            continue
        seen.add(id(cause))
        yield cause
        if cause.__cause__:
            waiting.append(cause.__cause__)
        if isinstance(cause, BaseExceptionGroup):
            waiting.extend(cause.exceptions)


def _status_of(error: BaseException) -> int | None:
    """The HTTP status is on the exception's response in most clients, and on the exception in the rest."""
    response = getattr(error, "response", None)
    status = getattr(response, "status_code", None) or getattr(error, "status", None)
    return status if isinstance(status, int) else None


def _is_a_failure_to_connect(error: BaseException) -> bool:
    if type(error).__name__ == "URLError":  # urllib also raises it for a malformed address.
        return isinstance(getattr(error, "reason", None), OSError)
    return any(kind.__name__ in _CANNOT_CONNECT for kind in type(error).__mro__)


def _is_an_outage(status: int, message: str, is_from_a_model: bool) -> bool:
    if status in _REFUSED or status >= _FIRST_SERVER_ERROR:
        return True
    return is_from_a_model and (status == _UNKNOWN_MODEL or _NO_CREDIT in message)
