"""`afield mcp`: episodes as two tools, for any MCP client, over standard input and output."""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import tee
from threading import Thread

from ..agents.factory import AgentLabel
from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario
from ..evaluation.running.session import Session
from .extras import needing
from .served_run import ServedRun
from .tool_replies import RULES, model_label, reply

with needing("mcp"):
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError


class Tools:
    """The tools `start` and `act`. The model reads their docstrings.

    The tools are coroutines, so that they run in the order in which they are called.
    """

    def __init__(
        self, scenarios: Iterable[Scenario], agent: AgentLabel, max_steps: int | None, run: ServedRun | None
    ) -> None:
        self._scenarios = iter(scenarios)
        self._agent = agent
        self._max_steps = max_steps
        self._session: Session | None = None
        self._run = run

    async def start(self) -> str:
        """Start the next task, and see what it is. An episode that is still under way is given up."""
        if self._run and self._session:
            self._run.end(self._session)
        self._session = None
        try:
            self._session = self._next_session()
        except InputError as error:
            raise ToolError(str(error)) from error
        if self._session is None:
            return "There are no more tasks."
        if self._run:
            self._run.begin(self._session)
        return reply(self._session)

    async def act(self, command: str) -> str:
        """Give one command in the current task, and see what happens."""
        if self._session is None or self._session.over:
            raise ToolError("no episode is under way: call `start`")
        if self._run:
            self._run.step(self._session, command)
        else:
            self._session.step(command)
        return reply(self._session)

    def _next_session(self) -> Session | None:
        """Start the next scenario that the run has not yet recorded, or return None if there is none."""
        for scenario in self._scenarios:
            if self._run is None or not self._run.has_counted(scenario):
                return Session(scenario, self._agent, max_steps=self._max_steps)
        return None


def serve(
    scenarios: Iterable[Scenario], count: int, *, max_steps: int | None, commands: bool, out: PathLike | None
) -> None:
    """Offer `count` scenarios in turn until the client leaves. Skip any already recorded in `out`."""
    agent = model_label("mcp", commands)
    with ExitStack() as stack:
        run = None
        if out is not None:
            scenarios, checked = tee(scenarios)
            run = ServedRun(out, "mcp", agent, scenarios=checked, planned=count, max_steps=max_steps)
            stack.enter_context(run)
            del checked  # While `checked` exists, `tee` keeps every served scenario in memory.
        tools = Tools(scenarios, agent, max_steps, run)
        server = MCPServer("afield", instructions=f"Call `start` for a task. {RULES}", log_level="WARNING")
        for tool in (tools.start, tools.act):
            server.add_tool(tool, structured_output=False)
        # The server cannot be interrupted while it waits for input, so it runs in a daemon thread, which
        # Ctrl-C can leave behind.
        ended: Future[None] = Future()
        Thread(target=_listen, args=(server, ended), daemon=True).start()
        ended.result()


def _listen(server: MCPServer, ended: Future[None]) -> None:
    """Run the server until its client leaves, and pass on how it ended."""
    try:
        server.run("stdio")
    except BaseException as error:
        ended.set_exception(error)
    else:
        ended.set_result(None)
