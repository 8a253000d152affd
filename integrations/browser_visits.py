"""The episodes that browsers play. Each is a visit, which all of a browser's tabs share."""

import secrets
from collections import OrderedDict
from collections.abc import Sequence
from threading import RLock
from typing import NamedTuple

from ..agents.factory import AgentLabel
from ..core.questions import is_question
from ..envs.episode import Episode
from ..envs.office.scenario import OfficeScenario
from ..envs.scenario import BY_HASH, Scenario, digest
from ..envs.web.browser.page_browser import PageBrowser, ServedPage
from ..envs.web.html import aimed_element_id
from ..envs.web.scenario import WebScenario
from ..envs.web.tree import accessibility_tree
from ..evaluation.running.session import Session
from .served_run import ServedRun

MAX_VISITS = 1000
"""The most visits that can be open at once. A further visit ends the one that has been idle longest."""
VISITOR = AgentLabel(name="browser", privileged=False, sees_legal_actions=False)
STALE = "The page had changed since it was shown, so nothing was done. This is how it is now."


class ShownPage(NamedTuple):
    """All that a browser is shown of a visit: what the text view shows, the addresses, and the steps left."""

    scenario: Scenario
    served: ServedPage
    steps_left: int
    refusal: str
    """Why the last action did nothing, or ""."""
    refused_id: str = ""
    """The id of the control that the refused action aimed at, or ""."""

    @property
    def address(self) -> str:
        """The page's address on its site."""
        return self.served.address

    @property
    def version(self) -> str:
        """A hash of the page and its address, by which a browser says what it was looking at."""
        return digest(f"{self.address}\n{accessibility_tree(self.served.page)}")


class Visits:
    """The visits that are under way, each under a token that cannot be guessed. Any thread may call it.

    The methods that take a token return the page to show, or None if the visit is over or unknown.

    Attributes:
        scenarios: The scenarios that have pages, by their numbers among all of the server's.
    """

    def __init__(self, scenarios: Sequence[Scenario], run: ServedRun | None) -> None:
        self.scenarios = {
            number: scenario for number, scenario in enumerate(scenarios) if has_pages(scenario)
        }
        self._run = run
        self._lock = RLock()
        self._open: OrderedDict[str, Session] = OrderedDict()
        self._finished_ids: set[str] = set()
        """The scenarios of which a visit has come to its end."""
        self._out_of_steps: set[str] = set()
        """The tokens of the visits that the step limit ended."""
        self._data_digests = {_data_digest(scenario) for scenario in self.scenarios.values()}

    def would_give_away(self, scenario: Scenario) -> bool:
        """Return whether playing this scenario through the JSON API could reveal a visit's goal.

        Every variant of a task has the same records in its tables, and so has either of an office's
        interfaces. So the records are compared.
        """
        return (
            isinstance(scenario, WebScenario | OfficeScenario)
            and _data_digest(scenario) in self._data_digests
        )

    def warm_up(self) -> None:
        """Show a page of each world in a session that is not recorded, so that kernels are compiled."""
        for scenario in {scenario.world: scenario for scenario in self.scenarios.values()}.values():
            session = Session(scenario, VISITOR)
            shown_page(session)
            session.step("ask('')")

    def progress(self) -> dict[int, str]:
        """Return "finished", "under way" or "" by number. A win and a loss look alike."""
        with self._lock:
            open_ids = {session.scenario.id for session in self._open.values()}
            progress = dict.fromkeys(self.scenarios, "")
            for number, scenario in self.scenarios.items():
                if scenario.id in self._finished_ids or (self._run and self._run.has_counted(scenario)):
                    progress[number] = "finished"
                elif scenario.id in open_ids:
                    progress[number] = "under way"
            return progress

    def ran_out_of_steps(self, token: str) -> bool:
        """Return whether the step limit ended a visit."""
        return token in self._out_of_steps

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
        """Carry out commands, on whatever page the visit is on.

        They stop at the first that is refused, so that a form is never sent without what was typed into it.
        """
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
                    self._finished_ids.add(session.scenario.id)
                    if not session.terminated:
                        self._out_of_steps.add(token)
                    return None
                if session.info["refusal"]:
                    break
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
                return shown._replace(refusal=STALE, refused_id="")
            return self.act(token, commands)


def has_pages(scenario: Scenario) -> bool:
    """Return whether a browser can play a scenario."""
    if isinstance(scenario, OfficeScenario):
        return scenario.interface == "screen"
    return isinstance(scenario, WebScenario)


def shown_page(session: Session) -> ShownPage:
    """Return what a browser is shown of a session now."""
    episode = Episode.restored(session.env.snapshot())
    browser = episode.packed.browser
    assert isinstance(browser, PageBrowser)
    served = browser.served(episode.arrays)
    reply, _, _ = episode.reply.partition("\n")
    if is_question(episode.command) and reply not in served.user_said:  # The user had nothing to add.
        served = served._replace(user_said=f"{served.user_said} {reply}".strip())
    steps_left = episode.status["limit"].item() - episode.status["steps"].item()
    _, info = session.shown()
    refused_id = aimed_element_id(served.page, episode.command) if info["refusal"] else ""
    return ShownPage(session.scenario, served, steps_left, info["refusal"], refused_id)


def _data_digest(scenario: Scenario) -> str:
    """Return a hash of the records in a scenario's tables."""
    return digest(scenario.model_dump_json(include={"tables", "records"}, context=BY_HASH))
