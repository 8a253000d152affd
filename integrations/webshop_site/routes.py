"""The routes of WebShop's own server."""

from collections.abc import Callable
from urllib.parse import parse_qs

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ...core.data import packaged_text
from ...core.errors import InputError
from ...envs.webshop.rules import TABS, PageKind
from .addresses import Address, read_options, read_query
from .pages import message_page
from .visits import Visits

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
)
# With no-store, a browser's Back and Forward ask for the page again, so the episode follows them.
_HEADERS = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_SCRIPT = packaged_text(__package__, "options.js")
_METHODS = ["GET", "POST"]


def router(visits: Visits) -> APIRouter:
    """Return the site's routes. They take the root, so they need a server of their own."""
    # The routes are coroutines, so that they all run in one thread and need no locks.
    routes = APIRouter(include_in_schema=False)

    def respond(request: Request, session: str, read_address: Callable[[], Address]) -> Response:
        """Answer with the page at an address. A button's POST is sent on to a GET, which history can hold."""
        if not _is_visitor_s_own(request):
            return _html(message_page("Type this address into the browser yourself."), 403)
        try:
            address = read_address()
            if request.method == "POST":
                return RedirectResponse(address.link(session), 303)
            return _html(visits.show(session, address))
        except InputError as error:
            return _html(message_page(str(error)), 404)

    @routes.get("/")
    async def next_goal() -> Response:
        return RedirectResponse(f"/{visits.next_session_name()}", 303)

    @routes.get("/static/options.js")
    async def script() -> Response:
        return Response(_SCRIPT, media_type="text/javascript")

    @routes.api_route("/{session}", methods=_METHODS)
    async def search_page(request: Request, session: str) -> Response:
        form = parse_qs((await request.body()).decode(errors="replace"))
        if "search_query" in form:
            return respond(request, session, lambda: Address(PageKind.RESULTS, form["search_query"][0], 1))
        return respond(request, session, lambda: Address(PageKind.SEARCH))

    @routes.api_route("/search_results/{session}/{keywords:path}/{page}", methods=_METHODS)
    async def results_page(request: Request, session: str, keywords: str, page: int) -> Response:
        return respond(request, session, lambda: Address(PageKind.RESULTS, read_query(keywords), page))

    @routes.api_route("/item_page/{session}/{asin}/{keywords:path}/{page}/{options}", methods=_METHODS)
    async def item_page(
        request: Request, session: str, asin: str, keywords: str, page: int, options: str
    ) -> Response:
        def read_address() -> Address:
            return Address(PageKind.ITEM, read_query(keywords), page, asin, read_options(options))

        return respond(request, session, read_address)

    @routes.api_route(
        "/item_sub_page/{session}/{asin}/{keywords:path}/{page}/{tab}/{options}", methods=_METHODS
    )
    async def tab_page(
        request: Request, session: str, asin: str, keywords: str, page: int, tab: str, options: str
    ) -> Response:
        def read_address() -> Address:
            if tab not in TABS:
                raise InputError(f"A product has only the pages {', '.join(TABS)}.")
            return Address(TABS[tab], read_query(keywords), page, asin, read_options(options))

        return respond(request, session, read_address)

    @routes.api_route("/done/{session}/{asin}/{options}", methods=_METHODS)
    async def receipt_page(request: Request, session: str, asin: str, options: str) -> Response:
        return respond(
            request, session, lambda: Address(PageKind.RECEIPT, asin=asin, options=read_options(options))
        )

    return routes


def _is_visitor_s_own(request: Request) -> bool:
    """Whether the visitor asked for the page, rather than another site or a browser that loads ahead.

    The addresses can be guessed, and fetching one takes steps. Browsers add these headers themselves.
    """
    source = request.headers.get("sec-fetch-site", "none")
    return source in ("none", "same-origin") and "sec-purpose" not in request.headers


def _html(text: str, status: int = 200) -> Response:
    return HTMLResponse(text.encode(errors="replace"), status, headers=_HEADERS)
