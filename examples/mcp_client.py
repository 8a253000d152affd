"""Wins an episode with the official MCP client. A known solution stands in for a model."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters

import afield

ARGUMENTS = ["-m", "afield", "mcp", "household", "--seed", "3"]


async def main():
    """Start the server, play one episode, and print its first and last replies."""
    server = StdioServerParameters(command=sys.executable, args=ARGUMENTS, env=os.environ)
    async with Client(server) as client:
        opening = await client.call_tool("start")
        print(opening.content[0].text)
        (scenario,) = afield.generate("household", "environment", seed=3)  # The one that the server starts.
        for command in scenario.witness:
            reply = await client.call_tool("act", {"command": command})
        print(reply.content[0].text)


asyncio.run(main())
