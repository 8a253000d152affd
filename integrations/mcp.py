"""`afield mcp`: episodes as two tools, for any MCP client, over standard input and output."""

from collections.abc import Iterable
from contextlib import ExitStack

from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario
from ..evaluation.folder import TraceWriter
from .extras import needing
from .game import RULES, Game

with needing("mcp"):
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError


class Tools:
    """They are coroutines, so that they all run in one thread and need no locks."""

    def __init__(
        self, scenarios: Iterable[Scenario], max_steps: int | None, commands: bool, writer: TraceWriter | None
    ) -> None:
        self._games = (Game(scenario, max_steps, commands) for scenario in scenarios)
        self._game: Game | None = None
        self._writer = writer

    async def start(self) -> str:
        """Start the next task, and see what it is. An episode that is still under way is given up."""
        self.end()
        try:
            self._game = next(self._games, None)
        except InputError as error:
            raise ToolError(str(error)) from error
        return self._game.text() if self._game else "There are no more tasks."

    async def act(self, command: str) -> str:
        """Give one command in the current task, and see what happens."""
        if self._game is None:
            raise ToolError("no episode is under way: call `start`")
        reply = self._game.act(command)
        if self._game.recorder.over:
            self.end()
        return reply

    def end(self) -> None:
        """A task that was given up is written too, so that skipping hard ones raises no score."""
        if self._game and self._writer:
            self._writer.write(self._game.trace("mcp"))
        self._game = None


def serve(
    scenarios: Iterable[Scenario],
    max_steps: int | None = None,
    commands: bool = True,
    out: PathLike | None = None,
) -> None:
    """Until the client leaves. Clients start their servers often, so a run in `out` is added to."""
    with ExitStack() as stack:
        writer = None if out is None else stack.enter_context(TraceWriter(out, append=True))
        tools = Tools(scenarios, max_steps, commands, writer)
        stack.callback(tools.end)
        server = MCPServer("afield", instructions=f"Call `start` for a task. {RULES}", log_level="WARNING")
        for tool in (tools.start, tools.act):
            server.add_tool(tool, structured_output=False)
        server.run("stdio")
