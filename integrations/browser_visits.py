"""The episodes that browsers play. Each is a visit, which all of a browser's tabs share."""

import secrets
from collections import OrderedDict
from collections.abc import Sequence
from threading import RLock
from typing import NamedTuple

from ..agents.factory import AgentLabel
from ..envs.episode import Episode
from ..envs.scenario import Scenario, digest
from ..envs.web.browser.browser import browser_of
from ..envs.web.page import Page
from ..envs.web.scenario import WebScenario
from ..envs.web.text import accessibility_tree, text_view_of
from ..evaluation.running.session import Session
from .served_run import ServedRun

MAX_VISITS = 1000
"""The most visits that can be open at once. A further visit ends the one that has been idle longest."""
VISITOR = AgentLabel(name="browser", privileged=False, sees_legal_actions=False)
STALE = "The page had changed since it was shown, so nothing was done. This is how it is now."


class ShownPage(NamedTuple):
    """All that a browser is shown of a visit. It holds no more than the text view does, and the addresses."""

    scenario: WebScenario
    page: Page
    address: str
    link_targets: dict[int, str]
    """Where each link leads, by its position."""
    user_said: str
    """What the user has added to the instruction."""
    refusal: str
    """Why the last action did nothing, or ""."""

    @property
    def version(self) -> str:
        """A hash of the page and its address, by which a browser says what it was looking at."""
        return digest(f"{self.address}\n{accessibility_tree(self.page)}")


class Visits:
    """The visits that are under way, each under a token that cannot be guessed. Any thread may call it.

    The methods that take a token return the page to show, or None if the visit is over or unknown.

    Attributes:
        scenarios: The server's web scenarios, by their numbers among all its scenarios.
    """

    def __init__(self, scenarios: Sequence[Scenario], run: ServedRun | None) -> None:
        self.scenarios = {
            number: scenario for number, scenario in enumerate(scenarios) if isinstance(scenario, WebScenario)
        }
        self._run = run
        self._lock = RLock()
        self._open: OrderedDict[str, Session] = OrderedDict()
        self._data_digests = {_data_digest(scenario) for scenario in self.scenarios.values()}

    def would_give_away(self, scenario: Scenario) -> bool:
        """Return whether playing this scenario through the JSON API could reveal a visit's goal.

        Every variant of a task has the same records in its site's tables, so the records are compared.
        """
        return isinstance(scenario, WebScenario) and _data_digest(scenario) in self._data_digests

    def begin(self, number: int) -> tuple[str, Session]:
        """Start an episode of the scenario with this number. Return the visit's token and its session."""
        with self._lock:
            if len(self._open) >= MAX_VISITS:
                _, stalest = self._open.popitem(last=False)
                if self._run:
                    self._run.end(stalest)
            token = secrets.token_urlsafe(12)
            session = Session(self.scenarios[number], VISITOR)
            self._open[token] = session
            if self._run:
                self._run.begin(session)
            return token, session

    def act(self, token: str, commands: Sequence[str]) -> ShownPage | None:
        """Carry out commands, on whatever page the visit is on."""
        with self._lock:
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
            return shown_page(session)

    def go_to(self, token: str, address: str) -> ShownPage | None:
        """Show an address. Unless the visit is there already, that is a `goto`, and takes a step."""
        with self._lock:
            shown = self.act(token, [])
            if shown is None or shown.address == address:
                return shown
            return self.act(token, [f"goto({address!r})"])

    def act_on(self, token: str, address: str, version: str, commands: Sequence[str]) -> ShownPage | None:
        """Carry out commands that were given on a version of a page, unless that page has changed since.

        Another tab may have moved the visit, so it first returns to the page's address.
        """
        with self._lock:
            shown = self.go_to(token, address)
            if shown is None:
                return None
            if shown.version != version:
                return shown._replace(refusal=STALE)
            return self.act(token, commands)


def shown_page(session: Session) -> ShownPage:
    """Return what a browser is shown of a session now."""
    arrays = Episode.restored(session.env.snapshot()).arrays
    text_view = text_view_of(session.scenario)
    addresses = browser_of(session.scenario).addresses
    _, info = session.shown()
    return ShownPage(
        scenario=text_view.scenario,
        page=text_view.reader.page(arrays),
        address=addresses.location(arrays).address,
        link_targets=addresses.link_targets(arrays),
        user_said=text_view.clarification(arrays),
        refusal=info["refusal"],
    )


def _data_digest(scenario: WebScenario) -> str:
    """Return a hash of the records in a site's tables."""
    return digest(scenario.model_dump_json(include={"tables"}))
