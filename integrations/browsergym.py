"""Generated sites as BrowserGym tasks. Importing this registers `browsergym/afield.SPLIT` for each split."""

from contextlib import ExitStack
from itertools import dropwhile
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..core.errors import PathLike
from ..envs.env import Env
from ..envs.infeasible import report_command
from ..evaluation.running.session import Session
from ..scenarios.files import load_scenarios
from ..scenarios.splits import SPLITS
from .extras import needing

with needing("browsergym"):
    from browsergym.core.registration import register_task
    from browsergym.core.task import AbstractBrowserTask
    from playwright.sync_api import Page

from .browser import visit_path, visit_router
from .browser_visits import VISITOR, Visits, shown_page
from .served_run import ServedRun
from .server import served_in_background

HOW_TO_FINISH = (
    "When you have finished, send the user a message: the answer alone if one is asked for, and otherwise "
    "'done'. That ends the task. A message that ends in a question mark asks the user something instead."
)
ChatMessage = dict[str, Any]


class AfieldTask(AbstractBrowserTask):  # type: ignore[misc]
    """One episode of the web world, on a server of its own on 127.0.0.1.

    BrowserGym makes one at each reset, with the reset's seed and the environment's `task_kwargs`.

    Args:
        seed: Chooses the scenario, as the seed of `afield/Web-v0` does.
        split: Which split to generate the scenario from.
        scenarios: A file or a list of scenarios to play instead. The seed is then an index into them.
        out: A run's folder, to which the trace is added. Several processes may share it.
        **parameters: The parameters of the web world's generator, such as `difficulty`.
    """

    def __init__(
        self,
        seed: int | None,
        *,
        split: str | None = None,
        scenarios: PathLike | list[Any] | None = None,
        out: PathLike | None = None,
        **parameters: Any,
    ) -> None:
        super().__init__(seed)
        self.slow_mo = 0  # A page is complete when the action that led to it returns.
        if isinstance(scenarios, str | Path):
            scenarios = load_scenarios(scenarios)
        env = Env("web", split=split, scenarios=scenarios, **parameters)  # type: ignore[arg-type]
        env.reset(seed=seed)
        self._visits = Visits([env.scenario], run=None)
        self._token, self._session = self._visits.begin(0)
        self._out = None if out is None else Path(out)
        self._server = ExitStack()
        self._messages_read = 0
        self._user_said = ""
        self._reward_paid = 0.0

    def setup(self, page: Page) -> tuple[str, dict[str, Any]]:
        """Start the site's server and open its first page. Returns the goal, and an empty info."""
        if self._out:
            _add_to_run(self._out, [])  # A wrong folder is refused before the agent plays.
        url = self._server.enter_context(served_in_background(visit_router(self._visits, has_task_bar=False)))
        page.goto(url.removesuffix("/") + visit_path(self._token, shown_page(self._session).address))
        return f"Your task is to: {self._session.scenario.instruction}\n{HOW_TO_FINISH}", {}

    def validate(
        self, page: Page, chat_messages: list[ChatMessage]
    ) -> tuple[float, bool, str, dict[str, Any]]:
        """Pass on what the agent has typed and said.

        Returns:
            The reward since the last call, whether the episode is over, what the user says, and an info with
            `success` and, at the end, `scenario_id`.
        """
        page.evaluate("globalThis.sendTyping?.()")
        commands = self._new_commands(chat_messages)
        if commands:
            self._visits.act(self._token, commands)
            page.evaluate("globalThis.load?.()")  # Many agents never read the chat, so the page shows it too.

        session = self._session
        shown = shown_page(session)
        reply = ""
        if commands and not session.over:
            reply = shown.refusal or shown.served.user_said
        elif shown.served.user_said != self._user_said:  # The user has changed the request, unasked.
            reply = shown.served.user_said
        self._user_said = shown.served.user_said
        reward, self._reward_paid = session.reward - self._reward_paid, session.reward
        info = {key: session.info[key] for key in ("success", "scenario_id")}
        return reward, session.over, reply, info

    def teardown(self) -> None:
        """Stop the server, and write the trace. An episode that is not over counts as not won."""
        self._server.close()
        if self._out:
            _add_to_run(self._out, [self._session])
            self._out = None

    def _new_commands(self, chat_messages: list[ChatMessage]) -> list[str]:
        """The agent's messages since the last call, as commands. A greeting stands before the goal."""
        messages = list(dropwhile(lambda message: message["role"] != "user", chat_messages))
        unread = messages[self._messages_read :]
        self._messages_read = len(messages)
        return [_command_of(message) for message in unread if message["role"] in ("assistant", "infeasible")]


def _command_of(message: ChatMessage) -> str:
    text = message["message"].strip()
    if message["role"] == "infeasible":
        return report_command(text)
    if text.endswith("?"):
        return f"ask({text!r})"
    return f"send_msg_to_user({text!r})"


def _add_to_run(folder: Path, sessions: list[Session]) -> None:
    """Write sessions' traces. A run has one writer at a time, so processes wait for a lock beside it."""
    folder = folder.resolve()
    lock = FileLock(folder.with_name(f".{folder.name}.lock"))
    with lock, ServedRun(folder, "browsergym", VISITOR) as run:
        for session in sessions:
            run.begin(session)
            run.end(session)


for _split in SPLITS:
    register_task(f"afield.{_split}", AfieldTask, task_kwargs={"split": _split})
register_task("afield.scenarios", AfieldTask)
