"""Serves web scenarios as real pages. A browser sees only what the text view shows, and never the outcome.

A visit is one episode that a browser plays.
"""

import secrets
from collections import OrderedDict
from collections.abc import Sequence
from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ..agents.factory import AgentLabel
from ..core.data import packaged_text
from ..envs.episode import Episode
from ..envs.scenario import Scenario, digest
from ..envs.web.actions import MAX_LENGTH
from ..envs.web.arrays import Register
from ..envs.web.html import STYLE, accent_of, markup
from ..envs.web.scenario import WebScenario
from ..envs.web.text import text_view_of
from ..evaluation.reports.templates import template
from ..evaluation.running.session import Session
from .served_run import ServedRun

MAX_VISITS = 1000
"""The most visits that can be open at once. A further visit ends the one that has been idle longest."""
VISITOR = AgentLabel(name="browser", privileged=False, sees_legal_actions=False)
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; img-src data:"
)
_HEADERS = {"Content-Security-Policy": _POLICY, "Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_TEMPLATE = template(__package__, "browser.html")
_SCRIPT = packaged_text(__package__, "browser.js")
Commands = Annotated[list[Annotated[str, Body(max_length=MAX_LENGTH)]], Body(max_length=100)]


class Visits:
    """The browsers' episodes that are under way, each under a token that cannot be guessed.

    Attributes:
        scenarios: The server's web scenarios, by their numbers among all its scenarios.
    """

    def __init__(self, scenarios: Sequence[Scenario], run: ServedRun | None) -> None:
        self.scenarios = {
            number: scenario for number, scenario in enumerate(scenarios) if isinstance(scenario, WebScenario)
        }
        self._run = run
        self._open: OrderedDict[str, Session] = OrderedDict()
        self._data_digests = {_data_digest(scenario) for scenario in self.scenarios.values()}

    def would_give_away(self, scenario: Scenario) -> bool:
        """Return whether playing this scenario through the JSON API could reveal a visit's goal.

        Every variant of a task has the same records in its site's tables, so the records are compared.
        """
        return isinstance(scenario, WebScenario) and _data_digest(scenario) in self._data_digests

    def begin(self, number: int) -> str:
        """Start an episode of the scenario with this number, and return the visit's token."""
        if len(self._open) >= MAX_VISITS:
            _, stalest = self._open.popitem(last=False)
            if self._run:
                self._run.end(stalest)
        token = secrets.token_urlsafe(12)
        session = Session(self.scenarios[number], VISITOR)
        self._open[token] = session
        if self._run:
            self._run.begin(session)
        return token

    def act(self, token: str, commands: Sequence[str]) -> Session | None:
        """Carry out commands in a visit. Return its session, or None if the visit is over or unknown."""
        session = self._open.get(token)
        if session is None:
            return None
        self._open.move_to_end(token)
        for command in commands:
            if self._run:
                self._run.step(session, command)
            else:
                session.step(command)
            if session.over:
                del self._open[token]
                return None
        return session


def _data_digest(scenario: WebScenario) -> str:
    """Return a hash of the records in a site's tables."""
    return digest(scenario.model_dump_json(include={"tables"}))


def router(visits: Visits) -> APIRouter:
    """Return the routes for browsers: the list of tasks, the start of each, and a visit's page."""
    # The routes are coroutines, so that they all run in one thread and need no locks.
    routes = APIRouter(include_in_schema=False)

    @routes.get("/")
    async def index() -> Response:
        return _html_response(title="afield", scenarios=visits.scenarios)

    @routes.get("/browser.js")
    async def script() -> Response:
        return Response(_SCRIPT, media_type="text/javascript")

    @routes.get("/start/{number}")
    async def start(number: int) -> Response:
        if number not in visits.scenarios:
            return _html_response(404, title="There is no such task")
        return RedirectResponse(f"/visit/{visits.begin(number)}", 303)

    @routes.get("/visit/{token}")
    async def look(token: str) -> Response:
        return _visit_response(visits.act(token, []))

    @routes.post("/visit/{token}")
    async def act(token: str, commands: Commands) -> Response:
        return _visit_response(visits.act(token, commands))

    return routes


def _visit_response(session: Session | None) -> Response:
    """Return the page that a session is on or, for None, a page that says that the episode is over."""
    if session is None:
        return _html_response(title="The episode is over")
    episode = Episode.restored(session.env.snapshot())
    text_view = text_view_of(session.env.scenario)
    _, info = session.shown()
    page = text_view.reader.page(episode.arrays)
    return _html_response(
        title=page.title,
        site=markup(page),
        accent=accent_of(text_view.scenario),
        instruction=text_view.scenario.instruction,
        remark=f"{text_view.clarification(episode.arrays)} {info['refusal']}",
        can_go_back=episode.arrays.memory.item(Register.VISITED) > 0,
    )


def _html_response(status: int = 200, **content: Any) -> Response:
    return HTMLResponse(_TEMPLATE.render(style=STYLE, **content), status, headers=_HEADERS)
