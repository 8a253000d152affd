"""`afield mcp`: episodes as two tools, for any MCP client, over standard input and output."""

from collections.abc import Iterable
from concurrent.futures import Future
from contextlib import ExitStack, closing
from threading import RLock, Thread

from ..core.errors import InputError, PathLike
from ..envs.scenario import Scenario
from ..evaluation.episodes import settle
from .extras import needing
from .game import RULES, Game
from .keeper import Keeper

with needing("mcp"):
    from mcp.server import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError

_AGENT = "mcp"


class Tools:
    """They are coroutines, so that they run in the order of the calls. Only `end` has another thread."""

    def __init__(
        self, scenarios: Iterable[Scenario], max_steps: int | None, commands: bool, keeper: Keeper | None
    ) -> None:
        self._games = (Game(scenario, max_steps, commands) for scenario in scenarios)
        self._game: Game | None = None
        self._keeper, self._lock = keeper, RLock()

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
        with self._lock:
            if self._game is None:
                raise ToolError("no episode is under way: call `start`")
            reply = self._game.act(command)
            if self._game.recorder.over:
                self.end()
            return reply

    def end(self) -> None:
        """A task that was given up is written too, so that skipping hard ones raises no score."""
        with self._lock:
            game, self._game = self._game, None
            if game and self._keeper:
                self._keeper.add(game.trace(_AGENT))


def serve(
    scenarios: Iterable[Scenario], *, max_steps: int | None, commands: bool, out: PathLike | None
) -> None:
    """Until the client leaves."""
    with ExitStack() as stack:
        keeper = None if out is None else stack.enter_context(closing(Keeper(out, _AGENT)))
        tools = Tools(scenarios, max_steps, commands, keeper)
        stack.callback(tools.end)
        server = MCPServer("afield", instructions=f"Call `start` for a task. {RULES}", log_level="WARNING")
        for tool in (tools.start, tools.act):
            server.add_tool(tool, structured_output=False)
        # While it waits for input it cannot be interrupted, so it has a thread that can be left behind.
        ended: Future[None] = Future()
        Thread(target=settle, args=(ended, server.run, "stdio"), daemon=True).start()
        ended.result()
