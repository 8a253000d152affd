"""`afield mcp`: episodes as tools, for any MCP client, over standard input and output."""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from itertools import chain, islice, tee
from threading import Thread
from typing import Any

from ..agents.factory import AgentLabel
from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario
from ..envs.tool_listing import Tool
from ..evaluation.running.session import Session
from .extras import needing
from .served_run import ServedRun
from .tool_replies import RULES, RULES_FOR_OWN_TOOLS, model_label, own_tools, reply

with needing("mcp"):
    from mcp import types
    from mcp.server import MCPServer, NotificationOptions
    from mcp.server.mcpserver import Context
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.server.stdio import stdio_server


class EpisodeServer(MCPServer[Any]):
    """Offers `start` and `act`, whose docstrings the model reads, and any tools that a scenario lists.

    The tools are coroutines, so that they run in the order in which they are called. A scenario's own tools
    may differ from the last one's. The client is told so, and one that does not listen can still use `act`.
    """

    def __init__(
        self, scenarios: Iterable[Scenario], agent: AgentLabel, max_steps: int | None, run: ServedRun | None
    ) -> None:
        unplayed = (scenario for scenario in scenarios if run is None or not run.has_counted(scenario))
        first = list(islice(unplayed, 1))
        self._scenarios = chain(first, unplayed)
        self._agent = agent
        self._max_steps = max_steps
        self._session: Session | None = None
        self._run = run
        self._own_tools = own_tools(first[0]) if first else []
        self._known_to_client: list[Tool] = []
        """The scenario's own tools, as the client last listed them."""
        rules = RULES_FOR_OWN_TOOLS if self._own_tools else RULES
        super().__init__("afield", instructions=f"Call `start` for a task. {rules}", log_level="WARNING")
        for tool in (self.start, self.act):
            self.add_tool(tool, structured_output=False)

    async def start(self, context: Context[Any, Any]) -> str:
        """Start the next task, and see what it is. An episode that is still under way is given up."""
        if self._run and self._session:
            self._run.end(self._session)
        self._session = None
        try:
            scenario = next(self._scenarios, None)
            if scenario is None:
                return "There are no more tasks."
            self._session = session = Session(scenario, self._agent, max_steps=self._max_steps)
        except InputError as error:
            raise ToolError(str(error)) from error
        if self._run:
            self._run.begin(session)
        self._own_tools = own_tools(scenario)
        opening = self._reply(session)
        if self._own_tools != self._known_to_client:
            await context.notify_tools_changed()
            await context.session.send_tool_list_changed()  # For protocols before that of July 2026.
        return opening

    async def act(self, command: str) -> str:
        """Give one command in the current task, and see what happens."""
        if self._session is None or self._session.over:
            raise ToolError("no episode is under way: call `start`")
        if self._run:
            self._run.step(self._session, command)
        else:
            self._session.step(command)
        return self._reply(self._session)

    async def list_tools(self) -> list[types.Tool]:
        """List `start`, `act`, and the current scenario's own tools."""
        self._known_to_client = self._own_tools
        own = [
            types.Tool(name=tool.native_name, description=tool.description, input_schema=tool.parameters)
            for tool in self._own_tools
        ]
        return [*await super().list_tools(), *own]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        """Call any tool. A call of a scenario's own tool is the command that spells it."""
        for tool in self._own_tools:
            if name == tool.native_name:
                return await super().call_tool("act", {"command": tool.command(arguments)}, context)
        return await super().call_tool(name, arguments, context)

    async def run_stdio_async(self) -> None:
        """Serve as `MCPServer` does, but tell a client that the list of tools can change."""
        options = self._lowlevel_server.create_initialization_options(NotificationOptions(tools_changed=True))
        async with stdio_server() as (read_stream, write_stream):
            await self._lowlevel_server.run(read_stream, write_stream, options)

    def _reply(self, session: Session) -> str:
        return reply(session, has_tools=bool(self._own_tools) and self._own_tools == self._known_to_client)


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
        server = EpisodeServer(scenarios, agent, max_steps, run)
        # The server cannot be interrupted while it waits for input, so it runs in a daemon thread, which
        # Ctrl-C can leave behind.
        ended: Future[None] = Future()
        Thread(target=_listen, args=(server, ended), daemon=True).start()
        ended.result()


def _listen(server: EpisodeServer, ended: Future[None]) -> None:
    """Run the server until its client leaves, and pass on how it ended."""
    try:
        server.run("stdio")
    except BaseException as error:
        ended.set_exception(error)
    else:
        ended.set_result(None)
