"""Serves scenarios as real pages. A browser sees only what the text view shows, and never the outcome."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Header, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ..core.data import packaged_text
from ..envs.web.actions import MAX_LENGTH
from ..envs.web.browser.addresses import tidy_address
from ..envs.web.html import STYLE, accent_of, markup
from ..evaluation.reports.templates import template
from .browser_visits import VISITOR as VISITOR
from .browser_visits import ShownPage, shown_page
from .browser_visits import Visits as Visits

_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_FEW_STEPS = 10
"""With this many steps left or fewer, each page says how many."""
_TEMPLATE = template(__package__, "browser.html")
_SCRIPT = packaged_text(__package__, "browser.js")
Commands = Annotated[list[Annotated[str, Body(max_length=MAX_LENGTH)]], Body(max_length=100)]
OptionalHeader = Annotated[str, Header()]


def router(visits: Visits) -> APIRouter:
    """Return the routes for browsers: the list of tasks, the start of each, and a visit's pages."""
    routes = visit_router(visits, has_task_bar=True)

    @routes.get("/")
    async def index() -> Response:
        return _html_response(title="afield", scenarios=visits.scenarios, progress=visits.progress())

    @routes.get("/start/{number}")
    async def start(number: int) -> Response:
        if number not in visits.scenarios:
            return _html_response(404, title="There is no such task")
        token, session = visits.begin(number)
        return RedirectResponse(visit_path(token, shown_page(session).address), 303)

    return routes


def visit_router(visits: Visits, *, has_task_bar: bool) -> APIRouter:
    """Return the routes of visits that have begun. The task bar has the instruction and ends the episode."""
    routes = APIRouter(include_in_schema=False)

    def respond(token: str, shown: ShownPage | None) -> Response:
        if shown:
            return _page_response(shown, has_task_bar)
        reason = "It reached its limit of steps." if visits.ran_out_of_steps(token) else ""
        return _html_response(title="The episode is over", reason=reason, has_task_bar=has_task_bar)

    @routes.get("/browser.js")
    async def script() -> Response:
        return Response(_SCRIPT, media_type="text/javascript")

    @routes.get("/visit/{token}/{path:path}")
    async def look(token: str, path: str, request: Request, sec_purpose: OptionalHeader = "") -> Response:
        if "prefetch" in sec_purpose:  # The browser is guessing where its visitor will go, which is no step.
            return Response(status_code=503)
        return respond(token, visits.go_to(token, _address_of(path, request)))

    @routes.post("/visit/{token}/{path:path}")
    async def act(
        token: str, path: str, request: Request, commands: Commands, page_version: OptionalHeader = ""
    ) -> Response:
        if page_version:
            shown = visits.act_on(token, _address_of(path, request), page_version, commands)
        else:
            shown = visits.act(token, commands)
        return respond(token, shown)

    return routes


def visit_path(token: str, address: str) -> str:
    """Return the path on the server of one of a site's addresses."""
    return f"/visit/{token}{address}"


def _address_of(path: str, request: Request) -> str:
    query = request.scope["query_string"].decode(errors="replace")
    return tidy_address(f"{path}?{query}")


def _page_response(shown: ShownPage, has_task_bar: bool) -> Response:
    served = shown.served
    hrefs = {position: f".{target}" for position, target in served.link_targets.items()}
    return _html_response(
        title=served.page.title,
        site=markup(served.page, hrefs=hrefs, chosen=served.chosen),
        css_class=served.css_class,
        address=f".{shown.address}",
        version=shown.version,
        refused_id=shown.refused_id,
        max_length=MAX_LENGTH,
        accent=accent_of(shown.scenario),
        has_task_bar=has_task_bar,
        instruction=f"{shown.scenario.instruction} {served.notes}".rstrip(),
        user_said=served.user_said,
        refusal=shown.refusal,
        steps_left=shown.steps_left if shown.steps_left <= _FEW_STEPS else None,
    )


def _html_response(status: int = 200, has_task_bar: bool = True, **content: Any) -> Response:
    html = _TEMPLATE.render(style=STYLE, has_task_bar=has_task_bar, **content)
    return HTMLResponse(html, status, headers=_HEADERS)
